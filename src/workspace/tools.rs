//! Which of the client's own tools a window has, as the settings and its agent narrow them.

use super::Workspace;
use super::settings::WORKFLOWS_KEY;
use crate::tokens::Tokens;

pub(crate) const DENY_KEY: &str = "permissions.deny";
pub(crate) const AGENT_TOOLS_KEY: &str = "tools";

// The tools that decide whether something else is sent.
pub(crate) const AGENT_TOOL: &str = "Agent";
pub(crate) const SKILL_TOOL: &str = "Skill";
pub(crate) const WORKFLOW_TOOL: &str = "Workflow";
const SEARCH_TOOL: &str = "ToolSearch";

pub(crate) fn has(workspace: &Workspace, tool: &str) -> bool {
    removed_by(workspace, tool).is_none()
}

/// The key, variable or flag that takes a tool away, if one does.
pub(crate) fn removed_by(workspace: &Workspace, tool: &str) -> Option<&'static str> {
    let settings = &workspace.settings;

    if settings.is_bare() {
        settings.all_turned_off_by()
    } else if is_among(workspace, tool, settings.denied_tools()) {
        Some(DENY_KEY)
    } else if tool == WORKFLOW_TOOL && settings.workflows_disabled() {
        Some(WORKFLOWS_KEY)
    } else if !suits_agent(workspace, tool) {
        Some(AGENT_TOOLS_KEY)
    } else {
        // No file shows this flag. The tools that a session logged do.
        let logged = workspace.observed.tools.as_ref()?;
        (!is_among(workspace, tool, logged)).then_some("--disallowedTools")
    }
}

/// Whether the definitions of the deferred tools load on demand, and only their names are sent.
pub(crate) fn are_searched(workspace: &Workspace) -> bool {
    let behind_gateway = workspace.spec.built_in().tools.search_behind_gateway;
    workspace.settings.searches_tools(behind_gateway) && has(workspace, SEARCH_TOOL)
}

/// The size of the definitions that every request holds.
pub(crate) fn tokens(workspace: &Workspace) -> Tokens {
    let spec = &workspace.spec;
    let table = &spec.built_in().tools;
    if workspace.settings.is_bare() {
        return spec.wrapper_tokens(spec.built_in().bare.tools);
    }
    let are_searched = are_searched(workspace);
    let loaded = table.loaded[&spec.model.family].iter();
    // Where nothing is deferred, there is nothing to search for.
    let loaded =
        loaded.filter(|(tool, _)| has(workspace, tool) && (are_searched || *tool != SEARCH_TOOL));

    // Some tools are sent only to an agent that names them.
    let named = workspace.agent().map_or(&[][..], |agent| &agent.tools);
    let requested = table.on_request.iter();
    let requested = requested.filter(|(tool, _)| is_among(workspace, tool, named));
    let others = requested.chain(table.deferred.iter().filter(|_| !are_searched));
    let others = others.filter(|(tool, _)| has(workspace, tool));
    let mut unscaled: Tokens = others.map(|(_, tokens)| tokens).sum();
    // With no skill to hold the guide to workflows, the tool's definition does.

    let lacks_guide = workspace.settings.bundled_skills_disabled() || !has(workspace, SKILL_TOOL);
    if lacks_guide && has(workspace, WORKFLOW_TOOL) {
        unscaled += table.workflow_guide;
    }
    // The loaded tools are measured for each tokenizer, and the others are scaled.
    loaded.map(|(_, tokens)| tokens).sum::<Tokens>() + spec.wrapper_tokens(unscaled)
}

fn suits_agent(workspace: &Workspace, tool: &str) -> bool {
    let Some(agent) = workspace.agent() else {
        return true;
    };
    let table = workspace.spec.built_in();
    // An agent with a memory gets the tools to keep it, whatever it names.
    let is_for_memory = is_among(workspace, tool, &table.agents.memory_tools)
        && agent.memory_index(workspace).is_some();
    let is_allowed =
        agent.tools.is_empty() || is_among(workspace, tool, &agent.tools) || is_for_memory;
    let is_withheld = workspace.is_subagent() && is_among(workspace, tool, &table.tools.main_only);
    // `Bash(rm *)` refuses some calls, and the tool is still sent.
    let refused = agent.disallowed_tools.iter();
    let refused_whole = refused.filter(|entry| !entry.contains('('));
    is_allowed && !is_withheld && !is_among(workspace, tool, refused_whole)
}

/// Whether a list names a tool, perhaps by its earlier name or with a pattern, as in `Bash(git *)`.
fn is_among(
    workspace: &Workspace,
    tool: &str,
    list: impl IntoIterator<Item = impl AsRef<str>>,
) -> bool {
    let renamed = &workspace.spec.built_in().tools.renamed;
    list.into_iter().any(|entry| {
        let name = entry.as_ref().split('(').next().unwrap_or_default();
        name == tool || renamed.get(name).is_some_and(|now| now == tool)
    })
}
