//! One skill or command: its entry in the listing, and the text that invoking it adds.

use std::path::{Path, PathBuf};

use crate::spec::NAMES;
use crate::spec::survival::SkillCaps;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::{lines, paths, utf16};
use crate::workspace::plugins::Plugin;
use crate::workspace::tools::{self, SKILL_TOOL};
use crate::workspace::{Frontmatter, Level, SKILL_OVERRIDES_KEY, Scope, Workspace, warnings};

pub(crate) const BY_HAND: &str = "disable-model-invocation";
const UNDESCRIBED: Visibility = Visibility::Hidden {
    by: "description",
    off: false,
};

/// A SKILL.md, or a file under `commands/`.
#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    /// A second name from its frontmatter, which invokes it too.
    pub other_name: Option<String>,
    pub level: Level,
    pub path: PathBuf,
    pub canonical: PathBuf,
    pub is_command: bool,
    /// The folder below the working folder in which a read has to reveal it.
    pub nested_in: Option<PathBuf>,
    /// Whether its text stands in its plugin's manifest, which is then its path.
    pub is_inline: bool,
    pub plugin_dir: Option<PathBuf>,
    /// The file as it is saved.
    pub raw: String,
    pub frontmatter: Frontmatter,
    /// The description with `when_to_use`, before any cap.
    pub description: String,
    /// The files that it waits for before it is listed.
    pub scope: Option<Scope>,
    pub visibility: Visibility,
}

/// How a skill appears to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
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
pub(crate) enum SkillPlace<'p> {
    Start(Level),
    Nested(&'p Path),
    Plugin(&'p Plugin),
}

impl Skill {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.other_name.as_deref() == Some(name)
    }

    pub fn body(&self) -> &str {
        &self.raw[self.frontmatter.end..]
    }

    /// Where in its file the first text stands that a compaction would cut off. A skill that forks
    /// is never put back.
    pub fn first_lost_offset(&self, caps: &SkillCaps) -> Option<usize> {
        if self.forks() {
            return None;
        }
        let in_body = caps.cut(&self.text())?.saturating_sub(self.lead().len());
        Some(lines::skip_blank(&self.raw, self.frontmatter.end + in_body))
    }

    /// The first line of its file that a compaction cuts off `sent`, the text of one run of it.
    /// Arguments make that longer than the file, so lines are counted and not bytes. None if the
    /// file no longer has that line.
    pub fn cut_line(&self, sent: &str, caps: &SkillCaps) -> Option<usize> {
        if self.forks() {
            return None;
        }
        let lost = lines::skip_blank(sent, caps.cut(sent)?);
        let lead = if sent.starts_with(&TRANSCRIPT.skill_dir_lead) {
            sent.find("\n\n")? + 2
        } else {
            0
        };
        let index = lines::line_at(&sent[lead..], lost.checked_sub(lead)?) - 1;
        let is_same = sent[lead..].lines().nth(index) == self.body().lines().nth(index);
        is_same.then(|| lines::line_at(&self.raw, self.frontmatter.end) + index)
    }

    /// Whether it runs in a subagent, and leaves only its result in the window.
    pub fn forks(&self) -> bool {
        self.frontmatter.text("context").as_deref() == Some("fork")
    }

    /// Whether the client runs shell commands in it, and sends their output in their place.
    pub fn runs_commands(&self) -> bool {
        self.body()
            .split_whitespace()
            .any(|word| word.starts_with("!`") || word == "```!")
    }

    /// The folder of its supporting files, which a lone command file doesn't have.
    pub fn dir(&self) -> Option<&Path> {
        if self.path.ends_with(&NAMES.skill_md) {
            self.path.parent()
        } else {
            None
        }
    }

    /// Gives it the description that its plugin's manifest has for it.
    pub fn describe(&mut self, description: &str) {
        description.clone_into(&mut self.description);
        if self.visibility == UNDESCRIBED {
            self.visibility = Visibility::Described;
        }
    }

    /// The line that precedes the body of a skill and names its folder.
    pub fn lead(&self) -> String {
        let dir = self.dir();
        dir.map(|dir| format!("{}{}\n\n", TRANSCRIPT.skill_dir_lead, paths::native(dir)))
            .unwrap_or_default()
    }

    /// What invoking it adds, before any placeholder is filled.
    pub fn text(&self) -> String {
        self.lead() + self.body()
    }
}

pub(crate) fn read_skill(
    workspace: &Workspace,
    path: &Path,
    name: &str,
    is_command: bool,
    place: SkillPlace,
) -> Option<Skill> {
    let caps = &workspace.spec.loading.listing;
    let raw = workspace.reader.text_within(
        path,
        if is_command {
            caps.command_bytes
        } else {
            caps.skill_bytes
        },
    )?;
    Some(Skill {
        canonical: workspace.reader.canonicalize(path)?,
        ..parse_skill(workspace, path, raw, name, is_command, place)
    })
}

pub(crate) fn inline_command(
    workspace: &Workspace,
    plugin: &Plugin,
    name: &str,
    text: &str,
) -> Skill {
    let manifest = plugin.manifest_path();
    Skill {
        is_inline: true,
        ..parse_skill(
            workspace,
            &manifest,
            text.to_owned(),
            name,
            true,
            SkillPlace::Plugin(plugin),
        )
    }
}

/// A saved workflow, which is listed like a command. Its script runs outside the window, so it has
/// no text.
pub(crate) fn workflow(
    workspace: &Workspace,
    path: &Path,
    name: &str,
    description: &str,
    place: SkillPlace,
    turned_off_by: Option<&'static str>,
) -> Skill {
    let visibility = match turned_off_by {
        Some(by) => Visibility::Hidden { by, off: true },
        None => unlisted(workspace).unwrap_or(Visibility::Described),
    };
    Skill {
        description: description.to_owned(),
        visibility,
        ..parse_skill(workspace, path, String::new(), name, true, place)
    }
}

/// Without the Skill tool, nothing is listed. The user can still type a skill's name.
fn unlisted(workspace: &Workspace) -> Option<Visibility> {
    tools::removed_by(workspace, SKILL_TOOL).map(|by| Visibility::Hidden { by, off: false })
}

fn parse_skill(
    workspace: &Workspace,
    path: &Path,
    raw: String,
    name: &str,
    is_command: bool,
    place: SkillPlace,
) -> Skill {
    let loading = &workspace.spec.loading;
    let frontmatter = warnings::read_frontmatter(workspace, path, &raw);
    let (level, plugin) = match place {
        SkillPlace::Start(level) => (level, None),
        SkillPlace::Nested(_) => (Level::Project, None),
        SkillPlace::Plugin(plugin) => (Level::User, Some(plugin)),
    };
    let full = |name: &str| {
        plugin.map_or_else(
            || name.to_owned(),
            |plugin| format!("{}:{name}", plugin.name),
        )
    };
    let other_name = frontmatter
        .text("name")
        .filter(|other| !is_command && other != name);
    let written = frontmatter.text("description");
    let listed = || {
        Some(frontmatter.strings("when_to_use").join(",")).filter(|when| !when.trim().is_empty())
    };
    let when = frontmatter.text("when_to_use").or_else(listed);
    let chosen = if plugin.is_none() {
        workspace.settings.skill_override(name)
    } else {
        None
    };
    let turned_off_by = workspace
        .settings
        .turned_off_by("skills", level)
        .filter(|_| plugin.is_none());
    let visibility = match chosen {
        _ if let Some(by) = turned_off_by => Visibility::Hidden { by, off: true },
        Some("off") => Visibility::Hidden {
            by: SKILL_OVERRIDES_KEY,
            off: true,
        },
        Some("user-invocable-only") => Visibility::Hidden {
            by: SKILL_OVERRIDES_KEY,
            off: false,
        },
        _ if frontmatter.is_true(BY_HAND) => Visibility::Hidden {
            by: BY_HAND,
            off: false,
        },
        _ if let Some(hidden) = unlisted(workspace) => hidden,
        _ if plugin.is_some() && written.is_none() && when.is_none() => UNDESCRIBED,
        Some("name-only") => Visibility::NameOnly,
        _ => Visibility::Described,
    };
    let description = written
        .unwrap_or_else(|| stand_in(&raw[frontmatter.end..], loading.listing.stand_in_chars));
    let may_wait = matches!(place, SkillPlace::Start(_)) && !is_command;
    let scope = if may_wait {
        Scope::from_frontmatter(&frontmatter, &loading.frontmatter)
    } else {
        None
    };
    warnings::warn_of_braces(workspace, path, scope.as_ref());
    Skill {
        name: full(name),
        other_name: other_name.as_deref().map(full),
        level,
        path: path.to_owned(),
        canonical: path.to_owned(),
        is_command,
        nested_in: if let SkillPlace::Nested(dir) = place {
            Some(dir.to_owned())
        } else {
            None
        },
        is_inline: false,
        plugin_dir: plugin.map(|plugin| plugin.dir.clone()),
        description: [Some(description), when]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" - "),
        scope,
        visibility,
        raw,
        frontmatter,
    }
}

/// Without a description, the body's first line stands in.
fn stand_in(body: &str, max: usize) -> String {
    let line = body
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty());
    let line = line
        .unwrap_or_default()
        .trim_start_matches('#')
        .trim_start();
    if utf16::len(line) > max {
        format!("{}...", utf16::prefix(line, max - "...".len()))
    } else {
        line.to_owned()
    }
}
