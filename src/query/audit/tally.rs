//! The sums of an audit, by who a token is counted under. Each thread has its own, and they are
//! added up.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::AddAssign;
use std::path::PathBuf;

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use super::carry::Share;
use super::replay::{Policy, Replayed};
use crate::files::Warning;
use crate::piece::Piece;
use crate::query::bill::{BillLine, Purpose};
use crate::spec::prices::Usd;
use crate::spec::transcript::ToolRole;
use crate::spec::{Category, ESTIMATES, Kind};
use crate::tokens::Tokens;
use crate::transcript::server_of;
use crate::transcript::spending::Spender;
use crate::window::misses::CacheMiss;

#[derive(Default)]
pub(crate) struct Tally {
    /// The part of the cost that is output.
    pub output_cost: Usd,
    pub owners: BTreeMap<Owner, Owned>,
    /// By the folder of a project's main checkout.
    pub projects: BTreeMap<PathBuf, ProjectTally>,
    /// Each with its session's id.
    pub misses: Vec<(String, CacheMiss)>,
    /// By the command that made them, if one did.
    pub switches: BTreeMap<Option<String>, Switches>,
    pub policies: BTreeMap<Policy, Replayed>,
    pub listed: BTreeMap<Listable, Listing>,
    /// What was called. A plugin whose hook ran stands here under `Hook`, and a skill whose file
    /// was opened under `File`.
    pub used: FxHashSet<Listable>,
    pub warnings: Vec<Warning>,
}

/// One owner's part.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Owned {
    pub share: Share,
    /// How many items it had, and their size together.
    pub items: usize,
    pub tokens: Tokens,
    /// What its items cost beyond the size of a quiet run.
    pub excess: Usd,
}

/// Changes of the model within a window, and what the cache misses after them cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Switches {
    pub count: usize,
    pub cost: Usd,
}

#[derive(Default)]
pub(crate) struct ProjectTally {
    /// The start of its first session in the period.
    pub first: Option<Timestamp>,
    /// What its latest session listed, with the time of that.
    pub latest: (Option<Timestamp>, FxHashSet<Listable>),
    pub loaded_rules: BTreeSet<PathBuf>,
}

/// A skill, an agent or a server, by the kind of its listing and its name.
pub(crate) type Listable = (Kind, String);

/// What it cost to list one of those.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Listing {
    pub share: Share,
    /// The most that it took in one window.
    pub tokens: Tokens,
    pub is_built_in: bool,
    /// Whether a full listing has had no room for its description.
    pub is_bare: bool,
}

impl Tally {
    pub(crate) fn replayed(&self, policy: Policy) -> Replayed {
        self.policies.get(&policy).copied().unwrap_or_default()
    }

    /// What each threshold comes to, lowest first.
    pub(crate) fn thresholds(&self) -> impl DoubleEndedIterator<Item = (Tokens, Replayed)> {
        let thresholds = ESTIMATES.audit.thresholds.iter();
        thresholds.map(|&at| (at, self.replayed(Policy::at(at))))
    }

    /// The owners, summed by a key, the costliest first. Those with no key are left out.
    pub(crate) fn grouped<K: Ord>(&self, key: impl Fn(&Owner) -> Option<K>) -> Vec<(K, Owned)> {
        let mut sums = BTreeMap::<K, Owned>::new();
        let keyed = self
            .owners
            .iter()
            .filter_map(|(owner, owned)| Some((key(owner)?, *owned)));
        add_each(&mut sums, keyed);
        let mut groups = Vec::from_iter(sums);
        groups.sort_by(|(_, one), (_, other)| one.share.rank(other.share));
        groups
    }

    pub(crate) fn sections(&self) -> Vec<(Section, Owned)> {
        self.grouped(|owner| Some(owner.section))
    }

    pub(super) fn add(&mut self, other: Self) {
        self.output_cost += other.output_cost;
        add_each(&mut self.owners, other.owners);
        add_each(&mut self.switches, other.switches);
        add_each(&mut self.projects, other.projects);
        add_each(&mut self.policies, other.policies);
        add_each(&mut self.listed, other.listed);
        self.misses.extend(other.misses);
        self.used.extend(other.used);
        self.warnings.extend(other.warnings);
    }
}

impl AddAssign for Owned {
    fn add_assign(&mut self, other: Self) {
        self.share += other.share;
        self.items += other.items;
        self.tokens += other.tokens;
        self.excess += other.excess;
    }
}

impl AddAssign for Listing {
    fn add_assign(&mut self, other: Self) {
        self.share += other.share;
        self.tokens = self.tokens.max(other.tokens);
        self.is_built_in |= other.is_built_in;
        self.is_bare |= other.is_bare;
    }
}

impl AddAssign for ProjectTally {
    fn add_assign(&mut self, other: Self) {
        self.first = self.first.into_iter().chain(other.first).min();
        if other.latest.0 > self.latest.0 {
            self.latest = other.latest;
        }
        self.loaded_rules.extend(other.loaded_rules);
    }
}

impl AddAssign for Switches {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.cost += other.cost;
    }
}

pub(super) fn add_each<K: Ord, V: AddAssign + Default>(
    sums: &mut BTreeMap<K, V>,
    more: impl IntoIterator<Item = (K, V)>,
) {
    for (key, value) in more {
        *sums.entry(key).or_default() += value;
    }
}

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
