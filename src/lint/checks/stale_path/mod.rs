//! `stale-path`

mod past;
mod scripts;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use self::scripts::Scripts;
use crate::files::repository::relative;
use crate::files::{ROOT, display_path};
use crate::lint::finding::{Finding, Severity};
use crate::lint::input::LintInput;
use crate::lint::mentions::{self, PathMention, Setting};
use crate::lint::{Granularity, Lint};
use crate::spec::LINT_TABLE;
use crate::text::links;
use crate::workspace::Document;

pub(crate) static LINT: Lint = Lint {
    name: "stale-path",
    severity: Severity::Warning,
    summary: "an instruction that names a path, a link or a package script which is gone",
    explanation: "\
Code moves, and the instructions go on naming the old place. Claude then looks for a file that is \
gone, or makes it anew.

Write the new path, which the finding gives if it is known, or take the line out. A path that git \
never had is not reported, since it may be an example or build output, but a link to one is a note. \
A script after `npm run` or `pnpm run` must be in some package.json. Nothing is reported in an \
archive, or where the words beside it, its column or its heading say that it has gone. The lint \
needs the history, so it finds less in a shallow clone.",
    granularity: Granularity::Line,
    check,
};

/// Each is looked for in a few dozen commits.
const MAX_SEARCHES: usize = 5000;

fn check(input: &LintInput) -> Vec<Finding> {
    let scripts = Scripts::new(input);
    let mut searches = 0..MAX_SEARCHES;
    let mut findings = Vec::new();
    let documents = input.documents();
    for (holder, document) in documents.filter(|(holder, _)| !past::is_archive(input, holder)) {
        let mut seen = HashSet::new();
        let named = mentions::find(document, document.frontmatter.end..document.raw.len());
        let named = named.filter(|mention| is_checked(document, mention));
        for mention in mentions::linked(document).chain(named) {
            if seen.insert(mention.path)
                && let Some(places) = places(input, holder, document, &mention)
                && searches.next().is_some()
            {
                findings.extend(finding(input, holder, &mention, &places));
            }
        }
        findings.extend(scripts.gone(holder, document));
    }
    findings
}

/// A bare name is too often that of something else, and a block of code is an example. A link's
/// text is judged by where it leads.
fn is_checked(document: &Document, mention: &PathMention) -> bool {
    let after = document.raw[mention.span.end..].trim_start_matches('`');
    let has_dir = mention.path.trim_end_matches('/').contains('/');
    has_dir && mention.setting != Setting::Code && !mention.has_wildcard && !after.starts_with("](")
}

/// The places that a mention may mean, unless something is or may be at one of them, or the text
/// says itself that nothing is.
fn places(
    input: &LintInput,
    holder: &Path,
    document: &Document,
    mention: &PathMention,
) -> Option<Vec<PathBuf>> {
    let written = mention.path.trim_start_matches('/').replace("%20", " ");
    let dirs = dirs_above(holder);
    let mut places: Vec<_> = dirs.map(|dir| dir.join(&written).clean()).collect();
    // From a higher folder, `../` may lead out of the repository, which says nothing.
    let own = places.first()?.clone();
    places.retain(|path| *path == own || path.starts_with(ROOT));

    let is_there = |path: &PathBuf| input.reader().canonicalize(path).is_some();
    // A path may be written from a package's folder. A link may not.
    let is_elsewhere = || {
        mention.setting != Setting::Link
            && input.paths.ending_in(Path::new(&written)).next().is_some()
    };
    let may_be_hidden = |path: &PathBuf| {
        input.repository.may_hide(path) || input.repository.may_hide(&path.join("x"))
    };
    // Prose is full of words such as "read/write", each of which would be looked for in vain.
    let is_a_word = mention.setting == Setting::Prose
        && !document.outline().is_quoted(mention.span.start)
        && !written.contains('.')
        && !written.ends_with('/')
        && !places
            .iter()
            .any(|path| path.parent().is_some_and(|dir| input.reader().is_dir(dir)));
    let is_accounted_for = is_a_word
        || places.iter().any(is_there)
        || is_elsewhere()
        || past::is_said(document, &mention.span)
        || places.iter().any(may_be_hidden);
    (!is_accounted_for).then_some(places)
}

/// The folders of the repository that a file lies in, the nearest first.
fn dirs_above(holder: &Path) -> impl Iterator<Item = &Path> {
    let dirs = holder.ancestors().skip(1);
    dirs.take_while(|dir| dir.starts_with(ROOT))
}

fn finding(
    input: &LintInput,
    holder: &Path,
    mention: &PathMention,
    places: &[PathBuf],
) -> Option<Finding> {
    let removal = input.repository.history().and_then(|history| {
        let mut places = places.iter();
        places.find_map(|path| Some((path, history.removal(relative(path))?)))
    });
    let new = removal.as_ref().and_then(|(old, removal)| {
        let namesakes = input.paths.ending_in(Path::new(old.file_name()?));
        let is_common = LINT_TABLE.stale.common_names.has(old.file_stem()?);
        let is_alike = |new: &Path| !is_common || new.iter().nth_back(1) == old.iter().nth_back(1);
        let new = removal.successor(namesakes.map(relative), is_alike);
        let new = Path::new(ROOT).join(new.map(Path::to_owned).or_else(|| removal.renamed())?);
        input.reader().canonicalize(&new).map(|_| new)
    });
    let take_out = "name what took its place, or take it out".to_owned();
    let (fate, next_step) = match new {
        Some(new) => {
            let written = if mention.setting == Setting::Link {
                links::way(holder, &new)
            } else {
                display_path(&new)
            };
            let fate = format!("has moved to {}", display_path(&new));
            (fate, format!("write `{written}`"))
        }
        None if removal.is_some() => ("is gone from the repository".to_owned(), take_out),
        // A link from `/` may be a page of a site.
        None if mention.setting == Setting::Link && !mention.path.starts_with('/') => {
            ("is linked to, and is not there".to_owned(), take_out)
        }
        None => return None,
    };
    let finding = Finding::new(holder, format!("`{}` {fate}", mention.path), next_step);
    let finding = finding.at(mention.span.clone()).about(mention.path);
    Some(finding.note_if(removal.is_none()))
}
