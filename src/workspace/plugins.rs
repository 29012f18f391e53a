//! The installed plugins that the settings enable.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use serde_json::Value;

use super::Workspace;
use super::settings::strings;

#[derive(Clone, Debug)]
pub struct Plugin {
    pub name: String,
    pub folder: PathBuf,
    manifest: Value,
}

impl Plugin {
    /// The paths that the manifest gives under `key`.
    pub fn named(&self, key: &str) -> Vec<PathBuf> {
        strings(&self.manifest[key]).map(|path| self.folder.join(path).clean()).collect()
    }

    /// The manifest's paths for `key`, which replace the folder of that name.
    pub fn named_or_usual(&self, key: &str) -> Vec<PathBuf> {
        Some(self.named(key)).filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![self.folder.join(key)])
    }
}

impl Workspace {
    pub fn plugins(&self) -> &[Plugin] {
        self.plugins.get_or_init(|| {
            let list = self
                .machine
                .config()
                .and_then(|folder| self.reader.json(&folder.join("plugins/installed_plugins.json")));
            let installed = list.iter().filter_map(|list| list["plugins"].as_object()).flatten();
            installed.filter_map(|(id, installs)| self.plugin(id, installs)).collect()
        })
    }

    fn plugin(&self, id: &str, installs: &Value) -> Option<Plugin> {
        self.settings.get(&["enabledPlugins", id]).filter(|enabled| **enabled == true)?;
        let is_here = |project: &str| [&self.project.cwd, self.project.identity()].contains(&Path::new(project));
        let installs = installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
        let install = installs.iter().find(|install| install["projectPath"].as_str().is_none_or(is_here))?;
        let folder = PathBuf::from(install["installPath"].as_str()?);
        let manifest = self.reader.json(&folder.join(".claude-plugin/plugin.json")).unwrap_or_default();
        let name = manifest["name"].as_str().or(id.split('@').next())?.to_owned();
        Some(Plugin { name, folder, manifest })
    }
}
