//! The attachments that carry a file: instructions, mentions, and what a compaction restores.

use serde_json::Value;

use super::{Attachment, flattened, list, text, with_form_of_text};
use crate::piece::{Cause, Form, Piece};
use crate::rules::loading::NAMES;
use crate::rules::{Kind, TRANSCRIPT};
use crate::session::replay::Replay;

impl Replay<'_> {
    pub(super) fn start_files(&self, files: &[Value]) -> Vec<Piece> {
        let (rules, wording) = (self.rules, self.rules.loading.wording);
        let piece = |(index, file): (usize, &Value)| {
            let written = text(&file["path"]);
            let path = self.path(written);
            let (kind, block) = match file["type"].as_str() {
                Some("AutoMem") => (Kind::Memory, wording.memory_block),
                _ if NAMES.is_rule(&path) => (Kind::Rule, 0),
                _ => (Kind::Instructions, 0),
            };
            let around = wording.heading + block + if index == 0 { wording.preamble } else { 0 };
            let piece = Piece::file(kind, path, Cause::Startup).with_text(text(&file["content"]));
            with_form_of_text(piece).plus(rules.wording(around) + rules.count(written))
        };
        files.iter().enumerate().map(piece).collect()
    }

    /// A nested CLAUDE.md, one of its imports, or a path rule.
    pub(super) fn nested_file(&self, attachment: &Attachment) -> Piece {
        let (rules, written, content) = (self.rules, attachment.text("path"), &attachment.fields["content"]);
        let cause = match content["parent"].as_str() {
            Some(by) => Cause::Import { by: self.path(by) },
            None => Cause::Touch {
                patterns: list(&content["globs"]).iter().map(|glob| as_written(text(glob), content)).collect(),
            },
        };
        let piece = Piece::file(self.nested_kind(attachment), self.path(written), self.restored_or(cause));
        let wording = rules.wording(rules.loading.wording.on_demand) + rules.count(written);
        with_form_of_text(attachment.fill(piece, Some(text(&content["content"]).to_owned()), wording))
    }

    pub(super) fn nested_kind(&self, attachment: &Attachment) -> Kind {
        let has_globs = attachment.fields["content"]["globs"].is_array();
        if has_globs || NAMES.is_rule(&self.path(attachment.text("path"))) {
            Kind::PathRule
        } else {
            Kind::NestedInstructions
        }
    }

    /// A nested AGENTS.md, which arrives as a built-in hook's context.
    pub(super) fn nested_agents(&self, context: &str) -> Piece {
        let path =
            context.lines().find_map(|line| line.strip_prefix(&TRANSCRIPT.nested_agents_lead)?.strip_suffix(':'));
        let piece = match path {
            Some(path) => Piece::file(Kind::NestedAgents, self.path(path), Cause::Touch { patterns: Vec::new() }),
            None => Piece::new(Kind::Hook, "built-in hook", Cause::Conversation),
        };
        with_form_of_text(piece.with_text(context)).plus(self.rules.wording(self.rules.loading.wording.on_demand))
    }

    /// A file that was mentioned, or that a compaction read again.
    pub(super) fn attached_file(&self, attachment: &Attachment) -> Piece {
        let (rules, content) = (self.rules, &attachment.fields["content"]);
        let piece =
            Piece::file(Kind::File, self.path(attachment.text("filename")), self.restored_or(Cause::Conversation));
        let piece = Piece { open_ended: content["type"] != "text", ..piece };
        let shown = match content["file"]["cells"].as_array() {
            Some(cells) => cells.iter().map(flattened).collect(),
            None => rules.loading.read.numbered(text(&content["file"]["content"])),
        };
        attachment.fill(piece, Some(shown), rules.wording(rules.survival.wording.file))
    }

    /// A file of which a compaction brought back only the path.
    pub(super) fn named_file(&self, attachment: &Attachment) -> Piece {
        let (rules, path) = (self.rules, self.path(attachment.text("filename")));
        let note = attachment.rendered.as_ref();
        let tokens = note.map_or(rules.wording(rules.survival.wording.path), |note| rules.count(note));
        Piece::file(Kind::File, path, Cause::Restored).with_form(Form::Reference).plus(tokens)
    }

    pub(super) fn restored_skills(&self, skills: &[Value]) -> Vec<Piece> {
        let wording = self.rules.survival.wording;
        let piece = |(index, skill): (usize, &Value)| {
            let body = text(&skill["content"]);
            let piece = Piece::new(Kind::Skill, text(&skill["name"]), Cause::Restored).at(self.skill_path(body));
            let around = wording.skill + if index == 0 { wording.skills } else { 0 };
            with_form_of_text(piece.with_text(body)).plus(self.rules.wording(around))
        };
        skills.iter().enumerate().map(piece).collect()
    }
}

/// The client logs a pattern without its last `/**`.
fn as_written(glob: &str, rule: &Value) -> String {
    Some(format!("{glob}/**"))
        .filter(|whole| text(&rule["rawContent"]).contains(whole))
        .unwrap_or_else(|| glob.to_owned())
}
