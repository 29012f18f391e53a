//! `ctxplan verify` for a person: how the forecast did, and anything that the rules can't explain.

use super::View;
use super::page::{Column, Page, Tone};
use crate::piece::Form;
use crate::verify::{Accuracy, Comparison, Replay, Surprise};
use crate::words;

/// The compactions and surprises that fit on one screen.
const ROWS: usize = 12;
const SURPRISES: usize = 4;

/// `replays` are newest first.
pub fn render(replays: &[Replay], transcripts: usize, view: View) -> Page {
    let mut page = Page::new(view.width);
    if replays.is_empty() {
        page.say(Tone::Strong, &format!("No compaction to replay in {}.", words::counted(transcripts, "transcript")));
        page.say(Tone::Quiet, "A replay needs a whole compaction, and the conversation before it.");
        return page;
    }
    let surprising = replays.iter().filter(|replay| !replay.surprises.is_empty()).count();
    let compactions = words::counted(replays.len(), "compaction");
    match surprising {
        0 => page.say(Tone::Strong, &format!("The rules held in {compactions}.")),
        _ => page.say(Tone::Warning, &format!("{surprising} of {compactions} went against the rules.")),
    }
    if let Some(Accuracy { median_error, in_range, compared }) = Accuracy::of(replays) {
        let error = format!("The total was off by {:.0}% (median)", median_error * 100.0);
        page.say(Tone::Plain, &format!("{error}, and within its range in {in_range} of {compared}."));
    }
    page.gap();

    let header = ["Session", "Date", "Client", "Before", "Forecast", "Actual", "Off", "Files", "Skills"];
    let shown = if view.all { replays } else { &replays[..replays.len().min(ROWS)] };
    let rows: Vec<_> =
        [(Tone::Quiet, header.map(String::from).into())].into_iter().chain(shown.iter().map(row)).collect();
    page.table(&[[Column::Text].as_slice(), &[Column::Figure; 8]].concat(), &rows);
    page.gap();
    let surprises = replays.iter().flat_map(|replay| replay.surprises.iter().map(move |surprise| (replay, surprise)));
    for (replay, surprise) in surprises.take(if view.all { usize::MAX } else { SURPRISES }) {
        page.say(
            Tone::Warning,
            &format!("{}, line {}: {}.", words::cut(&replay.session, 24), replay.line, explained(surprise)),
        );
    }
    if shown.iter().any(|replay| replay.files.as_ref().is_some_and(|files| files.score().0 < files.score().1)) {
        page.say(Tone::Quiet, "A transcript doesn't say which files were newest, so a replay has to guess.");
    }
    if shown.len() < replays.len() {
        page.say(Tone::Quiet, &format!("--every shows {} more.", replays.len() - shown.len()));
    }
    page
}

fn row(replay: &Replay) -> (Tone, Vec<String>) {
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
    let score = |compared: &Option<Comparison>| {
        or_dash(compared.as_ref().map(Comparison::score).map(|(right, all)| format!("{right}/{all}")))
    };
    let cells = vec![
        replay.session.clone(),
        or_dash(replay.at.map(|at| at.strftime("%b %e").to_string())),
        replay.version.to_string(),
        words::figure(replay.before),
        words::figure(replay.forecast),
        or_dash(replay.actual.map(words::figure)),
        or_dash(replay.error().map(|error| format!("{:+.0}%", error * 100.0))),
        score(&replay.files),
        score(&replay.skills),
    ];
    (if replay.surprises.is_empty() { Tone::Plain } else { Tone::Warning }, cells)
}

pub fn explained(surprise: &Surprise) -> String {
    match surprise {
        Surprise::Total(excess) => {
            let way = if *excess > 0 { "more" } else { "fewer" };
            format!("beside the summary, {} {way} tokens came back than forecast", words::rough(excess.abs()))
        }
        Surprise::UnknownFile(name) => format!("{name} came back, though nothing shows that it was read"),
        Surprise::NoFiles => "no file came back".to_owned(),
        Surprise::FileForm(Form::Reference) => "small files came back as bare paths".to_owned(),
        Surprise::FileForm(_) => "files came back with their text".to_owned(),
        Surprise::Skill(name) => format!("skill {name} did not fare as forecast"),
    }
}
