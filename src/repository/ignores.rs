//! `.gitignore` files, compiled only once a path that git doesn't track is held against them.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::Match;
use ignore::gitignore::Gitignore;

use crate::gitignore::gitignore;

pub const FILE_NAME: &str = ".gitignore";
/// A larger one is not read.
pub const LARGEST_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct IgnoreFile {
    folder: PathBuf,
    text: String,
    matcher: OnceLock<Gitignore>,
}

impl IgnoreFile {
    pub fn new(folder: &Path, bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        Self { folder: folder.to_owned(), text, matcher: OnceLock::new() }
    }

    /// Whether it ignores a path, if it speaks of it.
    fn verdict(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let relative = path.strip_prefix(&self.folder).ok().filter(|relative| !relative.as_os_str().is_empty())?;
        match self.matcher.get_or_init(|| gitignore(self.text.lines())).matched(relative, is_folder) {
            Match::None => None,
            verdict => Some(verdict.is_ignore()),
        }
    }
}

/// Whether the nearest file that speaks of a path ignores it.
pub fn cover<'f>(mut nearest_first: impl Iterator<Item = &'f IgnoreFile>, path: &Path, is_folder: bool) -> bool {
    nearest_first.find_map(|file| file.verdict(path, is_folder)) == Some(true)
}
