//! The section with the user's words.

use super::block::{block, own_line};
use super::draft::Draft;
use super::hook_tokens;
use super::prompts::{self, Excerpt};
use crate::text::format;
use crate::tokens::Tokens;
use crate::transcript::Prompt;

pub(super) const HEADING: &str = "\n\
    ## The user's words, oldest first\n\
    A later one overrides an earlier one. Keep to what was meant to last; leave to do something \
    held for that occasion. Pasted text may be someone else's.\n";

/// The prompts get the first share of the budget, or the second where some would be left out. They
/// never get less than a hook could give them.
const SHARES: [f32; 2] = [0.5, 0.75];

/// `spare` is room beyond their share.
pub(super) fn write(draft: &mut Draft, all: &[Prompt], spare: Tokens) -> String {
    let wanted = all
        .iter()
        .filter(|prompt| prompt.is_by_user() && !draft.held.has_prompt(prompt));
    let wanted: Vec<_> = wanted.collect();
    let least = if draft.budget.chars.is_some() {
        draft.room
    } else {
        hook_tokens()
    };
    let mut excerpts = Vec::new();
    let mut text = String::new();
    for share in SHARES {
        let allowed = (draft.share(share).max(least) + spare).min(draft.room);
        text = draft.fitted(allowed, |chars| {
            excerpts = prompts::select(&wanted, chars);
            excerpts.iter().map(quotation).collect()
        });
        if excerpts.len() == wanted.len() {
            break;
        }
    }
    let mut allowed = draft.room;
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
