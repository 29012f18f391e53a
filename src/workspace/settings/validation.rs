//! Why the client ignores a whole settings file: for a value of the wrong shape, or a broken guard.
//!
//! A guard is a hook that can refuse a tool call. The client passes over any other hook that it
//! can't make sense of, but it would sooner ignore a file than run it without one of these.

use serde_json::Value;

use crate::spec::loading::{SETTINGS, Shape, Shapes};
use crate::text::json;

const HOOKS: &str = "hooks";

pub(super) fn error(settings: &Value) -> Option<String> {
    let Some(keys) = settings.as_object() else {
        return Some("it is not a JSON object".to_owned());
    };
    let of_guards = || keys.iter().find_map(|(key, value)| guard_error(key, value));
    shape_error_among(&SETTINGS.shapes, settings).or_else(of_guards)
}

/// What is wrong with a guard under a key, or with a hook that may have been meant as one.
fn guard_error(key: &str, value: &Value) -> Option<String> {
    match value {
        _ if SETTINGS.hooks.unsearched.has(key) => None,
        _ if key != HOOKS => stray(key, key, value, false, 0),
        Value::Object(events) => events.iter().find_map(|(event, it)| of_event(event, it)),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            Some(format!("`{HOOKS}` is a list, and not an object of events"))
        }
        _ => None,
    }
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

/// Looks in the `value` of a `key` for a guard's event out of its place, or for hooks that are
/// under no event.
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
    let below = |path: String, key: &str, value| stray(&path, key, value, has_event, depth + 1);
    if let Some(members) = value.as_object() {
        let mut members = members.iter();
        return members.find_map(|(key, value)| below(format!("{path}.{key}"), key, value));
    }
    let mut items = json::list(value).iter().enumerate();
    items.find_map(|(index, value)| below(format!("{path}[{index}]"), "", value))
}

fn shape_error_among(shapes: &Shapes, values: &Value) -> Option<String> {
    shapes.iter().find_map(|(shape, keys)| {
        let key = keys.iter().find(|key| {
            let value = key.split('.').try_fold(values, Value::get);
            value.is_some_and(|value| !has_shape(value, *shape))
        })?;
        Some(format!("`{key}` is not {shape}"))
    })
}

fn has_shape(value: &Value, shape: Shape) -> bool {
    let positive = value.as_f64().filter(|number| *number > 0.0);
    let each = |test: fn(&Value) -> bool| value.as_object().is_some_and(|it| it.values().all(test));
    match shape {
        Shape::Flag => value.is_boolean(),
        Shape::Text => value.is_string(),
        Shape::Url => value.as_str().is_some_and(is_url),
        Shape::Number => value.is_number(),
        Shape::Positive => positive.is_some(),
        Shape::Count => positive.is_some_and(|count| count.fract() == 0.0),
        Shape::Share => positive.is_some_and(|share| share <= 1.0),
        Shape::List => value.is_array(),
        Shape::Texts => value.is_array() && json::list(value).iter().all(Value::is_string),
        Shape::Object => value.is_object(),
        Shape::NamedTexts => each(Value::is_string),
        Shape::Switches => each(|switch| !switch.is_string() && !switch.is_number()),
        Shape::Overrides => each(|choice| SETTINGS.skill_overrides.iter().any(|it| choice == it)),
    }
}

/// As the client takes it, any text with a scheme, so `localhost:80` too. After `//` the host and
/// port must be in order.
fn is_url(text: &str) -> bool {
    let has_scheme = text.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(char::is_alphabetic) && !scheme.contains(['/', ' '])
    });
    has_scheme && (!text.contains("://") || gix::url::parse(text).is_ok())
}
