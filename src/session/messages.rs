//! The events of the user's and the model's messages.

use std::path::PathBuf;

use base64::Engine;
use serde::Deserialize;
use serde_json::Value;

use super::record::{Block, Record};
use super::replay::Replay;
use super::{Response, Run, SkillRun, Step, Usage, prompts};
use crate::piece::{Cause, Piece};
use crate::rules::loading::NAMES;
use crate::rules::{Kind, TRANSCRIPT};
use crate::tokens::Tokens;

/// The model named by a message that the client wrote itself.
pub const SYNTHETIC: &str = "<synthetic>";

impl Replay<'_> {
    pub fn assistant(&mut self, record: Record) {
        self.copied = record.is_copied();
        let Some(message) = record.message.filter(|_| record.is_api_error_message != Some(true)) else { return };
        let usage = message
            .usage
            .filter(|_| !self.now.kept)
            .and_then(|usage| self.usage(&usage, message.stop_reason.is_some()));
        self.response(Response { model: message.model.filter(|model| model != SYNTHETIC), usage });
        self.restoring &= self.now.kept;
        self.awaited_skill = None;
        let framing = self.rules.model.framing.message;
        for block in message.content.blocks {
            let piece = |kind, name| Piece::new(kind, name, Cause::Model);
            match block.kind {
                "text" => self.push(Piece { text: block.text, ..piece(Kind::Reply, "replies") }.plus(framing)),
                "thinking" | "redacted_thinking" => {
                    let text = block.text.filter(|text| !text.is_empty());
                    self.push(Piece { text, open_ended: true, ..piece(Kind::Thinking, "thinking") });
                }
                _ if block.input.is_some() => self.call(block),
                // What a tool on the server found is part of the response, and its size is not logged.
                _ => self
                    .push(Piece { open_ended: true, ..Piece::new(Kind::ToolResult, block.kind, Cause::Conversation) }),
            }
        }
    }

    /// Every record of a response repeats its usage, and the last has the fullest.
    fn response(&mut self, response: Response) {
        let id = self.transcript.index.entries[self.now.position].response;
        let Some(&opened) = id.and_then(|id| self.responses.get(&id)) else {
            self.responses.extend(id.map(|id| (id, self.events.len())));
            return self.push(Step::Response(response));
        };
        if let (Step::Response(known), Some(later)) = (&mut self.events[opened].step, response.usage) {
            let usage = known.usage.get_or_insert(later);
            usage.output = usage.output.max(later.output);
            usage.finished |= later.finished;
        }
    }

    fn usage(&self, usage: &Value, finished: bool) -> Option<Usage> {
        let (Some(input), Some(output)) = (request_size(usage), figure(&usage["output_tokens"])) else {
            self.transcript.warn(self.now.position, "its usage figures can't be right, so it is estimated");
            return None;
        };
        let wrote = |key: &str| figure(&usage["cache_creation"][key]).is_some_and(|tokens| tokens > 0);
        let (hour, minutes) = (wrote("ephemeral_1h_input_tokens"), wrote("ephemeral_5m_input_tokens"));
        (input > 0).then_some(Usage { input, output, finished, cached_for_an_hour: (hour || minutes).then_some(hour) })
    }

    pub fn user(&mut self, mut record: Record, opens_turn: bool) {
        let Some(mut content) = record.message.take().map(|message| message.content) else { return };
        let results: Vec<_> = content.blocks.extract_if(.., |block| block.kind == "tool_result").collect();
        for result in results {
            self.result(result, &record);
        }
        if content.blocks.is_empty() || !self.now.on_chain {
            return;
        }
        if opens_turn {
            self.open_turn(&record);
        }
        let (unseen, open_ended) = self.unseen(&content.blocks);
        let is_list = content.is_list;
        let text = content.into_text();
        let piece = self.owner_of(&record, &text, opens_turn, is_list);
        self.note_ended_tasks(&text);
        self.push(Piece { open_ended, ..piece }.with_text(text).plus(unseen + self.rules.model.framing.message));
        if let Some(text) = record.plan_content {
            self.push(Step::Plan { path: None, text: Some(text) });
        }
    }

    fn open_turn(&mut self, record: &Record) {
        self.restoring &= self.now.kept;
        if self.follows_fork() {
            self.push(Step::Forked);
            self.push(Step::Restart);
        }
        if record.permission_mode.is_some_and(|mode| mode != "plan") {
            self.push(Step::PlanModeEnded);
        }
    }

    /// A fork is a new process, with no record of the old one's exit. A newer client marks the responses that it
    /// copied. An older one gives every copied prompt the id of the fork's first, so the last of those is the fork's.
    fn follows_fork(&mut self) -> bool {
        let id =
            self.transcript.value(self.now.position).and_then(|record| Some(record["promptId"].as_str()?.to_owned()));
        let repeats_id = id.is_some() && self.prompt_id == id;
        self.prompt_id = id;
        let mut since_last_prompt = self.events.iter().rev().take_while(|event| event.prompt + 1 >= self.now.prompt);
        let was_answered = since_last_prompt.any(|event| matches!(event.step, Step::Response(_)));
        (repeats_id && was_answered) || (self.copied && !self.transcript.is_copied_turn(self.now.position))
    }

    fn owner_of(&mut self, record: &Record, text: &str, opens_turn: bool, is_list: bool) -> Piece {
        let piece = |kind, name: &str| Piece::new(kind, name, Cause::Conversation);
        if record.is_compact_summary == Some(true) {
            return piece(Kind::Summary, "summary");
        }
        if opens_turn {
            self.awaited_skill = prompts::command(text).map(str::to_owned);
            if let Some(name) = self.awaited_skill.clone() {
                self.push(Step::Skill(SkillRun { name, path: None, text: None, how: Run::Invoked }));
            }
            return piece(Kind::Prompt, "prompts");
        }
        let called = record.source_tool_use_id.and_then(|call| self.calls.get(call)?.skill.clone());
        match (prompts::other_kind(text), called.or(self.awaited_skill.clone())) {
            (Some(Kind::Hook), _) => piece(Kind::Hook, "hook feedback"),
            (Some(Kind::Command), _) => piece(Kind::Command, "commands"),
            (None, Some(name)) if record.is_meta == Some(true) => self.skill_text(name, text, is_list),
            _ => piece(Kind::Reminder, "notices"),
        }
    }

    /// A list is the skill's body. A string is a note, such as that it is loaded already.
    fn skill_text(&mut self, name: String, text: &str, is_body: bool) -> Piece {
        let path = self.skill_path(text);
        if is_body {
            self.awaited_skill = None;
            let run =
                SkillRun { name: name.clone(), path: path.clone(), text: Some(text.to_owned()), how: Run::Invoked };
            self.push(Step::Skill(run));
        }
        Piece::new(Kind::Skill, name, Cause::Conversation).at(path)
    }

    pub fn skill_path(&self, text: &str) -> Option<PathBuf> {
        let folder = text.strip_prefix(&TRANSCRIPT.skill_folder_lead)?.lines().next()?;
        Some(self.path(folder).join(&NAMES.skill))
    }

    /// The tokens of the blocks that are not text, and whether that figure is only a guess.
    pub fn unseen(&self, blocks: &[Block]) -> (Tokens, bool) {
        let sizes = blocks.iter().map(|block| match block.kind {
            "image" => {
                let tokens = image_start(block).and_then(|start| self.rules.model.count_image(&start));
                (tokens.unwrap_or(self.rules.model.framing.image_most), tokens.is_none())
            }
            "document" => (TRANSCRIPT.unlogged_document, true),
            "tool_reference" => (TRANSCRIPT.unlogged_schema, true),
            _ => (0, false),
        });
        sizes.fold((0, false), |(sum, any), (tokens, guessed)| (sum + tokens, any || guessed))
    }
}

/// The size of a request: its fresh input, and what it wrote to and read from the cache.
pub fn request_size(usage: &Value) -> Option<Tokens> {
    usage.as_object()?;
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
        .iter()
        .map(|key| figure(&usage[key]))
        .sum()
}

fn figure(value: &Value) -> Option<Tokens> {
    if value.is_null() { Some(0) } else { value.as_f64().and_then(plausible) }
}

/// A token figure that a real request could have.
pub fn plausible(figure: f64) -> Option<Tokens> {
    (0.0..=TRANSCRIPT.largest_usage as f64).contains(&figure).then_some(figure as Tokens)
}

fn image_start(block: &Block) -> Option<Vec<u8>> {
    /// Enough of the encoded image to hold its header, past a photo's metadata.
    const HEADER_CHARS: usize = 1 << 17;
    #[derive(Deserialize)]
    struct Source<'l> {
        #[serde(borrow)]
        data: std::borrow::Cow<'l, str>,
    }
    let data = serde_json::from_str::<Source>(block.source?.get()).ok()?.data;
    base64::engine::general_purpose::STANDARD.decode(data.get(..HEADER_CHARS).unwrap_or(&data)).ok()
}
