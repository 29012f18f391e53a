//! Frontmatter, found and parsed exactly as forgivingly as the client does. Its YAML parser differs
//! from the library's in places, and ours keeps to a budget.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::path::Path;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde_yaml::{Mapping, Value};

use crate::files::FrontmatterProblem::{self, Invalid, OverLimit};
use crate::spec::loading::FrontmatterSyntax;
use crate::text::lines;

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
        let keys = yaml_keys(written, syntax).or_else(|problem| match problem {
            // If the second try fails too, the first error is the one about what was written.
            Invalid { .. } => yaml_keys(&requoted(written, syntax), syntax).map_err(|_| problem),
            _ => Err(problem),
        });
        Self {
            yaml,
            end,
            problem: keys.as_ref().err().cloned(),
            keys: keys.unwrap_or_default(),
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
        let setting = lines::lines(file, self.yaml.clone()).filter(|line| {
            let own = line.text.split_once(':').map(|(own, _)| own);
            own.is_some_and(|own| own.trim_matches(['"', '\'']).trim_end() == key)
        });
        // The last of a repeated key wins.
        setting.last().map(|line| line.span())
    }

    /// The `name`, or else that of the file at `path`.
    pub(crate) fn name_or_stem(&self, path: &Path) -> String {
        let stem = path.file_stem().unwrap_or_default().display();
        self.text("name").unwrap_or_else(|| stem.to_string())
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
    let opened = file.trim_start_matches('\u{feff}').strip_prefix("---")?;
    let (rest_of_line, rest) = opened.split_once('\n')?;
    let (yaml, body) = rest.split_once("---")?;
    let end = file.len() - body.trim_start().len();
    let is_alone = rest_of_line.trim().is_empty();
    is_alone.then(|| (lines::span_in(file, yaml), end))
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
    let lines = yaml.split('\n');
    let lines = lines.map(|line| with_quoted_value(line, syntax).unwrap_or(line.to_owned()));
    lines.collect::<Vec<_>>().join("\n")
}

/// `paths: *.ts` as `paths: "*.ts"`. None for a line that the client leaves as it is.
fn with_quoted_value(line: &str, syntax: &FrontmatterSyntax) -> Option<String> {
    // Some clients don't retry a line that ends in CRLF, so the file fails there.
    if line.ends_with('\r') && !syntax.retries_crlf {
        return None;
    }
    let (key, value) = line.split_once(':')?;
    let value = value.strip_prefix([' ', '\t'])?.trim();
    let is_letter = |ch: char| ch.is_ascii_alphabetic() || "_-".contains(ch);
    let is_key = !key.is_empty() && key.chars().all(is_letter);
    let has_quotes = value.starts_with(['"', '\'']) && value.ends_with(&value[..1]);
    let is_list = || {
        value.starts_with('[')
            && yaml_keys(line, syntax).is_ok_and(|keys| keys.values().all(Value::is_sequence))
    };
    let is_odd = syntax.retried.iter().any(|mark| value.contains(mark));
    // A JSON string is one in YAML too.
    (is_key && is_odd && !has_quotes && !is_list())
        .then(|| format!("{key}: {}", serde_json::Value::from(value)))
}

const MAX_BYTES: usize = 64 << 10;
/// The library's time grows with the size times the depth of brackets, which their number bounds.
const MAX_BRACKETS: usize = 1000;
/// Aliases may repeat what they name until the document is this many times its written size.
const MAX_GROWTH: usize = 16;

/// The keys of a document. The last of a repeated key wins, tags are ignored, and `<<` merges.
fn yaml_keys(written: &str, syntax: &FrontmatterSyntax) -> Result<Mapping, FrontmatterProblem> {
    if written.len() > MAX_BYTES {
        return Err(OverLimit(format!("it is over {} KiB", MAX_BYTES >> 10)));
    }
    if written.matches(['[', '{']).count() > MAX_BRACKETS {
        let cause = format!("it has over {MAX_BRACKETS} opening brackets");
        return Err(OverLimit(cause));
    }
    if let line @ Some(_) = unindented_continuation(written, syntax) {
        let cause = "a line continues a list or a quoted value, and is not indented".to_owned();
        return Err(Invalid { cause, line });
    }
    let yaml = tidied(written);
    // A few aliases that name each other can unfold into gigabytes.
    let room = Cell::new(Some((written.len() + 1) * MAX_GROWTH));
    let parsed = Lenient { room: &room }.deserialize(serde_yaml::Deserializer::from_str(&yaml));
    let mut value = parsed.map_err(|err| match room.get() {
        Some(_) => invalid(&err),
        None => OverLimit(format!(
            "its aliases make it over {MAX_GROWTH} times as large"
        )),
    })?;
    value.apply_merge().map_err(|err| invalid(&err))?;
    match value {
        Value::Mapping(keys) => Ok(keys),
        // Frontmatter that is empty, or has only comments.
        Value::Null => Ok(Mapping::new()),
        _ => Err(Invalid {
            cause: "it has no `key: value` lines".to_owned(),
            line: None,
        }),
    }
}

/// The library's message names where it stopped, and then where the value began. The second is the
/// line to mend, and only the message has it.
fn invalid(err: &serde_yaml::Error) -> FrontmatterProblem {
    let message = err.to_string();
    let mut parts = message.split(" at line ");
    let cause = parts.next().unwrap_or_default().to_owned();
    let place = parts.last();
    let line = place.and_then(|place| place.split(' ').next()?.parse().ok());
    Invalid { cause, line }
}

/// The client accepts tabs that start a line or follow a list's dash, and control characters. The
/// library doesn't.
fn tidied(yaml: &str) -> String {
    let mut spaced = String::new();
    for line in yaml.split_inclusive('\n') {
        let rest = line.trim_start_matches('\t');
        spaced += &"  ".repeat(line.len() - rest.len());
        if rest.trim_start().starts_with("-\t") {
            spaced += &rest.replacen("-\t", "- ", 1);
        } else {
            spaced += rest;
        }
    }
    let is_refused = |ch: char| ch.is_control() && !ch.is_whitespace();
    spaced.replace(is_refused, "\u{fffd}")
}

/// The library lets a `[…]` list or a quoted value go on in the first column, and the client
/// doesn't.
fn unindented_continuation(yaml: &str, syntax: &FrontmatterSyntax) -> Option<usize> {
    let mut awaited = None;
    let mut after_comma = false;
    for (index, line) in yaml.lines().enumerate() {
        let Some(closer) = awaited else {
            awaited = left_open(line);
            continue;
        };
        let is_indented = line.is_empty() || line.starts_with([' ', '\t', '#']);
        let may_close =
            line.starts_with(closer) && (syntax.comma_before_unindented_bracket || !after_comma);
        if !is_indented && !may_close {
            return Some(index + 1);
        }
        if line.contains(closer) {
            awaited = None;
        }
        after_comma = line.trim_end().ends_with(',');
    }
    None
}

/// The character that would close the value of a top-level key, if its line lacks it.
fn left_open(line: &str) -> Option<char> {
    if !line.starts_with(char::is_alphabetic) {
        return None;
    }
    let (_, value) = line.split_once(": ")?;
    let mut chars = value.trim_start().chars();
    let closer = match chars.next()? {
        '[' => ']',
        quote @ ('"' | '\'') => quote,
        _ => return None,
    };
    (!chars.as_str().contains(closer)).then_some(closer)
}

/// Builds a value, and pays for each node and each byte of text.
#[derive(Clone, Copy)]
struct Lenient<'r> {
    room: &'r Cell<Option<usize>>,
}

impl Lenient<'_> {
    fn pay<E: de::Error>(self, price: usize) -> Result<(), E> {
        let left = self.room.get().and_then(|room| room.checked_sub(price));
        self.room.set(left);
        left.map(drop).ok_or_else(|| E::custom("no room is left"))
    }
}

impl<'de> DeserializeSeed<'de> for Lenient<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        self.pay(1)?;
        source.deserialize_any(self)
    }
}

/// The visitor's methods for values that need no more than a conversion.
macro_rules! scalars {
    ($($method:ident($type:ty) as $stored:ty),*) => {$(
        fn $method<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(Value::from(scalar as $stored))
        }
    )*};
}

impl<'de> Visitor<'de> for Lenient<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    scalars!(visit_bool(bool) as bool, visit_f64(f64) as f64);
    scalars!(visit_i64(i64) as i64, visit_u64(u64) as u64);
    // A `Value` has no room for these.
    scalars!(visit_i128(i128) as f64, visit_u128(u128) as f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.pay(text.len()).map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry_seed(self, self).transpose());
        entries.collect::<Result<_, _>>().map(Value::Mapping)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        // The library shows a value with a `!tag` as an enum.
        let (de::IgnoredAny, value) = tagged.variant()?;
        value.newtype_variant_seed(self)
    }
}
