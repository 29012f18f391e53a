//! Everything that is in the window before the user types, as pieces.

use super::{Level, Listed, Revealed, Workspace};
use crate::piece::{Cause, Piece};
use crate::rules::{Kind, Rules};
use crate::tokens::Tokens;

impl Workspace {
    /// A new session's first request, without its prompt.
    pub fn startup(&self) -> Vec<Piece> {
        let (overhead, changes) = (self.rules.model.overhead, self.rules.model.overhead_changes);
        let skills = self.skills_given(&Revealed::default());
        let all_bundled: usize = self.rules.loading.listing.bundled.iter().map(|(_, chars)| chars + 1).sum();
        let bundled = overhead.skills * self.bundled_chars(&skills) as Tokens / all_bundled as Tokens;
        let searches = self.settings.switch("ENABLE_TOOL_SEARCH").unwrap_or_else(|| {
            self.settings.variable("ENABLE_TOOL_SEARCH").is_some() || !self.settings.behind_gateway()
        });
        let change = |applies: bool, figure| if applies { self.rules.wording(figure) } else { 0 };
        let [system, tools] = base(&self.rules);
        let built_in = |kind, name, tokens| Piece::new(kind, name, Cause::BuiltIn).plus(tokens);
        let mut pieces = vec![
            system.plus(change(self.memory_turned_off().is_some(), changes.without_memory)),
            tools
                .plus(change(!searches, changes.without_tool_search))
                .plus(change(self.settings.flag("disableBundledSkills") == Some(true), changes.without_bundled_skills)),
            built_in(Kind::ToolNames, "names of deferred tools", if searches { overhead.tool_names } else { 0 }),
            built_in(Kind::SkillEntry, "bundled skills", bundled),
            built_in(Kind::AgentEntry, "built-in agents", overhead.agents),
            built_in(Kind::Environment, "environment", overhead.environment),
        ];
        pieces.retain(|piece| piece.overhead > 0);
        let appended = self.project.appended_prompt.as_ref();
        pieces.extend(
            appended.map(|text| Piece::new(Kind::SystemPrompt, "appended prompt", Cause::Startup).with_text(text)),
        );
        pieces.extend(self.output_style());
        pieces.extend(self.start_files());
        pieces.extend(self.skill_entries(&Revealed::default()));
        pieces.extend(self.agent_entries());
        pieces
    }

    /// The instruction files of the start and the memory index, as they are on disk now.
    pub fn start_files(&self) -> Vec<Piece> {
        let (rules, wording) = (&self.rules, self.rules.loading.wording);
        let policy = self.settings.all(&["claudeMd"]).find(|(layer, _)| layer.level == Level::Managed);
        let policy = policy.filter(|_| self.instructions_turned_off().is_none()).and_then(|(layer, text)| {
            let piece = Piece::file(Kind::Instructions, &layer.path, Cause::Startup).with_text(text.as_str()?);
            Some(piece.plus(rules.wording(wording.heading)))
        });
        let files = self.at_start().files.iter().map(|file| file.piece(rules));
        let mut pieces: Vec<_> = policy.into_iter().chain(files).chain(self.memory_piece()).collect();
        if let Some(first) = pieces.first_mut() {
            first.overhead += rules.wording(wording.preamble);
        }
        pieces
    }

    /// The listing's entries for the skills on disk, once a session has revealed this much.
    pub fn skill_entries(&self, revealed: &Revealed) -> Vec<Piece> {
        let skills = self.skills_given(revealed);
        self.listing(&skills, self.bundled_chars(&skills)).iter().map(Listed::piece).collect()
    }
}

/// The system prompt and the built-in tools, at their usual size.
pub fn base(rules: &Rules) -> [Piece; 2] {
    [
        Piece::new(Kind::SystemPrompt, "system prompt", Cause::BuiltIn).plus(rules.model.overhead.system),
        Piece::new(Kind::Tools, "built-in tools", Cause::BuiltIn).plus(rules.model.overhead.tools),
    ]
}
