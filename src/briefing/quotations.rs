//! The sections with the chosen passages: those of files, the rules that govern them, and the rest.

use super::block::{block, quoted};
use super::choice::Choice;
use super::draft::under;
use super::material::Material;
use super::passage::{Passage, Source};
use super::shorten::GAP;
use super::sources;

const RULES: &str = "\n## The project's instructions for some files\n";
const FILES: &str = "\n## Passages of files, as you last saw them\n";
const OTHERS: &str =
    "\n## Earlier commands, output and replies, oldest first\nThey show how things stood then.\n";
pub(super) const HEADINGS: [&str; 3] = [RULES, FILES, OTHERS];

pub(super) fn write(material: &Material, choice: &Choice) -> String {
    let mut chosen = choice.passages.clone();
    chosen.sort_unstable();
    let passages = &material.passages;
    let mut files = String::new();
    let mut others = String::new();
    for group in chosen.chunk_by(|&one, &next| passages[one].has_source_of(&passages[next])) {
        let runs = group.chunk_by(|&one, &next| one + 1 == next && passages[next].follows);
        let runs: Vec<_> = runs.map(|run| &passages[run[0]..][..run.len()]).collect();
        if runs[0][0].file().is_some() {
            files += &of_file(material, &runs);
        } else {
            others += &of_entry(material, &runs);
        }
    }
    let rules = String::from_iter(choice.rules.iter().map(|(_, text)| text.as_str()));
    [
        under(OTHERS, &others),
        under(RULES, &rules),
        under(FILES, &files),
    ]
    .concat()
}

/// About what a passage takes when it is quoted, if others of its source are or aren't.
pub(super) fn sample(material: &Material, passage: &Passage, is_first_of_source: bool) -> String {
    let run = std::slice::from_ref(passage);
    match (passage.file(), is_first_of_source) {
        (Some(_), true) => of_file(material, &[run]),
        (None, true) => of_entry(material, &[run]),
        (Some(_), false) => block(&later_label(passage, Some(passage.age)), &passage.text),
        (None, false) => quoted(&format!("{}{GAP}", passage.text)),
    }
}

/// Each run has a label with its line. Only the first repeats the path.
fn of_file(material: &Material, runs: &[&[Passage]]) -> String {
    let mut last_age = None;
    let blocks = runs.iter().map(|run| {
        let age = run
            .iter()
            .map(|passage| passage.age)
            .min()
            .unwrap_or_default();
        let label = match last_age.replace(age) {
            None => label(material, &run[0], age),
            Some(last) => later_label(&run[0], (last != age).then_some(age)),
        };
        block(&label, &text_of(run))
    });
    blocks.collect()
}

/// One quotation, with a mark wherever a part is missing.
fn of_entry(material: &Material, runs: &[&[Passage]]) -> String {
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
    block(&label(material, &runs[0][0], runs[0][0].age), &text)
}

fn label(material: &Material, passage: &Passage, age: usize) -> String {
    let source = match passage.source {
        Source::Entry(index) => sources::label(&material.entries[index], None, material.cwd()),
        Source::File { file, .. } => sources::place(
            &material.files[file].path,
            first_line(passage),
            material.cwd(),
        ),
    };
    format!("{source}, {}", sources::ago(age))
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
    let Source::File { first_line, .. } = passage.source else {
        return None;
    };
    Some(
        first_line?
            + passage
                .text
                .lines()
                .take_while(|line| line.trim().is_empty())
                .count(),
    )
}

fn text_of(run: &[Passage]) -> String {
    run.iter().map(|passage| passage.text.as_str()).collect()
}

fn add_gap(text: &mut String) {
    text.truncate(text.trim_end().len());
    text.extend([if text.is_empty() { "" } else { "\n" }, GAP, "\n"]);
}
