//! Finds skills and commands: those of the start, and those that reading a file reveals.

pub(crate) mod invocation;
pub(crate) mod listing;
mod skill;
mod workflows;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use self::invocation::Mention;
pub(crate) use self::listing::{Listed, Loss};
use self::skill::{BY_HAND, SkillPlace, inline_command, read_skill};
pub(crate) use self::skill::{Skill, Visibility};
use super::instructions::exclusions;
use super::plugins::Plugin;
use super::{Level, Reason, Rejection, Workspace, dirs, plugins};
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
        let is_new = |skill: &Skill| skill.is_inline || files.insert(skill.canonical.clone());
        let found: Vec<_> = found.into_iter().filter(is_new).map(Rc::new).collect();
        let mut holders = HashMap::new();
        for skill in &found {
            let holder = holders.entry(&skill.name).or_insert(skill);
            if yields(holder, skill) {
                *holder = skill;
            }
        }
        let mut skills = Self {
            all: Vec::new(),
            rejected: Vec::new(),
        };
        for skill in &found {
            let holder = holders[&skill.name];
            if Rc::ptr_eq(holder, skill) {
                skills.all.push(Rc::clone(skill));
            } else {
                let reason = Reason::Shadowed {
                    by: holder.path.clone(),
                };
                skills.rejected.push(Rejection {
                    path: skill.path.clone(),
                    reason,
                    import: None,
                });
            }
        }
        skills
    }
}

/// Whether `newcomer` takes a name from its `holder`. The first holder keeps it, unless the model
/// isn't told of that one at the start: because it waits for `paths`, or because only the user may
/// invoke it and the newcomer is listed.
fn yields(holder: &Skill, newcomer: &Skill) -> bool {
    let is_by_hand =
        |skill: &Skill| matches!(skill.visibility, Visibility::Hidden { by: BY_HAND, .. });
    holder.scope.is_some()
        || (is_by_hand(holder) && !is_by_hand(newcomer) && newcomer.scope.is_none())
}

impl Workspace {
    /// Every skill that the client finds at the start, with those that are hidden or wait for a
    /// match.
    pub fn skills(&self) -> &Skills {
        self.parsed.skills.get_or_init(|| {
            let places = |kind| {
                [dirs::personal, dirs::project, dirs::added]
                    .map(|find| find(self, kind))
                    .concat()
            };
            let mut found = Vec::new();
            for (dir, level) in places(ConfigDir::Skills) {
                found.extend(self.skills_in(&dir, SkillPlace::Start(level)));
            }
            let mut commands = Vec::new();
            for (dir, level) in places(ConfigDir::Commands) {
                commands.extend(self.commands_in(&dir, SkillPlace::Start(level)));
            }
            commands.sort_by_cached_key(|command| command.name.to_lowercase());
            found.extend(commands);
            found.extend(workflows::saved(self));
            let plugins = plugins::enabled(self);
            found.extend(
                plugins
                    .iter()
                    .flat_map(|plugin| self.plugin_commands(plugin)),
            );
            found.extend(plugins.iter().flat_map(|plugin| self.plugin_skills(plugin)));
            found.into_iter().collect()
        })
    }

    /// The commands and skills of a plugin, whether it is enabled or not.
    pub fn skills_of_plugin(&self, plugin: &Plugin) -> Vec<Skill> {
        [self.plugin_commands(plugin), self.plugin_skills(plugin)].concat()
    }

    /// The skills and commands that the client would find if the repository did not end first.
    pub(crate) fn skills_above_repository(&self) -> Vec<Skill> {
        let from = SkillPlace::Start(Level::Project);
        let skills = dirs::above_repository(self, ConfigDir::Skills).into_iter();
        let commands = dirs::above_repository(self, ConfigDir::Commands).into_iter();
        skills
            .flat_map(|dir| self.skills_in(&dir, from))
            .chain(commands.flat_map(|dir| self.commands_in(&dir, from)))
            .collect()
    }

    /// The file at `path`, read as a skill whether or not the client would find it.
    pub fn skill_at(&self, path: &Path) -> Option<Skill> {
        read_skill(self, path, "", false, SkillPlace::Start(Level::Project))
    }

    /// The skills that a session can use once it has revealed this much.
    pub fn skills_given(&self, revealed: &Revealed) -> Vec<Rc<Skill>> {
        let mut skills = self.skills().all.clone();
        skills.retain(|skill| skill.scope.is_none() || revealed.names.contains(&skill.name));
        let mut files: HashSet<_> = skills.iter().map(|skill| skill.canonical.clone()).collect();
        let nested = revealed.dirs.iter().flat_map(|dir| {
            self.nested_skills(dir)
                .into_iter()
                .map(move |skill| (dir, skill))
        });
        let nested: Vec<_> = nested
            .filter(|(_, skill)| files.insert(skill.canonical.clone()))
            .collect();

        // A nested skill whose name another has, even a nested or bundled one, is named after its
        // folder too.
        let mut claims: HashMap<String, usize> = HashMap::new();
        let bundled = self
            .spec
            .loading
            .listing
            .bundled
            .iter()
            .map(|(name, _)| name);
        let on_disk = skills
            .iter()
            .map(|skill| &skill.name)
            .chain(nested.iter().map(|(_, skill)| &skill.name));
        bundled
            .chain(on_disk)
            .for_each(|name| *claims.entry(name.clone()).or_default() += 1);
        for (dir, mut skill) in nested {
            if claims[&skill.name] > 1 {
                let place = dir.strip_prefix(&self.project.cwd).unwrap_or(dir);
                skill.name = format!("{}:{}", paths::joined(place, "/"), skill.name);
            }
            skills.push(Rc::new(skill));
        }
        skills
    }

    /// The skills of a folder below the working folder.
    pub fn nested_skills(&self, dir: &Path) -> Vec<Skill> {
        self.skills_in(&ConfigDir::Skills.of_project(dir), SkillPlace::Nested(dir))
    }

    /// Adds what reading `path` reveals.
    pub fn reveal(&self, path: &Path, revealed: &mut Revealed) {
        let Ok(relative) = path.strip_prefix(&self.project.cwd) else {
            return;
        };
        let matches = |skill: &&Rc<Skill>| {
            skill
                .scope
                .as_ref()
                .is_some_and(|scope| scope.matching(relative).is_some())
        };
        revealed.names.extend(
            self.skills()
                .all
                .iter()
                .filter(matches)
                .map(|skill| skill.name.clone()),
        );
        for dir in self.project.dirs_down_to(path) {
            let is_new = !revealed.dirs.iter().any(|known| known == dir);
            if is_new
                && self.reader.is_dir(&ConfigDir::Skills.of_project(dir))
                && !exclusions::git_ignores(self, dir)
            {
                revealed.dirs.push(dir.to_owned());
            }
        }
    }

    /// The skills one level below `dir`.
    fn skills_in(&self, dir: &Path, from: SkillPlace) -> Vec<Skill> {
        self.reader
            .children(dir)
            .iter()
            .filter_map(|own| self.skill_of(own, from))
            .collect()
    }

    fn skill_of(&self, dir: &Path, from: SkillPlace) -> Option<Skill> {
        read_skill(
            self,
            &dir.join(&NAMES.skill_md),
            &dir.file_name()?.to_string_lossy(),
            false,
            from,
        )
    }

    /// The commands at any depth below a folder, or the one that a file is. A folder with a
    /// SKILL.md is one command.
    fn commands_in(&self, place: &Path, from: SkillPlace) -> Vec<Skill> {
        let base = if self.reader.is_dir(place) {
            place
        } else {
            place.parent().unwrap_or(place)
        };
        let paths = self
            .reader
            .markdown_outside(place, &self.spec.loading.unsearched_dirs);
        let whole: HashSet<_> = paths
            .iter()
            .filter(|path| path.ends_with(&NAMES.skill_md))
            .map(|path| path.parent())
            .collect();
        let commands = paths.iter().filter_map(|path| {
            let named = match path
                .parent()
                .filter(|dir| *dir != base && whole.contains(&Some(dir)))
            {
                Some(dir) => path.ends_with(&NAMES.skill_md).then(|| dir.to_owned())?,
                None => path.with_extension(""),
            };
            read_skill(
                self,
                path,
                &paths::joined(named.strip_prefix(base).ok()?, ":"),
                true,
                from,
            )
        });
        commands.collect()
    }

    /// A manifest gives places to look in, or else each command by name, with its file or its text.
    fn plugin_commands(&self, plugin: &Plugin) -> Vec<Skill> {
        let from = SkillPlace::Plugin(plugin);
        let Some(named) = plugin.manifest["commands"].as_object() else {
            return plugin
                .named_or_usual(ConfigDir::Commands)
                .iter()
                .flat_map(|place| self.commands_in(place, from))
                .collect();
        };
        let commands = named.iter().filter_map(|(name, entry)| {
            let mut command = match entry["source"].as_str() {
                Some(source) => read_skill(self, &plugin.path(source)?, name, true, from)?,
                None => inline_command(self, plugin, name, entry["content"].as_str()?),
            };
            if let Some(description) = entry["description"].as_str() {
                command.describe(description);
            }
            Some(command)
        });
        commands.collect()
    }

    /// A manifest may name a skill's own folder, and a plugin with no other skill may itself be
    /// one.
    fn plugin_skills(&self, plugin: &Plugin) -> Vec<Skill> {
        let from = SkillPlace::Plugin(plugin);
        let mut skills = Vec::new();
        if !plugin.has_only_named_skills {
            skills = self.skills_in(&plugin.dir.join(ConfigDir::Skills.name()), from);
        }
        for dir in plugin.named(ConfigDir::Skills) {
            skills.extend(
                self.skill_of(&dir, from)
                    .map_or_else(|| self.skills_in(&dir, from), |one| vec![one]),
            );
        }
        if skills.is_empty() {
            skills.extend(self.skill_of(&plugin.dir, from));
        }
        skills
    }
}
