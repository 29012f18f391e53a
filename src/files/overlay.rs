//! A tree of files with one file added or changed, in which a change can be tried before it is
//! advised.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Child, Entry, Files};

pub(crate) struct Overlay {
    base: Rc<dyn Files>,
    /// Canonical.
    path: PathBuf,
    text: String,
}

impl Overlay {
    pub(crate) fn new(base: Rc<dyn Files>, path: &Path, text: String) -> Self {
        Self {
            path: resolve(&*base, path),
            base,
            text,
        }
    }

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
