//! Findings as the workflow commands that GitHub Actions shows as annotations.

use super::groups::{self, Folded};
use super::{escape_for_ci, summary};
use crate::files::display_path;
use crate::lint::{Change, LintReport, Reported, Severity};
use crate::report::View;
use crate::text::format::counted;

/// GitHub shows this many annotations of each kind for a step, and drops the rest in silence.
const MAX_OF_A_KIND: usize = 10;

/// What gets no annotation of its own is a plain line of the log.
pub(crate) fn render(report: &LintReport, fixed: &[Change], view: View) -> String {
    let folded = groups::fold(report, view.all);
    let mut annotations = String::new();
    let mut logged = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let of_kind: Vec<_> = folded
            .iter()
            .filter(|it| it.first.severity == severity)
            .collect();
        // The last that is shown then tells of the rest.
        let room = if of_kind.len() > MAX_OF_A_KIND {
            MAX_OF_A_KIND - 1
        } else {
            of_kind.len()
        };
        let (shown, rest) = of_kind.split_at(room);
        annotations.extend(shown.iter().map(|folded| annotation(folded)));
        logged.extend(shown.iter().flat_map(|folded| &folded.others));
        let rest: Vec<_> = rest
            .iter()
            .flat_map(|folded| [&folded.first].into_iter().chain(&folded.others))
            .collect();
        if !rest.is_empty() {
            let count = counted(rest.len(), &format!("more {severity}"));
            annotations += &format!(
                "::{} title=ctxplan::{count} in this step's log\n",
                command(severity)
            );
        }
        logged.extend(rest);
    }
    let lines = logged.into_iter().map(|reported: &&Reported| {
        let line = format!(
            "{}[{}] {}: {}",
            reported.severity,
            reported.lint.name,
            groups::place(reported),
            reported.message()
        );
        escape_for_ci(&line) + "\n"
    });
    annotations + &lines.collect::<String>() + &summary::render(report, fixed, view).to_string()
}

fn command(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    }
}

fn annotation(folded: &Folded) -> String {
    let reported = folded.first;
    let Reported {
        lint,
        location,
        finding,
        ..
    } = reported;
    let command = command(reported.severity);
    let file = escaped(&display_path(&finding.path))
        .replace(':', "%3A")
        .replace(',', "%2C");
    let line = location.line;
    let columns = &location.columns;
    let columns = if columns.is_empty() {
        String::new()
    } else {
        format!(",col={},endColumn={}", columns.start, columns.end - 1)
    };
    let message = escaped(&reported.message());
    let next_step = escaped(&finding.next_step);
    let more = folded
        .more()
        .map_or_else(String::new, |more| format!("%0A{}", escaped(&more)));
    format!(
        "::{command} file={file},line={line}{columns},title={}::{message}%0Ahelp: {next_step}{more}\n",
        lint.name
    )
}

fn escaped(text: &str) -> String {
    escape_for_ci(text).replace('%', "%25")
}
