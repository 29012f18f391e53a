//! Reads text, JSON and folders from a [`Files`]. One bad file gives a warning, and the run goes
//! on.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::gitignore::IgnoreFile;
use super::{Child, Entry, Files, MAX_FILE_BYTES, Warning, WarningKind, gitignore};

/// No search goes on past this many names, which only a link to some large folder would reach.
const MAX_NAMES_SEARCHED: usize = 100_000;

/// A source of files, with the warnings that reading it gave.
pub struct Reader {
    files: Rc<dyn Files>,
    warnings: RefCell<BTreeSet<Warning>>,
    /// The `.gitignore` of each folder that has been asked about.
    ignore_files: RefCell<HashMap<PathBuf, Option<Arc<IgnoreFile>>>>,
}

impl Reader {
    pub fn new(files: impl Files + 'static) -> Self {
        Self {
            files: Rc::new(files),
            warnings: RefCell::default(),
            ignore_files: RefCell::default(),
        }
    }

    /// A reader of the same files, but for `text` at `path`.
    pub fn with_file(&self, path: &Path, text: String) -> Self {
        let base = Rc::clone(&self.files);
        let path = resolve(&*base, path);
        Self::new(Overlay { base, path, text })
    }

    /// What is at a path. One that can't be reached, as through a locked folder or a loop of links,
    /// gives a warning.
    pub fn entry(&self, path: &Path) -> Option<Entry> {
        use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
        // An import may be any word, also one that the system takes for no path at all.
        let absent = [NotFound, NotADirectory, InvalidFilename, InvalidInput];
        match self.files.entry(path) {
            Err(err) if absent.contains(&err.kind()) => None,
            found => self.or_skip(path, found),
        }
    }

    pub fn canonicalize(&self, path: &Path) -> Option<PathBuf> {
        self.files.canonicalize(path)
    }

    pub fn changed_at(&self, path: &Path) -> Option<Timestamp> {
        self.files.changed_at(path)
    }

    /// When a regular file's content was last written.
    pub fn modified_at(&self, path: &Path) -> Option<Timestamp> {
        match self.entry(path)? {
            Entry::File { modified, .. } => modified,
            Entry::Dir | Entry::Special => None,
        }
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.files.is_link(path)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        matches!(self.entry(path), Some(Entry::File { .. }))
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.entry(path) == Some(Entry::Dir)
    }

    /// A file's text as the client decodes it: UTF-8, with any byte-order mark left in.
    pub fn text(&self, path: &Path) -> Option<String> {
        let bytes = self.bytes(path)?;
        let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(&bytes);
        Some(text.into_owned())
    }

    /// A file's text, unless it is over a size at which the client skips it.
    pub fn text_within(&self, path: &Path, max_bytes: u64) -> Option<String> {
        match self.entry(path)? {
            Entry::File { bytes, .. } if bytes > max_bytes => {
                self.skip(path, WarningKind::SkippedByClient { max_bytes })
            }
            _ => self.text(path),
        }
    }

    pub fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        match self.entry(path)? {
            Entry::Dir => None,
            // Opening a pipe would wait for a writer.
            Entry::Special => self.skip(path, WarningKind::NotRegular),
            Entry::File { bytes, .. } if bytes > MAX_FILE_BYTES => {
                self.skip(path, WarningKind::TooLargeToRead)
            }
            Entry::File { .. } => self.or_skip(path, self.files.read(path)),
        }
    }

    pub fn json(&self, path: &Path) -> Option<Value> {
        let text = self.text(path)?;
        let text = text.trim_start_matches('\u{feff}');
        // An empty file is as good as none, and earns no warning.
        if text.trim().is_empty() {
            return None;
        }
        match serde_json::from_str(text) {
            Ok(value) => Some(value),
            Err(err) => self.skip(path, WarningKind::NotJson(err.to_string())),
        }
    }

    /// What a folder holds, sorted by name.
    pub fn list(&self, dir: &Path) -> Vec<Child> {
        let mut children = self.or_skip(dir, self.files.list(dir)).unwrap_or_default();
        children.sort();
        children
    }

    /// The paths in a folder that the client can open, sorted by name. A folder that isn't there
    /// has none.
    pub fn children(&self, dir: &Path) -> Vec<PathBuf> {
        if !self.is_dir(dir) {
            return Vec::new();
        }
        let mut paths = Vec::new();
        for Child { name, .. } in self.list(dir) {
            if name.to_str().is_some() {
                paths.push(dir.join(name));
            } else {
                self.warn(&dir.join(name), WarningKind::NameNotUtf8);
            }
        }
        paths
    }

    /// Every `*.md` at any depth.
    pub(crate) fn markdown_below(&self, dir: &Path) -> Vec<PathBuf> {
        self.markdown_outside(dir, &[])
    }

    /// The same, without the folders below `dir` that have one of the `skipped` names.
    pub(crate) fn markdown_outside(&self, dir: &Path, skipped: &[String]) -> Vec<PathBuf> {
        self.search(dir, skipped, |path| {
            path.as_os_str().as_encoded_bytes().ends_with(b".md")
        })
    }

    /// The wanted files at any depth. Links are followed, and each folder is entered once.
    pub(crate) fn find_below(&self, dir: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        self.search(dir, &[], is_wanted)
    }

    fn search(
        &self,
        dir: &Path,
        skipped: &[String],
        is_wanted: impl Fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut entered = HashSet::new();
        let mut waiting = vec![dir.to_owned()];
        for _ in 0..MAX_NAMES_SEARCHED {
            let Some(path) = waiting.pop() else {
                return found;
            };
            if self.is_dir(&path) {
                let is_skipped = path != dir && skipped.iter().any(|name| path.ends_with(name));
                // By its real path, so that a loop of links ends.
                if !is_skipped && entered.insert(self.canonicalize(&path)) {
                    // Reversed, so that the stack gives them back in the order of their names.
                    waiting.extend(self.children(&path).into_iter().rev());
                }
            } else if is_wanted(&path) {
                found.push(path);
            }
        }
        let names = MAX_NAMES_SEARCHED;
        self.warn(dir, WarningKind::SearchStopped { names });
        found
    }

    /// The `.gitignore` of a folder. Like git, this reads only a regular file, and no link.
    pub fn ignore_file(&self, dir: &Path) -> Option<Arc<IgnoreFile>> {
        let mut known = self.ignore_files.borrow_mut();
        let file = known.entry(dir.to_owned()).or_insert_with(|| {
            let path = dir.join(gitignore::FILE_NAME);
            let is_own = self.canonicalize(&path)?.parent() == self.canonicalize(dir).as_deref();
            is_own.then(|| self.read_ignores(&path, dir))?
        });
        file.clone()
    }

    /// Patterns in git's dialect, which count from `base`.
    pub fn read_ignores(&self, path: &Path, base: &Path) -> Option<Arc<IgnoreFile>> {
        match self.files.entry(path).ok()? {
            Entry::File { bytes, .. } if bytes <= gitignore::MAX_BYTES => {
                Some(IgnoreFile::new(base, &self.bytes(path)?))
            }
            _ => None,
        }
    }

    pub fn warn(&self, path: &Path, kind: WarningKind) {
        self.add_warning(Warning::new(path, kind));
    }

    pub fn add_warning(&self, warning: Warning) {
        self.warnings.borrow_mut().insert(warning);
    }

    /// Each warning so far, once.
    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings.borrow().iter().cloned().collect()
    }

    fn skip<T>(&self, path: &Path, kind: WarningKind) -> Option<T> {
        self.warn(path, kind);
        None
    }

    fn or_skip<T>(&self, path: &Path, result: io::Result<T>) -> Option<T> {
        let warn = |err: &io::Error| self.warn(path, WarningKind::Unreadable(err.to_string()));
        result.inspect_err(warn).ok()
    }
}

/// A tree of files with one file added or changed. It works on any tree, the disk too, but unlike
/// `Repository::with_texts` it can't tell what git would make of the file.
struct Overlay {
    base: Rc<dyn Files>,
    /// Canonical.
    path: PathBuf,
    text: String,
}

impl Overlay {
    /// What leads from `path` down to the added file. It is empty for that file itself.
    fn rest_below(&self, path: &Path) -> Option<&Path> {
        self.path.strip_prefix(resolve(&*self.base, path)).ok()
    }
}

/// `path` with the links resolved in the part of it that exists.
fn resolve(files: &dyn Files, path: &Path) -> PathBuf {
    for known in path.ancestors() {
        if let Some(mut resolved) = files.canonicalize(known) {
            resolved.extend(path.iter().skip(known.iter().count()));
            return resolved;
        }
    }
    path.to_owned()
}

impl Files for Overlay {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        match self.rest_below(path) {
            Some(rest) if rest.as_os_str().is_empty() => Ok(Entry::File {
                bytes: self.text.len() as u64,
                modified: None,
            }),
            Some(_) => Ok(Entry::Dir),
            None => self.base.entry(path),
        }
    }

    fn canonicalize(&self, path: &Path) -> Option<PathBuf> {
        self.entry(path).ok()?;
        Some(resolve(&*self.base, path))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if resolve(&*self.base, path) == self.path {
            Ok(self.text.clone().into_bytes())
        } else {
            self.base.read(path)
        }
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<Child>> {
        let Some(rest) = self.rest_below(dir) else {
            return self.base.list(dir);
        };
        // The folder itself may be new.
        let mut children = self.base.list(dir).unwrap_or_default();
        if let Some(name) = rest.iter().next()
            && children.iter().all(|child| child.name != name)
        {
            children.push(Child {
                name: name.to_owned(),
                is_dir: rest != name,
            });
        }
        Ok(children)
    }
}
