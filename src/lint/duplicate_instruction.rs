//! `duplicate-instruction`

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::table::TABLE;
use super::text::{self, Line};
use super::{About, Finding, Lint, Severity, Survey};
use crate::chars;
use crate::repository::shown;
use crate::words::{counted, figure};
use crate::workspace::{Document, Instructions};

pub static LINT: Lint = Lint {
    name: "duplicate-instruction",
    severity: Severity::Note,
    summary: "the same passage loaded twice",
    explanation: "\
A passage that stands in two files that load together is paid for twice, and sooner or later one copy is changed \
without the other.

Keep the copy that loads first. There is one finding for each pair of files, at the later copy. Short lines, headings \
and code are not compared, nor are files that need not load together.",
    about: About::File,
    check,
};

/// Where each line of prose first stands.
type Said<'s> = FxHashMap<&'s str, Origin<'s>>;

#[derive(Clone, Copy)]
struct Origin<'o> {
    real: &'o Path,
    document: &'o Document,
    start: usize,
}

fn check(survey: &Survey) -> Vec<Finding> {
    let mut findings = Vec::new();
    // What is certain to have loaded before a folder's files: the start, and each folder on the way to it.
    let mut before = vec![(survey.cwd(), Said::default())];
    for file in survey.at_start() {
        findings.extend(repeats(survey, &before, &file.real, &file.document));
        remember(&mut before, file);
    }
    for rule in &survey.scoped {
        findings.extend(repeats(survey, &before, &rule.real, &rule.document));
    }
    for (folder, loaded) in &survey.nested {
        before.retain(|(above, _)| folder.starts_with(above));
        before.push((folder, Said::default()));
        for file in &loaded.files {
            findings.extend(repeats(survey, &before, &file.real, &file.document));
            remember(&mut before, file);
        }
    }
    findings
}

fn remember<'s>(before: &mut [(&Path, Said<'s>)], file: &'s Instructions) {
    let Some((_, said)) = before.last_mut() else { return };
    for line in text::prose(&file.document) {
        said.entry(line.text).or_insert(Origin { real: &file.real, document: &file.document, start: line.start });
    }
}

fn repeats(survey: &Survey, before: &[(&Path, Said)], real: &Path, document: &Document) -> Vec<Finding> {
    let origin = |line: &Line| before.iter().find_map(|(_, said)| said.get(line.text)).filter(|it| it.real != real);
    let lines: Vec<_> = text::prose(document).map(|line| (line, origin(&line))).collect();
    let mut by_origin = BTreeMap::<_, Vec<_>>::new();
    for run in lines.chunk_by(|one, next| one.1.map(|it| it.real) == next.1.map(|it| it.real)) {
        let letters = |(line, _): &(Line, _)| {
            if line.text.starts_with('|') && line.text.contains("--") { 0 } else { line.text.len() }
        };
        if let Some(origin) = run[0].1.filter(|_| run.iter().map(letters).sum::<usize>() >= TABLE.duplicate_chars) {
            by_origin.entry(origin.real).or_default().extend(run.iter().map(|(line, _)| (*line, *origin)));
        }
    }
    let finding = |lines: Vec<(Line, Origin)>| {
        let (first, origin) = lines[0];
        let tokens = lines.iter().map(|(line, _)| survey.count(line.text)).sum();
        let message = format!(
            "this file repeats {} ({} tokens) that {} has loaded already, from its line {}",
            counted(lines.len(), "line"),
            figure(tokens),
            shown(origin.real),
            chars::line_at(&origin.document.raw, origin.start),
        );
        Finding::new(real, message, "keep one copy").at(first.span()).about(shown(origin.real)).costing(tokens)
    };
    by_origin.into_values().map(finding).collect()
}
