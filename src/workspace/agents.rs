//! Custom agents. Each adds one line to the window; its prompt stays out.

use std::collections::HashSet;
use std::path::Path;

use super::plugins::Plugin;
use super::skills::joined;
use super::{Frontmatter, Level, Workspace};
use crate::piece::{Cause, Piece};
use crate::rules::Kind;

const FOLDER: &str = "agents";

impl Workspace {
    /// One entry for each name: managed beats project, nearest first, which beats user.
    pub fn agent_entries(&self) -> Vec<Piece> {
        let (managed, user): (Vec<_>, Vec<_>) =
            self.personal_places(FOLDER).partition(|(_, level)| *level == Level::Managed);
        let places =
            managed.into_iter().chain(self.project_places(FOLDER)).chain(self.added_places(FOLDER)).chain(user);
        // Within one place, the last file to claim a name has it.
        let files = places.flat_map(|(place, _)| self.reader.markdown_below(&place).into_iter().rev());
        let own = files.filter_map(|path| self.own_agent(&path));
        let plugins = self.plugins().iter().flat_map(|plugin| self.plugin_agents(plugin));
        let denied = self.settings.denied("Agent").chain(self.settings.denied("Task"));
        let mut taken: HashSet<_> = denied.map(|(_, name)| name.to_owned()).collect();
        let mut entries: Vec<_> = own.chain(plugins).filter(|entry| taken.insert(entry.name.clone())).collect();
        entries.sort_by_cached_key(|entry| entry.name.to_lowercase());
        entries
    }

    fn agent_keys(&self, path: &Path) -> Option<Frontmatter> {
        Some(self.frontmatter(path, &self.reader.text_within(path, self.rules.loading.listing.agent_bytes)?))
    }

    fn own_agent(&self, path: &Path) -> Option<Piece> {
        let keys = self.agent_keys(path)?;
        let name = keys.get("name")?.as_str()?;
        let is_allowed = !name.is_empty() && !name.starts_with('-') && !name.contains(':');
        is_allowed.then_some(entry(path, name, &keys.text("description")?, &keys))
    }

    /// A plugin's agent needs neither a name nor a description, and its subfolders are part of its name.
    fn plugin_agents(&self, plugin: &Plugin) -> Vec<Piece> {
        let read = |place: &Path, path: &Path| {
            let keys = self.agent_keys(path)?;
            let own = keys.text("name").or(Some(path.file_stem()?.display().to_string()))?;
            let folders = path.parent()?.strip_prefix(place).unwrap_or(Path::new(""));
            let name = format!("{}:{}", plugin.name, joined(&folders.join(own), ":"));
            Some(entry(path, &name, &keys.text("description").unwrap_or_default(), &keys))
        };
        let places = plugin.named_or_usual(FOLDER);
        let in_place = |place| self.reader.markdown_below(place).into_iter().filter_map(move |path| read(place, &path));
        places.iter().map(AsRef::as_ref).flat_map(in_place).collect()
    }
}

fn entry(path: &Path, name: &str, description: &str, keys: &Frontmatter) -> Piece {
    let tools = |key| keys.strings(key).into_iter().flat_map(|list| list.split(',')).map(str::trim).collect::<Vec<_>>();
    let (allowed, refused) = (tools("tools"), tools("disallowedTools"));
    let tools = match (allowed.is_empty(), refused.is_empty()) {
        (true, true) => "All tools".to_owned(),
        (true, false) => format!("All tools except {}", refused.join(", ")),
        (false, _) => allowed.into_iter().filter(|tool| !refused.contains(tool)).collect::<Vec<_>>().join(", "),
    };
    let line = format!("- {name}: {} (Tools: {tools})\n", description.replace("\\n", "\n"));
    Piece::new(Kind::AgentEntry, name, Cause::Startup).at(Some(path.to_owned())).with_text(line)
}
