//! A page of terminal text. All that goes through it is made plain and fitted to the width.

use std::fmt::{self, Formatter};

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, presets};
use unicode_width::UnicodeWidthStr;

use crate::text::format;

const SCREEN_LINES: usize = 24;
const GAP: usize = 2;
/// No column is squeezed below this.
const NARROWEST: usize = 6;

/// How a line stands out. The output stream drops the colours where they aren't wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Strong,
    Quiet,
    Good,
    Warning,
    /// Plain, with the bar at its end in a colour.
    Bar(AnsiColor),
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain | Self::Bar(_) => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Quiet => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default(),
        }
    }
}

/// What a column holds, which decides how it is aligned and how it gives way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    /// Aligned right, and never cut.
    Figure,
    /// Cut at its end.
    Text,
    /// A path in it is cut at its start, after any indent.
    Name,
}

/// One row of a table.
pub(crate) type Row = (Tone, Vec<String>);

#[derive(Debug)]
pub(crate) struct Page {
    pub width: usize,
    parts: Vec<Part>,
}

/// A part's height is known before it is drawn, so a layout that is too tall costs little.
#[derive(Debug, PartialEq)]
enum Part {
    Line(Tone, String),
    Gap,
    Table(Vec<Column>, Vec<Row>),
}

impl Page {
    pub(crate) fn new(width: usize) -> Self {
        Self {
            width,
            parts: Vec::new(),
        }
    }

    /// The first of ever tighter layouts that fits on one screen, or else the last.
    pub(crate) fn fitting<R>(
        rooms: impl IntoIterator<Item = R>,
        lay_out: impl Fn(R) -> Self,
    ) -> Self {
        let mut page = Self::new(0);
        for room in rooms {
            page = lay_out(room);
            if page.height() <= SCREEN_LINES {
                break;
            }
        }
        page
    }

    /// A paragraph, wrapped at spaces. Its indent holds for every line.
    pub(crate) fn say(&mut self, tone: Tone, text: &str) {
        let (indent, text) = split_indent(text);
        self.wrapped(tone, indent, text);
    }

    /// A paragraph that starts at `column`, with a label before its first line.
    pub(crate) fn labelled(&mut self, label: &str, column: usize, text: &str) {
        self.wrapped(Tone::Plain, &format!("{label:column$}"), text);
    }

    fn wrapped(&mut self, tone: Tone, lead: &str, text: &str) {
        let indent = " ".repeat(lead.width());
        let options = textwrap::Options::new(self.width)
            .initial_indent(lead)
            .subsequent_indent(&indent)
            // A path or a flag must not be broken at its hyphens.
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&format::sanitize(text), options) {
            self.unbroken(tone, &line);
        }
    }

    /// A line that is never wrapped, so that it can be copied whole.
    pub(crate) fn unbroken(&mut self, tone: Tone, line: &str) {
        self.parts.push(Part::Line(tone, line.to_owned()));
    }

    /// A blank line, unless there is one already.
    pub(crate) fn gap(&mut self) {
        if self.parts.last().is_some_and(|last| *last != Part::Gap) {
            self.parts.push(Part::Gap);
        }
    }

    /// Rows without borders, one line each.
    pub(crate) fn table(&mut self, columns: &[Column], rows: &[Row]) {
        // An empty one would keep the gaps around it apart.
        if !rows.is_empty() {
            self.parts.push(Part::Table(columns.into(), rows.into()));
        }
    }

    /// A table whose columns have headings. A heading with a line break in it takes two lines.
    pub(crate) fn headed_table(
        &mut self,
        columns: &[(&str, Column)],
        rows: impl IntoIterator<Item = Row>,
    ) {
        let (mut upper, mut lower) = (Vec::new(), Vec::new());
        for (heading, _) in columns {
            let (above, below) = heading.split_once('\n').unwrap_or(("", heading));
            upper.push(above.to_owned());
            lower.push(below.to_owned());
        }
        let mut all = vec![(Tone::Quiet, upper), (Tone::Quiet, lower)];
        all.retain(|(_, cells)| !cells.iter().all(String::is_empty));
        all.extend(rows);
        let columns = columns.iter().map(|(_, column)| *column);
        self.parts.push(Part::Table(columns.collect(), all));
    }

    /// The parts, without a gap at the end.
    fn shown(&self) -> &[Part] {
        self.parts.strip_suffix(&[Part::Gap]).unwrap_or(&self.parts)
    }

    fn height(&self) -> usize {
        let heights = self.shown().iter().map(|part| match part {
            Part::Table(_, rows) => rows.len(),
            Part::Line(..) | Part::Gap => 1,
        });
        heights.sum()
    }

    fn draw_table(&self, out: &mut Formatter, columns: &[Column], rows: &[Row]) -> fmt::Result {
        // The library would wrap a long cell, and can't keep the end of a path, so cells are cut
        // here.
        let widths = self.widths(columns, rows);
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        for (_, cells) in rows {
            let cells = cells.iter().zip(columns).zip(&widths);
            table.add_row(cells.map(|((cell, column), width)| fit(cell, *column, *width)));
        }
        for (shown, column) in table.column_iter_mut().zip(columns) {
            shown.set_padding((0, GAP as u16));
            if *column == Column::Figure {
                shown.set_cell_alignment(CellAlignment::Right);
            }
        }
        let mut lines = table.lines().zip(rows);
        lines.try_for_each(|(line, (tone, _))| draw_line(out, *tone, &line))
    }

    /// The widest columns give way until all fit.
    fn widths(&self, columns: &[Column], rows: &[Row]) -> Vec<usize> {
        let mut widths = vec![1; columns.len()];
        for (_, cells) in rows {
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = format::sanitize(cell).width().max(*width).min(self.width);
            }
        }
        // The last column's gap is trimmed away.
        for _ in self.width + GAP..widths.iter().map(|width| width + GAP).sum() {
            let yielding = (0..columns.len()).filter(|&place| columns[place] != Column::Figure);
            match yielding.max_by_key(|&place| widths[place]) {
                Some(widest) if widths[widest] > NARROWEST => widths[widest] -= 1,
                _ => break,
            }
        }
        widths
    }
}

fn draw_line(out: &mut Formatter, tone: Tone, line: &str) -> fmt::Result {
    let style = tone.style();
    // Every line passes here, so no report can forget this.
    let line = format::sanitize(line);
    let line = line.trim_end();
    if let Tone::Bar(colour) = tone {
        // The blocks from full to one eighth are neighbours in Unicode.
        let text = line.trim_end_matches(|ch| ('█'..='▏').contains(&ch));
        let bar = &line[text.len()..];
        let style = colour.on_default();
        return writeln!(out, "{text}{style}{bar}{style:#}");
    }
    writeln!(out, "{style}{line}{style:#}")
}

fn fit(cell: &str, column: Column, width: usize) -> String {
    let (indent, text) = split_indent(cell);
    let room = width.saturating_sub(indent.len());
    match column {
        Column::Name => indent.to_owned() + &format::fitted(text, room),
        Column::Figure | Column::Text => format::cut(cell, width),
    }
}

fn split_indent(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(' ').len())
}

impl fmt::Display for Page {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.shown().iter().try_for_each(|part| match part {
            Part::Line(tone, line) => draw_line(out, *tone, line),
            Part::Gap => writeln!(out),
            Part::Table(columns, rows) => self.draw_table(out, columns, rows),
        })
    }
}
