//! The standing instructions that live only in the chat.

use std::collections::HashSet;

use super::quote::is_by_client;
use crate::compact::Forecast;
use crate::piece::Piece;
use crate::prose::standing::{Reach, Statements, instructions};
use crate::rules::Kind;
use crate::session::Prompt;

/// A sentence of the user's that is meant to hold from then on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    /// The number of the prompt that holds it.
    pub prompt: usize,
    pub text: String,
}

impl Standing {
    /// How far it is meant to hold, which says where it should be written down.
    pub fn reach(&self) -> Reach {
        Reach::of(&self.text)
    }

    /// Whether one of `pieces` is a prompt, or a hook's output, that holds it word for word.
    pub fn is_among<'p>(&self, pieces: impl IntoIterator<Item = &'p Piece>) -> bool {
        pieces
            .into_iter()
            .any(|piece| matches!(piece.kind, Kind::Prompt | Kind::Hook) && piece.text().contains(&self.text))
    }
}

/// The standing instructions that only the summary could carry into the next window.
pub fn at_risk(prompts: &[Prompt], forecast: &Forecast) -> Vec<Standing> {
    let next = || forecast.next.items.iter().map(|item| &*item.piece);
    only_in_chat(prompts, next()).into_iter().filter(|standing| !standing.is_among(next())).collect()
}

/// The standing instructions in `prompts`, in order, less those that one of the `reloaded` files states. One that was
/// repeated stands where it was last said.
pub fn only_in_chat<'p>(prompts: &[Prompt], reloaded: impl IntoIterator<Item = &'p Piece>) -> Vec<Standing> {
    let said = prompts.iter().filter(|prompt| !is_by_client(&prompt.words)).flat_map(|prompt| {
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
