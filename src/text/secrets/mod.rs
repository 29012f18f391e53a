//! Masks what looks like a secret in text that is about to be shown or shared.
//!
//! A secret is known by its own form, here, or by the words around it, in `named`.

mod named;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use super::json::{embedded, parse_table};
use super::lines::span_in;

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
        let mut endings = self.0.iter();
        endings.any(|it| it.as_bytes().last() == last && name.ends_with(it.as_str()))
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
    let mut spans = private_keys(text);
    let words = by_shape(text).into_iter().chain(named::find(text));
    spans.extend(words.map(|secret| span_in(text, secret)));
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        // Secrets that overlap share one mask.
        if span.start >= done {
            masked.push_str(&text[done..span.start]);
            masked.push_str(MASK);
        }
        done = done.max(span.end);
    }
    masked.push_str(&text[done..]);
    Cow::Owned(masked)
}

const MIN_AFTER_PREFIX: usize = 16;
const MIN_RANDOM: usize = 24;

/// Secrets that give themselves away by their form: vendor prefixes and long random strings.
fn by_shape(text: &str) -> Vec<&str> {
    let mut secrets = Vec::new();
    let runs = text.split(|ch: char| !ch.is_ascii_alphanumeric() && !"+/_-.:".contains(ch));
    for run in runs.filter(|run| run.len() > MIN_AFTER_PREFIX) {
        // The path of a webhook is all that it takes to post to it.
        let hooks = TABLE
            .webhooks
            .split(' ')
            .filter_map(|it| run.split_once(it));
        secrets.extend(hooks.map(|(_, path)| path).filter(|path| !path.is_empty()));
        let words = run.split(['/', ':']).map(|word| word.trim_end_matches('.'));
        secrets.extend(words.filter(|word| has_prefix(word)));
        let long = run.split(['.', ':']).filter(|it| it.len() >= MIN_RANDOM);
        secrets.extend(long.filter(|part| is_random(part) && !is_path(part)));
    }
    secrets
}

/// The blocks from `-----BEGIN … PRIVATE KEY-----` to their end, or to the end of the text.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (start, opening) in text.match_indices("-----BEGIN") {
        let rest = &text[start + opening.len()..];
        let title = rest.split('-').next().unwrap_or_default();
        if title.contains("PRIVATE KEY") && spans.last().is_none_or(|last| last.end <= start) {
            let after = rest
                .split_once("-----END")
                .and_then(|(_, title)| title.split_once("-----"));
            spans.push(start..text.len() - after.map_or(0, |(_, after)| after.len()));
        }
    }
    spans
}

/// A name such as `npm_config_registry_address` has a prefix too, but neither digits nor capitals
/// after it.
fn has_prefix(word: &str) -> bool {
    let prefixes = TABLE.prefixes.split(' ');
    let mut rests = prefixes.filter_map(|prefix| word.strip_prefix(prefix));
    rests.any(|rest| {
        rest.len() >= MIN_AFTER_PREFIX
            && rest.contains(|ch: char| ch.is_ascii_digit() || ch.is_uppercase())
    })
}

/// Base64 has slashes too, but no plain words between them.
fn is_path(run: &str) -> bool {
    let is_word = |segment: &&str| {
        segment.len() >= 3 && segment.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    run.split('/').filter(is_word).count() >= 2
}

/// Random text changes between capitals, small letters and digits at about every other step; names
/// do once a word. Hashes and UUIDs have letters of one case only.
fn is_random(run: &str) -> bool {
    let bytes = run.as_bytes();
    let class = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let starts_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let pairs = bytes.windows(2);
    let steps = pairs.filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let is_change = |pair: &&[u8]| class(pair[0]) != class(pair[1]) && !starts_word(pair);
    let changes = steps.clone().filter(is_change).count();
    let share = |is_member: fn(&u8) -> bool| {
        bytes.iter().filter(|byte| is_member(byte)).count() as f64 / bytes.len() as f64
    };
    let capitals = share(u8::is_ascii_uppercase);
    let small = share(u8::is_ascii_lowercase);
    // With more capitals than a name would have, fewer changes are proof enough.
    let min_changes = if capitals > 0.28 { 0.25 } else { 0.36 };
    capitals.min(small) > 0.15 && changes as f64 >= min_changes * steps.count() as f64
}
