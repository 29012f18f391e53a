//! Who can read a text, which a move must not change: the team through git, and other agents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::obstacle::{LeftOut, Obstacle};
use super::writer;
use crate::files::repository::{ROOT, relative};
use crate::files::{Reader, display_path, gitignore};
use crate::lint::finding::Edit;
use crate::lint::input::LintInput;
use crate::spec::placement::PLACEMENT;
use crate::spec::{ConfigDir, NAMES};
use crate::text::{lines, paths};
use crate::workspace::Instructions;

const HEADER: &str = "# Instructions for everyone";

/// The lines for the root's `.gitignore` that take in the `new` files, and nothing beside them.
/// Many repositories ignore all of `.claude`, and text that moved there would be lost to everyone
/// else. None if git sees them already.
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

/// The start files that are on this machine and that git ignores.
pub(super) fn personal_files(input: &LintInput) -> impl Iterator<Item = LeftOut> {
    let names = [&NAMES.claude_md, &NAMES.dot_claude_md];
    let paths = names.into_iter().chain(&NAMES.agents_md);
    let is_personal = |path: &PathBuf| {
        let on_disk = input.repository.on_disk(path).symlink_metadata();
        on_disk.is_ok_and(|it| it.is_file()) && !input.reader().is_file(path)
    };
    let personal = paths.map(|name| input.cwd().join(name)).filter(is_personal);
    personal.map(|path| LeftOut {
        place: display_path(&path),
        obstacle: Obstacle::Personal,
    })
}

/// Whether a `.gitattributes` gives a file a filter, as git-crypt does.
pub(super) fn is_filtered(reader: &Reader, path: &Path) -> bool {
    let mut dirs = path.ancestors().skip(1);
    dirs.any(|dir| {
        let attributes = reader.text(&dir.join(".gitattributes")).unwrap_or_default();
        let filtered = attributes.lines().filter(|line| line.contains("filter="));
        let patterns = filtered.filter_map(|line| line.split_whitespace().next());
        let below = path.strip_prefix(dir).unwrap_or(path);
        gitignore::ignoring(&gitignore::compile(patterns), below).is_some()
    })
}

/// Another agent's own file, if that is this file, a link to it or a copy of it, or names it. Such
/// an agent loads no rule or skill of Claude Code's.
pub(super) fn other_reader(input: &LintInput, file: &Instructions) -> Option<PathBuf> {
    let name = file.canonical.file_name()?.to_string_lossy();
    let reads_it = |other: &PathBuf| {
        let is_alike = |text: String| text == file.document.raw || text.contains(&*name);
        input.reader().text(other).is_some_and(is_alike)
    };
    let dirs = file.canonical.ancestors().skip(1);
    let named = dirs.flat_map(|dir| PLACEMENT.other_agents.iter().map(|name| dir.join(name)));
    let mut others = named.flat_map(|path| input.reader().find_below(&path, |_| true));
    others.find(reads_it)
}
