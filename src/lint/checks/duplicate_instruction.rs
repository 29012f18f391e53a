//! `duplicate-instruction`

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::files::display_path;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::LINT_TABLE;
use crate::text::format::{counted, figure};
use crate::text::lines;
use crate::text::lines::Line;
use crate::workspace::{Document, Instructions};

pub(crate) static LINT: Lint = Lint {
    name: "duplicate-instruction",
    severity: Severity::Note,
    summary: "the same passage loaded twice",
    explanation: "\
A passage that stands in two files that load together is paid for twice, and sooner or later one \
copy is changed without the other.

Keep the copy that loads first. There is one finding for each pair of files, at the later copy. \
Short lines, headings and code are not compared, nor are files that need not load together.",
    granularity: Granularity::File,
    check,
};

/// Where each line of prose first stands.
type FirstLines<'s> = FxHashMap<&'s str, FirstSeen<'s>>;

#[derive(Clone, Copy)]
struct FirstSeen<'o> {
    canonical: &'o Path,
    document: &'o Document,
    start: usize,
}

fn check(input: &LintInput) -> Vec<Finding> {
    let mut findings = Vec::new();
    // What is certain to have loaded before a folder's files: the start, and each folder on the way
    // to it.
    let mut before = vec![(input.cwd(), FirstLines::default())];
    for file in input.at_start() {
        findings.extend(repeats(input, &before, &file.canonical, &file.document));
        remember(&mut before, file);
    }
    for rule in &input.scoped {
        findings.extend(repeats(input, &before, &rule.canonical, &rule.document));
    }
    for (dir, loaded) in &input.nested {
        before.retain(|(above, _)| dir.starts_with(above));
        before.push((dir, FirstLines::default()));
        for file in &loaded.files {
            findings.extend(repeats(input, &before, &file.canonical, &file.document));
            remember(&mut before, file);
        }
    }
    findings
}

fn remember<'s>(before: &mut [(&Path, FirstLines<'s>)], file: &'s Instructions) {
    let Some((_, said)) = before.last_mut() else {
        return;
    };
    for line in file.document.prose() {
        said.entry(line.text).or_insert(FirstSeen {
            canonical: &file.canonical,
            document: &file.document,
            start: line.start,
        });
    }
}

fn repeats(
    input: &LintInput,
    before: &[(&Path, FirstLines)],
    canonical: &Path,
    document: &Document,
) -> Vec<Finding> {
    let origin = |line: &Line| {
        before
            .iter()
            .find_map(|(_, said)| said.get(line.text))
            .filter(|it| it.canonical != canonical)
    };
    let lines: Vec<_> = document.prose().map(|line| (line, origin(&line))).collect();
    let mut by_origin = BTreeMap::<_, Vec<_>>::new();
    for run in
        lines.chunk_by(|one, next| one.1.map(|it| it.canonical) == next.1.map(|it| it.canonical))
    {
        let length: usize = run.iter().map(|(line, _)| counted_length(line.text)).sum();
        if length >= LINT_TABLE.duplicate_chars
            && let Some(origin) = run[0].1
        {
            by_origin
                .entry(origin.canonical)
                .or_default()
                .extend(run.iter().map(|(line, _)| (*line, *origin)));
        }
    }
    by_origin
        .into_values()
        .map(|lines| finding(input, canonical, &lines))
        .collect()
}

/// The finding for the `lines` of one file that all stand in one earlier file.
fn finding(input: &LintInput, canonical: &Path, lines: &[(Line, FirstSeen)]) -> Finding {
    let (first, origin) = lines[0];
    let tokens = lines.iter().map(|(line, _)| input.count(line.text)).sum();
    let message = format!(
        "this file repeats {} ({} tokens) that {} has loaded already, from its line {}",
        counted(lines.len(), "line"),
        figure(tokens),
        display_path(origin.canonical),
        lines::line_at(&origin.document.raw, origin.start),
    );
    Finding::new(canonical, message, "keep one copy")
        .at(first.span())
        .about(display_path(origin.canonical))
        .costing(tokens)
}

/// The rule under a table's heading, `|---|---|`, is the same in unrelated tables, and so counts
/// for nothing.
fn counted_length(line: &str) -> usize {
    if line.starts_with('|') && line.contains("--") {
        0
    } else {
        line.len()
    }
}
