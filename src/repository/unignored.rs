//! Walks a folder on disk, less what git ignores.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::{DirEntry, Walk, WalkBuilder};

use super::ignores::{self, IgnoreFile};
use super::walk::ignore_file;

/// All below `folder`, by name. The walker's own filters would open a `.gitignore` that is a pipe or a device.
pub fn unignored(folder: &Path) -> Walk {
    let top = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder).to_owned();
    let excluded = ignore_file(&top.join(".git/info/exclude"), &top);
    let known = Mutex::new(HashMap::<PathBuf, Option<IgnoreFile>>::new());
    let is_wanted = move |entry: &DirEntry| {
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        let above = || entry.path().ancestors().skip(1).take_while(|above| above.starts_with(&top));
        for folder in above() {
            if known.contains_key(folder) {
                break;
            }
            known.insert(folder.to_owned(), ignore_file(&folder.join(ignores::FILE_NAME), folder));
        }
        let files = above().filter_map(|folder| known[folder].as_ref()).chain(&excluded);
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.file_name() != ".git" && !ignores::cover(files, entry.path(), is_folder)
    };
    WalkBuilder::new(folder).standard_filters(false).filter_entry(is_wanted).sort_by_file_name(Ord::cmp).build()
}
