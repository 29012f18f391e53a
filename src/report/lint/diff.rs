//! What `--fix` would write, as a patch that `git apply` takes.

use similar::TextDiff;

use crate::files::display_path;
use crate::lint::Change;
use crate::text::format;

/// The patch, with every byte as the files have it.
pub fn render(changes: &[Change]) -> String {
    let patch = |change: &Change| {
        let path = display_path(&change.path);
        let old = if change.before.is_some() { format!("a/{path}") } else { "/dev/null".to_owned() };
        let diff = TextDiff::from_lines(change.before.as_deref().unwrap_or_default(), &change.after);
        diff.unified_diff().header(&old, &format!("b/{path}")).to_string()
    };
    changes.iter().map(patch).collect()
}

/// The patch for reading, in which the files' text can't drive a terminal.
pub fn for_terminal(changes: &[Change]) -> String {
    render(changes).lines().map(|line| format::escape_controls(line) + "\n").collect()
}
