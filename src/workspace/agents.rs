//! Finds the agents, and what each is given when it runs. Each adds one line to the window, and its
//! prompt stays out unless the window is its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::instructions::memory;
use super::plugins::Plugin;
use super::tools::AGENT_TOOL;
use super::{Frontmatter, Level, Reason, Rejection, Workspace, plugins, tools, warnings};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind, NAMES, Spec, StartFiles};
use crate::text::paths;
use crate::tokens::Tokens;

/// A built-in agent, or one that a file defines.
#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub name: String,
    pub description: String,
    /// None for a built-in one.
    pub path: Option<PathBuf>,
    prompt: AgentPrompt,
    /// The tools that it names, as written. With none, it has all.
    pub tools: Vec<String>,
    pub disallowed_tools: Vec<String>,
    /// The skills whose text it starts with as a subagent.
    pub skills: Vec<String>,
    pub model: Option<String>,
    /// Whose its memory is: `user`, `project` or `local`.
    memory: Option<String>,
    /// The start-up files that it gets as a subagent.
    start_files: StartFiles,
}

#[derive(Clone, Debug)]
enum AgentPrompt {
    /// Only its size is known.
    BuiltIn(Tokens),
    Written(String),
}

impl Agent {
    fn built_in(spec: &Spec) -> impl Iterator<Item = Self> {
        spec.built_in().agents.types.iter().map(|(name, row)| Self {
            name: name.clone(),
            description: String::new(),
            path: None,
            prompt: AgentPrompt::BuiltIn(spec.wrapper_tokens(row.prompt)),
            tools: Vec::new(),
            disallowed_tools: row.without.clone(),
            skills: Vec::new(),
            model: None,
            memory: None,
            start_files: row.instructions,
        })
    }

    /// The agent in the file at `path`, whose text is `raw`.
    fn written(name: String, path: PathBuf, raw: &str, keys: &Frontmatter) -> Self {
        let start_files = if keys.is_true("omitClaudeMd") {
            StartFiles::Managed
        } else {
            StartFiles::All
        };
        Self {
            name,
            description: keys.text("description").unwrap_or_default(),
            path: Some(path),
            prompt: AgentPrompt::Written(raw[keys.end..].trim().to_owned()),
            tools: list(keys, "tools"),
            disallowed_tools: list(keys, "disallowedTools"),
            skills: list(keys, "skills"),
            model: keys.text("model").filter(|model| model != "inherit"),
            memory: keys.text("memory"),
            start_files,
        }
    }

    /// Its line in the listing of agents.
    pub(crate) fn entry(&self) -> Piece {
        let refused = &self.disallowed_tools;
        let tools = match (self.tools.is_empty(), refused.is_empty()) {
            (true, true) => "All tools".to_owned(),
            (true, false) => format!("All tools except {}", refused.join(", ")),
            (false, _) => {
                let allowed = self.tools.iter().filter(|tool| !refused.contains(tool));
                allowed.cloned().collect::<Vec<_>>().join(", ")
            }
        };
        // The client turns a written `\n` into a line break.
        let description = self.description.replace("\\n", "\n");
        let line = format!("- {}: {description} (Tools: {tools})\n", self.name);
        Piece::new(Kind::AgentEntry, &self.name, Cause::Startup)
            .with_path(self.path.clone())
            .with_text(line)
    }

    /// Its system prompt, and then its memory.
    pub(crate) fn prompt_pieces(&self, workspace: &Workspace) -> Vec<Piece> {
        let spec = &workspace.spec;
        let table = &spec.built_in().agents;
        // The client's own part comes first, also around a written prompt.
        let own = Piece::new(Kind::SystemPrompt, "system prompt", Cause::BuiltIn);
        let text = match &self.prompt {
            AgentPrompt::BuiltIn(tokens) => return vec![own.add_overhead(*tokens)],
            AgentPrompt::Written(text) => text,
        };
        let around = if workspace.is_subagent() {
            table.subagent_prompt
        } else {
            table.main_prompt
        };
        let part = |name, path| {
            let name = format!("{name} of agent {}", self.name);
            Piece::new(Kind::SystemPrompt, name, Cause::Startup).with_path(path)
        };
        let mut pieces = vec![
            own.add_overhead(spec.wrapper_tokens(around)),
            part("prompt", self.path.clone()).with_text(text),
        ];
        if let Some(path) = self.memory_index(workspace) {
            // The agent is told how to keep a memory even before it has one.
            let mut piece = part("memory", Some(path.clone()));
            piece.text = memory::load(workspace, path).map(|index| index.text().to_owned());
            pieces.push(piece.add_overhead(spec.wrapper_tokens(table.memory_prompt)));
        }
        pieces
    }

    /// Where its own MEMORY.md is, if it keeps one.
    pub(crate) fn memory_index(&self, workspace: &Workspace) -> Option<PathBuf> {
        if workspace.settings.memory_turned_off_by().is_some() {
            return None;
        }
        let cwd = &workspace.project.cwd;
        let dir = match self.memory.as_deref()? {
            "user" => workspace.machine.config_dir(ConfigDir::AgentMemory)?,
            "project" => ConfigDir::AgentMemory.of_project(cwd),
            "local" => ConfigDir::AgentMemoryLocal.of_project(cwd),
            _ => return None,
        };
        // A plugin's agent has a colon in its name, which not every disk allows.
        Some(dir.join(self.name.replace(':', "-")).join(&NAMES.memory_md))
    }

    /// Whether it is given the start-up files of a level, when it runs as a subagent.
    pub(crate) fn gets_start_files(&self, level: Level) -> bool {
        match self.start_files {
            StartFiles::All => true,
            StartFiles::Managed => level == Level::Managed,
            StartFiles::None => false,
        }
    }

    /// Whether it may start the agent of this name. `tools: Agent(a, b)` allows only those two.
    fn may_start(&self, name: &str) -> bool {
        let tools = self.tools.iter();
        let lists = tools.filter_map(|tool| tool.strip_prefix("Agent(")?.strip_suffix(')'));
        let allowed: Vec<_> = lists.flat_map(|it| it.split(',')).map(str::trim).collect();
        allowed.is_empty() || allowed.contains(&name)
    }
}

/// The agents that the client finds on disk.
#[derive(Default)]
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
    let own = workspace.agent();
    let agents = all(workspace).all.iter();
    let offered = agents.filter(|agent| own.is_none_or(|own| own.may_start(&agent.name)));
    offered.map(Agent::entry).collect()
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
    let types = types(workspace).into_iter();
    let namesakes = types.filter(|agent| agent.name.eq_ignore_ascii_case(name));
    namesakes.max_by_key(|agent| agent.name == name)
}

fn load(workspace: &Workspace) -> Agents {
    let mut places = workspace.all_dirs(ConfigDir::Agents);
    // Unlike a skill, the user's agent gives way to the project's.
    places.sort_by_key(|(_, level)| *level == Level::User);
    let mut found = Vec::new();
    for (place, level) in places {
        // Within one place, the last file to claim a name has it.
        for path in workspace.markdown_in(&place).into_iter().rev() {
            found.push((own_agent(workspace, &path, level), path));
        }
    }
    for plugin in plugins::enabled(workspace) {
        for agent in of_plugin(workspace, plugin) {
            found.extend(agent.path.clone().map(|path| (Ok(agent), path)));
        }
    }

    // Each name that is taken, with the reason to give to another agent that claims it.
    let mut taken = HashMap::new();
    // `Task` is the tool's earlier name.
    for tool in [AGENT_TOOL, "Task"] {
        for (_, name) in workspace.settings.denied(tool) {
            let by = "its entry in permissions.deny";
            taken.insert(name.to_owned(), Reason::TurnedOff { by });
        }
    }
    let mut agents = Agents::default();
    for (agent, path) in found {
        match agent.and_then(|agent| taken.get(&agent.name).cloned().map_or(Ok(agent), Err)) {
            Ok(agent) => {
                taken.insert(agent.name.clone(), Reason::Shadowed { by: path });
                agents.all.push(agent);
            }
            Err(reason) => agents.rejected.push(Rejection::new(&path, reason, None)),
        }
    }
    agents.all.sort_by_cached_key(|it| it.name.to_lowercase());
    agents
}

/// The agents that the client would find if the repository did not end first.
pub(crate) fn above_repository(workspace: &Workspace) -> impl Iterator<Item = Agent> {
    let dirs = workspace.dirs_above_repository(ConfigDir::Agents);
    let files = dirs.into_iter().flat_map(|dir| workspace.markdown_in(&dir));
    files.filter_map(|path| own_agent(workspace, &path, Level::Project).ok())
}

/// A plugin's agents, whether it is enabled or not.
pub(crate) fn of_plugin(workspace: &Workspace, plugin: &Plugin) -> Vec<Agent> {
    let mut agents = Vec::new();
    for place in plugin.named_or_usual(ConfigDir::Agents) {
        for path in workspace.markdown_in(&place) {
            // It needs neither a name nor a description, and its subfolders are part of its name.
            if let Some((raw, keys)) = read(workspace, &path) {
                let below = path.strip_prefix(&place).unwrap_or(&path);
                let dirs = below.parent().unwrap_or(below);
                let name = paths::joined(&dirs.join(keys.name_or_stem(&path)), ":");
                let name = format!("{}:{name}", plugin.name);
                agents.push(Agent::written(name, path, &raw, &keys));
            }
        }
    }
    agents
}

fn read(workspace: &Workspace, path: &Path) -> Option<(String, Frontmatter)> {
    let max_bytes = workspace.spec.loading.listing.agent_bytes;
    let raw = workspace.reader.text_within(path, max_bytes)?;
    let keys = warnings::read_frontmatter(workspace, path, &raw);
    Some((raw, keys))
}

fn own_agent(workspace: &Workspace, path: &Path, level: Level) -> Result<Agent, Reason> {
    if let Some(by) = workspace.settings.turned_off_by("agents", level) {
        return Err(Reason::TurnedOff { by });
    }
    let (raw, keys) = read(workspace, path).ok_or(Reason::Unreadable)?;
    let name = keys.get("name").and_then(|name| name.as_str());
    // A colon would make it pass for a plugin's.
    let name = name.filter(|it| !it.is_empty() && !it.starts_with('-') && !it.contains(':'));
    let name = name.ok_or(Reason::LacksKey("name"))?.to_owned();
    if keys.text("description").is_none() {
        return Err(Reason::LacksKey("description"));
    }
    Ok(Agent::written(name, path.to_owned(), &raw, &keys))
}

/// A YAML list, or a string with commas. A comma in parentheses belongs to its entry.
fn list(keys: &Frontmatter, key: &str) -> Vec<String> {
    let entries = keys.strings(key).into_iter().flat_map(|list| {
        let mut is_inside = false;
        list.split(move |ch| {
            is_inside = ch == '(' || (is_inside && ch != ')');
            ch == ',' && !is_inside
        })
    });
    let entries = entries.map(|entry| entry.trim().to_owned());
    // `*` stands for all tools, as no list does.
    entries.filter(|it| !it.is_empty() && it != "*").collect()
}
