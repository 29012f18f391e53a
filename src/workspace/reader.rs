//! Reads text, JSON and folders from a [`Files`]. One bad file gives a warning, and the run goes on.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use super::{Entry, Files};

/// No file is read past this size, which is far above what the client itself accepts as instructions.
pub const LARGEST_FILE_BYTES: u64 = 64 << 20;

/// No search goes on past this many names, which only a link to some large folder would reach.
const MOST_NAMES_SEARCHED: usize = 100_000;

/// A source of files, with the warnings that reading it gave.
pub struct Reader {
    files: Box<dyn Files>,
    warnings: RefCell<BTreeSet<String>>,
}

impl Reader {
    pub fn new(files: impl Files + 'static) -> Self {
        Self { files: Box::new(files), warnings: RefCell::default() }
    }

    /// What is at a path. One that can't be reached, as through a locked folder or a loop of links, gives a warning.
    pub fn entry(&self, path: &Path) -> Option<Entry> {
        use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
        match self.files.entry(path) {
            Ok(entry) => Some(entry),
            Err(fault) if matches!(fault.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput) => None,
            Err(fault) => self.skip(path, fault),
        }
    }

    pub fn real(&self, path: &Path) -> Option<PathBuf> {
        self.files.real(path)
    }

    pub fn changed_at(&self, path: &Path) -> Option<Timestamp> {
        self.files.changed_at(path)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.entry(path) == Some(Entry::Folder)
    }

    /// A file's text as the client decodes it: UTF-8, with any byte-order mark left in.
    pub fn text(&self, path: &Path) -> Option<String> {
        Some(encoding_rs::UTF_8.decode_without_bom_handling(&self.bytes(path)?).0.into_owned())
    }

    /// A file's text, unless it is over a size at which the client skips it.
    pub fn text_within(&self, path: &Path, most_bytes: u64) -> Option<String> {
        match self.entry(path)? {
            Entry::File { bytes, .. } if bytes > most_bytes => {
                self.warn(path, format_args!("Claude Code skips it, as it is over {most_bytes} bytes"));
                None
            }
            _ => self.text(path),
        }
    }

    pub fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        match self.entry(path)? {
            Entry::Folder => None,
            Entry::Special => self.skip(path, "it is not a regular file"),
            Entry::File { bytes, .. } if bytes > LARGEST_FILE_BYTES => {
                self.skip(path, format_args!("it is over {} MiB", LARGEST_FILE_BYTES >> 20))
            }
            Entry::File { .. } => self.files.read(path).map_or_else(|fault| self.skip(path, fault), Some),
        }
    }

    pub fn json(&self, path: &Path) -> Option<Value> {
        let text = self.text(path)?;
        let text = Some(text.trim_start_matches('\u{feff}')).filter(|text| !text.trim().is_empty())?;
        serde_json::from_str(text).map_or_else(|fault| self.skip(path, format_args!("it is not JSON: {fault}")), Some)
    }

    /// The paths in a folder, sorted by name. A folder that isn't there has none.
    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        if !self.is_folder(folder) {
            return Vec::new();
        }
        let mut names =
            self.files.names(folder).map_or_else(|fault| self.skip(folder, fault), Some).unwrap_or_default();
        for name in names.extract_if(.., |name| name.to_str().is_none()) {
            self.warn(&folder.join(name), "Claude Code can't open it, as its name isn't UTF-8");
        }
        names.sort();
        names.into_iter().map(|name| folder.join(name)).collect()
    }

    /// Every `*.md` at any depth. Links are followed, and each folder is entered once.
    pub fn markdown_below(&self, folder: &Path) -> Vec<PathBuf> {
        let (mut found, mut entered, mut waiting) = (Vec::new(), HashSet::new(), vec![folder.to_owned()]);
        for _ in 0..MOST_NAMES_SEARCHED {
            let Some(path) = waiting.pop() else { return found };
            if self.is_folder(&path) {
                if entered.insert(self.real(&path)) {
                    waiting.extend(self.children(&path).into_iter().rev());
                }
            } else if path.as_os_str().as_encoded_bytes().ends_with(b".md") {
                found.push(path);
            }
        }
        self.warn(folder, format_args!("only the first {MOST_NAMES_SEARCHED} names below it are searched"));
        found
    }

    pub fn warn(&self, path: &Path, message: impl Display) {
        self.note(format!("{}: {message}", path.display()));
    }

    /// Adds a warning that names its own subject.
    pub fn note(&self, warning: String) {
        self.warnings.borrow_mut().insert(warning);
    }

    /// Each warning so far, once.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.borrow().iter().cloned().collect()
    }

    fn skip<T>(&self, path: &Path, reason: impl Display) -> Option<T> {
        self.warn(path, format_args!("skipped, as {reason}"));
        None
    }
}
