//! A made-up call of a skill, without arguments.

use super::MadeUpTurn;
use crate::files::{Warning, WarningKind};
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::transcript::{Event, SkillOrigin, SkillRun, Step};
use crate::workspace::skills::invocation;
use crate::workspace::tools::SKILL_TOOL;
use crate::workspace::{Skill, Visibility};

impl MadeUpTurn<'_> {
    pub(crate) fn invoke(&mut self, name: &str) {
        let workspace = self.workspace;
        self.call(SKILL_TOOL, name);
        let skills = workspace.skills_given(&self.revealed);
        let by_own_name = skills.iter().find(|skill| skill.name == name);
        let found = by_own_name.or_else(|| skills.iter().find(|skill| skill.answers_to(name)));
        let Some(skill) =
            found.filter(|skill| !matches!(skill.visibility, Visibility::Hidden { off: true, .. }))
        else {
            workspace
                .reader
                .add_warning(Warning::without_path(WarningKind::NoSuchSkill {
                    name: name.to_owned(),
                }));
            return self.note();
        };
        if invocation::skill_is_denied(workspace, skill) {
            workspace.reader.warn(&skill.path, WarningKind::SkillDenied);
            self.note();
        } else if skill.forks() {
            self.note();
        } else {
            self.run(skill);
        }
    }

    fn run(&mut self, skill: &Skill) {
        let workspace = self.workspace;
        let name = &skill.name;
        let path = Some(skill.path.clone());
        let text = invocation::invoked_text(workspace, skill);
        let mut pieces = self.events.iter().filter_map(Event::piece);
        let is_repeat = pieces
            .any(|piece| piece.kind == Kind::Skill && piece.name == *name && piece.text() == text);
        let run = SkillRun {
            name: name.clone(),
            path: path.clone(),
            text: Some(text.clone()),
            origin: SkillOrigin::Invoked,
        };
        self.push(Step::Skill(run));
        if is_repeat {
            return self.note();
        }
        if skill.runs_commands() {
            workspace
                .reader
                .warn(&skill.path, WarningKind::CommandsNotRun);
        }
        let launch = workspace
            .spec
            .wrapper_tokens(workspace.spec.loading.wrapper_tokens.skill_launch);
        self.push(
            Piece::new(Kind::Skill, name, Cause::Conversation)
                .with_path(path)
                .with_text(&text)
                .add_overhead(launch),
        );
        for mention in invocation::mentions(workspace, &text) {
            self.attach(&mention);
        }
    }
}
