//! The JSON of `ctxplan lint`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::files::display_path;
use crate::lint::{self, LintReport, Reported, Severity};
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
        let base = report.base.clone();
        Self {
            schema: SCHEMA,
            findings: report.findings.iter().map(finding).collect(),
            startup: report.startups.iter().map(startup).collect(),
            base: base.map(|(revision, known_findings)| Base {
                revision,
                known_findings,
            }),
            fixed: fixed.iter().map(|it| display_path(&it.path)).collect(),
        }
    }
}

fn finding(reported: &Reported) -> Finding {
    let (finding, location) = (&reported.finding, &reported.location);
    Finding {
        rule: reported.lint.name,
        severity: reported.severity,
        path: display_path(&finding.path),
        line: location.line,
        column: location.columns.start,
        end_column: location.columns.end,
        message: finding.message.clone(),
        next_step: finding.next_step.clone(),
        tokens: finding.tokens,
        fixable: finding.fix.is_some(),
    }
}

fn startup(startup: &lint::Startup) -> Startup {
    let added = startup.growth.clone().map(|(tokens, by_file)| {
        let files = by_file.into_iter().map(|(path, tokens)| super::Counted {
            path: display_path(&path),
            tokens,
        });
        let files = files.collect();
        Added { tokens, files }
    });
    Startup {
        start_dir: display_path(&startup.dir),
        tokens: startup.tokens,
        model: startup.model.clone(),
        client_version: startup.version.to_string(),
        window: startup.window,
        added_by_fixes: startup.added_by_fixes,
        added,
    }
}
