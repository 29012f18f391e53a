//! Frontmatter, found and parsed exactly as forgivingly as the client does.

use std::borrow::Cow;
use std::ops::Range;

use serde_yaml::{Mapping, Value};

use super::yaml::{self, Fault};
use crate::rules::loading;

/// The block between a first line `---` and the next `---`.
#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// Where the YAML stands in the file. Empty without frontmatter.
    pub yaml: Range<usize>,
    /// Where the body starts.
    pub end: usize,
    /// Why the client loses every key, if it does.
    pub fault: Option<String>,
    /// Whether the fault is a limit of this program, which the client may not share.
    pub over_limit: bool,
    keys: Mapping,
}

impl Frontmatter {
    pub fn parse(file: &str, rules: &loading::Frontmatter) -> Self {
        let Some((yaml, end)) = find(file) else { return Self::default() };
        let written = &file[yaml.clone()];
        let keys = yaml::keys(written, rules).or_else(|fault| match fault {
            Fault::Invalid(_) => yaml::keys(&requoted(written, rules), rules).map_err(|_| fault),
            _ => Err(fault),
        });
        let over_limit = !matches!(keys, Ok(_) | Err(Fault::Invalid(_)));
        let fault = keys.as_ref().err().map(Fault::to_string);
        Self { yaml, end, fault, over_limit, keys: keys.unwrap_or_default() }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.get(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().filter_map(Value::as_str)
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

    /// A string, or the strings of a list and of the lists in it.
    pub fn strings(&self, key: &str) -> Vec<&str> {
        self.get(key).map(strings).unwrap_or_default()
    }

    /// Whether `file` has frontmatter that the client doesn't see, because blank lines precede it.
    pub fn is_displaced(file: &str) -> bool {
        find(file).is_none() && find(file.trim_start_matches('\u{feff}').trim_start()).is_some()
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Sequence(items) => items.iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The YAML's range and the body's start. The closing `---` counts even in mid-line.
fn find(file: &str) -> Option<(Range<usize>, usize)> {
    let (rest_of_line, rest) = file.trim_start_matches('\u{feff}').strip_prefix("---")?.split_once('\n')?;
    let (yaml, body) = rest.split_once("---").filter(|_| rest_of_line.trim().is_empty())?;
    let start = file.len() - rest.len();
    Some((start..start + yaml.len(), file.len() - body.trim_start().len()))
}

/// The client's second try: top-level values that look like YAML syntax become literal strings.
fn requoted(yaml: &str, rules: &loading::Frontmatter) -> String {
    let quoted = |line: &str| {
        let (key, value) = line.split_once(':').filter(|_| rules.retries_crlf || !line.ends_with('\r'))?;
        let value = value.strip_prefix([' ', '\t'])?.trim();
        let is_key = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic() || "_-".contains(letter));
        let has_quotes = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
        let is_list = || {
            value.starts_with('[') && yaml::keys(line, rules).is_ok_and(|keys| keys.values().all(Value::is_sequence))
        };
        let is_odd = rules.retried.iter().any(|mark| value.contains(mark));
        (is_key && is_odd && !has_quotes && !is_list()).then(|| format!("{key}: {}", serde_json::Value::from(value)))
    };
    yaml.split('\n').map(|line| quoted(line).map_or(Cow::Borrowed(line), Cow::Owned)).collect::<Vec<_>>().join("\n")
}
