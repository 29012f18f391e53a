//! Checks a settings file as the client does, which ignores all of a file for one value of the wrong shape.

use serde_json::Value;

use super::Settings;
use crate::rules::loading::{SETTINGS, Shape};

impl Settings {
    /// Why the client refuses a file with these values, if it does.
    pub fn fault(values: &Value) -> Option<String> {
        if !values.is_object() {
            return Some("it is not a JSON object".to_owned());
        }
        let value = |key: &str| key.split('.').try_fold(values, Value::get);
        let mut keys = SETTINGS.shapes.iter().flat_map(|(shape, keys)| keys.iter().map(move |key| (*shape, key)));
        let (shape, key) = keys.find(|(shape, key)| value(key).is_some_and(|value| !has_shape(value, *shape)))?;
        Some(format!("`{key}` is not {shape}"))
    }
}

fn has_shape(value: &Value, shape: Shape) -> bool {
    let each_value = |test: fn(&Value) -> bool| value.as_object().is_some_and(|map| map.values().all(test));
    match shape {
        Shape::Flag => value.is_boolean(),
        Shape::Text => value.is_string(),
        Shape::Number => value.is_number(),
        Shape::Count => value.as_f64().is_some_and(|count| count > 0.0 && count.fract() == 0.0),
        Shape::Share => value.as_f64().is_some_and(|share| share > 0.0 && share <= 1.0),
        Shape::List => value.is_array(),
        Shape::Texts => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
        Shape::Object => value.is_object(),
        Shape::Switches => each_value(|switch| !switch.is_string() && !switch.is_number()),
        Shape::Overrides => each_value(|choice| SETTINGS.skill_overrides.iter().any(|known| choice == known)),
    }
}
