//! `truncated-skill`

use super::cut::Cut;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::workspace::{Skill, Visibility};

pub(crate) static LINT: Lint = Lint {
    name: "truncated-skill",
    severity: Severity::Warning,
    summary: "a skill past the reinjection cap, with the line of the cut and the headings lost",
    explanation: "\
After a compaction Claude Code puts each invoked skill or command back, but only its start. A \
long task is the one that gets compacted, and it goes on without the skill's last steps.

Keep the steps and the constraints above the cut. Move examples and reference material to files \
beside the skill, and name them early. The skill's absolute path counts toward the cap, so in a \
real checkout the cut falls a few characters sooner. A skill with `context: fork` is never put \
back, and is not reported.",
    granularity: Granularity::File,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let usable = input
        .skills
        .iter()
        .filter(|skill| !matches!(skill.visibility, Visibility::Hidden { off: true, .. }));
    usable.filter_map(|skill| truncated(input, skill)).collect()
}

fn truncated(input: &LintInput, skill: &Skill) -> Option<Finding> {
    let offset = skill.first_lost_offset(&input.workspace.spec.survival.skills)?;
    let (canonical, document) = input.open(&skill.canonical)?;
    let lead = format!(
        "a compaction cuts this {}",
        if skill.is_command { "command" } else { "skill" }
    );
    let next_step =
        "keep the steps above this line, and move reference material to files of its own";
    Some(
        Cut {
            canonical: &canonical,
            document: &document,
            offset,
        }
        .finding(&lead, input.count(&skill.raw[offset..]), next_step),
    )
}
