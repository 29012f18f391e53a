//! Each lint's own text, for `--explain` and for the manual.

use crate::lint::{LINTS, Lint};
use crate::report::View;
use crate::report::page::{Page, Tone};

/// The width of the manual's source.
const MARKDOWN_WIDTH: usize = 120;

pub(crate) fn explain(lint: &Lint, view: View) -> Page {
    let mut page = Page::new(view.width);
    let title = format!("{} ({}): {}", lint.name, lint.severity, lint.summary);
    page.say(Tone::Strong, &title);
    for paragraph in lint.explanation.split("\n\n") {
        page.gap();
        page.say(Tone::Plain, paragraph);
    }
    page
}

/// A table of the lints, and a section for each.
pub fn markdown() -> String {
    let options =
        textwrap::Options::new(MARKDOWN_WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut table = "| lint | it finds | default |\n|---|---|---|\n".to_owned();
    let mut sections = String::new();
    for lint in LINTS {
        let (name, summary) = (lint.name, lint.summary);
        table += &format!("| [`{name}`](#{name}) | {summary} | {} |\n", lint.severity);
        let text = textwrap::fill(lint.explanation, &options);
        sections += &format!("\n### {name}\n\n{text}\n");
    }
    table + &sections
}
