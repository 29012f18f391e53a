//! Auto memory: the index that the client loads at the start, and where it cuts it.

use std::path::{Path, PathBuf};

use super::{Instructions, Level, Reason, Workspace};
use crate::chars;
use crate::piece::Piece;
use crate::rules::Kind;
use crate::rules::loading::NAMES;

impl Workspace {
    pub fn memory_turned_off(&self) -> Option<Reason> {
        const VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
        const SETTING: &str = "autoMemoryEnabled";
        let by = match self.settings.switch(VARIABLE) {
            Some(off) => off.then_some(VARIABLE),
            None => (self.settings.flag(SETTING) == Some(false)).then_some(SETTING),
        };
        by.map(|by| Reason::TurnedOff { by })
    }

    /// Where the client looks for this project's MEMORY.md.
    pub fn memory_path(&self) -> Option<PathBuf> {
        let set = self.settings.text(&["autoMemoryDirectory"]);
        let folder = match set.filter(|written| written.starts_with("~/") || Path::new(written).is_absolute()) {
            Some(written) => self.machine.resolve(written, &self.project.cwd)?,
            None => self.machine.project_folder(self.project.identity())?.join("memory"),
        };
        Some(folder.join(&NAMES.memory))
    }

    pub fn memory(&self) -> Option<Instructions> {
        if self.memory_turned_off().or(self.instructions_turned_off()).is_some() {
            return None;
        }
        let (path, caps) = (self.memory_path()?, &self.rules.loading.memory);
        let real = self.reader.real(&path)?;
        let document = self.loadable(&path, &real).ok()?;
        let (text, blank) = (document.text.trim(), document.text.len() - document.text.trim_start().len());
        let first_lines = text.match_indices('\n').nth(caps.lines - 1).map_or(text, |(end, _)| &text[..end]);
        let kept = chars::whole_lines(first_lines, caps.chars).len();
        let cut = (kept < text.len()).then_some(blank + kept);
        Some(Instructions {
            kind: Kind::Memory,
            level: Level::User,
            path,
            real,
            document,
            import: None,
            pattern: None,
            cut,
        })
    }

    pub(super) fn memory_piece(&self) -> Option<Piece> {
        let (memory, rules) = (self.memory()?, &self.rules);
        let (caps, wording) = (&rules.loading.memory, rules.loading.wording);
        let mut lines: Vec<_> = memory.text().trim().lines().collect();
        let mut overhead = wording.memory_block;
        if let Some(cut) = memory.cut {
            // A cut within the first line loses no whole line to quote.
            let lost = memory.document.text[cut..].strip_prefix('\n');
            lines.extend(lost.map(|lost| quoted_start(lost.trim_start(), caps.quotes_lost_chars)));
            overhead += wording.memory_cut - wording.cut;
        }
        let lines: Vec<_> = lines.iter().map(|line| format!("{}{line}", caps.line_prefix)).collect();
        Some(memory.piece(rules).with_text(lines.join("\n")).plus(rules.wording(overhead)))
    }
}

/// The warning after a cut quotes the first lost line, or its whole words that fit with an ellipsis.
fn quoted_start(lost: &str, most: usize) -> &str {
    let line = lost.lines().next().unwrap_or_default().trim();
    if chars::len(line) <= most {
        return line;
    }
    let start = chars::prefix(line, most.saturating_sub(1));
    start.rsplit_once(' ').map_or(start, |(words, _)| words)
}
