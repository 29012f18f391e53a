//! Finds skills and commands: those of the start, and those that reading a file reveals.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::plugins::Plugin;
use super::skill::{BY_HAND, Origin};
use super::{Reason, Rejection, Shown, Skill, Workspace};
use crate::rules::loading::NAMES;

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
    pub folders: Vec<PathBuf>,
    /// Names of skills whose `paths` have matched.
    pub names: BTreeSet<String>,
}

impl FromIterator<Skill> for Skills {
    /// Keeps one skill for each file and each name.
    fn from_iter<I: IntoIterator<Item = Skill>>(found: I) -> Self {
        let mut files = HashSet::new();
        let is_new = |skill: &Skill| skill.is_inline || files.insert(skill.real.clone());
        let found: Vec<_> = found.into_iter().filter(is_new).map(Rc::new).collect();
        let mut holders = HashMap::new();
        for skill in &found {
            let holder = holders.entry(&skill.name).or_insert(skill);
            if yields(holder, skill) {
                *holder = skill;
            }
        }
        let (all, shadowed): (Vec<_>, Vec<_>) =
            found.iter().cloned().partition(|skill| Rc::ptr_eq(holders[&skill.name], skill));
        let rejection = |skill: &Rc<Skill>| {
            let reason = Reason::Shadowed { by: holders[&skill.name].path.clone() };
            Rejection { path: skill.path.clone(), reason, import: None }
        };
        Self { all, rejected: shadowed.iter().map(rejection).collect() }
    }
}

/// The first holder of a name keeps it, unless the model isn't told of that one at the start.
fn yields(holder: &Skill, newcomer: &Skill) -> bool {
    let is_by_hand = |skill: &Skill| matches!(skill.shown, Shown::Hidden { by: BY_HAND, .. });
    holder.scope.is_some() || (is_by_hand(holder) && !is_by_hand(newcomer) && newcomer.scope.is_none())
}

impl Workspace {
    /// Every skill that the client finds at the start, with those that are hidden or wait for a match.
    pub fn skills(&self) -> &Skills {
        self.skills.get_or_init(|| {
            let places =
                |name| self.personal_places(name).chain(self.project_places(name)).chain(self.added_places(name));
            let skills = places("skills").flat_map(|(place, level)| self.skills_in(&place, Origin::Start(level)));
            let commands = places("commands").flat_map(|(place, level)| self.commands_in(&place, Origin::Start(level)));
            let mut commands: Vec<_> = commands.collect();
            commands.sort_by_cached_key(|command| command.name.to_lowercase());
            let plugin_commands = self.plugins().iter().flat_map(|plugin| self.plugin_commands(plugin));
            let plugin_skills = self.plugins().iter().flat_map(|plugin| self.plugin_skills(plugin));
            skills.chain(commands).chain(plugin_commands).chain(plugin_skills).collect()
        })
    }

    /// The skills that a session can use once it has revealed this much.
    pub fn skills_given(&self, revealed: &Revealed) -> Vec<Rc<Skill>> {
        let mut skills = self.skills().all.clone();
        skills.retain(|skill| skill.scope.is_none() || revealed.names.contains(&skill.name));
        let mut files: HashSet<_> = skills.iter().map(|skill| skill.real.clone()).collect();
        let nested = revealed
            .folders
            .iter()
            .flat_map(|folder| self.nested_skills(folder).into_iter().map(move |skill| (folder, skill)));
        let nested: Vec<_> = nested.filter(|(_, skill)| files.insert(skill.real.clone())).collect();

        // A nested skill whose name another has, even a nested or bundled one, is named after its folder too.
        let mut claims: HashMap<String, usize> = HashMap::new();
        let bundled = self.rules.loading.listing.bundled.iter().map(|(name, _)| name);
        let on_disk = skills.iter().map(|skill| &skill.name).chain(nested.iter().map(|(_, skill)| &skill.name));
        bundled.chain(on_disk).for_each(|name| *claims.entry(name.clone()).or_default() += 1);
        for (folder, mut skill) in nested {
            if claims[&skill.name] > 1 {
                let place = folder.strip_prefix(&self.project.cwd).unwrap_or(folder);
                skill.name = format!("{}:{}", joined(place, "/"), skill.name);
            }
            skills.push(Rc::new(skill));
        }
        skills
    }

    /// The skills of a folder below the working folder.
    pub fn nested_skills(&self, folder: &Path) -> Vec<Skill> {
        self.skills_in(&folder.join(".claude/skills"), Origin::Nested)
    }

    /// Adds what reading `path` reveals.
    pub fn reveal(&self, path: &Path, revealed: &mut Revealed) {
        let Ok(relative) = path.strip_prefix(&self.project.cwd) else { return };
        let matches = |skill: &&Rc<Skill>| skill.scope.as_ref().is_some_and(|scope| scope.matching(relative).is_some());
        revealed.names.extend(self.skills().all.iter().filter(matches).map(|skill| skill.name.clone()));
        for folder in self.project.folders_down_to(path) {
            let is_new = !revealed.folders.iter().any(|known| known == folder);
            if is_new && self.reader.is_folder(&folder.join(".claude/skills")) && !self.git_ignores(folder) {
                revealed.folders.push(folder.to_owned());
            }
        }
    }

    /// The skills one level below `folder`.
    fn skills_in(&self, folder: &Path, origin: Origin) -> Vec<Skill> {
        self.reader.children(folder).iter().filter_map(|own| self.skill_of(own, origin)).collect()
    }

    fn skill_of(&self, folder: &Path, origin: Origin) -> Option<Skill> {
        self.read_skill(&folder.join(&NAMES.skill), &folder.file_name()?.to_string_lossy(), false, origin)
    }

    /// The commands at any depth below a folder, or the one that a file is. A folder with a SKILL.md is one command.
    fn commands_in(&self, place: &Path, origin: Origin) -> Vec<Skill> {
        let base = if self.reader.is_folder(place) { place } else { place.parent().unwrap_or(place) };
        let paths = self.reader.markdown_below(place);
        let whole: HashSet<_> =
            paths.iter().filter(|path| path.ends_with(&NAMES.skill)).map(|path| path.parent()).collect();
        let read = |path: &PathBuf| {
            let named = match path.parent().filter(|folder| *folder != base && whole.contains(&Some(folder))) {
                Some(folder) => path.ends_with(&NAMES.skill).then(|| folder.to_owned())?,
                None => path.with_extension(""),
            };
            self.read_skill(path, &joined(named.strip_prefix(base).ok()?, ":"), true, origin)
        };
        paths.iter().filter_map(read).collect()
    }

    /// A manifest gives places to look in, or else each command by name, with its file or its text.
    fn plugin_commands(&self, plugin: &Plugin) -> Vec<Skill> {
        let origin = Origin::Plugin(plugin);
        let Some(named) = plugin.manifest["commands"].as_object() else {
            return plugin
                .named_or_usual("commands")
                .iter()
                .flat_map(|place| self.commands_in(place, origin))
                .collect();
        };
        let commands = named.iter().filter_map(|(name, entry)| {
            let mut command = match entry["source"].as_str() {
                Some(source) => self.read_skill(&plugin.path(source)?, name, true, origin)?,
                None => self.inline_command(plugin, name, entry["content"].as_str()?),
            };
            if let Some(description) = entry["description"].as_str() {
                command.describe(description);
            }
            Some(command)
        });
        commands.collect()
    }

    /// A manifest may name a skill's own folder, and a plugin with no other skill may itself be one.
    fn plugin_skills(&self, plugin: &Plugin) -> Vec<Skill> {
        let origin = Origin::Plugin(plugin);
        let mut skills = self.skills_in(&plugin.folder.join("skills"), origin);
        for folder in plugin.named("skills") {
            skills.extend(
                self.skill_of(&folder, origin).map_or_else(|| self.skills_in(&folder, origin), |one| vec![one]),
            );
        }
        if skills.is_empty() {
            skills.extend(self.skill_of(&plugin.folder, origin));
        }
        skills
    }
}

/// A path's names with `separator` between them.
pub fn joined(path: &Path, separator: &str) -> String {
    path.iter().map(|step| step.to_string_lossy()).collect::<Vec<_>>().join(separator)
}
