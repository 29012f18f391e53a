//! Finds skills and commands: those of the start, and those that reading a file reveals.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::skill::Origin;
use super::{Level, Reason, Rejection, Skill, Workspace};

/// Skills in the order of the listing, each name once.
#[derive(Clone, Debug, Default)]
pub struct Skills {
    pub all: Vec<Rc<Skill>>,
    pub rejected: Vec<Rejection>,
}

/// What a session has revealed since its start.
#[derive(Clone, Debug, Default)]
pub struct Revealed {
    /// Folders below the working folder whose skills are listed.
    pub folders: Vec<PathBuf>,
    /// Names of skills whose `paths` have matched.
    pub names: BTreeSet<String>,
}

impl Skills {
    fn add(&mut self, skill: Skill) {
        match self.all.iter().find(|holder| holder.name == skill.name || holder.real == skill.real) {
            Some(holder) if holder.real == skill.real => {}
            Some(holder) => {
                let reason = Reason::Shadowed { by: holder.path.clone() };
                self.rejected.push(Rejection { path: skill.path, reason, import: None });
            }
            None => self.all.push(Rc::new(skill)),
        }
    }
}

impl Workspace {
    /// Every skill that the client finds at the start, with those that are hidden or wait for a match.
    pub fn skills(&self) -> &Skills {
        self.skills.get_or_init(|| {
            let added = self.project.added.iter().map(|folder| (folder.join(".claude"), Level::Project));
            let homes: Vec<_> = self.personal_homes().chain(self.project_homes()).chain(added).collect();
            let skills =
                homes.iter().flat_map(|(home, level)| self.skills_in(&home.join("skills"), Origin::Start(*level)));
            let commands =
                homes.iter().flat_map(|(home, level)| self.commands_in(&home.join("commands"), Origin::Start(*level)));
            let mut commands: Vec<_> = commands.collect();
            commands.sort_by_cached_key(|command| command.name.to_lowercase());
            let plugin_commands = self.plugins().iter().flat_map(|plugin| {
                let places = plugin.named_or_usual("commands").into_iter();
                places.flat_map(|place| self.commands_in(&place, Origin::Plugin(&plugin.name)))
            });
            let plugin_skills = self.plugins().iter().flat_map(|plugin| {
                let folders = [plugin.folder.join("skills")].into_iter().chain(plugin.named("skills"));
                folders.flat_map(|folder| self.skills_in(&folder, Origin::Plugin(&plugin.name)))
            });
            let mut found = Skills::default();
            skills.chain(commands).chain(plugin_commands).chain(plugin_skills).for_each(|skill| found.add(skill));
            found
        })
    }

    /// The skills that a session can use once it has revealed this much.
    pub fn skills_given(&self, revealed: &Revealed) -> Vec<Rc<Skill>> {
        let mut found = self.skills().clone();
        found.all.retain(|skill| skill.scope.is_none() || revealed.names.contains(&skill.name));
        for folder in &revealed.folders {
            for mut skill in self.nested_skills(folder) {
                if found.all.iter().any(|holder| holder.name == skill.name) {
                    let place = folder.strip_prefix(&self.project.cwd).unwrap_or(folder);
                    skill.name = format!("{}:{}", joined(place, "/"), skill.name);
                }
                found.add(skill);
            }
        }
        found.all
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

    /// The skills one level below `folder`. A plugin may also name a skill's own folder.
    fn skills_in(&self, folder: &Path, origin: Origin) -> Vec<Skill> {
        let is_one = matches!(origin, Origin::Plugin(_)) && self.reader.entry(&folder.join("SKILL.md")).is_some();
        let folders = if is_one { vec![folder.to_owned()] } else { self.reader.children(folder) };
        let read =
            |own: &PathBuf| self.read_skill(&own.join("SKILL.md"), &own.file_name()?.to_string_lossy(), false, origin);
        folders.iter().filter_map(read).collect()
    }

    /// The commands at any depth below a folder, or the one that a file is.
    fn commands_in(&self, place: &Path, origin: Origin) -> Vec<Skill> {
        let base = if self.reader.is_folder(place) { place } else { place.parent().unwrap_or(place) };
        let read = |path: &PathBuf| {
            self.read_skill(path, &joined(&path.strip_prefix(base).ok()?.with_extension(""), ":"), true, origin)
        };
        self.reader.markdown_below(place).iter().filter_map(read).collect()
    }
}

fn joined(path: &Path, separator: &str) -> String {
    path.iter().map(|step| step.to_string_lossy()).collect::<Vec<_>>().join(separator)
}
