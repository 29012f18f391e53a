//! A briefing while it is written: the room that is left, and the details that it has by now.

use rustc_hash::FxHashSet;

use super::details::{self, Detail};
use super::held::Held;
use super::material::Material;
use super::{Budget, Contents, Inputs};
use crate::text::utf16;
use crate::tokens::{self, Family, Tokens};

/// No text is taken to be cheaper than this, which bounds the harm where the estimate is far off.
const MAX_BYTES_PER_TOKEN: usize = 5;

pub(super) struct Draft<'d> {
    pub material: &'d Material,
    pub held: &'d Held<'d>,
    pub budget: Budget,
    family: Family,
    pub has_summary: bool,
    pub room: Tokens,
    /// What the next window has so far, in the briefing or beside it.
    pub known: FxHashSet<Detail>,
    pub contents: Contents,
}

impl<'d> Draft<'d> {
    pub(super) fn new(inputs: &Inputs<'d>, room: Tokens) -> Self {
        let Inputs {
            material,
            held,
            budget,
            family,
            ..
        } = *inputs;
        let mut draft = Self {
            material,
            held,
            budget,
            family,
            has_summary: inputs.ongoing.is_none(),
            room,
            known: FxHashSet::default(),
            contents: Contents::default(),
        };
        let kept = material
            .entries
            .iter()
            .filter(|entry| held.has_record(entry.position));
        let kept = kept.map(|entry| entry.text.as_str());
        for text in kept.chain(held.pieces.iter().map(|piece| piece.text())) {
            draft.learn(text);
        }
        draft
    }

    /// The part of the budget that a text takes, by whichever of its limits is the nearest.
    pub(super) fn cost(&self, text: &str) -> Tokens {
        let by_chars = self.budget.chars.map_or(0, |max| {
            (utf16::len(text) * self.budget.tokens as usize).div_ceil(max)
        });
        let by_length = by_chars.max(text.len().div_ceil(MAX_BYTES_PER_TOKEN));
        tokens::count(text, self.family).max(by_length as Tokens)
    }

    /// The most characters that so much of the budget can hold.
    pub(super) fn max_chars(&self, tokens: Tokens) -> usize {
        let tokens = tokens.max(0) as usize;
        let by_limit = self
            .budget
            .chars
            .map(|max| max * tokens / self.budget.tokens as usize);
        by_limit
            .unwrap_or(usize::MAX)
            .min(tokens * MAX_BYTES_PER_TOKEN)
    }

    /// A share of the budget, as far as there is still room.
    pub(super) fn share(&self, share: f32) -> Tokens {
        self.room.min((self.budget.tokens as f32 * share) as Tokens)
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
        self.known
            .extend(details::names(text).into_iter().map(|(name, _)| name));
        self.known.extend(details::lines(text));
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
