//! Tells which files a shell command prints, where the client counts that as a read.

use crate::rules::TRANSCRIPT;

/// The files that `command` prints. One part that is neither a plain print nor an `echo` spoils the whole.
pub fn printed_files(command: &str) -> Vec<String> {
    let printed = parts(command).and_then(|parts| parts.into_iter().map(printed_by).collect::<Option<Vec<_>>>());
    printed.into_iter().flatten().flatten().collect()
}

/// The commands between `&&`, `;` and line ends. None if a pipe, redirect, glob or expansion stands outside quotes.
fn parts(command: &str) -> Option<Vec<&str>> {
    let (mut quote, mut escaped, mut is_plain) = (None, false, !command.replace("&&", "").contains('&'));
    let separates = |letter: char| {
        match (quote, letter) {
            _ if std::mem::take(&mut escaped) => {}
            (None | Some('"'), '\\') => escaped = true,
            (None | Some('"'), '$' | '`') | (None, '|' | '<' | '>' | '*' | '?' | '[' | '{' | '(') => is_plain = false,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '&' | ';' | '\n') => return true,
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
        false
    };
    let parts = command.split(separates).filter(|part| !part.trim().is_empty()).collect();
    is_plain.then_some(parts)
}

/// The one file that a command prints, or no file for `echo`. None for any other command.
fn printed_by(part: &str) -> Option<Option<String>> {
    let words = shlex::split(part)?;
    let (program, arguments) = words.split_first()?;
    let tools = &TRANSCRIPT.tools;
    let is_range = |script: &str| {
        script.strip_suffix('p').is_some_and(|lines| lines.split(',').all(|line| line.parse::<u32>().is_ok()))
    };
    let file = match (program.as_str(), arguments) {
        ("echo", _) => return Some(None),
        ("sed", [quiet, script, file]) if quiet == "-n" && is_range(script) => file,
        _ => match (tools.printers.get(program), tools.searchers.get(program)) {
            (Some(valued), _) => <[_; 1]>::try_from(operands(arguments, valued)).ok()?[0],
            (_, Some(valued)) if !arguments.iter().any(|word| lists_or_descends(word)) => {
                <[_; 2]>::try_from(operands(arguments, valued)).ok()?[1]
            }
            _ => return None,
        },
    };
    Some(Some(file.clone()))
}

/// The arguments that are neither flags nor the values of the `valued` flags.
fn operands<'a>(arguments: &'a [String], valued: &[String]) -> Vec<&'a String> {
    let is_value = |at: usize| at > 0 && valued.contains(&arguments[at - 1]);
    arguments
        .iter()
        .enumerate()
        .filter(|&(at, word)| !word.starts_with('-') && !is_value(at))
        .map(|(_, word)| word)
        .collect()
}

/// Whether a flag makes a search enter folders, or print something other than lines.
fn lists_or_descends(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|flags| !flags.starts_with('-') && flags.contains(['r', 'R', 'l', 'L', 'c', 'q']))
}

#[cfg(test)]
mod tests {
    use super::printed_files;

    #[test]
    fn a_plain_print_names_its_file() {
        for command in ["cat a.ts", "head -n 5 a.ts", "sed -n '1,5p' a.ts", "grep -n 'x|y' a.ts", "echo go && nl a.ts"]
        {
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
            "cd x && cat a",
            "grep -r x src",
            "sed -i s/a/b/ a",
            "cat $F",
        ];
        for command in commands {
            assert_eq!(printed_files(command), [""; 0], "{command}");
        }
    }
}
