//! Findings as the workflow commands that GitHub Actions shows as annotations.

use super::{escape_for_ci, summary};
use crate::files::display_path;
use crate::lint::{Change, LintReport, Reported, Severity};
use crate::report::View;

pub(crate) fn render(report: &LintReport, fixed: &[Change], view: View) -> String {
    report
        .findings
        .iter()
        .map(annotation)
        .chain([summary::render(report, fixed, view).to_string()])
        .collect()
}

fn annotation(reported: &Reported) -> String {
    let Reported {
        lint,
        location,
        finding,
        ..
    } = reported;
    let command = match reported.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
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
    format!(
        "::{command} file={file},line={line}{columns},title={}::{message}%0Ahelp: {next_step}\n",
        lint.name
    )
}

fn escaped(text: &str) -> String {
    escape_for_ci(text).replace('%', "%25")
}
