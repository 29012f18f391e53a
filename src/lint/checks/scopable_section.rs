//! `scopable-section`

use crate::files::display_path;
use crate::lint::trim::{self, Home, Method, Move};
use crate::lint::{Finding, Granularity, Lint, LintInput, Severity};
use crate::text::format::figure;

pub(crate) static LINT: Lint = Lint {
    name: "scopable-section",
    severity: Severity::Note,
    summary: "start-up text that a path rule or a skill would serve",
    explanation: "\
A section of the start-up instructions is sent in every session, even if it matters only for some \
files or for one task. As a rule with `paths` it would load when such a file is read, and as a skill \
when the task comes up.

`ctxplan trim` shows the same moves. It writes those that are sure, and those that you choose. To \
keep a section where it is, allow this lint in a comment above its heading.",
    granularity: Granularity::Line,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    trim::find(input).moves.iter().map(finding).collect()
}

fn finding(found: &Move) -> Finding {
    let what = match found.method {
        Method::Cut => "section",
        _ => "file",
    };
    let home = match &found.home {
        Home::Rule { paths } => format!("a rule for `{}`", paths.join("`, `")),
        Home::Skill { .. } => "a skill".to_owned(),
    };
    let message = format!(
        "as {home}, this {what} would take {} tokens off every session: {}",
        figure(found.tokens),
        found.reason
    );
    let next_step = match found.method {
        _ if !found.is_sure() => format!(
            "read it first, as {}; `ctxplan trim --only` makes the moves that you choose",
            found.doubts[0]
        ),
        Method::AddPaths => "`ctxplan trim --write` gives it those `paths`".to_owned(),
        _ => format!(
            "`ctxplan trim --write` makes the move, to {}",
            display_path(&found.target)
        ),
    };
    Finding::new(&found.path, message, next_step)
        .at(found.first_line())
        .about(&found.title)
        // Each has a next step of its own, and they are to be folded all the same.
        .caused_by(LINT.summary)
        .costing(found.tokens)
}
