//! What the client brings to every request. `rules/built-in.yaml` explains each field.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::models::Model;
use crate::tokens::{Family, Tokens};

/// The client's own prompt, tools, listings and agents, in one version.
#[derive(Clone, Debug, Deserialize)]
pub struct BuiltIn {
    sizes: BTreeMap<Family, BuiltInSizes>,
    system_prompts: BTreeMap<String, Tokens>,
    pub memory_prompt: Tokens,
    pub bare: BareSizes,
    pub tools: ToolTable,
    pub agents: AgentTable,
}

impl BuiltIn {
    /// The sizes for a model, in its own tokens.
    pub fn sizes(&self, model: &Model) -> BuiltInSizes {
        let mut sizes = self.sizes[&model.family];
        if let Some(&own) = self.system_prompts.get(&model.name) {
            sizes.system = own;
        }
        sizes
    }

    /// The system prompt and the tools of a model, under default settings.
    pub fn base_tokens(&self, model: &Model) -> Tokens {
        self.sizes(model).system + self.tools.loaded[&model.family].values().sum::<Tokens>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct BuiltInSizes {
    pub system: Tokens,
    pub skills: Tokens,
    pub agents: Tokens,
    pub tool_names: Tokens,
    pub environment: Tokens,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct BareSizes {
    pub system: Tokens,
    pub tools: Tokens,
}

#[derive(Clone, Debug, Deserialize)]
pub struct ToolTable {
    pub loaded: BTreeMap<Family, BTreeMap<String, Tokens>>,
    pub deferred: BTreeMap<String, Tokens>,
    pub on_request: BTreeMap<String, Tokens>,
    pub main_only: Vec<String>,
    pub renamed: BTreeMap<String, String>,
    pub workflow_guide: Tokens,
    pub search_behind_gateway: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct AgentTable {
    pub main_prompt: Tokens,
    pub subagent_prompt: Tokens,
    pub subagent_environment: Tokens,
    pub memory_prompt: Tokens,
    pub memory_tools: Vec<String>,
    pub types: BTreeMap<String, AgentType>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct AgentType {
    pub prompt: Tokens,
    pub instructions: StartFiles,
    pub without: Vec<String>,
}

/// Which of the start-up instructions a subagent is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StartFiles {
    All,
    Managed,
    None,
}
