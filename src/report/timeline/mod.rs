//! `ctxplan timeline` for a person: one row for each prompt, then what each compaction did.

pub(crate) mod steps;

use jiff::Timestamp;

use super::compact::{named, prompt_numbers, quote_prompts, quoted};
use super::page::{Column, Page, Row, Tone};
use super::{View, misses};
use crate::piece::{Form, Piece};
use crate::query::{Header, PastCompaction, PromptGrowth, SideEffect, SideEffectKind, Timeline};
use crate::spec::Kind;
use crate::text::{format, one_line};
use crate::transcript::{Occasion, Prompt};

/// What fits on one screen.
const MAX_ROWS: usize = 14;
const MAX_COMPACTIONS: usize = 2;
/// The rows that a compaction's account takes from the table.
const ROWS_PER_COMPACTION: usize = 4;
const STEPS_HEADING_ROWS: usize = 3;
/// The columns beside a prompt's words and its cause.
const FIXED_WIDTH: usize = 38;

pub(crate) fn render(header: &Header, timeline: &Timeline, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, &headline(timeline));
    page.say(Tone::Quiet, &super::session_line(header));
    if timeline.entries.is_empty() {
        return page;
    }
    page.gap();
    let compactions = latest(&timeline.compactions, MAX_COMPACTIONS, view);
    let room = MAX_ROWS
        - ROWS_PER_COMPACTION * compactions.len().min(MAX_COMPACTIONS)
        - usize::from(!timeline.misses.is_empty());
    let entries = latest(&timeline.entries, room, view);
    let columns = [
        Column::Figure,
        Column::Text,
        Column::Figure,
        Column::Figure,
        Column::Name,
        Column::Text,
    ];
    let mut rows = rows(header, timeline, entries, view);
    // Nobody can rewind a subagent.
    let can_rewind = header.subagent.is_none();
    if !can_rewind {
        rows.iter_mut()
            .for_each(|(_, cells)| cells.truncate(columns.len() - 1));
    }
    page.table(&columns, &rows);
    page.gap();
    // The steps of a long turn take the rows that the prompts leave, less their heading.
    let spare = room.saturating_sub(entries.len() + STEPS_HEADING_ROWS);
    let long_turn = timeline.long_turn();
    if let Some(entry) = long_turn
        && spare > 0
    {
        page.say(Tone::Strong, &steps::heading(entry, spare));
        steps::table(&mut page, header, entry, spare);
        page.gap();
    }
    for past in compactions {
        compaction(&mut page, header, past, view);
    }
    if let Some(line) = misses::summary(timeline.misses.iter()) {
        page.say(Tone::Plain, &line);
    }
    if view.all {
        let rows: Vec<_> = timeline
            .misses
            .iter()
            .map(|miss| misses::row(format!("  prompt {}", miss.prompt), miss))
            .collect();
        page.table(&misses::COLUMNS, &rows);
    }
    page.gap();
    if can_rewind {
        page.say(Tone::Quiet, &checkpoints(timeline, header.machine.now));
    }
    let is_partial =
        entries.len() < timeline.entries.len() || compactions.len() < timeline.compactions.len();
    let more = if is_partial {
        "--all shows every row; "
    } else {
        ""
    };
    let next = match long_turn {
        _ if !can_rewind => "--steps N opens a turn.",
        Some(_) => "--steps N opens a turn; --rewind N, what a rewind leaves.",
        None => "--rewind N lists what a rewind to N would not undo.",
    };
    page.say(Tone::Quiet, &format!("{more}{next}"));
    page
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
    let left = timeline.left_by_rewind(entry.prompt.number);
    let outcome = match left.len() {
        _ if !entry.is_checkpoint => format!("Prompt {number} is no longer a checkpoint."),
        0 => format!(
            "A rewind to prompt {number} would undo every change that the transcript shows."
        ),
        count => format!(
            "A rewind to prompt {number} would not undo {}.",
            format::counted(count, "possible change")
        ),
    };
    page.say(Tone::Strong, &outcome);
    page.say(Tone::Quiet, &quoted(entry.prompt.shareable(), view.width));
    page.gap();
    let rows: Vec<_> = latest(left, MAX_ROWS, view)
        .iter()
        .map(|effect| side_effect_row(header, effect))
        .collect();
    page.table(&[Column::Figure, Column::Text, Column::Text], &rows);
    if rows.len() < left.len() {
        page.say(
            Tone::Quiet,
            &format!("--all shows the {} before these.", left.len() - rows.len()),
        );
    }
    page
}

/// How a change came about, and its command, task or file.
pub(crate) fn describe(header: &Header, kind: &SideEffectKind) -> (&'static str, String) {
    match kind {
        SideEffectKind::Command(command) => ("command", one_line(command)),
        SideEffectKind::Subagent(task) => ("subagent", one_line(task)),
        SideEffectKind::Outside(path) => ("outside", header.short(path)),
        SideEffectKind::Link(path) => ("link", header.short(path)),
    }
}

/// The owner of a turn's growth. A tool's name alone would not say that its output is meant.
pub(crate) fn cause(header: &Header, piece: &Piece) -> String {
    if piece.kind == Kind::ToolResult && piece.label.is_none() {
        format!("{} output", piece.name)
    } else {
        named(header, piece)
    }
}

fn headline(timeline: &Timeline) -> String {
    let Some(largest) = timeline.largest() else {
        return "There is no prompt yet.".to_owned();
    };
    let prompts = timeline.entries.len();
    let compactions = timeline.compactions.len();
    let prompts = format::counted(prompts, "prompt");
    let compactions = format::counted(compactions, "compaction");
    let number = largest.prompt.number;
    let growth = format::figure(largest.growth);
    format!("{prompts}, {compactions}. Prompt {number} added the most, {growth} tokens.")
}

fn rows(header: &Header, timeline: &Timeline, entries: &[PromptGrowth], view: View) -> Vec<Row> {
    let half = (view.width.saturating_sub(FIXED_WIDTH) / 2).max(10);
    let mut rows = vec![(
        Tone::Quiet,
        ["#", "Prompt", "Growth", "Window", "Mostly", "Rewind"]
            .map(String::from)
            .into(),
    )];
    // The headline names the largest, so it is shown however early it came.
    let is_earlier = |entry: &&PromptGrowth| {
        entries
            .first()
            .is_some_and(|first| entry.prompt.number < first.prompt.number)
    };
    for entry in timeline
        .largest()
        .filter(is_earlier)
        .into_iter()
        .chain(entries)
    {
        let number = entry.prompt.number;
        let rewind = match timeline.left_by_rewind(number).len() {
            _ if !entry.is_checkpoint => "gone".to_owned(),
            0 => "clean".to_owned(),
            count => format!("leaves {count}"),
        };
        let cells = [
            number.to_string(),
            format::cut(&one_line(entry.prompt.shareable()), half + 1),
            format::signed(entry.growth),
            format::figure(entry.tokens),
            entry
                .cause
                .iter()
                .map(|largest| format::fitted(&cause(header, &largest.piece), half - 1))
                .collect(),
            rewind,
        ];
        rows.push((Tone::Plain, cells.into()));
        let compacted = timeline
            .compactions
            .iter()
            .filter(|past| past.after_prompt == number);
        rows.extend(compacted.map(|past| {
            let change = past
                .tokens_before
                .map(|before| format::figure(past.tokens_after - before));
            let cells = [
                String::new(),
                "— compacted —".to_owned(),
                change.unwrap_or_default(),
            ];
            (Tone::Warning, cells.into())
        }));
    }
    rows
}

fn compaction(page: &mut Page, header: &Header, past: &PastCompaction, view: View) {
    let how = match past.compaction.occasion {
        Occasion::Command => "Compacted",
        Occasion::RewindMenu => "Summarized in part",
        Occasion::Threshold => "Auto-compacted",
        Occasion::Idle => "Compacted while idle",
    };
    let when = if past.after_prompt == 0 {
        "at the start".to_owned()
    } else {
        format!("at prompt {}", past.after_prompt)
    };
    let before = past.tokens_before.map_or("?".to_owned(), format::figure);
    let after = format::figure(past.tokens_after);
    let with = if past.compaction.is_by_plugin {
        "by a plugin, with no summary".to_owned()
    } else {
        format!("with a summary of {}", format::figure(past.summary_tokens))
    };
    page.say(
        Tone::Strong,
        &format!("{how} {when}: {before} → {after}, {with}."),
    );
    match past.restored.as_deref() {
        None => page.say(
            Tone::Quiet,
            "  This version of Claude Code didn't log what came back.",
        ),
        Some([]) => page.say(Tone::Plain, "  No file or skill came back."),
        Some(restored) => {
            for (form, lead) in [
                (Form::Full, "Back"),
                (Form::Truncated, "Cut short"),
                (Form::Reference, "Path only"),
            ] {
                let names: Vec<_> = restored
                    .iter()
                    .filter(|it| it.form == form)
                    .map(|it| named(header, it))
                    .collect();
                let names = if view.all {
                    names.join(", ")
                } else {
                    format::listed(&names, view.width.saturating_sub(lead.len() + 4))
                };
                if !names.is_empty() {
                    page.say(Tone::Plain, &format!("  {lead}: {names}"));
                }
            }
        }
    }
    dropped(page, &past.dropped, view);
}

fn dropped(page: &mut Page, prompts: &[Prompt], view: View) {
    if prompts.is_empty() {
        return;
    }
    let lead = "  No longer there word for word:";
    page.say(
        Tone::Plain,
        &format!("{lead} {}", prompt_numbers(prompts.iter())),
    );
    if view.all {
        quote_prompts(page, prompts.iter(), "    ", view);
    }
}

fn checkpoints(timeline: &Timeline, now: Timestamp) -> String {
    let kept: Vec<_> = timeline
        .entries
        .iter()
        .filter(|entry| entry.is_checkpoint)
        .map(|it| it.prompt.number)
        .collect();
    let left = timeline
        .expires_at
        .map(|expiry| format::duration(expiry.duration_since(now).as_mins()));
    let until = left
        .map(|left| format!(", for {left} if the session rests"))
        .unwrap_or_default();
    match kept.as_slice() {
        [] => "The checkpoints are older than cleanupPeriodDays, so no code can be restored."
            .to_owned(),
        [only] => format!("Prompt {only} is a checkpoint{until}."),
        [first, .., last] => format!("Prompts {first} to {last} are checkpoints{until}."),
    }
}

fn latest<T>(all: &[T], max: usize, view: View) -> &[T] {
    if view.all {
        all
    } else {
        &all[all.len().saturating_sub(max)..]
    }
}

fn side_effect_row(header: &Header, effect: &SideEffect) -> Row {
    let (kind, what) = describe(header, &effect.kind);
    (
        Tone::Plain,
        vec![effect.prompt.to_string(), kind.to_owned(), what],
    )
}
