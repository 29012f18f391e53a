//! Folds findings that share a cause, so that one mistake made forty times is read once.

use std::collections::HashMap;

use crate::files::display_path;
use crate::lint::{LintReport, Reported, Severity};
use crate::text::format;

/// Fewer than this are shown one by one.
const MIN_FOLDED: usize = 4;
const MAX_PLACES_WIDTH: usize = 240;

/// A finding, and the others that it stands for.
pub(super) struct Folded<'r> {
    pub first: &'r Reported,
    pub others: Vec<&'r Reported>,
}

/// In the report's order. With `all`, none stands for another.
pub(super) fn fold(report: &LintReport, all: bool) -> Vec<Folded<'_>> {
    let mut by_cause = HashMap::<_, Vec<_>>::new();
    for reported in &report.findings {
        by_cause.entry(cause(reported)).or_default().push(reported);
    }
    let folded = report.findings.iter().filter_map(|first| {
        let alike = &by_cause[&cause(first)];
        if all || alike.len() < MIN_FOLDED {
            return Some(Folded {
                first,
                others: Vec::new(),
            });
        }
        std::ptr::eq(alike[0], first).then(|| Folded {
            first,
            others: alike[1..].to_vec(),
        })
    });
    folded.collect()
}

fn cause(reported: &Reported) -> (&str, Severity, &str) {
    let finding = &reported.finding;
    (
        reported.lint.name,
        reported.severity,
        finding.cause.as_ref().unwrap_or(&finding.next_step),
    )
}

impl Folded<'_> {
    /// Such as "3 more like it: a.md:4, b.md:1, c.md:9".
    pub(super) fn more(&self) -> Option<String> {
        let places: Vec<_> = self.others.iter().map(|other| place(other)).collect();
        (!places.is_empty()).then(|| {
            format!(
                "{} more like it: {}",
                places.len(),
                format::listed(&places, MAX_PLACES_WIDTH)
            )
        })
    }
}

pub(super) fn place(reported: &Reported) -> String {
    format!(
        "{}:{}",
        display_path(&reported.finding.path),
        reported.location.line
    )
}
