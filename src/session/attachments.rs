//! The events of attachments: what the client adds beside the messages.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use super::record::Record;
use super::replay::Replay;
use super::{Run, SkillRun, Step, Task, Way, prompts};
use crate::piece::{Cause, Form, Piece};
use crate::rules::{Kind, TRANSCRIPT};

impl Replay<'_> {
    pub fn attachment(&mut self, mut record: Record) {
        let Some(attachment) = record.attachment.take() else { return };
        let answers_live_call =
            text(&attachment["toolUseID"]).split('-').next().is_some_and(|id| self.calls.contains_key(id));
        if !self.now.on_chain && !answers_live_call {
            return;
        }
        self.note_state(&attachment);
        let is_sent = record.client().is_none_or(|version| version < TRANSCRIPT.rendered_since);
        let rendered = rendered(record);
        if is_sent || rendered.is_some() {
            for piece in self.pieces(&attachment, rendered) {
                self.push(piece);
            }
        }
    }

    /// What an attachment says of files, skills, tasks and the plan, whether it is sent or not.
    fn note_state(&mut self, attachment: &Value) {
        let kind = text(&attachment["type"]);
        let path = |key: &str| self.path(text(&attachment[key]));
        match kind {
            "file" if attachment["content"]["type"] == "text" => {
                self.touch(
                    path("filename"),
                    if self.restoring && !self.now.kept { Way::Restored } else { Way::Mentioned },
                );
            }
            "compact_file_reference" => {
                self.touch(path("filename"), Way::Named { any_size: attachment["pathOnly"] == true })
            }
            "edited_text_file" => self.touch(path("filename"), Way::Changed),
            "nested_memory" => self.touch(path("path"), Way::Loaded(nested_kind(attachment, &path("path")))),
            "plan_mode" | "plan_mode_exit" | "plan_file_reference" => {
                let path = attachment["planFilePath"].as_str().map(|path| self.path(path));
                self.push(Step::Plan { path, text: attachment["planContent"].as_str().map(str::to_owned) });
                if kind == "plan_mode_exit" {
                    self.push(Step::PlanModeEnded);
                }
            }
            "invoked_skills" => {
                let restored = list(&attachment["skills"]).iter().rev().map(|skill| (skill, Run::Restored));
                for (skill, how) in
                    restored.chain(list(&attachment["reloadTexts"]).iter().map(|skill| (skill, Run::Remembered)))
                {
                    let (name, body) = (text(&skill["name"]).to_owned(), text(&skill["content"]));
                    self.push(Step::Skill(SkillRun {
                        name,
                        path: self.skill_path(body),
                        text: Some(body.to_owned()),
                        how,
                    }));
                }
            }
            "task_status" if attachment["status"] == "running" => self.push(Step::TaskStarted(Task {
                id: text(&attachment["taskId"]).to_owned(),
                description: text(&attachment["description"]).to_owned(),
                command: attachment["shell"]["command"].as_str().map(str::to_owned),
                call: None,
            })),
            "task_status" => self.push(Step::TaskEnded { id: text(&attachment["taskId"]).to_owned() }),
            "queued_command" => self.note_ended_tasks(text(&attachment["prompt"])),
            "hook_success" if text(&attachment["stdout"]).contains("additionalContext") => {
                self.awaited_hooks.push(text(&attachment["command"]).to_owned());
            }
            "read_truncation_notice" => self.mark_truncated(text(&attachment["toolUseID"])),
            _ => {}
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

    fn pieces(&mut self, attachment: &Value, rendered: Option<String>) -> Vec<Piece> {
        let rules = self.rules;
        let wording = rules.survival.wording;
        let sent = |piece: Piece, content: String, around| match &rendered {
            Some(rendered) => piece.with_text(rendered),
            None => piece.with_text(content).plus(rules.wording(around)),
        };
        let file =
            |key: &str, kind, cause| Piece::file(kind, self.path(text(&attachment[key])), self.restored_or(cause));
        match text(&attachment["type"]) {
            "instructions" => self.start_files(list(&attachment["files"])),
            "nested_memory" => {
                let content = &attachment["content"];
                let patterns = list(&content["globs"]).iter().map(|glob| text(glob).to_owned()).collect();
                let cause = content["parent"]
                    .as_str()
                    .map_or(Cause::Touch { patterns }, |by| Cause::Import { by: self.path(by) });
                let (path, body) = (text(&attachment["path"]), text(&content["content"]));
                let piece = file("path", nested_kind(attachment, &self.path(path)), cause).with_form(form_of(body));
                vec![sent(piece, body.to_owned(), rules.loading.wording.on_demand + rules.count(path))]
            }
            "file" => {
                let numbered = rules.loading.read.numbered(text(&attachment["content"]["file"]["content"]));
                let open_ended = attachment["content"]["type"] != "text";
                vec![sent(
                    Piece { open_ended, ..file("filename", Kind::File, Cause::Conversation) },
                    numbered,
                    wording.file,
                )]
            }
            "compact_file_reference" => {
                let piece = file("filename", Kind::File, Cause::Restored).with_form(Form::Reference);
                vec![piece.plus(rendered.as_ref().map_or(rules.wording(wording.path), |note| rules.count(note)))]
            }
            "invoked_skills" if !list(&attachment["skills"]).is_empty() => {
                self.restored_skills(list(&attachment["skills"]))
            }
            "hook_additional_context"
                if TRANSCRIPT.agents_hooks.iter().any(|hook| attachment["hookName"] == **hook) =>
            {
                list(&attachment["content"]).iter().map(|content| self.nested_agents(text(content))).collect()
            }
            _ => self.listing(attachment).or_else(|| Some(vec![self.plain(attachment, rendered)?])).unwrap_or_default(),
        }
    }

    /// An attachment that is one piece, as the table describes it. One that it doesn't know counts if it is rendered.
    fn plain(&mut self, attachment: &Value, rendered: Option<String>) -> Option<Piece> {
        let name = text(&attachment["type"]);
        let row = TRANSCRIPT.attachments.get(name);
        let content = row.and_then(|row| attachment.pointer(row.field.as_ref()?)).map(flattened);
        let speaks = TRANSCRIPT.speaking_hooks.iter().any(|event| attachment["hookEvent"] == **event);
        let is_silent = name == "hook_success" && (!speaks || content.as_ref().is_none_or(String::is_empty));
        let (text_sent, around) = match rendered {
            Some(rendered) => (Some(rendered), 0),
            None => (content.clone(), self.rules.wording(row.filter(|_| !is_silent)?.wording)),
        };
        let named_path = |key: &str| Some(self.path(attachment[key].as_str()?));
        let piece = match row.map_or(Kind::Reminder, |row| row.kind) {
            Kind::Hook => Piece::new(Kind::Hook, text(&attachment["hookName"]), self.hook_cause(attachment)),
            Kind::Prompt if prompts::typed_in_mid_turn(attachment).is_none() => {
                Piece::new(Kind::Reminder, "notices", Cause::Conversation)
            }
            Kind::Prompt => {
                return Some(
                    Piece { text: content, ..Piece::new(Kind::Prompt, "prompts", Cause::Conversation) }
                        .plus(self.rules.wording(row?.wording)),
                );
            }
            Kind::Edit => Piece::file(Kind::Edit, named_path("filename")?, Cause::Conversation),
            Kind::Plan => Piece::file(Kind::Plan, named_path("planFilePath")?, Cause::Restored),
            Kind::OutputStyle => Piece::new(
                Kind::OutputStyle,
                format!("output style {}", text(&attachment["style"]["name"])),
                Cause::Startup,
            ),
            kind => Piece::new(kind, name.replace('_', " "), Cause::Conversation),
        };
        let form =
            if piece.kind == Kind::Hook { form_of(text_sent.as_deref().unwrap_or_default()) } else { Form::Full };
        Some(Piece { text: text_sent, form, ..piece }.plus(around))
    }

    fn hook_cause(&mut self, attachment: &Value) -> Cause {
        let commands = match attachment["command"].as_str() {
            Some(command) => vec![command.to_owned()],
            None => std::mem::take(&mut self.awaited_hooks),
        };
        match text(&attachment["hookEvent"]) {
            "SessionStart" => self.restored_or(Cause::SessionStart { commands }),
            "UserPromptSubmit" => Cause::EveryPrompt,
            _ => Cause::Conversation,
        }
    }

    fn start_files(&self, files: &[Value]) -> Vec<Piece> {
        let (rules, wording) = (self.rules, self.rules.loading.wording);
        let piece = |(index, file): (usize, &Value)| {
            let (written, content) = (text(&file["path"]), text(&file["content"]));
            let path = self.path(written);
            let (kind, block) = match file["type"].as_str() {
                Some("AutoMem") => (Kind::Memory, wording.memory_block),
                _ if is_rule(&path) => (Kind::Rule, 0),
                _ => (Kind::Instructions, 0),
            };
            let around = wording.heading + block + if index == 0 { wording.preamble } else { 0 };
            let piece = Piece::file(kind, path, Cause::Startup).with_text(content).with_form(form_of(content));
            piece.plus(rules.wording(around) + rules.count(written))
        };
        files.iter().enumerate().map(piece).collect()
    }

    fn restored_skills(&self, skills: &[Value]) -> Vec<Piece> {
        let wording = self.rules.survival.wording;
        let piece = |(index, skill): (usize, &Value)| {
            let body = text(&skill["content"]);
            let piece = Piece::new(Kind::Skill, text(&skill["name"]), Cause::Restored).at(self.skill_path(body));
            let around = wording.skill + if index == 0 { wording.skills } else { 0 };
            piece.with_text(body).with_form(form_of(body)).plus(self.rules.wording(around))
        };
        skills.iter().enumerate().map(piece).collect()
    }

    fn nested_agents(&self, content: &str) -> Piece {
        let path =
            content.lines().find_map(|line| line.strip_prefix(&TRANSCRIPT.nested_agents_lead)?.strip_suffix(':'));
        let piece = match path {
            Some(path) => Piece::file(Kind::NestedAgents, self.path(path), Cause::Touch { patterns: Vec::new() }),
            None => Piece::new(Kind::Hook, "built-in hook", Cause::Conversation),
        };
        piece
            .with_text(content)
            .with_form(form_of(content))
            .plus(self.rules.wording(self.rules.loading.wording.on_demand))
    }
}

/// The text that a newer client logs as sent. In a system message it goes without its tags.
fn rendered(record: Record) -> Option<String> {
    let parts: Vec<_> = record.rendered?.into_iter().map(|part| part.content.into_text()).collect();
    let all = Some(parts.join("\n")).filter(|all| !all.is_empty())?;
    let is_bare = record.rendered_role == Some("system");
    Some(if is_bare { all.replace("<system-reminder>\n", "").replace("\n</system-reminder>", "") } else { all })
}

fn nested_kind(attachment: &Value, path: &Path) -> Kind {
    if is_rule(path) || attachment["content"]["globs"].is_array() { Kind::PathRule } else { Kind::NestedInstructions }
}

fn is_rule(path: &Path) -> bool {
    path.ancestors().any(|folder| folder.ends_with(".claude/rules"))
}

fn form_of(content: &str) -> Form {
    if TRANSCRIPT.cut_marks.iter().any(|mark| content.contains(mark)) { Form::Truncated } else { Form::Full }
}

/// The strings in a value, one to a line. Of a message's blocks, only the text.
pub fn flattened(value: &Value) -> String {
    let lines = |values: &mut dyn Iterator<Item = &Value>| {
        values.map(flattened).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => lines(&mut values.iter()),
        Value::Object(block) if block.contains_key("type") => text(&value["text"]).to_owned(),
        Value::Object(fields) => lines(&mut fields.values()),
        _ => String::new(),
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}
