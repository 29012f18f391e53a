//! `truncated-skill`

use std::rc::Rc;

use super::cut::Cut;
use super::{About, Finding, Lint, Severity, Survey};
use crate::workspace::{Shown, Skill};

pub static LINT: Lint = Lint {
    name: "truncated-skill",
    severity: Severity::Warning,
    summary: "a skill past the reinjection cap, with the line of the cut and the headings lost",
    explanation: "\
After a compaction Claude Code puts each invoked skill or command back, but only its start. A long task is the one \
that gets compacted, and it goes on without the skill's last steps.

Keep the steps and the constraints above the cut. Move examples and reference material to files beside the skill, and \
name them early. The skill's absolute path counts toward the cap, so in a real checkout the cut falls a few \
characters sooner. A skill with `context: fork` is never put back, and is not reported.",
    about: About::File,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let truncated = |skill: &Rc<Skill>| {
        let cut = skill.cut(&survey.workspace.rules.survival.skills)?;
        let cut =
            Cut { real: &skill.real, saved: (&skill.raw, skill.frontmatter.end + cut), sent: (skill.body(), cut) };
        let lead = format!("a compaction cuts this {}", if skill.is_command { "command" } else { "skill" });
        Some(cut.finding(
            survey,
            &lead,
            "keep the steps above this line, and move reference material to files of its own",
        ))
    };
    let returns = |skill: &&Rc<Skill>| !matches!(skill.shown, Shown::Hidden { off: true, .. });
    survey.skills.iter().filter(returns).filter_map(truncated).collect()
}
