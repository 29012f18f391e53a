//! A `usage` as a record holds it. Whatever is wrong with it, the message around it still counts.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::usage::{Usage, UsageFields};

/// None for one that no request could have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoggedUsage(pub Option<Usage>);

impl<'de> Deserialize<'de> for LoggedUsage {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(UsageVisitor).map(Self)
    }
}

/// To go by way of a `Value` would take as long as all the rest of a response's record.
struct UsageVisitor;

impl<'de> Visitor<'de> for UsageVisitor {
    type Value = Option<Usage>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        UsageFields::deserialize(MapAccessDeserializer::new(fields))
            .map(|fields| Usage::new(&fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        IgnoredAny::deserialize(SeqAccessDeserializer::new(list)).map(|_| None)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self::Value, E> {
        Ok(None)
    }
}
