//! Tells a line that a program printed, or a line of code, from one that a person typed.

const LINE_STARTS: &[&str] = &[
    "$ ",
    "//",
    "/*",
    "*/",
    "#!",
    "@@",
    "+++",
    "-->",
    "|",
    "{",
    "}",
    "= ",
    "<!--",
    "⎿",
    "npm ERR",
    "npm WARN",
    "Traceback",
];
const LEVELS: &[&str] = &[
    "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "FAILED", "PASS",
];
const DIAGNOSTICS: &[&str] = &[
    "error",
    "warning",
    "fatal",
    "hint",
    "help",
    "remote",
    "panic",
    "exception",
];

/// `line` is trimmed.
pub(crate) fn is_machine_line(line: &str) -> bool {
    LINE_STARTS.iter().any(|start| line.starts_with(start))
        || line.ends_with(['{', '}'])
        || line.ends_with(");")
        || line.contains('\u{1b}')
        || line
            .split_whitespace()
            .next()
            .is_some_and(|first| is_diagnostic(first) || is_position(first))
        || line
            .split_whitespace()
            .take(3)
            .any(|word| is_level(word, line))
}

/// In a line typed all in capitals, a bare `ERROR` is a word like the others.
fn is_level(word: &str, line: &str) -> bool {
    let bare = word.trim_matches(['[', ']', ':']);
    LEVELS.contains(&bare) && (bare != word || line.contains(char::is_lowercase))
}

/// `error:`, `error[E0382]:`, `TypeError:`.
fn is_diagnostic(word: &str) -> bool {
    let Some(label) = word.strip_suffix(':') else {
        return false;
    };
    let label = label.split('[').next().unwrap_or(label);
    DIAGNOSTICS.contains(&label)
        || ["Error", "Exception", "Warning"]
            .iter()
            .any(|kind| label.ends_with(kind))
}

/// A time, a date or a place in a file: `12:30:01`, `2024-05-01`, `main.rs:4:9`.
fn is_position(word: &str) -> bool {
    let is_date = |head: &[u8]| head[..4].iter().all(u8::is_ascii_digit) && head[4] == b'-';
    let bytes = word.trim_start_matches('[').as_bytes();
    bytes.get(..5).is_some_and(is_date)
        || bytes
            .windows(2)
            .any(|pair| pair[0] == b':' && pair[1].is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_logs_diagnostics_and_code() {
        for line in [
            "error[E1]: do not",
            "a.ts:3:1 never use",
            "[WARN] avoid it",
            "2025-01-02 x",
            "// never",
            "f(x);",
        ] {
            assert!(is_machine_line(line), "{line}");
        }
        for line in [
            "IMPORTANT: never push",
            "error messages go in English",
            "use port 8080",
        ] {
            assert!(!is_machine_line(line), "{line}");
        }
    }
}
