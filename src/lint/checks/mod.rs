//! The lints, one to a file, each with its check and its explanation. `cut` is wording that two of
//! them share.

pub(crate) mod broken_frontmatter;
mod broken_import;
pub(crate) mod broken_settings;
mod committed_local_file;
mod cut;
mod dead_glob;
mod duplicate_instruction;
mod heavy_import;
mod ignored_scope_key;
mod import_defeats_scope;
mod lost_on_compaction;
mod must_survive;
pub(super) mod scopable_section;
mod skill_listing_overflow;
mod stale_path;
pub(super) mod startup_over_budget;
mod truncated_file;
mod truncated_skill;
mod unread_agents_md;
mod unread_file;
pub(crate) mod wrong_encoding;

use super::Lint;

/// Every lint, in the order of the manual.
pub static LINTS: [&Lint; 20] = [
    &unread_agents_md::LINT,
    &unread_file::LINT,
    &wrong_encoding::LINT,
    &broken_settings::LINT,
    &ignored_scope_key::LINT,
    &broken_frontmatter::LINT,
    &dead_glob::LINT,
    &broken_import::LINT,
    &stale_path::LINT,
    &import_defeats_scope::LINT,
    &heavy_import::LINT,
    &lost_on_compaction::LINT,
    &must_survive::LINT,
    &truncated_skill::LINT,
    &truncated_file::LINT,
    &skill_listing_overflow::LINT,
    &startup_over_budget::LINT,
    &duplicate_instruction::LINT,
    &scopable_section::LINT,
    &committed_local_file::LINT,
];
