//! Splits a JSON object into its members without parsing their values.
//!
//! The index and a record want a few fields of a line, and nearly all of a transcript's bytes are in
//! values that they don't want. A parser stops at every string and escape in them. This marks the
//! strings of 64 bytes at a time, one bit for each byte, and stops only at the punctuation
//! outside them. It checks that strings and brackets close, and leaves the rest of the syntax to
//! whoever parses a value.

use std::str::FromStr;

use wide::u8x32;

const BLOCK: usize = 64;

/// The members of one object, in order, each as its key and its value's text.
pub(crate) struct Members<'j> {
    json: &'j [u8],
    /// Where the text that is not yet skimmed starts.
    at: usize,
    punctuation: Punctuation<'j>,
    state: SkimState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SkimState {
    Open,
    Closed,
    Broken,
}

impl<'j> Members<'j> {
    pub(crate) fn new(json: &'j [u8]) -> Self {
        let inside = without_bom(json).trim_ascii().strip_prefix(b"{");
        let (json, state) = inside.map_or((&[][..], SkimState::Broken), |inside| {
            (inside, SkimState::Open)
        });
        Self {
            json,
            at: 0,
            punctuation: Punctuation {
                json,
                scanned: 0,
                waiting: 0,
                separators: 0,
                in_string: false,
            },
            state,
        }
    }

    /// Whether the object, once skimmed to its end, was whole and had nothing after it.
    pub(crate) fn was_whole(&self) -> bool {
        self.state == SkimState::Closed && self.at == self.json.len()
    }

    /// The place of the comma or brace after the next member.
    #[inline(always)]
    fn end_of_member(&mut self) -> Option<usize> {
        let mut depth = 0_usize;
        loop {
            let at = self.punctuation.next(depth > 0)?;
            match self.json[at] {
                b',' | b'}' if depth == 0 => return Some(at),
                b'{' | b'[' => depth += 1,
                _ => depth = depth.checked_sub(1)?,
            }
        }
    }
}

impl<'j> Iterator for Members<'j> {
    type Item = (&'j [u8], &'j [u8]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.state != SkimState::Open {
            return None;
        }
        self.state = SkimState::Broken;
        let colon = self
            .punctuation
            .next(false)
            .filter(|&at| self.json[at] == b':')?;
        let end = self.end_of_member()?;
        let key = unquoted(self.json[self.at..colon].trim_ascii())?;
        let value = self.json[colon + 1..end].trim_ascii();
        self.at = end + 1;
        self.state = if self.json[end] == b',' {
            SkimState::Open
        } else {
            SkimState::Closed
        };
        Some((key, value))
    }
}

pub(super) fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

/// The value of one member of an object.
pub(super) fn member<'j>(object: &'j [u8], name: &str) -> Option<&'j [u8]> {
    let (_, value) = Members::new(object).find(|(key, _)| *key == name.as_bytes())?;
    Some(value)
}

/// The same for a string, without its quotes.
pub(super) fn text_member<'j>(object: &'j [u8], name: &str) -> Option<&'j [u8]> {
    unquoted(member(object, name)?)
}

/// What stands between a string's quotes, with any escapes as they are.
pub(crate) fn unquoted(value: &[u8]) -> Option<&[u8]> {
    value.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

/// A short JSON string, such as an id or a time, as a `T`.
pub(super) fn from_text<T: FromStr>(value: &[u8]) -> Option<T> {
    str::from_utf8(unquoted(value)?).ok()?.parse().ok()
}

/// The places of the brackets, commas and colons that are outside strings.
struct Punctuation<'j> {
    json: &'j [u8],
    /// The end of the last block.
    scanned: usize,
    /// One bit for each place in that block that is still to come.
    waiting: u64,
    /// The commas and colons among them.
    separators: u64,
    in_string: bool,
}

impl Punctuation<'_> {
    /// Within a nested value, only the brackets matter.
    #[inline(always)]
    fn next(&mut self, is_nested: bool) -> Option<usize> {
        loop {
            let wanted = if is_nested {
                self.waiting & !self.separators
            } else {
                self.waiting
            };
            if wanted != 0 {
                let bit = wanted.trailing_zeros();
                self.waiting &= u64::MAX << bit << 1;
                return Some(self.scanned - BLOCK + bit as usize);
            }
            self.waiting = self.scan(SimdBlock::at_start_of(self.json.get(self.scanned..)?));
            self.scanned += BLOCK;
        }
    }

    #[inline(always)]
    fn scan(&mut self, block: SimdBlock) -> u64 {
        let mut quotes = block.places(|bytes| is(bytes, b'"'));
        if quotes == 0 && self.in_string {
            // The string is a long one, so the next block starts at its next quote.
            let rest = self.json.get(self.scanned + BLOCK..).unwrap_or_default();
            self.scanned += memchr::memchr(b'"', rest).unwrap_or(rest.len());
            return 0;
        }
        let mut doubtful = quotes & (block.places(|bytes| is(bytes, b'\\')) << 1 | 1);
        while doubtful != 0 {
            let before = &self.json[..self.scanned + doubtful.trailing_zeros() as usize];
            let backslashes = before
                .iter()
                .rev()
                .take_while(|&&byte| byte == b'\\')
                .count() as u64;
            quotes ^= (backslashes % 2) << doubtful.trailing_zeros();
            doubtful &= doubtful - 1;
        }
        // Each quote flips every bit from its own on.
        let flipped = [1, 2, 4, 8, 16, 32]
            .iter()
            .fold(quotes, |bits, shift| bits ^ bits << shift);
        let strings = if self.in_string { !flipped } else { flipped };
        self.in_string = strings >> (BLOCK - 1) == 1;
        // Square brackets and braces differ in one bit.
        let braced = |bytes: u8x32| bytes | u8x32::splat(b'{' ^ b'[');
        let brackets = block.places(|bytes| is(braced(bytes), b'{') | is(braced(bytes), b'}'));
        self.separators = block.places(|bytes| is(bytes, b',') | is(bytes, b':'));
        (brackets | self.separators) & !strings
    }
}

#[derive(Clone, Copy)]
struct SimdBlock([u8x32; 2]);

impl SimdBlock {
    #[inline(always)]
    fn at_start_of(json: &[u8]) -> Self {
        let bytes = json.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; BLOCK];
            padded[..json.len()].copy_from_slice(json);
            padded
        });
        let (halves, _) = bytes.as_chunks();
        Self([u8x32::from_array(halves[0]), u8x32::from_array(halves[1])])
    }

    /// One bit for each byte that passes `test`.
    #[inline(always)]
    fn places(self, test: impl Fn(u8x32) -> u8x32) -> u64 {
        u64::from(test(self.0[0]).to_bitmask()) | u64::from(test(self.0[1]).to_bitmask()) << 32
    }
}

#[inline(always)]
fn is(bytes: u8x32, wanted: u8) -> u8x32 {
    bytes.simd_eq(u8x32::splat(wanted))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::{Map, Value};

    use super::*;

    fn value() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<i32>().prop_map(Value::from),
            r#"(a{60,200})?[\\"{}\[\],:a\n]{0,50}"#.prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 20, 4, |inner| {
            let object = prop::collection::vec(("[a-z]{1,4}", inner.clone()), 0..4)
                .prop_map(Value::from_iter);
            prop_oneof![
                prop::collection::vec(inner, 0..4).prop_map(Value::from),
                object
            ]
        })
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn it_agrees_with_a_parser_and_refuses_every_prefix(
            object in prop::collection::vec(("[a-z]{1,4}", value()), 1..5)
        ) {
            let object = Map::from_iter(object);
            for json in [serde_json::to_vec(&object)?, serde_json::to_vec_pretty(&object)?] {
                let mut members = Members::new(&json);
                let parsed = members.by_ref().map(|(key, value)| {
                    let key = String::from_utf8_lossy(key).into_owned();
                    (key, serde_json::from_slice(value).unwrap())
                });
                prop_assert_eq!(&parsed.collect::<Map<_, _>>(), &object);
                prop_assert!(members.was_whole());
                for end in 0..json.len() {
                    let mut members = Members::new(&json[..end]);
                    members.by_ref().for_each(drop);
                    prop_assert!(!members.was_whole());
                }
            }
        }
    }
}
