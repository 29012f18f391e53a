//! Finds instructions that don't live where they load and last.
//!
//! Each lint in `checks` reads a [`LintInput`], and the [`Linter`] settles what is reported.

mod checks;
mod finding;
pub(crate) mod fix;
mod input;
mod linter;
mod location;
mod mentions;
mod report;
mod sift;
mod suppressions;
pub(crate) mod trim;

pub use self::checks::LINTS;
pub(crate) use self::finding::Severity;
use self::finding::{Edit, Finding};
pub(crate) use self::fix::{Change, apply_fixes, left_after};
use self::input::LintInput;
pub(crate) use self::linter::Linter;
pub(crate) use self::report::{LintReport, Reported, Startup};

/// One check, with the text that `--explain`, SARIF and the manual show.
#[derive(Debug)]
pub struct Lint {
    pub name: &'static str,
    pub severity: Severity,
    /// What it finds, as a phrase.
    pub summary: &'static str,
    /// Why that matters and what to do, in Markdown.
    pub explanation: &'static str,
    pub granularity: Granularity,
    check: fn(&LintInput) -> Vec<Finding>,
}

/// What a lint's findings are about, which decides where a comment must stand to silence one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Granularity {
    Line,
    /// The whole file, or its frontmatter, which can hold no comment.
    File,
    /// A sum over many files. The finding stands at the largest, and is the same finding if another
    /// outgrows it.
    Session,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "unknown lint `{0}`, expected one of {names}",
    names = LINTS.map(|lint| lint.name).join(", ")
)]
pub struct UnknownLint(String);

impl Lint {
    pub fn named(name: &str) -> Result<&'static Self, UnknownLint> {
        let lint = LINTS.into_iter().find(|lint| lint.name == name);
        lint.ok_or_else(|| UnknownLint(name.to_owned()))
    }

    /// Its findings in one session.
    fn findings(&self, input: &LintInput) -> impl Iterator<Item = Finding> {
        (self.check)(input).into_iter().filter_map(|mut finding| {
            if self.granularity == Granularity::Session || !input.is_sample(&finding.path) {
                return Some(finding);
            }
            // A file under `templates/` or `examples/` may be right for the project that is made
            // from it. So nothing is fixed there, a note is left out, and the rest become notes.
            finding.fix = None;
            (self.severity > Severity::Note).then(|| finding.note_if(true))
        })
    }
}
