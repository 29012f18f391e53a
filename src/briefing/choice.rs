//! Chooses the passages: first those on the focus, then those that add the most for their size.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::block::{block, own_line, quoted};
use super::details::Detail;
use super::draft::Draft;
use super::material::Material;
use super::passage::{Passage, Source};
use super::{QuotedFile, quotations};
use crate::prose::rank::{Searchable, rank};
use crate::tokens::Tokens;

/// The share of the room that the matches of a focus may take, and how near the best they must be.
const FOCUS_SHARE: f32 = 0.67;
const MIN_SHARE_OF_BEST: f64 = 0.35;
/// The share of the budget that rules may take. The others are only named.
const RULES_SHARE: f32 = 0.2;
/// What all names weigh together, where all lines weigh 1. A summary has many of the names, and
/// hardly any of the lines.
const NAMES_ALONE: f32 = 1.6;
const NAMES_BESIDE_SUMMARY: f32 = 0.45;
/// About what a label takes.
const LABEL_BYTES: usize = 40;
/// The search ends once this many passages in a row were too large for the room that is left.
const MAX_MISSES: usize = 20;

/// The passages and rules of a briefing, by their index in the material.
pub(super) struct Choice {
    /// Best first.
    pub passages: Vec<usize>,
    is_chosen: Vec<bool>,
    /// Each rule that governs one of their files, as it is quoted or named.
    pub rules: Vec<(usize, String)>,
    files_seen: FxHashSet<usize>,
    entries_seen: FxHashSet<usize>,
    rules_room: Tokens,
}

impl Choice {
    pub(super) fn new(draft: &mut Draft, focus: Option<&str>) -> Self {
        let mut choice = Self {
            passages: Vec::new(),
            is_chosen: vec![false; draft.material.passages.len()],
            rules: Vec::new(),
            files_seen: FxHashSet::default(),
            entries_seen: FxHashSet::default(),
            rules_room: draft.share(RULES_SHARE),
        };
        // The client restores a file without its rules.
        for path in draft.held.files() {
            choice.add_rules(draft, path);
        }
        if let Some(focus) = focus {
            choice.add_matches(draft, focus);
        }
        choice.add_most_useful(draft);
        choice
    }

    pub(super) fn count_in(&self, draft: &mut Draft) {
        let Material {
            files, passages, ..
        } = draft.material;
        let mut lines = vec![(0, 0); files.len()];
        for (passage, file) in passages.iter().filter_map(|it| Some((it, it.file()?))) {
            let (known, all) = &mut lines[file];
            *known += passage
                .lines
                .iter()
                .filter(|(line, _)| draft.known.contains(line))
                .count();
            *all += passage.lines.len();
        }
        let mut seen = FxHashSet::default();
        let chosen = self
            .passages
            .iter()
            .filter_map(|&index| passages[index].file());
        let quoted = chosen
            .filter(|file| seen.insert(*file))
            .map(|file| QuotedFile {
                path: files[file].path.clone(),
                lines: lines[file],
            });
        draft.contents.files = quoted.collect();
        draft.contents.others = self.entries_seen.len();
    }

    fn add_matches(&mut self, draft: &mut Draft, focus: &str) {
        let material = draft.material;
        let paths: Vec<_> = material
            .files
            .iter()
            .map(|file| material.short(&file.path))
            .collect();
        let documents = material.passages.iter().map(|passage| Searchable {
            title: passage.file().map_or("", |file| &paths[file]),
            body: &passage.text,
        });
        let mut hits = rank(focus, &documents.collect::<Vec<_>>());
        let least = hits
            .first()
            .map_or(0.0, |best| best.score * MIN_SHARE_OF_BEST);
        hits.retain(|hit| hit.score >= least);
        // Of two matches that are alike, the newer comes first.
        for hit in &mut hits {
            hit.score *= (material.passages[hit.index].age as f64 + 10.0).powf(-0.1);
        }
        hits.sort_by(|one, other| other.score.total_cmp(&one.score));

        let floor = draft.room - (draft.room as f32 * FOCUS_SHARE) as Tokens;
        for hit in hits {
            if draft.room <= floor {
                break;
            }
            let mut lines = material.passages[hit.index].lines.iter();
            if lines.any(|(line, _)| !draft.known.contains(line)) {
                self.add(draft, hit.index);
            }
        }
    }

    /// A passage is worth less with each one that is chosen, never more. So the one on top of the
    /// heap is the best if it is still on top when it has been weighed again.
    fn add_most_useful(&mut self, draft: &mut Draft) {
        let Material {
            passages,
            name_weights,
            ..
        } = draft.material;
        let factor = if draft.has_summary {
            NAMES_BESIDE_SUMMARY
        } else {
            NAMES_ALONE
        };
        let weigh = |name: &Detail| name_weights[name] * factor;
        let known = &draft.known;
        let weighed = passages
            .par_iter()
            .enumerate()
            .map(|(index, passage)| Candidate {
                worth: worth(passage, weigh, known),
                index,
            });
        let mut heap = BinaryHeap::from(weighed.collect::<Vec<_>>());
        let mut misses = 0;
        while misses < MAX_MISSES
            && let Some(Candidate { index, .. }) = heap.pop()
        {
            let worth = worth(&passages[index], weigh, &draft.known);
            if worth <= 0.0 || self.is_chosen[index] {
                continue;
            }
            if heap.peek().is_some_and(|next| next.worth > worth) {
                heap.push(Candidate { worth, index });
            } else {
                misses = if self.add(draft, index) {
                    0
                } else {
                    misses + 1
                };
            }
        }
    }

    /// Adds a passage if there is room for it, and tells whether there was.
    fn add(&mut self, draft: &mut Draft, index: usize) -> bool {
        let material = draft.material;
        let passages = &material.passages;
        let passage = &passages[index];
        let joins_another = passage.follows && self.is_chosen[index - 1]
            || passages
                .get(index + 1)
                .is_some_and(|next| next.follows && self.is_chosen[index + 1]);
        let is_first_of_source = match passage.source {
            Source::Entry(entry) => !self.entries_seen.contains(&entry),
            Source::File { file, .. } => !self.files_seen.contains(&file),
        };
        let text = if joins_another {
            quoted(&passage.text) + "\t\n"
        } else {
            quotations::sample(material, passage, is_first_of_source)
        };
        let cost = draft.cost(&text);
        if cost > draft.room {
            return false;
        }
        draft.room -= cost;
        draft.known.extend(passage.details());
        self.is_chosen[index] = true;
        self.passages.push(index);
        match passage.source {
            Source::Entry(entry) => _ = self.entries_seen.insert(entry),
            Source::File { file, .. } if self.files_seen.insert(file) => {
                self.add_rules(draft, &material.files[file].path);
            }
            Source::File { .. } => {}
        }
        true
    }

    fn add_rules(&mut self, draft: &mut Draft, file: &Path) {
        let material = draft.material;
        for (index, rule) in material.rules.iter().enumerate() {
            let is_there = self.rules.iter().any(|(known, _)| *known == index)
                || draft.held.has_file(&rule.path);
            if is_there || !rule.governs(file) {
                continue;
            }
            let label = format!(
                "{}, which governs {}",
                material.short(&rule.path),
                material.short(file)
            );
            let whole = rule.text.as_ref().map(|text| block(&label, text));
            if let Some(text) = whole.filter(|text| draft.take(text, &mut self.rules_room)) {
                draft.contents.rules.push(rule.path.clone());
                self.rules.push((index, text));
            } else {
                // It is named even past the room, and the briefing is then written again in less.
                let text = own_line(&format!(
                    "[{label}; not quoted, so read it before you change that]"
                ));
                draft.room -= draft.cost(&text);
                self.rules.push((index, text));
            }
        }
    }
}

/// What a passage adds to the `known` details, for each byte that it takes.
fn worth(passage: &Passage, weigh: impl Fn(&Detail) -> f32, known: &FxHashSet<Detail>) -> f32 {
    let names = passage
        .names
        .iter()
        .filter(|(name, _)| !known.contains(name));
    let lines = passage
        .lines
        .iter()
        .filter(|(line, _)| !known.contains(line));
    let weights = names
        .map(|(name, _)| weigh(name))
        .chain(lines.map(|(_, weight)| *weight));
    weights.sum::<f32>() / (passage.text.len() + LABEL_BYTES) as f32
}

#[derive(PartialEq)]
struct Candidate {
    worth: f32,
    index: usize,
}

impl Eq for Candidate {}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.worth
            .total_cmp(&other.worth)
            .then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
