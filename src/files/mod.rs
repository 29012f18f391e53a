//! Reading and writing files. All reads but a transcript's go through [`Files`], so that the same
//! engine serves the disk and a repository seen alone.

mod canonical;
pub(crate) mod gitignore;
mod machine;
mod overlay;
mod project;
mod reader;
pub(crate) mod repository;
pub(crate) mod save;
mod signals;
pub(crate) mod unignored;
mod warning;

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;

pub(crate) use self::canonical::{canonicalize, leads_into};
pub use self::machine::Machine;
pub(crate) use self::project::Project;
pub(crate) use self::reader::MAX_FILE_BYTES;
pub use self::reader::Reader;
pub(crate) use self::repository::{ROOT, display_path};
pub(crate) use self::save::{Replaces, Save, save};
pub(crate) use self::warning::{FrontmatterProblem, ReadFailure, Warning, WarningKind};

/// What is at a path once links are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File {
        bytes: u64,
        modified: Option<Timestamp>,
    },
    Dir,
    /// A pipe, a socket or a device, which a read could wait on forever.
    Special,
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Child {
    pub name: OsString,
    /// False for a link to a folder.
    pub is_dir: bool,
}

/// A tree of files under absolute paths.
pub trait Files {
    fn entry(&self, path: &Path) -> io::Result<Entry>;

    /// The path with every link resolved, if it exists.
    fn canonicalize(&self, path: &Path) -> Option<PathBuf>;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What a folder holds, in any order.
    fn list(&self, dir: &Path) -> io::Result<Vec<Child>>;

    /// Whether a path is a symbolic link, or one of several hard links to its file.
    fn is_link(&self, _path: &Path) -> bool {
        false
    }

    /// When a file or a folder last changed, in a tree that keeps times.
    fn changed_at(&self, _path: &Path) -> Option<Timestamp> {
        None
    }
}

/// This machine's file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let found = fs::metadata(path)?;
        Ok(if found.is_dir() {
            Entry::Dir
        } else if found.is_file() {
            Entry::File {
                bytes: found.len(),
                modified: found.modified().ok().and_then(|time| time.try_into().ok()),
            }
        } else {
            Entry::Special
        })
    }

    fn canonicalize(&self, path: &Path) -> Option<PathBuf> {
        canonicalize(path).ok()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A file of the kernel's may call itself empty and have no end.
        let mut bytes = Vec::new();
        fs::File::open(path)?
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            Ok(bytes)
        }
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<Child>> {
        let mut children = Vec::new();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            children.push(Child {
                name: entry.file_name(),
                is_dir: entry.file_type()?.is_dir(),
            });
        }
        Ok(children)
    }

    fn is_link(&self, path: &Path) -> bool {
        let Ok(file) = fs::symlink_metadata(path) else {
            return false;
        };
        #[cfg(unix)]
        if file.is_file() && std::os::unix::fs::MetadataExt::nlink(&file) > 1 {
            return true;
        }
        file.is_symlink()
    }

    fn changed_at(&self, path: &Path) -> Option<Timestamp> {
        fs::metadata(path).ok()?.modified().ok()?.try_into().ok()
    }
}

/// A file's extension as the client compares it: in lower case.
pub(crate) fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}
