//! The MCP servers that are set up. None is ever started, so only their names are known.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Workspace;
use crate::spec::NAMES;
use crate::text::json;

pub(crate) fn names(workspace: &Workspace) -> BTreeSet<String> {
    let files = workspace
        .project
        .up_to_git_root()
        .filter_map(|dir| workspace.reader.json(&dir.join(&NAMES.servers)));
    let files: Vec<_> = files.collect();
    let lists = files
        .iter()
        .chain([workspace.state(), workspace.project_state()])
        .map(|file| &file["mcpServers"]);
    let mut off: Vec<_> = workspace.settings.disabled_servers().collect();
    off.extend(json::strings(
        &workspace.project_state()["disabledMcpServers"],
    ));
    let names = lists
        .filter_map(Value::as_object)
        .flat_map(|servers| servers.keys());
    names
        .filter(|name| !off.contains(&name.as_str()))
        .cloned()
        .collect()
}
