//! Secrets that give themselves away by their form: vendor prefixes, key blocks, and long random strings.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static KNOWN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        -----BEGIN[A-Z\x20]*PRIVATE\x20KEY[A-Z\x20]*----- (?s:.*?) (?: -----END[A-Z\x20]*----- | \z )
        | (?-u:\b) (?:
            (?: sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[abeprs]- | xapp-
              | AIza | GOCSPX- | ya29\. | pypi-Ag | shp(?:at|ss)_ | do[op]_v1_ | dckr_pat_ | hvs\. ) [A-Za-z0-9_-]{16,}
            | (?: npm | hf | gsk ) _ [A-Za-z0-9]{30,}
            | (?: AKIA | ASIA ) [A-Z0-9]{16}
            | SG \. [A-Za-z0-9_-]{16,} \. [A-Za-z0-9_-]{16,}
            | eyJ [A-Za-z0-9_-]{8,} \. [A-Za-z0-9_-]{8,} \. [A-Za-z0-9_-]*
            | hooks\.slack\.com/services/ [A-Za-z0-9/]+
        )";
    Regex::new(pattern).expect("the pattern is valid")
});

static LONG_RUN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9+/_-]{24,}={0,2}").expect("the pattern is valid"));

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let random = LONG_RUN.find_iter(text).filter(|run| !is_path(run.as_str()) && is_random(run.as_str()));
    KNOWN.find_iter(text).chain(random).map(|found| found.range())
}

/// Base64 has slashes too, but no plain words between them.
fn is_path(run: &str) -> bool {
    let is_word = |segment: &&str| segment.len() >= 3 && segment.bytes().all(|byte| byte.is_ascii_lowercase());
    run.split('/').filter(is_word).count() >= 2
}

/// Random text changes between capitals, small letters and digits at about every other step; names do once a word.
/// Hashes and UUIDs have letters of one case only.
fn is_random(run: &str) -> bool {
    let bytes = run.as_bytes();
    let class = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let starts_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let steps = || bytes.windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let changes = steps().filter(|pair| class(pair[0]) != class(pair[1]) && !starts_word(pair)).count();
    let share =
        |is_member: fn(&u8) -> bool| bytes.iter().filter(|byte| is_member(byte)).count() as f64 / bytes.len() as f64;
    let (capitals, small) = (share(u8::is_ascii_uppercase), share(u8::is_ascii_lowercase));
    // With more capitals than a name would have, fewer changes are proof enough.
    let least_changes = if capitals > 0.28 { 0.25 } else { 0.36 };
    capitals.min(small) > 0.15 && changes as f64 >= least_changes * steps().count() as f64
}
