//! The texts in each kind of record.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::entry::{Origin, Texts};
use super::numbered;
use super::tools::Calls;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;
use crate::transcript::attachment_type::AttachmentType;
use crate::transcript::file::Transcript;
use crate::transcript::index::RecordKind;
use crate::transcript::record::{BlockKind, Record, SYNTHETIC};
use crate::transcript::user_text::Channel;
use crate::transcript::{nested_agents, prompts, user_text};

pub(super) fn may_hold_text(kind: RecordKind) -> bool {
    use AttachmentType::{
        EditedTextFile, File, HookAdditionalContext, NestedMemory, QueuedCommand,
    };
    matches!(
        kind,
        RecordKind::Prompt
            | RecordKind::User
            | RecordKind::Assistant
            | RecordKind::Attachment(
                EditedTextFile | File | HookAdditionalContext | NestedMemory | QueuedCommand
            )
    )
}

pub(super) struct Reader<'t> {
    transcript: &'t Transcript,
    calls: Calls,
}

impl<'t> Reader<'t> {
    pub(super) fn new(transcript: &'t Transcript) -> Self {
        Self {
            transcript,
            calls: Calls::default(),
        }
    }

    pub(super) fn texts(&mut self, position: usize, mut record: Record) -> Texts {
        let transcript = self.transcript;
        let cwd = record.cwd.take().unwrap_or_default();
        let resolve =
            |written: &str| transcript.path_of(written, &transcript.path_of(&cwd, Path::new("")));
        let mut texts = match transcript.kind(position) {
            RecordKind::Assistant => self.response(record, resolve),
            RecordKind::User => self.user_record(record, resolve),
            RecordKind::Attachment(AttachmentType::QueuedCommand) => {
                let queued = record.attachment.unwrap_or_default();
                self.calls.notices(&json::flattened(&queued["prompt"]))
            }
            RecordKind::Attachment(kind) => {
                attachment(kind, &record.attachment.unwrap_or_default(), resolve)
            }
            _ => Texts::new(),
        };
        let (_, said) = prompts::said_at(transcript, position).unwrap_or_default();
        texts.extend(said.into_iter().map(|(channel, words)| match channel {
            Channel::Client => (Origin::Plan, words),
            _ => {
                let is_secret = prompts::is_secret_at(transcript, position, &channel, &words);
                (Origin::User { is_secret }, words)
            }
        }));
        texts
    }

    fn response(&mut self, record: Record, resolve: impl Fn(&str) -> PathBuf) -> Texts {
        let mut texts = Texts::new();
        let written = record
            .message
            .filter(|message| message.model.as_deref() != Some(SYNTHETIC));
        for block in written.into_iter().flat_map(|it| it.content.blocks) {
            if block.input.is_some() {
                texts.push(self.calls.call(block, &resolve));
            } else if block.kind == BlockKind::Text {
                let text = block.text.filter(|text| !text.trim().is_empty());
                texts.extend(text.map(|text| (Origin::Reply, text)));
            }
        }
        texts
    }

    fn user_record(&mut self, mut record: Record, resolve: impl Fn(&str) -> PathBuf) -> Texts {
        let mut content = record.message.take().unwrap_or_default().content;
        let results = content
            .blocks
            .extract_if(.., |block| block.kind == BlockKind::ToolResult);
        let mut texts: Texts = results
            .flat_map(|block| self.calls.result(block, record.result.as_deref()))
            .collect();
        let is_skill = content.is_list && record.is_meta == Some(true);
        let text = content.into_text();
        if record.is_compact_summary == Some(true) {
            texts.push((Origin::Summary, text));
        } else if is_skill {
            texts.push((Origin::Skill, text));
        } else if let Some(command) = user_text::shell_command(&text) {
            texts.push(self.calls.user_command(command, resolve));
        } else if let Some(output) = user_text::tagged(&text, &TRANSCRIPT.user_shell_output_tag) {
            let errors = user_text::tagged(&text, &TRANSCRIPT.user_shell_error_tag);
            texts.extend(self.calls.user_output(output, errors.unwrap_or_default()));
        } else if text.starts_with(&TRANSCRIPT.interrupted) {
            texts.push((Origin::Interruption, String::new()));
        } else {
            texts.extend(self.calls.notices(&text));
        }
        texts
    }
}

fn attachment(kind: AttachmentType, fields: &Value, resolve: impl Fn(&str) -> PathBuf) -> Texts {
    let path = |key: &str| resolve(json::text(&fields[key]));
    let content = &fields["content"];
    match kind {
        AttachmentType::NestedMemory => {
            let origin = Origin::Rule {
                path: path("path"),
                patterns: json::strings(&content["globs"])
                    .map(str::to_owned)
                    .collect(),
                imported_by: content["parent"].as_str().map(&resolve),
            };
            vec![(origin, json::text(&content["content"]).to_owned())]
        }
        AttachmentType::HookAdditionalContext => {
            let files = nested_agents::contexts(fields).into_iter().flatten();
            let rules = files
                .filter_map(nested_agents::split)
                .map(|(written, text)| {
                    let origin = Origin::Rule {
                        path: resolve(written),
                        patterns: Vec::new(),
                        imported_by: None,
                    };
                    (origin, text.to_owned())
                });
            rules.collect()
        }
        AttachmentType::File => {
            let first = content["file"]["startLine"].as_u64().unwrap_or(1);
            let origin = Origin::Lines {
                path: path("filename"),
                first: u32::try_from(first).ok().map(|first| first as usize),
            };
            vec![(origin, json::text(&content["file"]["content"]).to_owned())]
        }
        AttachmentType::EditedTextFile => {
            numbered::runs(&path("filename"), json::text(&fields["snippet"]))
        }
        _ => Texts::new(),
    }
}
