//! Each lint's own text, for `--explain` and for the manual.

use crate::lint::{LINTS, Lint};
use crate::report::View;
use crate::report::page::{Page, Tone};

/// The width of the manual's source.
const MARKDOWN_WIDTH: usize = 120;

pub(crate) fn explain(lint: &Lint, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(
        Tone::Strong,
        &format!("{} ({}): {}", lint.name, lint.severity, lint.summary),
    );
    for paragraph in lint.explanation.split("\n\n") {
        page.gap();
        page.say(Tone::Plain, paragraph);
    }
    page
}

/// A table of the lints, and a section for each.
pub fn markdown() -> String {
    let row = |lint: &Lint| {
        format!(
            "| [`{0}`](#{0}) | {1} | {2} |\n",
            lint.name, lint.summary, lint.severity
        )
    };
    let options =
        textwrap::Options::new(MARKDOWN_WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let section = |lint: &Lint| {
        format!(
            "\n### {}\n\n{}\n",
            lint.name,
            textwrap::fill(lint.explanation, &options)
        )
    };
    format!(
        "| lint | it finds | default |\n|---|---|---|\n{}{}",
        LINTS.map(row).concat(),
        LINTS.map(section).concat()
    )
}
