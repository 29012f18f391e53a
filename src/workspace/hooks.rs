//! The hooks that the settings and the plugins set up. None of them is ever run.

use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::{Workspace, plugins};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;

const SESSION_START: &str = "SessionStart";

/// A command that Claude Code runs at an event.
#[derive(Clone, Debug)]
pub(crate) struct Hook {
    pub event: String,
    command: String,
    args: Vec<String>,
    status_message: Option<String>,
    pub is_of_plugin: bool,
}

/// The SessionStart hooks that run for a `source`, such as `startup` or `compact`, under the names
/// that a transcript gives them.
pub(crate) fn at_session_start(workspace: &Workspace, source: &str) -> Vec<String> {
    let hooks = all(workspace, source)
        .into_iter()
        .filter(|hook| hook.event == SESSION_START);
    let names = hooks.flat_map(|hook| {
        let whole = [vec![hook.command], hook.args].concat().join(" ");
        [whole].into_iter().chain(hook.status_message)
    });
    names.collect()
}

/// The commands that run just before or after a compaction.
pub(crate) fn around_compaction(workspace: &Workspace) -> impl Iterator<Item = String> {
    let hooks = all(workspace, "compact").into_iter();
    let hooks = hooks.filter(|hook| TRANSCRIPT.compaction_hooks.has(&hook.event));
    hooks.map(|hook| [vec![hook.command], hook.args].concat().join(" "))
}

/// The places where `ctxplan hook` is set up.
pub(crate) fn of_ctxplan(workspace: &Workspace) -> Vec<Hook> {
    all(workspace, "compact")
        .into_iter()
        .filter(Hook::runs_ctxplan)
        .collect()
}

impl Hook {
    /// A loose search, since the two words may stand in any shell's syntax, or inside the quotes of
    /// `sh -c`.
    fn runs_ctxplan(&self) -> bool {
        let texts = [&self.command].into_iter().chain(&self.args);
        let words = texts.flat_map(|text| text.split([' ', '"', '\'', ';']));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.windows(2).any(|pair| {
            Path::new(pair[0])
                .file_stem()
                .is_some_and(|name| name == "ctxplan")
                && pair[1] == "hook"
        })
    }
}

/// The command hooks of the settings and the plugins. Of SessionStart's, only those that match
/// `source`.
fn all(workspace: &Workspace, source: &str) -> Vec<Hook> {
    let settings = &workspace.settings;
    if settings.hooks_disabled() {
        return Vec::new();
    }
    let mut hooks = Vec::new();
    for layer in &settings.layers {
        if settings.turned_off_by("hooks", layer.level).is_none() {
            hooks.extend(by_event(&layer.values["hooks"], source, false));
        }
    }
    for plugin in plugins::enabled(workspace) {
        hooks.extend(of_plugin(workspace, plugin, source));
    }
    hooks
}

/// A manifest adds to the usual file: each of its entries is another file, or the hooks themselves.
fn of_plugin(workspace: &Workspace, plugin: &plugins::Plugin, source: &str) -> Vec<Hook> {
    let usual = Value::from("hooks/hooks.json");
    let entries = json::one_or_many(&plugin.manifest["hooks"])
        .iter()
        .chain([&usual]);
    let hooks = entries.flat_map(|entry| {
        let file = entry
            .as_str()
            .and_then(|path| workspace.reader.json(&plugin.path(path)?));
        by_event(
            file.as_ref().map_or(entry, |file| &file["hooks"]),
            source,
            true,
        )
    });
    hooks.collect()
}

fn by_event(events: &Value, source: &str, is_of_plugin: bool) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for (event, groups) in events.as_object().into_iter().flatten() {
        let groups = json::list(groups)
            .iter()
            .filter(|group| event != SESSION_START || matches(group, source));
        for hook in groups.flat_map(|group| json::list(&group["hooks"])) {
            let Some(command) = hook["command"].as_str() else {
                continue;
            };
            hooks.push(Hook {
                event: event.clone(),
                command: command.to_owned(),
                args: json::strings(&hook["args"]).map(str::to_owned).collect(),
                status_message: hook["statusMessage"].as_str().map(str::to_owned),
                is_of_plugin,
            });
        }
    }
    hooks
}

/// A matcher is a list of names with `,` or `|` between them, or else a regular expression.
fn matches(group: &Value, source: &str) -> bool {
    match group["matcher"].as_str() {
        None | Some("" | "*") => true,
        Some(list)
            if list
                .chars()
                .all(|ch| ch.is_ascii_alphanumeric() || "_-,| ".contains(ch)) =>
        {
            list.split([',', '|']).any(|name| name.trim() == source)
        }
        Some(pattern) => Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(source)),
    }
}
