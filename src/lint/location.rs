//! A span of a file, as people and editors name it.

use std::ops::Range;

use crate::text::{lines, utf16};

/// Where a finding is. It covers one line at most.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    /// From 1.
    pub line: usize,
    /// From 1, in UTF-16 units. The end is the first column after it.
    pub columns: Range<usize>,
    /// The line's text before, in and after the span. A finding about a whole file has none.
    pub excerpt: Option<[String; 3]>,
}

/// A file with the starts of its lines.
pub(crate) struct SourceFile {
    pub raw: String,
    starts: Vec<usize>,
}

impl SourceFile {
    pub(crate) fn new(raw: String) -> Self {
        // No editor counts a byte-order mark as a column.
        let mut starts = vec![raw.len() - raw.trim_start_matches('\u{feff}').len()];
        starts.extend(memchr::memchr_iter(b'\n', raw.as_bytes()).map(|end| end + 1));
        Self { raw, starts }
    }

    /// The number of the line that holds a byte.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset).max(1)
    }

    /// The offset of a line. After the last comes the end of the file.
    pub(crate) fn start_of(&self, line: usize) -> usize {
        self.starts.get(line - 1).copied().unwrap_or(self.raw.len())
    }

    pub(crate) fn location(&self, span: &Range<usize>) -> Location {
        let line = self.line_at(span.start);
        if span.is_empty() || self.raw.get(span.clone()).is_none() {
            return Location {
                line,
                columns: 1..1,
                excerpt: None,
            };
        }
        let start = span.start.max(self.starts[0]);
        let around = lines::line_around(&self.raw, start);
        // A span over several lines is shown by its first.
        let end = span.end.clamp(start, around.end);
        let before = around.start.max(self.starts[0])..start;
        let excerpt = [before, start..end, end..around.end].map(|part| &self.raw[part]);
        let column = utf16::len(&self.raw[self.starts[line - 1]..start]) + 1;
        Location {
            line,
            columns: column..column + utf16::len(excerpt[1]),
            excerpt: Some(excerpt.map(str::to_owned)),
        }
    }
}
