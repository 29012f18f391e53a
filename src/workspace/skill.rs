//! One skill or command: its entry in the listing, and the text that invoking it adds.

use std::path::{Path, PathBuf};

use super::{Frontmatter, Level, Scope, Workspace};
use crate::chars;
use crate::rules::TRANSCRIPT;

/// A SKILL.md, or a file under `commands/`.
#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    /// A second name from its frontmatter, which invokes it too.
    pub other_name: Option<String>,
    pub level: Level,
    pub path: PathBuf,
    pub real: PathBuf,
    pub is_command: bool,
    /// The file as it is saved.
    pub raw: String,
    pub frontmatter: Frontmatter,
    /// The description with `when_to_use`, before any cap.
    pub description: String,
    /// The files that it waits for before it is listed.
    pub scope: Option<Scope>,
    pub shown: Shown,
}

/// How a skill appears to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Described,
    NameOnly,
    /// It is not listed, because of this key. The user can still type its name, unless it is `off`.
    Hidden {
        by: &'static str,
        off: bool,
    },
}

/// Where a skill comes from, which decides the keys that count.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'p> {
    Start(Level),
    Nested,
    Plugin(&'p str),
}

impl Skill {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.other_name.as_deref() == Some(name)
    }

    pub fn body(&self) -> &str {
        &self.raw[self.frontmatter.end..]
    }

    /// Whether it runs in a subagent, and leaves only its result in the window.
    pub fn forks(&self) -> bool {
        self.frontmatter.text("context").as_deref() == Some("fork")
    }

    /// The line that precedes the body of a skill and names its folder.
    pub fn lead(&self) -> String {
        let folder = self.path.parent().filter(|_| !self.is_command);
        folder.map(|folder| format!("{}{}\n\n", TRANSCRIPT.skill_folder_lead, folder.display())).unwrap_or_default()
    }

    /// What invoking it without arguments adds.
    pub fn text(&self) -> String {
        self.lead() + self.body()
    }
}

impl Workspace {
    pub(super) fn read_skill(&self, path: &Path, name: &str, is_command: bool, origin: Origin) -> Option<Skill> {
        let rules = &self.rules.loading;
        let raw = self.reader.text(path)?;
        let frontmatter = Frontmatter::parse(&raw, &rules.frontmatter);
        let other_name = frontmatter.text("name").filter(|other| !is_command && other != name);
        let (written, when) = (frontmatter.text("description"), frontmatter.text("when_to_use"));
        let (name, other_name, level) = match origin {
            Origin::Start(level) => (name.to_owned(), other_name, level),
            Origin::Nested => (name.to_owned(), other_name, Level::Project),
            Origin::Plugin(plugin) => {
                (format!("{plugin}:{name}"), other_name.map(|other| format!("{plugin}:{other}")), Level::User)
            }
        };
        let is_plugin = matches!(origin, Origin::Plugin(_));
        let shown = match self.settings.text(&["skillOverrides", &name]).filter(|_| !is_plugin) {
            Some(choice @ ("off" | "user-invocable-only")) => {
                Shown::Hidden { by: "skillOverrides", off: choice == "off" }
            }
            _ if frontmatter.is_true(BY_HAND) => Shown::Hidden { by: BY_HAND, off: false },
            _ if is_plugin && written.is_none() && when.is_none() => Shown::Hidden { by: "description", off: false },
            Some("name-only") => Shown::NameOnly,
            _ => Shown::Described,
        };
        let description = written.unwrap_or_else(|| stand_in(&raw[frontmatter.end..], rules.listing.stand_in_chars));
        let waits = matches!(origin, Origin::Start(_)) && !is_command;
        Some(Skill {
            name,
            other_name,
            level,
            path: path.to_owned(),
            real: self.reader.real(path)?,
            is_command,
            description: [Some(description), when].into_iter().flatten().collect::<Vec<_>>().join(" - "),
            scope: Scope::of(&frontmatter, &rules.frontmatter).filter(|_| waits),
            shown,
            raw,
            frontmatter,
        })
    }
}

const BY_HAND: &str = "disable-model-invocation";

/// Without a description, the body's first line stands in.
fn stand_in(body: &str, most: usize) -> String {
    let line = body.trim_start_matches('\u{feff}').lines().map(str::trim).find(|line| !line.is_empty());
    let line = line.unwrap_or_default().trim_start_matches('#').trim_start();
    if chars::len(line) > most { format!("{}...", chars::prefix(line, most - "...".len())) } else { line.to_owned() }
}
