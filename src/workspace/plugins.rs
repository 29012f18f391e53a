//! The installed plugins: those that the settings enable, and those that are off here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use serde_json::Value;

use super::{Level, Reason, Workspace};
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
    /// Whether it does anything that no call shows, as a hook or a language server does.
    pub(crate) fn works_unasked(&self, reader: &Reader) -> bool {
        let parts = &NAMES.unasked_plugin_parts;
        let mut files = parts.files.iter().map(|name| self.dir.join(name));
        parts.keys.iter().any(|key| !self.manifest[key].is_null())
            || files.any(|path| reader.entry(&path).is_some())
    }

    /// The paths that the manifest gives for one kind of content.
    pub fn named(&self, kind: ConfigDir) -> Vec<PathBuf> {
        let written = json::strings(&self.manifest[kind.name()]);
        written.filter_map(|path| self.path(path)).collect()
    }

    /// The manifest's paths for one kind of content, which replace the usual folder.
    pub fn named_or_usual(&self, kind: ConfigDir) -> Vec<PathBuf> {
        let named = Some(self.named(kind)).filter(|named| !named.is_empty());
        named.unwrap_or_else(|| vec![self.dir.join(kind.name())])
    }

    /// A path of the manifest, unless it leaves the plugin.
    pub fn path(&self, written: &str) -> Option<PathBuf> {
        Some(self.dir.join(written).clean()).filter(|path| path.starts_with(&self.dir))
    }
}

pub(crate) fn enabled(workspace: &Workspace) -> &[Plugin] {
    workspace.parsed.plugins.get_or_init(|| {
        let mut offers = Offers::default();
        let installed = installed(workspace).into_iter();
        let on = installed.filter(|it| it.refusal.is_none());
        Vec::from_iter(on.filter_map(|it| load(workspace, &it, &mut offers)))
    })
}

/// The plugins that are installed on this machine and don't load in this project, each with the
/// reason.
pub(crate) fn turned_off(workspace: &Workspace) -> Vec<(Plugin, Reason)> {
    let mut offers = Offers::default();
    let off = installed(workspace).into_iter().filter_map(|it| {
        let reason = it.refusal.clone()?;
        Some((load(workspace, &it, &mut offers)?, reason))
    });
    off.collect()
}

/// Whether this machine keeps a list of its plugins.
pub(crate) fn are_known(workspace: &Workspace) -> bool {
    plugin_file(workspace, INSTALLED).is_some()
}

/// The plugins that each marketplace lists, where its list is known.
type Offers = HashMap<String, Option<Vec<Value>>>;

/// A plugin on this machine, of which nothing has been read yet.
struct Installed {
    id: String,
    dir: PathBuf,
    /// Why it doesn't load in this project.
    refusal: Option<Reason>,
}

fn installed(workspace: &Workspace) -> Vec<Installed> {
    let project = &workspace.project;
    let is_this_project = |dir: &str| [&project.cwd, project.identity()].contains(&Path::new(dir));
    let mut found = Vec::new();
    let mut add = |id: String, dir: &Path, is_here| {
        let (refusal, dir) = (refusal(workspace, &id, is_here), dir.clean());
        found.push(Installed { id, dir, refusal });
    };
    let file = plugin_file(workspace, INSTALLED).unwrap_or_default();
    for (id, installs) in file["plugins"].as_object().into_iter().flatten() {
        // An installation is for one project, or else for all.
        let mut installs = json::one_or_many(installs).iter();
        let first = installs.clone().next();
        let here = installs.find(|it| it["projectPath"].as_str().is_none_or(is_this_project));
        // One for another project is kept too, so that `why` can name the cause.
        if let Some(dir) = here.or(first).and_then(|it| it["installPath"].as_str()) {
            add(id.clone(), Path::new(dir), here.is_some());
        }
    }
    // A folder among the user's skills that has a manifest is a plugin, and needs no installing.
    let skills = workspace.machine.config_dir(ConfigDir::Skills);
    for dir in skills.iter().flat_map(|it| workspace.reader.children(it)) {
        let manifest = workspace.reader.json(&manifest_in(&dir));
        if let Some(name) = manifest.unwrap_or_default()["name"].as_str() {
            add(format!("{name}@{}", NAMES.skills_market), &dir, true);
        }
    }
    found
}

fn refusal(workspace: &Workspace, id: &str, is_here: bool) -> Option<Reason> {
    if let Some(by) = workspace.settings.all_turned_off_by() {
        return Some(Reason::TurnedOff { by });
    }
    if !is_here {
        return Some(Reason::PluginElsewhere { id: id.to_owned() });
    }
    match workspace.settings.plugin_enabled(id) {
        Some((true, _)) => None,
        // A plugin among the skills is on until the settings say otherwise.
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

/// A plugin that its marketplace no longer lists doesn't load. Its entry in that list stands in for
/// a missing manifest.
fn load(workspace: &Workspace, installed: &Installed, offers: &mut Offers) -> Option<Plugin> {
    let Installed { id, dir, .. } = installed;
    let (name, market) = id.split_once('@').unwrap_or((id, ""));
    // A marketplace's list can be large, so it is read once for all of its plugins.
    let known = offers.entry(market.to_owned());
    let offer = match known.or_insert_with(|| offered_by(workspace, market)) {
        Some(offers) => offers.iter().find(|offer| offer["name"] == name)?.clone(),
        None => Value::Null,
    };
    let path = manifest_in(dir);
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
        dir: dir.clone(),
        manifest,
        has_only_named_skills,
    })
}

fn offered_by(workspace: &Workspace, market: &str) -> Option<Vec<Value>> {
    let known = plugin_file(workspace, "known_marketplaces.json")?;
    let dir = Path::new(known[market]["installLocation"].as_str()?);
    let path = dir.join(&NAMES.plugin_dir).join("marketplace.json");
    let mut list = workspace.reader.json(&path)?;
    list.get_mut("plugins")?.as_array_mut().map(std::mem::take)
}

fn plugin_file(workspace: &Workspace, name: &str) -> Option<Value> {
    let dir = match workspace.settings.plugins_dir() {
        Some(moved) => workspace.machine.resolve(&moved, &workspace.project.cwd),
        None => workspace.machine.config_dir(ConfigDir::Plugins),
    };
    workspace.reader.json(&dir?.join(name))
}

/// Whether the skills and agents whose names start with `name` and a colon are a plugin's. A
/// subfolder of commands and a nested skill's folder give a name such a start too.
pub(crate) fn owns_namespace(workspace: &Workspace, name: &str) -> bool {
    let commands = workspace.own_dirs(ConfigDir::Commands).into_iter();
    let nested = ConfigDir::Skills.of_project(&workspace.project.cwd.join(name));
    let mut own = commands.map(|(dir, _)| dir.join(name)).chain([nested]);
    !name.contains('/') && !own.any(|dir| workspace.reader.is_dir(&dir))
}

pub(super) fn manifest_in(dir: &Path) -> PathBuf {
    dir.join(&NAMES.plugin_dir).join("plugin.json")
}

/// A manifest that the client accepts. With any other, nothing of the plugin loads.
fn accepted_manifest(reader: &Reader, path: &Path) -> Option<Value> {
    let manifest = reader.json(path)?;
    let is_bare = |path: &&str| !path.starts_with("./") && *path != ".";
    let mut kinds = [ConfigDir::Skills, ConfigDir::Commands, ConfigDir::Agents].into_iter();
    let bare = kinds.find_map(|kind| json::strings(&manifest[kind.name()]).find(is_bare));
    let cause = match bare {
        Some(path) => format!("the path `{path}` doesn't start with ./"),
        None if !manifest["name"].is_string() => "it has no `name`".to_owned(),
        None => return Some(manifest),
    };
    reader.warn(path, WarningKind::PluginRefused(cause));
    None
}
