//! Frontmatter, found and parsed exactly as forgivingly as the client does.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use serde_yaml::Value;

use crate::rules::loading;

/// Frontmatter over this size is not parsed, since YAML's nesting makes that slow.
const LARGEST_YAML_BYTES: usize = 256 << 10;

/// The block between a first line `---` and the next `---`.
#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// Where the YAML stands in the file. Empty without frontmatter.
    pub yaml: Range<usize>,
    /// Where the body starts.
    pub end: usize,
    /// Why the client loses every key, if it does.
    pub fault: Option<String>,
    keys: BTreeMap<String, Value>,
}

impl Frontmatter {
    pub fn parse(file: &str, rules: &loading::Frontmatter) -> Self {
        let Some((yaml, end)) = find(file) else { return Self::default() };
        let written = untabbed(&file[yaml.clone()]);
        match keys(&written).or_else(|fault| keys(&requoted(&written, rules)).map_err(|_| fault)) {
            Ok(keys) => Self { yaml, end, fault: None, keys },
            Err(fault) => Self { yaml, end, fault: Some(fault), keys: BTreeMap::new() },
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.get(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().map(String::as_str)
    }

    /// A scalar that isn't blank, as text.
    pub fn text(&self, key: &str) -> Option<String> {
        let text = match self.get(key)? {
            Value::String(text) => text.trim().to_owned(),
            Value::Number(number) => number.to_string(),
            Value::Bool(flag) => flag.to_string(),
            _ => return None,
        };
        Some(text).filter(|text| !text.is_empty())
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.text(key).is_some_and(|text| ["true", "yes", "on", "1"].contains(&text.to_lowercase().as_str()))
    }

    /// A string, or the strings of a list.
    pub fn strings(&self, key: &str) -> Vec<&str> {
        let values = self.get(key).map(|value| value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice));
        values
            .unwrap_or_default()
            .iter()
            .filter_map(|value| if let Value::String(text) = value { Some(&**text) } else { None })
            .collect()
    }
}

/// The YAML's range and the body's start. The closing `---` counts even in mid-line.
fn find(file: &str) -> Option<(Range<usize>, usize)> {
    let (rest_of_line, rest) = file.trim_start_matches('\u{feff}').strip_prefix("---")?.split_once('\n')?;
    let (yaml, body) = rest.split_once("---").filter(|_| rest_of_line.trim().is_empty())?;
    let start = file.len() - rest.len();
    Some((start..start + yaml.len(), file.len() - body.trim_start().len()))
}

/// A map takes the last of a repeated key, as the client does.
fn keys(yaml: &str) -> Result<BTreeMap<String, Value>, String> {
    if yaml.len() > LARGEST_YAML_BYTES {
        return Err(format!("it is over {} KiB", LARGEST_YAML_BYTES >> 10));
    }
    serde_yaml::from_str::<Option<_>>(yaml).map(Option::unwrap_or_default).map_err(|fault| fault.to_string())
}

fn untabbed(yaml: &str) -> String {
    let spaced = |line: &str| {
        let rest = line.trim_start_matches('\t');
        "  ".repeat(line.len() - rest.len()) + rest
    };
    yaml.split_inclusive('\n').map(spaced).collect()
}

/// The client's second try: top-level values that look like YAML syntax become literal strings.
fn requoted(yaml: &str, rules: &loading::Frontmatter) -> String {
    let quoted = |line: &str| {
        let (key, value) = line.split_once(": ").filter(|_| rules.retries_crlf || !line.ends_with('\r'))?;
        let value = value.trim();
        let is_key = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic() || "_-".contains(letter));
        let has_quotes = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
        let is_list = || value.starts_with('[') && serde_yaml::from_str::<Vec<Value>>(value).is_ok();
        let is_odd = rules.retried.iter().any(|mark| value.contains(mark));
        (is_key && is_odd && !has_quotes && !is_list()).then(|| format!("{key}: {}", serde_json::Value::from(value)))
    };
    yaml.split('\n').map(|line| quoted(line).map_or(Cow::Borrowed(line), Cow::Owned)).collect::<Vec<_>>().join("\n")
}
