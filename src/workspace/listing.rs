//! The skill listing: one entry for each skill, within a budget of characters.

use std::rc::Rc;

use super::{Shown, Skill, Workspace};
use crate::chars;
use crate::piece::{Cause, Form, Piece};
use crate::rules::Kind;
use crate::tokens::Tokens;

/// One skill's line in the listing.
#[derive(Clone, Debug)]
pub struct Listed {
    pub skill: Rc<Skill>,
    pub line: String,
    pub loss: Option<Loss>,
    /// The tokens in which the client says which folder a nested skill is for.
    pub overhead: Tokens,
}

/// What the listing does to a description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// It is cut to the cap of one entry.
    Cut,
    /// The budget has no room for it.
    Dropped,
}

impl Listed {
    pub fn piece(&self) -> Piece {
        let form = if self.loss.is_some() { Form::Truncated } else { Form::Full };
        let piece = Piece::new(Kind::SkillEntry, &self.skill.name, Cause::Startup).at(Some(self.skill.path.clone()));
        piece.with_text(format!("{}\n", self.line)).with_form(form).plus(self.overhead)
    }
}

impl Workspace {
    /// The characters that the whole listing may take.
    pub fn listing_budget(&self) -> usize {
        let share = self.settings.get(&["skillListingBudgetFraction"]).and_then(serde_json::Value::as_f64);
        let share = share.unwrap_or(self.rules.loading.listing.budget_share);
        let usual = self.limits.model_window as f64 * self.rules.model.listing_chars_per_token * share;
        self.settings.number("SLASH_COMMAND_TOOL_CHAR_BUDGET").unwrap_or(usual) as usize
    }

    /// The characters of the bundled skills, less those whose name one of `skills` takes.
    pub fn bundled_chars(&self, skills: &[Rc<Skill>]) -> usize {
        if self.settings.flag("disableBundledSkills") == Some(true) {
            return 0;
        }
        let is_taken = |name: &str| skills.iter().any(|skill| skill.name == name);
        let is_hidden = |name: &str| self.settings.text(&["skillOverrides", name]).is_some_and(|choice| choice != "on");
        let bundled = self.rules.loading.listing.bundled.iter();
        bundled.filter(|(name, _)| !is_taken(name) && !is_hidden(name)).map(|(_, chars)| chars + 1).sum()
    }

    /// Lists `skills` beside `taken` characters of others. The most used get their descriptions first.
    pub fn listing(&self, skills: &[Rc<Skill>], taken: usize) -> Vec<Listed> {
        let shown = skills.iter().filter(|skill| !matches!(skill.shown, Shown::Hidden { .. }));
        let mut entries: Vec<_> = shown.map(|skill| self.whole_entry(skill)).collect();
        let bare = |entry: &Listed| format!("- {}", entry.skill.name);
        let least: usize = entries.iter().map(|entry| chars::len(&bare(entry)) + 1).sum();
        let mut room = (self.listing_budget() + 1).saturating_sub(taken + least);
        let extra = |entry: &Listed| chars::len(&entry.line) - chars::len(&bare(entry));
        if entries.iter().map(extra).sum::<usize>() <= room {
            return entries;
        }
        let mut ranked: Vec<_> = entries.iter_mut().map(|entry| (self.usage(&entry.skill.name), entry)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, entry) in ranked {
            match room.checked_sub(extra(entry)) {
                Some(left) => room = left,
                None => (entry.line, entry.loss) = (bare(entry), Some(Loss::Dropped)),
            }
        }
        entries
    }

    /// The most characters of one description.
    pub fn description_cap(&self) -> usize {
        let set = self.settings.get(&["skillListingMaxDescChars"]).and_then(serde_json::Value::as_f64);
        set.map_or(self.rules.loading.listing.description_chars, |most| most as usize)
    }

    fn whole_entry(&self, skill: &Rc<Skill>) -> Listed {
        let (name, description, cap) = (&skill.name, &skill.description, self.description_cap());
        let other = skill.other_name.as_ref().filter(|_| self.rules.loading.listing.shows_other_name);
        let label = other.map_or_else(|| name.clone(), |other| format!("{name} ({other})"));
        let (line, loss) = match skill.shown {
            Shown::Described if chars::len(description) <= cap => (format!("- {label}: {description}"), None),
            Shown::Described => {
                (format!("- {label}: {}…", chars::prefix(description, cap.saturating_sub(1))), Some(Loss::Cut))
            }
            _ => (format!("- {name}"), None),
        };
        let overhead = if skill.is_nested { self.rules.wording(self.rules.loading.wording.nested_skill) } else { 0 };
        Listed { skill: Rc::clone(skill), line, loss, overhead }
    }

    fn usage(&self, name: &str) -> f64 {
        const DAY_MILLISECONDS: f64 = 86_400_000.0;
        let (usage, rules) = (&self.state()["skillUsage"][name], &self.rules.loading.listing);
        let number = |key: &str| usage[key].as_f64().unwrap_or_default();
        let days = (self.machine.now.as_millisecond() as f64 - number("lastUsedAt")) / DAY_MILLISECONDS;
        number("usageCount") * 0.5_f64.powf(days / rules.usage_half_life_days).max(rules.usage_floor)
    }
}
