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
        let hooks = self.hooks().into_iter().filter(|hook| hook.event == "SessionStart");
        hooks.flat_map(|hook| [hook.command].into_iter().chain(hook.status_message)).collect()
    }

    /// The places where `ctxplan hook` is set up.
    pub fn ctxplan_hooks(&self) -> Vec<Hook> {
        let runs_ctxplan = |hook: &Hook| {
            let words =
                [&hook.command].into_iter().chain(&hook.args).flat_map(|text| text.split([' ', '"', '\'', ';']));
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            words
                .windows(2)
                .any(|pair| Path::new(pair[0]).file_stem().is_some_and(|name| name == "ctxplan") && pair[1] == "hook")
        };
        self.hooks().into_iter().filter(runs_ctxplan).collect()
    }

    /// The command hooks of the settings and the plugins. Of SessionStart's, only those that match a compaction.
    fn hooks(&self) -> Vec<Hook> {
        if self.settings.flag("disableAllHooks") == Some(true) {
            return Vec::new();
        }
        let plugins =
            self.plugins().iter().filter_map(|plugin| self.reader.json(&plugin.folder.join("hooks/hooks.json")));
        let plugins: Vec<_> = plugins.collect();
        let files = self
            .settings
            .layers
            .iter()
            .map(|layer| (&layer.values, false))
            .chain(plugins.iter().map(|file| (file, true)));
        let mut hooks = Vec::new();
        for (file, is_of_plugin) in files {
            for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
                let groups = groups.as_array().into_iter().flatten();
                let groups = groups.filter(|group| event != "SessionStart" || matches_compaction(group));
                hooks.extend(groups.filter_map(|group| group["hooks"].as_array()).flatten().filter_map(|hook| {
                    Some(Hook {
                        event: event.clone(),
                        command: hook["command"].as_str()?.to_owned(),
                        args: super::settings::strings(&hook["args"]).map(str::to_owned).collect(),
                        status_message: hook["statusMessage"].as_str().map(str::to_owned),
                        is_of_plugin,
                    })
                }));
            }
        }
        hooks
    }
}

/// A command that Claude Code runs at an event.
#[derive(Clone, Debug)]
pub struct Hook {
    pub event: String,
    command: String,
    args: Vec<String>,
    status_message: Option<String>,
    pub is_of_plugin: bool,
}

fn matches_compaction(group: &Value) -> bool {
    match group["matcher"].as_str() {
        None | Some("" | "*" | "compact") => true,
        Some(matcher) => Regex::new(matcher).is_ok_and(|matcher| matcher.is_match("compact")),
    }
}
