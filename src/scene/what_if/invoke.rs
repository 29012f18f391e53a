//! A made-up call of a skill, without arguments.

use super::Turn;
use crate::piece::{Cause, Piece};
use crate::rules::Kind;
use crate::session::{Event, Run, SkillRun, Step};
use crate::workspace::{Shown, Skill};

impl Turn<'_> {
    pub(super) fn invoke(&mut self, name: &str) {
        let workspace = self.workspace;
        self.call("Skill", name);
        let skills = workspace.skills_given(&self.revealed);
        let by_own_name = skills.iter().find(|skill| skill.name == name);
        let found = by_own_name.or_else(|| skills.iter().find(|skill| skill.answers_to(name)));
        let Some(skill) = found.filter(|skill| !matches!(skill.shown, Shown::Hidden { off: true, .. })) else {
            let warning = format!("no skill `{name}` can be invoked at this point; `ctxplan why {name}` tells more");
            workspace.reader.note(warning);
            return self.note();
        };
        if workspace.skill_is_denied(skill) {
            workspace.reader.warn(&skill.path, "the settings deny invoking it");
            self.note();
        } else if skill.forks() {
            self.note();
        } else {
            self.run(skill);
        }
    }

    fn run(&mut self, skill: &Skill) {
        let workspace = self.workspace;
        let (name, path, text) = (&skill.name, Some(skill.path.clone()), workspace.invoked_text(skill));
        let mut pieces = self.events.iter().filter_map(Event::piece);
        let is_repeat = pieces.any(|piece| piece.kind == Kind::Skill && piece.name == *name && piece.text() == text);
        let run = SkillRun { name: name.clone(), path: path.clone(), text: Some(text.clone()), how: Run::Invoked };
        self.push(Step::Skill(run));
        if is_repeat {
            return self.note();
        }
        if skill.runs_commands() {
            workspace.reader.warn(&skill.path, "its `!` commands aren't run, so their output isn't counted");
        }
        let launch = workspace.rules.wording(workspace.rules.loading.wording.skill_launch);
        self.push(Piece::new(Kind::Skill, name, Cause::Conversation).at(path).with_text(&text).plus(launch));
        for mention in workspace.mentions(&text) {
            self.attach(&mention);
        }
    }
}
