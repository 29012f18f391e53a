//! The patterns that keep a file out: `claudeMdExcludes`, denied reads, and `.gitignore`.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use regex::{Captures, regex};

use crate::files::{Reader, WarningKind, gitignore};
use crate::workspace::{Level, Reason, Workspace};

/// One `claudeMdExcludes` pattern, with the reason to give for a file that it matches.
pub(crate) type Exclude = (GlobSet, Reason);

/// The `claudeMdExcludes` pattern that matches a file's path or its link's target.
pub(crate) fn exclusion(workspace: &Workspace, path: &Path, canonical: &Path) -> Option<Reason> {
    let excludes = &workspace.parsed.excludes;
    let mut excludes = excludes.get_or_init(|| read_excludes(workspace)).iter();
    let (_, reason) = excludes.find(|(it, _)| it.is_match(path) || it.is_match(canonical))?;
    Some(reason.clone())
}

fn read_excludes(workspace: &Workspace) -> Vec<Exclude> {
    let reader = &workspace.reader;
    let mut excludes = Vec::new();
    for (layer, pattern) in workspace.settings.excludes() {
        match compile(reader, pattern) {
            Ok(matcher) => {
                let (pattern, settings) = (pattern.to_owned(), layer.path.clone());
                excludes.push((matcher, Reason::Excluded { pattern, settings }));
            }
            Err(err) => reader.warn(&layer.path, WarningKind::BadExclude(err.to_string())),
        }
    }
    excludes
}

/// Brackets match as a class or as themselves, and the folders that a pattern starts with may be
/// links.
fn compile(reader: &Reader, pattern: &str) -> Result<GlobSet, globset::Error> {
    let pattern = with_braces(pattern);
    // `app/[id]` is far more often a folder than a class.
    let mut spellings = vec![pattern.replace('[', "[[]"), pattern.clone()];
    let fixed = &pattern[..pattern.find(['*', '?', '{', '[']).unwrap_or(pattern.len())];
    if let Some((dir, _)) = fixed.rsplit_once('/')
        && Path::new(fixed).is_absolute()
        && let Some(canonical) = reader.canonicalize(Path::new(dir))
    {
        spellings.push(globset::escape(&canonical.to_string_lossy()) + &pattern[dir.len()..]);
    }
    spellings.dedup();
    let globs = spellings.iter().map(|glob| {
        let mut glob = GlobBuilder::new(glob);
        glob.literal_separator(true).empty_alternates(true).build()
    });
    GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)
}

/// Whether a `Read(…)` entry of `permissions.deny` covers a file.
pub(crate) fn read_is_denied(workspace: &Workspace, path: &Path) -> bool {
    denied_reads(workspace).is_some_and(|is_denied| is_denied(path))
}

/// The same test for many files. None if nothing is denied.
pub(crate) fn denied_reads(workspace: &Workspace) -> Option<impl Fn(&Path) -> bool> {
    let cwd = workspace.project.cwd.as_path();
    let entries = workspace
        .settings
        .denied("Read")
        .filter_map(|(layer, pattern)| {
            // `//` starts at the root of the file system, `~/` at the home folder, and `/` at the
            // project.
            let (base, line) = match pattern.as_bytes() {
                [b'/', b'/', ..] => (None, &pattern[1..]),
                [b'~', b'/', ..] => (Some(workspace.machine.home.as_deref()?), &pattern[1..]),
                [b'/', ..] if layer.level == Level::User => (Some(layer.path.parent()?), pattern),
                _ => (Some(cwd), pattern.strip_prefix("./").unwrap_or(pattern)),
            };
            Some((base, gitignore::compile([line])))
        });
    let entries: Vec<_> = entries.collect();
    (!entries.is_empty()).then_some(move |path: &Path| {
        entries.iter().any(|(base, matcher)| {
            let base = base.or(path.ancestors().last());
            let relative = base.and_then(|base| path.strip_prefix(base).ok());
            relative.is_some_and(|relative| gitignore::ignoring(matcher, relative).is_some())
        })
    })
}

/// Whether the repository's `.gitignore` files cover a folder.
pub(crate) fn git_ignores(workspace: &Workspace, dir: &Path) -> bool {
    let root = workspace.project.git_root.as_ref();
    root.is_some_and(|root| gitignore::ignores_in(&workspace.reader, root, dir).1)
}

/// Writes a shell's `@(a|b)` and `{1..3}` with the only alternatives that the glob library knows.
fn with_braces(pattern: &str) -> String {
    // Few patterns have either, and the others need no regex compiled.
    if !pattern.contains("@(") && !pattern.contains("..") {
        return pattern.to_owned();
    }
    let groups = regex!(r"@\(([^()]*)\)|\{([0-9]\.\.[0-9]|[a-z]\.\.[a-z])\}");
    let rewritten = groups.replace_all(pattern, |found: &Captures| match found.get(1) {
        Some(choices) => format!("{{{}}}", choices.as_str().replace('|', ",")),
        None => format!("[{}]", found[2].replace("..", "-")),
    });
    rewritten.into_owned()
}
