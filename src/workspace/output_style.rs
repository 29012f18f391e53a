//! The output style, which becomes a part of the system prompt.

use std::path::Path;

use super::{Frontmatter, Workspace, plugins, warnings};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind, Spec};

/// The body of the style in force. A subagent has none.
pub(crate) fn piece(workspace: &Workspace) -> Option<Piece> {
    let Workspace { spec, settings, .. } = workspace;
    if workspace.is_subagent() || settings.all_turned_off_by().is_some() {
        return None;
    }
    let kind = ConfigDir::OutputStyles;
    // A plugin's style is called `plugin:name`.
    let plugins = plugins::enabled(workspace).iter();
    let of_plugins = plugins.map(|it| (it.dir.join(kind.name()), format!("{}:", it.name)));
    // One with `force-for-plugin` outranks the setting.
    let is_forced = |keys: &Frontmatter, _: &str| keys.is_true("force-for-plugin");
    for (dir, prefix) in of_plugins.clone() {
        if let Some(piece) = find(workspace, &dir, &prefix, is_forced) {
            return Some(piece);
        }
    }

    // The project's style beats the user's, and either beats a built-in one.
    let chosen = settings.output_style()?;
    let own = [workspace.project_dirs(kind), workspace.personal_dirs(kind)].concat();
    let own = own.into_iter().map(|(dir, _)| (dir, String::new()));
    for (dir, prefix) in own.chain(of_plugins) {
        if let Some(piece) = find(workspace, &dir, &prefix, |_, name| name == chosen) {
            return Some(piece);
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

/// The first style in a folder that is wanted, by its frontmatter or by its name with `prefix`.
fn find(
    workspace: &Workspace,
    dir: &Path,
    prefix: &str,
    is_wanted: impl Fn(&Frontmatter, &str) -> bool,
) -> Option<Piece> {
    let paths = workspace.reader.markdown_below(dir);
    paths.into_iter().find_map(|path| {
        let text = workspace.reader.text(&path)?;
        let keys = warnings::read_frontmatter(workspace, &path, &text);
        let name = format!("{prefix}{}", keys.name_or_stem(&path));
        let piece = is_wanted(&keys, &name).then(|| empty_piece(&workspace.spec, &name))?;
        let body = text[keys.end..].trim();
        Some(piece.with_path(Some(path)).with_text(body))
    })
}
