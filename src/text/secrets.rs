//! Masks what looks like a secret in text that is about to be shown or shared.
//!
//! A secret is known by its own form (`by_shape`), or by the words around it (`by_name`).

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use super::json::{embedded, parse_table};
use super::lines::{line_around, span_in};

/// `rules/secrets.yaml`, which explains each field. Every line of output is searched, so no regex
/// is compiled.
#[derive(Deserialize)]
struct SecretWords {
    prefixes: Spaced,
    webhooks: Spaced,
    passwords: Spaced,
    unspaced: Spaced,
    unspaced_links: String,
    short: Spaced,
    accounts: Spaced,
    copiers: Spaced,
    readers: Vec<String>,
    secrets: Spaced,
    doubtful: Spaced,
    links: Spaced,
    prepositions: Spaced,
    remarks: Spaced,
    options: BTreeMap<String, String>,
}

/// Words with spaces between them, split once, since every word of the output is held against them.
#[derive(Deserialize)]
#[serde(from = "String")]
struct Spaced(Vec<String>);

impl From<String> for Spaced {
    fn from(words: String) -> Self {
        Self(words.split(' ').map(str::to_owned).collect())
    }
}

impl Spaced {
    fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether `word` is one of them, in any letter case.
    fn has(&self, word: &str) -> bool {
        self.iter().any(|it| it.eq_ignore_ascii_case(word))
    }

    /// Whether one of them ends `name`.
    fn end(&self, name: &str) -> bool {
        // The last letter rules out most, and is cheaper to compare.
        let last = name.as_bytes().last();
        let mut endings = self.iter();
        endings.any(|it| it.as_bytes().last() == last && name.ends_with(it))
    }
}

static TABLE: LazyLock<SecretWords> = LazyLock::new(|| parse_table(embedded!("secrets")));

/// What stands in for a secret.
pub const MASK: &str = "[masked]";

/// Whether `answer` is one word, given to a question that asks for a password.
pub(crate) fn is_answer_to(question: &str, answer: &str) -> bool {
    names_a_password(question) && could_be_password(answer.trim())
}

/// `text` with each likely secret replaced by [`MASK`]. Paths, git hashes, UUIDs and prose are left
/// alone.
///
/// Mask before cutting or splitting a text: half a secret may no longer look like one.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut spans = private_keys(text);
    let words = by_shape(text).into_iter().chain(by_name(text));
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
        let hooks = TABLE.webhooks.iter().filter_map(|it| run.split_once(it));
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
    let prefixes = TABLE.prefixes.iter();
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

/// Secrets that are known by their place: after `PASSWORD=`, "the token is", `mysql -p` or a login,
/// or inside a URL.
fn by_name(text: &str) -> Vec<&str> {
    let addresses = text.match_indices("://");
    let mut secrets =
        Vec::from_iter(addresses.filter_map(|(at, _)| in_address(reach(text, at + 3))));
    let words = text.split(|ch: char| !ch.is_alphanumeric() && ch != '_' && ch != '-');
    for word in words.filter(|word| word.len() > 1) {
        let rest = || reach(text, span_in(text, word).end);
        if let Some(option) = TABLE.options.get(word) {
            secrets.extend(after_option(rest(), option));
        } else if word == "curl" {
            let login = after_option(rest(), " -u ").or_else(|| after_option(rest(), " --user "));
            secrets.extend(login.and_then(|login| Some(login.split_once(':')?.1)));
        } else if word.len() >= 8 && names_it_afterwards(rest()) && looks_made_up(word) {
            secrets.push(word);
        } else if let Some(name) = classify(word).or_else(|| in_french(text, word)) {
            secrets.extend(after_name(word, name, rest()).or_else(|| nearby(name, rest())));
        }
    }
    secrets.extend(unannounced(text));
    secrets.retain(|secret| !is_placeholder(secret));
    secrets
}

/// The rest of a line, as far as a value is looked for.
fn reach(text: &str, from: usize) -> &str {
    let near = &text[from..text.floor_char_boundary(from + REACH_BYTES)];
    near.lines().next().unwrap_or_default()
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
        let mut starts = name.rmatch_indices('-').take(3).map(|(at, _)| &name[..at]);
        let is_doubtful = TABLE.doubtful.end(&name) || TABLE.short.has(word);
        (is_doubtful || starts.any(names_a_secret)).then_some(NameKind::Doubtful)
    }
}

/// "Passe" alone is a common verb.
fn in_french(text: &str, word: &str) -> Option<NameKind> {
    let is_password = word == "passe" && text[..span_in(text, word).start].ends_with("ot de ");
    is_password.then_some(NameKind::Password)
}

/// Whether `rest` is like " as the API key".
fn names_it_afterwards(rest: &str) -> bool {
    let rest = rest.strip_prefix(" as ");
    rest.is_some_and(|rest| {
        rest.split([' ', '.', ','])
            .take(3)
            .any(|it| classify(it).is_some())
    })
}

/// The password of `user:password@host`, or the token of `token@host`.
fn in_address(address: &str) -> Option<&str> {
    let (login, _) = address.split(['/', ' ']).next()?.rsplit_once('@')?;
    match login.split_once(':') {
        Some((_, password)) => Some(password),
        // A short one is a user's name, such as `git`.
        None => (login.len() >= MIN_LONG_VALUE).then_some(login),
    }
}

/// The value that follows `option` among a program's arguments. A `*` in it stands for other
/// arguments.
fn after_option<'t>(arguments: &'t str, option: &str) -> Option<&'t str> {
    let (subcommand, option) = option.split_once(" *").unwrap_or(("", option));
    let arguments = arguments.strip_prefix(subcommand)?;
    let command = arguments.split(['|', ';']).next()?;
    Some(value(command.split_once(option)?.1)?.0).filter(|secret| !secret.starts_with('-'))
}

/// The value in `NAME=value`, `name: value`, `<name>value<`, "name for staging is value" or "name
/// value".
fn after_name<'t>(word: &str, name: NameKind, rest: &'t str) -> Option<&'t str> {
    let after_quote = rest.trim_start_matches(['\\', '"', '\'', '*', ']']);
    let mut signs = [":=", "=>", "=", ":", "："].into_iter();
    let assigned = signs.find_map(|sign| after_quote.trim_start().strip_prefix(sign));
    let assigned = assigned.or_else(|| Some(rest.strip_prefix('>')?.split_once("</")?.0));
    // In a list of arguments, as in `"--token", "x"`.
    let assigned = assigned.or(rest
        .strip_prefix("\",")
        .filter(|it| word.starts_with("--") && !it.trim_start().starts_with("\"-")));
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
            let is_announced = linked.is_some() || word.eq_ignore_ascii_case("bearer");
            let min_length = if is_announced { 8 } else { MIN_LONG_VALUE };
            // `max_token = 4096` is a limit, and `token = getenv("T")` is code.
            let is_literal = secret.parse::<u32>().is_err() && (is_quoted || !is_call(secret));
            is_set && is_literal || is_made_up && secret.len() >= min_length
        }
        NameKind::Doubtful
            if (assigned.is_some() || !rest.starts_with(" to "))
                && linked.is_some()
                && word != "PASS"
                && TABLE.short.has(word) =>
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
    let words = rest.split(' ').take(6);
    let mut words = words.map(|word| word.trim_matches(|ch: char| !ch.is_alphanumeric()));
    words.find(|word| {
        let is_password =
            name == NameKind::Password && word.len() >= 8 && word.contains(char::is_uppercase);
        let is_key =
            word.len() >= 32 && word.len() != 40 && word.bytes().all(|it| it.is_ascii_hexdigit());
        (is_password || is_key) && is_word(word) && looks_made_up(word)
    })
}

/// What follows the link in " is x", " is now x" or " for the staging server is x".
fn after_link(rest: &str) -> Option<&str> {
    let mut words = rest.strip_prefix(' ')?.split(' ').peekable();
    let has_object = TABLE.prepositions.has(words.peek()?);
    let mut near = words.by_ref().take(if has_object { 5 } else { 1 });
    let link = near.find(|word| word.ends_with(':') || TABLE.links.has(word))?;
    let second = words.next_if(|word| TABLE.links.has(word));
    let link = second.unwrap_or(link);
    Some(&rest[span_in(rest, link).end..])
}

/// The value that `text` starts with, and whether it is in quotes.
fn value(text: &str) -> Option<(&str, bool)> {
    let text = text.strip_prefix('\\').unwrap_or(text);
    let quote = text.chars().next().filter(|ch| "\"'`".contains(*ch));
    if let Some((quoted, _)) = quote.and_then(|quote| text[1..].split_once(quote)) {
        return Some((quoted.trim_end_matches('\\'), true));
    }
    let mut words = text.split(|ch: char| ch.is_whitespace() || "\"'`".contains(ch));
    let word = words.next()?;
    let bare = match word.split_once(['&', ';']) {
        // The rest of a query or a connection string is no part of the value.
        Some((bare, rest)) if rest.contains('=') => bare,
        _ => word,
    };
    Some((bare.trim_end_matches(['.', ',', ';', ')', '}']), false))
}

fn is_placeholder(value: &str) -> bool {
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| !name.contains(char::is_lowercase) || name.starts_with(['{', '(']));
    is_variable
        || value.len() < 2
        || value.contains(MASK)
        || value.starts_with(['<', '{', '=', ' '])
        || value.chars().all(|ch| matches!(ch, '*' | 'x' | '.' | '…'))
        || TABLE.remarks.has(value)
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

fn names_a_password(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut spaced = TABLE.passwords.iter();
    spaced.any(|name| text.contains(name)) || TABLE.unspaced.iter().any(|it| text.contains(it))
}

fn could_be_password(value: &str) -> bool {
    !value.contains(char::is_whitespace) && looks_made_up(value)
}

const MIN_LENGTH: usize = 6;
/// How many signs may stand between a name and its value, as in 密码已经改为.
const MAX_LINK_CHARS: usize = 8;

/// Passwords that no word just before them announces: after a login, piped to a program, on a line
/// of their own, or named in a script that puts no space between words.
fn unannounced(text: &str) -> Vec<&str> {
    let mut secrets = after_logins(text);
    for printer in ["echo ", "printf "] {
        secrets.extend(rests_after(text, printer).filter_map(piped));
    }
    for rest in rests_after(text, "<<<") {
        let sign = span_in(text, rest).start - "<<<".len();
        if reads_password(&text[line_around(text, sign).start..sign]) {
            secrets.extend(value(rest.trim_start()).map(|(secret, _)| secret));
        }
    }
    let pairs = text.lines().zip(text.lines().skip(1));
    secrets.extend(pairs.filter_map(below_name));
    if !text.is_ascii() {
        for name in TABLE.unspaced.iter() {
            secrets.extend(rests_after(text, name).filter_map(after_unspaced_name));
        }
    }
    secrets
}

/// A value alone on the line below one that asks for a password.
fn below_name<'t>((above, line): (&str, &'t str)) -> Option<&'t str> {
    let value = line.trim();
    let above = above.trim_end_matches([']', '"', '*', ' ']);
    let asks = above.ends_with([':', '：', '?', '？']);
    (asks && value.len() >= MIN_LENGTH && could_be_password(value) && names_a_password(above))
        .then_some(value)
}

/// After `scp` and the like, `me@host:name` is a place.
fn is_remote_path(before: &str) -> bool {
    let mut words = before.split(' ');
    words.any(|word| TABLE.copiers.iter().any(|name| name == word))
}

fn reads_password(command: &str) -> bool {
    let has = |word: &str| command.split(' ').any(|own| own == word);
    TABLE.readers.iter().any(|words| words.split(' ').all(has))
}

/// The rest of the line after each `word`.
fn rests_after<'t>(text: &'t str, word: &str) -> impl Iterator<Item = &'t str> {
    let ends = text.match_indices(word).map(|(at, word)| at + word.len());
    ends.map(|end| &text[end..line_around(text, end).end])
}

/// The values in `me@example.com / x`, `me@example.com:x` and `admin / x`.
fn after_logins(text: &str) -> Vec<&str> {
    let after_addresses = rests_after(text, "@").filter_map(|host| {
        let at = span_in(text, host).start - 1;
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
    let accounts = TABLE.accounts.iter();
    let accounts = accounts.flat_map(|name| rests_after(text, name).map(move |rest| (name, rest)));
    let after_accounts = accounts.filter_map(|(name, rest)| {
        let before = &text[..span_in(text, rest).start - name.len()];
        let starts_word = !before.ends_with(|ch: char| !ch.is_whitespace() && ch != '(');
        // Without spaces it may be a path or a tag, so the value must look more like a password.
        let has_capital =
            |rest: &&str| value(rest).is_some_and(|(it, _)| it.contains(char::is_uppercase));
        let close = rest.strip_prefix(['/', ':']).filter(has_capital);
        rest.strip_prefix(" / ").or(close).filter(|_| starts_word)
    });
    let rests = after_addresses.chain(after_accounts);
    let values = rests.filter_map(|rest| Some(value(rest)?.0));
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
