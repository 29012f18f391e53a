//! Secrets that give themselves away by their form: vendor prefixes, key blocks, and long random
//! strings.

use std::ops::Range;

use super::TABLE;
use crate::text::lines::span_in;

const MIN_AFTER_PREFIX: usize = 16;
const MIN_RANDOM: usize = 24;

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut spans = private_keys(text);
    let runs = text.split(|ch: char| !ch.is_ascii_alphanumeric() && !"+/_-.:".contains(ch));
    for run in runs.filter(|run| run.len() > MIN_AFTER_PREFIX) {
        let hooks = TABLE
            .webhooks
            .split(' ')
            .filter_map(|address| Some(run.split_once(address)?.1));
        let keys = run
            .split(['/', ':'])
            .map(|word| word.trim_end_matches('.'))
            .filter(|word| has_prefix(word));
        let random = run
            .split(['.', ':'])
            .filter(|part| part.len() >= MIN_RANDOM && is_random(part) && !is_path(part));
        spans.extend(
            hooks
                .filter(|path| !path.is_empty())
                .chain(keys)
                .chain(random)
                .map(|secret| span_in(text, secret)),
        );
    }
    spans
}

/// The blocks from `-----BEGIN … PRIVATE KEY-----` to their end, or to the end of the text.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (start, opening) in text.match_indices("-----BEGIN") {
        let rest = &text[start + opening.len()..];
        let is_private = rest
            .split('-')
            .next()
            .is_some_and(|title| title.contains("PRIVATE KEY"));
        if is_private && spans.last().is_none_or(|last| last.end <= start) {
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
    let mut rests = TABLE
        .prefixes
        .split(' ')
        .filter_map(|prefix| word.strip_prefix(prefix));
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
    let steps = || {
        bytes
            .windows(2)
            .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
    };
    let changes = steps()
        .filter(|pair| class(pair[0]) != class(pair[1]) && !starts_word(pair))
        .count();
    let share = |is_member: fn(&u8) -> bool| {
        bytes.iter().filter(|byte| is_member(byte)).count() as f64 / bytes.len() as f64
    };
    let capitals = share(u8::is_ascii_uppercase);
    let small = share(u8::is_ascii_lowercase);
    // With more capitals than a name would have, fewer changes are proof enough.
    let min_changes = if capitals > 0.28 { 0.25 } else { 0.36 };
    capitals.min(small) > 0.15 && changes as f64 >= min_changes * steps().count() as f64
}
