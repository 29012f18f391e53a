//! `stale-path`

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::files::repository::relative;
use crate::files::{ROOT, display_path};
use crate::lint::finding::{Finding, Severity};
use crate::lint::input::LintInput;
use crate::lint::mentions::{self, PathIndex, PathMention, Setting};
use crate::lint::{Granularity, Lint};
use crate::spec::LINT_TABLE;
use crate::text::{lines, phrase};
use crate::workspace::Document;

pub(crate) static LINT: Lint = Lint {
    name: "stale-path",
    severity: Severity::Warning,
    summary: "an instruction that names a path which git once had, and no longer has",
    explanation: "\
Code moves, and the instructions go on naming the old place. Claude then looks for a file that is \
gone, or makes it anew.

Write the new path, which the finding gives if it is known, or take the line out. A path that git \
never had is not reported, since it may be an example or build output, and nor is a line that says \
itself that the path has gone. It needs the history, so it finds little in a shallow clone.",
    granularity: Granularity::Line,
    check,
};

/// Each is looked for in a few dozen commits.
const MAX_SEARCHES: usize = 500;

fn check(input: &LintInput) -> Vec<Finding> {
    let index = &input.paths;
    let history = LazyCell::new(|| input.repository.history(LINT_TABLE.stale.max_commits));
    let missing = input.documents().flat_map(|(holder, document)| {
        let mut seen = HashSet::new();
        let all = mentions::find(document, document.frontmatter.end..document.raw.len());
        all.filter(move |mention| seen.insert(mention.path))
            .filter_map(move |mention| {
                Some((
                    holder,
                    places(input, index, holder, document, &mention)?,
                    mention,
                ))
            })
    });
    let findings = missing
        .take(MAX_SEARCHES)
        .filter_map(|(holder, places, mention)| {
            let history = history.as_ref()?;
            let (old, removal) = places
                .iter()
                .find_map(|path| Some((path, history.removal(relative(path))?)))?;
            let namesakes = index.ending_in(Path::new(old.file_name()?)).map(relative);
            let new = removal
                .successor(namesakes)
                .map(Path::to_owned)
                .or_else(|| removal.renamed());
            let new = new
                .map(|new| Path::new(ROOT).join(new))
                .filter(|new| input.reader().canonicalize(new).is_some());
            let (fate, next_step) = match new.as_deref().map(display_path) {
                Some(new) => (format!("has moved to {new}"), format!("write `{new}`")),
                None => (
                    "is gone from the repository".to_owned(),
                    "name what took its place, or take it out".to_owned(),
                ),
            };
            Some(
                Finding::new(holder, format!("`{}` {fate}", mention.path), next_step)
                    .at(mention.span)
                    .about(mention.path),
            )
        });
    findings.collect()
}

/// The places that a mention may mean, unless something is or may be at one of them.
fn places(
    input: &LintInput,
    index: &PathIndex,
    holder: &Path,
    document: &Document,
    mention: &PathMention,
) -> Option<Vec<PathBuf>> {
    // A bare name is too often that of something else, and a block of code is an example.
    if !mention.path.trim_end_matches('/').contains('/')
        || mention.setting == Setting::Code
        || mention.has_wildcard
    {
        return None;
    }
    let dirs = holder
        .ancestors()
        .skip(1)
        .take_while(|dir| dir.starts_with(ROOT));
    let places: Vec<_> = dirs.map(|dir| dir.join(mention.path).clean()).collect();
    if places
        .iter()
        .any(|path| input.reader().canonicalize(path).is_some())
    {
        return None;
    }
    let line = &document.raw[lines::line_around(&document.raw, mention.span.start)];
    let is_said = LINT_TABLE
        .stale
        .former
        .occur_in(&phrase::spaced_words(&line.replace(mention.path, " ")));
    let may_be_hidden = |path: &PathBuf| {
        input.repository.may_hide(path) || input.repository.may_hide(&path.join("x"))
    };
    // It may be written from a package's folder.
    let is_elsewhere = index.ending_in(Path::new(mention.path)).next().is_some();
    (!is_said && !is_elsewhere && !places.iter().any(may_be_hidden)).then_some(places)
}
