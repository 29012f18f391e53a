//! Custom agents. Each adds one line to the window; its prompt stays out.

use std::collections::HashSet;
use std::path::Path;

use super::plugins::Plugin;
use super::{Frontmatter, Level, Workspace, dirs, plugins, warnings};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind};
use crate::text::paths;

/// One entry for each name: managed beats project, nearest first, which beats user.
pub(crate) fn entries(workspace: &Workspace) -> Vec<Piece> {
    let mut places = [dirs::personal, dirs::project, dirs::added]
        .map(|find| find(workspace, ConfigDir::Agents))
        .concat();
    places.sort_by_key(|(_, level)| *level == Level::User);
    let mut entries = Vec::new();
    for (place, _) in places {
        // Within one place, the last file to claim a name has it.
        let files = workspace.reader.markdown_below(&place).into_iter().rev();
        entries.extend(files.filter_map(|path| own_agent(workspace, &path)));
    }
    for plugin in plugins::enabled(workspace) {
        for place in plugin.named_or_usual(ConfigDir::Agents) {
            let files = workspace.reader.markdown_below(&place);
            entries.extend(
                files
                    .iter()
                    .filter_map(|path| plugin_agent(workspace, plugin, &place, path)),
            );
        }
    }
    let denied = workspace
        .settings
        .denied("Agent")
        .chain(workspace.settings.denied("Task"));
    let mut taken: HashSet<_> = denied.map(|(_, name)| name.to_owned()).collect();
    entries.retain(|entry| taken.insert(entry.name.clone()));
    entries.sort_by_cached_key(|entry| entry.name.to_lowercase());
    entries
}

fn keys_of(workspace: &Workspace, path: &Path) -> Option<Frontmatter> {
    let raw = workspace
        .reader
        .text_within(path, workspace.spec.loading.listing.agent_bytes)?;
    Some(warnings::read_frontmatter(workspace, path, &raw))
}

fn own_agent(workspace: &Workspace, path: &Path) -> Option<Piece> {
    let keys = keys_of(workspace, path)?;
    let name = keys.get("name")?.as_str()?;
    let is_allowed = !name.is_empty() && !name.starts_with('-') && !name.contains(':');
    is_allowed.then_some(entry(path, name, &keys.text("description")?, &keys))
}

/// A plugin's agent needs neither a name nor a description, and its subfolders are part of its
/// name.
fn plugin_agent(
    workspace: &Workspace,
    plugin: &Plugin,
    place: &Path,
    path: &Path,
) -> Option<Piece> {
    let keys = keys_of(workspace, path)?;
    let own = keys
        .text("name")
        .or(Some(path.file_stem()?.display().to_string()))?;
    let dirs = path.parent()?.strip_prefix(place).unwrap_or(Path::new(""));
    let name = format!("{}:{}", plugin.name, paths::joined(&dirs.join(own), ":"));
    Some(entry(
        path,
        &name,
        &keys.text("description").unwrap_or_default(),
        &keys,
    ))
}

fn entry(path: &Path, name: &str, description: &str, keys: &Frontmatter) -> Piece {
    let allowed = tool_list(keys, "tools");
    let refused = tool_list(keys, "disallowedTools");
    let tools = match (allowed.is_empty(), refused.is_empty()) {
        (true, true) => "All tools".to_owned(),
        (true, false) => format!("All tools except {}", refused.join(", ")),
        (false, _) => allowed
            .into_iter()
            .filter(|tool| !refused.contains(tool))
            .collect::<Vec<_>>()
            .join(", "),
    };
    let line = format!(
        "- {name}: {} (Tools: {tools})\n",
        description.replace("\\n", "\n")
    );
    Piece::new(Kind::AgentEntry, name, Cause::Startup)
        .with_path(Some(path.to_owned()))
        .with_text(line)
}

fn tool_list<'k>(keys: &'k Frontmatter, key: &str) -> Vec<&'k str> {
    keys.strings(key)
        .into_iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .collect::<Vec<_>>()
}
