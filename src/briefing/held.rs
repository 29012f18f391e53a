//! What the next window holds in any case, which the briefing doesn't repeat.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{block, prompts};
use crate::piece::{Form, Piece};
use crate::spec::Kind;
use crate::transcript::{Event, Prompt, hook};
use crate::window::Item;

#[derive(Default)]
pub(crate) struct Held<'w> {
    /// The positions of the records that stay.
    records: FxHashSet<usize>,
    /// The files, skills, instructions and the like, with their text.
    pub(super) pieces: Vec<&'w Piece>,
    /// The quotations in any briefing among them.
    blocks: FxHashSet<&'w str>,
}

impl<'w> Held<'w> {
    /// `events` are those of the window that any of the `items` was first in.
    pub(crate) fn new(items: impl IntoIterator<Item = &'w Item>, events: &[Event]) -> Self {
        let mut held = Self::default();
        for item in items {
            held.records
                .extend(item.event.and_then(|event| events[event].record));
            let is_briefing = hook::is_briefing(item);
            if is_briefing {
                held.blocks.extend(block::blocks(item.text()));
            }
            // The summary is not among them: it isn't written yet when the preview is made.
            let is_document = matches!(item.kind, Kind::File | Kind::Skill | Kind::Plan)
                || item.kind.is_instructions();
            if is_briefing || is_document && item.form != Form::Reference {
                held.pieces.push(item);
            }
        }
        held
    }

    pub(super) fn has_record(&self, position: usize) -> bool {
        self.records.contains(&position)
    }

    pub(super) fn has_file(&self, path: &Path) -> bool {
        self.pieces.iter().any(|piece| piece.is_from(path))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let files = self.pieces.iter().filter(|piece| piece.kind == Kind::File);
        files.filter_map(|piece| piece.path.as_ref())
    }

    /// Whether it holds a prompt word for word.
    pub(crate) fn has_prompt(&self, prompt: &Prompt) -> bool {
        self.has_record(prompt.position)
            || !self.blocks.is_empty() && self.has_block(&prompts::label(prompt), &prompt.words)
    }

    fn has_block(&self, label: &str, text: &str) -> bool {
        self.blocks.contains(block::block(label, text).as_str())
    }
}
