//! The hooks that the settings and the plugins set up. None of them is ever run.

use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::{Workspace, plugins};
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

/// The SessionStart hooks that run again after a compaction, under the names that a transcript
/// gives them.
pub(crate) fn after_compaction(workspace: &Workspace) -> Vec<String> {
    let hooks = all(workspace)
        .into_iter()
        .filter(|hook| hook.event == SESSION_START);
    hooks
        .flat_map(|hook| [hook.command].into_iter().chain(hook.status_message))
        .collect()
}

/// The places where `ctxplan hook` is set up.
pub(crate) fn of_ctxplan(workspace: &Workspace) -> Vec<Hook> {
    all(workspace)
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

/// The command hooks of the settings and the plugins. Of SessionStart's, only those that match a
/// compaction.
fn all(workspace: &Workspace) -> Vec<Hook> {
    if workspace.settings.hooks_disabled() {
        return Vec::new();
    }
    let mut hooks = Vec::new();
    for layer in &workspace.settings.layers {
        hooks.extend(in_file(&layer.values, false));
    }
    for plugin in plugins::enabled(workspace) {
        if let Some(file) = workspace.reader.json(&plugin.dir.join("hooks/hooks.json")) {
            hooks.extend(in_file(&file, true));
        }
    }
    hooks
}

fn in_file(file: &Value, is_of_plugin: bool) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        let groups = json::list(groups)
            .iter()
            .filter(|group| event != SESSION_START || matches_compaction(group));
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

fn matches_compaction(group: &Value) -> bool {
    match group["matcher"].as_str() {
        None | Some("" | "*" | "compact") => true,
        Some(matcher) => Regex::new(matcher).is_ok_and(|matcher| matcher.is_match("compact")),
    }
}
