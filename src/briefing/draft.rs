//! A briefing while it is written: what it is made from, the room that is left, and what the next
//! window has by now.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::material::Material;
use super::passage::{self, Detail};
use super::{block, prompts};
use crate::piece::{Form, Piece};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::utf16;
use crate::tokens::{self, Family, Tokens};
use crate::transcript::{Event, Prompt, Task, Todo, hook};
use crate::window::Item;

/// No text is taken to be cheaper than this, which bounds the harm where the estimate is far off.
const MAX_BYTES_PER_TOKEN: usize = 5;

/// The limits of a briefing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub tokens: Tokens,
    /// What a hook may give, if a hook delivers it.
    pub chars: Option<usize>,
}

/// About what the characters of a hook come to.
pub(crate) fn hook_tokens() -> Tokens {
    TRANSCRIPT.max_hook_chars as Tokens / 3
}

/// What one briefing is made from.
pub(crate) struct Inputs<'i> {
    pub material: &'i Material,
    pub prompts: &'i [Prompt],
    pub held: &'i Held<'i>,
    pub focus: Option<&'i str>,
    pub budget: Budget,
    pub family: Family,
    /// What is under way, if there is no summary to say it.
    pub ongoing: Option<Ongoing>,
}

/// The client restores this after its own summary, and not after an instant compaction.
#[derive(Debug)]
pub(crate) struct Ongoing {
    /// Each with its name, latest first.
    pub skills: Vec<(String, String)>,
    pub plan: Option<String>,
    pub open_tasks: Vec<Todo>,
    pub running: Vec<Task>,
}

/// What a briefing holds.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub prompts: usize,
    pub prompts_shortened: usize,
    pub prompts_left_out: usize,
    /// The newest replies and calls.
    pub steps: usize,
    /// The files of which it has passages, most wanted first.
    pub files: Vec<QuotedFile>,
    /// The commands, outputs and earlier replies of which it has passages.
    pub others: usize,
    /// What it holds whole.
    pub rules: Vec<PathBuf>,
    pub skills: Vec<String>,
    pub has_plan: bool,
}

#[derive(Clone, Debug)]
pub struct QuotedFile {
    pub path: PathBuf,
    /// How many of the lines that the model knows of it the next window has, and how many there
    /// are.
    pub lines: (usize, usize),
}

pub(super) struct Draft<'d> {
    pub inputs: &'d Inputs<'d>,
    pub room: Tokens,
    /// What the next window has so far, in the briefing or beside it.
    pub known: FxHashSet<Detail>,
    pub contents: Contents,
}

impl<'d> Draft<'d> {
    pub(super) fn new(inputs: &'d Inputs<'d>, room: Tokens) -> Self {
        let mut draft = Self {
            inputs,
            room,
            known: FxHashSet::default(),
            contents: Contents::default(),
        };
        for entry in &inputs.material.entries {
            if inputs.held.has_record(entry.position) {
                draft.learn(&entry.text);
            }
        }
        for piece in &inputs.held.pieces {
            draft.learn(piece.text());
        }
        draft
    }

    /// The part of the budget that a text takes, by whichever of its limits is the nearest.
    pub(super) fn cost(&self, text: &str) -> Tokens {
        let Budget { tokens, chars } = self.inputs.budget;
        // A hook's limit is in characters, which are scaled so that one figure stands for both
        // limits.
        let by_chars = chars.map_or(0, |max| (utf16::len(text) * tokens as usize).div_ceil(max));
        let by_length = by_chars.max(text.len().div_ceil(MAX_BYTES_PER_TOKEN));
        tokens::count(text, self.inputs.family).max(by_length as Tokens)
    }

    /// The most characters that so much of the budget can hold.
    pub(super) fn max_chars(&self, allowed: Tokens) -> usize {
        let Budget { tokens, chars } = self.inputs.budget;
        let allowed = allowed.max(0) as usize;
        let by_chars = chars.map_or(usize::MAX, |max| max * allowed / tokens as usize);
        by_chars.min(allowed * MAX_BYTES_PER_TOKEN)
    }

    /// A share of the budget, as far as there is still room.
    pub(super) fn share(&self, share: f32) -> Tokens {
        let tokens = self.inputs.budget.tokens as f32 * share;
        self.room.min(tokens as Tokens)
    }

    /// Takes room for a text out of `allowed`, and tells whether there was enough.
    pub(super) fn take(&mut self, text: &str, allowed: &mut Tokens) -> bool {
        let cost = self.cost(text);
        let fits = cost <= self.room.min(*allowed);
        if fits {
            self.room -= cost;
            *allowed -= cost;
            self.learn(text);
        }
        fits
    }

    /// The longest text that `write` gives for some number of characters, within `allowed`.
    pub(super) fn fitted(&self, allowed: Tokens, mut write: impl FnMut(usize) -> String) -> String {
        let mut chars = self.max_chars(allowed);
        loop {
            let text = write(chars);
            let cost = self.cost(&text);
            if cost <= allowed {
                return text;
            } else if chars == 0 {
                return String::new();
            }
            // A little less than in proportion, so that this ends in a few rounds.
            chars =
                chars.min(utf16::len(&text)) * allowed.max(0) as usize / cost as usize * 99 / 100;
        }
    }

    /// What `write` gives, under a heading. An empty section takes no room.
    pub(super) fn section(
        &mut self,
        heading: &str,
        write: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let cost = self.cost(heading);
        self.room -= cost;
        let body = write(self);
        if body.is_empty() {
            self.room += cost;
        }
        under(heading, &body)
    }

    fn learn(&mut self, text: &str) {
        let names = passage::names(text).into_iter();
        self.known.extend(names.map(|(name, _)| name));
        self.known.extend(passage::lines(text));
    }
}

/// The parts under a heading, or nothing if there are none.
pub(super) fn under(heading: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!("{heading}{body}")
    }
}

/// What the next window holds in any case, which the briefing doesn't repeat.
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
            let record = item.event.and_then(|event| events[event].record);
            held.records.extend(record);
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

    /// Whether it holds a prompt word for word.
    pub(crate) fn has_prompt(&self, prompt: &Prompt) -> bool {
        self.has_record(prompt.position)
            || !self.blocks.is_empty()
                && self
                    .blocks
                    .contains(&*block::block(&prompts::label(prompt), &prompt.words))
    }
}
