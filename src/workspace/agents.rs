//! Custom agents. Each adds one line to the window; its prompt stays out.

use std::collections::HashMap;
use std::path::Path;

use super::plugins::Plugin;
use super::{Frontmatter, Level, Reason, Rejection, Workspace, dirs, plugins, warnings};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind};
use crate::text::paths;

/// The agents that the client finds.
pub(crate) struct Agents {
    /// One for each name that it lists.
    pub entries: Vec<Piece>,
    pub rejected: Vec<Rejection>,
}

pub(crate) fn entries(workspace: &Workspace) -> Vec<Piece> {
    all(workspace).entries.clone()
}

/// Of agents with one name, managed beats project, nearest first, which beats user.
pub(crate) fn all(workspace: &Workspace) -> &Agents {
    workspace.parsed.agents.get_or_init(|| load(workspace))
}

fn load(workspace: &Workspace) -> Agents {
    let mut places = [dirs::personal, dirs::project, dirs::added]
        .map(|find| find(workspace, ConfigDir::Agents))
        .concat();
    places.sort_by_key(|(_, level)| *level == Level::User);
    let mut found = Vec::new();
    for (place, _) in places {
        // Within one place, the last file to claim a name has it.
        for path in workspace.reader.markdown_below(&place).into_iter().rev() {
            found.push((own_agent(workspace, &path), path));
        }
    }
    for entry in plugins::enabled(workspace)
        .iter()
        .flat_map(|plugin| of_plugin(workspace, plugin))
    {
        found.extend(entry.path.clone().map(|path| (Ok(entry), path)));
    }

    let denied = workspace
        .settings
        .denied("Agent")
        .chain(workspace.settings.denied("Task"));
    let turned_off = Reason::TurnedOff {
        by: "its entry in permissions.deny",
    };
    // Each name that is taken, with the reason to give to another agent that claims it.
    let mut taken: HashMap<_, _> = denied
        .map(|(_, name)| (name.to_owned(), turned_off.clone()))
        .collect();
    let mut agents = Agents {
        entries: Vec::new(),
        rejected: Vec::new(),
    };
    for (entry, path) in found {
        match entry.and_then(|entry| taken.get(&entry.name).cloned().map_or(Ok(entry), Err)) {
            Ok(entry) => {
                taken.insert(entry.name.clone(), Reason::Shadowed { by: path });
                agents.entries.push(entry);
            }
            Err(reason) => agents.rejected.push(Rejection {
                path,
                reason,
                import: None,
            }),
        }
    }
    agents
        .entries
        .sort_by_cached_key(|entry| entry.name.to_lowercase());
    agents
}

/// The entries of a plugin's agents, whether it is enabled or not.
pub(crate) fn of_plugin(workspace: &Workspace, plugin: &Plugin) -> Vec<Piece> {
    let mut entries = Vec::new();
    for place in plugin.named_or_usual(ConfigDir::Agents) {
        let files = workspace.reader.markdown_below(&place);
        entries.extend(
            files
                .iter()
                .filter_map(|path| plugin_agent(workspace, plugin, &place, path)),
        );
    }
    entries
}

fn keys_of(workspace: &Workspace, path: &Path) -> Option<Frontmatter> {
    let raw = workspace
        .reader
        .text_within(path, workspace.spec.loading.listing.agent_bytes)?;
    Some(warnings::read_frontmatter(workspace, path, &raw))
}

fn own_agent(workspace: &Workspace, path: &Path) -> Result<Piece, Reason> {
    let keys = keys_of(workspace, path).ok_or(Reason::Unreadable)?;
    let name = keys
        .get("name")
        .and_then(|name| name.as_str())
        .unwrap_or_default();
    if name.is_empty() || name.starts_with('-') || name.contains(':') {
        return Err(Reason::LacksKey("name"));
    }
    let description = keys
        .text("description")
        .ok_or(Reason::LacksKey("description"))?;
    Ok(entry(path, name, &description, &keys))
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
