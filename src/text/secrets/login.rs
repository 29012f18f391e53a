//! Passwords that no word of their own announces: after a login, piped to a program, or named in a
//! script that puts no space between words.

use std::ops::Range;

use super::TABLE;
use super::named::{could_be_password, is_placeholder, value};
use crate::text::lines::{line_around, span_in};

const MIN_LENGTH: usize = 6;
/// How many signs may stand between a name and its value, as in 密码已经改为.
const MAX_LINK_CHARS: usize = 8;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = after_logins(text);
    secrets.extend(
        text.match_indices("echo ")
            .filter_map(|(at, echo)| piped(rest_of_line(text, at + echo.len()))),
    );
    if !text.is_ascii() {
        let names = TABLE
            .unspaced
            .split(' ')
            .flat_map(|name| text.match_indices(name));
        secrets.extend(
            names.filter_map(|(at, name)| after_unspaced_name(rest_of_line(text, at + name.len()))),
        );
    }
    secrets.retain(|secret| !is_placeholder(secret));
    secrets
        .into_iter()
        .map(|secret| span_in(text, secret))
        .collect()
}

fn rest_of_line(text: &str, from: usize) -> &str {
    &text[from..line_around(text, from).end]
}

/// The values in `me@example.com / x`, `me@example.com:x` and `admin / x`.
fn after_logins(text: &str) -> Vec<&str> {
    let after_addresses = text.match_indices('@').filter_map(|(at, _)| {
        let host = rest_of_line(text, at + 1);
        let rest =
            host.trim_start_matches(|ch: char| ch.is_ascii_alphanumeric() || ".-".contains(ch));
        let (_, ending) = host[..host.len() - rest.len()].rsplit_once('.')?;
        // After `pkg@1.2.3` comes no password.
        let is_domain = ending.len() > 1 && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
        [" / ", " | ", "/", ":"]
            .into_iter()
            .find_map(|sign| rest.strip_prefix(sign))
            .filter(|_| is_domain)
    });
    let after_accounts = text.match_indices(" / ").filter_map(|(at, sign)| {
        let is_account = TABLE
            .accounts
            .split(' ')
            .any(|name| text[..at].ends_with(name));
        is_account.then(|| rest_of_line(text, at + sign.len()))
    });
    let values = after_addresses
        .chain(after_accounts)
        .filter_map(|rest| Some(value(rest)?.0));
    // What has a slash is a path on that host, and what has no letter is a port.
    let is_password = |value: &&str| {
        value.len() >= MIN_LENGTH
            && !value.contains('/')
            && value.contains(char::is_alphabetic)
            && could_be_password(value)
    };
    values.filter(is_password).collect()
}

/// What `echo` hands to a program that reads a password.
fn piped(arguments: &str) -> Option<&str> {
    let (_, reader) = arguments.split_once('|')?;
    let reader = reader.split(['|', ';', '&']).next()?;
    TABLE.readers.iter().find(|words| {
        words
            .split(' ')
            .all(|word| reader.split(' ').any(|own| own == word))
    })?;
    let (secret, is_quoted) = value(arguments.strip_prefix("-n ").unwrap_or(arguments))?;
    Some(if is_quoted {
        secret
    } else {
        secret.split('|').next()?
    })
}

/// The Latin letters that follow a name such as 密码. A plain word counts only after "is" or a colon.
fn after_unspaced_name(rest: &str) -> Option<&str> {
    let is_link = |ch: char| !ch.is_ascii_graphic() || ":=\"'`".contains(ch);
    let start = rest.trim_start_matches(is_link);
    let link = &rest[..rest.len() - start.len()];
    let secret = start
        .split(|ch: char| !ch.is_ascii_graphic() || "\"'`".contains(ch))
        .next()?;
    let secret = secret.trim_end_matches(['.', ',', ';', ')']);
    let is_stated = link.contains(|ch| TABLE.unspaced_links.contains(ch)) && secret.len() >= 4;
    (link.chars().count() <= MAX_LINK_CHARS && (is_stated || could_be_password(secret)))
        .then_some(secret)
}
