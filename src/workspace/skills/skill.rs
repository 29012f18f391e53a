//! One skill, command or saved workflow, as the client reads it: its entry in the listing, and the
//! text that invoking it adds.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::spec::NAMES;
use crate::spec::survival::SkillCaps;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::{lines, paths, utf16};
use crate::workspace::plugins::Plugin;
use crate::workspace::settings::WORKFLOWS_KEY;
use crate::workspace::tools::SKILL_TOOL;
use crate::workspace::{
    Frontmatter, Level, SKILL_OVERRIDES_KEY, Scope, Workspace, tools, warnings,
};

pub(super) const BY_HAND: Visibility = Visibility::unlisted(BY_HAND_KEY);
const BY_HAND_KEY: &str = "disable-model-invocation";
const UNDESCRIBED: Visibility = Visibility::unlisted("description");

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
    /// It is listed with its description.
    Described,
    /// `skillOverrides` keeps its description out.
    NameOnly,
    /// It is not listed, because of this key. The user can still type its name, unless it is `off`.
    Hidden { by: &'static str, off: bool },
}

impl Visibility {
    const fn unlisted(by: &'static str) -> Self {
        Self::Hidden { by, off: false }
    }

    fn off(by: &'static str) -> Self {
        Self::Hidden { by, off: true }
    }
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
        // The cap counts the line that names its folder too, which is not in the file.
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
        let mut words = self.body().split_whitespace();
        words.any(|word| word.starts_with("!`") || word == "```!")
    }

    /// The folder of its supporting files, which a lone command file doesn't have.
    pub fn dir(&self) -> Option<&Path> {
        let is_whole = self.path.ends_with(&NAMES.skill_md);
        self.path.parent().filter(|_| is_whole)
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

/// Makes skills of what it finds in one place.
#[derive(Clone, Copy)]
pub(super) struct SkillReader<'r> {
    pub workspace: &'r Workspace,
    pub level: Level,
    /// The folder below the working folder that the place is in.
    pub nested_in: Option<&'r Path>,
    pub plugin: Option<&'r Plugin>,
}

impl<'r> SkillReader<'r> {
    pub(super) fn new(workspace: &'r Workspace, level: Level) -> Self {
        Self {
            workspace,
            level,
            nested_in: None,
            plugin: None,
        }
    }

    pub(super) fn of_plugin(workspace: &'r Workspace, plugin: &'r Plugin) -> Self {
        Self {
            plugin: Some(plugin),
            ..Self::new(workspace, Level::User)
        }
    }

    pub(super) fn read(self, path: &Path, name: &str, is_command: bool) -> Option<Skill> {
        let Workspace { reader, spec, .. } = self.workspace;
        let caps = &spec.loading.listing;
        let max_bytes = if is_command {
            caps.command_bytes
        } else {
            caps.skill_bytes
        };
        let mut skill = self.parse(path, reader.text_within(path, max_bytes)?, name, is_command);
        skill.canonical = reader.canonicalize(path)?;
        Some(skill)
    }

    /// A saved workflow, which is listed like a command, by its `meta`. Its script runs outside the
    /// window, so it has no text.
    pub(super) fn workflow(self, path: &Path) -> Option<Skill> {
        let Workspace {
            reader, settings, ..
        } = self.workspace;
        let script = reader.text_within(path, self.workspace.spec.loading.listing.command_bytes)?;
        let (_, meta) = script.split_once("export const meta")?;
        let mut workflow = self.parse(path, String::new(), &member(meta, "name")?, true);
        workflow.description =
            with_occasion(member(meta, "description")?, member(meta, "whenToUse"));
        let by_key = settings.workflows_disabled().then_some(WORKFLOWS_KEY);
        let off = settings.all_turned_off_by().or(by_key).map(Visibility::off);
        workflow.visibility = off.or(self.without_tool()).unwrap_or(Visibility::Described);
        Some(workflow)
    }

    pub(super) fn parse(self, path: &Path, raw: String, name: &str, is_command: bool) -> Skill {
        let loading = &self.workspace.spec.loading;
        let frontmatter = warnings::read_frontmatter(self.workspace, path, &raw);
        let prefix = self.plugin.map(|plugin| format!("{}:", plugin.name));
        let prefix = prefix.unwrap_or_default();
        let other_name = frontmatter.text("name");
        // A command goes by its file alone.
        let other_name = other_name.filter(|other| !is_command && other != name);

        let written = frontmatter.text("description");
        let listed = frontmatter.strings("when_to_use").join(",");
        let listed = Some(listed).filter(|when| !when.trim().is_empty());
        let when = frontmatter.text("when_to_use").or(listed);
        let visibility = self.visibility(name, &frontmatter, written.is_some() || when.is_some());
        let description = written
            .unwrap_or_else(|| stand_in(&raw[frontmatter.end..], loading.listing.stand_in_chars));

        // The client ignores the `paths` of any other.
        let may_wait = !is_command && self.plugin.is_none() && self.nested_in.is_none();
        let scope = may_wait.then(|| Scope::from_frontmatter(&frontmatter, &loading.frontmatter));
        let scope = scope.flatten();
        warnings::warn_of_braces(self.workspace, path, scope.as_ref());
        Skill {
            name: format!("{prefix}{name}"),
            other_name: other_name.map(|other| prefix + &other),
            level: self.level,
            path: path.to_owned(),
            canonical: path.to_owned(),
            is_command,
            nested_in: self.nested_in.map(Path::to_owned),
            is_inline: false,
            plugin_dir: self.plugin.map(|plugin| plugin.dir.clone()),
            description: with_occasion(description, when),
            scope,
            visibility,
            raw,
            frontmatter,
        }
    }

    fn visibility(self, name: &str, keys: &Frontmatter, is_described: bool) -> Visibility {
        // The settings that hide a skill don't reach into a plugin.
        let settings = self.plugin.is_none().then_some(&self.workspace.settings);
        if let Some(by) = settings.and_then(|it| it.turned_off_by("skills", self.level)) {
            return Visibility::off(by);
        }
        match settings.and_then(|settings| settings.skill_override(name)) {
            Some("off") => Visibility::off(SKILL_OVERRIDES_KEY),
            Some("user-invocable-only") => Visibility::unlisted(SKILL_OVERRIDES_KEY),
            _ if keys.is_true(BY_HAND_KEY) => BY_HAND,
            _ if let Some(hidden) = self.without_tool() => hidden,
            // In a plugin, no first line stands in for a description.
            _ if self.plugin.is_some() && !is_described => UNDESCRIBED,
            Some("name-only") => Visibility::NameOnly,
            _ => Visibility::Described,
        }
    }

    /// Without the Skill tool, nothing is listed. The user can still type a skill's name.
    fn without_tool(self) -> Option<Visibility> {
        tools::removed_by(self.workspace, SKILL_TOOL).map(Visibility::unlisted)
    }
}

fn with_occasion(description: String, when: Option<String>) -> String {
    let when = when.map(|when| format!(" - {when}"));
    description + &when.unwrap_or_default()
}

/// Without a description, the body's first line stands in.
fn stand_in(body: &str, max: usize) -> String {
    let first = body.trim_start_matches('\u{feff}').trim().lines().next();
    let line = first.unwrap_or_default().trim_start_matches('#').trim();
    if utf16::len(line) > max {
        format!("{}...", utf16::prefix(line, max - "...".len()))
    } else {
        line.to_owned()
    }
}

/// The string under `key` in the object that `source` starts with. `meta` is a literal, so no
/// script has to run.
fn member(source: &str, key: &str) -> Option<String> {
    // Comments and strings are tokens too, so that no brace within them counts.
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            r#"(?s)//[^\n]*|/\*.*?\*/|[{}]|(?:["']?(?<key>\w+)["']?\s*:\s*)?"#,
            r#"(?<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"#,
        );
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut depth = 0;
    for token in TOKEN.captures_iter(source) {
        match &token[0] {
            "{" => depth += 1,
            "}" if depth <= 1 => break,
            "}" => depth -= 1,
            _ if depth == 1 && token.name("key").is_some_and(|own| own.as_str() == key) => {
                let quoted = &token["text"];
                let text = &quoted[1..quoted.len() - 1];
                return Some(text.replace("\\n", "\n").replace('\\', ""));
            }
            _ => {}
        }
    }
    None
}
