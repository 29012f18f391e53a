//! A made-up Read or `@file`: what is shown of the file, and the instructions and skills that arrive after it.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::Turn;
use crate::piece::{Cause, Form, Piece};
use crate::rules::Kind;
use crate::session::Way;
use crate::workspace::{Entry, Instructions, Listed, Mention, Trigger, extension};

impl Turn<'_> {
    pub(super) fn read(&mut self, path: &Path) {
        let caps = &self.workspace.rules.loading.read;
        self.call("Read", &path.to_string_lossy());
        // These two are refused before the tool runs, so that nothing loads.
        if self.workspace.read_is_denied(path) {
            return self.refuse(path, "the settings deny reading it");
        }
        if extension(path).is_some_and(|extension| caps.binary_extensions.contains(&extension)) {
            return self.refuse(path, "its name is that of a binary file");
        }
        if let Some(reason) = self.failure(path) {
            self.refuse(path, &reason);
            return self.load_for(path, Trigger::Other);
        }
        if caps.repeat_is_a_note && self.history.of(path).last() == Some(&Way::Read) {
            self.note();
        } else {
            self.show(path, Way::Read, None);
        }
        self.load_for(path, Trigger::Read);
    }

    pub(super) fn attach(&mut self, Mention { path, lines }: &Mention) {
        if self.workspace.read_is_denied(path) || self.failure(path).is_some() {
            return;
        }
        if !self.history.of(path).iter().any(|way| matches!(way, Way::Read | Way::Mentioned)) {
            self.show(path, Way::Mentioned, *lines);
        }
        self.load_for(path, Trigger::Read);
    }

    /// Why the tool gives no content.
    fn failure(&self, path: &Path) -> Option<String> {
        let (rules, reader) = (&self.workspace.rules, &self.workspace.reader);
        let largest = rules.loading.read.largest_bytes;
        let is_image = || reader.bytes(path).is_some_and(|bytes| rules.model.count_image(&bytes).is_some());
        match reader.entry(path) {
            None => Some("it doesn't exist".to_owned()),
            Some(Entry::Folder) => Some("it is a folder".to_owned()),
            Some(Entry::Special) => Some("it is not a regular file".to_owned()),
            Some(Entry::File { bytes, .. }) if bytes <= largest || is_pdf(path) || is_image() => None,
            Some(Entry::File { .. }) => Some(format!("it is over {} KB", largest >> 10)),
        }
    }

    fn refuse(&mut self, path: &Path, reason: &str) {
        self.workspace.reader.warn(path, format_args!("Read gives an error and no content, as {reason}"));
        self.note();
    }

    fn show(&mut self, path: &Path, way: Way, lines: Option<(usize, usize)>) {
        let (rules, reader) = (&self.workspace.rules, &self.workspace.reader);
        let piece = Piece::file(Kind::File, path, Cause::Conversation);
        if is_pdf(path) {
            reader.warn(path, "the pages of a PDF aren't counted");
            return self.note();
        }
        if let Some(tokens) = reader.bytes(path).and_then(|bytes| rules.model.count_image(&bytes)) {
            return self.push(piece.plus(tokens));
        }
        let Some(text) = reader.text(path) else { return self.note() };
        let piece = match cells(path, &text) {
            Some(cells) => piece.with_text(cells),
            None => self.page(piece, &text, way, lines),
        };
        self.push(piece.plus(rules.model.framing.result));
        self.touch(path, way);
    }

    /// The numbered lines that were asked for, or else as many as the client shows at once.
    fn page(&self, piece: Piece, text: &str, way: Way, lines: Option<(usize, usize)>) -> Piece {
        let rules = &self.workspace.rules;
        let (caps, tokens) = (&rules.loading.read, rules.count(text));
        let numbered = caps.numbered(text);
        let (first, last) = match lines {
            Some(lines) => lines,
            None if tokens <= caps.page_tokens => return piece.with_text(numbered),
            None if way == Way::Mentioned => (1, caps.mention_lines),
            None => {
                let share = caps.page_share * caps.page_tokens as f64 / tokens as f64;
                (1, (numbered.lines().count() as f64 * share) as usize)
            }
        };
        let page: String = numbered.split_inclusive('\n').take(last.max(first)).skip(first.saturating_sub(1)).collect();
        let notice = if lines.is_some() { 0 } else { rules.wording(rules.loading.wording.cut) };
        piece.with_text(page).with_form(Form::Truncated).plus(notice)
    }

    fn load_for(&mut self, path: &Path, trigger: Trigger) {
        let workspace = self.workspace;
        let path_reloads = workspace.rules.survival.files.nested_path_loads_again;
        for file in workspace.on_touch(path, trigger).files {
            let ways = self.history.of(file.sent_as());
            if ways.iter().any(|way| !(path_reloads && matches!(way, Way::Named { .. }))) {
                continue;
            }
            let has_twin = self.has_twin(&file);
            if file.kind != Kind::NestedAgents {
                self.touch(file.sent_as(), Way::Loaded(file.kind));
            }
            if has_twin {
                self.note();
            } else {
                self.push(file.piece(&workspace.rules));
            }
        }
        self.list_skills_for(path);
    }

    /// Whether the window has this CLAUDE.md under another name of its folder.
    fn has_twin(&self, file: &Instructions) -> bool {
        let (rules, reader) = (&self.workspace.rules, &self.workspace.reader);
        if !rules.loading.linked_folder_loads_once || file.kind != Kind::NestedInstructions || file.import.is_some() {
            return false;
        }
        let real_folder = |path: &Path| reader.real(path.parent()?);
        let loaded = self.history.0.iter().filter(|(_, ways)| ways.contains(&Way::Loaded(file.kind)));
        let mut namesakes = loaded.map(|(path, _)| path).filter(|path| path.file_name() == file.path.file_name());
        let own = real_folder(&file.path);
        namesakes.any(|path| *path != file.path && real_folder(path) == own)
    }

    fn list_skills_for(&mut self, path: &Path) {
        let (workspace, before) = (self.workspace, self.revealed.clone());
        workspace.reveal(path, &mut self.revealed);
        if self.revealed == before {
            return;
        }
        let listed: HashSet<_> = workspace.skills_given(&before).iter().map(|skill| skill.name.clone()).collect();
        let mut new = workspace.skills_given(&self.revealed);
        new.retain(|skill| !listed.contains(&skill.name));
        for entry in workspace.listing(&new, 0).iter().map(Listed::piece) {
            self.push(Piece { cause: Cause::Touch { patterns: Vec::new() }, ..entry });
        }
    }
}

fn is_pdf(path: &Path) -> bool {
    extension(path).as_deref() == Some("pdf")
}

/// Of a notebook, Read shows each cell's source and printed output.
fn cells(path: &Path, text: &str) -> Option<String> {
    extension(path).filter(|extension| extension == "ipynb")?;
    let notebook: Value = serde_json::from_str(text).ok()?;
    let texts = notebook["cells"].as_array()?.iter().flat_map(|cell| {
        let outputs = cell["outputs"].as_array().into_iter().flatten();
        [&cell["source"]].into_iter().chain(outputs.flat_map(|output| [&output["text"], &output["data"]["text/plain"]]))
    });
    let joined = |text: &Value| match text.as_array() {
        Some(lines) => Some(lines.iter().filter_map(Value::as_str).collect()),
        None => text.as_str().map(str::to_owned),
    };
    Some(texts.filter_map(joined).collect::<Vec<String>>().join("\n"))
}
