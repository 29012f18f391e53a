//! The skill listing: one entry for each skill, within a budget of characters.

use std::rc::Rc;

use crate::piece::{Cause, Form, Piece};
use crate::spec::Kind;
use crate::text::utf16;
use crate::tokens::Tokens;
use crate::workspace::tools::SKILL_TOOL;
use crate::workspace::{Skill, Visibility, Workspace, tools};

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
        Piece::new(Kind::SkillEntry, &self.skill.name, Cause::Startup)
            .with_path(Some(self.skill.path.clone()))
            .with_text(format!("{}\n", self.line))
            .with_form(self.loss.map_or(Form::Full, |_| Form::Truncated))
            .add_overhead(self.overhead)
    }

    /// The line without a description, which the listing always has room for.
    fn bare_line(&self) -> String {
        format!("- {}", self.skill.name)
    }

    fn description_chars(&self) -> usize {
        utf16::len(&self.line) - utf16::len(&self.bare_line())
    }
}

/// The characters that the whole listing may take.
pub(crate) fn budget(workspace: &Workspace) -> usize {
    let Workspace { spec, settings, .. } = workspace;
    let usual_share = spec.loading.listing.budget_share;
    let window = workspace.limits.model_window as f64 * spec.model.listing_chars_per_token;
    let by_share = window * settings.listing_share().unwrap_or(usual_share);
    settings.listing_chars().unwrap_or(by_share) as usize
}

/// The characters of the bundled skills, less those whose name one of `skills` takes.
pub(crate) fn bundled_chars(workspace: &Workspace, skills: &[Rc<Skill>]) -> usize {
    let Workspace { spec, settings, .. } = workspace;
    if settings.bundled_skills_disabled() || !tools::has(workspace, SKILL_TOOL) {
        return 0;
    }
    let listed = spec.loading.listing.bundled.iter().filter(|(name, _)| {
        let is_taken = skills.iter().any(|skill| skill.name == *name);
        !is_taken && settings.skill_override(name).unwrap_or("on") == "on"
    });
    listed.map(|(_, chars)| chars + 1).sum()
}

/// Lists `skills` beside `taken` characters of others. The most used get their descriptions first.
pub(crate) fn entries(workspace: &Workspace, skills: &[Rc<Skill>], taken: usize) -> Vec<Listed> {
    let mut entries = whole_entries(workspace, skills);
    let bare = entries.iter().map(|it| utf16::len(&it.bare_line()) + 1);
    // Each line counts with its line break, which the last one lacks.
    let mut room = (budget(workspace) + 1).saturating_sub(taken + bare.sum::<usize>());
    // The counts of use lie in a file that can be large, so it is read only where they decide.
    if entries.iter().map(Listed::description_chars).sum::<usize>() <= room {
        return entries;
    }
    let ranked = entries.iter_mut();
    let mut ranked = Vec::from_iter(ranked.map(|it| (usage(workspace, &it.skill.name), it)));
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    // A description that doesn't fit leaves its room to later, shorter ones.
    for (_, entry) in ranked {
        if let Some(left) = room.checked_sub(entry.description_chars()) {
            room = left;
        } else {
            entry.line = entry.bare_line();
            entry.loss = Some(Loss::Dropped);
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
    let usual = workspace.spec.loading.listing.description_chars;
    workspace.settings.description_chars().unwrap_or(usual)
}

fn whole_entries(workspace: &Workspace, skills: &[Rc<Skill>]) -> Vec<Listed> {
    let entries = skills.iter().map(|skill| whole_entry(workspace, skill));
    entries.flatten().collect()
}

fn whole_entry(workspace: &Workspace, skill: &Rc<Skill>) -> Option<Listed> {
    let spec = &workspace.spec;
    let (name, description) = (&skill.name, &skill.description);
    let cap = description_cap(workspace);
    let label = match &skill.other_name {
        Some(other) if spec.loading.listing.shows_other_name => format!("{name} ({other})"),
        _ => name.clone(),
    };
    let (line, loss) = match skill.visibility {
        Visibility::Hidden { .. } => return None,
        Visibility::NameOnly => (format!("- {name}"), None),
        Visibility::Described if utf16::len(description) > cap => {
            let start = utf16::prefix(description, cap.saturating_sub(1));
            (format!("- {label}: {start}…"), Some(Loss::Cut))
        }
        Visibility::Described => (format!("- {label}: {description}"), None),
    };
    let note = spec.wrapper_tokens(spec.loading.wrapper_tokens.nested_skill);
    Some(Listed {
        skill: Rc::clone(skill),
        line,
        loss,
        overhead: if skill.nested_in.is_some() { note } else { 0 },
    })
}

/// How much a skill has been used: its count, which fades with the days since its last use.
fn usage(workspace: &Workspace, name: &str) -> f64 {
    const DAY_MILLISECONDS: f64 = 86_400_000.0;
    let usage = &workspace.state()["skillUsage"][name];
    let caps = &workspace.spec.loading.listing;
    let number = |key: &str| usage[key].as_f64().unwrap_or_default();
    let now = workspace.machine.now.as_millisecond() as f64;
    let days = (now - number("lastUsedAt")) / DAY_MILLISECONDS;
    let faded = 0.5_f64.powf(days / caps.usage_half_life_days);
    number("usageCount") * faded.max(caps.usage_floor)
}
