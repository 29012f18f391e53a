//! Who a token is counted under, over many sessions.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::piece::Piece;
use crate::query::bill::{BillLine, Purpose};
use crate::spec::transcript::ToolRole;
use crate::spec::{Category, Kind};
use crate::transcript::server_of;
use crate::transcript::spending::Spender;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Owner {
    pub section: Section,
    pub kind: OwnerKind,
    /// For a file, its path.
    pub name: String,
}

/// A category of `context`, or a part of the bill that the main window has no item for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Section {
    Main(Category),
    Subagents,
    Advisor,
    /// What the client's own total has beyond the logged requests.
    Unlogged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum OwnerKind {
    File,
    /// A shell command, for what it printed.
    Command,
    Skill,
    Server,
    Hook,
    Subagent,
    Other,
}

impl Owner {
    pub(super) fn of_piece(piece: &Piece) -> Self {
        let role = (piece.kind == Kind::ToolResult)
            .then(|| ToolRole::of_tool(&piece.name))
            .flatten();
        let (kind, name) = match (piece.kind, role) {
            (Kind::Skill | Kind::SkillEntry, _) => (OwnerKind::Skill, piece.owner()),
            (Kind::McpListing | Kind::McpTools, _) => (OwnerKind::Server, piece.owner()),
            (Kind::ToolResult, _) if let Some(server) = server_of(&piece.name) => {
                (OwnerKind::Server, server.into())
            }
            (Kind::Hook, _) => (OwnerKind::Hook, piece.owner()),
            (Kind::AgentEntry, _) => (OwnerKind::Subagent, piece.owner()),
            (_, Some(ToolRole::Delegate)) => (OwnerKind::Subagent, "their reports".into()),
            (_, Some(ToolRole::Bash | ToolRole::OtherShell)) => (OwnerKind::Command, piece.owner()),
            // The model words a task's name, so each would be an owner of its own.
            (Kind::Task, _) => (OwnerKind::Other, "background work".into()),
            _ if piece.path.is_some() && piece.name.is_empty() => (OwnerKind::File, piece.owner()),
            _ => (OwnerKind::Other, piece.owner()),
        };
        Self::new(Section::Main(piece.kind.category()), kind, &name)
    }

    /// The owner of a line, as far as no item owns it.
    pub(super) fn of_line(line: &BillLine, spender: &Spender) -> Self {
        let (section, name) = match line.purpose {
            Purpose::Request(_) => return Self::of_thread(spender),
            Purpose::Advisor => (Section::Advisor, "the advisor"),
            Purpose::Unlogged => (Section::Unlogged, "requests that left no usage"),
        };
        Self::new(section, OwnerKind::Other, name)
    }

    /// All that a subagent's window held is counted under its type.
    pub(super) fn of_thread(spender: &Spender) -> Self {
        let kind = match spender {
            Spender::Main => {
                let section = Section::Main(Category::Unattributed);
                return Self::new(section, OwnerKind::Other, "not in the transcript");
            }
            Spender::Subagent(agent) => agent.kind.as_deref(),
            Spender::Inline | Spender::Progress => None,
        };
        let name = kind.unwrap_or("of unknown type");
        Self::new(Section::Subagents, OwnerKind::Subagent, name)
    }

    fn new(section: Section, kind: OwnerKind, name: &str) -> Self {
        Self {
            section,
            kind,
            name: name.to_owned(),
        }
    }
}

impl Section {
    /// Whether it is there from a session's start, and again after every compaction.
    pub(crate) fn is_start(self) -> bool {
        use Category::{Instructions, Listings, Mcp, Memory, Rules, System, Tools};
        matches!(
            self,
            Self::Main(System | Tools | Mcp | Listings | Instructions | Rules | Memory)
        )
    }
}

impl fmt::Display for Section {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Main(category) => category.fmt(out),
            Self::Subagents => out.write_str("subagents"),
            Self::Advisor => out.write_str("advisor"),
            Self::Unlogged => out.write_str("unlogged"),
        }
    }
}
