//! An instruction file as the client sends it: without frontmatter and block comments, and with its imports found.

use std::ops::Range;

use super::{Frontmatter, Import, Scope, comments, imports};
use crate::chars;
use crate::rules::Loading;

/// A parsed instruction file.
#[derive(Debug)]
pub struct Document {
    /// The file as it is saved.
    pub raw: String,
    pub frontmatter: Frontmatter,
    /// Its `paths`, which count only where it loads as a rule.
    pub scope: Option<Scope>,
    /// What is left after stripping.
    pub text: String,
    pub imports: Vec<Import>,
    /// The ranges of `raw` that stripping takes out, in order.
    pub stripped: Vec<Range<usize>>,
}

impl Document {
    pub fn parse(raw: String, rules: &Loading) -> Self {
        let frontmatter = Frontmatter::parse(&raw, &rules.frontmatter);
        let mut stripped = vec![Range { start: 0, end: frontmatter.end }];
        stripped.extend(comments::stripped(&raw, frontmatter.end));
        let starts = stripped.iter().map(|range| range.end);
        let ends = stripped.iter().skip(1).map(|range| range.start).chain([raw.len()]);
        Self {
            text: starts.zip(ends).map(|(start, end)| &raw[start..end]).collect(),
            imports: imports::find(&raw, frontmatter.end, &rules.imports),
            scope: Scope::of(&frontmatter, &rules.frontmatter),
            raw,
            frontmatter,
            stripped,
        }
    }

    /// Where the byte at `offset` of the stripped text stands in the file.
    pub fn raw_offset(&self, offset: usize) -> usize {
        self.stripped.iter().fold(offset, |at, range| if range.start <= at { at + range.len() } else { at })
    }

    /// The file's line that holds the byte at `offset` of the stripped text.
    pub fn line_of(&self, offset: usize) -> usize {
        chars::line_at(&self.raw, self.raw_offset(offset))
    }
}
