//! Passwords that no word just before them announces: after a login, piped to a program, on a line of
//! their own, or named in a script that puts no space between words.

use std::ops::Range;

use super::TABLE;
use super::named::{could_be_password, is_placeholder, names_a_password, value};
use crate::text::lines::{line_around, span_in};

const MIN_LENGTH: usize = 6;
/// How many signs may stand between a name and its value, as in 密码已经改为.
const MAX_LINK_CHARS: usize = 8;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = after_logins(text);
    let printers = ["echo ", "printf "]
        .into_iter()
        .flat_map(|name| text.match_indices(name));
    secrets.extend(printers.filter_map(|(at, name)| piped(rest_of_line(text, at + name.len()))));
    secrets.extend(text.match_indices("<<<").filter_map(|(at, sign)| {
        let command = &text[line_around(text, at).start..at];
        let (secret, _) = value(rest_of_line(text, at + sign.len()).trim_start())?;
        reads_password(command).then_some(secret)
    }));
    secrets.extend(
        text.lines()
            .zip(text.lines().skip(1))
            .filter_map(below_name),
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

/// A value alone on the line below one that asks for a password.
fn below_name<'t>((above, line): (&str, &'t str)) -> Option<&'t str> {
    let value = line.trim();
    let asks = || {
        above
            .trim_end_matches([']', '"', '*', ' '])
            .ends_with([':', '：', '?', '？'])
    };
    (asks() && value.len() >= MIN_LENGTH && could_be_password(value) && names_a_password(above))
        .then_some(value)
}

/// After `scp` and the like, `me@host:name` is a place.
fn is_remote_path(before: &str) -> bool {
    before
        .split(' ')
        .any(|word| TABLE.copiers.split(' ').any(|name| name == word))
}

fn reads_password(command: &str) -> bool {
    let has = |word: &str| command.split(' ').any(|own| own == word);
    TABLE.readers.iter().any(|words| words.split(' ').all(has))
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
            .filter(|_| is_domain && !is_remote_path(&text[line_around(text, at).start..at]))
    });
    let accounts = TABLE
        .accounts
        .split(' ')
        .flat_map(|name| text.match_indices(name));
    let after_accounts = accounts.filter_map(|(at, name)| {
        let starts_word = !text[..at].ends_with(|ch: char| !ch.is_whitespace() && ch != '(');
        let rest = rest_of_line(text, at + name.len());
        // Without spaces it may be a path or a tag, so the value must look more like a password.
        let has_capital =
            |rest: &&str| value(rest).is_some_and(|(it, _)| it.contains(char::is_uppercase));
        let close = rest.strip_prefix(['/', ':']).filter(has_capital);
        rest.strip_prefix(" / ").or(close).filter(|_| starts_word)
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
    let (secret, is_quoted) = value(arguments.strip_prefix("-n ").unwrap_or(arguments))?;
    let secret = if is_quoted {
        secret.trim_end_matches("\\n")
    } else {
        secret.split('|').next()?
    };
    reads_password(reader).then_some(secret)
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
