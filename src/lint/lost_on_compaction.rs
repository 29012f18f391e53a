//! `lost-on-compaction`

use std::cell::LazyCell;

use memchr::memmem;

use super::table::{TABLE, Words};
use super::text::{self, Line};
use super::{About, Finding, Lint, Severity, Survey};
use crate::prose::sentences;

pub static LINT: Lint = Lint {
    name: "lost-on-compaction",
    severity: Severity::Note,
    summary: "a project-wide always or never in a nested or path-scoped file",
    explanation: "\
A nested CLAUDE.md or a rule with `paths` loads when a matching file is read, and a compaction may drop it until the \
next such read. That suits an instruction about those files. One about pushing or committing applies when no file is \
being read, so it may be absent just then.

Move it to the root CLAUDE.md, which is read again after every compaction. The lint knows English wording about git \
and the whole repository, and passes over a topic that a start file covers. `must_survive` guards any other phrase.",
    about: About::Line,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let cues = &TABLE.project_wide;
    let at_start =
        LazyCell::new(|| survey.at_start().iter().map(|it| text::spaced_words(it.text())).collect::<String>());
    let is_project_wide = |sentence: &str| {
        let words = text::spaced_words(sentence);
        let is_unsaid = |topic: &Words| topic.occur_in(&words) && !topic.occur_in(&at_start);
        cues.absolute.occur_in(&words) && !cues.local.occur_in(&words) && cues.topics.iter().any(is_unsaid)
    };
    let finders: Vec<_> = cues.absolute.0.iter().map(memmem::Finder::new).collect();
    let may_be_absolute = |text: &str| {
        let lower = text.to_ascii_lowercase();
        finders.iter().any(|finder| finder.find(lower.as_bytes()).is_some())
    };
    let is_lost = |line: &Line| may_be_absolute(line.text) && sentences(line.text).any(is_project_wide);
    let mut findings = Vec::new();
    for (real, document) in survey.on_demand().filter(|(_, document)| may_be_absolute(&document.text)) {
        findings.extend(text::prose(document).filter(is_lost).map(|line| {
            let message =
                "this concerns the whole project, but loads only after a matching read, and a compaction may drop it";
            Finding::new(real, message, "move it to the root CLAUDE.md").at(line.span()).about(line.text)
        }));
    }
    findings
}
