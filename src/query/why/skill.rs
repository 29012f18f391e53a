//! The answer for a skill or command.

use std::path::Path;

use super::inquiry::{Inquiry, move_up};
use super::waiting::Awaited;
use super::{Answer, Obstacle, Place, Slug, Subject, chain, remedy};
use crate::piece::Piece;
use crate::spec::{Fate, Kind};
use crate::text::format::counted;
use crate::window::total;
use crate::workspace::skills::listing;
use crate::workspace::tools::{AGENT_TOOLS_KEY, DENY_KEY};
use crate::workspace::{FileRole, Loss, Reason, SKILL_OVERRIDES_KEY, Skill, Visibility};

pub(super) fn named(inquiry: &Inquiry, name: &str) -> Option<Answer> {
    if let Some(skill) = inquiry.skills().find(|skill| skill.answers_to(name)) {
        return Some(answer(inquiry, &skill.name, Some(skill)));
    }
    // A bundled skill has no file, and neither has one whose project isn't here.
    let items = inquiry.items(|item| matches!(item.kind, Kind::Skill | Kind::SkillEntry));
    if items.iter().any(|item| item.name == name) {
        return Some(answer(inquiry, name, None));
    }
    // A plugin's skill also answers to its name without the plugin's.
    let suffix = format!(":{name}");
    find(inquiry, |it| {
        it.answers_to(name) || it.name.ends_with(&suffix)
    })
}

pub(super) fn at(inquiry: &Inquiry, path: &Path) -> Option<Answer> {
    let canonical = inquiry.workspace.reader.canonicalize(path)?;
    find(inquiry, |skill| skill.canonical == canonical)
}

/// The answer for the first skill that `fits`, among those that the session can use and then the
/// others.
fn find(inquiry: &Inquiry, fits: impl Fn(&Skill) -> bool) -> Option<Answer> {
    if let Some(skill) = inquiry.skills().find(|skill| fits(skill)) {
        return Some(answer(inquiry, &skill.name, Some(skill)));
    }
    let (skill, reason) = inquiry.blocked_skills().find(|(skill, _)| fits(skill))?;
    let mut text = Place::from(inquiry.rejected(&reason));
    text.path = Some(skill.path);
    // One remedy serves both.
    let mut entry = text.clone();
    entry.remedy = None;
    Some(Answer::new(Subject::Skill(skill.name), vec![text, entry]))
}

/// A skill stands in two places: its body, once it has run, and its entry in the listing.
fn answer(inquiry: &Inquiry, name: &str, on_disk: Option<&Skill>) -> Answer {
    let places = vec![body(inquiry, name, on_disk), entry(inquiry, name, on_disk)];
    Answer::new(Subject::Skill(name.to_owned()), places)
}

/// The line from which a compaction cuts a skill: as it was invoked, or else as it is on disk.
pub(super) fn cut_line(inquiry: &Inquiry, name: &str, on_disk: Option<&Skill>) -> Option<usize> {
    let caps = &inquiry.session.spec().survival.skills;
    let mut invoked = inquiry.forecast.restoration.skills.iter();
    let line = invoked
        .find(|it| it.name == name)
        .and_then(|it| it.cut_line);
    line.or_else(|| on_disk?.cut_line(&on_disk?.text(), caps))
}

pub(super) fn body(inquiry: &Inquiry, name: &str, on_disk: Option<&Skill>) -> Place {
    let is_body = |piece: &Piece| piece.kind == Kind::Skill && piece.name == name;
    let items = inquiry.items(is_body);
    let mut found = Place::default();
    // Invoking a skill again may add only a short note, so the largest item is its text.
    if let Some(item) = items.iter().max_by_key(|item| item.tokens) {
        found = chain::place(inquiry, item);
        found.tokens = total(items);
    } else {
        let never = if on_disk.is_some_and(Skill::forks) {
            Obstacle::new(
                Slug::Forks,
                "runs in a subagent, which returns only its result.",
            )
        } else {
            let text = "A skill's text loads only when it is invoked, and it hasn't been.";
            Obstacle::new(Slug::NotInvoked, text)
        };
        found.obstacles = vec![inquiry.compacted(is_body).unwrap_or(never)];
        found.tokens = on_disk.map_or(0, |skill| inquiry.session.spec().count(&skill.text()));
    }
    found.path = on_disk.map(|skill| skill.path.clone());
    found.cut_line = cut_line(inquiry, name, on_disk);
    if found.fate == Some(Fate::Truncated) || (found.fate.is_none() && found.cut_line.is_some()) {
        found.remedy = Some(move_up(found.cut_line));
    }
    if let Some(skill) = on_disk {
        // Broken frontmatter costs the entry, and leaves the text whole.
        found.add_fault(inquiry.wrong_encoding(&skill.path, &skill.raw));
        found.add_fault(inquiry.text_link(&skill.path));
    }
    found
}

pub(super) fn entry(inquiry: &Inquiry, name: &str, on_disk: Option<&Skill>) -> Place {
    let is_entry = |piece: &Piece| piece.kind == Kind::SkillEntry && piece.name == name;
    let item = inquiry.items(is_entry).pop();
    let mut found = item.map_or(Place::default(), |item| chain::place(inquiry, item));
    found.path = on_disk.map(|skill| skill.path.clone());
    // Looking into earlier windows replays them, so it is done only for what is absent.
    let compacted = item
        .is_none()
        .then(|| inquiry.compacted(is_entry))
        .flatten();
    found.obstacles = match on_disk {
        Some(skill) => {
            let mut obstacles = unlisted(inquiry, skill, item.is_some(), compacted);
            // A wrong encoding is told of once, with the skill's text.
            let fault = inquiry.fault_in(&skill.path, FileRole::Skill);
            obstacles.extend(fault.filter(|fault| fault.slug != Slug::WrongEncoding));
            obstacles
        }
        None => Vec::from_iter(compacted),
    };
    found.remedy = found.obstacles.first().and_then(|it| it.remedy.clone());
    found
}

/// What keeps a skill, or its description, out of the listing.
fn unlisted(
    inquiry: &Inquiry,
    skill: &Skill,
    is_in_window: bool,
    compacted: Option<Obstacle>,
) -> Vec<Obstacle> {
    let workspace = inquiry.workspace;
    if let Visibility::Hidden { by, .. } = skill.visibility {
        return vec![hidden(by)];
    }
    let skills = workspace.skills_given(&inquiry.session.revealed());
    let bundled = listing::bundled_chars(workspace, &skills);
    let entries = listing::entries(workspace, &skills, bundled);
    let Some(listed) = entries
        .iter()
        .find(|it| it.skill.canonical == skill.canonical)
    else {
        return unrevealed(inquiry, skill);
    };
    let obstacle = match (listed.loss, compacted) {
        (_, Some(compacted)) => compacted
            .undone_by("Invoke it by name, or update Claude Code, which now lists skills again."),
        _ if !is_in_window => {
            Obstacle::newer().undone_by(remedy::reload(inquiry, Kind::SkillEntry))
        }
        (Some(Loss::Cut), _) => {
            let cap = counted(listing::description_cap(workspace), "character");
            Obstacle::new(Slug::Squeezed, format!("Its description is cut at {cap}."))
                .undone_by("Shorten the description.")
        }
        (Some(Loss::Dropped), _) => {
            let budget = counted(listing::budget(workspace), "character");
            let text = format!("Only its name is shown, as the listing is over its {budget}.");
            let key = workspace.settings.listing_budget_by();
            Obstacle::new(Slug::Squeezed, text)
                .undone_by(format!("Shorten the descriptions, or raise {key}."))
        }
        (None, _) => return Vec::new(),
    };
    vec![obstacle]
}

/// A skill that is listed only after a read in its folder, or of a file that its `paths` match.
fn unrevealed(inquiry: &Inquiry, skill: &Skill) -> Vec<Obstacle> {
    let (waits, awaited) = if let Some(dir) = &skill.nested_in {
        let remedy = "Move it to the project's own .claude/skills.";
        (inquiry.untouched(dir).undone_by(remedy), Awaited::In(dir))
    } else if let Some(scope) = &skill.scope {
        let cwd = inquiry.session.cwd();
        let reason = Reason::Waiting {
            base: cwd.to_owned(),
            patterns: scope.written(),
        };
        (
            inquiry.rejected(&reason),
            Awaited::Matching(scope.clone(), cwd),
        )
    } else {
        return Vec::new();
    };
    [vec![waits], awaited.obstacles(inquiry)].concat()
}

/// `key` takes a skill out of the listing.
fn hidden(key: &str) -> Obstacle {
    let text = match key {
        "description" => "A plugin's skill is listed only if it has a description.",
        AGENT_TOOLS_KEY => "This agent lacks the tool that runs it.",
        _ => &format!("`{key}` hides it from Claude."),
    };
    Obstacle::new(Slug::Hidden, text).undone_by(match key {
        "description" => "Give it a description.".to_owned(),
        AGENT_TOOLS_KEY => "Add the tool that runs it to the agent's `tools`.".to_owned(),
        DENY_KEY => format!("Take the tool that runs it out of `{key}`."),
        SKILL_OVERRIDES_KEY => {
            format!("Take it out of `{key}`, if Claude should invoke it by itself.")
        }
        _ => format!("Remove `{key}`, if Claude should invoke it by itself."),
    })
}
