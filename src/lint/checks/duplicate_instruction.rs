//! `duplicate-instruction`

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::files::display_path;
use crate::lint::{Finding, Granularity, Lint, LintInput, Severity};
use crate::spec::LINT_TABLE;
use crate::text::format::{counted, figure};
use crate::text::lines::{self, Line};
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

/// A folder, and for each line of prose that it loads, the file and the offset at which that first
/// stands.
type Said<'s> = (&'s Path, FxHashMap<&'s str, (&'s Instructions, usize)>);

fn check(input: &LintInput) -> Vec<Finding> {
    let mut findings = Vec::new();
    // What is certain to have loaded before a folder's files: the start, and each folder on the way
    // to it.
    let mut before = Vec::<Said>::new();
    let nested = input.nested.iter().map(|(dir, it)| (&**dir, &*it.files));
    for (dir, files) in [(input.cwd(), input.at_start())].into_iter().chain(nested) {
        before.retain(|(above, _)| dir.starts_with(above));
        let depth = before.len();
        before.push((dir, FxHashMap::default()));
        for file in files {
            findings.extend(repeats(input, &before, &file.canonical, &file.document));
            let (_, said) = &mut before[depth];
            for line in file.document.prose() {
                said.entry(line.text).or_insert((file, line.start));
            }
        }
    }
    // A rule with `paths` is certain to load with the start, and with nothing else.
    for rule in &input.scoped {
        findings.extend(repeats(
            input,
            &before[..1],
            &rule.canonical,
            &rule.document,
        ));
    }
    findings
}

/// One finding for each earlier file that a document repeats.
fn repeats(input: &LintInput, before: &[Said], path: &Path, document: &Document) -> Vec<Finding> {
    let lines = document.prose().map(|line| {
        let first = before.iter().find_map(|(_, said)| said.get(line.text));
        (line, first.map(|(file, _)| &file.canonical), first)
    });
    let lines: Vec<_> = lines.collect();
    // Short lines count only in a run from the same file.
    let mut by_origin = BTreeMap::new();
    for run in lines.chunk_by(|one, next| one.1 == next.1) {
        let length: usize = run.iter().map(|(line, ..)| counted_length(line.text)).sum();
        if let (_, Some(origin), Some(first)) = run[0]
            && origin != path
            && length >= LINT_TABLE.duplicate_chars
        {
            let (_, copied) = by_origin
                .entry(origin)
                .or_insert((first, Vec::<Line>::new()));
            copied.extend(run.iter().map(|(line, ..)| line));
        }
    }
    let findings = by_origin.into_values().map(|((origin, offset), copied)| {
        let tokens = copied.iter().map(|line| input.count(line.text)).sum();
        let name = display_path(&origin.canonical);
        let message = format!(
            "this file repeats {} ({} tokens) that {name} has loaded already, from its line {}",
            counted(copied.len(), "line"),
            figure(tokens),
            lines::line_at(&origin.document.raw, *offset),
        );
        let finding = Finding::new(path, message, "keep one copy").about(name);
        finding.at(copied[0].span()).costing(tokens)
    });
    findings.collect()
}

/// The rule under a table's heading, `|---|---|`, is the same in unrelated tables, and so counts
/// for nothing.
fn counted_length(line: &str) -> usize {
    let is_rule = line.starts_with('|') && line.contains("--");
    if is_rule { 0 } else { line.len() }
}
