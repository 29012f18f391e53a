//! What the settings add beside instructions: the output style, MCP servers and hooks. None of them is ever started.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::Value;

use super::Workspace;
use crate::piece::{Cause, Piece};
use crate::rules::Kind;

const STYLES: &str = "output-styles";

impl Workspace {
    /// The body of the chosen output style. The project's beats the user's, and either beats a built-in one.
    pub fn output_style(&self) -> Option<Piece> {
        let (rules, chosen) = (&self.rules, self.settings.text(&["outputStyle"])?);
        let piece = Piece::new(Kind::OutputStyle, format!("output style {chosen}"), Cause::Startup);
        let piece = piece.plus(rules.wording(rules.loading.wording.output_style));
        let own = self.project_places(STYLES).chain(self.personal_places(STYLES)).map(|(place, _)| (place, chosen));
        let plugins = self.plugins().iter().filter_map(|plugin| {
            Some((plugin.folder.join(STYLES), chosen.strip_prefix(&plugin.name)?.strip_prefix(':')?))
        });
        match own.chain(plugins).find_map(|(place, name)| self.style_in(&place, name)) {
            Some((path, body)) => Some(piece.at(Some(path)).with_text(body)),
            None => rules.loading.built_in_styles.get(chosen).map(|tokens| piece.plus(rules.wording(*tokens))),
        }
    }

    /// The file and the body of the style with this `name`, or else this file name.
    fn style_in(&self, place: &Path, name: &str) -> Option<(PathBuf, String)> {
        self.reader.markdown_below(place).into_iter().find_map(|path| {
            let text = self.reader.text(&path)?;
            let keys = self.frontmatter(&path, &text);
            let own = keys.text("name").or(Some(path.file_stem()?.display().to_string()))?;
            (own == name).then(|| (path, text[keys.end..].trim().to_owned()))
        })
    }

    /// The names of the configured MCP servers. Only a running server knows its tools.
    pub fn mcp_servers(&self) -> BTreeSet<String> {
        let files = self.project.up_to_git_root().filter_map(|folder| self.reader.json(&folder.join(".mcp.json")));
        let files: Vec<_> = files.collect();
        let lists = files.iter().chain([self.state(), self.project_state()]).map(|file| &file["mcpServers"]);
        let mut off: Vec<_> = self.settings.list(&["disabledMcpjsonServers"]).map(|(_, name)| name).collect();
        off.extend(super::settings::strings(&self.project_state()["disabledMcpServers"]));
        let names = lists.filter_map(Value::as_object).flat_map(|servers| servers.keys());
        names.filter(|name| !off.contains(&name.as_str())).cloned().collect()
    }

    /// The SessionStart hooks that run again after a compaction, under the names that a transcript gives them.
    pub fn hooks_after_compaction(&self) -> Vec<String> {
        if self.settings.flag("disableAllHooks") == Some(true) {
            return Vec::new();
        }
        let plugins =
            self.plugins().iter().filter_map(|plugin| self.reader.json(&plugin.folder.join("hooks/hooks.json")));
        let plugins: Vec<_> = plugins.collect();
        let files = self.settings.layers.iter().map(|layer| &layer.values).chain(&plugins);
        let groups = files.filter_map(|file| file["hooks"]["SessionStart"].as_array()).flatten();
        let matches = |group: &&Value| match group["matcher"].as_str() {
            None | Some("" | "*") => true,
            Some(matcher) => Regex::new(matcher).is_ok_and(|matcher| matcher.is_match("compact")),
        };
        let hooks = groups.filter(matches).filter_map(|group| group["hooks"].as_array()).flatten();
        hooks
            .flat_map(|hook| [&hook["command"], &hook["statusMessage"]])
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect()
    }
}
