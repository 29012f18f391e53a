//! Findings as the workflow commands that GitHub Actions shows as annotations.

use super::{inert, summary};
use crate::lint::{Change, Reported, Severity, Verdict};
use crate::report::View;
use crate::repository::shown;

pub fn render(verdict: &Verdict, fixed: &[Change], view: View) -> String {
    verdict.findings.iter().map(annotation).chain([summary::render(verdict, fixed, view).to_string()]).collect()
}

fn annotation(reported: &Reported) -> String {
    let Reported { lint, place, finding, .. } = reported;
    let command = match reported.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let file = escaped(&shown(&finding.path)).replace(':', "%3A").replace(',', "%2C");
    let (line, columns) = (place.line, &place.columns);
    let columns = if columns.is_empty() {
        String::new()
    } else {
        format!(",col={},endColumn={}", columns.start, columns.end - 1)
    };
    let (message, next_step) = (escaped(&reported.message()), escaped(&finding.next_step));
    format!("::{command} file={file},line={line}{columns},title={}::{message}%0Ahelp: {next_step}\n", lint.name)
}

fn escaped(text: &str) -> String {
    inert(text).replace('%', "%25")
}
