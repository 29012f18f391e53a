//! The JSON of `ctxplan lint`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::files::display_path;
use crate::lint;
use crate::lint::{LintReport, Reported, Severity};
use crate::tokens::Tokens;

/// The output of `ctxplan lint --json`. Paths are relative to the repository's root.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Lint {
    pub schema: u32,
    /// The gravest first. With `--base`, only the new ones.
    pub findings: Vec<Finding>,
    /// One for each start folder.
    pub startup: Vec<Startup>,
    /// Null without `--base`.
    pub base: Option<Base>,
    /// The files that `--fix` wrote.
    pub fixed: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Finding {
    /// The lint's name.
    pub rule: &'static str,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    /// From 1, in UTF-16 units.
    pub column: usize,
    /// The first column after the span. It equals `column` for a file as a whole.
    pub end_column: usize,
    pub message: String,
    pub next_step: String,
    /// The tokens that are wasted or lost, where that can be said.
    pub tokens: Option<Tokens>,
    /// Whether `--fix` mends it.
    pub fixable: bool,
}

/// What the repository puts into every session that starts in one folder.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Startup {
    pub start_dir: String,
    pub tokens: Tokens,
    pub model: String,
    pub client_version: String,
    pub window: Tokens,
    /// What `--fix` would add to `tokens`, or has added. It is negative for a saving.
    pub added_by_fixes: Tokens,
    /// What the change adds. Null without `--base`.
    pub added: Option<Added>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Added {
    pub tokens: Tokens,
    /// The largest change first.
    pub files: Vec<super::Counted>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Base {
    pub revision: String,
    /// The findings that are left out, because the revision has them too.
    pub known_findings: usize,
}

impl Lint {
    pub(crate) fn new(report: &LintReport, fixed: &[lint::Change]) -> Self {
        let baseline = report.baseline.as_ref();
        Self {
            schema: SCHEMA,
            findings: report.findings.iter().map(Finding::new).collect(),
            startup: report
                .startups
                .iter()
                .enumerate()
                .map(|(index, own)| startup(own, baseline.map(|it| &it.growth[index])))
                .collect(),
            base: baseline.map(|it| Base {
                revision: it.revision.clone(),
                known_findings: it.known,
            }),
            fixed: fixed
                .iter()
                .map(|change| display_path(&change.path))
                .collect(),
        }
    }
}

impl Finding {
    fn new(reported: &Reported) -> Self {
        let Reported {
            lint,
            severity,
            location,
            finding,
            ..
        } = reported;
        Self {
            rule: lint.name,
            severity: *severity,
            path: display_path(&finding.path),
            line: location.line,
            column: location.columns.start,
            end_column: location.columns.end,
            message: reported.message(),
            next_step: finding.next_step.clone(),
            tokens: finding.tokens,
            fixable: finding.safe_fix().is_some(),
        }
    }
}

impl Added {
    fn new(growth: &lint::StartupGrowth) -> Self {
        let files = growth.by_file.iter().map(|(path, tokens)| super::Counted {
            path: display_path(path),
            tokens: *tokens,
        });
        Self {
            tokens: growth.tokens,
            files: files.collect(),
        }
    }
}

fn startup(startup: &lint::Startup, growth: Option<&lint::StartupGrowth>) -> Startup {
    Startup {
        start_dir: display_path(&startup.dir),
        tokens: startup.tokens,
        model: startup.model.clone(),
        client_version: startup.version.to_string(),
        window: startup.window,
        added_by_fixes: startup.added_by_fixes,
        added: growth.map(Added::new),
    }
}
