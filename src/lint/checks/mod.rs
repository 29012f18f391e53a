//! The lints, each with its check and its explanation. Small ones on one subject share a file.

mod dead_glob;
mod duplicate_instruction;
pub(super) mod frontmatter;
mod imports;
pub(super) mod scopable_section;
mod stale_path;
pub(super) mod startup;
mod survival;
mod truncation;
pub(super) mod unread;
mod unread_agents_md;

use super::Lint;

/// Every lint, in the order of the manual.
pub static LINTS: [&Lint; 20] = [
    &unread_agents_md::LINT,
    &unread::UNREAD_FILE,
    &unread::WRONG_ENCODING,
    &unread::BROKEN_SETTINGS,
    &frontmatter::IGNORED_SCOPE_KEY,
    &frontmatter::BROKEN_FRONTMATTER,
    &dead_glob::LINT,
    &imports::BROKEN_IMPORT,
    &stale_path::LINT,
    &imports::IMPORT_DEFEATS_SCOPE,
    &imports::HEAVY_IMPORT,
    &survival::LOST_ON_COMPACTION,
    &survival::MUST_SURVIVE,
    &truncation::TRUNCATED_SKILL,
    &truncation::TRUNCATED_FILE,
    &truncation::SKILL_LISTING_OVERFLOW,
    &startup::STARTUP_OVER_BUDGET,
    &duplicate_instruction::LINT,
    &scopable_section::LINT,
    &startup::COMMITTED_LOCAL_FILE,
];
