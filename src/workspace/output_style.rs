//! The output style, which becomes a part of the system prompt.

use std::path::PathBuf;

use super::{Workspace, plugins, warnings};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind, Spec};

/// The body of the style in force. A subagent has none.
pub(crate) fn piece(workspace: &Workspace) -> Option<Piece> {
    let Workspace { spec, settings, .. } = workspace;
    if workspace.is_subagent() || settings.all_turned_off_by().is_some() {
        return None;
    }
    let kind = ConfigDir::OutputStyles;
    let plugins = plugins::enabled(workspace);
    // A plugin's style with `force-for-plugin` outranks the setting.
    for plugin in plugins {
        let mut styles = styles_in(workspace, plugin.dir.join(kind.name()));
        if let Some(style) = styles.find(|style| style.is_forced) {
            let name = format!("{}:{}", plugin.name, style.name);
            return Some(style.fill(empty_piece(spec, &name)));
        }
    }

    // The project's style beats the user's, and either beats a built-in one.
    let chosen = settings.output_style()?;
    let own = [workspace.project_dirs(kind), workspace.personal_dirs(kind)].concat();
    let own = own.into_iter().map(|(dir, _)| (dir, chosen));
    // A plugin's style is chosen as `plugin:name`.
    let of_plugins = plugins.iter().filter_map(|plugin| {
        let name = chosen.strip_prefix(&plugin.name)?.strip_prefix(':')?;
        Some((plugin.dir.join(kind.name()), name))
    });
    for (dir, name) in own.chain(of_plugins) {
        if let Some(style) = styles_in(workspace, dir).find(|style| style.name == name) {
            return Some(style.fill(empty_piece(spec, chosen)));
        }
    }
    let tokens = spec.loading.built_in_styles.get(chosen)?;
    Some(empty_piece(spec, chosen).add_overhead(spec.wrapper_tokens(*tokens)))
}

fn empty_piece(spec: &Spec, name: &str) -> Piece {
    let name = format!("output style {name}");
    let around = spec.wrapper_tokens(spec.loading.wrapper_tokens.output_style);
    Piece::new(Kind::OutputStyle, name, Cause::Startup).add_overhead(around)
}

struct Style {
    name: String,
    path: PathBuf,
    body: String,
    is_forced: bool,
}

impl Style {
    fn fill(self, piece: Piece) -> Piece {
        piece.with_path(Some(self.path)).with_text(self.body)
    }
}

fn styles_in(workspace: &Workspace, dir: PathBuf) -> impl Iterator<Item = Style> {
    let paths = workspace.reader.markdown_below(&dir);
    paths.into_iter().filter_map(|path| {
        let text = workspace.reader.text(&path)?;
        let keys = warnings::read_frontmatter(workspace, &path, &text);
        Some(Style {
            name: keys.name_or_stem(&path),
            path,
            body: text[keys.end..].trim().to_owned(),
            is_forced: keys.is_true("force-for-plugin"),
        })
    })
}
