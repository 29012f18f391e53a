//! The standing instructions that the model is given again after a compaction.

use super::standing::Standing;
use crate::prose::secrets;
use crate::rules::Rules;
use crate::tokens::Tokens;

/// Keeps the real count within 1,000 tokens where the estimate is low.
const BUDGET: Tokens = 900;

const PREAMBLE: &str = "The user wrote the following in earlier prompts of this session, before it was compacted. \
    They are quoted oldest first. A later prompt overrides an earlier one, even if it is not quoted here.\n";

#[derive(Clone, Debug)]
pub struct Reminder<'s> {
    /// Oldest first.
    pub kept: Vec<&'s Standing>,
    pub left_out: usize,
}

impl<'s> Reminder<'s> {
    pub fn of(standing: &'s [Standing], rules: &Rules) -> Option<Self> {
        let kept = within_budget(standing, rules);
        (!standing.is_empty()).then(|| Self { left_out: standing.len() - kept.len(), kept })
    }

    /// What the model is sent, if any instruction fits.
    pub fn text(&self) -> Option<String> {
        let quotes: String = self.kept.iter().map(|standing| quote(standing)).collect();
        (!quotes.is_empty()).then(|| format!("{PREAMBLE}{quotes}"))
    }
}

/// The latest that fit, each whole. The choice stops at the first that doesn't, which may override any before it.
/// One that could never fit is passed over, so that it can't shut out all the rest.
fn within_budget<'s>(standing: &'s [Standing], rules: &Rules) -> Vec<&'s Standing> {
    let (room, mut spent) = (BUDGET - rules.count(PREAMBLE), 0);
    let sized = standing.iter().rev().map(|standing| (standing, rules.count(&quote(standing))));
    let fitting = sized.filter(|(_, tokens)| *tokens <= room).take_while(|(_, tokens)| {
        spent += tokens;
        spent <= room
    });
    let mut kept: Vec<_> = fitting.map(|(standing, _)| standing).collect();
    kept.reverse();
    kept
}

fn quote(standing: &Standing) -> String {
    format!("\nPrompt {}: {}", standing.prompt, secrets::mask(&standing.text))
}
