//! A transcript's words, made fit to repeat.

use super::secrets;

/// `text` on one line, with its secrets masked. Cut it only afterwards: half a secret no longer
/// looks like one.
pub(crate) fn one_line(text: &str) -> String {
    secrets::mask(text)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// `text` for Claude Code's prompt, where a word that starts with `@` would attach a file.
pub(crate) fn for_pasting(text: &str) -> String {
    one_line(text)
        .split(' ')
        .map(without_mention)
        .collect::<Vec<_>>()
        .join(" ")
}

fn without_mention(word: &str) -> String {
    if word.starts_with('@') {
        format!("'{word}'")
    } else {
        word.to_owned()
    }
}
