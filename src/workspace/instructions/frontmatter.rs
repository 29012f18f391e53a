//! Frontmatter, found and parsed exactly as forgivingly as the client does.

use std::borrow::Cow;
use std::ops::Range;

use serde_yaml::{Mapping, Value};

use super::yaml;
use crate::files::FrontmatterProblem;
use crate::spec::loading::FrontmatterSyntax;
use crate::text::lines;
use crate::text::lines::Line;

/// The block between a first line `---` and the next `---`.
#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// Where the YAML stands in the file. Empty without frontmatter.
    pub yaml: Range<usize>,
    /// Where the body starts.
    pub end: usize,
    /// Why the client loses every key, if it does.
    pub problem: Option<FrontmatterProblem>,
    keys: Mapping,
}

impl Frontmatter {
    pub fn parse(file: &str, syntax: &FrontmatterSyntax) -> Self {
        let Some((yaml, end)) = find(file) else {
            return Self {
                problem: why_unseen(file),
                ..Self::default()
            };
        };
        let written = &file[yaml.clone()];
        let keys = yaml::keys(written, syntax).or_else(|problem| match problem {
            FrontmatterProblem::Invalid { .. } => {
                yaml::keys(&requoted(written, syntax), syntax).map_err(|_| problem)
            }
            _ => Err(problem),
        });
        match keys {
            Ok(keys) => Self {
                yaml,
                end,
                problem: None,
                keys,
            },
            Err(problem) => Self {
                yaml,
                end,
                problem: Some(problem),
                keys: Mapping::new(),
            },
        }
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
        self.text(key)
            .is_some_and(|text| ["true", "yes", "on", "1"].contains(&text.to_lowercase().as_str()))
    }

    /// The line of `file` that sets a top-level key.
    pub fn key_line(&self, file: &str, key: &str) -> Option<Range<usize>> {
        let sets_it = |line: &Line| {
            line.text
                .split_once(':')
                .is_some_and(|(own, _)| own.trim_matches(['"', '\'']).trim_end() == key)
        };
        lines::lines(file, self.yaml.clone())
            .filter(sets_it)
            .last()
            .map(|line| line.span())
    }

    /// A string, or the strings of a list and of the lists in it.
    pub fn strings(&self, key: &str) -> Vec<&str> {
        self.get(key).map(strings).unwrap_or_default()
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
    let (rest_of_line, rest) = file
        .trim_start_matches('\u{feff}')
        .strip_prefix("---")?
        .split_once('\n')?;
    if !rest_of_line.trim().is_empty() {
        return None;
    }
    let (yaml, body) = rest.split_once("---")?;
    let start = file.len() - rest.len();
    Some((
        start..start + yaml.len(),
        file.len() - body.trim_start().len(),
    ))
}

/// Why the client finds no frontmatter in a file that seems to have some.
fn why_unseen(file: &str) -> Option<FrontmatterProblem> {
    if find(file.trim_start_matches('\u{feff}').trim_start()).is_some() {
        Some(FrontmatterProblem::Displaced)
    } else if file.starts_with("---\r") && !file.contains('\n') {
        Some(FrontmatterProblem::BareReturns)
    } else {
        None
    }
}

/// The client's second try: top-level values that look like YAML syntax become literal strings.
fn requoted(yaml: &str, syntax: &FrontmatterSyntax) -> String {
    let lines = yaml
        .split('\n')
        .map(|line| with_quoted_value(line, syntax).map_or(Cow::Borrowed(line), Cow::Owned));
    lines.collect::<Vec<_>>().join("\n")
}

/// `paths: *.ts` as `paths: "*.ts"`. None for a line that the client leaves as it is.
fn with_quoted_value(line: &str, syntax: &FrontmatterSyntax) -> Option<String> {
    if line.ends_with('\r') && !syntax.retries_crlf {
        return None;
    }
    let (key, value) = line.split_once(':')?;
    let value = value.strip_prefix([' ', '\t'])?.trim();
    let is_key = !key.is_empty()
        && key
            .chars()
            .all(|ch| ch.is_ascii_alphabetic() || "_-".contains(ch));
    let has_quotes = ['"', '\'']
        .iter()
        .any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let is_list = || {
        value.starts_with('[')
            && yaml::keys(line, syntax).is_ok_and(|keys| keys.values().all(Value::is_sequence))
    };
    let is_odd = syntax.retried.iter().any(|mark| value.contains(mark));
    (is_key && is_odd && !has_quotes && !is_list())
        .then(|| format!("{key}: {}", serde_json::Value::from(value)))
}
