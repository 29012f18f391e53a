//! The sections of passages: first those on the focus, then those that add the most for their size.

use std::collections::{BTreeSet, BinaryHeap};
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::block::{block, own_line, quoted};
use super::draft::{Draft, Inputs, QuotedFile, under};
use super::material::Material;
use super::passage::{Detail, Passage, Source};
use super::shorten::GAP;
use super::sources;
use crate::prose::rank::{Searchable, rank};
use crate::spec::Kind;
use crate::tokens::Tokens;

const RULES: &str = "\n## The project's instructions for some files\n";
const FILES: &str = "\n## Passages of files, as you last saw them\n";
const OTHERS: &str =
    "\n## Earlier commands, output and replies, oldest first\nThey show how things stood then.\n";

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

/// Fills the room that is left with passages, and with the rules that govern their files.
pub(super) fn write(draft: &mut Draft, focus: Option<&str>) -> String {
    // Which sections there will be is known only at the end, so room is kept for every heading.
    draft.room -= draft.cost(&[RULES, FILES, OTHERS].concat());
    let Inputs { material, held, .. } = *draft.inputs;
    let mut choice = Choice {
        rules_room: draft.share(RULES_SHARE),
        draft,
        material,
        passages: BTreeSet::new(),
        sources: Vec::new(),
        rules: Vec::new(),
    };
    // The client restores a file without its rules.
    let restored = held.pieces.iter().filter(|piece| piece.kind == Kind::File);
    for path in restored.filter_map(|piece| piece.path.as_ref()) {
        choice.add_rules(path);
    }
    if let Some(focus) = focus {
        choice.add_matches(focus);
    }
    choice.add_most_useful();
    choice.count_in();
    choice.text()
}

/// The passages and rules of a briefing, by their index in the material.
struct Choice<'c, 'd> {
    draft: &'c mut Draft<'d>,
    material: &'d Material,
    passages: BTreeSet<usize>,
    /// Those of the passages, best first.
    sources: Vec<Source>,
    /// Each rule that governs one of their files, as it is quoted or named.
    rules: Vec<(usize, String)>,
    rules_room: Tokens,
}

impl Choice<'_, '_> {
    fn count_in(&mut self) {
        let mut lines = vec![(0, 0); self.material.files.len()];
        for passage in &self.material.passages {
            if let Source::File(file) = passage.source {
                lines[file].0 += passage.lines.len() - passage.new_lines(&self.draft.known).count();
                lines[file].1 += passage.lines.len();
            }
        }
        let contents = &mut self.draft.contents;
        for source in &self.sources {
            match *source {
                Source::Entry(_) => contents.others += 1,
                Source::File(file) => contents.files.push(QuotedFile {
                    path: self.material.files[file].path.clone(),
                    lines: lines[file],
                }),
            }
        }
    }

    /// The passages in the order of their sources, with neighbours joined into runs.
    fn text(&self) -> String {
        let chosen = Vec::from_iter(self.passages.iter().copied());
        let passages = &self.material.passages;
        let mut files = String::new();
        let mut others = String::new();
        for group in chosen.chunk_by(|&one, &next| passages[one].source == passages[next].source) {
            let runs = group.chunk_by(|&one, &next| one + 1 == next && passages[next].follows);
            let runs: Vec<_> = runs.map(|run| &passages[run[0]..][..run.len()]).collect();
            match runs[0][0].source {
                Source::File(file) => files += &of_file(self.material, file, &runs),
                Source::Entry(entry) => others += &of_entry(self.material, entry, &runs),
            }
        }
        let rules = String::from_iter(self.rules.iter().map(|(_, text)| text.as_str()));
        under(OTHERS, &others) + &under(RULES, &rules) + &under(FILES, &files)
    }

    fn add_matches(&mut self, focus: &str) {
        let material = self.material;
        let paths = Vec::from_iter(material.files.iter().map(|file| material.short(&file.path)));
        let documents = material.passages.iter().map(|passage| Searchable {
            title: match passage.source {
                Source::File(file) => &paths[file],
                Source::Entry(_) => "",
            },
            body: &passage.text,
        });
        let mut hits = rank(focus, &documents.collect::<Vec<_>>());
        let best = hits.first().map_or(0.0, |best| best.score);
        hits.retain(|hit| hit.score >= best * MIN_SHARE_OF_BEST);
        // Of two matches that are alike, the newer comes first.
        for hit in &mut hits {
            hit.score *= (material.passages[hit.index].age as f64 + 10.0).powf(-0.1);
        }
        hits.sort_by(|one, other| other.score.total_cmp(&one.score));

        let floor = self.draft.room - (self.draft.room as f32 * FOCUS_SHARE) as Tokens;
        for hit in hits {
            if self.draft.room <= floor {
                break;
            }
            let passage = &material.passages[hit.index];
            if passage.new_lines(&self.draft.known).next().is_some() {
                self.add(hit.index);
            }
        }
    }

    /// A passage is worth less with each one that is chosen, never more. So the one on top of the
    /// heap is the best if it is still on top when it has been weighed again.
    fn add_most_useful(&mut self) {
        let Material {
            passages,
            name_weights,
            ..
        } = self.material;
        let factor = match self.draft.inputs.ongoing {
            None => NAMES_BESIDE_SUMMARY,
            Some(_) => NAMES_ALONE,
        };
        let weigh = |name: &Detail| name_weights[name] * factor;
        let known = &self.draft.known;
        let all = passages.par_iter().enumerate();
        let weighed = all.filter_map(|(index, it)| Some((worth(it, weigh, known)?, index)));
        let mut heap = BinaryHeap::from(weighed.collect::<Vec<_>>());
        let mut misses = 0;
        while misses < MAX_MISSES
            && let Some((_, index)) = heap.pop()
        {
            // One that was chosen for the focus has nothing new by now.
            let Some(worth) = worth(&passages[index], weigh, &self.draft.known) else {
                continue;
            };
            if heap.peek().is_some_and(|(next, _)| *next > worth) {
                heap.push((worth, index));
            } else {
                misses = if self.add(index) { 0 } else { misses + 1 };
            }
        }
    }

    /// Adds a passage if there is room for it, and tells whether there was.
    fn add(&mut self, index: usize) -> bool {
        let material = self.material;
        let passage = &material.passages[index];
        let joins_another = passage.follows && self.passages.contains(&(index - 1))
            || self.passages.contains(&(index + 1)) && material.passages[index + 1].follows;
        let is_first = !self.sources.contains(&passage.source);
        // This is about what it will take. The labels depend on what else is chosen.
        let run = std::slice::from_ref(passage);
        let sample = match passage.source {
            _ if joins_another => quoted(&passage.text) + "\t\n",
            Source::File(file) if is_first => of_file(material, file, &[run]),
            Source::Entry(entry) if is_first => of_entry(material, entry, &[run]),
            Source::File(_) => block(&later_label(passage, Some(passage.age)), &passage.text),
            Source::Entry(_) => quoted(&format!("{}{GAP}", passage.text)),
        };
        let cost = self.draft.cost(&sample);
        if cost > self.draft.room {
            return false;
        }
        self.draft.room -= cost;
        let known = &mut self.draft.known;
        known.extend(passage.names.iter().map(|(name, _)| name));
        known.extend(passage.lines.iter().map(|(line, _)| line));
        self.passages.insert(index);
        if is_first {
            self.sources.push(passage.source);
            if let Source::File(file) = passage.source {
                self.add_rules(&material.files[file].path);
            }
        }
        true
    }

    fn add_rules(&mut self, file: &Path) {
        let (draft, material) = (&mut *self.draft, self.material);
        for (index, rule) in material.rules.iter().enumerate() {
            let is_there = self.rules.iter().any(|(known, _)| *known == index)
                || draft.inputs.held.has_file(&rule.path);
            if is_there || !rule.governs(file) {
                continue;
            }
            let [own, governed] = [&rule.path, file].map(|path| material.short(path));
            let label = format!("{own}, which governs {governed}");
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

/// What a passage adds to the `known` details, if anything, for each byte that it takes. It is
/// given as the bits of a positive float, which sort as the float does.
fn worth(
    passage: &Passage,
    weigh: impl Fn(&Detail) -> f32,
    known: &FxHashSet<Detail>,
) -> Option<u32> {
    let names = passage.names.iter().map(|(name, _)| name);
    let weights = names.filter(|name| !known.contains(name)).map(weigh);
    let weight: f32 = weights.chain(passage.new_lines(known)).sum();
    let worth = weight / (passage.text.len() + LABEL_BYTES) as f32;
    (worth > 0.0).then_some(worth.to_bits())
}

/// Each run has a label with its line. Only the first repeats the path.
fn of_file(material: &Material, file: usize, runs: &[&[Passage]]) -> String {
    let path = &material.files[file].path;
    let place = sources::place(path, first_line(&runs[0][0]), &material.cwd);
    let mut last_age = None;
    let blocks = runs.iter().map(|run| {
        let age = run.iter().map(|passage| passage.age).min().unwrap_or(0);
        let label = match last_age.replace(age) {
            None => format!("{place}, {}", sources::ago(age)),
            Some(last) => later_label(&run[0], (last != age).then_some(age)),
        };
        block(&label, &text_of(run))
    });
    blocks.collect()
}

/// One quotation, with a mark wherever a part is missing.
fn of_entry(material: &Material, entry: usize, runs: &[&[Passage]]) -> String {
    let mut text = String::new();
    let mut has_more = false;
    for run in runs {
        if run[0].is_within.0 {
            add_gap(&mut text);
        }
        text += &text_of(run);
        has_more = run[run.len() - 1].is_within.1;
    }
    if has_more {
        add_gap(&mut text);
    }
    let entry = &material.entries[entry];
    let source = sources::label(entry, None, &material.cwd);
    block(&format!("{source}, {}", sources::ago(entry.age)), &text)
}

fn later_label(passage: &Passage, age: Option<usize>) -> String {
    let place =
        first_line(passage).map_or("the same file".to_owned(), |line| format!("line {line}"));
    match age {
        Some(age) => format!("{place}, {}", sources::ago(age)),
        None => place,
    }
}

/// The number of its first line that is quoted, which is the first that isn't blank.
fn first_line(passage: &Passage) -> Option<usize> {
    let blank = passage.text.lines().take_while(|it| it.trim().is_empty());
    Some(passage.first_line? + blank.count())
}

fn text_of(run: &[Passage]) -> String {
    run.iter().map(|passage| passage.text.as_str()).collect()
}

fn add_gap(text: &mut String) {
    text.truncate(text.trim_end().len());
    text.extend([if text.is_empty() { "" } else { "\n" }, GAP, "\n"]);
}
