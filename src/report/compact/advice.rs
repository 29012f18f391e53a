//! What bears on the focus, what is at risk, and the line to paste.

use super::{Layout, label, named};
use crate::compact::PromptRange;
use crate::prose::standing::Reach;
use crate::query::Header;
use crate::query::compact::focus::{Match, MatchKind};
use crate::query::compact::{Advice, CompactionLoop};
use crate::report::View;
use crate::report::page::{Column, Page, Row, Tone};
use crate::text::{format, one_line};
use crate::transcript::own_words;

/// The columns that a match's fate and remedy usually take.
const BESIDE_MATCH: usize = 31;
/// Enough of a prompt to find it in the rewind menu.
const MENU_ENTRY_WIDTH: usize = 32;

pub(crate) fn focus(page: &mut Page, header: &Header, advice: &Advice, view: View, layout: Layout) {
    let Some(matches) = &advice.matches else {
        return;
    };
    let lost: Vec<_> = advice.lost().collect();
    let outcome = match lost.len() {
        0 if matches.is_empty() => "Nothing in the window matches it.".to_owned(),
        0 => "Its matches (*) come back anyway.".to_owned(),
        1 => "1 match (*) won't come back verbatim:".to_owned(),
        count => format!("{count} matches (*) won't come back verbatim:"),
    };
    page.say(
        Tone::Strong,
        &format!("A focus steers the summary alone. {outcome}"),
    );
    let shown = &lost[..lost.len().min(layout.rows)];
    let width = view.width.saturating_sub(BESIDE_MATCH);
    let rows: Vec<_> = shown
        .iter()
        .map(|found| match_row(header, found, width))
        .collect();
    page.table(&[Column::Text; 3], &rows);
}

fn subject(header: &Header, found: &Match, width: usize) -> String {
    let text = match found.subject {
        MatchKind::Prompt => format!(
            "prompt {}: {}",
            found.item.prompt,
            one_line(&own_words(found.text))
        ),
        MatchKind::Decision => format!("decision: {}", one_line(found.text)),
        MatchKind::Error => format!("{} error: {}", found.item.name, one_line(found.text)),
        MatchKind::File | MatchKind::Instructions | MatchKind::Skill => {
            format::fitted(&named(header, found.item), width)
        }
    };
    format::cut(&text, width)
}

fn remedy(found: &Match) -> &'static str {
    match found.subject {
        MatchKind::Prompt => "say it again",
        MatchKind::Decision => "write it down",
        MatchKind::Error => "run it again",
        MatchKind::File | MatchKind::Instructions => "read it again",
        MatchKind::Skill => "invoke it again",
    }
}

pub(crate) fn at_risk(
    page: &mut Page,
    header: &Header,
    advice: &Advice,
    view: View,
    layout: Layout,
) {
    let at_risk = &advice.at_risk;
    if at_risk.is_empty() {
        return;
    }
    let shown = &at_risk[at_risk.len().saturating_sub(layout.rows)..];
    let some = shown.len();
    let all = at_risk.len();
    let count = if some < all {
        format!(" (latest {some} of {all})")
    } else {
        String::new()
    };
    let outlook = match at_risk.iter().filter(|rule| rule.is_restored).count() {
        0 => "so a summary may drop it".to_owned(),
        restored if restored == all => "and the ctxplan hook will restore it".to_owned(),
        restored => format!("and the hook has room to restore {restored}"),
    };
    page.say(
        Tone::Strong,
        &format!("Said only in the chat, {outlook}{count}:"),
    );
    for instruction in shown {
        let lead = format!("  prompt {} ", instruction.prompt);
        let home = format!(" → {}", home(header, advice, instruction.reach()));
        let width = if view.all {
            usize::MAX
        } else {
            view.width.saturating_sub(lead.len() + home.chars().count())
        };
        page.say(
            if instruction.is_restored {
                Tone::Plain
            } else {
                Tone::Warning
            },
            &format!("{lead}{}{home}", quoted(&instruction.text, width)),
        );
    }
}

/// Where an instruction should be written down.
fn home(header: &Header, advice: &Advice, reach: Reach) -> String {
    match (reach, &advice.user_file) {
        (Reach::Session, _) => "the line below".to_owned(),
        (Reach::Person, Some(file)) => header.short(file),
        (Reach::Person | Reach::Project, _) => header.short(&advice.project_file),
    }
}

/// What a compaction loop comes from, and its remedy.
pub(crate) fn looping(header: &Header, found: &CompactionLoop) -> (String, &'static str) {
    let left = format::rough(found.tokens);
    let threshold = format::figure(found.threshold);
    let what = format!(
        "compaction would loop, as it leaves {left} tokens and starts again at {threshold}"
    );
    match &found.cause {
        Some((piece, tokens)) => (
            format!(
                "{what}, and {} takes {} of them",
                named(header, piece),
                format::rough(*tokens)
            ),
            "shorten that, or have it load on demand",
        ),
        None if found.can_raise => (
            what,
            "raise autoCompactWindow or CLAUDE_AUTOCOMPACT_PCT_OVERRIDE, or load less at the start",
        ),
        None => (what, "load less at the start"),
    }
}

/// How to ask Claude Code for a summary. The line to paste is never wrapped, so that it can be
/// copied whole.
pub(crate) fn next_step(
    page: &mut Page,
    range: PromptRange,
    words: Option<&str>,
    command: &str,
    guidance: &str,
) {
    let (prompt, way) = match range {
        PromptRange::All => return page.unbroken(Tone::Good, command),
        PromptRange::From(prompt) => (prompt, "from"),
        PromptRange::UpTo(prompt) => (prompt, "up to"),
    };
    let entry = words.map_or_else(
        || format!("prompt {prompt}"),
        |words| quoted(words, MENU_ENTRY_WIDTH),
    );
    let steps = format!("Type {command}, pick {entry} and \"Summarize {way} here\"");
    if guidance.is_empty() {
        page.say(Tone::Good, &format!("{steps}."));
    } else {
        page.say(Tone::Plain, &format!("{steps}, with this text:"));
        page.unbroken(Tone::Good, guidance);
    }
}

/// Someone's words in quotation marks, masked and within `width` columns.
pub(crate) fn quoted(text: &str, width: usize) -> String {
    format!(
        "\"{}\"",
        format::cut(&one_line(text), width.saturating_sub(2))
    )
}

fn match_row(header: &Header, found: &Match, width: usize) -> Row {
    let fate = label(found.fate).to_lowercase();
    let remedy = remedy(found).to_owned();
    (
        Tone::Plain,
        vec![format!("  {}", subject(header, found, width)), fate, remedy],
    )
}
