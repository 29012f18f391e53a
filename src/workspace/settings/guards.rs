//! The hooks that can refuse a tool call. The client passes over any other hook that it can't make
//! sense of, but it ignores a whole settings file sooner than run it without one of these.

use serde_json::Value;

use super::shape_error_among;
use crate::spec::loading::SETTINGS;
use crate::text::json;

const HOOKS: &str = "hooks";

/// What is wrong with a guard in a settings file, or with a hook that may have been meant as one.
pub(super) fn error(settings: &Value) -> Option<String> {
    let mut keys = settings.as_object()?.iter();
    keys.find_map(|(key, value)| match value {
        _ if SETTINGS.hooks.unsearched.has(key) => None,
        _ if key != HOOKS => stray(key, key, value, false, 0),
        Value::Object(events) => events
            .iter()
            .find_map(|(event, groups)| of_event(event, groups)),
        _ => json::list(value)
            .iter()
            .any(Value::is_object)
            .then(|| format!("`{HOOKS}` is a list, and not an object of events")),
    })
}

fn of_event(event: &str, groups: &Value) -> Option<String> {
    let path = format!("{HOOKS}.{event}");
    if !SETTINGS.hooks.guards.has(event) {
        // A list may be that of an event which a newer client knows.
        return stray(&path, event, groups, groups.is_array() && event != HOOKS, 0);
    }
    if !groups.is_array() && !groups.is_null() {
        return Some(format!("`{path}` is not a list"));
    }
    let mut groups = json::list(groups).iter().enumerate();
    groups.find_map(|(index, group)| {
        let path = format!("{path}[{index}]");
        of_group(&path, group).or_else(|| stray(&path, "", group, true, 1))
    })
}

fn of_group(path: &str, group: &Value) -> Option<String> {
    if group.get("matcher").is_some_and(|it| !it.is_string()) {
        return Some(format!("`{path}.matcher` is not a string"));
    }
    let Some(hooks) = group[HOOKS].as_array() else {
        return Some(format!("`{path}` has no list `{HOOKS}`"));
    };
    let mut hooks = hooks.iter().enumerate();
    hooks
        .find_map(|(index, hook)| Some(format!("in `{path}.{HOOKS}[{index}]`, {}", of_hook(hook)?)))
}

fn of_hook(hook: &Value) -> Option<String> {
    let table = &SETTINGS.hooks;
    let Some(own) = table.types.get(json::text(&hook["type"])) else {
        let known = Vec::from_iter(table.types.keys().map(String::as_str));
        return Some(format!("`type` is none of {}", known.join(", ")));
    };
    if let Some(key) = own.required.iter().find(|key| hook.get(key).is_none()) {
        return Some(format!("`{key}` is missing"));
    }
    for (key, choices) in &own.choices {
        if hook.get(key).is_some_and(|it| !choices.has(json::text(it))) {
            return Some(format!("`{key}` is not {}", choices.0.join(" or ")));
        }
    }
    shape_error_among(&table.shapes, hook).or_else(|| shape_error_among(&own.shapes, hook))
}

/// Looks in the `value` of a `key` for a guard's event out of its place, or for hooks that are under
/// no event.
fn stray(path: &str, key: &str, value: &Value, has_event: bool, depth: usize) -> Option<String> {
    let table = &SETTINGS.hooks;
    if depth > table.search_depth || value.is_null() || value.as_array().is_some_and(Vec::is_empty)
    {
        return None;
    }
    if table.guards.has(key) {
        return Some(format!("`{path}` belongs at `{HOOKS}.{key}`"));
    }
    if key == HOOKS && !has_event && (value.is_array() || value.get("type").is_some()) {
        return Some(format!("`{path}` is under no event"));
    }
    let has_event = has_event || table.other_events.has(key);
    let below = |step: String, key: &str, value| {
        stray(&format!("{path}{step}"), key, value, has_event, depth + 1)
    };
    match value {
        Value::Object(members) => members
            .iter()
            .find_map(|(key, value)| below(format!(".{key}"), key, value)),
        _ => json::list(value)
            .iter()
            .enumerate()
            .find_map(|(index, value)| below(format!("[{index}]"), "", value)),
    }
}
