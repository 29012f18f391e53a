//! Secrets that are known by their place: after `PASSWORD=`, "the token is" or `mysql -p`, or
//! inside a URL.

use std::ops::Range;

use super::{MASK, TABLE};
use crate::text::lines::span_in;

/// A shorter value that is not assigned may be a short commit id, or a word with a digit.
const MIN_LONG_VALUE: usize = 16;
/// How far a value, or a program's option, is looked for.
const REACH_BYTES: usize = 1000;

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    Password,
    Secret,
    Doubtful,
}

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let reach = |from: usize| {
        text[from..text.floor_char_boundary(from + REACH_BYTES)]
            .lines()
            .next()
            .unwrap_or_default()
    };
    let mut secrets: Vec<_> = text
        .match_indices("://")
        .filter_map(|(at, _)| in_address(reach(at + 3)))
        .collect();
    for word in text
        .split(|ch: char| !ch.is_alphanumeric() && ch != '_' && ch != '-')
        .filter(|word| word.len() > 1)
    {
        let rest = || reach(span_in(text, word).end);
        if let Some(option) = TABLE.options.get(word) {
            secrets.extend(after_option(rest(), option));
        } else if word == "curl" {
            let login = [" -u ", " --user "]
                .into_iter()
                .find_map(|option| after_option(rest(), option));
            secrets.extend(login.and_then(|login| Some(login.split_once(':')?.1)));
        } else if word.len() >= 8 && names_it_afterwards(rest()) && looks_made_up(word) {
            secrets.push(word);
        } else if let Some(name) = classify(word).or_else(|| in_french(text, word)) {
            secrets.extend(after_name(word, name, rest()).or_else(|| nearby(name, rest())));
        }
    }
    secrets
        .into_iter()
        .filter(|secret| !is_placeholder(secret))
        .map(|secret| span_in(text, secret))
        .collect()
}

/// A name counts by its end. A variable may go on, as `DB_PASSWORD_PROD` does, and then says less
/// of its value.
fn classify(word: &str) -> Option<NameKind> {
    let name = word.to_lowercase().replace('_', "-");

    let names_a_secret = |name: &str| TABLE.passwords.end(name) || TABLE.secrets.end(name);
    if TABLE.passwords.end(&name) {
        Some(NameKind::Password)
    } else if names_a_secret(&name) || name == "authorization" || word == "Pwd" {
        Some(NameKind::Secret)
    } else {
        let is_doubtful = TABLE.doubtful.end(&name) || is_one_of(word, &TABLE.short);
        (is_doubtful
            || name
                .rmatch_indices('-')
                .take(3)
                .any(|(at, _)| names_a_secret(&name[..at])))
        .then_some(NameKind::Doubtful)
    }
}

/// "Passe" alone is a common verb.
fn in_french(text: &str, word: &str) -> Option<NameKind> {
    let is_password = word == "passe" && text[..span_in(text, word).start].ends_with("ot de ");
    is_password.then_some(NameKind::Password)
}

fn is_one_of(word: &str, words: &str) -> bool {
    words
        .split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether `rest` is like " as the API key".
fn names_it_afterwards(rest: &str) -> bool {
    let words = rest
        .strip_prefix(" as ")
        .into_iter()
        .flat_map(|rest| rest.split([' ', '.', ',']).take(3));
    words.filter_map(classify).next().is_some()
}

/// The password of `user:password@host`, or the token of `token@host`.
fn in_address(address: &str) -> Option<&str> {
    let (login, _) = address.split(['/', ' ']).next()?.rsplit_once('@')?;
    login
        .split_once(':')
        .map(|(_, password)| password)
        .or(Some(login).filter(|token| token.len() >= MIN_LONG_VALUE))
}

/// The value that follows `option` among a program's arguments. A `*` in it stands for other
/// arguments.
fn after_option<'t>(arguments: &'t str, option: &str) -> Option<&'t str> {
    let (subcommand, option) = option.split_once(" *").unwrap_or(("", option));
    let command = arguments
        .strip_prefix(subcommand)?
        .split(['|', ';'])
        .next()?;
    Some(value(command.split_once(option)?.1)?.0).filter(|secret| !secret.starts_with('-'))
}

/// The value in `NAME=value`, `name: value`, `<name>value<`, "name for staging is value" or "name
/// value".
fn after_name<'t>(word: &str, name: NameKind, rest: &'t str) -> Option<&'t str> {
    let after_quote = rest
        .trim_start_matches(['\\', '"', '\'', '*', ']'])
        .trim_start();
    let assigned = [":=", "=>", "=", ":", "："]
        .into_iter()
        .find_map(|sign| after_quote.strip_prefix(sign));
    let assigned = assigned.or_else(|| Some(rest.strip_prefix('>')?.split_once("</")?.0));
    let linked = assigned.or_else(|| after_link(rest));
    let (secret, is_quoted) = value(linked.or(rest.strip_prefix(' '))?.trim_start())?;
    // In a file of variables the value is the whole word, whatever signs it has.
    let is_variable = !is_quoted && rest.starts_with('=') && !word.contains(char::is_lowercase);
    let after = &rest[span_in(rest, secret).start..];
    let secret = match after.split([' ', '\t', '"', '\'', '`']).next() {
        Some(whole) if is_variable && whole[secret.len().min(whole.len())..].starts_with('&') => {
            whole
        }
        _ => secret,
    };
    let is_set = rest.starts_with('=')
        || word.starts_with("--")
        || assigned.is_some() && (is_quoted || word.contains('_') && is_word(secret));
    let is_made_up = looks_made_up(secret)
        || is_quoted && !secret.contains([' ', '/']) && has_digit_or_sign(secret);
    let is_secret = match name {
        NameKind::Password => {
            let after = &rest[span_in(rest, secret).end..];
            let ends_clause = assigned.is_some()
                || after.len() < 2
                || after.starts_with([',', '.'])
                || after.starts_with(" and ");
            let is_stated =
                linked.is_some() && (is_word(secret) && ends_clause || has_digit_or_sign(secret));
            is_set || is_stated || is_made_up || is_quoted && word == "PASSWORD"
        }
        NameKind::Secret => {
            is_set && secret.parse::<u32>().is_err() && (is_quoted || !is_call(secret))
                || is_made_up
                    && secret.len()
                        >= if linked.is_some() || word.eq_ignore_ascii_case("bearer") {
                            8
                        } else {
                            MIN_LONG_VALUE
                        }
        }
        NameKind::Doubtful
            if (assigned.is_some() || !rest.starts_with(" to "))
                && linked.is_some()
                && word != "PASS"
                && is_one_of(word, &TABLE.short) =>
        {
            is_made_up && secret.len() >= 6
        }
        NameKind::Doubtful if assigned.is_some() && word.contains('_') || rest.starts_with('=') => {
            is_made_up && secret.len() >= 8
        }
        // "Session 5e551000-…" and "the commit that broke auth is 3f786850…" name no secret. "The
        // key is" may. Test runners print "PASS: name".
        NameKind::Doubtful if word == "PASS" => false,
        NameKind::Doubtful => {
            let is_id = secret.len() == 40 && !word.eq_ignore_ascii_case("key")
                || secret.split('-').count() == 5;
            is_made_up && secret.len() >= MIN_LONG_VALUE && !is_id
        }
    };
    is_secret.then_some(secret)
}

/// A made-up value within a few words of its name, as in "the key that I made is …". A commit id
/// has 40 digits.
fn nearby(name: NameKind, rest: &str) -> Option<&str> {
    let words = rest
        .split(' ')
        .take(6)
        .map(|word| word.trim_matches(|ch: char| !ch.is_alphanumeric()));
    words
        .filter(|word| is_word(word) && looks_made_up(word))
        .find(|word| match name {
            NameKind::Password if word.len() >= 8 && word.contains(char::is_uppercase) => true,
            _ => {
                word.len() >= 32
                    && word.len() != 40
                    && word.chars().all(|ch| ch.is_ascii_hexdigit())
            }
        })
}

/// What follows the link in " is x", " is now x" or " for the staging server is x".
fn after_link(rest: &str) -> Option<&str> {
    let mut words = rest.strip_prefix(' ')?.split(' ').peekable();
    let reach = if is_one_of(words.peek()?, &TABLE.prepositions) {
        5
    } else {
        1
    };
    let link = words
        .by_ref()
        .take(reach)
        .find(|word| word.ends_with(':') || is_one_of(word, &TABLE.links))?;
    let link = words
        .next_if(|word| is_one_of(word, &TABLE.links))
        .unwrap_or(link);
    Some(&rest[span_in(rest, link).end..])
}

/// The value that `text` starts with, and whether it is in quotes.
pub(super) fn value(text: &str) -> Option<(&str, bool)> {
    let text = text.strip_prefix('\\').unwrap_or(text);
    let quote = text.chars().next().filter(|ch| "\"'`".contains(*ch));
    if let Some((quoted, _)) = quote.and_then(|quote| text[1..].split_once(quote)) {
        return Some((quoted.trim_end_matches('\\'), true));
    }
    let bare = text
        .split(|ch: char| ch.is_whitespace() || "\"'`".contains(ch))
        .next()?;
    // The rest of a query or a connection string is no part of the value.
    let bare = bare
        .split_once(['&', ';'])
        .filter(|(_, rest)| rest.contains('='))
        .map_or(bare, |(bare, _)| bare);
    Some((bare.trim_end_matches(['.', ',', ';', ')', '}']), false))
}

pub(super) fn is_placeholder(value: &str) -> bool {
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| !name.contains(char::is_lowercase) || name.starts_with(['{', '(']));
    is_variable
        || value.len() < 2
        || value.contains(MASK)
        || value.starts_with(['<', '{', '=', ' '])
        || value.chars().all(|ch| matches!(ch, '*' | 'x' | '.' | '…'))
        || is_one_of(value, &TABLE.remarks)
}

/// As in `getenv("KEY")`. A made-up value can have a bracket too, among other signs.
fn is_call(value: &str) -> bool {
    value.contains('(') && !value.contains(['!', '@', '#', '%', '^', '*', '+', '-'])
}

fn is_word(value: &str) -> bool {
    value
        .chars()
        .all(|ch| ch.is_alphanumeric() || ch == '-' || ch == '_')
}

fn has_digit_or_sign(value: &str) -> bool {
    value.contains(|ch: char| ch.is_ascii_digit() || "!@#$%^+".contains(ch))
}

/// Neither a word, nor a call, nor a path or a file's name.
fn looks_made_up(value: &str) -> bool {
    let has_extension = value
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.len() <= 5 && is_word(end));
    let is_code = value.trim_end_matches('=').contains(['(', '<', '[', '='])
        || value.starts_with(['/', '~', '.']);
    let is_long_word = value.len() >= 24 && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    value.len() >= 4 && !is_code && !has_extension && (is_long_word || has_digit_or_sign(value))
}

pub(super) fn names_a_password(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut names = TABLE
        .passwords
        .0
        .iter()
        .map(String::as_str)
        .chain(TABLE.unspaced.split(' '));
    names.any(|name| text.contains(name))
}

pub(super) fn could_be_password(value: &str) -> bool {
    !value.contains(char::is_whitespace) && looks_made_up(value)
}
