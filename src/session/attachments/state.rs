//! What an attachment says of the client's memory of files, skills, tasks and the plan, whether it is sent or not.

use std::rc::Rc;

use serde_json::Value;

use super::{Attachment, list, text};
use crate::piece::Form;
use crate::rules::{Fate, Kind, TRANSCRIPT};
use crate::session::replay::Replay;
use crate::session::{Event, Run, SkillRun, Step, Task, Way};

impl Replay<'_> {
    pub(super) fn note_state(&mut self, attachment: &Attachment) {
        let fields = &attachment.fields;
        let path = |key: &str| self.path(attachment.text(key));
        match attachment.kind() {
            "file" if TRANSCRIPT.remembered_contents.iter().any(|kind| fields["content"]["type"] == **kind) => {
                self.touch(path("filename"), if self.is_restoring() { Way::Restored } else { Way::Mentioned });
            }
            "compact_file_reference" => {
                self.touch(path("filename"), Way::Named { any_size: fields["pathOnly"] == true })
            }
            "edited_text_file" => self.touch(path("filename"), Way::Changed),
            "nested_memory" => self.touch(path("path"), Way::Loaded(self.nested_kind(attachment))),
            "plan_mode" | "plan_file_reference" => self.note_plan(fields),
            "plan_mode_exit" => {
                self.note_plan(fields);
                self.push(Step::PlanModeEnded);
            }
            "invoked_skills" => {
                // Both lists name the latest invocation first.
                list(&fields["skills"]).iter().rev().for_each(|skill| self.note_skill(skill, Run::Restored));
                list(&fields["reloadTexts"]).iter().for_each(|skill| self.note_skill(skill, Run::Remembered));
            }
            "task_status" => self.note_task(fields),
            "queued_command" => self.note_ended_tasks(attachment.text("prompt")),
            "hook_success" => self.await_context(attachment),
            "skill_listing" if fields["isInitial"] == true => self.note_unlogged_restart(),
            "read_truncation_notice" => self.mark_truncated(attachment.text("toolUseID")),
            _ => {}
        }
    }

    fn note_plan(&mut self, fields: &Value) {
        let path = fields["planFilePath"].as_str().map(|path| self.path(path));
        self.push(Step::Plan { path, text: fields["planContent"].as_str().map(str::to_owned) });
    }

    fn note_skill(&mut self, skill: &Value, how: Run) {
        let (name, body) = (text(&skill["name"]).to_owned(), text(&skill["content"]));
        self.push(Step::Skill(SkillRun { name, path: self.skill_path(body), text: Some(body.to_owned()), how }));
    }

    fn note_task(&mut self, status: &Value) {
        let id = text(&status["taskId"]).to_owned();
        if status["status"] != "running" {
            return self.push(Step::TaskEnded { id });
        }
        let description = text(&status["description"]).to_owned();
        let command = status["shell"]["command"].as_str().map(str::to_owned);
        self.push(Step::TaskStarted(Task { id, description, command, call: None }));
    }

    /// An older client logs no exit. But where a compaction has dropped the skill listing, a new process sends all of
    /// it again with its first prompt.
    fn note_unlogged_restart(&mut self) {
        let holds = |kind| move |event: &Event| !event.kept && event.piece().is_some_and(|piece| piece.kind == kind);
        let could_show = self.rules.version < TRANSCRIPT.exit_logged_since
            && self.rules.survival.fate(Kind::SkillEntry) == Fate::Dropped
            && self.events.iter().any(holds(Kind::Summary))
            && !self.events.iter().any(holds(Kind::SkillEntry));
        if could_show && let Some(prompt) = self.events.iter().rposition(holds(Kind::Prompt)) {
            self.restart_before(prompt);
        }
    }

    fn mark_truncated(&mut self, call: &str) {
        let mut pieces = self.events.iter_mut().rev().filter_map(|event| match &mut event.step {
            Step::Sent(piece) => Some(piece),
            _ => None,
        });
        if let Some(read) = pieces.find(|piece| piece.kind == Kind::File && piece.call.as_deref() == Some(call)) {
            Rc::make_mut(read).form = Form::Truncated;
        }
    }
}
