//! A transcript's words, made fit to repeat.

use crate::prose::secrets;
use crate::rules::planning::Planning;

/// Whether the client wrote this prompt, so that its words are not the user's.
pub fn is_by_client(prompt: &str) -> bool {
    after_client_lead(prompt).is_some()
}

/// What follows the client's own opening, in a prompt that has one.
pub fn after_client_lead(prompt: &str) -> Option<&str> {
    Planning::latest().client_prompts.iter().find_map(|lead| prompt.trim_start().strip_prefix(lead))
}

/// `text` on one line, with its secrets masked. Cut it only afterwards: half a secret no longer looks like one.
pub fn one_line(text: &str) -> String {
    secrets::mask(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` for Claude Code's prompt, where a word that starts with `@` would attach a file.
pub fn for_pasting(text: &str) -> String {
    let inert = |word: &str| if word.starts_with('@') { format!("'{word}'") } else { word.to_owned() };
    one_line(text).split(' ').map(inert).collect::<Vec<_>>().join(" ")
}
