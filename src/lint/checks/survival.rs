//! The lints on instructions that may be gone after a compaction.

use std::cell::LazyCell;
use std::path::Path;

use memchr::memmem::Finder;
use regex::Regex;

use crate::config;
use crate::files::{ROOT, display_path};
use crate::lint::{Finding, Granularity, Lint, LintInput, Severity};
use crate::prose::sentences;
use crate::spec::LINT_TABLE;
use crate::text::phrase::{has_whole, pattern, spaced_words};

pub(crate) static LOST_ON_COMPACTION: Lint = Lint {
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
    check: lost_on_compaction,
};

pub(crate) static MUST_SURVIVE: Lint = Lint {
    name: "must-survive",
    severity: Severity::Error,
    summary: "a phrase from `must_survive` that isn't certain to be in the next window",
    explanation: "\
`must_survive` in `.ctxplan.yaml` lists phrases that Claude has to see at all times. Only what \
loads at the start is certain to return after a compaction. Nested files, rules with `paths` and \
skills may not, and comments and frontmatter are never sent.

Put the phrase in the root CLAUDE.md, in one of its imports or in a rule without `paths`. Case, \
line breaks and emphasis don't count, and the phrase has to stand as whole words.",
    granularity: Granularity::Line,
    check: must_survive,
};

fn lost_on_compaction(input: &LintInput) -> Vec<Finding> {
    let cues = &LINT_TABLE.project_wide;
    let at_start = input
        .at_start()
        .iter()
        .map(|file| spaced_words(file.text()));
    let at_start = LazyCell::new(|| at_start.collect::<String>());
    let is_project_wide = |sentence: &str| {
        let words = spaced_words(sentence);
        let mut topics = cues.topics.iter();
        // A topic that a start file speaks of is taken to be covered there.
        cues.absolute.occur_in(&words)
            && !cues.local.occur_in(&words)
            && topics.any(|topic| topic.occur_in(&words) && !topic.occur_in(&at_start))
    };
    // Most files and lines have no such word, and this spares cutting them into sentences.
    let finders: Vec<_> = cues.absolute.0.iter().map(Finder::new).collect();
    let may_be_absolute = |text: &str| {
        let lower = text.to_ascii_lowercase();
        finders.iter().any(|it| it.find(lower.as_bytes()).is_some())
    };
    let message = "this concerns the whole project, but loads only after a matching read, and a \
        compaction may drop it";
    let mut findings = Vec::new();
    for (path, document) in input.on_demand().filter(|it| may_be_absolute(&it.1.text)) {
        for line in document.prose() {
            if may_be_absolute(line.text) && sentences(line.text).any(is_project_wide) {
                let finding = Finding::new(path, message, "move it to the root CLAUDE.md");
                findings.push(finding.at(line.span()).about(line.text));
            }
        }
    }
    findings
}

fn must_survive(input: &LintInput) -> Vec<Finding> {
    let survival = &input.workspace.spec.survival;
    let items = input.window.items.iter();
    let lasting = items.filter(|item| survival.fate(item.kind).lasts());
    let path = Path::new(ROOT).join(config::FILE_NAME);
    let findings = input.config.must_survive.iter().filter_map(|phrase| {
        let wanted = pattern(phrase)?;
        if lasting.clone().any(|item| has_whole(item.text(), &wanted)) {
            return None;
        }
        let place = whereabouts(input, &wanted);
        let message = format!("\"{phrase}\" may be gone after a compaction: {place}");
        // The phrase has no place among the instructions, so the finding stands at the setting.
        let at = input.reader().text(&path).and_then(|it| it.find(phrase));
        let span = at.map_or(0..0, |at| at..at + phrase.len());
        let next_step = "put it in the root CLAUDE.md, or in a rule without `paths`";
        Some(
            Finding::new(&path, message, next_step)
                .at(span)
                .about(phrase),
        )
    });
    findings.collect()
}

/// Where a phrase stands that no lasting file has.
fn whereabouts(input: &LintInput, phrase: &Regex) -> String {
    let has = |text: &str| has_whole(text, phrase);
    let (path, why) = if let Some((path, _)) = input.on_demand().find(|(_, it)| has(&it.text)) {
        (path, "which loads only after a matching read")
    } else if let Some(skill) = input.skills.iter().find(|skill| has(skill.body())) {
        (&*skill.canonical, "which loads only when it is invoked")
    } else if let Some((path, _)) = input.documents().find(|(_, it)| has(&it.raw)) {
        (path, "in a part that is never sent")
    } else {
        return "no file that loads has it".to_owned();
    };
    format!("it is in {}, {why}", display_path(path))
}
