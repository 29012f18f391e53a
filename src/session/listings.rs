//! Splits the listings, and the snapshot of the system prompt and tools, into one piece for each owner.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::Transcript;
use super::attachments::{flattened, list, text};
use super::index::{Attached, Mark};
use super::replay::Replay;
use crate::piece::{Cause, Piece};
use crate::rules::{Kind, Survival, TRANSCRIPT};

impl Piece {
    const WITHDRAWAL: &str = "withdrawn tools and agents";

    /// The tools, servers and agents that it says are no longer there.
    pub fn withdrawn(&self) -> impl Iterator<Item = &str> {
        let is_withdrawal = self.kind == Kind::Reminder && self.name == Self::WITHDRAWAL;
        if is_withdrawal { self.text() } else { "" }.lines()
    }
}

impl Replay<'_> {
    /// The pieces of an attachment, if it is a listing.
    pub fn listing(&self, attachment: &Value) -> Option<Vec<Piece>> {
        let wording = &TRANSCRIPT.listing_wording;
        let (mut pieces, around) = match text(&attachment["type"]) {
            "skill_listing" => (self.skills(attachment), wording.skills),
            "agent_listing_delta" => (agents(attachment), wording.agents),
            "deferred_tools_delta" => (tool_names(attachment), wording.tool_names),
            "mcp_instructions_delta" => {
                let blocks = list(&attachment["addedNames"]).iter().zip(list(&attachment["addedBlocks"]));
                let piece = |(server, block)| {
                    Piece::new(Kind::McpListing, server_name(text(server)), Cause::Startup).with_text(text(block))
                };
                (blocks.map(piece).collect(), wording.mcp_instructions)
            }
            _ => return None,
        };
        let retracted = list(&attachment["retractedTools"]).iter().map(|tool| &tool["name"]);
        let removed = list(&attachment["removedNames"]).iter().chain(list(&attachment["removedTypes"]));
        let removed = removed.chain(retracted).map(text).collect::<Vec<_>>().join("\n");
        if !removed.is_empty() {
            pieces.push(Piece::new(Kind::Reminder, Piece::WITHDRAWAL, Cause::Conversation).with_text(removed));
        }
        if let Some(last) = pieces.last_mut() {
            last.overhead += self.rules.wording(around);
        }
        Some(pieces)
    }

    /// The skills on disk come first, so all from the first bundled one on is the client's own.
    fn skills(&self, attachment: &Value) -> Vec<Piece> {
        let names: HashSet<_> = list(&attachment["names"]).iter().map(text).collect();
        let first_bundled = self.rules.loading.listing.bundled.iter().take(2);
        let first_bundled: Vec<_> = first_bundled.map(|(name, _)| name.as_str()).collect();
        let (mut pieces, mut cause) = (Vec::<Piece>::new(), Cause::Startup);
        for line in text(&attachment["content"]).split_inclusive('\n') {
            let name = line.strip_prefix("- ").and_then(|entry| entry.split_whitespace().next());
            let name =
                name.map(|name| name.trim_end_matches(':')).filter(|name| names.is_empty() || names.contains(name));
            match (name, pieces.last_mut()) {
                (None, Some(entry)) => entry.text.get_or_insert_default().push_str(line),
                (name, _) => {
                    if name.is_some_and(|name| first_bundled.contains(&name)) {
                        cause = Cause::BuiltIn;
                    }
                    pieces.push(Piece::new(Kind::SkillEntry, name.unwrap_or("skills"), cause.clone()).with_text(line));
                }
            }
        }
        pieces
    }
}

fn agents(attachment: &Value) -> Vec<Piece> {
    let piece = |(name, line): (&Value, &Value)| {
        let cause = if list(&attachment["builtInTypes"]).contains(name) { Cause::BuiltIn } else { Cause::Conversation };
        Piece::new(Kind::AgentEntry, text(name), cause).with_text(format!("{}\n", text(line)))
    };
    list(&attachment["addedTypes"]).iter().zip(list(&attachment["addedLines"])).map(piece).collect()
}

fn tool_names(attachment: &Value) -> Vec<Piece> {
    let mut by_server = BTreeMap::<_, String>::new();
    for line in list(&attachment["addedLines"]).iter().map(text) {
        by_server.entry(server_of(line)).or_default().extend([line, "\n"]);
    }
    let piece = |(server, lines)| match server {
        Some(server) => Piece::new(Kind::McpListing, server, Cause::Startup).with_text(lines),
        None => Piece::new(Kind::ToolNames, "names of deferred tools", Cause::BuiltIn).with_text(lines),
    };
    by_server.into_iter().map(piece).collect()
}

/// The server in a tool name such as `mcp__tracker__search`.
pub fn server_of(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}

/// A server's name as it stands in the names of its tools.
pub fn server_name(configured: &str) -> String {
    configured.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

impl Transcript {
    /// The system prompt and the loaded tools as last logged before `end`. Older clients log neither.
    pub fn logged_base(&self, end: usize) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for snapshot in self.attachments(Attached::Snapshot, end) {
            if pieces.is_empty() {
                let prompt = flattened(&snapshot["systemPrompt"]);
                pieces.push(Piece::new(Kind::SystemPrompt, "system prompt", Cause::BuiltIn).with_text(prompt));
            }
            let tools = list(&snapshot["tools"]).iter().filter(|tool| tool["schema"]["defer_loading"] != true);
            pieces.extend(tools.map(|tool| {
                let name = text(&tool["name"]);
                let (kind, owner) = server_of(name).map_or((Kind::Tools, name), |server| (Kind::McpTools, server));
                Piece::new(kind, owner, Cause::BuiltIn).with_text(tool["schema"].to_string())
            }));
            if snapshot["tools"].is_array() {
                break;
            }
        }
        pieces
    }

    /// The folders whose skills the client has found since it last started, or found again as it did.
    pub fn skill_folders_since_restart(&self, end: usize, rules: &Survival) -> Vec<PathBuf> {
        let last = |mark, end| self.index.marked(mark, end).next().unwrap_or(0);
        let exit = last(Mark::Exit, end);
        let forgotten =
            self.skill_folders(if rules.restart_reveals_skills { last(Mark::Boundary, exit) } else { exit });
        self.skill_folders(end).split_off(forgotten.len())
    }

    /// The attachments of one kind before `end`, latest first.
    pub(super) fn attachments(&self, kind: Attached, end: usize) -> impl Iterator<Item = Value> {
        self.index
            .marked(Mark::Attachment(kind), end)
            .filter_map(|position| self.read(position, |record| record.attachment)?)
    }
}
