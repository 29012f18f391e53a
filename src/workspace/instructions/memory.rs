//! Auto memory: the index that the client loads at the start, and where it cuts it.

use std::path::{Path, PathBuf};

use super::loader;
use crate::piece::Piece;
use crate::spec::{Kind, NAMES};
use crate::text::utf16;
use crate::workspace::{Instructions, Level, Workspace};

/// Where the client looks for this project's MEMORY.md.
pub(crate) fn path(workspace: &Workspace) -> Option<PathBuf> {
    let Workspace {
        machine, project, ..
    } = workspace;
    // The client ignores a relative `autoMemoryDirectory`.
    let dir = match workspace.settings.memory_dir() {
        Some(set) if set.starts_with("~/") || Path::new(set).is_absolute() => {
            machine.resolve(set, &project.cwd)?
        }
        _ => machine.project_dir(project.identity())?.join("memory"),
    };
    Some(dir.join(&NAMES.memory_md))
}

/// The index with its cut, if it loads.
pub(crate) fn index(workspace: &Workspace) -> Option<Instructions> {
    if workspace.settings.memory_turned_off_by().is_some()
        || workspace.instructions_turned_off().is_some()
        || workspace.withheld_from_agent(Level::User).is_some()
    {
        return None;
    }
    load(workspace, path(workspace)?)
}

/// The index at `path`, which may be an agent's own.
pub(crate) fn load(workspace: &Workspace, path: PathBuf) -> Option<Instructions> {
    let caps = &workspace.spec.loading.memory;
    let canonical = workspace.reader.canonicalize(&path)?;
    let document = loader::loadable(workspace, &path, &canonical).ok()?;
    let text = document.text.trim();
    let blank = document.text.len() - document.text.trim_start().len();
    let last_break = text.match_indices('\n').nth(caps.lines - 1);
    let first_lines = last_break.map_or(text, |(end, _)| &text[..end]);
    // There is a cap on lines, and then one on characters.
    let kept = utf16::whole_lines(first_lines, caps.chars).len();
    let cut = (kept < text.len()).then_some(blank + kept);
    Some(Instructions {
        kind: Kind::Memory,
        level: Level::User,
        path,
        canonical,
        document,
        import: None,
        pattern: None,
        cut,
    })
}

pub(crate) fn piece(workspace: &Workspace) -> Option<Piece> {
    let memory = index(workspace)?;
    let spec = &workspace.spec;
    let caps = &spec.loading.memory;
    let wrappers = spec.loading.wrapper_tokens;
    let mut lines: Vec<_> = memory.text().trim().lines().collect();
    let mut overhead = wrappers.memory_block;
    if let Some(cut) = memory.cut {
        // A cut within the first line loses no whole line to quote.
        let lost = memory.document.text[cut..].strip_prefix('\n');
        lines.extend(lost.map(|lost| quoted_start(lost.trim_start(), caps.quotes_lost_chars)));
        // `Instructions::piece` adds the usual notice of a cut, which this one replaces.
        overhead += wrappers.memory_cut - wrappers.cut;
    }
    let lines = lines.iter().map(|line| caps.line_prefix.clone() + line);
    let text = Vec::from_iter(lines).join("\n");
    let piece = memory.piece(spec).with_text(text);
    Some(piece.add_overhead(spec.wrapper_tokens(overhead)))
}

/// The warning after a cut quotes the first lost line, or its whole words that fit with an
/// ellipsis.
fn quoted_start(lost: &str, max: usize) -> &str {
    let line = lost.lines().next().unwrap_or_default().trim();
    if utf16::len(line) <= max {
        return line;
    }
    let start = utf16::prefix(line, max.saturating_sub(1));
    start.rsplit_once(' ').map_or(start, |(words, _)| words)
}
