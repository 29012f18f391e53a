//! The mistakes by which a file's frontmatter doesn't say to the client what its author meant.
//!
//! A mistake that the client repairs, or that costs the file nothing, is none.

use std::ops::Range;

use serde_yaml::Value;

use super::frontmatter::Frontmatter;
use crate::files::FrontmatterProblem;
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mistake {
    pub kind: MistakeKind,
    /// Where it stands in the file. Empty for the file as a whole.
    pub span: Range<usize>,
    role: FileRole,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MistakeKind {
    /// To the client, a file with the line ends of the old Mac OS is a single line.
    BareReturns,
    Unclosed,
    /// Blank lines or a comment precede the first `---`.
    Displaced,
    /// Prose between two rules at the top of a file is stripped like frontmatter.
    Swallowed,
    /// A `---` in mid-line closes it.
    EndedEarly,
    NotYaml {
        cause: String,
    },
    /// As in `description: Fixes issue #12`.
    CommentInDescription,
    PathsNotText,
}

impl Mistake {
    /// The first mistake in the file `raw`, whose frontmatter the client reads as `frontmatter`.
    pub(crate) fn find(raw: &str, frontmatter: &Frontmatter, role: FileRole) -> Option<Self> {
        let file = KeyedFile {
            raw,
            frontmatter,
            role,
        };
        let (kind, span) = if frontmatter.end == 0 {
            file.bare_returns().or_else(|| file.not_found())?
        } else {
            file.swallowed()
                .or_else(|| file.ended_early())
                .or_else(|| file.not_yaml())
                .or_else(|| file.misread())?
        };
        Some(Self { kind, span, role })
    }

    /// What is wrong, and what follows from it.
    pub(crate) fn message(&self) -> String {
        let consequence = match self.role {
            FileRole::Plain | FileRole::Rule => {
                "the rule loses its `paths` and loads whatever the task"
            }
            FileRole::Skill => "the skill loses its description and every other key",
            FileRole::Agent => "the agent is left out",
        };
        match &self.kind {
            MistakeKind::BareReturns => {
                format!("these lines end in a bare carriage return, so {consequence}")
            }
            MistakeKind::Unclosed => {
                format!("this frontmatter has no closing `---`, so {consequence}")
            }
            MistakeKind::Displaced => {
                format!("this frontmatter doesn't start the file, so {consequence}")
            }
            MistakeKind::NotYaml { cause } => {
                format!("this frontmatter is not YAML ({cause}), so {consequence}")
            }
            MistakeKind::PathsNotText => {
                format!("`paths` is neither text nor a list of text, so {consequence}")
            }
            MistakeKind::Swallowed => {
                "this text stands between two `---` at the top, so Claude Code \
                strips it as frontmatter"
                    .to_owned()
            }
            MistakeKind::EndedEarly => {
                "Claude Code ends the frontmatter at this `---`, and takes the rest for text"
                    .to_owned()
            }
            MistakeKind::CommentInDescription => {
                "` #` starts a comment here, so the listing loses the \
                rest of this description"
                    .to_owned()
            }
        }
    }

    pub(crate) fn next_step(&self) -> &'static str {
        match self.kind {
            MistakeKind::BareReturns => "save it with LF or CRLF",
            MistakeKind::Unclosed => "close it with a line `---`",
            MistakeKind::Displaced => "make `---` the first line",
            MistakeKind::Swallowed => "remove the `---` on the first line",
            MistakeKind::EndedEarly => "keep `---` out of values and comments",
            MistakeKind::NotYaml { .. } => "put values with special characters in quotes",
            MistakeKind::CommentInDescription => "put the description in quotes",
            MistakeKind::PathsNotText => "put each pattern in quotes",
        }
    }
}

struct KeyedFile<'f> {
    raw: &'f str,
    frontmatter: &'f Frontmatter,
    role: FileRole,
}

type Spotted = Option<(MistakeKind, Range<usize>)>;

impl KeyedFile<'_> {
    fn bare_returns(&self) -> Spotted {
        let rest = self
            .raw
            .strip_prefix("---\r")
            .filter(|rest| !rest.contains('\n'))?;
        let mut block = rest.split("---").next()?.split('\r');
        block
            .any(|line| self.matters(line))
            .then_some((MistakeKind::BareReturns, 0..0))
    }

    /// A block that was meant as frontmatter, and that the client takes for text.
    fn not_found(&self) -> Spotted {
        let mut lines = lines::lines(self.raw, 0..self.raw.len()).filter(is_text);
        let opening = lines.next()?;
        let opening_text = opening.text.trim_start_matches('\u{feff}');
        if opening_text.trim() != "---" {
            return None;
        }
        let mut block = lines.take_while(|line| line.text != "---").peekable();
        block.peek().and_then(|line| key_of(line.text))?;
        block.find(|line| self.matters(line.text))?;
        let starts_file = opening.start == 0 && opening_text == "---";
        let kind = if starts_file {
            MistakeKind::Unclosed
        } else {
            MistakeKind::Displaced
        };
        Some((kind, opening.span()))
    }

    fn swallowed(&self) -> Spotted {
        let mut keys = self.yaml_lines().filter_map(|line| key_of(line.text));
        let has_keys = keys.any(|key| key.starts_with(char::is_lowercase));
        if has_keys || self.frontmatter.problem.is_none() || self.role == FileRole::Agent {
            return None;
        }
        let first = self
            .yaml_lines()
            .find(|line| !line.text.is_empty() && !line.text.starts_with('#'))?;
        Some((MistakeKind::Swallowed, first.span()))
    }

    fn ended_early(&self) -> Spotted {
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
        loses.then_some((MistakeKind::EndedEarly, end..end + "---".len()))
    }

    fn not_yaml(&self) -> Spotted {
        let (cause, number) = match self.frontmatter.problem.clone()? {
            FrontmatterProblem::Invalid { cause, line } => (cause, line),
            FrontmatterProblem::OverLimit(cause) => (cause, None),
            FrontmatterProblem::Displaced | FrontmatterProblem::BareReturns => return None,
        };
        self.yaml_lines().find(|line| self.matters(line.text))?;
        let line = self.yaml_lines().take(number.unwrap_or(1)).last()?;
        Some((MistakeKind::NotYaml { cause }, line.span()))
    }

    /// A value that is good YAML, and not the one that was meant.
    fn misread(&self) -> Spotted {
        match self.role {
            FileRole::Plain => None,
            FileRole::Rule => self.paths_not_text(),
            FileRole::Skill | FileRole::Agent => self.comment_in_description(),
        }
    }

    fn paths_not_text(&self) -> Spotted {
        let span = self.frontmatter.key_line(self.raw, "paths")?;
        let value = self.frontmatter.get("paths")?;
        let items = value
            .as_sequence()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        let is_text = items.iter().all(|item| item.is_string() || item.is_null());
        (!is_text).then_some((MistakeKind::PathsNotText, span))
    }

    fn comment_in_description(&self) -> Spotted {
        let line = self.frontmatter.key_line(self.raw, "description")?;
        let (_, written) = self.raw[line.clone()].split_once(':')?;
        let read = self
            .frontmatter
            .get("description")
            .and_then(Value::as_str)?;
        let lost = written
            .trim()
            .strip_prefix(read)?
            .trim_start()
            .strip_prefix('#')?;
        // With a space after it, `#` was meant to start a comment.
        (!lost.starts_with(' ')).then_some((
            MistakeKind::CommentInDescription,
            line.end - lost.len() - 1..line.end,
        ))
    }

    fn yaml_lines(&self) -> impl Iterator<Item = Line<'_>> {
        lines::lines(self.raw, self.frontmatter.yaml.clone())
    }

    /// Whether a line sets a key that the client would miss.
    fn matters(&self, line: &str) -> bool {
        key_of(line).is_some_and(|key| match self.role {
            FileRole::Plain => false,
            FileRole::Rule => key == "paths",
            FileRole::Skill => [
                "name",
                "description",
                "allowed-tools",
                "disable-model-invocation",
            ]
            .contains(&key),
            FileRole::Agent => key == "name",
        })
    }
}

/// Whether a line is neither blank nor a comment.
fn is_text(line: &Line) -> bool {
    let line = line.text.trim_start_matches('\u{feff}');
    !line.is_empty() && !line.starts_with("<!--") && !line.ends_with("-->")
}

fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once(':')?.0.trim_start();
    let is_key = !key.is_empty()
        && key
            .chars()
            .all(|ch| ch.is_ascii_alphanumeric() || "_-".contains(ch));
    is_key.then_some(key)
}
