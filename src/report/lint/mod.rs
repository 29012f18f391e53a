//! The report of `ctxplan lint`. This file has what a person's report and a CI log share: findings
//! folded by their cause, and the lines that end a run.

pub(crate) mod ci;
pub(crate) mod text;

use std::collections::HashMap;
use std::path::PathBuf;

use super::View;
use super::page::{Column, Page, Tone};
use crate::files::{ROOT, display_path};
use crate::lint::{Change, LintReport, Reported, Severity, Startup};
use crate::text::format::{self, counted, figure, signed};
use crate::tokens::Tokens;

const GRAVEST_FIRST: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Note];
/// Fewer findings than this are shown one by one.
const MIN_FOLDED: usize = 4;
const MAX_PLACES_WIDTH: usize = 240;
/// How many of a change's files are listed.
const MAX_FILES: usize = 10;

/// Other people's text, which can neither drive a terminal nor give a CI runner a command through
/// its log.
///
/// A runner obeys `##[` anywhere, and `::` at the start of a line, to which wrapping could bring
/// it.
fn escape_for_ci(text: &str) -> String {
    format::sanitize(text)
        .replace("##[", "#\u{fffd}[")
        .replace(" ::", " \u{fffd}:")
}

/// The findings in the report's order, each followed by the others that it stands for, so that one
/// mistake made forty times is read once. With `all`, none stands for another.
fn fold(report: &LintReport, all: bool) -> Vec<Vec<&Reported>> {
    let mut by_cause = HashMap::<_, Vec<_>>::new();
    for reported in &report.findings {
        by_cause.entry(cause(reported)).or_default().push(reported);
    }
    let folded = report.findings.iter().filter_map(|reported| {
        // The first of a folded group takes it out, which leaves nothing for the others.
        if all || by_cause.get(&cause(reported))?.len() < MIN_FOLDED {
            Some(vec![reported])
        } else {
            by_cause.remove(&cause(reported))
        }
    });
    folded.collect()
}

fn cause(reported: &Reported) -> (&str, Severity, &str) {
    let finding = &reported.finding;
    let cause = finding.cause.as_ref().unwrap_or(&finding.next_step);
    (reported.lint.name, reported.severity, cause)
}

/// Such as "3 more like it: a.md:4, b.md:1, c.md:9".
fn more(folded: &[&Reported]) -> Option<String> {
    let places: Vec<_> = folded[1..].iter().map(|other| place(other)).collect();
    let list = format::listed(&places, MAX_PLACES_WIDTH);
    (!places.is_empty()).then(|| format!("{} more like it: {list}", places.len()))
}

fn place(reported: &Reported) -> String {
    let path = display_path(&reported.finding.path);
    format!("{path}:{}", reported.location.line)
}

/// What was fixed, what was found, and what every session costs.
fn summary(report: &LintReport, fixed: &[Change], view: View) -> String {
    let mut page = Page::new(view.width);
    for change in fixed {
        let verb = change.before.as_ref().map_or("Created", |_| "Fixed");
        let line = format!("{verb} {}", display_path(&change.path));
        page.unbroken(Tone::Good, &escape_for_ci(&line));
    }
    let findings = report.findings.iter();
    let fixable = findings.filter(|it| it.finding.fix.is_some()).count();
    let tone = match report.findings[..] {
        [] => Tone::Good,
        _ => Tone::Strong,
    };
    page.say(tone, &escape_for_ci(&tally(report, fixable)));
    for startup in &report.startups {
        if let Some((_, by_file)) = &startup.growth {
            changed_files(&mut page, by_file);
        }
        page.unbroken(Tone::Plain, &escape_for_ci(&cost(startup)));
        if !fixed.is_empty() || fixable > 0 {
            page.unbroken(Tone::Plain, &escape_for_ci(&effect_of_fixes(startup)));
        }
    }
    page.to_string()
}

fn tally(report: &LintReport, fixable: usize) -> String {
    let counts = GRAVEST_FIRST.iter().filter_map(|severity| {
        let findings = report.findings.iter();
        let count = findings.filter(|it| it.severity == *severity).count();
        (count > 0).then(|| counted(count, &severity.to_string()))
    });
    let mut tally = counts.collect::<Vec<_>>().join(", ");
    if report.findings.is_empty() {
        tally += "No findings";
    }
    if let Some((revision, known)) = &report.base {
        let known = figure(*known as Tokens);
        tally += &format!(" since {revision}, which has {known} already");
    }
    if fixable > 0 {
        tally += &format!(". --fix mends {fixable}");
    }
    if !report.findings.is_empty() {
        tally += ". --explain LINT says more";
    }
    tally + "."
}

fn changed_files(page: &mut Page, by_file: &[(PathBuf, Tokens)]) {
    let row = |name: String, tokens| (Tone::Plain, vec![format!("  {}", signed(tokens)), name]);
    let (named, rest) = by_file.split_at(by_file.len().min(MAX_FILES));
    let mut rows = Vec::new();
    for (path, tokens) in named {
        rows.push(row(escape_for_ci(&display_path(path)), *tokens));
    }
    if !rest.is_empty() {
        let tokens = rest.iter().map(|(_, tokens)| tokens).sum();
        rows.push(row(counted(rest.len(), "other"), tokens));
    }
    page.table(&[Column::Figure, Column::Name], &rows);
}

fn cost(startup: &Startup) -> String {
    let change = match startup.growth {
        None => "",
        Some((0, _)) => ", as before",
        Some((added @ 1.., _)) => &format!(", {} more", figure(added)),
        Some((saved, _)) => &format!(", {} fewer", figure(-saved)),
    };
    let (session, tokens) = (session(startup), figure(startup.tokens));
    format!("Every {session} starts with {tokens} tokens from this repository{change}.")
}

pub(crate) fn effect_of_fixes(startup: &Startup) -> String {
    let (session, tokens) = (session(startup), figure(startup.added_by_fixes.abs()));
    match startup.added_by_fixes {
        0 => format!("The fixes add no tokens to the start of a {session}."),
        1.. => format!("The fixes add {tokens} tokens to every {session}."),
        _ => format!("The fixes take {tokens} tokens off every {session}."),
    }
}

fn session(startup: &Startup) -> String {
    if startup.dir == *ROOT {
        "session".to_owned()
    } else {
        format!("session in {}", display_path(&startup.dir))
    }
}
