//! The short name under which the runs of a command are counted together.

use super::parse;
use crate::spec::SHELL;

/// `npm test` for `cd web && npm test -- cart | tail`. None for a command that can't be taken
/// apart.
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
