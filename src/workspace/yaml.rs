//! YAML as the client's parser reads it, where that differs from the library's, and within a budget.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_yaml::{Mapping, Value};

use crate::rules::loading;

const LARGEST_BYTES: usize = 64 << 10;
/// The library's time grows with the size times the depth of brackets, which their number bounds.
const MOST_BRACKETS: usize = 1000;
/// Aliases may repeat what they name until the document is this many times its written size.
const MOST_GROWTH: usize = 16;

/// Why a document has no keys.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it is over {} KiB", LARGEST_BYTES >> 10)]
    TooLarge,
    #[error("it has over {MOST_BRACKETS} opening brackets")]
    TooManyBrackets,
    #[error("its aliases make it over {MOST_GROWTH} times as large")]
    TooManyAliases,
    #[error("{0}")]
    Invalid(String),
}

/// The keys of a document. The last of a repeated key wins, tags are ignored, and `<<` merges.
pub fn keys(written: &str, rules: &loading::Frontmatter) -> Result<Mapping, Fault> {
    if written.len() > LARGEST_BYTES {
        return Err(Fault::TooLarge);
    }
    if written.matches(['[', '{']).count() > MOST_BRACKETS {
        return Err(Fault::TooManyBrackets);
    }
    if let Some(line) = unindented_continuation(written, rules) {
        return Err(Fault::Invalid(format!("its line {line} continues a list or a quoted value, and is not indented")));
    }
    let (yaml, room) = (tidied(written), Cell::new(Some((written.len() + 1) * MOST_GROWTH)));
    let mut value =
        Lenient { room: &room }.deserialize(serde_yaml::Deserializer::from_str(&yaml)).map_err(|fault| {
            if room.get().is_none() { Fault::TooManyAliases } else { Fault::Invalid(fault.to_string()) }
        })?;
    value.apply_merge().map_err(|fault| Fault::Invalid(fault.to_string()))?;
    match value {
        Value::Mapping(keys) => Ok(keys),
        Value::Null => Ok(Mapping::new()),
        _ => Err(Fault::Invalid("it has no `key: value` lines".to_owned())),
    }
}

/// The client accepts tabs that start a line or follow a list's dash, and control characters. The library doesn't.
fn tidied(yaml: &str) -> String {
    let spaced = |line: &str| {
        let rest = line.trim_start_matches('\t');
        let rest_spaced =
            if rest.trim_start().starts_with("-\t") { rest.replacen("-\t", "- ", 1) } else { rest.into() };
        "  ".repeat(line.len() - rest.len()) + &rest_spaced
    };
    let yaml: String = yaml.split_inclusive('\n').map(spaced).collect();
    yaml.replace(|letter: char| letter.is_control() && !letter.is_whitespace(), "\u{fffd}")
}

/// The library lets a `[…]` list or a quoted value go on in the first column, and the client doesn't.
fn unindented_continuation(yaml: &str, rules: &loading::Frontmatter) -> Option<usize> {
    let (mut awaited, mut after_comma) = (None, false);
    for (index, line) in yaml.lines().enumerate() {
        let Some(closer) = awaited else {
            awaited = left_open(line);
            continue;
        };
        let is_indented = line.is_empty() || line.starts_with([' ', '\t', '#']);
        let may_close = line.starts_with(closer) && (rules.comma_before_unindented_bracket || !after_comma);
        if !is_indented && !may_close {
            return Some(index + 1);
        }
        awaited = awaited.filter(|_| !line.contains(closer));
        after_comma = line.trim_end().ends_with(',');
    }
    None
}

/// The character that would close the value of a top-level key, if its line lacks it.
fn left_open(line: &str) -> Option<char> {
    let (_, value) = line.split_once(": ").filter(|_| line.starts_with(char::is_alphabetic))?;
    let mut letters = value.trim_start().chars();
    let closer = match letters.next()? {
        '[' => ']',
        quote @ ('"' | '\'') => quote,
        _ => return None,
    };
    (!letters.as_str().contains(closer)).then_some(closer)
}

/// Builds a value, and pays for each node and each byte of text.
#[derive(Clone, Copy)]
struct Lenient<'r> {
    room: &'r Cell<Option<usize>>,
}

impl Lenient<'_> {
    fn pay<E: de::Error>(self, price: usize) -> Result<(), E> {
        self.room.set(self.room.get().and_then(|room| room.checked_sub(price)));
        self.room.get().map(drop).ok_or_else(|| E::custom(Fault::TooManyAliases))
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

    scalars!(visit_bool(bool) as bool, visit_i64(i64) as i64, visit_u64(u64) as u64);
    scalars!(visit_f64(f64) as f64, visit_i128(i128) as f64, visit_u128(u128) as f64);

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
        tagged.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}
