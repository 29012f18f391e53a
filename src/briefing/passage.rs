//! A few lines that the briefing can quote, with the details that they hold.

use super::details::{self, Detail, NameKind};

/// A short line, such as `} else {`, can mostly be guessed.
const SHORT_LINE_BYTES: usize = 20;
const SHORT_LINE_WEIGHT: f32 = 0.1;

pub(super) struct Passage {
    pub source: Source,
    pub text: String,
    /// How many responses ago the model saw it.
    pub age: usize,
    /// Whether it goes on where the passage before it ends.
    pub follows: bool,
    /// Whether its source has text before it, and after it.
    pub is_within: (bool, bool),
    pub names: Vec<(Detail, NameKind)>,
    /// Each with its weight.
    pub lines: Vec<(Detail, f32)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// The entry of the history with this index.
    Entry(usize),
    File {
        file: usize,
        first_line: Option<usize>,
    },
}

impl Passage {
    /// Its details are yet to be found.
    pub(super) fn new(source: Source, text: &str, age: usize, follows: bool) -> Self {
        Self {
            source,
            text: text.to_owned(),
            age,
            follows,
            is_within: (false, false),
            names: Vec::new(),
            lines: Vec::new(),
        }
    }

    pub(super) fn find_details(&mut self) {
        self.names = details::names(&self.text);
        let lines = self.text.lines().filter_map(|line| {
            let is_short = line.trim_ascii().len() < SHORT_LINE_BYTES;
            Some((
                Detail::of_line(line)?,
                if is_short { SHORT_LINE_WEIGHT } else { 1.0 },
            ))
        });
        self.lines = lines.collect();
    }

    pub(super) fn file(&self) -> Option<usize> {
        match self.source {
            Source::File { file, .. } => Some(file),
            Source::Entry(_) => None,
        }
    }

    pub(super) fn has_source_of(&self, other: &Self) -> bool {
        self.source == other.source || self.file().is_some() && self.file() == other.file()
    }

    pub(super) fn details(&self) -> impl Iterator<Item = Detail> {
        let names = self.names.iter().map(|(name, _)| *name);
        names.chain(self.lines.iter().map(|(line, _)| *line))
    }
}
