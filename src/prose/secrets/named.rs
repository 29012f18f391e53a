//! Secrets that are known by their place: after `PASSWORD=`, "the token is" or `Bearer`, or inside a URL.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::MASK;

const PASSWORD: &str = "pass(?:word|wd|phrase)|contrase(?:ñ|n)a|senha|passwort";
const OTHER_NAME: &str = "secret|token|credentials?|clave|[_-](?:pass|pwd)|(?:api|access|secret|private|auth|signing|encryption|account|license)[_ -]?key";
/// Every pattern needs one of these. Most texts have none, and so never pay for compiling the patterns.
const CUES: &str = ":// curl pass pwd contrase senha secret token credential clave key bearer authorization";
const VALUE: &str = r#"(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|([^\s"'`=][^\s"'`]*))"#;

/// How much its place says about a value.
#[derive(Clone, Copy)]
enum Place {
    /// Nothing but a secret goes there.
    Certain,
    /// Prose and code go there too, so a bare value must look like neither.
    Likely,
}

static PATTERNS: LazyLock<Vec<(Regex, Place)>> = LazyLock::new(|| {
    let name = format!("(?i:{PASSWORD}|{OTHER_NAME})");
    [
        (r"://[^\s:/@]*:([^\s/]+)@".to_owned(), Place::Certain),
        (r"curl [^\n]*?(?:-u|--user) +[^\s:]+:([^\s'\x22]+)".to_owned(), Place::Certain),
        (format!("(?:{name}|_KEY)={VALUE}"), Place::Certain),
        (format!(r"(?m)(?i:{PASSWORD})(?::| is| es) +([A-Za-z]+)\.?\r?$"), Place::Certain),
        (format!(r#"{name}["'*]*[ \t]*(?::=|=>|[:=])[ \t]*{VALUE}"#), Place::Likely),
        (
            format!(r"{name}(?: (?:for|of|to|de|del|para)(?: [^\s]+){{1,3}}?)? (?i:is|es|was|to):? +{VALUE}"),
            Place::Likely,
        ),
        (format!("(?:(?i:bearer|authorization: basic|{PASSWORD})|--[a-z-]*{name}) +{VALUE}"), Place::Likely),
    ]
    .map(|(pattern, place)| (Regex::new(&pattern).expect("the pattern is valid"), place))
    .into()
});

/// What people say of a password, or write for its type, in the place of its value.
const REMARKS: &str = "wrong incorrect correct invalid valid required missing empty expired optional weak strong set \
    hashed encrypted stored right fine ok unchanged null none true false undefined string str \
    incorrecta correcta obligatoria";

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let lower = text.to_lowercase();
    let patterns = if CUES.split(' ').any(|cue| lower.contains(cue)) { PATTERNS.as_slice() } else { &[] };
    patterns.iter().flat_map(move |(pattern, place)| {
        pattern.captures_iter(text).filter_map(move |captures| {
            let value = captures.iter().skip(1).flatten().next()?;
            let is_quoted = text[..value.start()].ends_with(['"', '\'', '`']);
            let secret = if is_quoted { value.as_str() } else { trim_bare(value.as_str()) };
            let is_secret = is_quoted || matches!(place, Place::Certain) || looks_made_up(secret);
            (is_secret && !is_placeholder(secret)).then(|| value.start()..value.start() + secret.len())
        })
    })
}

/// Drops the punctuation, or the rest of a query string, after an unquoted value.
fn trim_bare(value: &str) -> &str {
    let value = value.split_once('&').filter(|(_, rest)| rest.contains('=')).map_or(value, |(value, _)| value);
    if value.starts_with(MASK) { MASK } else { value.trim_end_matches(['.', ',', ';', ')', '}']) }
}

fn is_placeholder(value: &str) -> bool {
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| !name.contains(char::is_lowercase) || name.starts_with(['{', '(']));
    value == MASK
        || is_variable
        || value.starts_with(['<', '{'])
        || value.chars().all(|c| matches!(c, '*' | 'x' | '.' | '…'))
        || REMARKS.split_whitespace().any(|remark| remark.eq_ignore_ascii_case(value))
}

/// Neither a word, nor a call, nor a path.
fn looks_made_up(value: &str) -> bool {
    let is_code = value.contains(['(', '<', '[']) || value.starts_with(['/', '~', '.']);
    let is_long_word = value.len() >= 20 && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    value.len() >= 4
        && !is_code
        && (is_long_word || value.contains(|c: char| c.is_ascii_digit() || "!@#$%^+".contains(c)))
}
