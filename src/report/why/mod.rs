//! `ctxplan why` for a person: the answer, the reason, the fate and the remedy.

pub(crate) mod remedies;
pub(crate) mod sentences;

use super::page::{Column, Page, Row, Tone};
use super::{View, compact, notes};
use crate::piece::Cause;
use crate::query::Header;
use crate::query::why::{Answer, Load, Nearest, Occurrence, SaidIn, Subject};
use crate::spec::{Fate, Kind};
use crate::text::format;

/// The places of a phrase that fit on one screen.
const PLACES: usize = 3;
const LABEL_WIDTH: usize = 17;

pub(crate) fn render(header: &Header, answer: &Answer, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, &headline(header, answer));
    page.say(Tone::Quiet, &super::session_line(header));
    let shown = if view.all {
        answer.occurrences.len()
    } else {
        answer.occurrences.len().min(PLACES)
    };
    for (index, occurrence) in answer.occurrences[..shown].iter().enumerate() {
        let (title, gives_remedy) = match &answer.subject {
            Subject::File(_) => (None, true),
            // Where one cause keeps out both a skill's text and its entry, it is given once.
            Subject::Skill(_) if is_blocked_whole(answer) && index > 0 => break,
            Subject::Skill(_) if is_blocked_whole(answer) => (None, true),
            Subject::Skill(_) => (
                Some(["Its text", "Its entry in the listing"][index].to_owned()),
                true,
            ),
            Subject::Phrase(_) => (Some(location(header, occurrence)), index == 0),
        };
        page.gap();
        if let Some(title) = title {
            page.say(Tone::Plain, &title);
        }
        let why = sentences::why(header, occurrence);
        if !why.is_empty() {
            page.labelled("Why", LABEL_WIDTH, &why);
        }
        if let Some(fate) = sentences::fate(header, occurrence) {
            page.labelled("At /compact", LABEL_WIDTH, &fate);
        }
        if let Some(withheld) = &occurrence.withheld {
            page.labelled("Subagents", LABEL_WIDTH, &sentences::withheld(withheld));
        }
        if gives_remedy && let Some(remedy) = remedies::render(header, occurrence) {
            page.labelled("To make it last", LABEL_WIDTH, &remedy);
        }
    }
    page.gap();
    if let Some(loads) = &answer.loads {
        list_loads(&mut page, header, loads);
    }
    notes::print(&mut page, header);
    if answer.occurrences.is_empty() {
        let on_disk = if header.has_disk {
            "instruction file, skill or "
        } else {
            ""
        };
        let next = if answer.nearest.is_empty() {
            "Try fewer words."
        } else {
            "Nearest:"
        };
        page.say(
            Tone::Plain,
            &format!("No {on_disk}earlier window has it either. {next}"),
        );
        list_nearest(&mut page, header, &answer.nearest);
    } else if shown < answer.occurrences.len() {
        page.say(
            Tone::Quiet,
            &format!("--all shows {} more.", answer.occurrences.len() - shown),
        );
    }
    page
}

pub(crate) fn headline(header: &Header, answer: &Answer) -> String {
    let first = answer
        .occurrences
        .first()
        .filter(|occurrence| occurrence.is_in_window());
    let subject = match &answer.subject {
        Subject::File(path) => header.short(path),
        Subject::Skill(name)
            if first.is_none() && answer.occurrences.iter().any(Occurrence::is_in_window) =>
        {
            return format!("Skill {name} is listed, but its text is not in the window.");
        }
        Subject::Skill(name) => format!("Skill {name}"),
        Subject::Phrase(phrase) => format!("\"{}\"", format::cut(phrase, 36)),
    };
    match first {
        None => format!("{subject} is not in the window."),
        Some(occurrence) if occurrence.always_lasts() => {
            format!("{subject} is in the window, and lasts.")
        }
        Some(occurrence) if occurrence.needs_manual_compaction() => {
            format!("{subject} is in the window until an automatic compaction.")
        }
        Some(occurrence) if occurrence.fate.is_some_and(Fate::lasts) => {
            format!("{subject} is in the window, and outlasts the next compaction.")
        }
        Some(_) => format!("{subject} is in the window until a compaction."),
    }
}

fn location(header: &Header, occurrence: &Occurrence) -> String {
    match (&occurrence.path, occurrence.line) {
        (Some(path), Some(line)) => format!("In {}:{line}", header.short(path)),
        (Some(path), None) => format!("In {}", header.short(path)),
        (None, _) => "In the conversation".to_owned(),
    }
}

fn list_loads(page: &mut Page, header: &Header, loads: &[Load]) {
    if loads.is_empty() {
        return page.say(Tone::Plain, "Touching it loads no instructions.");
    }
    let all = loads.iter().map(|load| load.tokens).sum();
    let new = loads
        .iter()
        .filter(|load| !load.in_window)
        .map(|load| load.tokens)
        .sum();
    let share = match new {
        0 => ", all in the window already".to_owned(),
        _ if new == all => String::new(),
        _ => format!(", {} of them new", format::figure(new)),
    };
    page.say(
        Tone::Plain,
        &format!(
            "Touching it loads {} tokens of instructions{share}:",
            format::figure(all)
        ),
    );
    let rows: Vec<_> = loads.iter().map(|load| load_row(header, load)).collect();
    page.table(&[Column::Name, Column::Figure, Column::Text], &rows);
}

fn load_row(header: &Header, load: &Load) -> Row {
    let name = super::owner(header, &load.piece);
    let (name, cause) = match &load.piece.cause {
        _ if load.piece.kind == Kind::SkillEntry => {
            (format!("skill {name}"), "joins the listing".to_owned())
        }
        Cause::Import { by } => (name, format!("imported by {}", header.short(by))),
        Cause::Touch { patterns } if !patterns.is_empty() => {
            (name, format!("matches {}", patterns.join(", ")))
        }
        _ => (name, "in its folder".to_owned()),
    };
    let (tone, cause) = if load.in_window {
        (Tone::Quiet, format!("loaded; {cause}"))
    } else {
        (Tone::Plain, cause)
    };
    (
        tone,
        vec![format!("  {name}"), format::figure(load.tokens), cause],
    )
}

fn list_nearest(page: &mut Page, header: &Header, nearest: &[Nearest]) {
    for Nearest { text, said_in } in nearest {
        let place = match said_in {
            SaidIn::File { path, line } => format!("{}:{line}", header.short(path)),
            SaidIn::Prompt(number) => format!("prompt {number}"),
            SaidIn::Hook(name) => format!("hook {name}"),
        };
        page.say(
            Tone::Plain,
            &format!("  {place}: {}", compact::quoted(text, page.width * 2)),
        );
    }
}

fn is_blocked_whole(answer: &Answer) -> bool {
    let [text, entry] = answer.occurrences.as_slice() else {
        return false;
    };
    !text.is_in_window() && text.obstacles == entry.obstacles
}
