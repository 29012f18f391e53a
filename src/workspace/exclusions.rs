//! The patterns that keep a file out: `claudeMdExcludes`, denied reads, and `.gitignore`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use regex::{Captures, Regex};

use super::{Level, Reason, Workspace};
use crate::gitignore::{gitignore, ignoring};

/// One `claudeMdExcludes` pattern.
#[derive(Debug)]
pub struct Exclude {
    pattern: String,
    matcher: GlobSet,
    settings: PathBuf,
}

impl Workspace {
    /// The `claudeMdExcludes` pattern that matches a file's path or its link's target.
    pub(super) fn exclusion(&self, path: &Path, real: &Path) -> Option<Reason> {
        let excludes = self.excludes.get_or_init(|| {
            let patterns = self.settings.list(&["claudeMdExcludes"]);
            let compiled = patterns.filter_map(|(layer, pattern)| {
                let matcher = self.compile(pattern).inspect_err(|fault| self.reader.warn(&layer.path, fault)).ok()?;
                Some(Exclude { pattern: pattern.to_owned(), matcher, settings: layer.path.clone() })
            });
            compiled.collect()
        });
        let found = excludes.iter().find(|exclude| exclude.matcher.is_match(path) || exclude.matcher.is_match(real))?;
        Some(Reason::Excluded { pattern: found.pattern.clone(), settings: found.settings.clone() })
    }

    /// Brackets match as a class or as themselves, and the folders that a pattern starts with may be links.
    fn compile(&self, pattern: &str) -> Result<GlobSet, globset::Error> {
        let pattern = with_braces(pattern);
        let mut spellings = vec![pattern.replace('[', "[[]"), pattern.clone()];
        let fixed = pattern.split(['*', '?', '{', '[']).next().unwrap_or_default();
        if let Some((folder, _)) = fixed.rsplit_once('/').filter(|_| Path::new(fixed).is_absolute())
            && let Some(real) = self.reader.real(Path::new(folder))
        {
            spellings.push(globset::escape(&real.to_string_lossy()) + &pattern[folder.len()..]);
        }
        spellings.dedup();
        let globs =
            spellings.iter().map(|glob| GlobBuilder::new(glob).literal_separator(true).empty_alternates(true).build());
        GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)
    }

    /// Whether a `Read(…)` entry of `permissions.deny` covers a file.
    pub fn read_is_denied(&self, path: &Path) -> bool {
        self.settings.denied("Read").any(|(layer, pattern)| {
            let cwd = self.project.cwd.as_path();
            let (base, line) = match pattern.as_bytes() {
                [b'/', b'/', ..] => (path.ancestors().last(), &pattern[1..]),
                [b'~', b'/', ..] => (self.machine.home.as_deref(), &pattern[1..]),
                [b'/', ..] if layer.level == Level::User => (layer.path.parent(), pattern),
                _ => (Some(cwd), pattern.strip_prefix("./").unwrap_or(pattern)),
            };
            let relative = base.and_then(|base| path.strip_prefix(base).ok());
            relative.is_some_and(|relative| ignoring(&gitignore([line]), relative).is_some())
        })
    }

    /// Whether the repository's `.gitignore` files cover a folder.
    pub fn git_ignores(&self, folder: &Path) -> bool {
        let Some(root) = &self.project.git_root else { return false };
        let inside = |step: &&Path| step.starts_with(root);
        let files = folder.ancestors().skip(1).take_while(inside).map(|base| (base, base.join(".gitignore")));
        let files = files.chain([(root.as_path(), root.join(".git/info/exclude"))]);
        let matchers: Vec<_> =
            files.filter_map(|(base, file)| Some((base, gitignore(self.reader.text(&file)?.lines())))).collect();
        // For each folder on the way, the nearest file that speaks of it decides.
        folder.ancestors().take_while(|step| step != root).any(|step| {
            let verdicts = matchers.iter().filter(|(base, _)| *base != step);
            let mut verdicts =
                verdicts.filter_map(|(base, matcher)| Some(matcher.matched(step.strip_prefix(base).ok()?, true)));
            verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
        })
    }
}

/// Writes a shell's `@(a|b)` and `{1..3}` with the only alternatives that the glob library knows.
fn with_braces(pattern: &str) -> String {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"@\(([^()]*)\)|\{([0-9]\.\.[0-9]|[a-z]\.\.[a-z])\}").expect("the pattern is valid")
    });
    if !pattern.contains("@(") && !pattern.contains("..") {
        return pattern.to_owned();
    }
    let rewritten = |found: &Captures| match found.get(1) {
        Some(choices) => format!("{{{}}}", choices.as_str().replace('|', ",")),
        None => format!("[{}]", found[2].replace("..", "-")),
    };
    GROUP.replace_all(pattern, rewritten).into_owned()
}
