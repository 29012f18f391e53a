//! All that a briefing can draw on. It is the same for any focus and budget, so a session gathers
//! it once.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{self, File, Files, Rule};
use super::passage::{Detail, Passage, Source};
use super::shorten::GAP;
use super::weights;
use crate::spec::transcript::ToolRole;
use crate::text::{passages, paths};
use crate::transcript::CallStatus;
use crate::transcript::history::{self, Entry, Origin};
use crate::transcript::{ToolAction, TranscriptAt, hook};
use crate::workspace::Workspace;
use crate::workspace::instructions::exclusions;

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
    pub(super) cwd: PathBuf,
}

impl Material {
    /// With a `disk`, nothing is quoted of a file that the file no longer holds.
    pub(crate) fn new(
        transcript: &TranscriptAt,
        workspace: &Workspace,
        disk: Option<&Workspace>,
    ) -> Self {
        let mut entries = VecDeque::new();
        let mut bytes = 0;
        let is_denied = disk.and_then(exclusions::denied_reads);
        history::read(
            &transcript.file,
            transcript.end,
            REACH_RESPONSES,
            |mut entry| {
                if let Some(is_denied) = &is_denied
                    && files::shown_by(&entry, workspace)
                        .iter()
                        .any(|it| is_denied(it))
                {
                    entry.text.clear();
                }
                // What `recall` found is a copy of an older text, which may no longer hold.
                if !hook::is_recall(&entry) {
                    bytes += entry.text.len();
                    entries.push_back(entry);
                }
                while bytes > MAX_BYTES
                    && let Some(oldest) = entries.pop_front()
                {
                    bytes -= oldest.text.len();
                }
            },
        );
        let entries = Vec::from(entries);
        let mut seen = Files::new(&entries, disk);
        let mut passages = passages_of(&entries);
        passages.append(&mut seen.passages);
        passages.par_iter_mut().for_each(Passage::find_details);
        let name_weights = weights::weigh(&mut passages, &entries, &seen.files, &seen.written);

        let mut gone = FxHashMap::from_iter(seen.changed.into_iter().map(|line| (line, false)));
        gone.extend(seen.removed.into_iter().map(|line| (line, true)));
        // A line that was only moved, or that another file has too, is not gone.
        let of_files = passages
            .iter()
            .filter(|it| matches!(it.source, Source::File(_)));
        for (line, _) in of_files.flat_map(|passage| &passage.lines) {
            gone.remove(line);
        }
        let mut material = Self {
            rules: files::rules(&entries, workspace, disk),
            entries,
            files: seen.files,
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
            // Past one that is taken out, the next no longer follows its neighbour.
            passage.follows &= keeps_last;
            keeps_last = match passage.source {
                Source::File(_) => true,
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

    /// A fresh result with a mark for each line that was edited away. The others stay even if a
    /// file has lost them, since a test prints the same failure again as an old log had.
    pub(super) fn without_edited(&self, text: &str) -> String {
        let lines = text.lines().map(|line| match self.how_gone(line) {
            Some(true) => GAP,
            _ => line,
        });
        let mut lines: Vec<_> = lines.collect();
        lines.dedup_by(|one, other| *one == GAP && *other == GAP);
        lines.join("\n")
    }

    fn how_gone(&self, line: &str) -> Option<bool> {
        // A diff puts a sign before the line, and a search its file.
        let signed = line.trim_start().strip_prefix(['+', '-']);
        let forms = [
            Some(line),
            signed,
            files::split_match(line).map(|(_, text)| text),
        ];
        let mut lines = forms.into_iter().flatten().filter_map(Detail::of_line);
        lines.find_map(|line| self.gone.get(&line).copied())
    }

    pub(super) fn short(&self, path: &Path) -> String {
        paths::short(path, &self.cwd, None)
    }
}

/// The passages of all that is no file's text. Those that are never quoted still tell which names
/// are in use.
fn passages_of(entries: &[Entry]) -> Vec<Passage> {
    let mut all = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        if entry.origin.file().is_none() {
            for part in passages::split(&entry.text) {
                let source = Source::Entry(index);
                all.push(Passage::new(source, &entry.text, part, entry.age));
            }
        }
    }
    all
}

/// For each entry, whether its passages may be quoted. Of a command that ran several times, only
/// the last output still holds.
fn worth_quoting(entries: &[Entry]) -> Vec<bool> {
    let mut refused = FxHashSet::default();
    let mut ran_later = FxHashSet::default();
    let mut is_worth = vec![false; entries.len()];
    // Going backwards, a call is met after its result, and a run after those that outdate it.
    for (index, entry) in entries.iter().enumerate().rev() {
        is_worth[index] = match &entry.origin {
            Origin::Plan | Origin::Reply | Origin::Summary | Origin::Report { .. } => true,
            // The bare values of any other call say nothing without their names.
            Origin::Call(call) => {
                let is_task = matches!(call.action, ToolAction::Delegate { .. });
                (is_task || call.action.command().is_some()) && !refused.contains(&call.id)
            }
            Origin::Output { call, status } => {
                let is_unrun = matches!(status, CallStatus::Refused | CallStatus::NotRun);
                refused.extend(is_unrun.then_some(&call.id));
                let command = call.action.command();
                is_local_output(entry) && command.is_none_or(|it| ran_later.insert(it))
            }
            _ => false,
        };
    }
    is_worth
}

/// Whether it is what a command or a search printed on this machine. The briefing may reach the
/// model as a system message, which must hold no stranger's words, so an unknown tool's result is
/// none.
pub(super) fn is_local_output(entry: &Entry) -> bool {
    let Origin::Output { call, status } = &entry.origin else {
        return false;
    };
    let role = ToolRole::of_tool(&call.tool);
    let prints = matches!(role, Some(ToolRole::Search | ToolRole::ReadTask));
    status.has_run() && !call.is_remote && (prints || call.action.command().is_some())
}
