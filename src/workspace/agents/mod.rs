//! Finds the agents. Each adds one line to the window, and its prompt stays out unless the window
//! is its own.

mod definition;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use self::definition::Agent;
use super::plugins::{self, Plugin};
use super::tools::{self, AGENT_TOOL};
use super::{Level, Reason, Rejection, Workspace, dirs, warnings};
use crate::piece::Piece;
use crate::spec::ConfigDir;
use crate::text::paths;

/// The agents that the client finds on disk.
pub(crate) struct Agents {
    /// One for each name.
    pub all: Vec<Agent>,
    pub rejected: Vec<Rejection>,
}

/// The listing's entries for the agents on disk. A subagent starts without a listing.
pub(crate) fn entries(workspace: &Workspace) -> Vec<Piece> {
    if !is_listed(workspace) {
        return Vec::new();
    }
    let may_start = |agent: &&Agent| {
        workspace
            .agent()
            .is_none_or(|own| own.may_start(&agent.name))
    };
    all(workspace)
        .all
        .iter()
        .filter(may_start)
        .map(Agent::entry)
        .collect()
}

pub(crate) fn is_listed(workspace: &Workspace) -> bool {
    !workspace.is_subagent() && tools::has(workspace, AGENT_TOOL)
}

/// Of agents with one name, managed beats project, nearest first, which beats user.
pub(crate) fn all(workspace: &Workspace) -> &Agents {
    workspace.parsed.agents.get_or_init(|| load(workspace))
}

/// Every type of agent that can run here: those on disk, and the built-in ones that they don't
/// replace.
pub(crate) fn types(workspace: &Workspace) -> Vec<Agent> {
    let on_disk = &all(workspace).all;
    let built_in = Agent::built_in(&workspace.spec)
        .filter(|agent| on_disk.iter().all(|own| own.name != agent.name));
    built_in.chain(on_disk.iter().cloned()).collect()
}

/// The type of this name. Its letter case counts only where two differ in nothing else.
pub(crate) fn named(workspace: &Workspace, name: &str) -> Option<Agent> {
    let namesakes = types(workspace)
        .into_iter()
        .filter(|agent| agent.name.eq_ignore_ascii_case(name));
    namesakes.max_by_key(|agent| agent.name == name)
}

fn load(workspace: &Workspace) -> Agents {
    let mut places = [dirs::personal, dirs::project, dirs::added]
        .map(|find| find(workspace, ConfigDir::Agents))
        .concat();
    places.sort_by_key(|(_, level)| *level == Level::User);
    let mut found = Vec::new();
    for (place, level) in places {
        // Within one place, the last file to claim a name has it.
        for path in files_in(workspace, &place).into_iter().rev() {
            found.push((own_agent(workspace, &path, level), path));
        }
    }
    for agent in plugins::enabled(workspace)
        .iter()
        .flat_map(|plugin| of_plugin(workspace, plugin))
    {
        found.extend(agent.path.clone().map(|path| (Ok(agent), path)));
    }

    let denied = workspace
        .settings
        .denied(AGENT_TOOL)
        .chain(workspace.settings.denied("Task"));
    let turned_off = Reason::TurnedOff {
        by: "its entry in permissions.deny",
    };
    // Each name that is taken, with the reason to give to another agent that claims it.
    let mut taken: HashMap<_, _> = denied
        .map(|(_, name)| (name.to_owned(), turned_off.clone()))
        .collect();
    let mut agents = Agents {
        all: Vec::new(),
        rejected: Vec::new(),
    };
    for (agent, path) in found {
        match agent.and_then(|agent| taken.get(&agent.name).cloned().map_or(Ok(agent), Err)) {
            Ok(agent) => {
                taken.insert(agent.name.clone(), Reason::Shadowed { by: path });
                agents.all.push(agent);
            }
            Err(reason) => agents.rejected.push(Rejection {
                path,
                reason,
                import: None,
            }),
        }
    }
    agents
        .all
        .sort_by_cached_key(|agent| agent.name.to_lowercase());
    agents
}

/// The agents that the client would find if the repository did not end first.
pub(crate) fn above_repository(workspace: &Workspace) -> impl Iterator<Item = Agent> {
    let dirs = dirs::above_repository(workspace, ConfigDir::Agents).into_iter();
    dirs.flat_map(|dir| files_in(workspace, &dir))
        .filter_map(|path| own_agent(workspace, &path, Level::Project).ok())
}

/// A plugin's agents, whether it is enabled or not.
pub(crate) fn of_plugin(workspace: &Workspace, plugin: &Plugin) -> Vec<Agent> {
    let mut agents = Vec::new();
    for place in plugin.named_or_usual(ConfigDir::Agents) {
        let files = files_in(workspace, &place);
        agents.extend(
            files
                .iter()
                .filter_map(|path| plugin_agent(workspace, plugin, &place, path)),
        );
    }
    agents
}

fn files_in(workspace: &Workspace, place: &Path) -> Vec<PathBuf> {
    workspace
        .reader
        .markdown_outside(place, &workspace.spec.loading.unsearched_dirs)
}

fn text_of(workspace: &Workspace, path: &Path) -> Option<String> {
    workspace
        .reader
        .text_within(path, workspace.spec.loading.listing.agent_bytes)
}

fn own_agent(workspace: &Workspace, path: &Path, level: Level) -> Result<Agent, Reason> {
    if let Some(by) = workspace.settings.turned_off_by("agents", level) {
        return Err(Reason::TurnedOff { by });
    }
    let raw = text_of(workspace, path).ok_or(Reason::Unreadable)?;
    let keys = warnings::read_frontmatter(workspace, path, &raw);
    let name = keys
        .get("name")
        .and_then(|name| name.as_str())
        .unwrap_or_default();
    if name.is_empty() || name.starts_with('-') || name.contains(':') {
        return Err(Reason::LacksKey("name"));
    }
    keys.text("description")
        .ok_or(Reason::LacksKey("description"))?;
    Ok(Agent::written(
        name.to_owned(),
        path.to_owned(),
        &raw,
        &keys,
    ))
}

/// A plugin's agent needs neither a name nor a description, and its subfolders are part of its
/// name.
fn plugin_agent(
    workspace: &Workspace,
    plugin: &Plugin,
    place: &Path,
    path: &Path,
) -> Option<Agent> {
    let raw = text_of(workspace, path)?;
    let keys = warnings::read_frontmatter(workspace, path, &raw);
    let own = keys
        .text("name")
        .or(Some(path.file_stem()?.display().to_string()))?;
    let dirs = path.parent()?.strip_prefix(place).unwrap_or(Path::new(""));
    let name = format!("{}:{}", plugin.name, paths::joined(&dirs.join(own), ":"));
    Some(Agent::written(name, path.to_owned(), &raw, &keys))
}
