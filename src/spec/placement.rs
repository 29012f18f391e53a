//! The sizes and the words that `trim` goes by. `rules/placement.yaml` explains each field.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Words;
use crate::text::json::{embedded, parse_table};
use crate::tokens::Tokens;

pub(crate) static PLACEMENT: LazyLock<PlacementTable> =
    LazyLock::new(|| parse_table(embedded!("placement")));

#[derive(Debug, Deserialize)]
pub(crate) struct PlacementTable {
    pub tokens: Sizes,
    pub shares: Shares,
    pub steps: usize,
    pub symbols: SymbolDensity,
    pub weights: MentionWeights,
    pub max_folders: usize,
    pub max_other_paths: usize,
    pub safety: Phrases,
    pub git: Phrases,
    pub commands: Phrases,
    pub conduct: Phrases,
    pub orientation: Phrases,
    pub tasks: Phrases,
    pub rare_tasks: Phrases,
    pub occasions: Phrases,
    pub languages: Vec<SourceLanguage>,
    pub other_extensions: Words,
    pub shell_tags: Words,
    pub prose_tags: Words,
    pub layout_tags: Words,
    pub tests: Vec<String>,
    pub code: Phrases,
    pub topics: Vec<Topic>,
    pub orders: OrderWords,
    pub other_agents: Vec<String>,
    pub generated: GeneratedMarks,
    pub document_dirs: Words,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Sizes {
    pub rule: Tokens,
    pub skill: Tokens,
    pub reference: Tokens,
    pub long: Tokens,
    pub orientation: Tokens,
    pub everyday: Tokens,
    pub document: Tokens,
    pub other_start: Tokens,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Shares {
    pub prohibitions: f64,
    pub commands: f64,
    pub few_commands: f64,
    pub reference: f64,
    pub mentions: f64,
    pub main_language: f64,
    pub sources: f64,
    pub steps: f64,
}

#[derive(Debug, Deserialize)]
pub(crate) struct SymbolDensity {
    pub least: usize,
    pub every: Tokens,
}

#[derive(Debug, Deserialize)]
pub(crate) struct MentionWeights {
    pub heading: usize,
    pub lead: usize,
    pub body: usize,
    pub needed: usize,
}

#[derive(Debug, Deserialize)]
pub(crate) struct SourceLanguage {
    pub cues: Phrases,
    pub tags: Words,
    pub extensions: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Topic {
    pub cues: Phrases,
    pub paths: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct OrderWords {
    pub forbidding: Phrases,
    pub binding: Phrases,
    pub marks: String,
    pub mild: Phrases,
    pub labels: Phrases,
    pub habits: Words,
    pub actions: Words,
    pub fillers: Words,
    pub objects: Words,
    pub pointing: Phrases,
}

#[derive(Debug, Deserialize)]
pub(crate) struct GeneratedMarks {
    pub opening: Phrases,
    pub closing: Phrases,
    pub file: Phrases,
}

/// Words and phrases to look for in a text that `phrase::spaced_words` has spelt out.
#[derive(Debug, Deserialize)]
pub(crate) struct Phrases(pub Vec<String>);

impl Phrases {
    /// The first cue that stands in the text, with the ending that it has there.
    pub(crate) fn find<'w>(&self, words: &'w str) -> Option<&'w str> {
        self.0.iter().find_map(|cue| {
            let start = places(cue, words).next()?;
            let end = start + cue.trim_end_matches('*').len();
            let ending = words[end..].find(|ch: char| !ch.is_ascii_alphabetic());
            Some(&words[start..end + ending.unwrap_or(0)])
        })
    }

    pub(crate) fn occur_in(&self, words: &str) -> bool {
        self.find(words).is_some()
    }

    /// Whether the text starts with one.
    pub(crate) fn open(&self, words: &str) -> bool {
        // The text starts with a space, so its first word is at 1.
        let mut cues = self.0.iter();
        cues.any(|cue| places(cue, words).next() == Some(1))
    }

    /// Whether the text ends with one.
    pub(crate) fn end(&self, words: &str) -> bool {
        self.0.iter().any(|cue| {
            let stem = cue.trim_end_matches('*');
            places(cue, words).any(|at| !words[at + stem.len()..].trim_end().contains(' '))
        })
    }
}

fn places(cue: &str, words: &str) -> impl Iterator<Item = usize> {
    let stem = cue.trim_end_matches('*');
    // Most cues are absent, which `contains` finds out many times sooner.
    let searched = words.contains(stem).then(|| words.match_indices(stem));
    let found = searched.into_iter().flatten().map(|(at, _)| at);
    found.filter(move |&at| {
        let rest = &words[at + stem.len()..];
        // A cue takes in its plural, and with `*` any ending.
        let ends = cue.ends_with('*') || rest.starts_with(' ') || rest.starts_with("s ");
        // Chinese and Japanese put no space between words.
        !cue.is_ascii() || (words[..at].ends_with(' ') && ends)
    })
}
