//! YAML as the client's parser reads it, where that differs from the library's, and within a
//! budget.

use std::cell::Cell;
use std::fmt;

use serde::de;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde_yaml::{Mapping, Value};

use crate::files::FrontmatterProblem;
use crate::spec::loading::FrontmatterSyntax;

const MAX_BYTES: usize = 64 << 10;
/// The library's time grows with the size times the depth of brackets, which their number bounds.
const MAX_BRACKETS: usize = 1000;
/// Aliases may repeat what they name until the document is this many times its written size.
const MAX_GROWTH: usize = 16;

/// The keys of a document. The last of a repeated key wins, tags are ignored, and `<<` merges.
pub(crate) fn keys(
    written: &str,
    syntax: &FrontmatterSyntax,
) -> Result<Mapping, FrontmatterProblem> {
    use FrontmatterProblem::{Invalid, OverLimit};
    if written.len() > MAX_BYTES {
        return Err(OverLimit(format!("it is over {} KiB", MAX_BYTES >> 10)));
    }
    if written.matches(['[', '{']).count() > MAX_BRACKETS {
        return Err(OverLimit(format!(
            "it has over {MAX_BRACKETS} opening brackets"
        )));
    }
    if let Some(line) = unindented_continuation(written, syntax) {
        let cause = "a line continues a list or a quoted value, and is not indented".to_owned();
        return Err(Invalid {
            cause,
            line: Some(line),
        });
    }
    let yaml = tidied(written);
    let room = Cell::new(Some((written.len() + 1) * MAX_GROWTH));
    let mut value =
        match (Lenient { room: &room }).deserialize(serde_yaml::Deserializer::from_str(&yaml)) {
            Ok(value) => value,
            Err(_) if room.get().is_none() => {
                return Err(OverLimit(format!(
                    "its aliases make it over {MAX_GROWTH} times as large"
                )));
            }
            Err(err) => return Err(invalid(&err)),
        };
    value.apply_merge().map_err(|err| invalid(&err))?;
    match value {
        Value::Mapping(keys) => Ok(keys),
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
    let line = parts
        .last()
        .and_then(|place| place.split(' ').next()?.parse().ok());
    FrontmatterProblem::Invalid { cause, line }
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
    spaced.replace(
        |ch: char| ch.is_control() && !ch.is_whitespace(),
        "\u{fffd}",
    )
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
        self.room
            .set(self.room.get().and_then(|room| room.checked_sub(price)));
        self.room
            .get()
            .map(drop)
            .ok_or_else(|| E::custom("no room is left"))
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

    scalars!(
        visit_bool(bool) as bool,
        visit_i64(i64) as i64,
        visit_u64(u64) as u64
    );
    scalars!(
        visit_f64(f64) as f64,
        visit_i128(i128) as f64,
        visit_u128(u128) as f64
    );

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
        tagged
            .variant::<de::IgnoredAny>()?
            .1
            .newtype_variant_seed(self)
    }
}
