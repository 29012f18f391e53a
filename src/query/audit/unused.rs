//! What was listed in every request and never called, where it comes from, and what turns it off.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::tally::{Listable, Listing, Owner, OwnerKind, Share, Tally};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::tokens::Tokens;
use crate::transcript::hook;
use crate::workspace::tools::AGENT_TOOL;
use crate::workspace::{Inventory, Workspace, plugins, servers};

/// The projects of a tally as they are on disk now, by their folder. A folder may be missing.
pub(super) type Projects<'p> = BTreeMap<&'p Path, &'p Workspace>;

pub(crate) struct Unused {
    /// The costliest first.
    pub groups: Vec<UnusedGroup>,
    /// The path rules that were there all along, and never loaded.
    pub rules: Vec<PathBuf>,
    /// The starts of names, such as `acme` in `acme:deploy`, that are no plugin's.
    own_namespaces: BTreeSet<String>,
}

/// The entries that have one source and one way to turn them off.
#[derive(Clone, Debug)]
pub(crate) struct UnusedGroup {
    pub source: Provenance,
    pub switch: Switch,
    /// The costliest first.
    pub entries: Vec<(Listable, Listing)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Provenance {
    BuiltIn,
    /// The user's or the project's own files and settings.
    Own,
    Plugin(String),
    Account,
}

/// What takes an entry out of the listing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Switch {
    /// Turning the plugin off. With its id, that can be done for one project.
    Plugin { id: Option<String> },
    /// `skillOverrides`, after which the user can still type its name.
    SkillOverride,
    /// `Agent(name)` in `permissions.deny`.
    DenyAgent,
    /// `/mcp disable`, with this name.
    Server(String),
    /// It is off or gone already.
    Done,
    /// Nothing does, as for one skill of a plugin that is in use, or nothing should.
    Missing,
}

pub(super) fn find(tally: &Tally, projects: &Projects, is_machine_wide: bool) -> Unused {
    let namespaces: BTreeSet<_> = tally
        .listed
        .keys()
        .filter_map(|(_, name)| Some(name.split_once(':')?.0))
        .collect();
    let is_own = |name: &&str| {
        projects
            .values()
            .any(|workspace| !plugins::owns_namespace(workspace, name))
    };
    let mut unused = Unused {
        groups: Vec::new(),
        rules: projects
            .iter()
            .flat_map(|(dir, workspace)| unloaded_rules(tally, dir, workspace))
            .collect(),
        own_namespaces: namespaces
            .into_iter()
            .filter(is_own)
            .map(str::to_owned)
            .collect(),
    };
    unused.rules.sort();
    unused.rules.dedup();

    let (used, mut entries): (Vec<_>, Vec<_>) = tally
        .listed
        .iter()
        .partition(|(entry, _)| is_used(tally, entry));
    let used = used.into_iter().map(|(entry, _)| entry).chain(&tally.used);
    let plugins_in_use: BTreeSet<_> = used.filter_map(|entry| unused.plugin_of(entry)).collect();
    entries
        .sort_by(|(one, own), (other, others)| own.share.rank(others.share).then(one.cmp(other)));
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (entry, listing) in entries {
        // The projects whose latest session listed it.
        let current = tally
            .projects
            .iter()
            .filter(|(_, project)| project.latest.1.contains(entry));
        let workspaces = current.filter_map(|(dir, _)| projects.get(dir.as_path()));
        let source = unused.source(entry, listing);
        let is_opened =
            entry.0 == Kind::SkillEntry && tally.used.contains(&(Kind::File, entry.1.clone()));
        let mut switches = workspaces.map(|workspace| match &source {
            _ if is_opened => Switch::Missing,
            Provenance::Plugin(name) => {
                let whole = plugin_switch(workspace, name, is_machine_wide);
                let is_in_use = plugins_in_use.contains(name.as_str())
                    && matches!(whole, Some(Switch::Plugin { .. }));
                whole
                    .filter(|_| !is_in_use)
                    .unwrap_or_else(|| switch(workspace, entry, &source))
            }
            _ => switch(workspace, entry, &source),
        });
        let switch = switches
            .find(|switch| *switch != Switch::Done)
            .unwrap_or(Switch::Done);
        groups
            .entry((source, switch))
            .or_default()
            .push((entry.clone(), *listing));
    }
    let mut groups: Vec<_> = groups
        .into_iter()
        .map(|((source, switch), entries)| UnusedGroup {
            source,
            switch,
            entries,
        })
        .collect();
    groups.sort_by(|one, other| one.share().rank(other.share()));
    Unused { groups, ..unused }
}

/// A skill of a plugin also answers to its name without the plugin's.
fn is_used(tally: &Tally, (kind, name): &Listable) -> bool {
    // The briefing rests on the plugin's `recall`, however seldom that is called.
    if *kind == Kind::McpListing && name == hook::RECALL_SERVER {
        return true;
    }
    let short = name.rsplit(':').next().unwrap_or(name);
    let is_called = |name: &str| tally.used.contains(&(*kind, name.to_owned()));
    is_called(name) || (is_called(short) && !tally.listed.contains_key(&(*kind, short.to_owned())))
}

/// How a whole plugin is turned off. None if it has hooks or the like, which may be why the user
/// has it.
fn plugin_switch(workspace: &Workspace, name: &str, is_machine_wide: bool) -> Option<Switch> {
    match plugins::enabled(workspace)
        .iter()
        .find(|plugin| plugin.name == name)
    {
        Some(plugin) if plugin.works_unasked(&workspace.reader) => None,
        Some(plugin) => Some(Switch::Plugin {
            id: (!is_machine_wide).then(|| plugin.id.clone()),
        }),
        // With the project at hand, it has been turned off or removed. Without, the disk says
        // nothing.
        None if workspace.reader.is_dir(&workspace.project.cwd)
            && plugins::are_known(workspace) =>
        {
            Some(Switch::Done)
        }
        None => Some(Switch::Plugin { id: None }),
    }
}

/// How one entry is turned off.
fn switch(workspace: &Workspace, (kind, name): &Listable, source: &Provenance) -> Switch {
    let settings = &workspace.settings;
    match (kind, source) {
        (Kind::McpListing, _) => {
            servers::name_in_menu(workspace, name).map_or(Switch::Done, Switch::Server)
        }
        // The client has its own uses for its agents.
        (Kind::AgentEntry, Provenance::BuiltIn) => Switch::Missing,
        (Kind::AgentEntry, _)
            if settings
                .denied(AGENT_TOOL)
                .any(|(_, denied)| denied == name) =>
        {
            Switch::Done
        }
        (Kind::AgentEntry, _) => Switch::DenyAgent,
        (_, Provenance::Plugin(_) | Provenance::Account) => Switch::Missing,
        _ if settings.skill_override(name).is_some_and(|set| set != "on") => Switch::Done,
        _ => Switch::SkillOverride,
    }
}

/// A rule that is newer than the project's first session has not had its chance. One that loaded in
/// a worktree has another path there, so only its name is compared.
fn unloaded_rules(tally: &Tally, dir: &Path, workspace: &Workspace) -> Vec<PathBuf> {
    let Some(project) = tally
        .projects
        .get(dir)
        .filter(|_| workspace.reader.is_dir(dir))
    else {
        return Vec::new();
    };
    let rules = Inventory::new(workspace, Vec::new())
        .scoped
        .into_iter()
        .map(|rule| rule.canonical);
    let has_loaded = |rule: &Path| {
        project
            .loaded_rules
            .iter()
            .any(|loaded| loaded.file_name() == rule.file_name())
    };
    rules
        .filter(|rule| {
            rule.starts_with(dir)
                && !has_loaded(rule)
                && workspace.reader.modified_at(rule) < project.first
        })
        .collect()
}

impl Unused {
    /// The plugin that a skill, an agent or a server is from.
    pub(crate) fn plugin_of<'e>(&self, (kind, name): &'e Listable) -> Option<&'e str> {
        self.plugin_in(name, *kind == Kind::McpListing)
    }

    pub(crate) fn plugin_of_owner<'o>(&self, owner: &'o Owner) -> Option<&'o str> {
        let may_have = matches!(
            owner.kind,
            OwnerKind::Skill | OwnerKind::Subagent | OwnerKind::Server
        );
        self.plugin_in(&owner.name, owner.kind == OwnerKind::Server)
            .filter(|_| may_have)
    }

    fn plugin_in<'n>(&self, name: &'n str, is_server: bool) -> Option<&'n str> {
        let (plugin, _) = if is_server {
            servers::plugin_and_server(name)?
        } else {
            name.split_once(':')?
        };
        (!self.own_namespaces.contains(plugin) && !TRANSCRIPT.account_namespaces.has(plugin))
            .then_some(plugin)
    }

    fn source(&self, entry: &Listable, listing: &Listing) -> Provenance {
        let (_, name) = entry;
        let is_of_account = name.starts_with(&TRANSCRIPT.account_server_lead)
            || name
                .split_once(':')
                .is_some_and(|(start, _)| TRANSCRIPT.account_namespaces.has(start));
        match self.plugin_of(entry) {
            Some(plugin) => Provenance::Plugin(plugin.to_owned()),
            None if is_of_account => Provenance::Account,
            None if listing.is_built_in => Provenance::BuiltIn,
            None => Provenance::Own,
        }
    }
}

impl UnusedGroup {
    pub(crate) fn share(&self) -> Share {
        self.entries.iter().map(|(_, listing)| listing.share).sum()
    }

    /// What it takes of a window.
    pub(crate) fn tokens(&self) -> Tokens {
        self.entries.iter().map(|(_, listing)| listing.tokens).sum()
    }
}
