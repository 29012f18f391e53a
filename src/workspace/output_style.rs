//! The output style, which becomes a part of the system prompt.

use std::path::{Path, PathBuf};

use super::{Workspace, dirs, plugins, warnings};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind};

/// The body of the chosen style. The project's beats the user's, and either beats a built-in one.
pub(crate) fn piece(workspace: &Workspace) -> Option<Piece> {
    let spec = &workspace.spec;
    let chosen = workspace.settings.output_style()?;
    let piece = Piece::new(
        Kind::OutputStyle,
        format!("output style {chosen}"),
        Cause::Startup,
    );
    let piece = piece.add_overhead(spec.wrapper_tokens(spec.loading.wrapper_tokens.output_style));
    let own = [dirs::project, dirs::personal]
        .map(|find| find(workspace, ConfigDir::OutputStyles))
        .concat();
    let own = own.into_iter().map(|(dir, _)| (dir, chosen));
    // A plugin's style is chosen as `plugin:name`.
    let of_plugins = plugins::enabled(workspace).iter().filter_map(|plugin| {
        let name = chosen.strip_prefix(&plugin.name)?.strip_prefix(':')?;
        Some((plugin.dir.join(ConfigDir::OutputStyles.name()), name))
    });
    match own
        .chain(of_plugins)
        .find_map(|(dir, name)| find_in(workspace, &dir, name))
    {
        Some((path, body)) => Some(piece.with_path(Some(path)).with_text(body)),
        None => spec
            .loading
            .built_in_styles
            .get(chosen)
            .map(|tokens| piece.add_overhead(spec.wrapper_tokens(*tokens))),
    }
}

/// The file and the body of the style with this `name`, or else this file name.
fn find_in(workspace: &Workspace, dir: &Path, name: &str) -> Option<(PathBuf, String)> {
    workspace
        .reader
        .markdown_below(dir)
        .into_iter()
        .find_map(|path| {
            let text = workspace.reader.text(&path)?;
            let keys = warnings::read_frontmatter(workspace, &path, &text);
            let own = keys
                .text("name")
                .or(Some(path.file_stem()?.display().to_string()))?;
            (own == name).then(|| (path, text[keys.end..].trim().to_owned()))
        })
}
