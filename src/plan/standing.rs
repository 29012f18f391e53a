//! The standing instructions that live only in the chat.

use std::collections::HashSet;

use crate::piece::Piece;
use crate::prose::standing::{Statements, instructions};
use crate::session::Prompt;

/// A sentence of the user's that is meant to hold from then on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    /// The number of the prompt that holds it.
    pub prompt: usize,
    pub text: String,
}

/// The standing instructions in `prompts`, in order, less those that one of the `reloaded` files states. One that was
/// repeated stands where it was last said.
pub fn only_in_chat<'p>(prompts: &[Prompt], reloaded: impl IntoIterator<Item = &'p Piece>) -> Vec<Standing> {
    let said = prompts.iter().flat_map(|prompt| {
        instructions(&prompt.words).into_iter().map(|text| Standing { prompt: prompt.number, text: text.to_owned() })
    });
    let mut seen = HashSet::new();
    let mut said: Vec<_> = said.rev().filter(|standing| seen.insert(standing.text.to_lowercase())).collect();
    said.reverse();
    for file in reloaded.into_iter().filter(|piece| piece.kind.is_start_file()) {
        if !said.is_empty() {
            let stated = Statements::new(file.text());
            said.retain(|standing| !stated.include(&standing.text));
        }
    }
    said
}
