//! The installed plugins: those that the settings enable, and those that are off here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use serde_json::{Value, json};

use super::{Level, Reason, Workspace, dirs};
use crate::files::{Reader, WarningKind};
use crate::spec::{ConfigDir, NAMES};
use crate::text::json;

/// The list of the installed plugins.
pub(crate) const INSTALLED: &str = "installed_plugins.json";

#[derive(Clone, Debug)]
pub struct Plugin {
    /// Such as `name@market`.
    pub id: String,
    pub name: String,
    pub dir: PathBuf,
    pub manifest: Value,
    /// Whether it has only the skills that its manifest names. Plugins that share their
    /// marketplace's root are told apart so.
    pub has_only_named_skills: bool,
}

impl Plugin {
    pub fn manifest_path(&self) -> PathBuf {
        manifest_in(&self.dir)
    }

    /// Whether it does anything that no call shows, as a hook or a language server does.
    pub(crate) fn works_unasked(&self, reader: &Reader) -> bool {
        let parts = &NAMES.unasked_plugin_parts;
        parts.keys.iter().any(|key| !self.manifest[key].is_null())
            || parts
                .files
                .iter()
                .any(|name| reader.entry(&self.dir.join(name)).is_some())
    }

    /// The paths that the manifest gives for one kind of content.
    pub fn named(&self, kind: ConfigDir) -> Vec<PathBuf> {
        json::strings(&self.manifest[kind.name()])
            .filter_map(|written| self.path(written))
            .collect()
    }

    /// The manifest's paths for one kind of content, which replace the usual folder.
    pub fn named_or_usual(&self, kind: ConfigDir) -> Vec<PathBuf> {
        let named = self.named(kind);
        if named.is_empty() {
            vec![self.dir.join(kind.name())]
        } else {
            named
        }
    }

    /// A path of the manifest, unless it leaves the plugin.
    pub fn path(&self, written: &str) -> Option<PathBuf> {
        Some(self.dir.join(written).clean()).filter(|path| path.starts_with(&self.dir))
    }
}

pub(crate) fn enabled(workspace: &Workspace) -> &[Plugin] {
    workspace.parsed.plugins.get_or_init(|| {
        let mut offers = Offers::default();
        let mut plugins = Vec::new();
        for (id, installs) in installed(workspace) {
            if refusal(workspace, &id, &installs).is_none()
                && let Some(install) = install_here(workspace, &installs)
            {
                plugins.extend(load(workspace, &id, install, &mut offers));
            }
        }
        plugins
    })
}

/// The plugins that are installed on this machine and don't load in this project, each with the
/// reason.
pub(crate) fn turned_off(workspace: &Workspace) -> Vec<(Plugin, Reason)> {
    let mut offers = Offers::default();
    let mut plugins = Vec::new();
    for (id, installs) in installed(workspace) {
        if let Some(reason) = refusal(workspace, &id, &installs)
            && let Some(install) = install_here(workspace, &installs).or(installs.first())
            && let Some(plugin) = load(workspace, &id, install, &mut offers)
        {
            plugins.push((plugin, reason));
        }
    }
    plugins
}

/// Whether this machine keeps a list of its plugins.
pub(crate) fn are_known(workspace: &Workspace) -> bool {
    plugin_file(workspace, INSTALLED).is_some()
}

/// The plugins that each marketplace lists, where its list is known.
type Offers = HashMap<String, Option<Vec<Value>>>;

/// Each plugin's id, such as `name@market`, with its installations.
fn installed(workspace: &Workspace) -> Vec<(String, Vec<Value>)> {
    let file = plugin_file(workspace, INSTALLED).unwrap_or_default();
    let plugins = file["plugins"].as_object().into_iter().flatten();
    let listed = plugins.map(|(id, installs)| (id.clone(), json::one_or_many(installs).to_vec()));
    listed.chain(among_skills(workspace)).collect()
}

/// A folder among the user's skills that has a manifest is a plugin, and needs no installing.
fn among_skills(workspace: &Workspace) -> Vec<(String, Vec<Value>)> {
    let reader = &workspace.reader;
    let skills = workspace.machine.config_dir(ConfigDir::Skills);
    let dirs = skills.iter().flat_map(|skills| reader.children(skills));
    let plugins = dirs.filter_map(|dir| {
        let manifest = reader.json(&manifest_in(&dir))?;
        let id = format!("{}@{}", manifest["name"].as_str()?, NAMES.skills_market);
        Some((id, vec![json!({"installPath": dir})]))
    });
    plugins.collect()
}

fn refusal(workspace: &Workspace, id: &str, installs: &[Value]) -> Option<Reason> {
    if let Some(by) = workspace.settings.all_turned_off_by() {
        return Some(Reason::TurnedOff { by });
    }
    if install_here(workspace, installs).is_none() {
        return Some(Reason::PluginElsewhere { id: id.to_owned() });
    }
    match workspace.settings.plugin_enabled(id) {
        Some((true, _)) => None,
        None if id.rsplit('@').next() == Some(&NAMES.skills_market) => {
            // Whatever a company locks, it turns off the whole of such a plugin.
            let mut parts = ["skills", "agents", "hooks", "mcp"].into_iter();
            let by = parts.find_map(|part| workspace.settings.turned_off_by(part, Level::User))?;
            Some(Reason::TurnedOff { by })
        }
        set => Some(Reason::PluginOff {
            id: id.to_owned(),
            settings: set.map(|(_, file)| file.to_owned()),
        }),
    }
}

/// The installation that is for every project, or for this one.
fn install_here<'i>(workspace: &Workspace, installs: &'i [Value]) -> Option<&'i Value> {
    let project = &workspace.project;
    let is_here = |dir: &str| [&project.cwd, project.identity()].contains(&Path::new(dir));
    installs
        .iter()
        .find(|install| install["projectPath"].as_str().is_none_or(is_here))
}

/// A plugin that its marketplace no longer lists doesn't load. Its entry in that list stands in for
/// a missing manifest.
fn load(workspace: &Workspace, id: &str, install: &Value, offers: &mut Offers) -> Option<Plugin> {
    let (name, market) = id.split_once('@').unwrap_or((id, ""));
    let offer = match offers
        .entry(market.to_owned())
        .or_insert_with(|| offered_by(workspace, market))
    {
        Some(offers) => offers.iter().find(|offer| offer["name"] == name)?.clone(),
        None => Value::Null,
    };
    let dir = Path::new(install["installPath"].as_str()?).clean();
    let path = manifest_in(&dir);
    let has_only_named_skills =
        matches!(offer["source"].as_str(), Some("./" | ".")) && !offer["skills"].is_null();
    let mut manifest = match workspace.reader.entry(&path) {
        Some(_) => accepted_manifest(&workspace.reader, &path)?,
        None => offer.clone(),
    };
    if has_only_named_skills {
        manifest["skills"] = offer["skills"].clone();
    }
    Some(Plugin {
        id: id.to_owned(),
        name: manifest["name"].as_str().unwrap_or(name).to_owned(),
        dir,
        manifest,
        has_only_named_skills,
    })
}

fn offered_by(workspace: &Workspace, market: &str) -> Option<Vec<Value>> {
    let known = plugin_file(workspace, "known_marketplaces.json")?;
    let dir = Path::new(known[market]["installLocation"].as_str()?);
    let mut list = workspace
        .reader
        .json(&dir.join(&NAMES.plugin_dir).join("marketplace.json"))?;
    list.get_mut("plugins")?.as_array_mut().map(std::mem::take)
}

fn plugin_file(workspace: &Workspace, name: &str) -> Option<Value> {
    let Workspace {
        machine, project, ..
    } = workspace;
    let dir = match workspace.settings.plugins_dir() {
        Some(moved) => machine.resolve(&moved, &project.cwd),
        None => machine.config_dir(ConfigDir::Plugins),
    };
    workspace.reader.json(&dir?.join(name))
}

/// Whether the skills and agents whose names start with `name` and a colon are a plugin's. A
/// subfolder of commands and a nested skill's folder give a name such a start too.
pub(crate) fn owns_namespace(workspace: &Workspace, name: &str) -> bool {
    let commands = [dirs::personal, dirs::project]
        .map(|find| find(workspace, ConfigDir::Commands))
        .concat();
    let nested = ConfigDir::Skills.of_project(&workspace.project.cwd.join(name));
    let mut own = commands
        .into_iter()
        .map(|(dir, _)| dir.join(name))
        .chain([nested]);
    !name.contains('/') && !own.any(|dir| workspace.reader.is_dir(&dir))
}

fn manifest_in(dir: &Path) -> PathBuf {
    dir.join(&NAMES.plugin_dir).join("plugin.json")
}

/// A manifest that the client accepts. With any other, nothing of the plugin loads.
fn accepted_manifest(reader: &Reader, path: &Path) -> Option<Value> {
    let manifest = reader.json(path)?;
    let is_bare = |path: &&str| !path.starts_with("./") && *path != ".";
    let kinds = [ConfigDir::Skills, ConfigDir::Commands, ConfigDir::Agents];
    let bare = kinds
        .into_iter()
        .find_map(|kind| json::strings(&manifest[kind.name()]).find(is_bare));
    let cause = match bare {
        Some(path) => format!("the path `{path}` doesn't start with ./"),
        None if !manifest["name"].is_string() => "it has no `name`".to_owned(),
        None => return Some(manifest),
    };
    reader.warn(path, WarningKind::PluginRefused(cause));
    None
}
