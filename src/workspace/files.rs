//! The one source that a workspace reads through, so that the same engine serves the disk and a repository alone.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;

use super::LARGEST_FILE_BYTES;

/// What is at a path once links are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File {
        bytes: u64,
        modified: Option<Timestamp>,
    },
    Folder,
    /// A pipe, a socket or a device, which a read could wait on forever.
    Special,
}

/// A tree of files under absolute paths.
pub trait Files {
    fn entry(&self, path: &Path) -> io::Result<Entry>;

    /// The path with every link resolved, if it exists.
    fn real(&self, path: &Path) -> Option<PathBuf>;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names in a folder, in any order.
    fn names(&self, folder: &Path) -> io::Result<Vec<OsString>>;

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
            Entry::Folder
        } else if found.is_file() {
            Entry::File { bytes: found.len(), modified: found.modified().ok().and_then(|time| time.try_into().ok()) }
        } else {
            Entry::Special
        })
    }

    fn real(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path).ok()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A file of the kernel's may call itself empty and have no end.
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(LARGEST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > LARGEST_FILE_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }

    fn names(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn changed_at(&self, path: &Path) -> Option<Timestamp> {
        fs::metadata(path).ok()?.modified().ok()?.try_into().ok()
    }
}

/// A file's extension as the client compares it: in lower case.
pub fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}
