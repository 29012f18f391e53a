//! The installed plugins that the settings enable.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use serde_json::Value;

use super::Workspace;
use super::settings::strings;

pub const MANIFEST: &str = ".claude-plugin/plugin.json";

#[derive(Clone, Debug)]
pub struct Plugin {
    pub name: String,
    pub folder: PathBuf,
    pub(super) manifest: Value,
}

impl Plugin {
    /// The paths that the manifest gives under `key`.
    pub fn named(&self, key: &str) -> Vec<PathBuf> {
        strings(&self.manifest[key]).filter_map(|written| self.path(written)).collect()
    }

    /// The manifest's paths for `key`, which replace the folder of that name.
    pub fn named_or_usual(&self, key: &str) -> Vec<PathBuf> {
        Some(self.named(key)).filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![self.folder.join(key)])
    }

    /// A path of the manifest, unless it leaves the plugin.
    pub(super) fn path(&self, written: &str) -> Option<PathBuf> {
        Some(self.folder.join(written).clean()).filter(|path| path.starts_with(&self.folder))
    }
}

impl Workspace {
    pub fn plugins(&self) -> &[Plugin] {
        self.plugins.get_or_init(|| {
            let list = self.plugin_file("installed_plugins.json");
            let installed = list.iter().filter_map(|list| list["plugins"].as_object()).flatten();
            let is_enabled =
                |id: &str| self.settings.get(&["enabledPlugins", id]).is_some_and(|enabled| enabled == true);
            let mut markets = HashMap::new();
            let plugins = installed.filter(|(id, _)| is_enabled(id)).filter_map(|(id, installs)| {
                let (name, market) = id.split_once('@').unwrap_or((id, ""));
                let offer = match markets.entry(market).or_insert_with(|| self.offers(market)) {
                    Some(offers) => offers.iter().find(|offer| offer["name"] == name)?.clone(),
                    None => Value::Null,
                };
                self.plugin(name, installs, offer)
            });
            plugins.collect()
        })
    }

    fn plugin_file(&self, name: &str) -> Option<Value> {
        self.reader.json(&self.machine.config()?.join("plugins").join(name))
    }

    fn plugin(&self, name: &str, installs: &Value, offer: Value) -> Option<Plugin> {
        let is_here = |project: &str| [&self.project.cwd, self.project.identity()].contains(&Path::new(project));
        let installs = installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
        let install = installs.iter().find(|install| install["projectPath"].as_str().is_none_or(is_here))?;
        let folder = Path::new(install["installPath"].as_str()?).clean();
        let path = folder.join(MANIFEST);
        let manifest = if self.reader.entry(&path).is_some() { self.manifest(&path)? } else { offer };
        Some(Plugin { name: manifest["name"].as_str().unwrap_or(name).to_owned(), folder, manifest })
    }

    /// The plugins that a marketplace lists. No other of its plugins loads, and an entry stands in for a manifest.
    fn offers(&self, market: &str) -> Option<Vec<Value>> {
        let known = self.plugin_file("known_marketplaces.json")?;
        let folder = Path::new(known[market]["installLocation"].as_str()?);
        let mut list = self.reader.json(&folder.join(".claude-plugin/marketplace.json"))?;
        list.get_mut("plugins")?.as_array_mut().map(std::mem::take)
    }

    /// A manifest that the client accepts. With any other, nothing of the plugin loads.
    fn manifest(&self, path: &Path) -> Option<Value> {
        let manifest = self.reader.json(path)?;
        let is_bare = |path: &&str| !path.starts_with("./") && *path != ".";
        let bare = ["skills", "commands", "agents"].into_iter().find_map(|key| strings(&manifest[key]).find(is_bare));
        let fault = match bare {
            Some(path) => format!("the path `{path}` doesn't start with ./"),
            None if !manifest["name"].is_string() => "it has no `name`".to_owned(),
            None => return Some(manifest),
        };
        self.reader.warn(path, format_args!("Claude Code doesn't load the plugin, as {fault}"));
        None
    }
}
