//! Secrets that are known by their place: after `PASSWORD=`, "the token is" or `mysql -p`, or inside a URL.

use std::ops::Range;

use super::{MASK, TABLE, span_in};

/// With only a space after its name, a shorter value may be a commit id or a word with a digit.
const MIN_BARE_VALUE: usize = 16;
/// How far a value, or a program's option, is looked for.
const REACH_BYTES: usize = 2000;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let reach =
        |from: usize| text[from..text.floor_char_boundary(from + REACH_BYTES)].lines().next().unwrap_or_default();
    let mut secrets: Vec<_> = text.match_indices("://").filter_map(|(at, _)| in_address(reach(at + 3))).collect();
    for word in text.split(|ch: char| !ch.is_alphanumeric() && ch != '_' && ch != '-').filter(|word| word.len() > 1) {
        let rest = || reach(span_in(text, word).end);
        if let Some(option) = TABLE.options.get(word) {
            secrets.extend(after_option(rest(), option));
        } else if word == "curl" {
            let login = ["-u", "--user"].into_iter().find_map(|option| after_option(rest(), option));
            secrets.extend(login.and_then(|login| Some(login.split_once(':')?.1)));
        } else if ends_in(word, &TABLE.passwords) {
            secrets.extend(after_name(word, rest(), true));
        } else if ends_in(word, &TABLE.names) && word != "PASS" {
            secrets.extend(after_name(word, rest(), false));
        }
    }
    secrets.into_iter().filter(|secret| !is_placeholder(secret)).map(|secret| span_in(text, secret)).collect()
}

fn ends_in(word: &str, endings: &str) -> bool {
    let tail = |ending: &str| word.get(word.len().checked_sub(ending.len())?..);
    endings.split(' ').any(|ending| tail(ending).is_some_and(|tail| tail.eq_ignore_ascii_case(ending)))
}

fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// The password of `user:password@host`, or the token of `token@host`.
fn in_address(address: &str) -> Option<&str> {
    let (login, _) = address.split(['/', ' ']).next()?.rsplit_once('@')?;
    login.split_once(':').map(|(_, password)| password).or(Some(login).filter(|token| token.len() >= MIN_BARE_VALUE))
}

/// The value of `-p VALUE` or `-pVALUE` among a program's arguments.
fn after_option<'t>(arguments: &'t str, option: &str) -> Option<&'t str> {
    let command = arguments.split(['|', ';']).next()?;
    let (_, rest) = command.split_once(&format!(" {option}"))?;
    let (secret, _) = value(rest.trim_start())?;
    // A port is published with -p too, as in `-p 3306:3306`.
    Some(secret).filter(|secret| !secret.starts_with('-') && !secret.split(':').all(|port| port.parse::<u16>().is_ok()))
}

/// The value in `NAME=value`, `name: value`, "name for staging is value" or "name value".
fn after_name<'t>(name: &str, rest: &'t str, is_password: bool) -> Option<&'t str> {
    let after_quote = rest.trim_start_matches(['"', '\'', '*', ']']).trim_start();
    let assigned = [":=", "=>", "=", ":"].into_iter().find_map(|sign| after_quote.strip_prefix(sign));
    let linked = assigned.or_else(|| after_link(rest));
    let (secret, is_quoted) = value(linked.or(rest.strip_prefix(' '))?.trim_start())?;
    let is_secret = if is_password {
        let ends_line = linked.is_some_and(|linked| linked.trim().trim_end_matches('.') == secret);
        let is_set =
            rest.starts_with('=') || name.starts_with("--") || (assigned.is_some() || ends_line) && is_word(secret);
        is_set || is_quoted && linked.is_some() || looks_made_up(secret)
    } else {
        let is_set =
            assigned.is_some() && (is_quoted || rest.starts_with('=')) && ends_in(name, "secret token api_key apikey");
        let min_length =
            if linked.is_some() || name.starts_with("--") || name == "Bearer" { 8 } else { MIN_BARE_VALUE };
        is_set || secret.len() >= min_length && looks_made_up(secret) && !is_id(name, secret)
    };
    Some(secret).filter(|_| is_secret)
}

/// What follows "is" in " is x" or " for the staging server is x".
fn after_link(rest: &str) -> Option<&str> {
    let mut words = rest.strip_prefix(' ')?.split(' ').peekable();
    let reach = if is_one_of(words.peek()?, &TABLE.prepositions) { 5 } else { 1 };
    let link = words.take(reach).find(|word| word.ends_with(':') || is_one_of(word, &TABLE.links))?;
    Some(&rest[span_in(rest, link).end..])
}

/// The value that `text` starts with, and whether it is in quotes.
fn value(text: &str) -> Option<(&str, bool)> {
    let quote = text.chars().next().filter(|ch| "\"'`".contains(*ch));
    if let Some((quoted, _)) = quote.and_then(|quote| text[1..].split_once(quote)) {
        return Some((quoted, true));
    }
    let bare = text.split(|ch: char| ch.is_whitespace() || "\"'`".contains(ch)).next()?;
    // The rest of a query string is no part of the value.
    let bare = bare.split_once('&').filter(|(_, rest)| rest.contains('=')).map_or(bare, |(bare, _)| bare);
    Some((bare.trim_end_matches(['.', ',', ';', ')', '}']), false))
}

fn is_placeholder(value: &str) -> bool {
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| !name.contains(char::is_lowercase) || name.starts_with(['{', '(']));
    is_variable
        || value.contains(MASK)
        || value.starts_with(['<', '{', '=', ' '])
        || value.len() < 2
        || value.chars().all(|ch| matches!(ch, '*' | 'x' | '.' | '…'))
        || is_one_of(value, &TABLE.remarks)
}

fn is_word(value: &str) -> bool {
    value.chars().all(|ch| ch.is_alphanumeric() || ch == '-' || ch == '_')
}

/// "Session 5e551000-…" names a conversation. A session's secret stands in a cookie, whose name is longer.
fn is_id(name: &str, value: &str) -> bool {
    name.eq_ignore_ascii_case("session") && value.split('-').next().is_some_and(|start| start.len() == 8)
}

/// Neither a word, nor a call, nor a path or a file's name.
fn looks_made_up(value: &str) -> bool {
    let has_extension = value.rsplit_once('.').is_some_and(|(_, end)| end.len() <= 5 && is_word(end));
    let is_code = value.trim_end_matches('=').contains(['(', '<', '[', '='])
        || value.starts_with(['/', '~', '.'])
        || has_extension;
    let is_long_word = value.len() >= 24 && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    value.len() >= 4
        && !is_code
        && (is_long_word || value.contains(|ch: char| ch.is_ascii_digit() || "!@#$%^+".contains(ch)))
}
