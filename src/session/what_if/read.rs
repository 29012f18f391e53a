//! A made-up Read or `@file`: what is shown of the file, and the instructions and skills that
//! arrive after it.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::MadeUpTurn;
use crate::files::{Entry, ReadFailure, WarningKind, extension};
use crate::piece::{Cause, Form, Piece};
use crate::spec::Kind;
use crate::text::json;
use crate::transcript::AccessKind;
use crate::workspace::instructions::exclusions;
use crate::workspace::skills::listing;
use crate::workspace::{Instructions, Listed, Mention, Trigger};

impl MadeUpTurn<'_> {
    pub(crate) fn read(&mut self, path: &Path) {
        let caps = &self.workspace.spec.loading.read;
        self.call("Read", &path.to_string_lossy());
        // These two are refused before the tool runs, so that nothing loads.
        if exclusions::read_is_denied(self.workspace, path) {
            return self.refuse(path, ReadFailure::Denied);
        }
        if extension(path).is_some_and(|extension| caps.binary_extensions.contains(&extension)) {
            return self.refuse(path, ReadFailure::Binary);
        }
        if let Some(reason) = self.failure(path) {
            self.refuse(path, reason);
            return self.load_for(path, Trigger::Other);
        }
        if caps.repeat_is_a_note && self.accesses.kinds(path).last() == Some(&AccessKind::Read) {
            self.note();
        } else {
            self.show(path, AccessKind::Read, None);
        }
        self.load_for(path, Trigger::Read);
    }

    pub(crate) fn attach(&mut self, Mention { path, lines }: &Mention) {
        if exclusions::read_is_denied(self.workspace, path) || self.failure(path).is_some() {
            return;
        }
        if !self
            .accesses
            .kinds(path)
            .iter()
            .any(|kind| matches!(kind, AccessKind::Read | AccessKind::Mentioned))
        {
            self.show(path, AccessKind::Mentioned, *lines);
        }
        self.load_for(path, Trigger::Read);
    }

    /// Why the tool gives no content.
    fn failure(&self, path: &Path) -> Option<ReadFailure> {
        let spec = &self.workspace.spec;
        let reader = &self.workspace.reader;
        let largest = spec.loading.read.max_bytes;
        let is_image = || {
            reader
                .bytes(path)
                .is_some_and(|bytes| spec.model.count_image(&bytes).is_some())
        };
        match reader.entry(path) {
            None => Some(ReadFailure::Missing),
            Some(Entry::Dir) => Some(ReadFailure::Dir),
            Some(Entry::Special) => Some(ReadFailure::NotRegular),
            Some(Entry::File { bytes, .. }) if bytes <= largest || is_pdf(path) || is_image() => {
                None
            }
            Some(Entry::File { .. }) => Some(ReadFailure::TooLarge { max_bytes: largest }),
        }
    }

    fn refuse(&mut self, path: &Path, failure: ReadFailure) {
        self.workspace
            .reader
            .warn(path, WarningKind::ReadFails(failure));
        self.note();
    }

    fn show(&mut self, path: &Path, kind: AccessKind, lines: Option<(usize, usize)>) {
        let spec = &self.workspace.spec;
        let reader = &self.workspace.reader;
        let piece = Piece::file(Kind::File, path, Cause::Conversation);
        if is_pdf(path) {
            reader.warn(path, WarningKind::PdfNotCounted);
            return self.note();
        }
        if let Some(tokens) = reader
            .bytes(path)
            .and_then(|bytes| spec.model.count_image(&bytes))
        {
            return self.push(piece.add_overhead(tokens));
        }
        let Some(text) = reader.text(path) else {
            return self.note();
        };
        let piece = match cells(path, &text) {
            Some(cells) => piece.with_text(cells),
            None => self.page(piece, &text, kind, lines),
        };
        self.push(piece.add_overhead(spec.model.framing.result));
        self.note_access(path, kind);
    }

    /// The numbered lines that were asked for, or else as many as the client shows at once.
    fn page(
        &self,
        piece: Piece,
        text: &str,
        kind: AccessKind,
        lines: Option<(usize, usize)>,
    ) -> Piece {
        let spec = &self.workspace.spec;
        let caps = &spec.loading.read;
        let tokens = spec.count(text);
        let numbered = caps.numbered(text);
        let (first, last) = match lines {
            Some(lines) => lines,
            None if tokens <= caps.page_tokens => return piece.with_text(numbered),
            None if kind == AccessKind::Mentioned => (1, caps.mention_lines),
            None => {
                let share = caps.page_share * caps.page_tokens as f64 / tokens as f64;
                (1, (numbered.lines().count() as f64 * share) as usize)
            }
        };
        let page: String = numbered
            .split_inclusive('\n')
            .take(last.max(first))
            .skip(first.saturating_sub(1))
            .collect();
        let notice = if lines.is_some() {
            0
        } else {
            spec.wrapper_tokens(spec.loading.wrapper_tokens.cut)
        };
        piece
            .with_text(page)
            .with_form(Form::Truncated)
            .add_overhead(notice)
    }

    fn load_for(&mut self, path: &Path, trigger: Trigger) {
        let workspace = self.workspace;
        let path_reloads = workspace.spec.survival.files.nested_path_loads_again;
        for file in workspace.on_touch(path, trigger).files {
            let kinds = self.accesses.kinds(file.sent_as());
            if kinds
                .iter()
                .any(|kind| !(path_reloads && matches!(kind, AccessKind::Named { .. })))
            {
                continue;
            }
            let has_twin = self.has_twin(&file);
            if file.kind != Kind::NestedAgents {
                self.note_access(file.sent_as(), AccessKind::Loaded(file.kind));
            }
            if has_twin {
                self.note();
            } else {
                self.push(file.piece(&workspace.spec));
            }
        }
        self.list_skills_for(path);
    }

    /// Whether the window has this CLAUDE.md under another name of its folder.
    fn has_twin(&self, file: &Instructions) -> bool {
        let spec = &self.workspace.spec;
        let reader = &self.workspace.reader;
        if !spec.loading.linked_dir_loads_once
            || file.kind != Kind::NestedInstructions
            || file.import.is_some()
        {
            return false;
        }
        let canonical_dir = |path: &Path| reader.canonicalize(path.parent()?);
        let loaded = self
            .accesses
            .0
            .iter()
            .filter(|(_, kinds)| kinds.contains(&AccessKind::Loaded(file.kind)));
        let mut namesakes = loaded
            .map(|(path, _)| path)
            .filter(|path| path.file_name() == file.path.file_name());
        let own = canonical_dir(&file.path);
        namesakes.any(|path| *path != file.path && canonical_dir(path) == own)
    }

    fn list_skills_for(&mut self, path: &Path) {
        let workspace = self.workspace;
        let before = self.revealed.clone();
        workspace.reveal(path, &mut self.revealed);
        if self.revealed == before {
            return;
        }
        let listed: HashSet<_> = workspace
            .skills_given(&before)
            .iter()
            .map(|skill| skill.name.clone())
            .collect();
        let mut new = workspace.skills_given(&self.revealed);
        new.retain(|skill| !listed.contains(&skill.name));
        for entry in listing::entries(workspace, &new, 0)
            .iter()
            .map(Listed::piece)
        {
            self.push(Piece {
                cause: Cause::Touch {
                    patterns: Vec::new(),
                },
                ..entry
            });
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
        [&cell["source"]]
            .into_iter()
            .chain(outputs.flat_map(|output| [&output["text"], &output["data"]["text/plain"]]))
    });
    // A text is a string, or a list of its lines.
    let texts = texts
        .filter(|text| text.is_array() || text.is_string())
        .map(|text| json::strings(text).collect::<String>());
    Some(texts.collect::<Vec<_>>().join("\n"))
}
