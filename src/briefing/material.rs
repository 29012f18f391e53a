//! All that a briefing can draw on. It is the same for any focus and budget, so a session gathers
//! it once.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::details::Detail;
use super::files::{File, Files};
use super::passage::{Passage, Source};
use super::rules::{self, Rule};
use super::shorten::GAP;
use super::weights;
use crate::spec::transcript::ToolRole;
use crate::text::{passages, paths};
use crate::transcript::history::{self, CallStatus, Entry, Origin};
use crate::transcript::{ToolAction, TranscriptAt, hook};
use crate::workspace::Workspace;

/// Passages come from the live window, and from earlier ones only within this many responses. What
/// is older is seldom needed again, and `recall` has it.
const REACH_RESPONSES: usize = 300;
/// Nor from more text than this, which is several times what the largest window holds.
const MAX_BYTES: usize = 16 << 20;

pub(crate) struct Material {
    /// Oldest first.
    pub(super) entries: Vec<Entry>,
    pub(super) files: Vec<File>,
    pub(super) rules: Vec<Rule>,
    /// Those that may be quoted: first those of `entries`, then those of `files`.
    pub(super) passages: Vec<Passage>,
    /// How likely the work is to need each name.
    pub(super) name_weights: FxHashMap<Detail, f32>,
    /// The lines that their files no longer have, each with whether the model edited it away.
    gone: FxHashMap<Detail, bool>,
    cwd: PathBuf,
}

impl Material {
    /// With `has_disk`, nothing is quoted of a file that the file no longer holds.
    pub(crate) fn new(transcript: &TranscriptAt, workspace: &Workspace, has_disk: bool) -> Self {
        let mut entries = VecDeque::new();
        let mut bytes = 0;
        history::read(&transcript.file, transcript.end, REACH_RESPONSES, |entry| {
            if !hook::is_recall(&entry) {
                bytes += entry.text.len();
                entries.push_back(entry);
            }
            while bytes > MAX_BYTES
                && let Some(oldest) = entries.pop_front()
            {
                bytes -= oldest.text.len();
            }
        });
        let entries = Vec::from(entries);
        let disk = has_disk.then_some(workspace);
        let Files {
            files,
            passages: of_files,
            removed,
            changed,
            written,
        } = Files::new(&entries, disk);
        let mut passages = passages_of(&entries);
        passages.extend(of_files);
        passages.par_iter_mut().for_each(Passage::find_details);
        let name_weights = weights::weigh(&mut passages, &entries, &files, &written);

        let changed = changed.into_iter().map(|line| (line, false));
        let mut gone =
            FxHashMap::from_iter(changed.chain(removed.into_iter().map(|line| (line, true))));
        for passage in passages.iter().filter(|passage| passage.file().is_some()) {
            passage
                .lines
                .iter()
                .for_each(|(line, _)| _ = gone.remove(line));
        }
        let mut material = Self {
            rules: rules::sent(&entries, workspace, has_disk),
            entries,
            files,
            passages: Vec::new(),
            name_weights,
            gone,
            cwd: workspace.project.cwd.clone(),
        };
        material.passages = material.quotable(passages);
        material
    }

    fn quotable(&self, mut passages: Vec<Passage>) -> Vec<Passage> {
        let is_open = worth_quoting(&self.entries);
        let mut keeps_last = false;
        passages.retain_mut(|passage| {
            passage.follows &= keeps_last;
            keeps_last = match passage.source {
                Source::File { .. } => true,
                Source::Entry(index) => is_open[index] && !self.is_outdated(&passage.text),
            };
            keeps_last
        });
        passages
    }

    /// Whether a text, such as a search's result or a diff, shows a line that is gone.
    fn is_outdated(&self, text: &str) -> bool {
        !self.gone.is_empty() && text.lines().any(|line| self.how_gone(line).is_some())
    }

    /// A fresh result with a mark for each line that was edited away. The others stay even if a file
    /// has lost them, since a test prints the same failure again as an old log had.
    pub(super) fn without_edited(&self, text: &str) -> String {
        let lines = text.lines().map(|line| {
            if self.how_gone(line) == Some(true) {
                GAP
            } else {
                line
            }
        });
        let mut lines: Vec<_> = lines.collect();
        lines.dedup_by(|one, other| *one == GAP && *other == GAP);
        lines.join("\n")
    }

    fn how_gone(&self, line: &str) -> Option<bool> {
        let forms = [Some(line), line.trim_start().strip_prefix(['+', '-'])];
        let mut lines = forms.into_iter().flatten().filter_map(Detail::of_line);
        lines.find_map(|line| self.gone.get(&line).copied())
    }

    pub(super) fn short(&self, path: &Path) -> String {
        paths::short(path, &self.cwd, None)
    }

    pub(super) fn cwd(&self) -> &Path {
        &self.cwd
    }
}

/// The passages of all that is no file's text. Those that are never quoted still tell which names
/// are in use.
fn passages_of(entries: &[Entry]) -> Vec<Passage> {
    let mut all = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        if entry.origin.file().is_none() {
            all.extend(passages::split(&entry.text).into_iter().map(|part| {
                let is_within = (part.start > 0, part.end < entry.text.len());
                Passage {
                    is_within,
                    ..Passage::new(
                        Source::Entry(index),
                        &entry.text[part],
                        entry.age,
                        is_within.0,
                    )
                }
            }));
        }
    }
    all
}

/// For each entry, whether its passages may be quoted. Of a command that ran several times, only
/// the last output still holds.
fn worth_quoting(entries: &[Entry]) -> Vec<bool> {
    let refused = entries.iter().filter_map(|entry| match &entry.origin {
        Origin::Output {
            call,
            status: CallStatus::Refused,
        } => Some(&call.id),
        _ => None,
    });
    let refused: FxHashSet<_> = refused.collect();
    let mut ran_later = FxHashSet::default();
    let mut is_worth = |entry: &'_ Entry| match &entry.origin {
        Origin::Plan | Origin::Reply | Origin::Summary | Origin::Report { .. } => true,
        // The bare values of any other call say nothing without their names.
        Origin::Call(call) => {
            let is_task = matches!(call.action, ToolAction::Delegate { .. });
            (is_task || call.action.command().is_some()) && !refused.contains(&call.id)
        }
        Origin::Output { call, .. } => {
            is_local_output(entry)
                && call
                    .action
                    .command()
                    .is_none_or(|it| ran_later.insert(it.to_owned()))
        }
        _ => false,
    };
    let mut all: Vec<_> = entries.iter().rev().map(&mut is_worth).collect();
    all.reverse();
    all
}

/// Whether it is what a command or a search printed on this machine. The briefing may reach the
/// model as a system message, which must hold no stranger's words, so an unknown tool's result is
/// none.
pub(super) fn is_local_output(entry: &Entry) -> bool {
    let Origin::Output {
        call,
        status: CallStatus::Succeeded | CallStatus::Failed,
    } = &entry.origin
    else {
        return false;
    };
    let role = ToolRole::of_tool(&call.tool);
    let prints = matches!(role, Some(ToolRole::Search | ToolRole::ReadTask));
    !call.is_remote && (prints || call.action.command().is_some())
}
