//! What `--fix` would write, as a patch that `git apply` takes.

use diffy::{DiffOptions, PatchFormatter};

use crate::files::display_path;
use crate::lint::Change;
use crate::text::format;

/// The patch, with every byte as the files have it.
pub(crate) fn render(changes: &[Change]) -> String {
    changes.iter().map(patch).collect()
}

fn patch(change: &Change) -> String {
    let path = display_path(&change.path);
    let old_name = if change.before.is_some() {
        format!("a/{path}")
    } else {
        "/dev/null".to_owned()
    };
    let mut options = DiffOptions::new();
    options
        .set_original_filename(old_name)
        .set_modified_filename(format!("b/{path}"));
    let patch = options.create_patch(change.before.as_deref().unwrap_or_default(), &change.after);
    PatchFormatter::new()
        .suppress_blank_empty(false)
        .fmt_patch(&patch)
        .to_string()
}

/// The patch for reading, in which the files' text can't drive a terminal.
pub(crate) fn for_terminal(changes: &[Change]) -> String {
    render(changes)
        .lines()
        .map(|line| format::escape_controls(line) + "\n")
        .collect()
}
