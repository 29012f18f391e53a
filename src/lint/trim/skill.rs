//! The description by which a suggested skill is chosen, and the text that can't stand in a skill's
//! own file.

use std::sync::LazyLock;

use regex::Regex;

use super::section::SectionTree;
use crate::lint::input::LintInput;
use crate::text::{format, lines, utf16};
use crate::workspace::skills::invocation;

/// Every session pays for a description, so it is short.
const MAX_SUBJECTS_WIDTH: usize = 170;
/// The room in a skill for the path that the client adds.
const SLACK_CHARS: usize = 1000;
pub(super) const REFERENCE_FILE: &str = "reference.md";

/// What the client would run or fill in, if it stood in a skill's own file: `` !`ls` ``, a fence
/// that opens with `!`, `$1`, `$ARGUMENTS` and `${CLAUDE_SKILL_DIR}`.
static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|\s)!`|```!|\$[0-9]|\$ARGUMENTS|\$\{CLAUDE_").expect("the pattern is valid")
});

/// Says when to use the skill, by headings alone. A sentence that is taken out of its text may
/// mislead.
pub(super) fn description(part: &SectionTree, parent: Option<&SectionTree>) -> String {
    let title = |part: &SectionTree| {
        let title = lines::unmarked(&part.title).trim_end_matches(['.', ':']);
        format::cut(title, MAX_SUBJECTS_WIDTH)
    };
    let within = parent.map(|parent| format!(" ({})", title(parent)));
    let subjects: Vec<_> = part.children.iter().map(title).collect();
    let covers = (subjects.len() > 1).then(|| {
        let subjects = format::listed(&subjects, MAX_SUBJECTS_WIDTH);
        format!(" It covers {subjects}.")
    });
    format!(
        "Use when the task involves: {}{}.{}",
        title(part),
        within.unwrap_or_default(),
        covers.unwrap_or_default()
    )
}

/// Whether a text must lie beside the skill, to be read: the client would act on it, or a
/// compaction would cut it.
pub(super) fn needs_reference(input: &LintInput, text: &str) -> bool {
    let attaches_a_file = || {
        let mentions = invocation::mentions(input.workspace, text);
        mentions.iter().any(|it| input.reader().is_file(&it.path))
    };
    utf16::len(text) + SLACK_CHARS > input.workspace.spec.survival.skills.cut_chars
        || ACTIVE.is_match(text)
        || (text.contains('@') && attaches_a_file())
}
