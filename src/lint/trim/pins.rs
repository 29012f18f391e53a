//! What holds text in its place, whoever asks for the move.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use path_clean::PathClean;

use super::section::SectionTree;
use crate::lint::checks::scopable_section;
use crate::lint::input::LintInput;
use crate::lint::location::SourceFile;
use crate::lint::suppressions::Suppressions;
use crate::spec::placement::PLACEMENT;
use crate::text::{lines, phrase};
use crate::workspace::{Document, Import};

#[derive(Clone, Copy, Debug, strum::Display)]
pub(crate) enum Pin {
    #[strum(to_string = "it has a `must_survive` phrase")]
    MustSurvive,
    #[strum(to_string = "a comment allows scopable-section there")]
    Allowed,
    #[strum(to_string = "another tool writes it, and would write it again")]
    Generated,
    #[strum(to_string = "it has an import, which works only where it stands")]
    Import,
}

/// The pins of a file, but for its imports of other start files, which can be taken out.
pub(super) fn find(
    input: &LintInput,
    path: &Path,
    document: &Document,
    source: &SourceFile,
    whole: &SectionTree,
) -> Vec<(Range<usize>, Pin)> {
    let raw = &document.raw;
    let mut pins = Vec::new();
    let phrases = input.config.must_survive.iter();
    for wanted in phrases.filter_map(|wanted| phrase::pattern(wanted)) {
        let found = wanted.find_iter(raw);
        pins.extend(found.map(|found| (found.range(), Pin::MustSurvive)));
    }

    let allowed = Suppressions::read(source, path, input.workspace);
    let is_allowed =
        |line: &lines::Line| allowed.allow(&scopable_section::LINT, source.line_at(line.start));
    for line in lines::lines(raw, 0..raw.len()).filter(is_allowed) {
        // A comment above a heading speaks of the whole section.
        let mut sections = whole.around(line.start).skip(1);
        let section = sections.find(|section| section.range.start == line.start);
        let range = section.map_or(line.span(), |section| section.range.clone());
        pins.push((range, Pin::Allowed));
    }

    // An import of a personal file works on some machine, and would not from a skill.
    let is_unseen = |import: &&Import| {
        let target = path.with_file_name(&import.target).clean();
        let may_load = import.target.starts_with("~/")
            || (target.extension().is_some() && input.repository.may_hide(&target));
        may_load && !document.outline().is_quoted(import.span.start)
    };
    let unseen = document.imports.iter().filter(is_unseen);
    pins.extend(unseen.map(|import| (import.span.clone(), Pin::Import)));
    let generated = generated(document).into_iter();
    pins.extend(generated.map(|range| (range, Pin::Generated)));
    pins
}

/// The blocks between comments such as BEGIN and END or `kit` and `/kit`, or all of a file whose first comment says so.
fn generated(document: &Document) -> Vec<Range<usize>> {
    let raw = &document.raw;
    let cues = &PLACEMENT.generated;
    let mut blocks = Vec::new();
    let mut opened = None;
    let mut by_words = HashMap::new();
    for comment in &document.outline().comments {
        let words = phrase::spaced_words(&raw[comment.clone()]);
        let above = raw[document.frontmatter.end..comment.start].trim();
        let inside = raw[comment.clone()].trim_start_matches(['<', '!', '-', ' ']);
        if inside.starts_with('/')
            && let Some(start) = by_words.get(&words)
        {
            blocks.push(*start..comment.end);
        } else if cues.closing.occur_in(&words) {
            blocks.extend(opened.take().map(|start| start..comment.end));
        } else if cues.opening.occur_in(&words) {
            opened = opened.or(Some(comment.start));
        } else if cues.file.occur_in(&words) && !above.contains('\n') {
            blocks.push(0..raw.len());
        }
        by_words.insert(words, comment.start);
    }
    blocks
}
