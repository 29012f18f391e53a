//! The section with the user's words.

use super::block::{block, own_line};
use super::draft::Draft;
use super::prompts::{self, Excerpt};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::format;
use crate::tokens::Tokens;
use crate::transcript::Prompt;

pub(super) const HEADING: &str = "\n\
    ## The user's words, oldest first\n\
    A later one overrides an earlier one. Keep to what was meant to last; leave to do something \
    held for that occasion. Pasted text may be someone else's.\n";

/// The prompts get this share of the budget, but never less than a hook could give them.
const SHARE: f32 = 0.5;
const CHARS_PER_TOKEN: usize = 3;

pub(super) fn write(draft: &mut Draft, all: &[Prompt]) -> String {
    let wanted = all
        .iter()
        .filter(|prompt| prompt.is_by_user() && !draft.held.has_prompt(prompt));
    let wanted: Vec<_> = wanted.collect();
    let least = match draft.budget.chars {
        Some(_) => draft.room,
        None => (TRANSCRIPT.max_hook_chars / CHARS_PER_TOKEN) as Tokens,
    };
    let mut allowed = draft.share(SHARE).max(least.min(draft.room));
    let mut excerpts = Vec::new();
    let text = draft.fitted(allowed, |chars| {
        excerpts = prompts::select(&wanted, chars);
        excerpts.iter().map(quotation).collect()
    });
    draft.take(&text, &mut allowed);
    let whole = excerpts.iter().filter(|excerpt| excerpt.is_whole()).count();
    draft.contents.prompts = excerpts.len();
    draft.contents.prompts_shortened = excerpts.len() - whole;
    draft.contents.prompts_left_out = wanted.len() - excerpts.len();
    text
}

fn quotation(excerpt: &Excerpt) -> String {
    let gap = match excerpt.missing_before {
        0 => String::new(),
        count => own_line(&format!(
            "[{} left out here, which may have changed those above]",
            format::counted(count, "prompt")
        )),
    };
    gap + &block(&prompts::label(excerpt.prompt), &excerpt.text)
}
