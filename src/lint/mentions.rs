//! The paths that an instruction names, and the files of the repository that they stand for.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use rustc_hash::FxBuildHasher;

use crate::files::Reader;
use crate::spec::placement::PLACEMENT;
use crate::text::{lines, markdown};
use crate::workspace::Document;

/// A longer word is no path that a person wrote.
const MAX_BYTES: usize = 300;
/// A name such as `index.ts` is followed to no more files than this.
const MAX_NAMESAKES: usize = 50;

/// A word that looks like a path.
#[derive(Clone, Debug)]
pub(super) struct PathMention<'d> {
    pub span: Range<usize>,
    /// Without `./`, and up to any wildcard.
    pub path: &'d str,
    pub has_wildcard: bool,
    pub setting: Setting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Prose,
    /// Where a link leads.
    Link,
    /// A block of shell commands.
    Commands,
    /// Any other block of code.
    Code,
}

/// The words in a range that have a `/`, or that are a file's name in backticks.
pub(super) fn find(
    document: &Document,
    range: Range<usize>,
) -> impl Iterator<Item = PathMention<'_>> {
    let raw = &document.raw;
    let outline = document.outline();
    let blocks = outline.code_blocks_in(&range);
    let is_gap = |ch: char| !ch.is_alphanumeric() && !"/._-*@$~{<+%".contains(ch);
    // Elsewhere brackets end a word, but `app/[id]/(auth)/page.tsx` is one path.
    let codes = document.codes_in(&range);
    let routes = codes.filter(|it| (it.contains("/[") || it.contains("/(")) && !it.contains(' '));
    let words = raw[range].split(is_gap).chain(routes);
    let words = words.filter(|word| word.contains(['/', '.']) && word.len() <= MAX_BYTES);
    words.filter_map(move |word| {
        let start = lines::span_in(raw, word).start;
        let is_code = markdown::range_at(outline.code_spans(), start).is_some();
        // Outside code, stars around a word are emphasis and no wildcard.
        let word = word.trim_matches(|ch| ch == '*' && !is_code);
        let word = word.trim_end_matches('.');
        let span = lines::span_in(raw, word);
        let plain = word.split(['*', '{', '<', '$']).next()?;
        let has_wildcard = plain.len() < word.len();
        // Of `src/api/*.ts`, the folder is what can be looked up.
        let path = if has_wildcard {
            &plain[..=plain.rfind('/')?]
        } else {
            plain
        };
        let path = path.strip_prefix("./").unwrap_or(path);
        let is_path = (word.contains('/') || is_code)
            && path.contains(char::is_alphabetic)
            // These start a path outside the repository, a package or a flag.
            && !path.starts_with(['/', '~', '@', '-']);
        let block = markdown::range_at(blocks, span.start);
        let setting = match block.map(|block| markdown::code_tag(&raw[block.clone()])) {
            Some(tag) if PLACEMENT.shell_tags.has(&tag) => Setting::Commands,
            Some(_) => Setting::Code,
            None => Setting::Prose,
        };
        let is_hidden = markdown::range_at(&outline.comments, span.start).is_some();
        (is_path && !is_hidden).then_some(PathMention {
            span,
            path,
            has_wildcard,
            setting,
        })
    })
}

/// The files that a document's links lead to, without any anchor.
pub(super) fn linked(document: &Document) -> impl Iterator<Item = PathMention<'_>> {
    let raw = &document.raw;
    markdown::destinations(raw).into_iter().filter_map(|span| {
        let written = raw[span].split(['#', '?']).next()?;
        let span = lines::span_in(raw, written);
        let is_path = written.contains(['/', '.'])
            // These mark a URL, a template or a pattern.
            && !written.contains([':', '\\', '{', '$', '*', '~'])
            && !written.starts_with("//")
            && span.start >= document.frontmatter.end
            && !document.outline().is_quoted(span.start);
        is_path.then(|| PathMention {
            span,
            path: written.strip_prefix("./").unwrap_or(written),
            has_wildcard: false,
            setting: Setting::Link,
        })
    })
}

/// For each file or folder that a range names, the paths that it may mean. `dir` is the folder of
/// the document.
pub(super) fn named(
    index: &PathIndex,
    document: &Document,
    dir: &Path,
    range: &Range<usize>,
) -> Vec<Vec<PathBuf>> {
    let mut written: Vec<_> = find(document, range.clone()).map(|it| it.path).collect();
    // A plain word in backticks, such as `Makefile` or `web`, counts if it is a name at the top.
    written.extend(document.codes_in(range).filter(|code| {
        !code.contains(|ch: char| !ch.is_alphanumeric() && !"-_".contains(ch))
            && index.reader.canonicalize(&index.cwd.join(code)).is_some()
    }));
    written.iter().map(|it| index.meanings(it, dir)).collect()
}

/// The files and folders, sorted by the hash of their last name. Each is so many steps above one of
/// the paths.
type PlacesByName = Vec<(u64, usize, usize)>;

/// Finds the file or folder that a mention stands for.
pub(super) struct PathIndex<'r> {
    reader: &'r Reader,
    paths: &'r [PathBuf],
    cwd: &'r Path,
    by_name: OnceCell<PlacesByName>,
}

impl<'r> PathIndex<'r> {
    pub(super) fn new(reader: &'r Reader, paths: &'r [PathBuf], cwd: &'r Path) -> Self {
        Self {
            reader,
            paths,
            cwd,
            by_name: OnceCell::new(),
        }
    }

    /// What is at `written` from the working folder or from `dir`, or else the one path that ends
    /// so.
    pub(super) fn resolve(&self, written: &str, dir: &Path) -> Option<PathBuf> {
        for base in [self.cwd, dir] {
            let path = base.join(written).clean();
            if self.reader.canonicalize(&path).is_some() {
                return Some(path);
            }
        }
        let mut ending = self.ending_in(Path::new(written));
        let first = ending.next()?;
        ending.next().is_none().then(|| first.to_owned())
    }

    /// The same, or else each of several paths that end so.
    fn meanings(&self, written: &str, dir: &Path) -> Vec<PathBuf> {
        if let Some(path) = self.resolve(written, dir) {
            return vec![path];
        }
        let namesakes = self.ending_in(Path::new(written)).take(MAX_NAMESAKES);
        namesakes.map(Path::to_owned).collect()
    }

    /// The files and folders whose path ends in `tail`.
    pub(super) fn ending_in(&self, tail: &Path) -> impl Iterator<Item = &'r Path> {
        let name = tail.file_name().unwrap_or_default();
        let name = FxBuildHasher.hash_one(name.as_encoded_bytes());
        let all = self.by_name.get_or_init(|| by_name(self.paths));
        all[all.partition_point(|(other, ..)| *other < name)..]
            .iter()
            .take_while(move |(other, ..)| *other == name)
            .filter_map(|&(_, place, steps)| self.paths[place].ancestors().nth(steps))
            // This also weeds out the names that only share a hash.
            .filter(move |path| path.ends_with(tail))
    }
}

/// This runs over every path of the repository, so it splits bytes and parses no `Path`.
fn by_name(paths: &[PathBuf]) -> PlacesByName {
    let is_separator = |byte: &u8| std::path::is_separator(char::from(*byte));
    let mut by_name = PlacesByName::new();
    let mut last: &[u8] = &[];
    // The paths of one folder stand together, so a folder is new unless the last path was in it.
    for (place, path) in paths.iter().enumerate() {
        let path = path.as_os_str().as_encoded_bytes();
        let shared = std::iter::zip(path, last).take_while(|(one, other)| one == other);
        let known = path[..shared.count()].iter().rposition(is_separator);
        let names = path[known.map_or(0, |at| at + 1)..].rsplit(is_separator);
        let names = names.filter(|name| !name.is_empty());
        let hashes = names.map(|name| FxBuildHasher.hash_one(name));
        by_name.extend(hashes.zip(0..).map(|(name, steps)| (name, place, steps)));
        last = path;
    }
    by_name.sort_unstable();
    by_name
}
