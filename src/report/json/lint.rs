//! The JSON of `ctxplan lint`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::lint::{self, Reported, Severity, Verdict};
use crate::repository::shown;
use crate::tokens::Tokens;

/// The output of `ctxplan lint --json`. Paths are relative to the repository's root.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Lint {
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
pub struct Finding {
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
pub struct Startup {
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
pub struct Added {
    pub tokens: Tokens,
    /// The largest change first.
    pub files: Vec<super::Counted>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Base {
    pub revision: String,
    /// The findings that are left out, because the revision has them too.
    pub known_findings: usize,
}

impl Lint {
    pub fn new(verdict: &Verdict, fixed: &[lint::Change]) -> Self {
        let baseline = verdict.baseline.as_ref();
        let startup = |(index, startup): (usize, &lint::Startup)| Startup {
            start_dir: shown(&startup.folder),
            tokens: startup.tokens,
            model: startup.model.clone(),
            client_version: startup.version.to_string(),
            window: startup.window,
            added_by_fixes: startup.added_by_fixes,
            added: baseline.map(|baseline| Added::new(&baseline.growth[index])),
        };
        Self {
            schema: SCHEMA,
            findings: verdict.findings.iter().map(Finding::new).collect(),
            startup: verdict.startups.iter().enumerate().map(startup).collect(),
            base: baseline.map(|it| Base { revision: it.revision.clone(), known_findings: it.known }),
            fixed: fixed.iter().map(|change| shown(&change.path)).collect(),
        }
    }
}

impl Finding {
    fn new(reported: &Reported) -> Self {
        let Reported { lint, severity, place, finding, .. } = reported;
        Self {
            rule: lint.name,
            severity: *severity,
            path: shown(&finding.path),
            line: place.line,
            column: place.columns.start,
            end_column: place.columns.end,
            message: reported.message(),
            next_step: finding.next_step.clone(),
            tokens: finding.tokens,
            fixable: finding.fix.is_some(),
        }
    }
}

impl Added {
    fn new(growth: &lint::Growth) -> Self {
        let files = growth.by_file.iter().map(|(path, tokens)| super::Counted { path: shown(path), tokens: *tokens });
        Self { tokens: growth.tokens, files: files.collect() }
    }
}
