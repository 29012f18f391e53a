//! What an agent is given when it runs: its prompt, tools, skills, memory and instructions.

use std::path::PathBuf;

use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind, NAMES, Spec, StartFiles};
use crate::tokens::Tokens;
use crate::workspace::instructions::memory;
use crate::workspace::{Frontmatter, Level, Workspace};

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
    pub(crate) fn built_in(spec: &Spec) -> impl Iterator<Item = Self> {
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
    pub(crate) fn written(name: String, path: PathBuf, raw: &str, keys: &Frontmatter) -> Self {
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
            start_files: if keys.is_true("omitClaudeMd") {
                StartFiles::Managed
            } else {
                StartFiles::All
            },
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
        let part = |name| {
            Piece::new(
                Kind::SystemPrompt,
                format!("{name} of agent {}", self.name),
                Cause::Startup,
            )
        };
        let mut pieces = vec![
            own.add_overhead(spec.wrapper_tokens(around)),
            part("prompt").with_path(self.path.clone()).with_text(text),
        ];
        if let Some(path) = self.memory_index(workspace) {
            let index = memory::load(workspace, path.clone());
            let memory = Piece {
                text: index.map(|index| index.text().to_owned()),
                ..part("memory")
            };
            pieces.push(
                memory
                    .with_path(Some(path))
                    .add_overhead(spec.wrapper_tokens(table.memory_prompt)),
            );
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
    pub(crate) fn may_start(&self, name: &str) -> bool {
        let mut lists = self
            .tools
            .iter()
            .filter_map(|tool| tool.strip_prefix("Agent(")?.strip_suffix(')'))
            .peekable();
        lists.peek().is_none() || lists.any(|list| list.split(',').any(|own| own.trim() == name))
    }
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
    entries
        .map(|entry| entry.trim().to_owned())
        .filter(|entry| !entry.is_empty() && entry != "*")
        .collect()
}
