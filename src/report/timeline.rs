//! `ctxplan timeline` for a person: one row for each prompt or each request of one, then what each
//! compaction did.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::compact::{label, named, prompt_numbers, quote_prompts, quoted};
use super::page::{Column, Page, Row, Tone};
use super::{View, misses, print_headline};
use crate::piece::{Form, Piece};
use crate::query::Header;
use crate::query::timeline::{Growth, PastCompaction, PromptGrowth, SideEffect, Timeline};
use crate::spec::{Fate, Kind};
use crate::text::format::{self, counted, figure};
use crate::text::one_line;
use crate::transcript::Occasion;

/// What fits on one screen.
const MAX_ROWS: usize = 14;
const MAX_STEPS: usize = 17;
const MAX_COMPACTIONS: usize = 2;
/// The rows that a compaction's account takes from the table.
const ROWS_PER_COMPACTION: usize = 4;
const STEPS_HEADING_ROWS: usize = 4;
/// The columns beside a prompt's words and its cause.
const FIXED_WIDTH: usize = 40;

const COLUMNS: [(&str, Column); 6] = [
    ("#", Column::Figure),
    ("Prompt", Column::Text),
    ("Growth\ntokens", Column::Figure),
    ("Window\ntokens", Column::Figure),
    ("Mostly", Column::Name),
    ("A rewind\nleaves", Column::Text),
];

pub(crate) fn render(header: &Header, timeline: &Timeline, view: View) -> Page {
    let mut page = Page::new(view.width);
    let Some(largest) = timeline.largest() else {
        print_headline(&mut page, header, "There is no prompt yet.");
        return page;
    };
    print_headline(&mut page, header, &headline(timeline, largest));
    let compactions = latest(&timeline.compactions, MAX_COMPACTIONS, view);
    let room = MAX_ROWS
        - ROWS_PER_COMPACTION * compactions.len().min(MAX_COMPACTIONS)
        - usize::from(!timeline.misses.is_empty());
    let entries = latest(&timeline.entries, room, view);
    // The headline names the largest, so it is shown however early it came.
    let earlier = (largest.prompt.number < entries[0].prompt.number).then_some(largest);
    let shown = earlier.into_iter().chain(entries);
    // Nobody can rewind a subagent.
    let can_rewind = header.subagent.is_none();
    let columns = &COLUMNS[..COLUMNS.len() - usize::from(!can_rewind)];
    page.headed_table(
        columns,
        shown.flat_map(|it| rows(header, timeline, it, view)),
    );
    page.gap();
    // The steps of a long turn take the rows that the prompts leave, less their heading.
    let spare = room.saturating_sub(entries.len() + STEPS_HEADING_ROWS);
    let long_turn = timeline.long_turn();
    if let Some(entry) = long_turn.filter(|_| spare > 0) {
        page.say(Tone::Strong, &steps_headline(entry, spare));
        print_steps(&mut page, header, entry, spare);
    }
    for past in compactions {
        print_compaction(&mut page, header, past, view);
    }
    if let Some(line) = misses::summary(timeline.misses.iter()) {
        page.say(Tone::Plain, &line);
    }
    if view.all {
        let missed = timeline.misses.iter();
        let rows = missed.map(|miss| misses::row(format!("  prompt {}", miss.prompt), miss));
        page.table(&misses::COLUMNS, &rows.collect::<Vec<_>>());
    }
    page.gap();
    if can_rewind {
        page.say(Tone::Quiet, &checkpoints(timeline, header.machine.now));
    }
    let mut footer = String::new();
    if entries.len() < timeline.entries.len() || compactions.len() < timeline.compactions.len() {
        footer += "--all shows every row; ";
    }
    footer += match long_turn {
        _ if !can_rewind => "--steps N opens a turn.",
        Some(_) => "--steps N opens a turn; --rewind N, what a rewind leaves.",
        None => "--rewind N lists what a rewind to N would not undo.",
    };
    page.say(Tone::Quiet, &footer);
    page
}

fn headline(timeline: &Timeline, largest: &PromptGrowth) -> String {
    let prompts = counted(timeline.entries.len(), "prompt");
    let compactions = counted(timeline.compactions.len(), "compaction");
    let (number, added) = (largest.prompt.number, figure(largest.growth.added));
    format!("{prompts}, {compactions}. Prompt {number} added the most, {added} tokens.")
}

/// A prompt's row, and one for each compaction after it.
fn rows(header: &Header, timeline: &Timeline, entry: &PromptGrowth, view: View) -> Vec<Row> {
    // The words and the cause share what the figures leave.
    let half = (view.width.saturating_sub(FIXED_WIDTH) / 2).max(10);
    let number = entry.prompt.number;
    let words = format::cut(&one_line(entry.prompt.shareable()), half + 1);
    let [added, tokens, cause] = growth_cells(header, &entry.growth);
    let cause = format::fitted(&cause, half - 1);
    let left = match timeline.left_by_rewind(number).len() {
        _ if !entry.is_checkpoint => "(expired)".to_owned(),
        0 => "nothing".to_owned(),
        count => counted(count, "change"),
    };
    let cells = vec![number.to_string(), words, added, tokens, cause, left];
    let mut rows = vec![(Tone::Plain, cells)];
    for past in timeline
        .compactions
        .iter()
        .filter(|it| it.after_prompt == number)
    {
        let mut cells = vec![String::new(), "— compacted —".to_owned()];
        cells.extend(past.tokens_before.map(|it| figure(past.tokens_after - it)));
        rows.push((Tone::Warning, cells));
    }
    rows
}

fn growth_cells(header: &Header, growth: &Growth) -> [String; 3] {
    let owner = growth.cause.as_ref().map(|(piece, _)| cause(header, piece));
    let (added, tokens) = (format::signed(growth.added), figure(growth.tokens));
    [added, tokens, owner.unwrap_or_default()]
}

/// The owner of a turn's growth. A tool's name alone would not say that its output is meant.
pub(super) fn cause(header: &Header, piece: &Piece) -> String {
    if piece.kind == Kind::ToolResult && piece.label.is_none() {
        format!("{} output", piece.name)
    } else {
        named(header, piece)
    }
}

fn print_compaction(page: &mut Page, header: &Header, past: &PastCompaction, view: View) {
    let how = match past.compaction.occasion {
        Occasion::Command => "Compacted",
        Occasion::RewindMenu => "Summarized in part",
        Occasion::Threshold => "Auto-compacted",
        Occasion::Idle => "Compacted while idle",
    };
    let when = match past.after_prompt {
        0 => "at the start".to_owned(),
        prompt => format!("at prompt {prompt}"),
    };
    let before = past.tokens_before.map_or("?".to_owned(), figure);
    let after = figure(past.tokens_after);
    let with = if past.compaction.is_by_plugin {
        "by a plugin, with no summary".to_owned()
    } else {
        format!("with a summary of {}", figure(past.summary_tokens))
    };
    let headline = format!("{how} {when}: {before} → {after} tokens, {with}.");
    page.say(Tone::Strong, &headline);
    let unlogged = "  This version of Claude Code didn't log what came back.";
    match past.restored.as_deref() {
        None => page.say(Tone::Quiet, unlogged),
        Some([]) => page.say(Tone::Plain, "  No file or skill came back."),
        Some(restored) => print_restored(page, header, restored, view),
    }
    if !past.dropped.is_empty() {
        let dropped: Vec<_> = past.dropped.iter().collect();
        let line = format!("  Not kept word for word: {}", prompt_numbers(&dropped));
        page.say(Tone::Plain, &line);
        if view.all {
            quote_prompts(page, &dropped, "    ");
        }
    }
}

fn print_restored(page: &mut Page, header: &Header, restored: &[Piece], view: View) {
    for (form, lead) in [
        (Form::Full, "Back"),
        (Form::Truncated, label(Fate::Truncated)),
        (Form::Reference, label(Fate::Reference)),
    ] {
        let pieces = restored.iter().filter(|piece| piece.form == form);
        let names: Vec<_> = pieces.map(|piece| named(header, piece)).collect();
        let room = view.width.saturating_sub(lead.len() + 4);
        let names = format::listed(&names, if view.all { usize::MAX } else { room });
        if !names.is_empty() {
            page.say(Tone::Plain, &format!("  {lead}: {names}"));
        }
    }
}

fn checkpoints(timeline: &Timeline, now: Timestamp) -> String {
    let kept = timeline.entries.iter().filter(|entry| entry.is_checkpoint);
    let kept: Vec<_> = kept.map(|entry| entry.prompt.number).collect();
    let until = timeline.expires_at.map_or(String::new(), |expiry| {
        let left = format::duration(expiry.duration_since(now).as_mins());
        format!(", for {left} if the session rests")
    });
    match kept.as_slice() {
        [] => "The checkpoints are older than cleanupPeriodDays, so no code can be restored."
            .to_owned(),
        [only] => format!("Prompt {only} is a checkpoint{until}."),
        [first, .., last] => format!("Prompts {first} to {last} are checkpoints{until}."),
    }
}

fn latest<T>(all: &[T], max: usize, view: View) -> &[T] {
    let shown = if view.all { all.len() } else { max };
    &all[all.len().saturating_sub(shown)..]
}

/// `timeline --steps`
pub(crate) fn render_steps(header: &Header, entry: &PromptGrowth, view: View) -> Page {
    let mut page = Page::new(view.width);
    let max = if view.all { usize::MAX } else { MAX_STEPS };
    page.say(Tone::Strong, &steps_headline(entry, max));
    page.say(Tone::Quiet, &quoted(entry.prompt.shareable(), view.width));
    print_steps(&mut page, header, entry, max);
    if entry.steps.len() > max {
        page.say(Tone::Quiet, "--all shows every request.");
    }
    page
}

fn steps_headline(entry: &PromptGrowth, max: usize) -> String {
    let (number, added) = (entry.prompt.number, figure(entry.growth.added));
    let requests = counted(entry.steps.len(), "request");
    let mut headline = format!("Prompt {number} added {added} tokens in {requests}.");
    if entry.steps.len() > max {
        headline += &format!(" The {max} largest:");
    }
    headline
}

/// The `max` largest steps, in their order.
fn print_steps(page: &mut Page, header: &Header, entry: &PromptGrowth, max: usize) {
    let mut steps: Vec<(usize, _)> = (1..).zip(&entry.steps).collect();
    steps.sort_by_key(|(_, step)| Reverse(step.added));
    steps.truncate(max);
    steps.sort_by_key(|(number, _)| *number);
    let rows = steps.into_iter().map(|(number, step)| {
        let times = step.at.zip(entry.prompt.at);
        let minute = times.map(|(at, start)| at.duration_since(start).as_mins().to_string());
        let mut cells = vec![number.to_string(), minute.unwrap_or_default()];
        cells.extend(growth_cells(header, step));
        (Tone::Plain, cells)
    });
    let own = [("Request", Column::Figure), ("Minute", Column::Figure)];
    page.headed_table(&[&own, &COLUMNS[2..5]].concat(), rows);
    page.gap();
}

/// What a rewind to one prompt would not undo.
pub(crate) fn render_rewind(
    header: &Header,
    timeline: &Timeline,
    entry: &PromptGrowth,
    view: View,
) -> Page {
    let mut page = Page::new(view.width);
    let number = entry.prompt.number;
    let left = timeline.left_by_rewind(number);
    let rewind = format!("A rewind to prompt {number} would");
    let outcome = match left.len() {
        _ if !entry.is_checkpoint => format!("Prompt {number} is no longer a checkpoint."),
        0 => format!("{rewind} undo every change that the transcript shows."),
        count => format!("{rewind} not undo {}.", counted(count, "possible change")),
    };
    page.say(Tone::Strong, &outcome);
    page.say(Tone::Quiet, &quoted(entry.prompt.shareable(), view.width));
    page.gap();
    let mut rows = Vec::new();
    for (prompt, effect) in latest(left, MAX_ROWS, view) {
        let (by, what) = describe(header, effect);
        rows.push((
            Tone::Plain,
            vec![format!("prompt {prompt}"), by.into(), what],
        ));
    }
    page.table(&[Column::Figure, Column::Text, Column::Text], &rows);
    if let hidden @ 1.. = left.len() - rows.len() {
        let more = format!("--all shows the {hidden} before these.");
        page.say(Tone::Quiet, &more);
    }
    page
}

/// How a change came about, and its command, task or file.
pub(super) fn describe(header: &Header, effect: &SideEffect) -> (&'static str, String) {
    match effect {
        SideEffect::Command(command) => ("command", one_line(command)),
        SideEffect::Subagent(task) => ("subagent", one_line(task)),
        SideEffect::Outside(path) => ("outside", header.short(path)),
        SideEffect::Link(path) => ("link", header.short(path)),
    }
}
