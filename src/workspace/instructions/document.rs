//! An instruction file as the client sends it: without frontmatter and block comments, and with its
//! imports found.

use std::cell::OnceCell;
use std::ops::Range;

use super::imports::{self, ImportFinder};
use crate::spec::Loading;
use crate::text::lines::Line;
use crate::text::markdown::Outline;
use crate::text::{lines, markdown};
use crate::workspace::{Frontmatter, Import, Scope};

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
    outline: OnceCell<Outline>,
}

impl Document {
    pub fn parse(raw: String, loading: &Loading) -> Self {
        let frontmatter = Frontmatter::parse(&raw, &loading.frontmatter);
        let mut stripped = Vec::from_iter(std::iter::once(0..frontmatter.end));
        let mut finder = ImportFinder::default();
        let mut outline = OnceCell::new();
        // Loading needs the Markdown only for imports and comments, which most files lack.
        let body = &raw[frontmatter.end..];
        if body.contains('@') || body.contains("<!--") {
            let parsed = Outline::parse_with(&raw, frontmatter.end, |event, range| {
                finder.visit(&raw, event, range)
            });
            stripped.extend(imports::stripped_comments(&raw, &parsed));
            outline = parsed.into();
        }
        let kept = imports::gaps(&stripped, raw.len());
        Self {
            text: kept.map(|range| &raw[range]).collect(),
            imports: finder.finish(&raw, &loading.imports),
            scope: Scope::from_frontmatter(&frontmatter, &loading.frontmatter),
            raw,
            frontmatter,
            stripped,
            outline,
        }
    }

    /// The structure of the body, by offsets of `raw`.
    pub fn outline(&self) -> &Outline {
        self.outline
            .get_or_init(|| Outline::parse(&self.raw, self.frontmatter.end))
    }

    /// The comments that the client takes out.
    pub(crate) fn comments(&self) -> &[Range<usize>] {
        // The first range is the frontmatter, even where there is none.
        &self.stripped[1..]
    }

    /// What stands in backticks within a range, without them.
    pub(crate) fn codes_in(&self, range: &Range<usize>) -> impl Iterator<Item = &str> + use<'_> {
        let spans = lines::starting_in(self.outline().code_spans(), range).iter();
        spans.map(|span| self.raw[span.clone()].trim_matches('`'))
    }

    /// Whether its frontmatter is broken and was meant to give `paths`, the only key that such a
    /// file needs.
    pub fn loses_its_paths(&self) -> bool {
        self.frontmatter.problem.is_some() && self.raw.contains("paths:")
    }

    /// The lines that the client sends and that say something: not blank ones, headings or code.
    pub fn prose(&self) -> impl Iterator<Item = Line<'_>> {
        lines::lines(&self.raw, self.frontmatter.end..self.raw.len()).filter_map(|line| {
            let end = line.span().end;
            let mut start = end - lines::unmarked(line.text).len();
            // Text may follow a comment on its line.
            while let Some(comment) = markdown::range_at(&self.stripped, start)
                && start < end
            {
                start = lines::skip_blank(&self.raw, comment.end).min(end);
            }
            let text = &self.raw[start..end];
            let is_prose = !text.is_empty()
                && !text.starts_with('#')
                && !self.outline().is_in_code_block(start);
            is_prose.then_some(Line { start, text })
        })
    }

    /// What is left after stripping of a range of `raw`.
    pub fn text_of(&self, raw: Range<usize>) -> &str {
        let [start, end] = [raw.start, raw.end].map(|offset| {
            let before = self.stripped.iter().take_while(|it| it.start < offset);
            let lost: usize = before.map(|it| it.end.min(offset) - it.start).sum();
            offset - lost
        });
        &self.text[start..end]
    }

    /// Where in the file the first text stands that follows a `cut` of the stripped text.
    pub(super) fn offset_after(&self, cut: usize) -> usize {
        self.raw_offset(lines::skip_blank(&self.text, cut))
    }

    /// The line of that text.
    pub(crate) fn line_after(&self, cut: usize) -> usize {
        lines::line_at(&self.raw, self.offset_after(cut))
    }

    /// Where the byte at `offset` of the stripped text stands in the file.
    pub fn raw_offset(&self, mut offset: usize) -> usize {
        for range in &self.stripped {
            if range.start <= offset {
                offset += range.len();
            }
        }
        offset
    }
}
