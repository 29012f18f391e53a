//! The MCP servers that are set up. None is ever started, so only their names are known.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Workspace, plugins};
use crate::spec::NAMES;
use crate::spec::transcript::{TRANSCRIPT, server_name};
use crate::text::json;

pub(crate) fn names(workspace: &Workspace) -> BTreeSet<String> {
    if workspace.settings.all_turned_off_by().is_some() {
        return BTreeSet::new();
    }
    let files = workspace
        .project
        .up_to_git_root()
        .filter_map(|dir| workspace.reader.json(&dir.join(&NAMES.servers)));
    let files: Vec<_> = files.collect();
    let lists = files
        .iter()
        .chain([workspace.state(), workspace.project_state()])
        .map(|file| &file["mcpServers"]);
    let off = turned_off(workspace);
    let names = lists
        .filter_map(Value::as_object)
        .flat_map(|servers| servers.keys());
    names
        .filter(|name| !off.contains(&name.as_str()))
        .cloned()
        .collect()
}

/// Whether a server that a transcript names is one that no list of the project's has, and that is
/// still on: a connector of the user's account, or an enabled plugin's.
pub(crate) fn is_from_elsewhere(workspace: &Workspace, logged: &str) -> bool {
    let is_of_plugin = logged
        .strip_prefix(&TRANSCRIPT.plugin_server_lead)
        .is_some_and(|rest| {
            plugins::enabled(workspace)
                .iter()
                .any(|plugin| rest.starts_with(&(server_name(&plugin.name) + "_")))
        });
    let is_off = turned_off(workspace)
        .into_iter()
        .any(|name| server_name(name) == logged);
    !is_off && (is_of_plugin || logged.starts_with(&TRANSCRIPT.account_server_lead))
}

/// The name by which `/mcp` knows a server that a transcript names, unless it is off already.
pub(crate) fn name_in_menu(workspace: &Workspace, logged: &str) -> Option<String> {
    if turned_off(workspace)
        .into_iter()
        .any(|name| server_name(name) == logged)
    {
        return None;
    }
    let configured = names(workspace)
        .into_iter()
        .find(|name| server_name(name) == logged);
    let of_account = || {
        Some(
            TRANSCRIPT.account_server_name.clone()
                + &logged
                    .strip_prefix(&TRANSCRIPT.account_server_lead)?
                    .replace('_', " "),
        )
    };
    let of_plugin = || {
        let (plugin, server) = plugin_and_server(logged)?;
        Some(format!(
            "{}{plugin}:{server}",
            TRANSCRIPT.plugin_server_name
        ))
    };
    configured
        .or_else(of_account)
        .or_else(of_plugin)
        .or(Some(logged.to_owned()))
}

/// `acme` and `docs` for `plugin_acme_docs`.
pub(crate) fn plugin_and_server(logged: &str) -> Option<(&str, &str)> {
    logged
        .strip_prefix(&TRANSCRIPT.plugin_server_lead)?
        .split_once('_')
}

fn turned_off(workspace: &Workspace) -> Vec<&str> {
    let in_state = json::strings(&workspace.project_state()["disabledMcpServers"]);
    workspace
        .settings
        .disabled_servers()
        .chain(in_state)
        .collect()
}
