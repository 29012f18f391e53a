//! Finds skills and commands: those of the start, and those that reading a file reveals.

pub(crate) mod invocation;
pub(crate) mod listing;
mod skill;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use self::invocation::Mention;
pub(crate) use self::listing::{Listed, Loss};
use self::skill::{BY_HAND, SkillReader};
pub(crate) use self::skill::{Skill, Visibility};
use super::instructions::exclusions;
use super::plugins::Plugin;
use super::{Level, Reason, Rejection, Workspace, plugins};
use crate::spec::{ConfigDir, NAMES};
use crate::text::paths;

/// Skills in the order of the listing, each name once.
#[derive(Clone, Debug, Default)]
pub struct Skills {
    pub all: Vec<Rc<Skill>>,
    pub rejected: Vec<Rejection>,
}

/// What a session has revealed since its start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Revealed {
    /// Folders below the working folder whose skills are listed.
    pub dirs: Vec<PathBuf>,
    /// Names of skills whose `paths` have matched.
    pub names: BTreeSet<String>,
}

impl FromIterator<Skill> for Skills {
    /// Keeps one skill for each file and each name.
    fn from_iter<I: IntoIterator<Item = Skill>>(found: I) -> Self {
        let mut files = HashSet::new();
        // The commands in a manifest all have that as their file.
        let is_new = |skill: &Skill| skill.is_inline || files.insert(skill.canonical.clone());
        let found: Vec<_> = found.into_iter().filter(is_new).map(Rc::new).collect();
        let mut holders = HashMap::new();
        for skill in &found {
            let holder = holders.entry(&skill.name).or_insert(skill);
            if yields(holder, skill) {
                *holder = skill;
            }
        }
        let mut skills = Self::default();
        for skill in &found {
            // A second pass, so that the winner keeps its own place in the order.
            let holder = holders[&skill.name];
            if Rc::ptr_eq(holder, skill) {
                skills.all.push(Rc::clone(skill));
            } else {
                let by = holder.path.clone();
                let rejection = Rejection::new(&skill.path, Reason::Shadowed { by }, None);
                skills.rejected.push(rejection);
            }
        }
        skills
    }
}

/// Whether `newcomer` takes a name from its `holder`. The first holder keeps it, unless the model
/// isn't told of that one at the start: because it waits for `paths`, or because only the user may
/// invoke it and the newcomer is listed.
fn yields(holder: &Skill, newcomer: &Skill) -> bool {
    let is_listed = newcomer.visibility != BY_HAND && newcomer.scope.is_none();
    holder.scope.is_some() || (holder.visibility == BY_HAND && is_listed)
}

impl Workspace {
    /// Every skill that the client finds at the start, with those that are hidden or wait for a
    /// match.
    pub fn skills(&self) -> &Skills {
        self.parsed.skills.get_or_init(|| {
            // The order is that of the listing, and decides who keeps a name.
            let mut skills = Vec::new();
            for (dir, level) in self.all_dirs(ConfigDir::Skills) {
                skills.extend(SkillReader::new(self, level).skills_in(&dir));
            }
            let mut commands = Vec::new();
            for (dir, level) in self.all_dirs(ConfigDir::Commands) {
                commands.extend(SkillReader::new(self, level).commands_in(&dir));
            }
            commands.sort_by_cached_key(|command| command.name.to_lowercase());
            skills.extend(commands);
            skills.extend(self.workflows());
            let plugins = plugins::enabled(self);
            skills.extend(plugins.iter().flat_map(|it| self.plugin_commands(it)));
            skills.extend(plugins.iter().flat_map(|it| self.plugin_skills(it)));
            skills.into_iter().collect()
        })
    }

    /// The commands and skills of a plugin, whether it is enabled or not.
    pub fn skills_of_plugin(&self, plugin: &Plugin) -> Vec<Skill> {
        [self.plugin_commands(plugin), self.plugin_skills(plugin)].concat()
    }

    /// The skills and commands that the client would find if the repository did not end first.
    pub(crate) fn skills_above_repository(&self) -> Vec<Skill> {
        let reader = SkillReader::new(self, Level::Project);
        let skills = self.dirs_above_repository(ConfigDir::Skills);
        let commands = self.dirs_above_repository(ConfigDir::Commands);
        let skills = skills.iter().flat_map(|dir| reader.skills_in(dir));
        let commands = commands.iter().flat_map(|dir| reader.commands_in(dir));
        skills.chain(commands).collect()
    }

    /// The file at `path`, read as a skill whether or not the client would find it.
    pub fn skill_at(&self, path: &Path) -> Option<Skill> {
        SkillReader::new(self, Level::Project).read(path, "", false)
    }

    /// The skills that a session can use once it has revealed this much.
    pub fn skills_given(&self, revealed: &Revealed) -> Vec<Rc<Skill>> {
        let mut skills = self.skills().all.clone();
        skills.retain(|skill| skill.scope.is_none() || revealed.names.contains(&skill.name));
        let mut files: HashSet<_> = skills.iter().map(|skill| skill.canonical.clone()).collect();
        let nested = revealed.dirs.iter().flat_map(|dir| self.nested_skills(dir));
        // A link may give a skill of the start a second place.
        let nested = Vec::from_iter(nested.filter(|skill| files.insert(skill.canonical.clone())));

        // A nested skill whose name another has, even a nested or bundled one, is named after its
        // folder too.
        let mut claims = HashMap::<String, usize>::new();
        let bundled = self.spec.loading.listing.bundled.iter();
        let on_disk = skills.iter().map(Rc::as_ref).chain(&nested);
        for name in bundled.map(|it| &it.0).chain(on_disk.map(|it| &it.name)) {
            *claims.entry(name.clone()).or_default() += 1;
        }
        for mut skill in nested {
            if let Some(dir) = skill.nested_in.as_ref().filter(|_| claims[&skill.name] > 1) {
                let place = dir.strip_prefix(&self.project.cwd).unwrap_or(dir);
                skill.name = format!("{}:{}", paths::joined(place, "/"), skill.name);
            }
            skills.push(Rc::new(skill));
        }
        skills
    }

    /// The skills of a folder below the working folder.
    pub fn nested_skills(&self, dir: &Path) -> Vec<Skill> {
        let mut reader = SkillReader::new(self, Level::Project);
        reader.nested_in = Some(dir);
        reader.skills_in(&ConfigDir::Skills.of_project(dir))
    }

    /// Adds what reading `path` reveals.
    pub fn reveal(&self, path: &Path, revealed: &mut Revealed) {
        let Ok(relative) = path.strip_prefix(&self.project.cwd) else {
            return;
        };
        for skill in &self.skills().all {
            if skill.scope.iter().any(|it| it.matching(relative).is_some()) {
                revealed.names.insert(skill.name.clone());
            }
        }
        for dir in self.project.dirs_down_to(path) {
            if !revealed.dirs.iter().any(|known| known == dir)
                && self.reader.is_dir(&ConfigDir::Skills.of_project(dir))
                && !exclusions::git_ignores(self, dir)
            {
                revealed.dirs.push(dir.to_owned());
            }
        }
    }

    /// The user's, the project's and the plugins' saved workflows, by name.
    fn workflows(&self) -> Vec<Skill> {
        let mut found = Vec::new();
        for (dir, level) in self.own_dirs(ConfigDir::Workflows) {
            found.extend(SkillReader::new(self, level).workflows_in(&dir));
        }
        for plugin in plugins::enabled(self) {
            let dir = plugin.dir.join(ConfigDir::Workflows.name());
            found.extend(SkillReader::of_plugin(self, plugin).workflows_in(&dir));
        }
        found.sort_by_cached_key(|workflow| workflow.name.to_lowercase());
        found
    }

    /// A manifest gives places to look in, or else each command by name, with its file or its text.
    fn plugin_commands(&self, plugin: &Plugin) -> Vec<Skill> {
        let reader = SkillReader::of_plugin(self, plugin);
        let Some(named) = plugin.manifest["commands"].as_object() else {
            let places = plugin.named_or_usual(ConfigDir::Commands).into_iter();
            return places.flat_map(|it| reader.commands_in(&it)).collect();
        };
        let commands = named.iter().filter_map(|(name, entry)| {
            let mut command = if let Some(source) = entry["source"].as_str() {
                reader.read(&plugin.path(source)?, name, true)?
            } else {
                let text = entry["content"].as_str()?.to_owned();
                reader.parse(&plugins::manifest_in(&plugin.dir), text, name, true)
            };
            command.is_inline = !entry["source"].is_string();
            if let Some(description) = entry["description"].as_str() {
                command.describe(description);
            }
            Some(command)
        });
        commands.collect()
    }

    fn plugin_skills(&self, plugin: &Plugin) -> Vec<Skill> {
        let reader = SkillReader::of_plugin(self, plugin);
        let mut skills = Vec::new();
        if !plugin.has_only_named_skills {
            skills = reader.skills_in(&plugin.dir.join(ConfigDir::Skills.name()));
        }
        // A manifest may name a skill's own folder, or one that holds several.
        for dir in plugin.named(ConfigDir::Skills) {
            match reader.skill_of(&dir) {
                Some(skill) => skills.push(skill),
                None => skills.extend(reader.skills_in(&dir)),
            }
        }
        // A plugin with no other skill may itself be one.
        if skills.is_empty() {
            skills.extend(reader.skill_of(&plugin.dir));
        }
        skills
    }
}

impl SkillReader<'_> {
    /// The skills one level below `dir`.
    fn skills_in(self, dir: &Path) -> Vec<Skill> {
        let dirs = self.workspace.reader.children(dir);
        dirs.iter().filter_map(|own| self.skill_of(own)).collect()
    }

    fn skill_of(self, dir: &Path) -> Option<Skill> {
        let name = dir.file_name()?.to_string_lossy();
        self.read(&dir.join(&NAMES.skill_md), &name, false)
    }

    fn workflows_in(self, dir: &Path) -> Vec<Skill> {
        let mut scripts = self.workspace.reader.children(dir);
        scripts.retain(|path| path.extension().is_some_and(|it| it == "js"));
        scripts.iter().filter_map(|it| self.workflow(it)).collect()
    }

    /// The commands at any depth below a folder, or the one that a file is.
    fn commands_in(self, place: &Path) -> Vec<Skill> {
        let is_dir = self.workspace.reader.is_dir(place);
        let base = place.parent().filter(|_| !is_dir).unwrap_or(place);
        let paths = self.workspace.markdown_in(place);
        // A folder with a SKILL.md is one command, and its other files are none.
        let skill_files = paths.iter().filter(|path| path.ends_with(&NAMES.skill_md));
        let whole: HashSet<_> = skill_files.filter_map(|path| path.parent()).collect();
        let commands = paths.iter().filter_map(|path| {
            let dir = path.parent()?;
            let named = if dir != base && whole.contains(dir) {
                path.ends_with(&NAMES.skill_md).then(|| dir.to_owned())?
            } else {
                path.with_extension("")
            };
            let name = paths::joined(named.strip_prefix(base).ok()?, ":");
            self.read(path, &name, true)
        });
        commands.collect()
    }
}
