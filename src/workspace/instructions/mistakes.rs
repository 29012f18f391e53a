//! The mistakes by which a file doesn't say to the client what its author meant: in its encoding or
//! in its frontmatter. Each is worded here, for both `why` and `lint`.
//!
//! A mistake that the client repairs, or that costs the file nothing, is none.

use std::ops::Range;
use std::path::Path;

use super::frontmatter::Frontmatter;
use crate::files::{FrontmatterProblem, Reader};
use crate::text::lines::{self, Line};

/// What a file's frontmatter is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    /// A CLAUDE.md or an import, whose keys nothing reads.
    Plain,
    Rule,
    Skill,
    Agent,
}

#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    /// Where it stands in the file. Empty for the file as a whole.
    pub span: Range<usize>,
    /// What is wrong, and what follows from it.
    pub cause: String,
    pub remedy: &'static str,
    /// A part of the file and the text for it that may mend the mistake. It has not been tried.
    pub repair: Option<(Range<usize>, String)>,
}

impl Mistake {
    fn new(span: Range<usize>, cause: &str, remedy: &'static str) -> Self {
        Self {
            span,
            cause: cause.to_owned(),
            remedy,
            repair: None,
        }
    }

    /// What is wrong with the encoding of the file at `path`, which the client decodes as `raw`.
    pub(crate) fn in_encoding(reader: &Reader, path: &Path, raw: &str) -> Option<Self> {
        let remedy = "save it as UTF-8";
        if raw.contains('\0') {
            let cause = "this file has NUL bytes, like UTF-16, so Claude gets noise";
            return Some(Self::new(0..0, cause, remedy));
        }
        let at = raw.find(char::REPLACEMENT_CHARACTER)?;
        // A file may hold the replacement character itself, in good UTF-8.
        str::from_utf8(&reader.bytes(path)?).err()?;
        let span = at..at + char::REPLACEMENT_CHARACTER.len_utf8();
        let cause = "this file is not UTF-8, so Claude loses its letters outside ASCII";
        Some(Self::new(span, cause, remedy))
    }

    /// The first mistake in the file `raw`, whose frontmatter the client reads as `frontmatter`.
    pub(crate) fn in_frontmatter(
        raw: &str,
        frontmatter: &Frontmatter,
        role: FileRole,
    ) -> Option<Self> {
        let file = KeyedFile {
            raw,
            frontmatter,
            role,
        };
        if frontmatter.end == 0 {
            return file.bare_returns().or_else(|| file.not_found());
        }
        let broken = file.swallowed().or_else(|| file.ended_early());
        // The last two are good YAML, and not the value that was meant.
        broken.or_else(|| file.not_yaml()).or_else(|| match role {
            FileRole::Plain => None,
            FileRole::Rule => file.paths_not_text(),
            FileRole::Skill | FileRole::Agent => file.comment_in_description(),
        })
    }
}

struct KeyedFile<'f> {
    raw: &'f str,
    frontmatter: &'f Frontmatter,
    role: FileRole,
}

impl KeyedFile<'_> {
    /// A mistake that costs the file its keys.
    fn losing_keys(&self, span: Range<usize>, what: &str, remedy: &'static str) -> Mistake {
        let loss = match self.role {
            FileRole::Skill => "the skill loses its description and every other key",
            FileRole::Agent => "the agent is left out",
            _ => "the rule loses its `paths` and loads whatever the task",
        };
        Mistake::new(span, &format!("{what}, so {loss}"), remedy)
    }

    /// To the client, a file with the line ends of the old Mac OS is a single line.
    fn bare_returns(&self) -> Option<Mistake> {
        let rest = self.raw.strip_prefix("---\r")?;
        let mut block = rest.split("---").next()?.split('\r');
        let loses = !rest.contains('\n') && block.any(|line| self.matters(line));
        let what = "these lines end in a bare carriage return";
        loses.then(|| self.losing_keys(0..0, what, "save it with LF or CRLF"))
    }

    /// A block that was meant as frontmatter, and that the client takes for text.
    fn not_found(&self) -> Option<Mistake> {
        let mut lines = lines::lines(self.raw, 0..self.raw.len()).filter(is_text);
        let opening = lines.next()?;
        let rule = opening.text.trim_start_matches('\u{feff}');
        if rule.trim() != "---" {
            return None;
        }
        // A `---` that no key follows is a rule across the page.
        let mut block = lines.take_while(|line| line.text != "---").peekable();
        block.peek().and_then(|line| key_of(line.text))?;
        block.find(|line| self.matters(line.text))?;
        if opening.start == 0 && rule == "---" {
            let what = "this frontmatter has no closing `---`";
            return Some(self.losing_keys(opening.span(), what, "close it with a line `---`"));
        }
        // A byte-order mark does no harm, so the repair leaves it.
        let start = self.raw.len() - self.raw.trim_start_matches('\u{feff}').len();
        let what = "this frontmatter doesn't start the file";
        Some(Mistake {
            repair: Some((start..lines::skip_blank(self.raw, start), String::new())),
            ..self.losing_keys(opening.span(), what, "make `---` the first line")
        })
    }

    /// Prose between two rules at the top of a file is stripped like frontmatter.
    fn swallowed(&self) -> Option<Mistake> {
        // Keys are in lower case, and the "Note:" of a sentence is not.
        let mut keys = self.yaml_lines().filter_map(|line| key_of(line.text));
        let has_keys = keys.any(|key| key.starts_with(char::is_lowercase));
        if has_keys || self.frontmatter.problem.is_none() || self.role == FileRole::Agent {
            return None;
        }
        let mut lines = self.yaml_lines();
        let first = lines.find(|line| !line.text.is_empty() && !line.text.starts_with('#'))?;
        let cause = "this text stands between two `---` at the top, so Claude Code strips it as \
            frontmatter";
        let remedy = "remove the `---` on the first line";
        Some(Mistake::new(first.span(), cause, remedy))
    }

    /// A `---` in mid-line closes the frontmatter too.
    fn ended_early(&self) -> Option<Mistake> {
        let end = self.frontmatter.yaml.end;
        let before = &self.raw[lines::line_around(self.raw, end).start..end];
        if before.trim().is_empty() || self.role == FileRole::Plain {
            return None;
        }
        let after = lines::lines(self.raw, end..self.raw.len()).skip(1);
        let mut rest = after.take_while(|line| line.text != "---");
        let loses = self.matters(before)
            || self.frontmatter.problem.is_some()
            || rest.any(|line| self.matters(line.text));
        let cause = "Claude Code ends the frontmatter at this `---`, and takes the rest for text";
        let remedy = "keep `---` out of values and comments";
        loses.then(|| Mistake::new(end..end + "---".len(), cause, remedy))
    }

    fn not_yaml(&self) -> Option<Mistake> {
        let (cause, number) = match self.frontmatter.problem.as_ref()? {
            FrontmatterProblem::Invalid { cause, line } => (cause, line.unwrap_or(1)),
            FrontmatterProblem::OverLimit(cause) => (cause, 1),
            FrontmatterProblem::Displaced | FrontmatterProblem::BareReturns => return None,
        };
        // Broken YAML costs nothing unless it has a key that the client reads.
        self.yaml_lines().find(|line| self.matters(line.text))?;
        // The parser may blame the line after the last.
        let line = self.yaml_lines().take(number).last()?;
        let yaml = self.frontmatter.yaml.clone();
        let lines = self.raw[yaml.clone()].split_inclusive('\n');
        let what = format!("this frontmatter is not YAML ({cause})");
        let remedy = "put values with special characters in quotes";
        Some(Mistake {
            repair: Some((yaml, lines.map(with_quoted_star).collect())),
            ..self.losing_keys(line.span(), &what, remedy)
        })
    }

    fn paths_not_text(&self) -> Option<Mistake> {
        let span = self.frontmatter.key_line(self.raw, "paths")?;
        let value = self.frontmatter.get("paths")?;
        let items = value.as_sequence().map(Vec::as_slice);
        let items = items.unwrap_or(std::slice::from_ref(value));
        let is_text = items.iter().all(|item| item.is_string() || item.is_null());
        let what = "`paths` is neither text nor a list of text";
        (!is_text).then(|| self.losing_keys(span, what, "put each pattern in quotes"))
    }

    /// As in `description: Fixes issue #12`.
    fn comment_in_description(&self) -> Option<Mistake> {
        let line = self.frontmatter.key_line(self.raw, "description")?;
        let (_, written) = self.raw[line.clone()].split_once(':')?;
        let read = self.frontmatter.get("description")?.as_str()?;
        let lost = written.trim().strip_prefix(read)?.trim_start();
        // With a space after it, `#` was meant to start a comment.
        let is_mistake = lost.starts_with('#') && !lost.starts_with("# ");
        let span = line.end - lost.len()..line.end;
        let cause = "` #` starts a comment here, so the listing loses the rest of this description";
        is_mistake.then(|| Mistake::new(span, cause, "put the description in quotes"))
    }

    fn yaml_lines(&self) -> impl Iterator<Item = Line<'_>> {
        lines::lines(self.raw, self.frontmatter.yaml.clone())
    }

    /// Whether a line sets a key that the client would miss.
    fn matters(&self, line: &str) -> bool {
        matches!(
            (self.role, key_of(line).unwrap_or_default()),
            (FileRole::Rule, "paths")
                | (FileRole::Skill | FileRole::Agent, "name")
                | (FileRole::Skill, "description" | "allowed-tools")
                | (FileRole::Skill, "disable-model-invocation")
        )
    }
}

/// In YAML a bare `*` starts an alias, so `- *.ts` becomes `- '*.ts'`.
fn with_quoted_star(line: &str) -> String {
    let item = lines::unmarked(line).trim_end();
    if item.starts_with('*') && !item.contains([' ', '\'']) {
        line.replacen(item, &format!("'{item}'"), 1)
    } else {
        line.to_owned()
    }
}

/// Whether a line is neither blank nor a comment.
fn is_text(line: &Line) -> bool {
    let line = line.text.trim_start_matches('\u{feff}');
    !line.is_empty() && !line.starts_with("<!--") && !line.ends_with("-->")
}

fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once(':')?.0.trim_start();
    let is_part = |ch: char| ch.is_ascii_alphanumeric() || "_-".contains(ch);
    (!key.is_empty() && key.chars().all(is_part)).then_some(key)
}
