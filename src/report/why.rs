//! `ctxplan why` for a person: the answer, the reason, the fate and the remedy.

use std::ops::RangeInclusive;

use super::page::{Column, Page, Row, Tone};
use super::{View, compact, notes};
use crate::piece::Cause;
use crate::query::Header;
use crate::query::why::{Answer, Holder, Load, Place, SaidIn, Slug, Subject};
use crate::spec::{Fate, Kind};
use crate::text::format::{self, figure};

/// The places of a phrase that fit on one screen.
const PLACES: usize = 3;
const LABEL_WIDTH: usize = 17;
/// The room that the runs of prompts may take in a sentence.
const RUNS_WIDTH: usize = 60;

pub(crate) fn render(header: &Header, answer: &Answer, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, &headline(header, answer));
    page.say(Tone::Quiet, &super::session_line(header));
    let shown = if view.all { usize::MAX } else { PLACES };
    match (&answer.subject, &answer.places[..]) {
        // Where one cause keeps out both a skill's text and its entry, it is given once.
        (Subject::Skill(_), [text, entry]) if !text.is_in_window() && why(text) == why(entry) => {
            describe(&mut page, header, None, text, true);
        }
        (Subject::Skill(_), [text, entry]) => {
            describe(&mut page, header, Some("Its text"), text, true);
            describe(
                &mut page,
                header,
                Some("Its entry in the listing"),
                entry,
                true,
            );
        }
        (Subject::File(_), [place]) => describe(&mut page, header, None, place, true),
        (_, places) => {
            // One place that lasts is enough, so only the first has its remedy shown.
            for (index, place) in places.iter().take(shown).enumerate() {
                let title = location(header, place);
                describe(&mut page, header, Some(&title), place, index == 0);
            }
        }
    }
    page.gap();
    if let Some(loads) = &answer.loads {
        list_loads(&mut page, header, loads);
    }
    notes::print(&mut page, header);
    if answer.places.is_empty() {
        list_nearest(&mut page, header, &answer.nearest);
    } else if answer.places.len() > shown {
        let more = answer.places.len() - shown;
        page.say(Tone::Quiet, &format!("--all shows {more} more."));
    }
    page
}

fn headline(header: &Header, answer: &Answer) -> String {
    let first = answer.places.first().filter(|place| place.is_in_window());
    let subject = match &answer.subject {
        Subject::File(path) => header.short(path),
        Subject::Skill(name) if first.is_none() && answer.places[1].is_in_window() => {
            return format!("Skill {name} is listed, but its text is not in the window.");
        }
        Subject::Skill(name) => format!("Skill {name}"),
        Subject::Phrase(phrase) => format!("\"{}\"", format::cut(phrase, 36)),
    };
    let Some(place) = first else {
        return format!("{subject} is not in the window.");
    };
    let how_long = match place.fate {
        _ if place.has(Slug::CompactionHook) => " until an automatic compaction",
        Some(Fate::Reloaded | Fate::Reinjected) => ", and lasts",
        Some(Fate::Stays) if place.remedy.is_none() => ", and lasts",
        // A file that is read again and a kept message are safe only this once.
        Some(fate) if fate.lasts() => ", and outlasts the next compaction",
        _ => " until a compaction",
    };
    format!("{subject} is in the window{how_long}.")
}

fn location(header: &Header, place: &Place) -> String {
    match (&place.path, place.line) {
        (Some(path), Some(line)) => format!("In {}:{line}", header.short(path)),
        (Some(path), None) => format!("In {}", header.short(path)),
        (None, _) => "In the conversation".to_owned(),
    }
}

fn describe(page: &mut Page, header: &Header, title: Option<&str>, place: &Place, advise: bool) {
    page.gap();
    if let Some(title) = title {
        page.say(Tone::Plain, title);
    }
    let parts = [
        ("Why", Some(why(place)).filter(|why| !why.is_empty())),
        ("At /compact", fate(header, place)),
        ("Subagents", place.withheld.clone()),
        ("To make it last", place.remedy.clone().filter(|_| advise)),
    ];
    for (label, text) in parts {
        if let Some(text) = text {
            page.labelled(label, LABEL_WIDTH, &text);
        }
    }
}

/// How a place came into the window, and what keeps any of it out.
pub(super) fn why(place: &Place) -> String {
    let it = match place.holder {
        Holder::Itself => "It",
        Holder::File => "Its file",
        Holder::Skill => "Its skill",
    };
    let mut sentences = Vec::new();
    if let Some(arrival) = &place.arrival {
        sentences.push(format!("{it} {arrival} ({} tokens).", figure(place.tokens)));
    }
    sentences.extend(place.unscoped.clone());
    sentences.extend(absence(&place.absent_at));
    for obstacle in &place.obstacles {
        if obstacle.slug.is_about_holder() {
            sentences.push(it.to_owned());
        }
        sentences.push(obstacle.text.clone());
    }
    sentences.join(" ")
}

fn absence(runs: &[RangeInclusive<usize>]) -> Option<String> {
    let noun = match runs {
        [] => return None,
        [run] if run.start() == run.end() => "prompt",
        _ => "prompts",
    };
    let words = runs
        .iter()
        .map(|run| format::runs(&Vec::from_iter(run.clone())));
    let list = format::listed(&words.collect::<Vec<_>>(), RUNS_WIDTH);
    Some(format!("It was absent at {noun} {list}."))
}

/// What the next compaction does, where there is something to lose or gain.
fn fate(header: &Header, place: &Place) -> Option<String> {
    let cut = match place.cut_line {
        Some(line) => &format!("loses line {line} on"),
        None => "loses its end",
    };
    let slots = header.spec.survival.files.slots;
    let recent = format!("it is among the {slots} files changed last");
    let fate = match place.fate {
        Some(Fate::Reloaded) if place.has(Slug::CompactionHook) => "The hook runs again.",
        Some(Fate::Stays) => "It stays as it is.",
        Some(Fate::Reloaded) => "It is loaded again, with any changes.",
        Some(Fate::Reread) => &format!("It comes back, as long as {recent}."),
        Some(Fate::Reference) => "Only its path comes back.",
        Some(Fate::Reinjected) if place.holder == Holder::Skill && place.cut_line.is_some() => {
            &format!("This mention is put back, but the skill {cut}, which has another.")
        }
        Some(Fate::Reinjected) => "It is put back.",
        Some(Fate::Truncated) => &format!("The skill is put back, but it {cut}."),
        Some(Fate::Briefed) => "ctxplan's briefing quotes it.",
        Some(Fate::Running) => "The work goes on, and a note says so.",
        Some(Fate::OnDemand) => "It is gone until a matching file is touched again.",
        Some(Fate::Dropped) => "It does not come back.",
        Some(Fate::Summarized) => "It is summarized, and the summary may drop it.",
        None if place.cut_line.is_some() => {
            &format!("Once invoked, the skill is put back, but it {cut}.")
        }
        None if place.waits => &format!("Once loaded it is gone again, unless {recent}."),
        None => return None,
    };
    Some(fate.to_owned())
}

fn list_loads(page: &mut Page, header: &Header, loads: &[Load]) {
    if loads.is_empty() {
        return page.say(Tone::Plain, "Touching it loads no instructions.");
    }
    let all = loads.iter().map(|load| load.tokens).sum();
    let new = loads.iter().filter(|load| !load.in_window);
    let share = match new.map(|load| load.tokens).sum() {
        0 => ", all in the window already",
        new if new == all => "",
        new => &format!(", {} of them new", figure(new)),
    };
    let tokens = figure(all);
    let lead = format!("Touching it loads {tokens} tokens of instructions{share}:");
    page.say(Tone::Plain, &lead);
    let rows: Vec<_> = loads.iter().map(|load| load_row(header, load)).collect();
    page.table(&[Column::Name, Column::Figure, Column::Text], &rows);
}

fn load_row(header: &Header, load: &Load) -> Row {
    let (noun, cause) = match &load.piece.cause {
        _ if load.piece.kind == Kind::SkillEntry => ("skill ", "joins the listing".to_owned()),
        Cause::Import { by } => ("", format!("imported by {}", header.short(by))),
        Cause::Touch { patterns } if !patterns.is_empty() => {
            ("", format!("matches {}", patterns.join(", ")))
        }
        _ => ("", "in its folder".to_owned()),
    };
    let (tone, cause) = if load.in_window {
        (Tone::Quiet, format!("loaded; {cause}"))
    } else {
        (Tone::Plain, cause)
    };
    let name = format!("  {noun}{}", super::owner(header, &load.piece));
    (tone, vec![name, figure(load.tokens), cause])
}

fn list_nearest(page: &mut Page, header: &Header, nearest: &[(String, SaidIn)]) {
    let searched = if header.has_disk {
        "instruction file, skill or earlier window"
    } else {
        "earlier window"
    };
    let next = match nearest {
        [] => "Try fewer words.",
        _ => "Nearest:",
    };
    page.say(Tone::Plain, &format!("No {searched} has it either. {next}"));
    for (text, said_in) in nearest {
        let place = match said_in {
            SaidIn::File(path, line) => format!("{}:{line}", header.short(path)),
            SaidIn::Prompt(number) => format!("prompt {number}"),
            SaidIn::Hook(name) => format!("hook {name}"),
        };
        let quote = compact::quoted(text, page.width * 2);
        page.say(Tone::Plain, &format!("  {place}: {quote}"));
    }
}
