//! `truncated-file`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cut::Cut;
use super::globs::{self, Query};
use super::{About, Finding, Lint, Severity, Survey};
use crate::words::figure;
use crate::workspace::{Instructions, Reason, Trigger, Workspace};

pub static LINT: Lint = Lint {
    name: "truncated-file",
    severity: Severity::Warning,
    summary: "an instruction file that the client cuts when loading it",
    explanation: "\
Files that load at the start are sent whole, unless they are so large that Claude Code skips them. A nested \
CLAUDE.md, a rule with `paths` and their imports are cut at a length that depends on the model's window. A very long \
nested AGENTS.md shrinks to a preview.

Split the file, since the limit holds for each file by itself. A cut that happens only in a 200,000-token window is a \
note.",
    about: About::File,
    check,
};

const NEXT_STEP: &str = "split it into several files";

fn check(survey: &Survey) -> Vec<Finding> {
    let mut findings = skipped(survey);
    let usual = cut_files(survey, &survey.workspace);
    findings.extend(usual.iter().filter_map(|file| finding(survey, file, "Claude Code")));
    if let Some(small) = &survey.small {
        let who = format!("in a {}-token window, Claude Code", figure(small.limits.model_window));
        let only_there =
            cut_files(survey, small).into_iter().filter(|file| usual.iter().all(|it| it.real != file.real));
        findings.extend(only_there.filter_map(|file| Some(finding(survey, &file, &who)?.note_if(true))));
    }
    findings
}

/// The files that a workspace cuts. It is asked only about those that have more bytes than its limit has characters.
fn cut_files(survey: &Survey, workspace: &Workspace) -> Vec<Instructions> {
    let rules = &workspace.rules.loading;
    let limit = rules.on_demand_chars(workspace.limits.model_window).unwrap_or(usize::MAX);
    let is_long = |text: &str| text.len() > limit.min(rules.agents_preview.over_chars);
    let folders = survey.nested.iter().filter(|(_, loaded)| loaded.files.iter().any(|it| is_long(&it.document.text)));
    let in_folders = folders.flat_map(|(folder, _)| workspace.in_folder(folder).files);

    let long_rules = survey.scoped.iter().filter(|rule| is_long(&rule.document.text));
    let scopes = long_rules.filter_map(|rule| Some((&rule.base, rule.document.scope.as_ref()?)));
    let queries = scopes.flat_map(|(base, scope)| scope.patterns.iter().map(|it| Query { base, lines: &it.lines }));
    let witnesses = globs::witnesses(survey.repository.paths(), &queries.collect::<Vec<_>>()).unwrap_or_default();
    let touched: BTreeSet<&Path> = witnesses.into_iter().flatten().collect();
    let by_pattern = touched.into_iter().flat_map(|path| workspace.on_touch(path, Trigger::Read).files);
    in_folders.chain(by_pattern).filter(|file| file.cut.is_some()).collect()
}

fn finding(survey: &Survey, file: &Instructions, who: &str) -> Option<Finding> {
    let (document, cut) = (&file.document, file.cut?);
    let cut = Cut { real: &file.real, saved: (&document.raw, document.raw_offset(cut)), sent: (&document.text, cut) };
    Some(cut.finding(survey, &format!("{who} cuts this file"), NEXT_STEP))
}

/// An import of such a file is a broken import.
fn skipped(survey: &Survey) -> Vec<Finding> {
    let too_large = survey.rejections().filter(|it| it.reason == Reason::TooLarge && it.import.is_none());
    let most = survey.workspace.rules.loading.largest_file_bytes >> 20;
    let finding = |real: PathBuf| {
        Finding::new(&real, format!("Claude Code skips this file, as it is over {most} MiB"), NEXT_STEP)
    };
    too_large.filter_map(|rejection| survey.reader().real(&rejection.path)).map(finding).collect()
}
