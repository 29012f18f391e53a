//! The answer for a phrase: each place that holds it, in the window, on disk or in an earlier
//! window, or else the wording that comes closest.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::inquiry::{Inquiry, move_up};
use super::{Answer, Holder, Obstacle, Place, SaidIn, Slug, Subject, chain, file, remedy, skill};
use crate::compact::Fated;
use crate::piece::{Cause, Piece};
use crate::prose::rank::{Searchable, rank};
use crate::prose::sentences;
use crate::spec::{Fate, Kind};
use crate::text::{lines, pattern};
use crate::transcript::hook_print;
use crate::workspace::instructions::memory;
use crate::workspace::{FileRole, Skill, hooks};

const MAX_NEAREST: usize = 3;
/// The share of a phrase's terms that a close wording has.
const MIN_SHARE: f64 = 0.5;
/// How the user's own question begins, where it was run in the session.
const QUESTION: &str = "ctxplan why";

pub(super) fn answer(inquiry: &Inquiry, asked: &str) -> Answer {
    let places = pattern(asked).map_or(Vec::new(), |phrase| places(inquiry, &phrase));
    let mut answer = Answer::new(Subject::Phrase(asked.to_owned()), places);
    if answer.places.is_empty() {
        answer.nearest = nearest(inquiry, asked);
    }
    answer
}

fn places(inquiry: &Inquiry, phrase: &Regex) -> Vec<Place> {
    let holds = |piece: &Piece| phrase.is_match(piece.text()) && !is_the_question(piece);
    let mut items = inquiry.items(holds);
    // The first place decides the answer, and one that is loaded again settles it.
    items.sort_by_key(|item| (item.fate != Fate::Reloaded, authority(item.kind)));
    // A file that was read five times is one place.
    let mut owners = HashSet::new();
    items.retain(|item| owners.insert((item.kind, item.owner().into_owned())));
    let mut found = Vec::from_iter(items.iter().map(|item| in_item(inquiry, item, phrase)));

    // A file that has it in the window is not listed again for the disk.
    let mut seen: HashSet<_> = found.iter().map(|place| place.path.clone()).collect();
    found.extend(on_disk(inquiry, phrase).filter(|place| seen.insert(place.path.clone())));
    // If a hook's preview has the phrase, the cut of its output cost nothing.
    if items.iter().all(|item| item.kind != Kind::Hook) {
        let cut = inquiry.hook_cut(|print| phrase.is_match(&print.context));
        found.extend(cut.map(Place::from));
    }
    if items.is_empty() && is_for_compaction_hook(inquiry, phrase) {
        found.push(Obstacle::compaction_hook().into());
    }

    // The model's own echo of a phrase doesn't make up for the place that it came from.
    let is_echo = |item: &&Fated| item.kind == Kind::Summary || item.cause == Cause::Model;
    if items.iter().all(is_echo)
        && let Some(compacted) = inquiry.compacted(holds)
    {
        match found.iter_mut().find(|place| !place.is_in_window()) {
            Some(place) => place.obstacles.insert(0, compacted),
            None => found.push(compacted.with_remedy(remedy::move_words(inquiry)).into()),
        }
    }
    found
}

/// Instructions come before the user's words, and those before what merely repeats them.
fn authority(kind: Kind) -> u8 {
    match kind {
        _ if kind.is_instructions() || kind == Kind::Skill => 0,
        Kind::Prompt | Kind::Hook | Kind::Plan | Kind::OutputStyle => 1,
        _ => 2,
    }
}

/// Whether a phrase is in the command of a hook around a compaction, or in a script or other file
/// that the command names.
fn is_for_compaction_hook(inquiry: &Inquiry, phrase: &Regex) -> bool {
    inquiry.session.has_disk()
        && hooks::around_compaction(inquiry.workspace).any(|command| {
            let words = shlex::split(&command).unwrap_or_default();
            let paths = words.iter().filter_map(|word| inquiry.named_by_hook(word));
            let mut texts = paths.filter_map(|path| inquiry.workspace.reader.text(&path));
            phrase.is_match(&command) || texts.any(|text| phrase.is_match(&text))
        })
}

/// Whether a piece is the user's own question, run as a command, which is no place where the phrase
/// stands.
fn is_the_question(piece: &Piece) -> bool {
    let is_talk = matches!(piece.kind, Kind::Prompt | Kind::Reply | Kind::Thinking)
        || matches!(
            piece.kind,
            Kind::Command | Kind::ToolCall | Kind::ToolResult
        );
    is_talk && (piece.text().contains(QUESTION) || piece.text().contains("<command-name>/ctx</"))
}

/// The files that may hold an instruction: those that load, are turned down, or were meant to load.
fn searchable(inquiry: &Inquiry) -> Vec<PathBuf> {
    let Some(inventory) = &inquiry.inventory else {
        return Vec::new();
    };
    let mut paths: Vec<_> = inventory.considered().map(Path::to_owned).collect();
    paths.extend(memory::index(inquiry.workspace).map(|memory| memory.path));
    let skills = &inquiry.workspace.skills().rejected;
    paths.extend(skills.iter().map(|rejection| rejection.path.clone()));
    paths.extend(inquiry.broken_imports().map(|(.., miss)| miss.right));
    // A page among the skills may be no skill, but it was written for Claude either way.
    let misses = inventory.near_misses();
    let misses = misses.filter(|(_, miss)| miss.is_likely || miss.is_flat_skill());
    paths.extend(misses.map(|(path, _)| path.to_owned()));
    paths.extend(inquiry.behind_text_links().map(|(path, _)| path));
    paths
}

fn on_disk(inquiry: &Inquiry, phrase: &Regex) -> impl Iterator<Item = Place> {
    let paths = searchable(inquiry).into_iter();
    let files = paths.filter_map(move |path| in_file(inquiry, path, phrase));
    let usable = inquiry
        .skills()
        .filter_map(move |it| in_skill(inquiry, it, phrase));
    let blocked = inquiry.blocked_skills().filter_map(move |(skill, reason)| {
        let line = line_in(&skill.raw, phrase)?;
        let place = inquiry.rejected(&reason).into();
        Some(held_by(Holder::Skill, skill.path, line, place))
    });
    files.chain(usable).chain(blocked)
}

fn held_by(holder: Holder, path: PathBuf, line: usize, mut place: Place) -> Place {
    place.holder = holder;
    place.path = Some(path);
    place.line = Some(line);
    place
}

fn in_item(inquiry: &Inquiry, item: &Fated, phrase: &Regex) -> Place {
    let mut found = chain::place(inquiry, item);
    let mut skill = None;
    if matches!(item.kind, Kind::Skill | Kind::SkillEntry) {
        // A transcript names a skill, and not always its file.
        skill = inquiry.skills().find(|skill| skill.name == item.name);
        found.path = found.path.or(skill.map(|skill| skill.path.clone()));
        found.holder = Holder::Skill;
    } else if found.path.is_some() {
        found.holder = Holder::File;
    }
    let text = found
        .path
        .as_ref()
        .and_then(|it| inquiry.workspace.reader.text(it));
    found.line = text.and_then(|text| line_in(&text, phrase));
    file::add_lateness(inquiry, &mut found, item);

    // The phrase's fate is not always its item's.
    let mentions = |item: &Fated| phrase.find_iter(item.text()).count();
    let next = inquiry.forecast.next.iter();
    let next = next.filter(|next| next.owner() == item.owner());
    let returning = next.map(mentions).max().unwrap_or_default();
    let mut briefing = inquiry.forecast.briefing.iter();
    match item.fate {
        _ if hook_print::is_in_compact_result(item) => {
            found.add_fault(Some(Obstacle::compaction_hook()));
        }
        // Only a part of the item is quoted, and the phrase is in that part.
        fate if !fate.lasts() && briefing.any(|it| it.quotes(item.text(), phrase)) => {
            found.fate = Some(Fate::Briefed);
        }
        Fate::Truncated => {
            if returning == 0 || returning < mentions(item) {
                found.cut_line = skill::cut_line(inquiry, &item.name, skill);
            }
            // One mention above the cut is enough.
            found.fate = Some(if returning > 0 {
                Fate::Reinjected
            } else {
                Fate::Truncated
            });
            found.remedy = (returning == 0).then(|| move_up(found.cut_line));
        }
        // The file comes back, but no longer has the phrase.
        Fate::Reloaded | Fate::Reread if returning == 0 => {
            found.fate = Some(Fate::Dropped);
            found.remedy = remedy::move_words(inquiry);
        }
        // For one phrase, importing the whole file would be too much.
        _ if item.kind == Kind::File => found.remedy = remedy::move_words(inquiry),
        _ => {}
    }
    found
}

/// A phrase in an instruction file, which the window doesn't have from there.
fn in_file(inquiry: &Inquiry, path: PathBuf, phrase: &Regex) -> Option<Place> {
    let document = inquiry.document(&path)?;
    let sent_end = phrase.find(&document.text).map(|found| found.end());
    // A comment in the middle of a phrase hides it in the file, and not from Claude.
    let offset = phrase.find(&document.raw).map(|found| found.start());
    let offset = offset.or(sent_end.map(|end| document.raw_offset(end)))?;
    let file = inquiry.instructions_at(&path).map(|(file, _)| file);
    let within = match (sent_end, &file) {
        (None, _) if offset < document.frontmatter.end => Some(in_frontmatter()),
        (None, _) => {
            let text = "It stands in an HTML comment, which Claude Code takes out.";
            Some(Obstacle::new(Slug::InComment, text).undone_by("Take it out of the comment."))
        }
        (Some(end), Some(file)) if file.cut.is_some_and(|cut| end > cut) => {
            file.first_lost_line().map(Obstacle::past_cut)
        }
        _ => None,
    };
    let loaded = inquiry.items(|item| item.kind.is_on_demand() && inquiry.is_from(item, &path));
    let found = match within {
        Some(obstacle) if file.is_some() || !loaded.is_empty() => obstacle.into(),
        // The file doesn't load either, so mending it alone would not do.
        Some(obstacle) => {
            let mut found = file::absent(inquiry, &path);
            found.obstacles.insert(0, obstacle);
            found.remedy = remedy::move_words(inquiry);
            found
        }
        None if !loaded.is_empty() => newer(inquiry),
        None => {
            let mut found = file::absent(inquiry, &path);
            // The phrase stands before any cut.
            found.obstacles.retain(|it| it.slug != Slug::PastCut);
            found
        }
    };
    let line = lines::line_at(&document.raw, offset);
    Some(held_by(Holder::File, path, line, found))
}

/// A phrase in a skill's file, which the window doesn't have from there.
fn in_skill(inquiry: &Inquiry, skill: &Skill, phrase: &Regex) -> Option<Place> {
    let offset = phrase.find(&skill.raw)?.start();
    let line = lines::line_at(&skill.raw, offset);
    let is_in_frontmatter = offset < skill.frontmatter.end;
    let part = if is_in_frontmatter {
        skill::entry(inquiry, &skill.name, Some(skill))
    } else {
        skill::body(inquiry, &skill.name, Some(skill))
    };
    let found = match part.cut_line {
        // Of the frontmatter only the description is sent, and a mistake may have cost it that.
        _ if is_in_frontmatter && !phrase.is_match(&skill.description) => {
            let fault = inquiry.fault_in(&skill.path, FileRole::Skill);
            fault.unwrap_or_else(in_frontmatter).into()
        }
        Some(cut) if line >= cut && part.is_in_window() => Obstacle::past_cut(cut).into(),
        _ if part.obstacles.is_empty() => newer(inquiry),
        // A skill's own remedy would list it or keep it whole, and not make these words always
        // hold.
        _ => Place {
            waits: part.has(Slug::FolderUntouched) || part.has(Slug::Rejected("waiting")),
            obstacles: part.obstacles,
            remedy: remedy::move_words(inquiry),
            ..Place::default()
        },
    };
    Some(held_by(Holder::Skill, skill.path.clone(), line, found))
}

fn in_frontmatter() -> Obstacle {
    let text = "It stands in the frontmatter, which Claude Code takes out.";
    Obstacle::new(Slug::InFrontmatter, text).undone_by("Move it below the frontmatter.")
}

/// The window has the phrase's holder, in a version without the phrase.
fn newer(inquiry: &Inquiry) -> Place {
    Obstacle::newer()
        .with_remedy(remedy::move_words(inquiry))
        .into()
}

fn line_in(text: &str, phrase: &Regex) -> Option<usize> {
    Some(lines::line_at(text, phrase.find(text)?.start()))
}

/// The lines of instructions and skills, and the sentences of prompts, that come closest to the
/// phrase.
fn nearest(inquiry: &Inquiry, phrase: &str) -> Vec<(String, SaidIn)> {
    let mut passages = Vec::new();
    for path in searchable(inquiry) {
        let Some(document) = inquiry.document(&path) else {
            continue;
        };
        // Lines are counted on from the last, since a file may have very many.
        let (mut number, mut counted_to) = (1, 0);
        for line in document.prose() {
            number += document.raw[counted_to..line.start].matches('\n').count();
            counted_to = line.start;
            let text = lines::unmarked(line.text).to_owned();
            passages.push((text, SaidIn::File(path.clone(), number)));
        }
    }
    let blocked: Vec<_> = inquiry.blocked_skills().map(|(skill, _)| skill).collect();
    for skill in inquiry.skills().chain(&blocked) {
        for (number, line) in (1..).zip(skill.raw.lines()) {
            let text = lines::unmarked(line.trim_end()).to_owned();
            passages.push((text, SaidIn::File(skill.path.clone(), number)));
        }
    }
    let transcript = inquiry.session.transcript();
    for print in transcript.iter().flat_map(|it| it.cut_hook_outputs()) {
        for text in print.context.lines().map(lines::unmarked) {
            passages.push((text.to_owned(), SaidIn::Hook(print.name.clone())));
        }
    }
    for prompt in inquiry.session.prompts() {
        if prompt.is_by_user() && !prompt.words.contains(QUESTION) {
            let said = sentences(&prompt.words);
            passages.extend(said.map(|text| (text.to_owned(), SaidIn::Prompt(prompt.number))));
        }
    }

    let bodies = passages
        .iter()
        .map(|(body, _)| Searchable { title: "", body });
    let hits = rank(phrase, &bodies.collect::<Vec<_>>()).into_iter();
    let close = hits
        .filter(|hit| hit.share >= MIN_SHARE)
        .map(|hit| &passages[hit.index]);
    let mut seen = HashSet::new();
    let distinct = close.filter(|(text, _)| seen.insert(text));
    distinct.take(MAX_NEAREST).cloned().collect()
}
