//! The lines that end a run: what was fixed, what was found, and what every session costs.

use super::inert;
use crate::lint::{Change, Growth, Severity, Startup, Verdict};
use crate::report::View;
use crate::report::page::{Column, Page, Tone};
use crate::repository::{ROOT, shown};
use crate::tokens::Tokens;
use crate::words::{counted, figure};

/// How many of a change's files are listed.
const MOST_FILES: usize = 10;

pub fn render(verdict: &Verdict, fixed: &[Change], view: View) -> Page {
    let mut page = Page::new(view.width);
    for change in fixed {
        let verb = if change.before.is_some() { "Fixed" } else { "Created" };
        page.unbroken(Tone::Good, &inert(&format!("{verb} {}", shown(&change.path))));
    }
    page.say(if verdict.findings.is_empty() { Tone::Good } else { Tone::Strong }, &inert(&tally(verdict)));
    for (index, startup) in verdict.startups.iter().enumerate() {
        let growth = verdict.baseline.as_ref().map(|baseline| &baseline.growth[index]);
        if let Some(growth) = growth {
            changed_files(&mut page, growth);
        }
        page.unbroken(Tone::Plain, &inert(&cost(startup, growth)));
        if !fixed.is_empty() || verdict.findings.iter().any(|reported| reported.finding.fix.is_some()) {
            page.unbroken(Tone::Plain, &inert(&effect_of_fixes(startup)));
        }
    }
    page
}

fn tally(verdict: &Verdict) -> String {
    let count = |severity: Severity| {
        let count = verdict.findings.iter().filter(|reported| reported.severity == severity).count();
        (count > 0).then(|| counted(count, &severity.to_string()))
    };
    let counts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(count).collect();
    let mut tally = if counts.is_empty() { "No findings".to_owned() } else { counts.join(", ") };
    if let Some(baseline) = &verdict.baseline {
        tally += &format!(" since {}, which has {} already", baseline.revision, figure(baseline.known as Tokens));
    }
    let fixable = verdict.findings.iter().filter(|reported| reported.finding.fix.is_some()).count();
    let fix = if fixable > 0 { format!(" --fix mends {fixable}.") } else { String::new() };
    format!("{tally}.{fix}{}", if counts.is_empty() { "" } else { " --explain LINT says more." })
}

fn changed_files(page: &mut Page, growth: &Growth) {
    let (named, rest) = growth.by_file.split_at(growth.by_file.len().min(MOST_FILES));
    let named = named.iter().map(|(path, tokens)| (inert(&shown(path)), *tokens));
    let rest = (!rest.is_empty()).then(|| (counted(rest.len(), "other"), rest.iter().map(|(_, tokens)| tokens).sum()));
    let signed = |tokens: Tokens| format!("  {}{}", if tokens > 0 { "+" } else { "" }, figure(tokens));
    let rows: Vec<_> = named.chain(rest).map(|(name, tokens)| (Tone::Plain, vec![signed(tokens), name])).collect();
    page.table(&[Column::Figure, Column::Name], &rows);
}

pub fn effect_of_fixes(startup: &Startup) -> String {
    let place = place(startup);
    match startup.added_by_fixes {
        0 => format!("The fixes add no tokens to the start of a session{place}."),
        added @ 1.. => format!("The fixes add {} tokens to every session{place}.", figure(added)),
        saved => format!("The fixes take {} tokens off every session{place}.", figure(-saved)),
    }
}

fn place(startup: &Startup) -> String {
    if startup.folder == *ROOT { String::new() } else { format!(" in {}", shown(&startup.folder)) }
}

fn cost(startup: &Startup, growth: Option<&Growth>) -> String {
    let place = place(startup);
    let change = growth.map(|growth| match growth.tokens {
        0 => ", as before".to_owned(),
        tokens => format!(", {} {}", figure(tokens.abs()), if tokens > 0 { "more" } else { "fewer" }),
    });
    let tokens = figure(startup.tokens);
    format!("Every session{place} starts with {tokens} tokens from this repository{}.", change.unwrap_or_default())
}
