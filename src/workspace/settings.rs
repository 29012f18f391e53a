//! The client's settings files, in their order of precedence, over the environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Machine, Project, Reader};
use crate::rules::models::PINS;

/// Who a file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Managed,
    /// The user's own file in a project.
    Local,
    Project,
    User,
}

/// One settings file.
#[derive(Clone, Debug)]
pub struct Layer {
    pub level: Level,
    pub path: PathBuf,
    pub values: Value,
}

/// The merged view of every settings file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Highest first.
    pub layers: Vec<Layer>,
    variables: BTreeMap<String, String>,
}

impl Settings {
    pub fn load(reader: &Reader, machine: &Machine, project: &Project) -> Self {
        let managed = machine.managed.iter().flat_map(|folder| managed_files(reader, folder));
        let user = machine.config().map(|folder| folder.join("settings.json"));
        let of_project = Self::of_project(project).into_iter().filter(|(_, path)| Some(path) != user.as_ref());
        let files = managed
            .map(|path| (Level::Managed, path))
            .chain(of_project)
            .chain(user.clone().map(|path| (Level::User, path)));
        let layer = |(level, path): (Level, PathBuf)| {
            let values = reader.json(&path)?;
            if let Some(fault) = Self::fault(&values).filter(|_| level != Level::Managed) {
                reader.warn(&path, format_args!("Claude Code ignores the whole file, as {fault}"));
                return None;
            }
            Some(Layer { level, path, values })
        };
        Self { layers: files.filter_map(layer).collect(), variables: machine.variables.clone() }
    }

    /// Where a project's own settings may be, highest first.
    pub fn of_project(project: &Project) -> Vec<(Level, PathBuf)> {
        let mut local = vec![&*project.cwd, project.identity()];
        local.dedup();
        let local = local.into_iter().map(|folder| (Level::Local, folder.join(".claude/settings.local.json")));
        local.chain([(Level::Project, project.cwd.join(".claude/settings.json"))]).collect()
    }

    /// The value at a path of keys in each file that has it, highest first.
    pub fn all<'s>(&'s self, keys: &[&str]) -> impl Iterator<Item = (&'s Layer, &'s Value)> {
        self.layers.iter().filter_map(|layer| Some((layer, keys.iter().try_fold(&layer.values, Value::get)?)))
    }

    /// The value that wins.
    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        self.all(keys).next().map(|(_, value)| value)
    }

    pub fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(&[key])?.as_bool()
    }

    /// The strings of a list, which merges across files.
    pub fn list<'s>(&'s self, keys: &[&str]) -> impl Iterator<Item = (&'s Layer, &'s str)> {
        self.all(keys).flat_map(|(layer, list)| strings(list).map(move |entry| (layer, entry)))
    }

    /// A variable, from an `env` block or else the environment.
    pub fn variable(&self, name: &str) -> Option<String> {
        let set = self.get(&["env", name]).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        set.or_else(|| self.variables.get(name).cloned()).filter(|value| !value.is_empty())
    }

    /// A variable that is on or off.
    pub fn switch(&self, name: &str) -> Option<bool> {
        match self.variable(name)?.trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// A variable that holds a positive number, which may end in `k` or `m`.
    pub fn number(&self, name: &str) -> Option<f64> {
        let digits = self.variable(name)?.trim().to_lowercase().replace('k', "e3").replace('m', "e6");
        let number: f64 = digits.parse().ok().filter(|number| *number > 0.0)?;
        Some(number.min(u32::MAX.into()))
    }

    /// The model that a new session starts with, if one is chosen.
    pub fn model(&self) -> Option<String> {
        let chosen = self.variable("ANTHROPIC_MODEL").or_else(|| self.text(&["model"]).map(str::to_owned));
        self.pinned(chosen.as_deref().unwrap_or("default")).or(chosen)
    }

    /// The model that a variable puts in the place of an alias.
    pub fn pinned(&self, alias: &str) -> Option<String> {
        let pin = PINS.get(&alias.to_lowercase())?;
        let id = self.variable(&pin.variable)?;
        Some(if pin.extended && !id.ends_with("[1m]") { id + "[1m]" } else { id })
    }

    /// Whether requests go to an address other than Anthropic's.
    pub fn behind_gateway(&self) -> bool {
        self.variable("ANTHROPIC_BASE_URL").is_some_and(|address| !address.contains("api.anthropic.com"))
    }

    /// What each `permissions.deny` entry for `tool` names, as in `Agent(name)`.
    pub fn denied<'s>(&'s self, tool: &'s str) -> impl Iterator<Item = (&'s Layer, &'s str)> {
        self.list(&["permissions", "deny"]).filter_map(move |(layer, entry)| {
            Some((layer, entry.strip_prefix(tool)?.strip_prefix('(')?.strip_suffix(')')?))
        })
    }
}

/// The managed settings, highest first: the drop-in files from the last by name, then the main one.
fn managed_files(reader: &Reader, folder: &Path) -> Vec<PathBuf> {
    let mut files = reader.children(&folder.join("managed-settings.d"));
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.reverse();
    files.push(folder.join("managed-settings.json"));
    files
}

/// A JSON string, or the strings of a list.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}
