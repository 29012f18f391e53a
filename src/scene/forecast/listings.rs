//! The skills and agents that a compaction would list: those on disk, and those that the client has from elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;

use crate::piece::{Cause, Piece};
use crate::rules::{Fate, Kind};
use crate::scene::{Scene, Sources};
use crate::session::{Event, Step, Way};
use crate::workspace::{Listed, Revealed};
use crate::{chars, compact};

impl Scene {
    /// The skills that this session has come upon since its start.
    pub fn revealed(&self) -> Revealed {
        let folders = self.session.iter().flat_map(|session| session.transcript.skill_folders(session.end));
        let events = &self.stretch.events;
        self.revealed_by(events, Revealed { folders: folders.collect(), names: listed_names(events) })
    }

    /// The same since the client last started, which is all that it remembers.
    fn revealed_since_restart(&self) -> Revealed {
        let (events, rules) = (&self.stretch.events[..], &self.rules().survival);
        let restart = events.iter().rposition(|event| matches!(event.step, Step::Restart));
        let since = &events[restart.unwrap_or(0)..];
        let folders = match (&self.session, restart) {
            (Some(session), None) => session.transcript.skill_folders_since_restart(session.end, rules),
            _ => Vec::new(),
        };
        let known = Revealed { folders, names: listed_names(since) };
        self.revealed_by(if rules.restart_reveals_skills { events } else { since }, known)
    }

    /// Adds what the touches among `events` reveal.
    fn revealed_by(&self, events: &[Event], mut revealed: Revealed) -> Revealed {
        for touch in events.iter().filter_map(Event::touch).filter(|_| self.sources == Sources::Disk) {
            if matches!(touch.way, Way::Read | Way::Mentioned | Way::Written) {
                self.workspace.reveal(&touch.path, &mut revealed);
            }
        }
        revealed
    }

    /// The names of the skills that have a file, as far as the session has come upon them.
    pub(super) fn skills_on_disk(&self) -> Vec<String> {
        let revealed = self.workspace.skills_given(&self.revealed());
        self.workspace.skills().all.iter().chain(&revealed).map(|skill| skill.name.clone()).collect()
    }

    /// The entries of the next skill and agent listings, without the client's own.
    pub(super) fn next_entries(&self) -> Vec<Piece> {
        let workspace = &self.workspace;
        let mut skills = workspace.skills_given(&self.revealed_since_restart());
        // A skill that waited for a match is listed late, so it is also late to get its description.
        let from_start: HashSet<_> = workspace.skills().all.iter().map(|skill| &skill.real).collect();
        skills.sort_by_key(|skill| skill.scope.is_some() || !from_start.contains(&skill.real));
        let bundled = self.logged_bundled_chars().unwrap_or_else(|| workspace.bundled_chars(&skills));
        let listed = workspace.listing(&skills, bundled);
        let mut entries: Vec<_> = listed.iter().map(Listed::piece).collect();
        // An older client names its agents in a tool's definition, which stays.
        if self.stretch.requests().next().is_none() || self.stretch.pieces().any(|piece| piece.kind == Kind::AgentEntry)
        {
            entries.extend(workspace.agent_entries());
        }
        entries.extend(self.entries_from_elsewhere());
        entries
    }

    /// The skill listing that a new process owes its first prompt, where a compaction doesn't send one.
    pub(super) fn due_listing(&self) -> Vec<Piece> {
        let is_entry = |piece: &Piece| piece.kind == Kind::SkillEntry;
        let mut since_reply =
            self.stretch.events.iter().rev().take_while(|event| !matches!(event.step, Step::Response(_)));
        let is_due = self.sources == Sources::Disk
            && self.rules().survival.fate(Kind::SkillEntry) == Fate::Dropped
            && self.stretch.compaction.is_some()
            && since_reply.any(|event| matches!(event.step, Step::Restart))
            && !self.stretch.pieces().any(|piece| is_entry(piece));
        if !is_due {
            return Vec::new();
        }
        let bundled = self.workspace.startup().into_iter().filter(|piece| piece.cause == Cause::BuiltIn);
        self.next_entries().into_iter().chain(bundled).filter(is_entry).collect()
    }

    /// The room that the client's own skills take in this session's listing, which differs from user to user.
    fn logged_bundled_chars(&self) -> Option<usize> {
        let (table, on_disk) = (&self.rules().loading.listing.bundled, self.skills_on_disk());
        let is_bundled = |piece: &Piece| {
            piece.kind == Kind::SkillEntry && piece.cause == Cause::BuiltIn && !on_disk.contains(&piece.name)
        };
        let entries = self.stretch.pieces().filter(|piece| is_bundled(piece) && piece.text.is_some());
        let entries: BTreeMap<_, _> = entries.map(|entry| (&entry.name, entry.text().trim_end())).collect();
        let least = |(name, line): (&String, &str)| {
            // Where the table has a bare name, that entry gives up its description like any other.
            let bare = chars::len(&format!("- {name}"));
            1 + if table.iter().any(|row| *row == (name.clone(), bare)) { bare } else { chars::len(line) }
        };
        (!entries.is_empty()).then(|| entries.into_iter().map(least).sum())
    }

    /// The listed skills and agents that have no file here and can't have lost one: those of a flag such as
    /// `--plugin-dir` or `--agents`, of a server or of an account.
    fn entries_from_elsewhere(&self) -> Vec<Piece> {
        let skills = self.skills_on_disk().into_iter().map(|name| (Kind::SkillEntry, name));
        let agents = self.workspace.agent_entries().into_iter().map(|agent| (Kind::AgentEntry, agent.name));
        let mut known: HashSet<_> = skills.chain(agents).collect();
        let (events, revealed) = (&self.stretch.events, self.revealed());
        // The client reports a lost agent with any request, but never a lost skill.
        let asked_at = events.iter().rfind(|event| matches!(event.step, Step::Response(_))).and_then(|event| event.at);
        let listed = events.iter().filter_map(|event| Some((event.piece()?, event.at)));
        let listed_at: HashMap<_, _> =
            listed.filter(|(piece, _)| piece.kind == Kind::SkillEntry).map(|(piece, at)| (&piece.name, at)).collect();
        let mut entries = compact::standing(&self.stretch.pieces().collect::<Vec<_>>());
        entries.reverse();
        entries.retain(|entry| {
            let vouched_at = match entry.kind {
                Kind::AgentEntry => asked_at,
                Kind::SkillEntry => listed_at.get(&entry.name).copied().flatten(),
                _ => return false,
            };
            entry.cause != Cause::BuiltIn
                && known.insert((entry.kind, entry.name.clone()))
                && !self.may_be_deleted(entry, vouched_at, &revealed)
        });
        entries.iter().rev().map(|entry| Piece::clone(entry)).collect()
    }

    /// Whether a folder that could have held an entry's file has changed since the client last vouched for the entry.
    fn may_be_deleted(&self, entry: &Piece, vouched_at: Option<Timestamp>, revealed: &Revealed) -> bool {
        let name = &entry.name;
        let places = match (entry.kind, name.rsplit_once(':')) {
            (Kind::AgentEntry, Some(_plugin)) => Vec::new(),
            (Kind::AgentEntry, None) => vec!["agents".to_owned()],
            (_, Some((folder, _))) => vec![format!("commands/{}", folder.replace(':', "/"))],
            (_, None) => vec![format!("skills/{name}"), "skills".to_owned(), "commands".to_owned()],
        };
        let project = &self.workspace.project;
        let folders =
            project.up_to_git_root().chain(project.added.iter().chain(&revealed.folders).map(PathBuf::as_path));
        let homes = folders.map(|folder| folder.join(".claude")).chain(self.workspace.machine.config());
        let mut places = homes.flat_map(|home| places.iter().map(move |place| home.join(place)));
        places.any(|place| self.workspace.reader.changed_at(&place) > vouched_at)
    }
}

fn listed_names(events: &[Event]) -> BTreeSet<String> {
    let listed = events.iter().filter_map(Event::piece).filter(|piece| piece.kind == Kind::SkillEntry);
    listed.map(|piece| piece.name.clone()).collect()
}
