//! The answer for a phrase: each place that holds it, in the window, on disk or in an earlier
//! window.

use std::collections::HashSet;
use std::path::Path;

use regex::Regex;

use super::inquiry::Inquiry;
use super::{
    Answer, Holder, Obstacle, Occurrence, Remedy, Subject, absent, chain, file, nearest, remedy,
    skill,
};
use crate::compact::Fated;
use crate::piece::{Cause, Piece};
use crate::spec::{Fate, Kind};
use crate::text::{lines, pattern};
use crate::transcript::hook_print;
use crate::window::Item;
use crate::workspace::{FileRole, Skill, hooks};

pub(crate) fn answer(inquiry: &Inquiry, asked: &str) -> Answer {
    let occurrences = pattern(asked)
        .map(|phrase| occurrences(inquiry, &phrase))
        .unwrap_or_default();
    let nearest = if occurrences.is_empty() {
        nearest::find(inquiry, asked)
    } else {
        Vec::new()
    };
    Answer {
        nearest,
        ..Answer::new(Subject::Phrase(asked.to_owned()), occurrences)
    }
}

fn occurrences(inquiry: &Inquiry, phrase: &Regex) -> Vec<Occurrence> {
    let holds = |piece: &Piece| phrase.is_match(piece.text()) && !is_the_question(piece);
    let mut items: Vec<_> = inquiry
        .forecast
        .present
        .iter()
        .filter(|item| holds(item))
        .collect();
    items.sort_by_key(|item| (item.fate != Fate::Reloaded, authority(item)));
    let mut owners = HashSet::new();
    items.retain(|item| owners.insert((item.kind, item.owner().into_owned())));
    let mut found: Vec<_> = items
        .iter()
        .map(|item| in_item(inquiry, item, phrase))
        .collect();

    let mut seen: HashSet<_> = found
        .iter()
        .map(|occurrence| occurrence.path.clone())
        .collect();
    found.extend(
        on_disk(inquiry, phrase)
            .into_iter()
            .filter(|occurrence| seen.insert(occurrence.path.clone())),
    );
    if items.iter().all(|item| item.kind != Kind::Hook)
        && let Some(cut) = inquiry.hook_cut(|print| phrase.is_match(&print.context))
    {
        found.push(Occurrence::blocked_by(cut, Some(Remedy::Lift)));
    }
    if !found.iter().any(Occurrence::is_in_window) && is_for_compaction_hook(inquiry, phrase) {
        found.push(Occurrence::blocked_by(
            Obstacle::CompactionHook,
            Some(Remedy::Lift),
        ));
    }

    // The model's own echo of a phrase doesn't make up for the place that it came from.
    let is_lost = items
        .iter()
        .all(|item| item.kind == Kind::Summary || item.cause == Cause::Model);
    if is_lost && let Some(compacted) = inquiry.compacted(holds) {
        match found
            .iter_mut()
            .find(|occurrence| !occurrence.is_in_window())
        {
            Some(occurrence) => occurrence.obstacles.insert(0, compacted),
            None => found.push(Occurrence::blocked_by(
                compacted,
                remedy::move_words(inquiry),
            )),
        }
    }
    found
}

/// Whether a phrase is in the command of a hook around a compaction, or in a script or other file
/// that the command names.
fn is_for_compaction_hook(inquiry: &Inquiry, phrase: &Regex) -> bool {
    let holds = |word: &String| {
        let text = absent::named_by_hook(inquiry, word)
            .and_then(|path| inquiry.workspace.reader.text(&path));
        text.is_some_and(|text| phrase.is_match(&text))
    };
    inquiry.session.has_disk()
        && hooks::around_compaction(inquiry.workspace).any(|command| {
            phrase.is_match(&command) || shlex::split(&command).iter().flatten().any(holds)
        })
}

/// Whether a piece is the user's own question, run as a command, which is no place where the phrase
/// stands.
fn is_the_question(piece: &Piece) -> bool {
    let is_talk = matches!(
        piece.kind,
        Kind::Prompt
            | Kind::Reply
            | Kind::Thinking
            | Kind::Command
            | Kind::ToolCall
            | Kind::ToolResult
    );
    let asks = ["ctxplan why", "<command-name>/ctx</"];
    is_talk && asks.iter().any(|ask| piece.text().contains(ask))
}

/// The files and skills that hold a phrase, among those that load, are turned down, or were meant
/// to load.
fn on_disk(inquiry: &Inquiry, phrase: &Regex) -> Vec<Occurrence> {
    let paths = inquiry.searchable();
    let mut found: Vec<_> = paths
        .iter()
        .filter_map(|path| in_file(inquiry, path, phrase))
        .collect();
    found.extend(
        inquiry
            .skills()
            .filter_map(|skill| in_skill(inquiry, skill, phrase)),
    );
    for (skill, reason) in inquiry.blocked_skills() {
        if let Some(line) = line_in(&skill.raw, phrase) {
            found.push(Occurrence {
                holder: Holder::Skill,
                line: Some(line),
                ..skill::blocked(&skill, reason)
            });
        }
    }
    found
}

fn in_item(inquiry: &Inquiry, item: &Fated, phrase: &Regex) -> Occurrence {
    let is_skill = matches!(item.kind, Kind::Skill | Kind::SkillEntry);
    let on_disk = inquiry
        .skills()
        .find(|skill| is_skill && skill.name == item.name);
    let path = item
        .path
        .clone()
        .or(on_disk.map(|skill| skill.path.clone()));
    let line = path
        .as_ref()
        .and_then(|path| line_in(&inquiry.workspace.reader.text(path)?, phrase));
    let holder = match path {
        _ if is_skill => Holder::Skill,
        Some(_) => Holder::File,
        None => Holder::Itself,
    };
    let mut found = Occurrence {
        holder,
        path,
        line,
        ..chain::occurrence(inquiry, item)
    };
    if item.kind.is_on_demand() {
        file::add_lateness(inquiry, &mut found, item);
    }
    let mentions = |item: &Fated| phrase.find_iter(item.text()).count();
    let next = inquiry
        .forecast
        .next
        .iter()
        .filter(|next| next.owner() == item.owner());
    let returning = next.map(mentions).max().unwrap_or_default();
    let cut_line = || skill::body(inquiry, &item.name, on_disk).cut_line;
    let briefing = inquiry.forecast.briefing.as_ref();
    match item.fate {
        _ if hook_print::is_in_compact_result(item) => {
            found.add_fault(Some(Obstacle::CompactionHook));
        }
        // Only a part of the item is quoted, and the phrase is in that part.
        fate if !fate.lasts()
            && briefing.is_some_and(|briefing| briefing.quotes(item.text(), phrase)) =>
        {
            found.fate = Some(Fate::Briefed);
        }
        Fate::Truncated if returning > 0 => {
            found.fate = Some(Fate::Reinjected);
            found.remedy = None;
            if returning < mentions(item) {
                found.cut_line = cut_line();
            }
        }
        Fate::Truncated => {
            found.cut_line = cut_line();
            found.remedy = Some(Remedy::MoveUp {
                line: found.cut_line,
            });
        }
        // The file comes back, but no longer has the phrase.
        Fate::Reloaded | Fate::Reread if returning == 0 => {
            found.fate = Some(Fate::Dropped);
            found.remedy = remedy::move_words(inquiry);
        }
        _ if item.kind == Kind::File => found.remedy = remedy::move_words(inquiry),
        _ => {}
    }
    found
}

/// A phrase in an instruction file, which the window doesn't have from there.
fn in_file(inquiry: &Inquiry, path: &Path, phrase: &Regex) -> Option<Occurrence> {
    let document = inquiry.document(path)?;
    let sent_end = phrase.find(&document.text).map(|found| found.end());
    let offset = phrase
        .find(&document.raw)
        .map(|found| found.start())
        .or(sent_end.map(|end| document.raw_offset(end)))?;
    let file = inquiry.instructions_at(path).map(|(file, _)| file);
    let in_itself = match (
        sent_end,
        file.as_ref()
            .and_then(|file| file.cut.zip(file.first_lost_line())),
    ) {
        (None, _) if offset < document.frontmatter.end => {
            Some((Obstacle::InFrontmatter, Remedy::Lift))
        }
        (None, _) => Some((Obstacle::InComment, Remedy::Lift)),
        (Some(end), Some((cut, line))) if end > cut => Some((
            Obstacle::PastCut { line },
            Remedy::MoveUp { line: Some(line) },
        )),
        _ => None,
    };
    let items = &inquiry.session.window().items;
    let is_loaded = items
        .iter()
        .any(|item| item.kind.is_on_demand() && inquiry.is_from(item, path));
    let found = match in_itself {
        Some((obstacle, remedy)) if file.is_some() || is_loaded => {
            Occurrence::blocked_by(obstacle, Some(remedy))
        }
        // The file doesn't load either, so mending it alone would not do.
        Some((obstacle, _)) => {
            let mut found = absent::occurrence(inquiry, path);
            found.obstacles.insert(0, obstacle);
            Occurrence {
                remedy: remedy::move_words(inquiry),
                ..found
            }
        }
        None if is_loaded => Occurrence::blocked_by(Obstacle::Newer, remedy::move_words(inquiry)),
        None => {
            let mut found = absent::occurrence(inquiry, path);
            // The phrase stands before any cut.
            found
                .obstacles
                .retain(|obstacle| !matches!(obstacle, Obstacle::PastCut { .. }));
            found
        }
    };
    Some(Occurrence {
        holder: Holder::File,
        path: Some(path.to_owned()),
        line: Some(lines::line_at(&document.raw, offset)),
        ..found
    })
}

/// A phrase in a skill's file, which the window doesn't have from there.
fn in_skill(inquiry: &Inquiry, skill: &Skill, phrase: &Regex) -> Option<Occurrence> {
    let offset = phrase.find(&skill.raw)?.start();
    let line = lines::line_at(&skill.raw, offset);
    let is_in_frontmatter = offset < skill.frontmatter.end;
    let part = if is_in_frontmatter {
        skill::entry(inquiry, &skill.name, Some(skill))
    } else {
        skill::body(inquiry, &skill.name, Some(skill))
    };
    let found = match part.cut_line {
        _ if is_in_frontmatter && !phrase.is_match(&skill.description) => {
            let fault = inquiry.fault_in(&skill.path, FileRole::Skill);
            Occurrence::blocked_by(fault.unwrap_or(Obstacle::InFrontmatter), Some(Remedy::Lift))
        }
        Some(cut) if line >= cut && part.is_in_window() => Occurrence::blocked_by(
            Obstacle::PastCut { line: cut },
            Some(Remedy::MoveUp { line: Some(cut) }),
        ),
        _ if part.obstacles.is_empty() => {
            Occurrence::blocked_by(Obstacle::Newer, remedy::move_words(inquiry))
        }
        _ => Occurrence {
            obstacles: part.obstacles,
            remedy: remedy::move_words(inquiry),
            ..Occurrence::default()
        },
    };
    Some(Occurrence {
        holder: Holder::Skill,
        path: Some(skill.path.clone()),
        line: Some(line),
        ..found
    })
}

fn line_in(text: &str, phrase: &Regex) -> Option<usize> {
    Some(lines::line_at(text, phrase.find(text)?.start()))
}

/// Instructions come before the user's words, and those before what merely repeats them.
fn authority(item: &Item) -> u8 {
    match item.kind {
        kind if kind.is_instructions() || kind == Kind::Skill => 0,
        Kind::Prompt | Kind::Hook | Kind::Plan | Kind::OutputStyle => 1,
        _ => 2,
    }
}
