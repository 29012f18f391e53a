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
    /// With its arguments.
    command: String,
    status_message: Option<String>,
    pub is_of_plugin: bool,
}

/// The SessionStart hooks that run for a `source`, such as `startup` or `compact`, under the names
/// that a transcript gives them.
pub(crate) fn at_session_start(workspace: &Workspace, source: &str) -> Vec<String> {
    let hooks = all(workspace, source).into_iter();
    let hooks = hooks.filter(|hook| hook.event == SESSION_START);
    // A transcript names a hook by its status message, if it has one.
    let names = hooks.flat_map(|hook| [Some(hook.command), hook.status_message]);
    names.flatten().collect()
}

/// The commands that run just before or after a compaction.
pub(crate) fn around_compaction(workspace: &Workspace) -> impl Iterator<Item = String> {
    let hooks = all(workspace, "compact").into_iter();
    let hooks = hooks.filter(|hook| TRANSCRIPT.compaction_hooks.has(&hook.event));
    hooks.map(|hook| hook.command)
}

/// The places where `ctxplan hook` is set up.
pub(crate) fn of_ctxplan(workspace: &Workspace) -> Vec<Hook> {
    let hooks = all(workspace, "compact").into_iter();
    hooks.filter(|hook| runs_ctxplan(&hook.command)).collect()
}

/// A loose search, since the two words may stand in any shell's syntax, or inside the quotes of
/// `sh -c`.
fn runs_ctxplan(command: &str) -> bool {
    let words = command.split([' ', '"', '\'', ';']);
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.array_windows().any(|[program, argument]| {
        Path::new(program).file_stem() == Some("ctxplan".as_ref()) && *argument == "hook"
    })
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
    let named = json::one_or_many(&plugin.manifest["hooks"]);
    let hooks = named.iter().chain([&usual]).flat_map(|entry| {
        let path = entry.as_str().and_then(|written| plugin.path(written));
        let file = path.and_then(|path| workspace.reader.json(&path));
        let events = file.as_ref().map_or(entry, |file| &file["hooks"]);
        by_event(events, source, true)
    });
    hooks.collect()
}

fn by_event(events: &Value, source: &str, is_of_plugin: bool) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for (event, groups) in events.as_object().into_iter().flatten() {
        let groups = json::list(groups).iter();
        let groups = groups.filter(|group| event != SESSION_START || matches(group, source));
        for hook in groups.flat_map(|group| json::list(&group["hooks"])) {
            // A prompt or an HTTP hook has none.
            let Some(command) = hook["command"].as_str() else {
                continue;
            };
            let words = [command].into_iter().chain(json::strings(&hook["args"]));
            hooks.push(Hook {
                event: event.clone(),
                command: Vec::from_iter(words).join(" "),
                status_message: hook["statusMessage"].as_str().map(str::to_owned),
                is_of_plugin,
            });
        }
    }
    hooks
}

/// A matcher is a list of names with `,` or `|` between them, or else a regular expression.
fn matches(group: &Value, source: &str) -> bool {
    let is_plain = |ch: char| ch.is_ascii_alphanumeric() || "_-,| ".contains(ch);
    match json::text(&group["matcher"]) {
        "" | "*" => true,
        list if list.chars().all(is_plain) => list.split([',', '|']).any(|it| it.trim() == source),
        pattern => Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(source)),
    }
}
