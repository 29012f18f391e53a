//! Standing instructions: what a user asks to hold for the rest of the session, as opposed to the task at hand.
//!
//! `mood` reads what a `clause` does and `scope` how long a sentence holds; `verdict` weighs the two. `lead_in` reads
//! the line above a list or a paste.

mod boundary;
mod clause;
mod lead_in;
mod mood;
mod reach;
mod scope;
mod stated;
mod verdict;

use super::authored::Kind;
use super::sentence::{passages, split};
use lead_in::{Block, LeadIn};
pub use reach::Reach;
pub use stated::{Statements, is_stated_in};

/// The standing instructions in one user prompt, in order, each the user's sentence verbatim.
///
/// A list under a bare "Never:" comes back as one slice with that line, since its items alone say the opposite.
pub fn instructions(prompt: &str) -> Vec<&str> {
    let mut found: Vec<&str> = Vec::new();
    let mut block = Block::default();
    let mut ban = None;
    for (kind, passage) in passages(prompt) {
        let lead_in = block.enter(kind);
        if matches!(kind, Kind::Blank | Kind::Foreign) || lead_in == Some(LeadIn::Pasted) {
            continue;
        }
        if let Some(start) = ban.filter(|_| lead_in == Some(LeadIn::Bans)) {
            found.pop_if(|last| offset(prompt, last) == start);
            found.push(&prompt[start..offset(prompt, passage) + passage.len()]);
            continue;
        }
        for sentence in split(passage) {
            let announced = LeadIn::of(sentence, kind);
            if let Some(announced) = announced {
                block = Block::under(announced);
                ban = Some(offset(prompt, sentence));
            }
            let is_only_lead_in = matches!(announced, Some(LeadIn::Rules | LeadIn::Bans));
            if !is_only_lead_in && verdict::is_standing(sentence, lead_in == Some(LeadIn::Rules)) {
                found.push(sentence);
            }
        }
    }
    found
}

/// Where `slice`, a part of `text`, starts in it.
fn offset(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn returns_only_the_standing_sentences() {
        let prompt = "Fix the login bug. Don’t touch `vendor/`!\r\nwhy does it always fail?";
        assert_eq!(instructions(prompt), ["Don’t touch `vendor/`!"]);
    }

    #[test]
    fn every_item_under_a_rules_heading_counts() {
        let prompt = "Rules:\n\n- tabs\n- small commits\n\nNow the task:\n- add a login page";
        assert_eq!(instructions(prompt), ["tabs", "small commits"]);
    }

    #[test]
    fn a_list_of_bans_keeps_its_negation() {
        assert_eq!(
            instructions("Hi.\nNever:\n- push to main\n- skip tests\n\nGo."),
            ["Never:\n- push to main\n- skip tests"]
        );
    }

    #[test]
    fn pasted_text_ends_where_the_user_resumes() {
        let prompt =
            "Here is their README:\n\n# Setup\n\nNever run as root.\n\n- Always use make\n\nok, never use sudo";
        assert_eq!(instructions(prompt), ["ok, never use sudo"]);
    }
}
