//! Finds instructions that don't live where they load and last.
//!
//! A [`Survey`] puts a repository to the engine, each lint reads the survey, and a [`Judge`] settles what is reported.

mod baseline;
mod cut;
mod finding;
mod fix;
mod globs;
mod judge;
mod place;
mod silence;
mod survey;
mod table;
mod text;
mod verdict;

mod broken_frontmatter;
mod broken_import;
mod broken_settings;
mod committed_local_file;
mod dead_glob;
mod duplicate_instruction;
mod heavy_import;
mod ignored_scope_key;
mod import_defeats_scope;
mod lost_on_compaction;
mod must_survive;
mod scopable_section;
mod skill_listing_overflow;
mod startup_over_budget;
mod truncated_file;
mod truncated_skill;
mod unread_agents_md;
mod unread_file;
mod wrong_encoding;

pub use baseline::{Baseline, Growth};
pub use finding::{Finding, Severity};
pub use fix::{Change, Mended, mend};
pub use judge::{Error, Judge};
pub use place::Place;
use survey::Survey;
pub use table::personal_names;
pub use verdict::{Reported, Startup, Verdict};

/// Every lint, in the order of the manual.
pub static LINTS: [&Lint; 19] = [
    &unread_agents_md::LINT,
    &unread_file::LINT,
    &wrong_encoding::LINT,
    &broken_settings::LINT,
    &ignored_scope_key::LINT,
    &broken_frontmatter::LINT,
    &dead_glob::LINT,
    &broken_import::LINT,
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

/// One check, with the text that `--explain`, SARIF and the manual show.
#[derive(Debug)]
pub struct Lint {
    pub name: &'static str,
    pub severity: Severity,
    /// What it finds, as a phrase.
    pub summary: &'static str,
    /// Why that matters and what to do, in Markdown.
    pub explanation: &'static str,
    pub about: About,
    check: fn(&Survey) -> Vec<Finding>,
}

/// What a lint's findings are about, which decides where a comment must stand to silence one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum About {
    Line,
    /// The whole file, or its frontmatter, which can hold no comment.
    File,
    /// A sum over many files. The finding stands at the largest, and is the same finding if another outgrows it.
    Session,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown lint `{0}`, expected one of {names}", names = LINTS.map(|lint| lint.name).join(", "))]
pub struct UnknownLint(String);

impl Lint {
    pub fn named(name: &str) -> Result<&'static Self, UnknownLint> {
        LINTS.into_iter().find(|lint| lint.name == name).ok_or_else(|| UnknownLint(name.to_owned()))
    }

    /// A template may be right for the project that is made from it, so a fault there is a note, and advice is dropped.
    fn findings(&self, survey: &Survey) -> impl Iterator<Item = Finding> {
        (self.check)(survey).into_iter().filter_map(|finding| {
            if self.about == About::Session || !survey.is_sample(&finding.path) {
                return Some(finding);
            }
            (self.severity > Severity::Note).then(|| finding.note_if(true).fixed_by(None))
        })
    }
}
