//! A few whole sentences from the start or the end of a message.

use crate::plan::quote::one_line;
use crate::prose::{secrets, sentences};

/// An excerpt ends with the sentence that passes the first length, and is cut at the second.
const ENOUGH_CHARS: usize = 120;
const LONGEST_CHARS: usize = 320;

#[derive(Clone, Debug)]
pub struct Quote {
    pub source: Source,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Prompt(usize),
    /// The model's words in the turn of this prompt.
    Reply(usize),
    TaskList,
}

impl Quote {
    pub(super) fn opening(source: Source, text: &str) -> Option<Self> {
        Self::of(source, &enough(sentences(&secrets::mask(text))))
    }

    pub(super) fn ending(source: Source, text: &str) -> Option<Self> {
        let masked = secrets::mask(text);
        let mut last = enough(sentences(&masked).collect::<Vec<_>>().into_iter().rev());
        last.reverse();
        Self::of(source, &last)
    }

    /// Headings and list items have no full stop, so a slash keeps them apart.
    fn of(source: Source, sentences: &[&str]) -> Option<Self> {
        let gap = |before: &str| if before.trim_end_matches('*').ends_with(['.', '!', '?', ':']) { " " } else { " / " };
        let (first, rest) = sentences.split_first()?;
        let text = rest.iter().fold((*first).to_owned(), |text, next| format!("{text}{}{next}", gap(&text)));
        Some(Self { source, text: shortened(&text) })
    }
}

fn enough<'t>(sentences: impl Iterator<Item = &'t str>) -> Vec<&'t str> {
    let mut length = 0;
    let is_wanted = |next: &&str| {
        let is_wanted = length == 0 || (length < ENOUGH_CHARS && length + next.len() < LONGEST_CHARS);
        length += next.len();
        is_wanted
    };
    sentences.take_while(is_wanted).collect()
}

/// `text` on one masked line of bounded length.
pub(super) fn shortened(text: &str) -> String {
    let line = one_line(text);
    line.char_indices().nth(LONGEST_CHARS).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}
