//! The tool calls that matter beyond their tokens, in the order made.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::rules::TRANSCRIPT;
use crate::rules::planning::Planning;
use crate::session::attachments::{flattened, list, text};
use crate::session::index::Mark;
use crate::session::record::{Block, Record};
use crate::session::{Transcript, server_of};

/// A result lies within this many user records of its call.
const FARTHEST_RESULT: usize = 50;

/// One call, whether or not it succeeded.
#[derive(Clone, Debug)]
pub struct Deed {
    /// The number of the prompt in whose turn it was made.
    pub prompt: usize,
    pub act: Act,
    /// The position of its record, and its id there.
    position: usize,
    call: String,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeded {
        output: String,
    },
    Failed {
        output: String,
    },
    /// The user didn't let it run.
    Refused,
    /// It was left running, so its result says nothing of how it ended.
    InBackground,
}

#[derive(Clone, Debug)]
pub enum Act {
    Edited(PathBuf),
    Ran {
        command: String,
    },
    Delegated {
        description: String,
    },
    /// It called a tool of this MCP server.
    Asked {
        server: String,
    },
    /// It replaced the whole task list.
    Listed(Vec<Todo>),
    Added(Todo),
    Moved {
        id: String,
        to: Progress,
    },
}

/// An entry of the task list.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Todo {
    pub id: String,
    #[serde(alias = "content")]
    pub subject: String,
    pub status: Progress,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    #[default]
    Pending,
    InProgress,
    Completed,
    Deleted,
}

impl Transcript {
    /// What the model did on the way to `end`, in earlier windows too.
    pub fn deeds(&self, end: usize) -> Vec<Deed> {
        let mut deeds = Vec::new();
        let mut prompt = 0;
        for position in self.live_records(&self.walks(end)) {
            match self.index.entries[position].mark {
                Mark::Prompt => prompt += 1,
                Mark::Assistant => {
                    let acts = self.read(position, |record| self.acts(record, position)).unwrap_or_default();
                    deeds.extend(acts.into_iter().map(|(call, act)| Deed { prompt, position, call, act }));
                }
                _ => {}
            }
        }
        deeds
    }

    /// How a call ended, if the transcript has its result.
    pub fn outcome(&self, deed: &Deed) -> Option<Outcome> {
        let record = self.result_of(&deed.call, deed.position)?;
        let block = list(&record["message"]["content"]).iter().find(|block| block["tool_use_id"] == *deed.call)?;
        let output = flattened(&block["content"]);
        Some(match block["is_error"].as_bool() {
            Some(true) if output.starts_with(&TRANSCRIPT.refusal.lead) => Outcome::Refused,
            Some(true) => Outcome::Failed { output },
            _ if record["toolUseResult"]["backgroundTaskId"].is_string() => Outcome::InBackground,
            _ => Outcome::Succeeded { output },
        })
    }

    fn acts(&self, record: Record, position: usize) -> Vec<(String, Act)> {
        let cwd = self.path_of(&record.cwd.unwrap_or_default(), Path::new(""));
        let blocks = record.message.iter().flat_map(|message| &message.content.blocks);
        blocks
            .filter_map(|block| Some((block.id.clone().unwrap_or_default(), self.act(block, &cwd, position)?)))
            .collect()
    }

    fn act(&self, call: &Block, cwd: &Path, position: usize) -> Option<Act> {
        let (tool, tools) = (call.name.as_ref()?, &Planning::latest().tools);
        let input: Value = serde_json::from_str(call.input?.get()).ok()?;
        let field = |key: &str| text(&input[key]).to_owned();
        Some(if TRANSCRIPT.tools.writes.contains(tool) {
            Act::Edited(self.path_of(input["file_path"].as_str().or(input["notebook_path"].as_str())?, cwd))
        } else if tools.shells.contains(tool) {
            Act::Ran { command: field("command") }
        } else if tools.agents.contains(tool) {
            Act::Delegated { description: field("description") }
        } else if *tool == tools.writes_task_list {
            Act::Listed(Vec::deserialize(&input["todos"]).ok()?)
        } else if *tool == tools.creates_task {
            Act::Added(Todo::deserialize(&self.result_of(call.id.as_ref()?, position)?["toolUseResult"]["task"]).ok()?)
        } else if *tool == tools.updates_task {
            Act::Moved { id: field("taskId"), to: Progress::deserialize(&input["status"]).ok()? }
        } else {
            Act::Asked { server: server_of(tool)?.to_owned() }
        })
    }

    /// The record with the result of the call at `position`.
    fn result_of(&self, call: &str, position: usize) -> Option<Value> {
        let later = (position..self.end()).filter(|&later| self.index.entries[later].mark == Mark::User);
        let answers = |record: &Value| list(&record["message"]["content"]).iter().any(|it| it["tool_use_id"] == call);
        later.take(FARTHEST_RESULT).filter_map(|later| self.value(later)).find(answers)
    }
}
