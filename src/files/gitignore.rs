//! Patterns in git's own dialect, and the `.gitignore` files that hold for a folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Child, Project, Reader};

pub(crate) const FILE_NAME: &str = ".gitignore";
/// A larger one is not read.
pub(crate) const MAX_BYTES: u64 = 1 << 20;

/// One file of patterns. It is compiled only once a path is held against it, which a tracked path
/// never is.
#[derive(Debug)]
pub struct IgnoreFile {
    /// The folder that its patterns count from.
    base: PathBuf,
    text: String,
    matcher: OnceLock<Gitignore>,
}

impl IgnoreFile {
    pub fn new(base: &Path, bytes: &[u8]) -> Arc<Self> {
        // This drops a byte-order mark, as git does.
        let text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        Arc::new(Self {
            base: base.to_owned(),
            text,
            matcher: OnceLock::new(),
        })
    }

    /// Whether it ignores a path, if it speaks of it at all.
    fn ignores(&self, path: &Path, is_dir: bool) -> Option<bool> {
        let relative = path.strip_prefix(&self.base).ok()?;
        let matcher = self.matcher.get_or_init(|| compile(self.text.lines()));
        let matched = matcher.matched(relative, is_dir);
        (!matched.is_none()).then(|| matched.is_ignore())
    }
}

/// The ignore files that hold in one folder, outermost first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ignores(Vec<Arc<IgnoreFile>>);

impl Ignores {
    /// Those of a folder one level down, which may have a `file` of its own.
    pub(crate) fn with(mut self, file: Option<Arc<IgnoreFile>>) -> Self {
        self.0.extend(file);
        self
    }

    /// Whether an entry of this folder is ignored. The nearest file that speaks of it decides.
    pub(crate) fn is_ignored(&self, path: &Path, is_dir: bool) -> bool {
        let mut nearest_first = self.0.iter().rev();
        nearest_first.find_map(|file| file.ignores(path, is_dir)) == Some(true)
    }

    /// Goes from `root` down into `dir`, and gives what holds there, with whether a folder on the
    /// way is ignored. `file_in` gives a folder's own `.gitignore`.
    pub(crate) fn descend(
        mut self,
        root: &Path,
        dir: &Path,
        file_in: impl Fn(&Path) -> Option<Arc<IgnoreFile>>,
    ) -> (Self, bool) {
        let steps = Vec::from_iter(dir.ancestors().take_while(|step| step.starts_with(root)));
        let mut is_ignored = false;
        for step in steps.into_iter().rev() {
            // A folder is judged by the files above it, before its own is added.
            is_ignored |= step != root && self.is_ignored(step, true);
            self = self.with(file_in(step));
        }
        (self, is_ignored)
    }
}

/// Compiles `.gitignore` lines. One that isn't valid matches nothing.
pub(crate) fn compile<'l>(lines: impl IntoIterator<Item = &'l str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for line in lines {
        // Git gives braces no meaning, and the glob library does.
        _ = builder.add_line(None, &line.replace('{', "[{]").replace('}', "[}]"));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The line that takes in a file. As in git, once a folder matches, nothing below it can be taken
/// out again.
pub(crate) fn ignoring<'m>(matcher: &'m Gitignore, relative: &Path) -> Option<&'m str> {
    let steps = relative.ancestors().filter(|step| *step != "");
    let mut matches = steps.map(|step| matcher.matched(step, step != relative));
    Some(matches.find(Match::is_ignore)?.inner()?.original())
}

/// The files below `dir` by name, less those that git ignores and `is_wanted` doesn't ask for. No
/// link is followed. The walk stops once it has seen `max` names.
pub(crate) fn files_below(
    reader: &Reader,
    dir: &Path,
    max: usize,
    is_wanted: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let project = Project::around(reader, dir);
    let (ignores, _) = ignores_in(reader, project.root(), dir);
    let mut files = Vec::new();
    let mut seen = 0;
    // The folders that the walk is in, outermost first, each with the names that it has left.
    let mut open = vec![(dir.to_owned(), ignores, reader.list(dir).into_iter())];
    while let Some((dir, ignores, children)) = open.last_mut()
        && seen < max
    {
        let Some(Child { name, is_dir }) = children.next() else {
            open.pop();
            continue;
        };
        seen += 1;
        let path = dir.join(&name);
        if name == ".git" || (ignores.is_ignored(&path, is_dir) && !is_wanted(&path)) {
            continue;
        }
        if is_dir {
            let children = reader.list(&path);
            // The listing tells whether there is one, which spares most folders a look-up.
            let has_own = children.iter().any(|it| it.name == FILE_NAME);
            let own = has_own.then(|| reader.ignore_file(&path));
            let inside = ignores.clone().with(own.flatten());
            open.push((path, inside, children.into_iter()));
        } else {
            files.push(path);
        }
    }
    files
}

/// What holds in a folder of the repository at `root`, and whether that folder or one above it is
/// ignored.
pub(crate) fn ignores_in(reader: &Reader, root: &Path, dir: &Path) -> (Ignores, bool) {
    let excluded = reader.read_ignores(&root.join(".git/info/exclude"), root);
    let outermost = Ignores::default().with(excluded);
    outermost.descend(root, dir, |dir| reader.ignore_file(dir))
}
