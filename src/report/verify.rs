//! `ctxplan verify` for a person: how the forecast did, and anything that the rules can't explain.

use std::collections::BTreeSet;

use super::View;
use super::page::{Column, Page, Tone};
use crate::piece::Form;
use crate::query::{Accuracy, Backtest, Comparison, Surprise};
use crate::text::format;

/// The compactions and surprises that fit on one screen.
const ROWS: usize = 12;
const SURPRISES: usize = 4;

/// `backtests` are newest first.
pub(crate) fn render(
    backtests: &[Backtest],
    unknown_types: &BTreeSet<String>,
    transcripts: usize,
    view: View,
) -> Page {
    let mut page = replays(backtests, transcripts, view);
    if !unknown_types.is_empty() {
        let names = Vec::from_iter(unknown_types.iter().cloned());
        let names = if view.all {
            names.join(", ")
        } else {
            format::listed(&names, view.width)
        };
        page.say(
            Tone::Plain,
            &format!("Types of record that ctxplan doesn't know, and so may miscount: {names}."),
        );
    }
    page
}

fn replays(backtests: &[Backtest], transcripts: usize, view: View) -> Page {
    let mut page = Page::new(view.width);
    if backtests.is_empty() {
        page.say(
            Tone::Strong,
            &format!(
                "No compaction to replay in {}.",
                format::counted(transcripts, "transcript")
            ),
        );
        page.say(
            Tone::Quiet,
            "A replay needs a whole compaction, and the conversation before it.",
        );
        return page;
    }
    let surprising = backtests
        .iter()
        .filter(|backtest| !backtest.surprises.is_empty())
        .count();
    let judged = backtests.iter().filter(|it| it.is_judged()).count();
    let compactions = format::counted(judged, "compaction");
    match surprising {
        0 if judged == 0 => page.say(Tone::Strong, "No compaction can be held against the rules."),
        0 => page.say(Tone::Strong, &format!("The rules held in {compactions}.")),
        _ => page.say(
            Tone::Warning,
            &format!("{surprising} of {compactions} went against the rules."),
        ),
    }
    if let Some(Accuracy {
        median_error,
        in_range,
        compared,
    }) = Accuracy::new(backtests)
    {
        let error = format!("The total was off by {:.0}% (median)", median_error * 100.0);
        page.say(
            Tone::Plain,
            &format!("{error}, and within its range in {in_range} of {compared}."),
        );
    }
    page.gap();

    let header = [
        "Session", "Date", "Version", "Before", "Forecast", "Actual", "Off", "Files", "Skills",
    ];
    let shown = if view.all {
        backtests
    } else {
        &backtests[..backtests.len().min(ROWS)]
    };
    let rows: Vec<_> = [(Tone::Quiet, header.map(String::from).into())]
        .into_iter()
        .chain(shown.iter().map(row))
        .collect();
    page.table(
        &[[Column::Text].as_slice(), &[Column::Figure; 8]].concat(),
        &rows,
    );
    page.gap();
    let surprises = backtests.iter().flat_map(|backtest| {
        backtest
            .surprises
            .iter()
            .map(move |surprise| (backtest, surprise))
    });
    for (backtest, surprise) in surprises.take(if view.all { usize::MAX } else { SURPRISES }) {
        page.say(
            Tone::Warning,
            &format!(
                "{}, line {}: {}.",
                format::cut(&backtest.session, 24),
                backtest.line,
                explained(surprise)
            ),
        );
    }
    if shown.iter().any(|backtest| {
        backtest
            .files
            .as_ref()
            .is_some_and(|files| files.score().0 < files.score().1)
    }) {
        page.say(
            Tone::Quiet,
            "A transcript doesn't say which files were newest, so a replay has to guess.",
        );
    }
    let unstarted = backtests.iter().filter(|it| !it.is_start_known).count();
    for (count, cause) in [
        (unstarted, "the transcript begins in mid-conversation"),
        (
            backtests.len() - judged - unstarted,
            "that version doesn't log what came back",
        ),
    ] {
        if count > 0 {
            let count = format::counted(count, "compaction");
            page.say(Tone::Quiet, &format!("Not judged, as {cause}: {count}."));
        }
    }
    if shown.len() < backtests.len() {
        page.say(
            Tone::Quiet,
            &format!("--every shows {} more.", backtests.len() - shown.len()),
        );
    }
    page
}

fn row(backtest: &Backtest) -> (Tone, Vec<String>) {
    let cells = vec![
        backtest.session.clone(),
        or_dash(backtest.at.map(|at| at.strftime("%b %e").to_string())),
        backtest.version.to_string(),
        format::figure(backtest.before),
        format::figure(backtest.forecast),
        or_dash(backtest.actual.map(format::figure)),
        or_dash(
            backtest
                .error()
                .map(|error| format!("{:+.0}%", error * 100.0)),
        ),
        score(backtest.files.as_ref()),
        score(backtest.skills.as_ref()),
    ];
    (
        if backtest.surprises.is_empty() {
            Tone::Plain
        } else {
            Tone::Warning
        },
        cells,
    )
}

pub(crate) fn explained(surprise: &Surprise) -> String {
    match surprise {
        Surprise::Total(excess) => {
            let way = if *excess > 0 { "more" } else { "fewer" };
            format!(
                "beside the summary, files and skills, {} {way} tokens came back than forecast",
                format::rough(excess.abs())
            )
        }
        Surprise::UnknownFile(name) => {
            format!("{name} came back, though nothing shows that it was read")
        }
        Surprise::NoFiles => "no file came back".to_owned(),
        Surprise::FileForm(Form::Reference) => "small files came back as bare paths".to_owned(),
        Surprise::FileForm(_) => "files came back with their text".to_owned(),
        Surprise::Skill(name) => format!("skill {name} did not fare as forecast"),
    }
}

fn score(compared: Option<&Comparison>) -> String {
    or_dash(
        compared
            .map(Comparison::score)
            .map(|(right, all)| format!("{right}/{all}")),
    )
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".to_owned())
}
