//! `truncated-file`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cut::Cut;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::text::format::figure;
use crate::workspace::instructions::globs;
use crate::workspace::instructions::globs::PatternQuery;
use crate::workspace::{Instructions, Reason, Trigger, Workspace};

pub(crate) static LINT: Lint = Lint {
    name: "truncated-file",
    severity: Severity::Warning,
    summary: "an instruction file that Claude Code cuts when loading it",
    explanation: "\
Files that load at the start are sent whole, unless they are so large that Claude Code skips \
them. A nested CLAUDE.md, a rule with `paths` and their imports are cut at a length that depends \
on the model's window. A very long nested AGENTS.md shrinks to a preview.

Split the file, since the limit holds for each file by itself. A cut that happens only in a \
200,000-token window is a note.",
    granularity: Granularity::File,
    check,
};

const NEXT_STEP: &str = "split it into several files";

fn check(input: &LintInput) -> Vec<Finding> {
    let mut findings = skipped(input);
    let usual = cut_files(input, input.workspace);
    findings.extend(
        usual
            .iter()
            .filter_map(|file| finding(input, file, "Claude Code")),
    );
    if let Some(small) = &input.small {
        let who = format!(
            "in a {}-token window, Claude Code",
            figure(small.limits.model_window)
        );
        let only_there = cut_files(input, small)
            .into_iter()
            .filter(|file| usual.iter().all(|it| it.canonical != file.canonical));
        findings
            .extend(only_there.filter_map(|file| Some(finding(input, &file, &who)?.note_if(true))));
    }
    findings
}

/// The files that a workspace cuts. It is asked only about those that have more bytes than its
/// limit has characters.
fn cut_files(input: &LintInput, workspace: &Workspace) -> Vec<Instructions> {
    let loading = &workspace.spec.loading;
    let limit = loading
        .on_demand_chars(workspace.limits.model_window)
        .unwrap_or(usize::MAX);
    let is_long = |text: &str| text.len() > limit.min(loading.agents_preview.over_chars);
    let dirs = input
        .nested
        .iter()
        .filter(|(_, loaded)| loaded.files.iter().any(|it| is_long(&it.document.text)));
    let in_dirs = dirs.flat_map(|(dir, _)| workspace.in_dir(dir).files);

    let long_rules = input
        .scoped
        .iter()
        .filter(|rule| is_long(&rule.document.text));
    let scopes = long_rules.filter_map(|rule| Some((&rule.base, rule.document.scope.as_ref()?)));
    let queries = scopes.flat_map(|(base, scope)| {
        scope.patterns.iter().map(|it| PatternQuery {
            base,
            lines: &it.lines,
        })
    });
    let matches = globs::first_matches(input.repository.paths(), &queries.collect::<Vec<_>>())
        .unwrap_or_default();
    let touched: BTreeSet<&Path> = matches.into_iter().flatten().collect();
    let by_pattern = touched
        .into_iter()
        .flat_map(|path| workspace.on_touch(path, Trigger::Read).files);
    in_dirs
        .chain(by_pattern)
        .filter(|file| file.cut.is_some())
        .collect()
}

fn finding(input: &LintInput, file: &Instructions, who: &str) -> Option<Finding> {
    let cut = Cut {
        canonical: &file.canonical,
        document: &file.document,
        offset: file.first_lost_offset()?,
    };
    let lost = input.count(&file.document.text[file.cut?..]);
    Some(cut.finding(&format!("{who} cuts this file"), lost, NEXT_STEP))
}

/// An import of such a file is a broken import.
fn skipped(input: &LintInput) -> Vec<Finding> {
    let too_large = input
        .rejections()
        .filter(|it| it.reason == Reason::TooLarge && it.import.is_none());
    let max = input.workspace.spec.loading.max_file_bytes >> 20;
    let finding = |canonical: PathBuf| {
        Finding::new(
            &canonical,
            format!("Claude Code skips this file, as it is over {max} MiB"),
            NEXT_STEP,
        )
    };
    too_large
        .filter_map(|rejection| input.reader().canonicalize(&rejection.path))
        .map(finding)
        .collect()
}
