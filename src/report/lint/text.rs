//! Findings for a person, each with its line of the file, and a lint's own text for `--explain`.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{escape_for_ci, fold, more, summary};
use crate::files::display_path;
use crate::lint::{Change, Lint, LintReport, Reported, Severity};
use crate::report::View;
use crate::report::page::{Page, Tone};
use crate::text::format;

/// The columns that the margin and `= help: ` take.
const HELP_INDENT: usize = 14;

pub(crate) fn render(report: &LintReport, fixed: &[Change], view: View) -> String {
    let renderer = Renderer::styled().term_width(view.width);
    let width = view.width.saturating_sub(HELP_INDENT);
    let mut out = String::new();
    for folded in fold(report, view.all) {
        let finding = &folded[0].finding;
        let fix = finding.fix.as_ref().map_or("", |_| " (--fix does this)");
        let help = Level::HELP.message(wrapped(&format!("{}{fix}", finding.next_step), width));
        let more = more(&folded).map(|more| format!("{more} (--all shows each)"));
        let more = more.map(|more| Level::NOTE.message(wrapped(&more, width)));
        let group = group(folded[0], view.width).element(help).elements(more);
        out += &(renderer.render(&[group]) + "\n\n");
    }
    out + &summary(report, fixed, view)
}

/// A finding's message and its place.
fn group(reported: &Reported, width: usize) -> Group<'static> {
    let level = match reported.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let name = reported.lint.name;
    let indent = format!("{}[{name}]: ", reported.severity).len();
    let title = wrapped(&reported.finding.message, width.saturating_sub(indent));
    let group = Group::with_title(level.secondary_title(title).id(name));
    let path = escape_for_ci(&display_path(&reported.finding.path));
    let Some(parts) = &reported.location.excerpt else {
        return group.element(Origin::path(path));
    };
    let [before, marked, after] = parts.each_ref().map(|part| format::sanitize(part));
    let line = escape_for_ci(&[&*before, &marked, &after].concat());
    // Making text inert changes its bytes. Only a masked secret changes the number of its letters.
    let start = before.chars().count();
    let [start, end] = [start, start + marked.chars().count()]
        .map(|chars| line.chars().take(chars).map(char::len_utf8).sum());
    let snippet = Snippet::source(line).line_start(reported.location.line);
    let span = AnnotationKind::Primary.span(start..end);
    group.element(snippet.path(path).annotation(span))
}

/// A path or a command is never broken, so that it can be copied.
fn wrapped(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .break_words(false);
    textwrap::fill(&escape_for_ci(text), options)
}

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
