//! What git ignores, for any tree of files.

use std::path::{Path, PathBuf};

use super::gitignore::Ignores;
use super::{Child, Project, Reader, gitignore};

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
            let has_own = children.iter().any(|it| it.name == gitignore::FILE_NAME);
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
