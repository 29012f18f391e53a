//! The skill listing: one entry for each skill, within a budget of characters.

use std::rc::Rc;

use crate::piece::{Cause, Form, Piece};
use crate::spec::Kind;
use crate::text::utf16;
use crate::tokens::Tokens;
use crate::workspace::tools::{self, SKILL_TOOL};
use crate::workspace::{Skill, Visibility, Workspace};

/// One skill's line in the listing.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub skill: Rc<Skill>,
    pub line: String,
    pub loss: Option<Loss>,
    /// The tokens in which the client says which folder a nested skill is for.
    pub overhead: Tokens,
}

/// What the listing does to a description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// It is cut to the cap of one entry.
    Cut,
    /// The budget has no room for it.
    Dropped,
}

impl Listed {
    pub(crate) fn piece(&self) -> Piece {
        let form = if self.loss.is_some() {
            Form::Truncated
        } else {
            Form::Full
        };
        let piece = Piece::new(Kind::SkillEntry, &self.skill.name, Cause::Startup)
            .with_path(Some(self.skill.path.clone()));
        piece
            .with_text(format!("{}\n", self.line))
            .with_form(form)
            .add_overhead(self.overhead)
    }
}

/// The characters that the whole listing may take.
pub(crate) fn budget(workspace: &Workspace) -> usize {
    let share = workspace
        .settings
        .listing_share()
        .unwrap_or(workspace.spec.loading.listing.budget_share);
    let usual =
        workspace.limits.model_window as f64 * workspace.spec.model.listing_chars_per_token * share;
    workspace.settings.listing_chars().unwrap_or(usual) as usize
}

/// The characters of the bundled skills, less those whose name one of `skills` takes.
pub(crate) fn bundled_chars(workspace: &Workspace, skills: &[Rc<Skill>]) -> usize {
    if workspace.settings.bundled_skills_disabled() || !tools::has(workspace, SKILL_TOOL) {
        return 0;
    }
    let is_taken = |name: &str| skills.iter().any(|skill| skill.name == name);
    let is_hidden = |name: &str| {
        workspace
            .settings
            .skill_override(name)
            .is_some_and(|choice| choice != "on")
    };
    let bundled = workspace.spec.loading.listing.bundled.iter();
    bundled
        .filter(|(name, _)| !is_taken(name) && !is_hidden(name))
        .map(|(_, chars)| chars + 1)
        .sum()
}

/// Lists `skills` beside `taken` characters of others. The most used get their descriptions first.
pub(crate) fn entries(workspace: &Workspace, skills: &[Rc<Skill>], taken: usize) -> Vec<Listed> {
    let mut entries = whole_entries(workspace, skills);
    let bare = |entry: &Listed| format!("- {}", entry.skill.name);
    let min: usize = entries
        .iter()
        .map(|entry| utf16::len(&bare(entry)) + 1)
        .sum();
    let mut room = (budget(workspace) + 1).saturating_sub(taken + min);
    let extra = |entry: &Listed| utf16::len(&entry.line) - utf16::len(&bare(entry));
    if entries.iter().map(extra).sum::<usize>() <= room {
        return entries;
    }
    let mut ranked: Vec<_> = entries
        .iter_mut()
        .map(|entry| (usage(workspace, &entry.skill.name), entry))
        .collect();
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (_, entry) in ranked {
        match room.checked_sub(extra(entry)) {
            Some(left) => room = left,
            None => {
                entry.line = bare(entry);
                entry.loss = Some(Loss::Dropped);
            }
        }
    }
    entries
}

/// The characters that are left once `skills` are listed whole beside `taken` characters of others.
pub(crate) fn room(workspace: &Workspace, skills: &[Rc<Skill>], taken: usize) -> usize {
    let lines = whole_entries(workspace, skills).into_iter();
    let listed: usize = lines.map(|entry| utf16::len(&entry.line) + 1).sum();
    (budget(workspace) + 1).saturating_sub(taken + listed)
}

/// The most characters of one description.
pub(crate) fn description_cap(workspace: &Workspace) -> usize {
    workspace
        .settings
        .description_chars()
        .unwrap_or(workspace.spec.loading.listing.description_chars)
}

fn whole_entries(workspace: &Workspace, skills: &[Rc<Skill>]) -> Vec<Listed> {
    let shown = skills
        .iter()
        .filter(|skill| !matches!(skill.visibility, Visibility::Hidden { .. }));
    shown.map(|skill| whole_entry(workspace, skill)).collect()
}

fn whole_entry(workspace: &Workspace, skill: &Rc<Skill>) -> Listed {
    let name = &skill.name;
    let description = &skill.description;
    let cap = description_cap(workspace);
    let label = match &skill.other_name {
        Some(other) if workspace.spec.loading.listing.shows_other_name => {
            format!("{name} ({other})")
        }
        _ => name.clone(),
    };
    let (line, loss) = match skill.visibility {
        Visibility::Described if utf16::len(description) <= cap => {
            (format!("- {label}: {description}"), None)
        }
        Visibility::Described => (
            format!(
                "- {label}: {}…",
                utf16::prefix(description, cap.saturating_sub(1))
            ),
            Some(Loss::Cut),
        ),
        _ => (format!("- {name}"), None),
    };
    let overhead = if skill.nested_in.is_some() {
        workspace
            .spec
            .wrapper_tokens(workspace.spec.loading.wrapper_tokens.nested_skill)
    } else {
        0
    };
    Listed {
        skill: Rc::clone(skill),
        line,
        loss,
        overhead,
    }
}

/// How much a skill has been used: its count, which fades with the days since its last use.
fn usage(workspace: &Workspace, name: &str) -> f64 {
    const DAY_MILLISECONDS: f64 = 86_400_000.0;
    let usage = &workspace.state()["skillUsage"][name];
    let caps = &workspace.spec.loading.listing;
    let number = |key: &str| usage[key].as_f64().unwrap_or_default();
    let days =
        (workspace.machine.now.as_millisecond() as f64 - number("lastUsedAt")) / DAY_MILLISECONDS;
    number("usageCount")
        * 0.5_f64
            .powf(days / caps.usage_half_life_days)
            .max(caps.usage_floor)
}
