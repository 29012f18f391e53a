//! Reads an attachment's fields, any of which may be missing.

use serde_json::Value;

/// The strings in a value, one to a line. Of a message's blocks, only the text.
pub fn flattened(value: &Value) -> String {
    let lines = |values: &mut dyn Iterator<Item = &Value>| {
        values.map(flattened).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => lines(&mut values.iter()),
        Value::Object(block) if block.contains_key("type") => text(&value["text"]).to_owned(),
        Value::Object(fields) => lines(&mut fields.values()),
        _ => String::new(),
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}
