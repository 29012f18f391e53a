//! `skill-listing-overflow`

use std::rc::Rc;

use crate::files::display_path;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::text::format::{counted, figure, listed};
use crate::text::utf16;
use crate::tokens::Tokens;
use crate::workspace::skills::listing;
use crate::workspace::{Listed, Loss, Revealed, Skill, Visibility, Workspace};

pub(crate) static LINT: Lint = Lint {
    name: "skill-listing-overflow",
    severity: Severity::Warning,
    summary: "descriptions that the listing cuts or drops",
    explanation: "\
Claude chooses a skill by its description in a listing. Each description has a cap, and the whole \
listing has a budget that grows with the window. Past the budget, skills appear as bare names and \
are seldom chosen.

Shorten the longest descriptions, and set `disable-model-invocation: true` on skills that only \
people start. An overflow is reported once, at the longest description. It is a note if it \
happens only in a 200,000-token window, and then only if the repository's own descriptions would \
fill that listing.",
    granularity: Granularity::Session,
    check,
};

/// The room that the names of skills may take in a message.
const NAMES_WIDTH: usize = 60;

fn check(input: &LintInput) -> Vec<Finding> {
    let workspace = input.workspace;
    let skills = input.workspace.skills_given(&Revealed::default());
    let in_small = || {
        let small = input
            .small
            .as_ref()
            .filter(|small| listing::entries(small, &skills, 0).iter().any(is_dropped))?;
        Some(overflow(input, small, &skills)?.note_if(true))
    };
    let cut = input
        .skills
        .iter()
        .filter_map(|skill| cut(workspace, skill));
    cut.chain(overflow(input, workspace, &skills).or_else(in_small))
        .collect()
}

fn is_dropped(entry: &Listed) -> bool {
    entry.loss == Some(Loss::Dropped)
}

fn cut(workspace: &Workspace, skill: &Rc<Skill>) -> Option<Finding> {
    listing::entries(workspace, std::slice::from_ref(skill), 0)
        .pop()
        .filter(|entry| entry.loss == Some(Loss::Cut))?;
    let [cap, length] = [
        listing::description_cap(workspace),
        utf16::len(&skill.description),
    ]
    .map(|it| figure(it as Tokens));
    let message = format!("the listing keeps only {cap} of this description's {length} characters");
    Some(
        at_description(
            skill,
            message,
            "shorten it, and say first when to use the skill",
        )
        .about(display_path(&skill.canonical)),
    )
}

fn overflow(input: &LintInput, workspace: &Workspace, skills: &[Rc<Skill>]) -> Option<Finding> {
    let listing = listing::entries(workspace, skills, listing::bundled_chars(workspace, skills));
    let dropped: Vec<_> = listing
        .iter()
        .filter(|entry| is_dropped(entry))
        .map(|entry| &entry.skill)
        .collect();
    if dropped.is_empty() {
        return None;
    }
    let described = listing
        .iter()
        .map(|entry| &entry.skill)
        .filter(|skill| skill.visibility == Visibility::Described);
    let longest = described
        .rev()
        .max_by_key(|skill| utf16::len(&skill.description))?;
    let message = format!(
        "in a {}-token window, the listing has no room for {} of {} ({}); this one is \
         the longest, at {} characters",
        figure(workspace.limits.model_window),
        dropped.len(),
        counted(listing.len(), "description"),
        listed(
            &dropped
                .iter()
                .map(|skill| skill.name.clone())
                .collect::<Vec<_>>(),
            NAMES_WIDTH
        ),
        figure(utf16::len(&longest.description) as Tokens),
    );
    let next_step = "\
        shorten descriptions, or set `disable-model-invocation: true` on skills that only people \
        start";
    Some(
        at_description(longest, message, next_step)
            .costing(dropped.iter().map(|it| input.count(&it.description)).sum()),
    )
}

fn at_description(skill: &Skill, message: String, next_step: &str) -> Finding {
    let span = skill
        .frontmatter
        .key_line(&skill.raw, "description")
        .unwrap_or_default();
    Finding::new(&skill.canonical, message, next_step).at(span)
}
