//! One skill or command: its entry in the listing, and the text that invoking it adds.

use std::path::{Path, PathBuf};

use super::plugins::{MANIFEST, Plugin};
use super::{Frontmatter, Level, Scope, Workspace};
use crate::chars;
use crate::rules::TRANSCRIPT;
use crate::rules::loading::NAMES;
use crate::rules::survival::SkillCaps;

pub const BY_HAND: &str = "disable-model-invocation";
const UNDESCRIBED: Shown = Shown::Hidden { by: "description", off: false };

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
    /// Whether it lies in a folder below the working folder.
    pub is_nested: bool,
    /// Whether its text stands in its plugin's manifest, which is then its path.
    pub is_inline: bool,
    pub plugin_folder: Option<PathBuf>,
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
    Plugin(&'p Plugin),
}

impl Skill {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.other_name.as_deref() == Some(name)
    }

    pub fn body(&self) -> &str {
        &self.raw[self.frontmatter.end..]
    }

    /// Where a compaction would cut its body. A skill that forks is never put back.
    pub fn cut(&self, caps: &SkillCaps) -> Option<usize> {
        Some(caps.cut(&self.text()).filter(|_| !self.forks())?.saturating_sub(self.lead().len()))
    }

    /// Whether it runs in a subagent, and leaves only its result in the window.
    pub fn forks(&self) -> bool {
        self.frontmatter.text("context").as_deref() == Some("fork")
    }

    /// Whether the client runs shell commands in it, and sends their output in their place.
    pub fn runs_commands(&self) -> bool {
        self.body().split_whitespace().any(|word| word.starts_with("!`") || word == "```!")
    }

    /// The folder of its supporting files, which a lone command file doesn't have.
    pub fn folder(&self) -> Option<&Path> {
        self.path.parent().filter(|_| self.path.ends_with(&NAMES.skill))
    }

    /// Gives it the description that its plugin's manifest has for it.
    pub(super) fn describe(&mut self, description: &str) {
        description.clone_into(&mut self.description);
        if self.shown == UNDESCRIBED {
            self.shown = Shown::Described;
        }
    }

    /// The line that precedes the body of a skill and names its folder.
    pub fn lead(&self) -> String {
        let folder = self.folder();
        folder.map(|folder| format!("{}{}\n\n", TRANSCRIPT.skill_folder_lead, folder.display())).unwrap_or_default()
    }

    /// What invoking it adds, before any placeholder is filled.
    pub fn text(&self) -> String {
        self.lead() + self.body()
    }
}

impl Workspace {
    pub(super) fn read_skill(&self, path: &Path, name: &str, is_command: bool, origin: Origin) -> Option<Skill> {
        let caps = &self.rules.loading.listing;
        let raw = self.reader.text_within(path, if is_command { caps.command_bytes } else { caps.skill_bytes })?;
        Some(Skill { real: self.reader.real(path)?, ..self.parse_skill(path, raw, name, is_command, origin) })
    }

    pub(super) fn inline_command(&self, plugin: &Plugin, name: &str, text: &str) -> Skill {
        let manifest = plugin.folder.join(MANIFEST);
        Skill { is_inline: true, ..self.parse_skill(&manifest, text.to_owned(), name, true, Origin::Plugin(plugin)) }
    }

    fn parse_skill(&self, path: &Path, raw: String, name: &str, is_command: bool, origin: Origin) -> Skill {
        let (rules, frontmatter) = (&self.rules.loading, self.frontmatter(path, &raw));
        let (level, plugin) = match origin {
            Origin::Start(level) => (level, None),
            Origin::Nested => (Level::Project, None),
            Origin::Plugin(plugin) => (Level::User, Some(plugin)),
        };
        let full = |name: &str| plugin.map_or_else(|| name.to_owned(), |plugin| format!("{}:{name}", plugin.name));
        let other_name = frontmatter.text("name").filter(|other| !is_command && other != name);
        let written = frontmatter.text("description");
        let listed = || Some(frontmatter.strings("when_to_use").join(",")).filter(|when| !when.trim().is_empty());
        let when = frontmatter.text("when_to_use").or_else(listed);
        let shown = match self.settings.text(&["skillOverrides", name]).filter(|_| plugin.is_none()) {
            Some("off") => Shown::Hidden { by: "skillOverrides", off: true },
            Some("user-invocable-only") => Shown::Hidden { by: "skillOverrides", off: false },
            _ if frontmatter.is_true(BY_HAND) => Shown::Hidden { by: BY_HAND, off: false },
            _ if plugin.is_some() && written.is_none() && when.is_none() => UNDESCRIBED,
            Some("name-only") => Shown::NameOnly,
            _ => Shown::Described,
        };
        let description = written.unwrap_or_else(|| stand_in(&raw[frontmatter.end..], rules.listing.stand_in_chars));
        let may_wait = matches!(origin, Origin::Start(_)) && !is_command;
        let scope = may_wait.then(|| Scope::of(&frontmatter, &rules.frontmatter)).flatten();
        self.warn_of_braces(path, scope.as_ref());
        Skill {
            name: full(name),
            other_name: other_name.as_deref().map(full),
            level,
            path: path.to_owned(),
            real: path.to_owned(),
            is_command,
            is_nested: matches!(origin, Origin::Nested),
            is_inline: false,
            plugin_folder: plugin.map(|plugin| plugin.folder.clone()),
            description: [Some(description), when].into_iter().flatten().collect::<Vec<_>>().join(" - "),
            scope,
            shown,
            raw,
            frontmatter,
        }
    }
}

/// Without a description, the body's first line stands in.
fn stand_in(body: &str, most: usize) -> String {
    let line = body.trim_start_matches('\u{feff}').lines().map(str::trim).find(|line| !line.is_empty());
    let line = line.unwrap_or_default().trim_start_matches('#').trim_start();
    if chars::len(line) > most { format!("{}...", chars::prefix(line, most - "...".len())) } else { line.to_owned() }
}
