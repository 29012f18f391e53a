//! Reading and writing files. All reads but a transcript's go through [`Files`], so that the same
//! engine serves the disk and a repository seen alone.

pub(crate) mod gitignore;
mod machine;
mod reader;
pub(crate) mod repository;
pub(crate) mod save;
mod warning;

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;

pub use self::machine::Machine;
pub(crate) use self::machine::Project;
pub use self::reader::Reader;
pub(crate) use self::repository::{ROOT, display_path};
pub(crate) use self::save::{Replaces, Save, save};
pub(crate) use self::warning::{FrontmatterProblem, ReadFailure, Warning, WarningKind};
use crate::text::paths;

/// No file is read past this size, which is far above what the client itself accepts as
/// instructions.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;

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
        let file = fs::File::open(path)?;
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(bytes)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<Child>> {
        let mut children = Vec::new();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let name = entry.file_name();
            // This doesn't follow a link, and on most systems needs no further call.
            let is_dir = entry.file_type()?.is_dir();
            children.push(Child { name, is_dir });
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

/// The path with every link resolved.
///
/// Windows answers with `\\?\` in front, and with the place that a mapped drive or a share stands
/// for. The client files a project's sessions under the path that it was started in, which has
/// neither.
pub(crate) fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    let resolved = resolve(path)?;
    if !cfg!(windows) {
        return Ok(resolved);
    }
    Ok(with_root_of(path, &resolved).unwrap_or(resolved))
}

/// Whether `path` is `place` or lies below it, through links too. A path that isn't there yet is
/// judged by its nearest parent that is.
pub(crate) fn leads_into(path: &Path, place: &Path) -> bool {
    let nearest = path.ancestors().find_map(|above| above.canonicalize().ok());
    let (Some(nearest), Ok(place)) = (nearest, identity(place)) else {
        return false;
    };
    let mut above = nearest.ancestors().flat_map(identity);
    above.any(|dir| dir == place)
}

/// What all names of a file share. On Linux a canonical path won't do, since it keeps the case that
/// was asked for where the disk ignores case.
#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;

    path.metadata().map(|found| (found.dev(), found.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    let resolved = fs::canonicalize(path)?;
    let plain = resolved.to_str().and_then(paths::without_verbatim_prefix);
    Ok(plain.map_or(resolved, PathBuf::from))
}

/// `resolved` with the drive or the share of `asked`, if that is another name for a folder above
/// it.
fn with_root_of(asked: &Path, resolved: &Path) -> Option<PathBuf> {
    let asked = std::path::absolute(asked).ok()?;
    let root = asked.ancestors().last()?;
    let is_plain = matches!(root.components().next()?, Component::Prefix(prefix) if !prefix.kind().is_verbatim());
    if !is_plain || resolved.starts_with(root) {
        return None;
    }
    let rest = resolved.strip_prefix(resolve(root).ok()?).ok()?;
    Some(root.components().chain(rest.components()).collect())
}
