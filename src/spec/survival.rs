//! The survival table. `rules/survival.yaml` explains each field.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Fate, Kind};
use crate::text::utf16;
use crate::tokens::Tokens;

/// What a compaction does, for one client version.
#[derive(Clone, Debug, Deserialize)]
pub struct Survival {
    pub fates: BTreeMap<Kind, Fate>,
    pub keeps_last_response: bool,
    pub restart_reveals_skills: bool,
    pub drops_withdrawn_tools: bool,
    pub files: FileSlots,
    pub skills: SkillCaps,
    pub task_list_after: usize,
    pub wrapper_tokens: SurvivalWrappers,
}

impl Survival {
    /// The fate of a kind of item that wins no slot and is not among the kept messages.
    pub fn fate(&self, kind: Kind) -> Fate {
        self.fates.get(&kind).copied().unwrap_or(Fate::Summarized)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct FileSlots {
    pub slots: usize,
    pub small_files_return: bool,
    pub large_tokens: Tokens,
    pub uncounted_chars: usize,
    pub uncounted_chars_by_extension: BTreeMap<String, usize>,
    pub nested_as_instructions_chars: Option<usize>,
    pub restores_what_kept_holds: bool,
    pub nested_path_loads_again: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct SkillCaps {
    pub chars_per_token: usize,
    pub each_tokens: usize,
    pub total_tokens: usize,
    pub cut_chars: usize,
}

impl SkillCaps {
    /// The client measures skills by characters, not by their real tokens.
    pub fn size(&self, text: &str) -> usize {
        (utf16::len(text) + self.chars_per_token / 2) / self.chars_per_token
    }

    /// Where a compaction cuts a skill's text, if it is over the cap.
    pub fn cut(&self, text: &str) -> Option<usize> {
        (self.size(text) > self.each_tokens).then(|| utf16::prefix(text, self.cut_chars).len())
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct SurvivalWrappers {
    pub summary: Tokens,
    pub command: Tokens,
    pub file: Tokens,
    pub path: Tokens,
    pub skills: Tokens,
    pub skill: Tokens,
    pub skill_cut: Tokens,
    pub skills_lost: Tokens,
    pub schemas_lost: Tokens,
    pub plan: Tokens,
    pub task: Tokens,
    pub task_list: Tokens,
}
