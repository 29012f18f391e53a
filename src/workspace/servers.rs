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
    let dirs = workspace.project.up_to_git_root();
    let shared = dirs.filter_map(|dir| workspace.reader.json(&dir.join(&NAMES.servers)));
    let shared: Vec<_> = shared.collect();
    let own = [workspace.state(), workspace.project_state()];
    let lists = shared.iter().chain(own).map(|file| &file["mcpServers"]);
    let servers = lists.filter_map(Value::as_object).flatten();
    let on = servers.filter(|(name, _)| turned_off(workspace).all(|off| off != *name));
    on.map(|(name, _)| name.clone()).collect()
}

/// Whether a server that a transcript names is one that no list of the project's has, and that is
/// still on: a connector of the user's account, or an enabled plugin's.
pub(crate) fn is_from_elsewhere(workspace: &Workspace, logged: &str) -> bool {
    let rest = logged.strip_prefix(&TRANSCRIPT.plugin_server_lead);
    let is_of_plugin = rest.is_some_and(|rest| {
        let mut plugins = plugins::enabled(workspace).iter();
        plugins.any(|plugin| rest.starts_with(&(server_name(&plugin.name) + "_")))
    });
    let is_of_account = logged.starts_with(&TRANSCRIPT.account_server_lead);
    !is_off(workspace, logged) && (is_of_plugin || is_of_account)
}

/// The name by which `/mcp` knows a server that a transcript names, unless it is off already.
pub(crate) fn name_in_menu(workspace: &Workspace, logged: &str) -> Option<String> {
    if is_off(workspace, logged) {
        return None;
    }
    let mut configured = names(workspace).into_iter();
    if let Some(name) = configured.find(|name| server_name(name) == logged) {
        return Some(name);
    }
    // A transcript has `_` for each character that a tool's name can't hold.
    if let Some(rest) = logged.strip_prefix(&TRANSCRIPT.account_server_lead) {
        return Some(TRANSCRIPT.account_server_name.clone() + &rest.replace('_', " "));
    }
    Some(match plugin_and_server(logged) {
        Some((plugin, server)) => format!("{}{plugin}:{server}", TRANSCRIPT.plugin_server_name),
        None => logged.to_owned(),
    })
}

/// `acme` and `docs` for `plugin_acme_docs`.
pub(crate) fn plugin_and_server(logged: &str) -> Option<(&str, &str)> {
    let rest = logged.strip_prefix(&TRANSCRIPT.plugin_server_lead)?;
    rest.split_once('_')
}

fn is_off(workspace: &Workspace, logged: &str) -> bool {
    turned_off(workspace).any(|name| server_name(name) == logged)
}

fn turned_off(workspace: &Workspace) -> impl Iterator<Item = &str> {
    let in_state = json::strings(&workspace.project_state()["disabledMcpServers"]);
    workspace.settings.disabled_servers().chain(in_state)
}
