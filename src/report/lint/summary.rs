//! The lines that end a run: what was fixed, what was found, and what every session costs.

use super::escape_for_ci;
use crate::files::{ROOT, display_path};
use crate::lint::{Change, LintReport, Severity, Startup, StartupGrowth};
use crate::report::View;
use crate::report::page::{Column, Page, Tone};
use crate::text::format::{counted, figure, signed};
use crate::tokens::Tokens;

/// How many of a change's files are listed.
const MAX_FILES: usize = 10;

pub(crate) fn render(report: &LintReport, fixed: &[Change], view: View) -> Page {
    let mut page = Page::new(view.width);
    for change in fixed {
        let verb = if change.before.is_some() {
            "Fixed"
        } else {
            "Created"
        };
        page.unbroken(
            Tone::Good,
            &escape_for_ci(&format!("{verb} {}", display_path(&change.path))),
        );
    }
    page.say(
        if report.findings.is_empty() {
            Tone::Good
        } else {
            Tone::Strong
        },
        &escape_for_ci(&tally(report)),
    );
    for (index, startup) in report.startups.iter().enumerate() {
        let growth = report
            .baseline
            .as_ref()
            .map(|baseline| &baseline.growth[index]);
        if let Some(growth) = growth {
            changed_files(&mut page, growth);
        }
        page.unbroken(Tone::Plain, &escape_for_ci(&cost(startup, growth)));
        if !fixed.is_empty()
            || report
                .findings
                .iter()
                .any(|reported| reported.finding.safe_fix().is_some())
        {
            page.unbroken(Tone::Plain, &escape_for_ci(&effect_of_fixes(startup)));
        }
    }
    page
}

fn tally(report: &LintReport) -> String {
    let counts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter_map(|severity| with_severity(report, severity))
        .collect();
    let mut tally = if counts.is_empty() {
        "No findings".to_owned()
    } else {
        counts.join(", ")
    };
    if let Some(baseline) = &report.baseline {
        tally += &format!(
            " since {}, which has {} already",
            baseline.revision,
            figure(baseline.known as Tokens)
        );
    }
    let fixable = report
        .findings
        .iter()
        .filter(|reported| reported.finding.safe_fix().is_some())
        .count();
    let fix = if fixable > 0 {
        format!(" --fix mends {fixable}.")
    } else {
        String::new()
    };
    format!(
        "{tally}.{fix}{}",
        if counts.is_empty() {
            ""
        } else {
            " --explain LINT says more."
        }
    )
}

fn changed_files(page: &mut Page, growth: &StartupGrowth) {
    let (named, rest) = growth.by_file.split_at(growth.by_file.len().min(MAX_FILES));
    let named = named
        .iter()
        .map(|(path, tokens)| (escape_for_ci(&display_path(path)), *tokens));
    let rest = (!rest.is_empty()).then(|| {
        (
            counted(rest.len(), "other"),
            rest.iter().map(|(_, tokens)| tokens).sum(),
        )
    });
    let rows: Vec<_> = named
        .chain(rest)
        .map(|(name, tokens)| (Tone::Plain, vec![format!("  {}", signed(tokens)), name]))
        .collect();
    page.table(&[Column::Figure, Column::Name], &rows);
}

pub(crate) fn effect_of_fixes(startup: &Startup) -> String {
    let place = place(startup);
    match startup.added_by_fixes {
        0 => format!("The fixes add no tokens to the start of a session{place}."),
        added @ 1.. => format!(
            "The fixes add {} tokens to every session{place}.",
            figure(added)
        ),
        saved => format!(
            "The fixes take {} tokens off every session{place}.",
            figure(-saved)
        ),
    }
}

fn place(startup: &Startup) -> String {
    if startup.dir == *ROOT {
        String::new()
    } else {
        format!(" in {}", display_path(&startup.dir))
    }
}

fn cost(startup: &Startup, growth: Option<&StartupGrowth>) -> String {
    let place = place(startup);
    let change = growth.map(|growth| match growth.tokens {
        0 => ", as before".to_owned(),
        tokens => format!(
            ", {} {}",
            figure(tokens.abs()),
            if tokens > 0 { "more" } else { "fewer" }
        ),
    });
    let tokens = figure(startup.tokens);
    format!(
        "Every session{place} starts with {tokens} tokens from this repository{}.",
        change.unwrap_or_default()
    )
}

/// Such as "3 warnings", if there are any.
fn with_severity(report: &LintReport, severity: Severity) -> Option<String> {
    let count = report
        .findings
        .iter()
        .filter(|reported| reported.severity == severity)
        .count();
    (count > 0).then(|| counted(count, &severity.to_string()))
}
