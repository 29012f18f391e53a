//! The output style, which becomes a part of the system prompt.

use std::path::{Path, PathBuf};

use super::{Workspace, dirs, plugins, warnings};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind};

/// The body of the style in force. A subagent has none.
pub(crate) fn piece(workspace: &Workspace) -> Option<Piece> {
    if workspace.is_subagent() {
        return None;
    }
    forced(workspace).or_else(|| chosen(workspace))
}

/// A plugin's style with `force-for-plugin`, which outranks the setting.
fn forced(workspace: &Workspace) -> Option<Piece> {
    plugins::enabled(workspace).iter().find_map(|plugin| {
        let mut styles = styles_in(workspace, &plugin.dir.join(ConfigDir::OutputStyles.name()));
        let style = styles.find(|style| style.is_forced)?;
        let piece = empty_piece(workspace, &format!("{}:{}", plugin.name, style.name));
        Some(piece.with_path(Some(style.path)).with_text(style.body))
    })
}

fn empty_piece(Workspace { spec, .. }: &Workspace, name: &str) -> Piece {
    Piece::new(
        Kind::OutputStyle,
        format!("output style {name}"),
        Cause::Startup,
    )
    .add_overhead(spec.wrapper_tokens(spec.loading.wrapper_tokens.output_style))
}

/// The style that the settings name. The project's beats the user's, and either beats a built-in
/// one.
fn chosen(workspace: &Workspace) -> Option<Piece> {
    let Workspace { spec, settings, .. } = workspace;
    let chosen = settings
        .output_style()
        .filter(|_| settings.all_turned_off_by().is_none())?;
    let piece = empty_piece(workspace, chosen);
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
        .find_map(|(dir, name)| styles_in(workspace, &dir).find(|style| style.name == name))
    {
        Some(style) => Some(piece.with_path(Some(style.path)).with_text(style.body)),
        None => spec
            .loading
            .built_in_styles
            .get(chosen)
            .map(|tokens| piece.add_overhead(spec.wrapper_tokens(*tokens))),
    }
}

/// A style's file.
struct StyleFile {
    /// Its `name`, or else that of its file.
    name: String,
    path: PathBuf,
    body: String,
    is_forced: bool,
}

fn styles_in<'w>(
    workspace: &'w Workspace,
    dir: &Path,
) -> impl Iterator<Item = StyleFile> + use<'w> {
    workspace
        .reader
        .markdown_below(dir)
        .into_iter()
        .filter_map(|path| {
            let text = workspace.reader.text(&path)?;
            let keys = warnings::read_frontmatter(workspace, &path, &text);
            Some(StyleFile {
                name: keys
                    .text("name")
                    .or(Some(path.file_stem()?.display().to_string()))?,
                path,
                body: text[keys.end..].trim().to_owned(),
                is_forced: keys.is_true("force-for-plugin"),
            })
        })
}
