//! `ctxplan why` for a person: the answer, the reason, the fate and the remedy.

pub mod sentences;

use super::View;
use super::page::{Column, Page, Tone};
use crate::piece::Cause;
use crate::rules::{Fate, Kind};
use crate::scene::{Scene, Sources};
use crate::why::{Answer, Load, Place, Subject};
use crate::words;

/// The places of a phrase that fit on one screen.
const PLACES: usize = 3;

pub fn render(scene: &Scene, answer: &Answer, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, &headline(scene, answer));
    page.say(Tone::Quiet, &super::session_line(scene));
    let shown = if view.all { answer.places.len() } else { answer.places.len().min(PLACES) };
    for (index, place) in answer.places[..shown].iter().enumerate() {
        page.gap();
        let title = match &answer.subject {
            Subject::File(_) => None,
            Subject::Skill(_) => Some(["Its text", "Its entry in the listing"][index].to_owned()),
            Subject::Phrase(_) => Some(location(scene, place)),
        };
        title.inspect(|title| page.say(Tone::Plain, title));
        let why = Some(sentences::why(scene, place)).filter(|why| !why.is_empty());
        let remedy =
            sentences::remedy(scene, place).filter(|_| index == 0 || matches!(answer.subject, Subject::Skill(_)));
        for (label, text) in [("Why", why), ("At /compact", sentences::fate(scene, place)), ("To make it last", remedy)]
        {
            text.inspect(|text| page.labelled(label, 17, text));
        }
    }
    page.gap();
    if let Some(loads) = &answer.loads {
        list_loads(&mut page, scene, loads);
    }
    super::notes(&mut page, scene);
    if answer.places.is_empty() {
        let on_disk = if scene.sources == Sources::Disk { "instruction file, skill or " } else { "" };
        page.say(Tone::Plain, &format!("No {on_disk}earlier window has it either. Try fewer words."));
    } else if shown < answer.places.len() {
        page.say(Tone::Quiet, &format!("--all shows {} more.", answer.places.len() - shown));
    }
    page
}

pub fn headline(scene: &Scene, answer: &Answer) -> String {
    let first = answer.places.first().filter(|place| place.is_in_window());
    let subject = match &answer.subject {
        Subject::File(path) => scene.short(path),
        Subject::Skill(name) if first.is_none() && answer.places.iter().any(Place::is_in_window) => {
            return format!("Skill {name} is listed, but its text is not in the window.");
        }
        Subject::Skill(name) => format!("Skill {name}"),
        Subject::Phrase(phrase) => format!("\"{}\"", words::cut(phrase, 36)),
    };
    match first {
        None => format!("{subject} is not in the window."),
        Some(place) if place.always_lasts() => format!("{subject} is in the window, and lasts."),
        Some(place) if place.fate.is_some_and(Fate::lasts) => {
            format!("{subject} is in the window, and outlasts the next compaction.")
        }
        Some(_) => format!("{subject} is in the window until a compaction."),
    }
}

fn location(scene: &Scene, place: &Place) -> String {
    match (&place.path, place.line) {
        (Some(path), Some(line)) => format!("In {}:{line}", scene.short(path)),
        (Some(path), None) => format!("In {}", scene.short(path)),
        (None, _) => "In the conversation".to_owned(),
    }
}

fn list_loads(page: &mut Page, scene: &Scene, loads: &[Load]) {
    if loads.is_empty() {
        return page.say(Tone::Plain, "Touching it loads no instructions.");
    }
    let (all, new) = (loads.iter(), loads.iter().filter(|load| !load.in_window));
    let (all, new) = (all.map(|load| load.tokens).sum(), new.map(|load| load.tokens).sum());
    let share = match new {
        0 => ", all in the window already".to_owned(),
        _ if new == all => String::new(),
        _ => format!(", {} of them new", words::figure(new)),
    };
    page.say(Tone::Plain, &format!("Touching it loads {} tokens of instructions{share}:", words::figure(all)));
    let row = |load: &Load| {
        let (name, cause) = match (&load.piece.cause, super::owner(scene, &load.piece)) {
            (_, name) if load.piece.kind == Kind::SkillEntry => {
                (format!("skill {name}"), "joins the listing".to_owned())
            }
            (Cause::Import { by }, name) => (name, format!("imported by {}", scene.short(by))),
            (Cause::Touch { patterns }, name) if !patterns.is_empty() => {
                (name, format!("matches {}", patterns.join(", ")))
            }
            (_, name) => (name, "in its folder".to_owned()),
        };
        let cause = if load.in_window { format!("loaded; {cause}") } else { cause };
        (
            if load.in_window { Tone::Quiet } else { Tone::Plain },
            vec![format!("  {name}"), words::figure(load.tokens), cause],
        )
    };
    page.table(&[Column::Name, Column::Figure, Column::Text], &loads.iter().map(row).collect::<Vec<_>>());
}
