//! Findings for a person, each with its line of the file.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{inert, summary};
use crate::lint::{Change, Reported, Severity, Verdict};
use crate::report::View;
use crate::repository::shown;
use crate::words;

/// The columns that the margin and `= help: ` take.
const HELP_INDENT: usize = 14;

pub fn render(verdict: &Verdict, fixed: &[Change], view: View) -> String {
    let renderer = Renderer::styled().term_width(view.width);
    let findings = verdict.findings.iter().map(|reported| renderer.render(&[group(reported, view.width)]) + "\n\n");
    findings.chain([summary::render(verdict, fixed, view).to_string()]).collect()
}

fn group(reported: &Reported, width: usize) -> Group<'static> {
    let Reported { lint, place, finding, .. } = reported;
    let level = match reported.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title =
        wrapped(&reported.message(), width.saturating_sub(format!("{}[{}]: ", reported.severity, lint.name).len()));
    let (group, path) = (Group::with_title(level.secondary_title(title).id(lint.name)), inert(&shown(&finding.path)));
    let group = match &place.excerpt {
        Some(parts) => {
            let [before, marked, after] = parts.each_ref().map(|part| words::plain(part));
            let line = inert(&[&*before, &marked, &after].concat());
            // Making text inert changes its bytes. Only a masked secret changes the number of its letters.
            let offset = |letters| line.char_indices().nth(letters).map_or(line.len(), |(at, _)| at);
            let start = before.chars().count();
            let span = AnnotationKind::Primary.span(offset(start)..offset(start + marked.chars().count()));
            group.element(Snippet::source(line).path(path).line_start(place.line).annotation(span))
        }
        None => group.element(Origin::path(path)),
    };
    let next_step = format!("{}{}", finding.next_step, if finding.fix.is_some() { " (--fix does this)" } else { "" });
    group.element(Level::HELP.message(wrapped(&next_step, width.saturating_sub(HELP_INDENT))))
}

fn wrapped(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&inert(text), options.break_words(false).word_separator(textwrap::WordSeparator::AsciiSpace))
}
