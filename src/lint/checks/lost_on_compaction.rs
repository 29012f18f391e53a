//! `lost-on-compaction`

use std::cell::LazyCell;

use memchr::memmem;

use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::prose::sentences;
use crate::spec::{LINT_TABLE, Words};
use crate::text::lines::Line;
use crate::text::phrase;

pub(crate) static LINT: Lint = Lint {
    name: "lost-on-compaction",
    severity: Severity::Note,
    summary: "a project-wide always or never in a nested or path-scoped file",
    explanation: "\
A nested CLAUDE.md or a rule with `paths` loads when a matching file is read, and a compaction \
may drop it until the next such read. That suits an instruction about those files. One about \
pushing or committing applies when no file is being read, so it may be absent just then.

Move it to the root CLAUDE.md, which is read again after every compaction. The lint knows English \
wording about git and the whole repository, and passes over a topic that a start file covers. \
`must_survive` guards any other phrase.",
    granularity: Granularity::Line,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let cues = &LINT_TABLE.project_wide;
    let at_start = LazyCell::new(|| {
        input
            .at_start()
            .iter()
            .map(|it| phrase::spaced_words(it.text()))
            .collect::<String>()
    });
    let is_project_wide = |sentence: &str| {
        let words = phrase::spaced_words(sentence);
        let is_unsaid = |topic: &Words| topic.occur_in(&words) && !topic.occur_in(&at_start);
        cues.absolute.occur_in(&words)
            && !cues.local.occur_in(&words)
            && cues.topics.iter().any(is_unsaid)
    };
    let finders: Vec<_> = cues.absolute.0.iter().map(memmem::Finder::new).collect();
    let may_be_absolute = |text: &str| {
        let lower = text.to_ascii_lowercase();
        finders
            .iter()
            .any(|finder| finder.find(lower.as_bytes()).is_some())
    };
    let is_lost =
        |line: &Line| may_be_absolute(line.text) && sentences(line.text).any(is_project_wide);
    let mut findings = Vec::new();
    for (canonical, document) in input
        .on_demand()
        .filter(|(_, document)| may_be_absolute(&document.text))
    {
        findings.extend(document.prose().filter(is_lost).map(|line| {
            let message = "this concerns the whole project, but loads only after a matching read, \
                 and a compaction may drop it";
            Finding::new(canonical, message, "move it to the root CLAUDE.md")
                .at(line.span())
                .about(line.text)
        }));
    }
    findings
}
