//! What invoking a skill sends: its body with the placeholders filled, and the files that it
//! mentions.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::{Captures, regex};

use crate::text::paths;
use crate::workspace::tools::SKILL_TOOL;
use crate::workspace::{Skill, Workspace, tools};

/// An `@path` or `@path#L2-3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mention {
    pub path: PathBuf,
    /// The first and the last line.
    pub lines: Option<(usize, usize)>,
}

/// What invoking a skill without arguments adds.
pub(crate) fn invoked_text(workspace: &Workspace, skill: &Skill) -> String {
    let text = skill.text();
    // With `[` after it, `$ARGUMENTS` is another placeholder, which stays as it is.
    let placeholder = regex!(r"\$ARGUMENTS\[?|\$\{CLAUDE_[A-Z_]+\}");
    let filled = placeholder.replace_all(&text, |found: &Captures| {
        let dir = match &found[0] {
            "$ARGUMENTS" => Some(Path::new("")),
            "${CLAUDE_SKILL_DIR}" => skill.dir(),
            "${CLAUDE_PROJECT_DIR}" => Some(workspace.project.cwd.as_path()),
            "${CLAUDE_PLUGIN_ROOT}" => skill.plugin_dir.as_deref(),
            _ => None,
        };
        dir.map_or_else(|| found[0].to_owned(), paths::native)
    });
    filled.into_owned()
}

/// The files that a text mentions, each once. Unlike an import, a mention counts in code too.
pub(crate) fn mentions(workspace: &Workspace, text: &str) -> Vec<Mention> {
    let mention = regex!(r#"(?:^|\s)@(?:"([^"\n]+)"|(\S*[0-9A-Za-z_]))"#);
    let mentions = mention.captures_iter(text).filter_map(|found| {
        let written = found.get(1).or(found.get(2))?.as_str();
        let (path, fragment) = written.split_once('#').unwrap_or((written, ""));
        Some(Mention {
            path: workspace.machine.resolve(path, &workspace.project.cwd)?,
            lines: lines(fragment),
        })
    });
    let mut seen = HashSet::new();
    mentions.filter(|it| seen.insert(it.clone())).collect()
}

/// Whether `permissions.deny` keeps the model from invoking a skill, which stays in the listing.
pub(crate) fn skill_is_denied(workspace: &Workspace, skill: &Skill) -> bool {
    denied_names(workspace).any(|name| skill.answers_to(name))
}

/// Whether the settings would let the model find and invoke a new skill of this name.
pub(crate) fn may_invoke(workspace: &Workspace, name: &str) -> bool {
    tools::has(workspace, SKILL_TOOL)
        && workspace.settings.skill_override(name).unwrap_or("on") == "on"
        // An empty name is what is left of `Skill(*)`.
        && !denied_names(workspace).any(|denied| denied == name || denied.is_empty())
}

fn denied_names(workspace: &Workspace) -> impl Iterator<Item = &str> {
    let denied = workspace.settings.denied(SKILL_TOOL);
    denied.map(|(_, name)| name.trim_end_matches('*').trim_end_matches([' ', ':']))
}

fn lines(fragment: &str) -> Option<(usize, usize)> {
    let range = fragment.strip_prefix('L')?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    first.parse().ok().zip(last.parse().ok())
}
