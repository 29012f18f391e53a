//! What bears on the focus, what is at risk, and the line to paste.

use super::{Layout, label, named};
use crate::compact::{Fallback, Forecast, PromptRange};
use crate::query::Header;
use crate::query::compact::focus::{Match, MatchKind};
use crate::query::compact::{Advice, CompactionLoop};
use crate::report::View;
use crate::report::page::{Column, Page, Row, Tone};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::{format, one_line};
use crate::tokens::Tokens;
use crate::transcript::{Prompt, own_words};

/// The columns that a match's fate and remedy usually take.
const BESIDE_MATCH: usize = 31;
const MAX_NUMBERS_WIDTH: usize = 24;
/// Enough of a prompt to find it in the rewind menu.
const MENU_ENTRY_WIDTH: usize = 32;

pub(crate) fn focus(
    page: &mut Page,
    header: &Header,
    forecast: &Forecast,
    advice: &Advice,
    view: View,
    layout: Layout,
) {
    let Some(matches) = &advice.matches else {
        return;
    };
    let lost: Vec<_> = advice.lost().collect();
    let outcome = match lost.len() {
        0 if matches.is_empty() => "Nothing in the window matches it.".to_owned(),
        0 => "Its matches (*) all come back.".to_owned(),
        1 => "1 match (*) won't come back verbatim:".to_owned(),
        count => format!("{count} matches (*) won't come back verbatim:"),
    };
    let effect = match forecast.briefing {
        Some(_) => "The focus chose the briefing's passages.",
        None => "A focus steers the summary alone.",
    };
    page.say(Tone::Strong, &format!("{effect} {outcome}"));
    let shown = &lost[..lost.len().min(layout.rows)];
    let width = view.width.saturating_sub(BESIDE_MATCH);
    let rows: Vec<_> = shown
        .iter()
        .map(|found| match_row(header, forecast, found, width))
        .collect();
    page.table(&[Column::Text; 3], &rows);
}

fn subject(header: &Header, found: &Match, width: usize) -> String {
    let text = match found.subject {
        MatchKind::Prompt => format!(
            "prompt {}: {}",
            found.item.prompt,
            one_line(&own_words(found.item.text()))
        ),
        MatchKind::Error => format!("{} error: {}", found.item.name, one_line(found.item.text())),
        MatchKind::File | MatchKind::Instructions | MatchKind::Skill => {
            format::fitted(&named(header, found.item), width)
        }
    };
    format::cut(&text, width)
}

fn remedy(found: &Match) -> &'static str {
    match found.subject {
        MatchKind::Prompt => "say it again",
        MatchKind::Error => "run it again",
        MatchKind::File | MatchKind::Instructions => "read it again",
        MatchKind::Skill => "invoke it again",
    }
}

pub(crate) fn at_risk(page: &mut Page, advice: &Advice, view: View) {
    if advice.at_risk.is_empty() {
        return;
    }
    let prompts = || advice.at_risk.iter().copied();
    let remedy = if advice.lacks_plugin {
        " The plugin would keep them."
    } else {
        ""
    };
    let numbers = prompt_numbers(prompts());
    page.say(
        Tone::Strong,
        &format!("Not kept word for word: {numbers}.{remedy}"),
    );
    if view.all {
        quote_prompts(page, prompts(), "  ", view);
    }
}

/// `prompts 1 to 3 and 6`, or their count where that is shorter to read.
pub(crate) fn prompt_numbers<'p>(prompts: impl Iterator<Item = &'p Prompt>) -> String {
    let mut numbers: Vec<_> = prompts.map(|prompt| prompt.number).collect();
    numbers.dedup();
    match format::runs(&numbers) {
        runs if runs.len() > MAX_NUMBERS_WIDTH => format::counted(numbers.len(), "prompt"),
        runs if numbers.len() == 1 => format!("prompt {runs}"),
        runs => format!("prompts {runs}"),
    }
}

/// The start of each prompt, on a line.
pub(crate) fn quote_prompts<'p>(
    page: &mut Page,
    prompts: impl Iterator<Item = &'p Prompt>,
    indent: &str,
    view: View,
) {
    for prompt in prompts {
        let lead = format!("{indent}prompt {} ", prompt.number);
        let words = quoted(prompt.shareable(), view.width.saturating_sub(lead.len()));
        page.say(Tone::Plain, &(lead + &words));
    }
}

/// Why a compaction is not instant.
pub(crate) fn fallback(fallback: Fallback) -> String {
    match fallback {
        Fallback::OldClient => format!(
            "Claude Code can resume from that only since {}",
            TRANSCRIPT.instant_since
        ),
        Fallback::NoBriefing => "there is no briefing to stand alone".to_owned(),
        Fallback::FreesTooLittle => "that would free too little".to_owned(),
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

fn match_row(header: &Header, forecast: &Forecast, found: &Match, width: usize) -> Row {
    let briefing = forecast.briefing.as_ref();
    let fate = match briefing.map(|briefing| briefing.lines_of(found.item)) {
        Some((quoted @ 1.., all)) => format!(
            "{} briefed",
            format::percent(quoted as Tokens, all as Tokens)
        ),
        _ => label(found.fate).to_lowercase(),
    };
    let remedy = if briefing.is_some() {
        "Claude can recall it"
    } else {
        remedy(found)
    }
    .to_owned();
    (
        Tone::Plain,
        vec![format!("  {}", subject(header, found, width)), fate, remedy],
    )
}
