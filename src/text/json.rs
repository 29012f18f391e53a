//! Reads the fields of JSON that another program wrote, any of which may be missing, and the
//! tables that `build.rs` has made of `rules/`.

use serde::Deserialize;
use serde_json::Value;

/// The strings in a value, one to a line. Of a message's blocks, only the text.
pub(crate) fn flattened(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => lines_of(values),
        Value::Object(block) if block.contains_key("type") => text(&value["text"]).to_owned(),
        Value::Object(fields) => lines_of(fields.values()),
        _ => String::new(),
    }
}

fn lines_of<'v>(values: impl IntoIterator<Item = &'v Value>) -> String {
    let mut lines: Vec<_> = values.into_iter().map(flattened).collect();
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn owned(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// A JSON string, or the strings of a list.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    one_or_many(value).iter().filter_map(Value::as_str)
}

/// The entries of a list, or any other value as the only one.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The table `rules/NAME.yaml`, as the JSON that `build.rs` has made of it.
macro_rules! embedded {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".json"))
    };
}
pub(crate) use embedded;

/// Parses an embedded table. The tests read every one, so a mistake in one can't reach a user.
pub(crate) fn parse_table<'t, T: Deserialize<'t>>(json: &'t str) -> T {
    serde_json::from_str(json).expect("an embedded table has the shape of its type")
}
