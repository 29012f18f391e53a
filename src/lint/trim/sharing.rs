//! Lets git see the new files. Many repositories ignore all of `.claude`, and text that moved there
//! would be lost to everyone else.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::writer;
use crate::files::repository::{ROOT, relative};
use crate::files::{Reader, gitignore};
use crate::lint::finding::Edit;
use crate::spec::ConfigDir;
use crate::text::{lines, paths};

const HEADER: &str = "# Instructions for everyone";

/// The lines for the root's `.gitignore` that take in the `new` files, and nothing beside them.
/// None if git sees them already.
pub(super) fn exceptions(reader: &Reader, new: &[&Path]) -> Option<Edit> {
    let raw = reader.text(&ignore_file()).unwrap_or_default();
    let mut added: Vec<String> = Vec::new();
    let steps: BTreeSet<_> = new
        .iter()
        .flat_map(|file| relative(file).ancestors())
        .collect();
    // Git looks into a folder only if the folder itself is not ignored, so those above come first.
    for step in steps
        .into_iter()
        .filter(|step| !step.as_os_str().is_empty())
    {
        let is_dir = new.iter().all(|file| relative(file) != step);
        let known = raw
            .trim_start_matches('\u{feff}')
            .lines()
            .chain(added.iter().map(String::as_str));
        if !gitignore::compile(known).matched(step, is_dir).is_ignore() {
            continue;
        }
        let pattern = paths::joined(step, "/").replace('[', r"\[");
        added.push(format!("!/{pattern}{}", if is_dir { "/" } else { "" }));
        let is_a_skill = step
            .parent()
            .is_some_and(|dir| ConfigDir::Skills.matches(dir));
        if is_dir && !is_a_skill {
            added.push(format!("/{pattern}/*"));
        }
    }
    let mut edit = writer::appended(
        reader,
        &ignore_file(),
        &format!("{HEADER}\n{}", added.join("\n")),
    );
    edit.text = edit.text.replace('\n', lines::line_end(&raw));
    (!added.is_empty()).then_some(edit)
}

pub(crate) fn ignore_file() -> PathBuf {
    Path::new(ROOT).join(gitignore::FILE_NAME)
}
