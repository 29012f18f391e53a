//! The texts of a conversation, across its windows and in order, each with where it is from.
//!
//! A replay tells what one window costs. This tells what was said, and holds only a few records in
//! memory at a time. What a rewind undid, thinking and the client's own reminders are left out.

mod entry;
mod tools;

use serde_json::Value;

use self::entry::Texts;
pub(crate) use self::entry::{Call, Entry, Origin};
use self::tools::{Calls, Resolve};
use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::{BlockKind, Record, SYNTHETIC};
use super::user_text::Channel;
use super::{hook_print, prompts, user_text};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;

/// Hands `take` each text on the way to `end`. Of earlier windows, it reads only as much as lies
/// within `reach` responses.
pub(crate) fn read(transcript: &Transcript, end: usize, reach: usize, mut take: impl FnMut(Entry)) {
    let places = places(transcript, end);
    let responses = places.last().map_or(0, |last| last.responses);
    let window_start = transcript.chain(end).boundary.unwrap_or(0);
    let mut places = places
        .into_iter()
        .skip_while(|place| place.position < window_start && responses - place.responses >= reach)
        .filter(|place| may_hold_text(transcript.kind(place.position)));
    let wanted: Vec<_> = places.clone().map(|place| place.position).collect();

    let mut calls = Calls::default();
    transcript.read_each(&wanted, |position, record| {
        // A record that doesn't parse is passed over.
        let Some(place) = places.find(|place| place.position == position) else {
            return;
        };
        for (origin, text) in texts(transcript, &mut calls, place, record) {
            take(Entry {
                origin,
                text,
                position,
                prompt: place.prompts,
                age: responses - place.responses,
                at: transcript.at(position),
            });
        }
    });
}

/// How many prompts and responses there have been at a record, itself included.
#[derive(Clone, Copy, Default)]
struct Place {
    position: usize,
    prompts: usize,
    responses: usize,
}

fn places(transcript: &Transcript, end: usize) -> Vec<Place> {
    let mut place = Place::default();
    let mut last_response = None;
    let mut places = Vec::new();
    for position in transcript.live_records(end) {
        let entry = transcript.index.entries[position];
        if entry.kind == RecordKind::Prompt {
            place.prompts += 1;
        } else if entry.kind == RecordKind::Assistant && entry.response_id() != last_response {
            place.responses += 1;
            last_response = entry.response_id();
        }
        places.push(Place { position, ..place });
    }
    places
}

fn may_hold_text(kind: RecordKind) -> bool {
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

fn texts(transcript: &Transcript, calls: &mut Calls, place: Place, mut record: Record) -> Texts {
    let cwd = record.cwd.take().unwrap_or_default();
    let resolve = &|written: &str| transcript.path_of(written, &transcript.dir_of(&cwd));
    let fields = record.attachment.take().unwrap_or_default();
    let mut texts = match transcript.kind(place.position) {
        RecordKind::Assistant => response(calls, record, resolve),
        RecordKind::User => user_record(calls, record, resolve),
        RecordKind::Attachment(AttachmentType::QueuedCommand) => {
            calls.notices(&json::flattened(&fields["prompt"]))
        }
        RecordKind::Attachment(kind) => attachment(kind, &fields, resolve),
        _ => Texts::new(),
    };
    for prompt in prompts::said_at(transcript, place.position, place.prompts).unwrap_or_default() {
        let is_secret = prompt.is_secret();
        texts.push(match prompt.channel {
            Channel::Client => (Origin::Plan, prompt.words),
            _ => (Origin::User { is_secret }, prompt.words),
        });
    }
    texts
}

fn response(calls: &mut Calls, record: Record, resolve: Resolve) -> Texts {
    let mut texts = Texts::new();
    let message = record.message.unwrap_or_default();
    if message.model.as_deref() == Some(SYNTHETIC) {
        return texts;
    }
    for block in message.content.blocks {
        if block.input.is_some() {
            texts.push(calls.call(block, resolve));
        } else if block.kind == BlockKind::Text {
            let text = block.text.filter(|text| !text.trim().is_empty());
            texts.extend(text.map(|text| (Origin::Reply, text)));
        }
    }
    texts
}

fn user_record(calls: &mut Calls, mut record: Record, resolve: Resolve) -> Texts {
    let mut content = record.message.take().unwrap_or_default().content;
    let mut texts = Texts::new();
    for result in user_text::take_results(&mut content) {
        texts.extend(calls.result(result, record.result.as_deref()));
    }
    // A list is the body of a skill. A string is only a note.
    let is_skill = content.is_list && record.is_meta == Some(true);
    let text = content.into_text();
    if record.is_compact_summary == Some(true) {
        texts.push((Origin::Summary, text));
    } else if is_skill {
        texts.push((Origin::Skill, text));
    } else if let Some(command) = user_text::shell_command(&text) {
        texts.push(calls.user_command(command, resolve));
    } else if let Some(output) = user_text::tagged(&text, &TRANSCRIPT.user_shell_output_tag) {
        let errors = user_text::tagged(&text, &TRANSCRIPT.user_shell_error_tag);
        texts.extend(calls.user_output(output, errors.unwrap_or_default()));
    } else if text.starts_with(&TRANSCRIPT.interrupted) {
        texts.push((Origin::Interruption, String::new()));
    } else {
        texts.extend(calls.notices(&text));
    }
    texts
}

fn attachment(kind: AttachmentType, fields: &Value, resolve: Resolve) -> Texts {
    let path = |key: &str| resolve(json::text(&fields[key]));
    let content = &fields["content"];
    match kind {
        AttachmentType::NestedMemory => {
            let origin = Origin::Rule {
                path: path("path"),
                patterns: Vec::from_iter(json::strings(&content["globs"]).map(str::to_owned)),
                imported_by: content["parent"].as_str().map(resolve),
            };
            vec![(origin, json::text(&content["content"]).to_owned())]
        }
        AttachmentType::HookAdditionalContext => {
            let contexts = hook_print::agents_contexts(fields).into_iter().flatten();
            let files = contexts.filter_map(hook_print::split_agents_context);
            let rules = files.map(|(written, text)| {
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
            tools::numbered_runs(&path("filename"), json::text(&fields["snippet"]))
        }
        _ => Texts::new(),
    }
}
