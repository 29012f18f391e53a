//! Parts of a record that count as missing if they have the wrong shape, so that the record around
//! them still counts. To go by way of a `Value` would take several times as long.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub(super) type IfObject<T> = IfShaped<T, false>;
pub(super) type IfList<T> = IfShaped<Vec<T>, true>;

#[derive(Default)]
pub(super) struct IfShaped<T, const IS_LIST: bool>(pub Option<T>);

impl<'de, T: Deserialize<'de>, const IS_LIST: bool> Deserialize<'de> for IfShaped<T, IS_LIST> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(ShapeVisitor::<T, IS_LIST>(PhantomData))
            .map(Self)
    }
}

struct ShapeVisitor<T, const IS_LIST: bool>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const IS_LIST: bool> Visitor<'de> for ShapeVisitor<T, IS_LIST> {
    type Value = Option<T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        read_if(!IS_LIST, MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        read_if(IS_LIST, SeqAccessDeserializer::new(list))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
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

fn read_if<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    fits: bool,
    from: D,
) -> Result<Option<T>, D::Error> {
    if fits {
        T::deserialize(from).map(Some)
    } else {
        IgnoredAny::deserialize(from).map(|_| None)
    }
}
