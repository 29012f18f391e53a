//! Tells which files a shell command prints, where the client counts that as a read.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use crate::rules::TRANSCRIPT;

/// A longer command is not taken apart, as each part could cost more memory than the whole.
const LONGEST_BYTES: usize = 1 << 20;

/// The options that a printer or searcher may have, as one pattern.
fn options_of(program: &str) -> Option<&'static Regex> {
    type Options = (&'static [String], OnceLock<Regex>);
    // Compiling all of them would take longer than scanning a transcript.
    static COMPILED: LazyLock<BTreeMap<&str, Options>> = LazyLock::new(|| {
        let programs = TRANSCRIPT.tools.printers.iter().chain(&TRANSCRIPT.tools.searchers);
        programs.map(|(program, options)| (program.as_str(), (options.as_slice(), OnceLock::new()))).collect()
    });
    let (options, pattern) = COMPILED.get(program)?;
    let any_of =
        || Regex::new(&format!("^(?:{})$", options.join("|"))).expect("the embedded table's patterns are valid");
    Some(pattern.get_or_init(any_of))
}

/// One simple command, as the client sees it.
enum Part {
    Print(String),
    Search(String),
    Bystander,
}

/// The files that `command` prints. One part that does anything else spoils the whole.
pub fn printed_files(command: &str) -> Vec<String> {
    // The client looks for pipes and redirects without regard to quotes.
    if command.len() > LONGEST_BYTES || command.contains(['|', '<', '>']) {
        return Vec::new();
    }
    let parts: Vec<_> = split(command).map(Part::of).collect::<Option<_>>().unwrap_or_default();
    let is_alone = parts.len() == 1;
    let mut files = Vec::new();
    for part in parts {
        match part {
            Part::Search(_) if !is_alone => return Vec::new(),
            Part::Print(file) | Part::Search(file) => files.push(file),
            Part::Bystander => {}
        }
    }
    files
}

/// The commands between `&&`, `;`, parentheses and line ends.
fn split(command: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut escaped) = (None, false);
    let separates = move |letter: char| {
        match (quote, letter) {
            _ if std::mem::take(&mut escaped) => {}
            (None | Some('"'), '\\') => escaped = true,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '&' | ';' | '(' | ')' | '\n') => return true,
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
        false
    };
    command.split(separates).map(str::trim).filter(|part| !part.is_empty() && !part.starts_with('#'))
}

impl Part {
    fn of(part: &str) -> Option<Self> {
        let (tools, words) = (&TRANSCRIPT.tools, shlex::split(part)?);
        let assignments = words.iter().take_while(|word| word.contains('=')).count();
        let (program, arguments) = words[assignments..].split_first()?;
        if tools.bystanders.contains(program) {
            return Some(Self::Bystander);
        }
        let is_literal = |file: &str| !file.contains(['$', '`', '*', '?']);
        let searches = tools.searchers.contains_key(program);
        match operands(arguments, options_of(program)?)?[..] {
            [file] if !searches && is_literal(file) => Some(Self::Print(file.to_owned())),
            [_pattern, file] if searches && is_literal(file) => Some(Self::Search(file.to_owned())),
            _ => None,
        }
    }
}

/// The arguments that are no options. None if an option is not one of the `allowed`.
fn operands<'a>(mut arguments: &'a [String], allowed: &Regex) -> Option<Vec<&'a str>> {
    let mut operands = Vec::new();
    loop {
        arguments = match arguments {
            [] => return Some(operands),
            [option, value, rest @ ..] if allowed.is_match(&format!("{option} {value}")) => rest,
            [word, rest @ ..] if !word.starts_with('-') => {
                operands.push(word.as_str());
                rest
            }
            [option, rest @ ..] if allowed.is_match(option) => rest,
            _ => return None,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::printed_files;

    #[test]
    fn a_plain_print_names_its_file() {
        let commands = [
            "cat -n a.ts # all of it",
            "head -n 5 a.ts",
            "head a.ts -5",
            "tail --lines=5 a.ts",
            "sed -n '1,5p' a.ts",
            "grep -in -A 2 'x;y$' a.ts",
            "rg x a.ts",
            "echo $PWD && nl a.ts",
            "LANG=C cat \"a.ts\"",
        ];
        for command in commands {
            assert_eq!(printed_files(command), ["a.ts"], "{command}");
        }
        assert_eq!(printed_files("cat 'a b.ts'; tail c.ts"), ["a b.ts", "c.ts"]);
    }

    #[test]
    fn anything_more_names_none() {
        let commands = [
            "cat a b",
            "cat a | sort",
            "cat a 2>/dev/null",
            "cat a && wc a",
            "cat *.ts",
            "cat $F",
            "cd x && cat a",
            "head -c 9 a",
            "tail -n +2 a",
            "nl -ba a",
            "sed -i s/a/b/ a",
            "sed -n /x/p a",
            "grep -r x src",
            "grep -v x a",
            "grep -E 'x|y' a",
            "grep x a; cat b",
        ];
        for command in commands {
            assert_eq!(printed_files(command), [""; 0], "{command}");
        }
        assert_eq!(printed_files(&"cat a; ".repeat(200_000)), [""; 0]);
    }
}
