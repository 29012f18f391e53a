//! The clients, projects and records that these tests share.

use serde_json::{Value, json};

use crate::support::{Machine, Session, Window};

/// A client that reads small files again and drops the skill listing.
pub(crate) const REREADS: &str = "2.1.296";
/// One that reads small files again and repeats the listing.
pub(crate) const RELISTS: &str = "2.1.304";
/// One that brings back only paths.
pub(crate) const NAMES: &str = "2.1.358";
/// One that logs neither the text that it sends nor its exit.
pub(crate) const UNRENDERED: &str = "2.1.240";
pub(crate) const MODEL: &str = "claude-opus-5";

/// A project whose files are each a minute older than the one before. Each holds its name's letters
/// as a mark.
pub(crate) fn newest_first(paths: &[&str]) -> Machine {
    let machine = Machine::with(&[]);
    for (path, age) in paths.iter().zip(1..) {
        let name = path.trim_end_matches(".rs").trim_end_matches(".md");
        let mark: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        machine
            .write(path, format!("%{mark}\n"))
            .touch(path, -60 * age);
    }
    machine
}

/// A session with one answered prompt.
pub(crate) fn begun(machine: &Machine, version: &str) -> Session {
    let mut session = machine.session(version, MODEL);
    session.say("Good morning.").reply("Ready.");
    session
}

/// The window after a compaction of the session as it stands.
pub(crate) fn next(machine: &Machine, session: &Session) -> Window {
    session.save();
    machine.forecast(&[]).1
}

pub(crate) fn tokens_of(window: &Window, name: &str) -> i64 {
    window
        .items()
        .filter(|item| item["name"] == name)
        .map(|item| item["tokens"].as_i64().unwrap())
        .sum()
}

impl Session {
    pub fn read_all(&mut self, paths: &[&str]) -> &mut Self {
        paths.iter().fold(self, |session, path| session.read(path))
    }

    /// Attaches a file's text, as a mention does, or a compaction that has just ended.
    pub fn attach_file(&mut self, path: &str, text: &str) -> &mut Self {
        let content = json!({"type": "text", "file": {"content": text}});
        self.attach(
            json!({"type": "file", "filename": path, "content": content}),
            text,
        )
    }

    pub fn name_file(&mut self, path: &str) -> &mut Self {
        self.attach(
            json!({"type": "compact_file_reference", "filename": path}),
            "A file was here.",
        )
    }

    /// An attachment that is logged but not sent.
    pub fn log(&mut self, attachment: Value) -> &mut Self {
        self.add(json!({"type": "attachment", "attachment": attachment}))
    }

    /// A whole listing, of skills that are each described by their name as a mark. `dataviz` is the
    /// client's own.
    pub fn list_skills(&mut self, names: &[&str]) -> &mut Self {
        let line = |name: &&str| match *name {
            "dataviz" => "- dataviz: Charts.\n".to_owned(),
            _ => format!("- {name}: %{}\n", name.replace(':', "_")),
        };
        let content: String = names.iter().map(line).collect();
        self.attach(
            json!({"type": "skill_listing", "content": content, "names": names, "isInitial": true}),
            &content,
        )
    }

    pub fn list_agents(&mut self, added: &[&str], removed: &[&str]) -> &mut Self {
        let lines: Vec<_> = added
            .iter()
            .map(|name| format!("- {name}: %{name}"))
            .collect();
        let delta = json!({"type": "agent_listing_delta", "addedTypes": added, "addedLines": lines, "removedTypes": removed});
        self.attach(delta, "The agents changed.")
    }

    /// A compaction that keeps every record from the one at `first` on.
    pub fn compact_keeping(&mut self, first: usize) -> &mut Self {
        let kept: Vec<_> = self.records[first..]
            .iter()
            .map(|record| record["uuid"].clone())
            .collect();
        let boundary = self.records.len();
        self.compact("So far, so good.");
        self.records[boundary]["compactMetadata"]["preservedMessages"]["uuids"] = json!(kept);
        self
    }
}
