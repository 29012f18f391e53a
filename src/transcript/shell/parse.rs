//! Splits a shell command into its simple commands, with quotes, redirects and here-documents
//! understood.
//!
//! It knows no keywords: `if` and `for` are programs like any other, which no question takes for
//! harmless.

/// A longer command is not taken apart, as its parts could cost more memory than the whole.
const MAX_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 16;

/// One program with its arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Simple {
    /// Where it starts in the whole command.
    pub start: usize,
    /// Without quotes, redirects and leading `NAME=value`.
    pub words: Vec<String>,
    /// The names in its leading `NAME=value`.
    pub variables: Vec<String>,
    /// The files that it takes its input from, with `<`.
    pub inputs: Vec<String>,
    /// The files that it redirects its output to.
    pub outputs: Vec<String>,
    /// Whether it holds a `$(…)` or backticks, whose output becomes a part of its words.
    pub substitutes: bool,
    /// Whether it stands in a `$(…)` itself.
    pub is_substituted: bool,
    /// Whether `&&` follows it, so that its failure ends the whole.
    pub guards_next: bool,
}

impl Simple {
    /// Empty for a bare redirect.
    pub(crate) fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }
}

/// The simple commands in the order written, those inside a `$(…)` too. None if a quote is left
/// open, or if the command is too long or too deep.
pub(crate) fn parse(command: &str) -> Option<Vec<Simple>> {
    if command.len() > MAX_BYTES {
        return None;
    }
    let mut parser = Parser {
        length: command.len(),
        rest: command,
        here_documents: Vec::new(),
        found: Vec::new(),
        depth: 0,
    };
    parser.list()?;
    // The commands in a `$(…)` were finished before the one around them.
    parser.found.sort_by_key(|simple| simple.start);
    Some(parser.found)
}

struct Parser<'c> {
    length: usize,
    rest: &'c str,
    /// The word that ends each here-document of the next line, and whether it is in quotes.
    here_documents: Vec<(String, bool)>,
    found: Vec<Simple>,
    depth: usize,
}

impl Parser<'_> {
    /// Reads commands up to the end, or past the `)` that closes the list.
    fn list(&mut self) -> Option<()> {
        loop {
            let mut simple = self.simple()?;
            let guards_next = self.skip("&&");
            simple.guards_next = guards_next;
            if !simple.words.is_empty() || !simple.outputs.is_empty() || simple.substitutes {
                self.found.push(simple);
            }
            if guards_next {
                continue;
            }
            match self.next() {
                None => return Some(()),
                Some(')') if self.depth > 0 => return Some(()),
                Some('(') => self.nested_list()?,
                Some('\n') => self.skip_here_documents(),
                Some(_) => {}
            }
        }
    }

    fn nested_list(&mut self) -> Option<()> {
        if self.depth == MAX_NESTING {
            return None;
        }
        self.depth += 1;
        self.list()?;
        self.depth -= 1;
        Some(())
    }

    /// Reads words and redirects up to an operator.
    fn simple(&mut self) -> Option<Simple> {
        self.skip_blanks();
        let mut simple = Simple {
            start: self.length - self.rest.len(),
            ..Simple::default()
        };
        loop {
            self.skip_blanks();
            let after_descriptor = self.rest.trim_start_matches(|ch: char| ch.is_ascii_digit());
            if after_descriptor.starts_with(['<', '>']) || self.rest.starts_with("&>") {
                self.rest = after_descriptor;
                self.redirect(&mut simple)?;
            } else if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if self.rest.is_empty() || self.rest.starts_with(is_operator) {
                return Some(simple);
            } else {
                let word = self.word(&mut simple)?;
                match assigned_name(&word) {
                    Some(name) if simple.words.is_empty() => simple.variables.push(name.to_owned()),
                    _ => simple.words.push(word),
                }
            }
        }
    }

    fn redirect(&mut self, simple: &mut Simple) -> Option<()> {
        // A longer operator comes before any that it starts with.
        let operators = [
            "<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", ">|", "<&", "<>", "<", ">",
        ];
        let operator = operators.into_iter().find(|operator| self.skip(operator))?;
        self.skip_blanks();
        let before = self.rest;
        let target = self.word(simple)?;
        let is_quoted = before[..before.len() - self.rest.len()].contains(['\'', '"', '\\']);
        // `2>&1` joins two streams, and `2>/dev/null` drops one.
        let is_stream = target == "/dev/null"
            || (operator == ">&" && target.chars().all(|ch| ch.is_ascii_digit() || ch == '-'));
        match operator {
            "<<" | "<<-" => self.here_documents.push((target, is_quoted)),
            "<" => simple.inputs.push(target),
            _ if operator.contains('>') && !is_stream => simple.outputs.push(target),
            _ => {}
        }
        Some(())
    }

    fn word(&mut self, simple: &mut Simple) -> Option<String> {
        let mut word = String::new();
        let mut in_quotes = false;
        let ends_word = |ch: char| is_operator(ch) || is_blank(ch) || ch == '<' || ch == '>';
        while in_quotes || !(self.rest.is_empty() || self.rest.starts_with(ends_word)) {
            match self.next()? {
                '"' => in_quotes = !in_quotes,
                '\'' if !in_quotes => {
                    let (literal, rest) = self.rest.split_once('\'')?;
                    word += literal;
                    self.rest = rest;
                }
                '\\' if !in_quotes || self.rest.starts_with(['"', '\\', '$', '`', '\n']) => {
                    word.extend(self.next().filter(|ch| *ch != '\n'))
                }
                '$' if !in_quotes && self.skip("'") => self.escaped_string(&mut word)?,
                '$' if self.skip("(") => {
                    simple.substitutes = true;
                    word.push('$');
                    let before = self.found.len();
                    self.nested_list()?;
                    for inner in &mut self.found[before..] {
                        inner.is_substituted = true;
                    }
                }
                ch => {
                    simple.substitutes |= ch == '`';
                    word.push(ch);
                    word += self.plain_run(in_quotes);
                }
            }
        }
        Some(word)
    }

    /// Passes characters that mean nothing to the shell where they stand.
    fn plain_run(&mut self, in_quotes: bool) -> &str {
        let is_plain = |byte: &u8| match byte {
            b'"' | b'\\' | b'$' | b'`' => false,
            b'/' | b'.' | b'-' | b'_' => true,
            _ => in_quotes || byte.is_ascii_alphanumeric(),
        };
        let length = self.rest.bytes().take_while(is_plain).count();
        let (run, rest) = self.rest.split_at(length);
        self.rest = rest;
        run
    }

    /// A here-document holds text, such as a commit's message. Unless its word is in quotes, the
    /// shell still runs each `$(…)` in it.
    fn skip_here_documents(&mut self) {
        for (end, is_quoted) in std::mem::take(&mut self.here_documents) {
            while !self.rest.is_empty() {
                let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                self.rest = rest;
                if line.trim() == end {
                    break;
                }
                if !is_quoted
                    && (line.contains("$(") || line.contains('`'))
                    && let Some(last) = self.found.last_mut()
                {
                    last.substitutes = true;
                }
            }
        }
    }

    /// Reads the rest of a `$'…'`, in which a backslash escapes even the quote.
    fn escaped_string(&mut self, word: &mut String) -> Option<()> {
        loop {
            match self.next()? {
                '\'' => return Some(()),
                '\\' => word.push(self.next()?),
                ch => word.push(ch),
            }
        }
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches(is_blank);
        while self.skip("\\\n") {
            self.rest = self.rest.trim_start_matches(is_blank);
        }
    }

    /// Passes `text` if it comes next, and tells whether it did.
    fn skip(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }
}

fn is_operator(ch: char) -> bool {
    matches!(ch, '&' | '|' | ';' | '(' | ')' | '\n')
}

fn is_blank(ch: char) -> bool {
    matches!(ch, ' ' | '\t' | '\r')
}

fn assigned_name(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    let is_name = name
        .chars()
        .all(|ch| ch.is_ascii_alphanumeric() || ch == '_');
    is_name.then_some(name)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn words(command: &str) -> Vec<String> {
        parse(command)
            .unwrap()
            .iter()
            .map(|simple| simple.words.join("·"))
            .collect()
    }

    #[test]
    fn quotes_hide_operators() {
        assert_eq!(
            words(r#"A=1 grep 'a|(b' "c;\"d" e\ f 2>&1 | wc # x; y"#),
            [r#"grep·a|(b·c;"d·e f"#, "wc"]
        );
        assert_eq!(parse("echo 'open"), None);
    }

    #[test]
    fn a_here_document_holds_no_commands() {
        let commit = "git commit -m \"$(cat <<'EOF'\nDon't \"fix; it\nEOF\n)\" && (cd a; ls)";
        assert_eq!(words(commit), ["git·commit·-m·$", "cat", "cd·a", "ls"]);
    }

    proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_part_starts_within_the_command(command in r#"[aé1 \n\\'"`$()<>&|;#=-]{0,40}"#) {
    for simple in parse(&command).unwrap_or_default() {
    prop_assert!(command.is_char_boundary(simple.start));
    }
    }
    }
}
