//! Findings for a person, each with its line of the file.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{escape_for_ci, groups, summary};
use crate::files::display_path;
use crate::lint::{Change, LintReport, Reported, Severity};
use crate::report::View;
use crate::text::format;

/// The columns that the margin and `= help: ` take.
const HELP_INDENT: usize = 14;

pub(crate) fn render(report: &LintReport, fixed: &[Change], view: View) -> String {
    let renderer = Renderer::styled().term_width(view.width);
    let findings = groups::fold(report, view.all).into_iter().map(|folded| {
        let more = folded.more().map(|more| {
            let text = format!("{more} (--all shows each)");
            Level::NOTE.message(wrapped(&text, view.width.saturating_sub(HELP_INDENT)))
        });
        renderer.render(&[group(folded.first, view.width).elements(more)]) + "\n\n"
    });
    findings
        .chain([summary::render(report, fixed, view).to_string()])
        .collect()
}

fn group(reported: &Reported, width: usize) -> Group<'static> {
    let Reported {
        lint,
        location,
        finding,
        ..
    } = reported;
    let level = match reported.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = wrapped(
        &reported.message(),
        width.saturating_sub(format!("{}[{}]: ", reported.severity, lint.name).len()),
    );
    let group = Group::with_title(level.secondary_title(title).id(lint.name));
    let path = escape_for_ci(&display_path(&finding.path));
    let group = match &location.excerpt {
        Some(parts) => {
            let [before, marked, after] = parts.each_ref().map(|part| format::sanitize(part));
            let line = escape_for_ci(&[&*before, &marked, &after].concat());
            // Making text inert changes its bytes. Only a masked secret changes the number of its
            // letters.
            let offset = |chars| {
                line.char_indices()
                    .nth(chars)
                    .map_or(line.len(), |(at, _)| at)
            };
            let start = before.chars().count();
            let span =
                AnnotationKind::Primary.span(offset(start)..offset(start + marked.chars().count()));
            group.element(
                Snippet::source(line)
                    .path(path)
                    .line_start(location.line)
                    .annotation(span),
            )
        }
        None => group.element(Origin::path(path)),
    };
    let next_step = format!(
        "{}{}",
        finding.next_step,
        if finding.safe_fix().is_some() {
            " (--fix does this)"
        } else {
            ""
        }
    );
    group.element(Level::HELP.message(wrapped(&next_step, width.saturating_sub(HELP_INDENT))))
}

fn wrapped(text: &str, width: usize) -> String {
    let options =
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(
        &escape_for_ci(text),
        options
            .break_words(false)
            .word_separator(textwrap::WordSeparator::AsciiSpace),
    )
}
