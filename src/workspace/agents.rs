//! Custom agents. Each adds one line to the window; its prompt stays out.

use std::collections::HashSet;
use std::path::Path;

use super::{Frontmatter, Level, Workspace};
use crate::piece::{Cause, Piece};
use crate::rules::Kind;

impl Workspace {
    /// One entry for each name: managed beats project, nearest first, which beats user.
    pub fn agent_entries(&self) -> Vec<Piece> {
        let (managed, user): (Vec<_>, Vec<_>) = self.personal_homes().partition(|(_, level)| *level == Level::Managed);
        let added = self.project.added.iter().map(|folder| (folder.join(".claude"), Level::Project));
        let homes = managed.into_iter().chain(self.project_homes()).chain(added).chain(user);
        let own = homes.map(|(home, _)| (home.join("agents"), None));
        let plugins = self.plugins().iter().flat_map(|plugin| {
            plugin.named_or_usual("agents").into_iter().map(|place| (place, Some(plugin.name.as_str())))
        });
        let denied = self.settings.denied("Agent").chain(self.settings.denied("Task"));
        let mut taken: HashSet<_> = denied.map(|(_, name)| name.to_owned()).collect();
        let entries = own.chain(plugins).flat_map(|(place, plugin)| {
            self.reader.markdown_below(&place).into_iter().filter_map(move |path| self.agent_entry(&path, plugin))
        });
        entries.filter(|entry| taken.insert(entry.name.clone())).collect()
    }

    fn agent_entry(&self, path: &Path, plugin: Option<&str>) -> Option<Piece> {
        let keys = Frontmatter::parse(&self.reader.text(path)?, &self.rules.loading.frontmatter);
        let name = match plugin {
            Some(plugin) => {
                format!("{plugin}:{}", keys.text("name").or(Some(path.file_stem()?.display().to_string()))?)
            }
            None => keys.text("name")?,
        };
        let tools = [keys.strings("tools"), keys.strings("disallowedTools")].concat().join(", ");
        let line = format!("- {name}: {} (Tools: {tools})\n", keys.text("description")?);
        Some(Piece::new(Kind::AgentEntry, name, Cause::Startup).at(Some(path.to_owned())).with_text(line))
    }
}
