//! Masks what looks like a secret in text that is about to be shown or shared.
//!
//! A secret is known by its own form (`shape`), by what it is called (`named`), or by the login that
//! it belongs to (`login`).

mod login;
mod named;
mod shape;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::text::json::{embedded, parse_table};

/// `rules/secrets.yaml`, which explains each field. Every line of output is searched, so no regex
/// is compiled.
#[derive(Deserialize)]
struct SecretWords {
    prefixes: String,
    webhooks: String,
    passwords: Endings,
    unspaced: String,
    unspaced_links: String,
    short: String,
    accounts: String,
    copiers: String,
    readers: Vec<String>,
    secrets: Endings,
    doubtful: Endings,
    links: String,
    prepositions: String,
    remarks: String,
    options: BTreeMap<String, String>,
}

/// Words with spaces between them, split once, since every word of the output is held against them.
#[derive(Deserialize)]
#[serde(from = "String")]
struct Endings(Vec<String>);

impl From<String> for Endings {
    fn from(words: String) -> Self {
        Self(words.split(' ').map(str::to_owned).collect())
    }
}

impl Endings {
    fn end(&self, name: &str) -> bool {
        // The last letter rules out most, and is cheaper to compare.
        let last = name.as_bytes().last();
        self.0
            .iter()
            .any(|ending| ending.as_bytes().last() == last && name.ends_with(ending.as_str()))
    }
}

static TABLE: LazyLock<SecretWords> = LazyLock::new(|| parse_table(embedded!("secrets")));

/// What stands in for a secret.
pub const MASK: &str = "[masked]";

/// Whether `answer` is one word, given to a question that asks for a password.
pub(crate) fn is_answer_to(question: &str, answer: &str) -> bool {
    named::names_a_password(question) && named::could_be_password(answer.trim())
}

/// `text` with each likely secret replaced by [`MASK`]. Paths, git hashes, UUIDs and prose are left
/// alone.
///
/// Mask before cutting or splitting a text: half a secret may no longer look like one.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut spans: Vec<_> = [shape::find(text), named::find(text), login::find(text)].concat();
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        if span.start >= done {
            masked.push_str(&text[done..span.start]);
            masked.push_str(MASK);
        }
        done = done.max(span.end);
    }
    masked.push_str(&text[done..]);
    Cow::Owned(masked)
}
