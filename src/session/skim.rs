//! Splits a JSON object into its members without parsing their values.
//!
//! The index wants a few short fields of every line, and nearly all of a transcript's bytes are in strings that it
//! doesn't want. A parser stops at each escape in them; this stops only at quotes, which it finds 32 bytes at a time.
//! It checks that strings and brackets close, and leaves the rest of the syntax to whoever parses a value.

use wide::u8x32;

const BLOCK: usize = 32;

/// The members of one object, in order, each as its key and its value's text.
pub struct Members<'j> {
    json: &'j [u8],
    /// Where the text that is not yet skimmed starts.
    at: usize,
    quotes: Quotes<'j>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Closed,
    Broken,
}

impl<'j> Members<'j> {
    pub fn of(json: &'j [u8]) -> Self {
        let json = json.trim_ascii();
        let state = if json.starts_with(b"{") { State::Open } else { State::Broken };
        Self { json, at: 1, quotes: Quotes::new(json), state }
    }

    /// Whether the object, once skimmed to its end, was whole and had nothing after it.
    pub fn was_whole(&self) -> bool {
        self.state == State::Closed && self.at == self.json.len()
    }

    fn member(&mut self) -> Option<(&'j [u8], &'j [u8])> {
        let (open, close) = (self.quotes.next()?, self.quotes.next()?);
        if !self.json[self.at..open].trim_ascii().is_empty() {
            return None;
        }
        let start = self.json.len() - self.json[close + 1..].trim_ascii_start().strip_prefix(b":")?.len();
        let end = self.end_of_value(start)?;
        self.state = if self.json[end] == b',' { State::Open } else { State::Closed };
        self.at = end + 1;
        Some((&self.json[open + 1..close], self.json[start..end].trim_ascii()))
    }

    /// The place of the comma or brace after the value that starts at `at`.
    fn end_of_value(&mut self, mut at: usize) -> Option<usize> {
        let mut depth = 0_usize;
        loop {
            match self.json.get(at)? {
                b'"' => at = self.quotes.next().and(self.quotes.next())?,
                b',' | b'}' if depth == 0 => return Some(at),
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth = depth.checked_sub(1)?,
                b'\\' => return None,
                _ => {}
            }
            at += 1;
        }
    }
}

impl<'j> Iterator for Members<'j> {
    type Item = (&'j [u8], &'j [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        if self.state != State::Open {
            return None;
        }
        self.state = State::Broken;
        self.member()
    }
}

/// What stands between a string's quotes, with any escapes as they are.
pub fn unquoted(value: &[u8]) -> Option<&[u8]> {
    value.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

/// The places of the quotes that open and close strings.
struct Quotes<'j> {
    json: &'j [u8],
    block: usize,
    /// One bit for each quote of the block that is still to come.
    waiting: u32,
}

impl<'j> Quotes<'j> {
    fn new(json: &'j [u8]) -> Self {
        Self { json, block: 0, waiting: quotes_in(json) }
    }
}

impl Iterator for Quotes<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            while self.waiting == 0 {
                self.waiting = quotes_in(self.json.get(self.block + BLOCK..)?);
                self.block += BLOCK;
            }
            let at = self.block + self.waiting.trailing_zeros() as usize;
            self.waiting &= self.waiting - 1;
            let backslashes = self.json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
            if backslashes.is_multiple_of(2) {
                return Some(at);
            }
        }
    }
}

/// One bit for each quote in the first block of `json`.
#[inline]
fn quotes_in(json: &[u8]) -> u32 {
    match json.first_chunk::<BLOCK>() {
        Some(block) => u8x32::from_array(*block).simd_eq(u8x32::splat(b'"')).to_bitmask(),
        None => json.iter().rev().fold(0, |bits, &byte| bits << 1 | u32::from(byte == b'"')),
    }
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
            r#"[\\"{}\[\],:a\n]{0,50}"#.prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 20, 4, |inner| {
            let object = prop::collection::vec(("[a-z]{1,4}", inner.clone()), 0..4).prop_map(Value::from_iter);
            prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), object]
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_agrees_with_a_parser_and_refuses_every_prefix(object in prop::collection::vec(("[a-z]{1,4}", value()), 1..5)) {
            let object = Map::from_iter(object);
            for json in [serde_json::to_vec(&object)?, serde_json::to_vec_pretty(&object)?] {
                let mut members = Members::of(&json);
                let parsed = members.by_ref().map(|(key, value)| (String::from_utf8_lossy(key).into_owned(), serde_json::from_slice(value).unwrap()));
                prop_assert_eq!(&parsed.collect::<Map<_, _>>(), &object);
                prop_assert!(members.was_whole());
                for end in 0..json.len() {
                    let mut members = Members::of(&json[..end]);
                    members.by_ref().for_each(drop);
                    prop_assert!(!members.was_whole());
                }
            }
        }
    }
}
