//! `ctxplan verify` for a person: how the forecast did, and anything that the rules can't explain.

use super::View;
use super::page::{Column, Page, Tone};
use crate::query::verify::{Backtest, Backtests, Comparison};
use crate::text::format;

/// The compactions and findings that fit on one screen.
const ROWS: usize = 12;
const FINDINGS: usize = 4;

pub(crate) fn render(all: &Backtests, view: View) -> Page {
    let mut page = Page::new(view.width);
    if all.compactions.is_empty() {
        let transcripts = format::counted(all.transcripts, "transcript");
        let none = format!("No compaction to replay in {transcripts}.");
        page.say(Tone::Strong, &none);
        let need = "A replay needs a whole compaction, and the conversation before it.";
        page.say(Tone::Quiet, need);
    } else {
        verdict(&mut page, &all.compactions);
        replays(&mut page, &all.compactions, view);
    }
    if !all.unknown_types.is_empty() {
        let names = Vec::from_iter(all.unknown_types.iter().cloned());
        let names = match view.all {
            true => names.join(", "),
            false => format::listed(&names, view.width),
        };
        let lead = "Types of record that ctxplan doesn't know, and so may miscount";
        page.say(Tone::Plain, &format!("{lead}: {names}."));
    }
    page
}

/// Whether the rules held, and how the totals did where there is a request to compare with.
fn verdict(page: &mut Page, backtests: &[Backtest]) {
    let judged = backtests.iter().filter(|it| it.is_judged()).count();
    let compactions = format::counted(judged, "compaction");
    let failed = backtests.iter().filter(|it| !it.findings.is_empty());
    match failed.count() {
        0 if judged == 0 => page.say(Tone::Strong, "No compaction can be held against the rules."),
        0 => page.say(Tone::Strong, &format!("The rules held in {compactions}.")),
        failed => page.say(
            Tone::Warning,
            &format!("{failed} of {compactions} went against the rules."),
        ),
    }
    let mut errors = Vec::from_iter(backtests.iter().filter_map(Backtest::error).map(f64::abs));
    errors.sort_by(f64::total_cmp);
    let compared = errors.len();
    if compared > 0 {
        let median = 100.0 * errors[compared / 2].midpoint(errors[(compared - 1) / 2]);
        let in_range = backtests.iter().filter(|it| it.is_in_range()).count();
        let error = format!("The total was off by {median:.0}% (median)");
        let range = format!("within its range in {in_range} of {compared}");
        page.say(Tone::Plain, &format!("{error}, and {range}."));
    }
}

fn replays(page: &mut Page, backtests: &[Backtest], view: View) {
    let figures = [
        "Date",
        "Version",
        "Tokens\nbefore",
        "Tokens\nforecast",
        "Tokens\nactual",
        "Off",
        "Files\nright",
        "Skills\nright",
    ];
    let mut columns = vec![("Session", Column::Text)];
    columns.extend(figures.map(|heading| (heading, Column::Figure)));
    let max = |rows| if view.all { usize::MAX } else { rows };
    let (shown, hidden) = backtests.split_at(backtests.len().min(max(ROWS)));
    page.headed_table(&columns, shown.iter().map(row));
    page.gap();

    let findings = backtests.iter().flat_map(|backtest| {
        let (session, line) = (format::cut(&backtest.session, 24), backtest.line);
        let findings = backtest.findings.iter();
        findings.map(move |finding| format!("{session}, line {line}: {finding}."))
    });
    for finding in findings.take(max(FINDINGS)) {
        page.say(Tone::Warning, &finding);
    }
    let mut scores = shown.iter().flat_map(|it| &it.files).map(Comparison::score);
    if scores.any(|(right, all)| right < all) {
        let cause = "A transcript doesn't say which files were newest, so a replay has to guess.";
        page.say(Tone::Quiet, cause);
    }
    // A replay with both causes counts under the first.
    let unstarted = backtests.iter().filter(|it| !it.start_known).count();
    let unlogged = backtests.iter().filter(|it| !it.is_judged()).count() - unstarted;
    for (count, cause) in [
        (unstarted, "the transcript begins in mid-conversation"),
        (unlogged, "that version doesn't log what came back"),
    ] {
        if count > 0 {
            let count = format::counted(count, "compaction");
            page.say(Tone::Quiet, &format!("Not judged, as {cause}: {count}."));
        }
    }
    if !hidden.is_empty() {
        let more = hidden.len();
        page.say(Tone::Quiet, &format!("--every shows {more} more."));
    }
}

fn row(backtest: &Backtest) -> (Tone, Vec<String>) {
    let cells = vec![
        backtest.session.clone(),
        or_dash(backtest.at.map(|at| at.strftime("%b %e").to_string())),
        backtest.client_version.clone(),
        format::figure(backtest.before),
        format::figure(backtest.forecast),
        or_dash(backtest.actual.map(format::figure)),
        or_dash(backtest.error().map(|it| format!("{:+.0}%", it * 100.0))),
        score(backtest.files.as_ref()),
        score(backtest.skills.as_ref()),
    ];
    let held = backtest.findings.is_empty();
    (if held { Tone::Plain } else { Tone::Warning }, cells)
}

fn score(compared: Option<&Comparison>) -> String {
    let score = compared.map(Comparison::score);
    or_dash(score.map(|(right, all)| format!("{right}/{all}")))
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".to_owned())
}
