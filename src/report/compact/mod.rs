//! `ctxplan compact` for a person: the next window, what bears on the focus, what is at risk, and
//! the line to paste.

mod fates;

use self::fates::{FateGroup, FateTable};
pub(crate) use self::fates::{contents, label, named};
use super::page::{Column, Page, Row, Tone};
use super::{View, notes, print_headline};
use crate::compact::{Fallback, Forecast, PromptRange};
use crate::query::Header;
use crate::query::compact::focus::{Match, MatchKind};
use crate::query::compact::{Advice, CompactionLoop};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ClientVersion, SURVIVAL};
use crate::text::format::{self, figure, rough};
use crate::text::one_line;
use crate::tokens::Tokens;
use crate::transcript::{Prompt, own_words};

/// A smaller rebound is not worth a line.
const MIN_REBOUND: Tokens = 1000;
/// The columns that a match's fate and remedy usually take.
const BESIDE_MATCH: usize = 31;
const MAX_NUMBERS_WIDTH: usize = 24;
/// Enough of a prompt to find it in the rewind menu.
const MENU_ENTRY_WIDTH: usize = 32;
/// From the roomiest to the tightest, each with the lines for a list of kinds, the lines for a list
/// of names, and the rows for matches. Names and the reasons for a loss are the last to give way.
const LAYOUTS: [(usize, usize, usize); 6] = [
    (2, 2, 5),
    (2, 2, 3),
    (1, 2, 3),
    (1, 1, 3),
    (1, 1, 2),
    (1, 1, 1),
];

pub(crate) fn render(header: &Header, forecast: &Forecast, advice: &Advice, view: View) -> Page {
    let groups = FateGroup::all(header, forecast);
    let unlimited = [(usize::MAX, 2, usize::MAX)];
    let layouts: &[_] = if view.all { &unlimited } else { &LAYOUTS };
    Page::fitting(layouts, |&(list_lines, name_lines, match_rows)| {
        let table = FateTable {
            header,
            forecast,
            advice,
            view,
            list_lines,
            name_lines,
        };
        let mut page = Page::new(view.width);
        print_headline(&mut page, header, &headline(forecast));
        table.print(&mut page, &groups);
        page.gap();
        if let Some(reason) = forecast.fallback.map(fallback) {
            page.say(Tone::Warning, &format!("It won't be instant: {reason}."));
        }
        print_looping(&mut page, header, advice.looping.as_ref());
        page.gap();
        print_focus(&mut page, header, forecast, advice, match_rows);
        page.gap();
        print_at_risk(&mut page, advice, view);
        page.gap();
        print_footer(&mut page, header, forecast, view);
        // Nobody can type to a subagent.
        if header.session.is_some() && header.subagent.is_none() {
            let (command, edge) = (advice.command(), advice.edge_prompt.as_deref());
            next_step(&mut page, advice.range, edge, &command, &advice.guidance);
        }
        page
    })
}

fn headline(forecast: &Forecast) -> String {
    let before = figure(forecast.tokens_before());
    let (after, range) = (rough(forecast.tokens_after()), range(forecast));
    format!("{before} → about {after} tokens ({range}). Nothing was changed.")
}

pub(super) fn range(forecast: &Forecast) -> String {
    format!("{} to {}", rough(forecast.range.0), rough(forecast.range.1))
}

fn print_focus(page: &mut Page, header: &Header, forecast: &Forecast, advice: &Advice, max: usize) {
    let Some(matches) = &advice.matches else {
        return;
    };
    let outcome = match advice.lost().count() {
        0 if matches.is_empty() => "Nothing in the window matches it.".to_owned(),
        0 => "Its matches (*) all come back.".to_owned(),
        1 => "1 match (*) is at risk:".to_owned(),
        count => format!("{count} matches (*) are at risk:"),
    };
    let effect = match forecast.briefing {
        Some(_) => "The focus chose the briefing's passages.",
        None => "A focus steers the summary alone.",
    };
    page.say(Tone::Strong, &format!("{effect} {outcome}"));
    let width = page.width.saturating_sub(BESIDE_MATCH);
    let lost = advice.lost().take(max);
    let rows = lost.map(|found| match_row(header, forecast, found, width));
    page.table(&[Column::Text; 3], &rows.collect::<Vec<_>>());
}

fn match_row(header: &Header, forecast: &Forecast, found: &Match, width: usize) -> Row {
    let item = found.item;
    let name = format::fitted(&named(header, item), width);
    let (subject, mut remedy) = match found.subject {
        MatchKind::Prompt => {
            let words = one_line(&own_words(item.text()));
            (format!("prompt {}: {words}", item.prompt), "say it again")
        }
        MatchKind::Error => {
            let error = one_line(item.text());
            (format!("{} error: {error}", item.name), "run it again")
        }
        MatchKind::File | MatchKind::Instructions => (name, "read it again"),
        MatchKind::Skill => (name, "invoke it again"),
    };
    let mut fate = label(found.fate).to_lowercase();
    if let Some(briefing) = &forecast.briefing {
        // The plugin that gives the briefing also gives Claude the `recall` tool.
        remedy = "Claude can recall it";
        if let (quoted @ 1.., all) = briefing.lines_of(item) {
            fate = format::percent(quoted as Tokens, all as Tokens) + " briefed";
        }
    }
    let subject = format!("  {}", format::cut(&subject, width));
    (Tone::Plain, vec![subject, fate, remedy.to_owned()])
}

fn print_at_risk(page: &mut Page, advice: &Advice, view: View) {
    if advice.at_risk.is_empty() {
        return;
    }
    let numbers = prompt_numbers(&advice.at_risk);
    let mut line = format!("At risk (not kept word for word): {numbers}.");
    if advice.lacks_plugin {
        line += " The plugin would keep them.";
    }
    page.say(Tone::Strong, &line);
    if view.all {
        quote_prompts(page, &advice.at_risk, "  ");
    }
}

/// What the forecast takes from experience, and which rules it applied.
fn print_footer(page: &mut Page, header: &Header, forecast: &Forecast, view: View) {
    if forecast.rebound >= MIN_REBOUND {
        let rebound = rough(forecast.rebound) + " tokens";
        let line =
            format!("Files that are read again will likely add {rebound} within a few prompts.");
        page.say(Tone::Plain, &line);
    }
    if let Some((_, count)) = forecast.calibration.summary.filter(|_| view.all) {
        let sessions = format::counted(count, "other session");
        let line = format!("The summary's size follows that of {sessions} here.");
        page.say(Tone::Quiet, &line);
    }
    notes::print(page, header);
    let more = match (view.all, &forecast.briefing) {
        (true, None) => "",
        (true, Some(_)) => " --briefing prints the briefing.",
        (false, None) => " --all shows every item.",
        (false, Some(_)) => " See more with --all and --briefing.",
    };
    let era = era(header.spec.version);
    page.say(Tone::Quiet, &format!("Rules applied: {era}.{more}"));
}

/// The client versions that share a row of the survival table.
fn era(version: ClientVersion) -> String {
    // The first row is for every version before the second.
    let starts = SURVIVAL
        .versions()
        .filter(|it| *it != ClientVersion::default());
    let since = starts.filter(|since| *since <= version).last();
    match (since, SURVIVAL.versions().find(|next| *next > version)) {
        (Some(since), Some(next)) => format!("{since} up to {next}"),
        (None, Some(next)) => format!("before {next}"),
        (since, None) => format!("{} and later", since.unwrap_or_default()),
    }
}

/// `prompts 1 to 3 and 6`, or their count where that is shorter to read.
pub(super) fn prompt_numbers(prompts: &[&Prompt]) -> String {
    let mut numbers: Vec<_> = prompts.iter().map(|prompt| prompt.number).collect();
    // What was typed in mid-turn has the number of that turn's prompt.
    numbers.dedup();
    match format::runs(&numbers) {
        runs if runs.len() > MAX_NUMBERS_WIDTH => format::counted(numbers.len(), "prompt"),
        runs if numbers.len() == 1 => format!("prompt {runs}"),
        runs => format!("prompts {runs}"),
    }
}

/// The start of each prompt, on a line.
pub(super) fn quote_prompts(page: &mut Page, prompts: &[&Prompt], indent: &str) {
    for prompt in prompts {
        let lead = format!("{indent}prompt {} ", prompt.number);
        let words = quoted(prompt.shareable(), page.width.saturating_sub(lead.len()));
        page.say(Tone::Plain, &(lead + &words));
    }
}

/// Someone's words in quotation marks, masked and within `width` columns.
pub(crate) fn quoted(text: &str, width: usize) -> String {
    let words = format::cut(&one_line(text), width.saturating_sub(2));
    format!("\"{words}\"")
}

/// Why a compaction is not instant.
pub(crate) fn fallback(fallback: Fallback) -> String {
    let since = TRANSCRIPT.instant_since;
    match fallback {
        Fallback::OldClient => format!("Claude Code can resume from that only since {since}"),
        Fallback::NoBriefing => "there is no briefing to stand alone".to_owned(),
        Fallback::FreesTooLittle => "that would free too little".to_owned(),
    }
}

pub(super) fn print_looping(page: &mut Page, header: &Header, found: Option<&CompactionLoop>) {
    if let Some((what, remedy)) = found.map(|found| looping(header, found)) {
        page.say(Tone::Warning, &format!("Beware: {what}; {remedy}."));
    }
}

/// What a compaction loop comes from, and its remedy.
pub(super) fn looping(header: &Header, found: &CompactionLoop) -> (String, &'static str) {
    let (left, threshold) = (rough(found.tokens), figure(found.threshold));
    let mut what = format!(
        "compaction would loop, as it leaves {left} tokens and starts again at {threshold}"
    );
    let remedy = match &found.cause {
        Some((piece, tokens)) => {
            let (name, tokens) = (named(header, piece), rough(*tokens));
            what += &format!(", and {name} takes {tokens} of them");
            "shorten that, or have it load on demand"
        }
        None if found.can_raise => {
            "raise autoCompactWindow or CLAUDE_AUTOCOMPACT_PCT_OVERRIDE, or load less at the start"
        }
        None => "load less at the start",
    };
    (what, remedy)
}

/// How to ask Claude Code for a summary. The line to paste is never wrapped, so that it can be
/// copied whole.
pub(super) fn next_step(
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
    let entry = words.map(|words| quoted(words, MENU_ENTRY_WIDTH));
    let entry = entry.unwrap_or_else(|| format!("prompt {prompt}"));
    let steps = format!("Type {command}, pick {entry} and \"Summarize {way} here\"");
    if guidance.is_empty() {
        page.say(Tone::Good, &format!("{steps}."));
    } else {
        page.say(Tone::Plain, &format!("{steps}, with this text:"));
        page.unbroken(Tone::Good, guidance);
    }
}
