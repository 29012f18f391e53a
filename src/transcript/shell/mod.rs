//! What a shell command does, as far as its words show: what to call it, which files it prints,
//! whether it only reads, and whether it runs tests. `rules/shell.yaml` has the programs and their
//! options.

mod parse;

use std::path::PathBuf;

use self::parse::Simple;
use crate::spec::{AllowedOptions, SHELL};

/// The part of a command that runs tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestPart {
    pub start: usize,
    /// Whether the whole command fails if the tests do. In `npm test | tail` it doesn't.
    pub decides_status: bool,
    /// Whether nothing follows them.
    pub is_last: bool,
}

/// The files that `command` prints, where the client counts that as a read. One part that does
/// anything else spoils the whole.
pub fn printed_files(command: &str) -> Vec<String> {
    // The client looks for pipes and redirects without regard to quotes.
    if command.contains(['|', '<', '>']) {
        return Vec::new();
    }
    let parts = parse::parse(command).unwrap_or_default();
    let printing = parts
        .iter()
        .filter(|it| !SHELL.bystanders.has(it.program()));
    let files = printing.map(|part| printed_file(&part.words, parts.len() == 1).map(str::to_owned));
    files.collect::<Option<_>>().unwrap_or_default()
}

/// The file whose lines a command prints and nothing else, as `cat` does and `grep` does not.
pub(crate) fn plainly_printed(command: &str) -> Option<String> {
    let program = command.split_whitespace().next()?;
    if !SHELL.printers.contains_key(program) || parse::parse(command)?.len() > 1 {
        return None;
    }
    printed_files(command).pop()
}

pub(crate) fn numbers_lines(command: &str) -> bool {
    let mut starts = SHELL.numbering.iter();
    starts.any(|start| command.starts_with(&format!("{start} ")))
}

/// Whether a command brings text from another machine. Any doubt comes out as "yes".
pub(crate) fn fetches(command: &str) -> bool {
    // The words are searched and not parsed, so that one inside `sh -c` or a script counts too.
    let words = command.split(|ch: char| ch.is_whitespace() || "\"'`;|&()".contains(ch));
    let mut words = words.filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        let program = word.rsplit(['/', '\\']).next().unwrap_or(word);
        // PowerShell knows no letter case.
        let is_program =
            |(name, _): &(&String, _)| name.eq_ignore_ascii_case(program.trim_end_matches(".exe"));
        let Some((_, local)) = SHELL.fetchers.iter().find(is_program) else {
            continue;
        };
        if !words.clone().take(2).any(|word| local.has(word)) {
            return true;
        }
    }
    false
}

/// Whether a command surely changes nothing. Any doubt comes out as "no".
pub fn only_reads(command: &str) -> bool {
    parse::parse(command).is_some_and(|parts| parts.iter().all(is_harmless))
}

fn is_harmless(part: &Simple) -> bool {
    // A variable such as `GIT_EXTERNAL_DIFF` makes a program run another.
    let mut variables = part.variables.iter();
    variables.all(|name| SHELL.harmless_variables.has(name))
        && part.outputs.is_empty()
        && !part.substitutes
        && program_only_reads(&part.words)
}

/// The words among which are the files whose text a command shows, each from the folder in which
/// the command starts. `cd db && cat a.sql` gives `db/a.sql`.
pub fn shown_files(command: &str) -> Vec<String> {
    named_files(command, |part| match part.words.as_slice() {
        [program, arguments @ ..] if SHELL.show_text.has(program) => {
            [arguments, &part.inputs].concat()
        }
        _ => Vec::new(),
    })
}

/// The same for the files that it makes or changes.
pub(crate) fn written_files(command: &str) -> Vec<String> {
    named_files(command, |part| {
        let writes = |program| {
            let option = SHELL.writers.get(program);
            option.is_some_and(|option| part.words.iter().any(|word| word.starts_with(option)))
        };
        let named = match part.words.as_slice() {
            [program, .., last] if SHELL.copiers.has(program) => std::slice::from_ref(last),
            [program, arguments @ ..] if writes(program) => arguments,
            _ => &[],
        };
        [named, &part.outputs].concat()
    })
}

fn named_files(command: &str, words_of: impl Fn(&Simple) -> Vec<String>) -> Vec<String> {
    let mut dir = PathBuf::new();
    let mut files = Vec::new();
    for part in parse::parse(command).unwrap_or_default() {
        if let [program, target] = part.words.as_slice()
            && program == "cd"
        {
            dir.push(target);
            continue;
        }
        for word in words_of(&part).iter().filter(|it| !it.starts_with('-')) {
            files.push(dir.join(word).display().to_string());
        }
    }
    files
}

/// The first part of a command that runs tests, such as the second of
/// `cd web && npm run test:unit`.
pub fn test_part(command: &str) -> Option<TestPart> {
    let parts = parse::parse(command)?;
    let start = parts.iter().find(|part| runs_tests(&part.words))?.start;
    let last = parts.iter().rposition(|part| runs_tests(&part.words))?;
    let guards = &parts[last..parts.len() - 1];
    Some(TestPart {
        start,
        decides_status: guards.iter().all(|part| part.guards_next),
        is_last: guards.is_empty(),
    })
}

/// A search counts only as the whole command.
fn printed_file(words: &[String], is_alone: bool) -> Option<&str> {
    let (program, arguments) = words.split_first()?;
    let printer = SHELL.printers.get(program);
    let searcher = SHELL.searchers.get(program).filter(|_| is_alone);
    let file = match (printer, &operands(arguments, printer.or(searcher)?)?[..]) {
        (Some(_), &[file]) | (None, &[_, file]) => file,
        _ => return None,
    };
    let is_literal = !file.contains(['$', '`', '*', '?']);
    is_literal.then_some(file)
}

fn program_only_reads(words: &[String]) -> bool {
    let Some(program) = words.first() else {
        return false;
    };
    if SHELL.always_read.has(program) {
        return true;
    }
    // A program is listed by itself, or with its subcommand, as `git log` is.
    (1..=words.len().min(2)).any(|count| {
        let (name, arguments) = words.split_at(count);
        let options = SHELL.read_with.get(&name.join(" "));
        let starts_with_option = arguments.first().is_some_and(|it| it.starts_with('-'));
        options.is_some_and(|options| operands(arguments, options).is_some())
            && (starts_with_option || !SHELL.scripted.has(program))
    })
}

fn runs_tests(words: &[String]) -> bool {
    let tests = &SHELL.tests;
    // `timeout 60 env CI=1 npm test` runs `npm`.
    let is_lead = |word: &&String| {
        word.contains('=') || word.starts_with(char::is_numeric) || tests.wrappers.has(word)
    };
    let mut rest = words.iter().skip_while(is_lead);
    let program = rest.next().map_or("", |path| file_name(path));
    let is_test_task = |task: &String| {
        let mut parts = task.split([':', '-', '_']);
        tests.programs.has(task) || parts.any(|part| tests.tasks.has(part))
    };
    let mut tasks = rest
        .filter(|word| !word.starts_with('-'))
        .take(2)
        .take_while(|task| !tests.installing.has(task));
    let only_lists = words
        .iter()
        .any(|word| tests.listing.0.iter().any(|flag| word.starts_with(flag)));
    !only_lists
        && (tests.programs.has(program) || (tests.runners.has(program) && tasks.any(is_test_task)))
}

/// The arguments that are no options. None if an option is not one of the `allowed`.
fn operands<'a>(mut arguments: &'a [String], allowed: &AllowedOptions) -> Option<Vec<&'a str>> {
    let mut operands = Vec::new();
    loop {
        arguments = match arguments {
            [] => return Some(operands),
            [option, value, rest @ ..] if allowed.allow(&format!("{option} {value}")) => rest,
            [word, rest @ ..] if !word.starts_with('-') => {
                operands.push(word.as_str());
                rest
            }
            [option, rest @ ..] if allowed.allow(option) => rest,
            _ => return None,
        };
    }
}

/// The short name under which the runs of a command are counted together: `npm test` for
/// `cd web && npm test -- cart | tail`. None for a command that can't be taken apart.
pub fn name(command: &str) -> Option<String> {
    let mut parts = parse::parse(command)?;
    // What a `$(…)` prints goes to another command, and not to the model.
    parts.retain(|part| !part.is_substituted);
    let names = || parts.iter().filter_map(|part| name_of_part(&part.words));
    names()
        .find(|name| !SHELL.names.preparing.has(name))
        .or_else(|| names().next())
}

fn name_of_part(words: &[String]) -> Option<String> {
    let table = &SHELL.names;
    let is_lead = |word: &&String| {
        table.leads.has(word)
            || word.contains('=')
            || word.starts_with(|ch: char| ch == '-' || ch.is_ascii_digit())
    };
    let mut rest = words.iter().skip_while(is_lead);
    let program = Some(file_name(rest.next()?)).filter(|word| is_name(word))?;
    let mut name = vec![program];
    let mut wanted = table.words.get(program).copied().unwrap_or(0);
    while wanted > 0
        && let Some(word) = rest.next()
    {
        if table.with_value.has(word) {
            rest.next();
        } else if table.closing.has(word) {
            name.push(word);
            break;
        } else if !word.starts_with(['-', '+'])
            && !word.contains([' ', '\n', '='])
            && is_name(file_name(word))
        {
            name.push(file_name(word));
            // `npm run` alone says nothing, so the word after it counts too.
            wanted -= usize::from(wanted > 1 || !table.indirect.has(word));
        }
    }
    Some(name.join(" "))
}

/// Whether a word could be a program, a script or a subcommand, and is no variable, number or sum.
fn is_name(word: &str) -> bool {
    let is_plain = |ch: char| ch.is_alphanumeric() || "-_.:@ ".contains(ch);
    word.starts_with(char::is_alphabetic) && word.trim_end_matches('+').chars().all(is_plain)
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\'])
        .find(|name| !name.is_empty())
        .unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_surely_just_reads_is_harmless() {
        let reading = [
            "cd src && git log -3 --oneline 2>&1 | head",
            "grep -n 'parse(' a.ts",
            "sed -n '1,5p;/x/,$p' a",
            "rg -n -g '*.ts' \"a>b\" src 2>/dev/null",
            "git diff --stat HEAD~1 -- a.ts",
            "tree -L 2",
            "LC_ALL=C sed -n 1,5p a",
            "cat <<'END'\n$(make)\nEND",
        ];
        for command in reading {
            assert!(only_reads(command), "{command}");
        }
        let writing = [
            "cat a > b",
            "cat a >&b",
            "ls; rm a",
            "echo $(make)",
            "echo \"`make`\"",
            "lsof",
            "git stash",
            "sed -n -i 1,5p a",
            "sed -n 1p -i a",
            "sed -n 'w b' a",
            "sed 'w b' -n 1p",
            "git diff --output=a",
            "git diff --output a",
            "tree -o a",
            "rg --pre make x",
            "cat <(make)",
            "> a",
            "echo 'open",
            "cat <<END\n$(make)\nEND",
            "GIT_EXTERNAL_DIFF=./x git diff",
            r"echo $'a\''; rm x; echo \'",
        ];
        for command in writing {
            assert!(!only_reads(command), "{command}");
        }
    }

    #[test]
    fn a_test_command_is_known_by_its_program_or_task() {
        let decides = |command| test_part(command).map(|part| part.decides_status);
        for command in [
            "cd web && npm run test:unit",
            "python -m pytest 2>&1",
            "./gradlew test && echo ok",
        ] {
            assert_eq!(decides(command), Some(true), "{command}");
        }
        for command in [
            "CI=1 go test ./... | tail",
            "cargo test; ls",
            "cargo test || true",
        ] {
            assert_eq!(decides(command), Some(false), "{command}");
        }
        for command in [
            "cat a_test.go",
            "git commit -m 'a; go test'",
            "npm install jest",
            "go vet ./test/",
            "test -f a",
        ] {
            assert_eq!(decides(command), None, "{command}");
        }
    }

    #[test]
    fn a_command_that_may_bring_a_strangers_text_is_known() {
        for command in [
            "curl -s $URL | jq .",
            "sh -c '/usr/bin/wget -O- x'",
            "cd a && gh issue view 4",
        ] {
            assert!(fetches(command), "{command}");
        }
        for command in ["gh pr create --fill", "gh pr checks 4", "go test ./curler"] {
            assert!(!fetches(command), "{command}");
        }
    }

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

    #[test]
    fn a_command_is_named_by_what_it_does() {
        let cases = [
            ("cd web && npm test -- cart | tail", "npm test"),
            ("pnpm --filter shop run build:prod", "pnpm run build:prod"),
            ("git -C ../api --no-pager diff HEAD~1", "git diff"),
            (
                "CI=1 timeout 60 python3 -m pytest -x tests",
                "python3 pytest",
            ),
            ("python3 -c 'print(1)'", "python3"),
            ("echo start; ./scripts/deploy.sh staging", "deploy.sh"),
            ("for f in a b; do wc -l $f; done", "wc"),
            ("gh pr view 12", "gh pr view"),
            ("gh run view 2664", "gh run view"),
            ("gh api repos/acme/shop/releases", "gh api"),
            (
                "unset CI; [ -d web ] && golangci-lint run ./...",
                "golangci-lint run",
            ),
            ("$env:MODE = 'test'; python3 $script", "python3"),
            ("sleep 5", "sleep"),
            ("DIR=$(go env GOPATH) && cat $DIR/a.go", "cat"),
        ];
        for (command, expected) in cases {
            assert_eq!(name(command).unwrap(), expected);
        }
    }
}
