//! What bears on the focus, what is at risk, and the line to paste.

use super::{Room, label, named};
use crate::compact::Span;
use crate::plan::advice::Advice;
use crate::plan::focus::{Match, Subject};
use crate::plan::quote::one_line;
use crate::plan::standing::Standing;
use crate::prose::standing::Reach;
use crate::report::View;
use crate::report::page::{Column, Page, Tone};
use crate::rules::Kind;
use crate::rules::loading::NAMES;
use crate::scene::Scene;
use crate::session::own_words;
use crate::words;

/// The columns that a match's fate and remedy usually take.
const BESIDE_MATCH: usize = 31;

pub(super) fn focus(page: &mut Page, scene: &Scene, advice: &Advice, view: View, room: Room) {
    let Some(matches) = &advice.matches else { return };
    let lost: Vec<_> = advice.lost().collect();
    let verdict = match lost.len() {
        0 if matches.is_empty() => "Nothing in the window matches it.".to_owned(),
        0 => "Its matches (*) come back anyway.".to_owned(),
        1 => "1 match (*) won't come back verbatim:".to_owned(),
        count => format!("{count} matches (*) won't come back verbatim:"),
    };
    page.say(Tone::Strong, &format!("A focus steers the summary alone. {verdict}"));
    let shown = &lost[..lost.len().min(room.rows)];
    let width = view.width.saturating_sub(BESIDE_MATCH);
    let row = |found: &&Match| {
        let (fate, remedy) = (label(found.fate).to_lowercase(), remedy(found).to_owned());
        (Tone::Plain, vec![format!("  {}", subject(scene, found, width)), fate, remedy])
    };
    let rows: Vec<_> = shown.iter().map(row).collect();
    page.table(&[Column::Text; 3], &rows);
}

fn subject(scene: &Scene, found: &Match, width: usize) -> String {
    let text = match found.subject {
        Subject::Prompt => format!("prompt {}: {}", found.item.prompt, one_line(&own_words(found.text))),
        Subject::Decision => format!("decision: {}", one_line(found.text)),
        Subject::Error => format!("{} error: {}", found.item.name, one_line(found.text)),
        Subject::File | Subject::Instructions | Subject::Skill => words::fitted(&named(scene, found.item), width),
    };
    words::cut(&text, width)
}

fn remedy(found: &Match) -> &'static str {
    match found.subject {
        Subject::Prompt => "say it again",
        Subject::Decision => "write it down",
        Subject::Error => "run it again",
        Subject::File | Subject::Instructions => "read it again",
        Subject::Skill => "invoke it again",
    }
}

pub(super) fn at_risk(page: &mut Page, scene: &Scene, at_risk: &[Standing], view: View, room: Room) {
    if at_risk.is_empty() {
        return;
    }
    let shown = &at_risk[at_risk.len().saturating_sub(room.rows)..];
    let (some, all) = (shown.len(), at_risk.len());
    let count = if some < all { format!(" (latest {some} of {all})") } else { String::new() };
    let outlook = match at_risk.iter().filter(|rule| rule.is_restored).count() {
        0 => "so a summary may drop it".to_owned(),
        restored if restored == all => "and the ctxplan hook will restore it".to_owned(),
        restored => format!("and the hook has room to restore {restored}"),
    };
    page.say(Tone::Strong, &format!("Said only in the chat, {outlook}{count}:"));
    for standing in shown {
        let (lead, home) = (format!("  prompt {} ", standing.prompt), format!(" → {}", home(scene, standing.reach())));
        let width = if view.all { usize::MAX } else { view.width.saturating_sub(lead.len() + home.chars().count()) };
        page.say(
            if standing.is_restored { Tone::Plain } else { Tone::Warning },
            &format!("{lead}{}{home}", quoted(&standing.text, width)),
        );
    }
}

/// Where an instruction should go: for the project, the file that it already has.
fn home(scene: &Scene, reach: Reach) -> String {
    let workspace = &scene.workspace;
    let start_files = scene.window.items.iter().filter(|item| item.kind == Kind::Instructions);
    let is_shared = |name: &String| *name != NAMES.local && NAMES.of_instructions().any(|known| known == name);
    let existing = match reach {
        Reach::Session => Some("the line below".to_owned()),
        Reach::Person => workspace.machine.config().map(|folder| scene.short(&folder.join(&NAMES.shared))),
        Reach::Project => start_files.map(|item| named(scene, item)).find(is_shared),
    };
    existing.unwrap_or_else(|| NAMES.shared.clone())
}

/// How to ask Claude Code for a summary. The line to paste is never wrapped, so that it can be copied whole.
pub fn next_step(page: &mut Page, span: Span, command: &str, guidance: &str) {
    let (prompt, way) = match span {
        Span::All => return page.unbroken(Tone::Good, command),
        Span::From(prompt) => (prompt, "from"),
        Span::UpTo(prompt) => (prompt, "up to"),
    };
    let steps = format!("Type {command}, pick prompt {prompt} and \"Summarize {way} here\"");
    if guidance.is_empty() {
        page.say(Tone::Good, &format!("{steps}."));
    } else {
        page.say(Tone::Plain, &format!("{steps}, with this text:"));
        page.unbroken(Tone::Good, guidance);
    }
}

/// Someone's words in quotation marks, masked and within `width` columns.
pub fn quoted(text: &str, width: usize) -> String {
    format!("\"{}\"", words::cut(&one_line(text), width.saturating_sub(2)))
}
