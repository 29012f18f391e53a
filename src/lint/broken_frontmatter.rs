//! `broken-frontmatter`

use std::ops::Range;
use std::path::Path;

use serde_yaml::Value;

use super::finding::Edit;
use super::text::{self, Line};
use super::{About, Finding, Lint, Severity, Survey};
use crate::rules::Kind;
use crate::workspace::Frontmatter;

pub static LINT: Lint = Lint {
    name: "broken-frontmatter",
    severity: Severity::Error,
    summary: "frontmatter that the client drops or misreads",
    explanation: "\
Frontmatter runs from a `---` on the very first line to the next `---`, even one in mid-line. If it starts later, \
never ends or is not YAML, Claude Code loses every key without a word: a rule loads always, a skill has no \
description, an agent is left out. In a description without quotes, ` #` starts a comment.

Mend the YAML, most often by quoting a value. `--fix` quotes patterns that start with `*`, and removes blank lines \
above the first `---`. Slips that the client repairs, and faults that cost a rule nothing, are not reported.",
    about: About::File,
    check,
};

/// What a file's frontmatter is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A CLAUDE.md or an import, whose keys nothing reads.
    Plain,
    Rule,
    Skill,
    Agent,
}

struct File<'f> {
    real: &'f Path,
    raw: &'f str,
    frontmatter: &'f Frontmatter,
    role: Role,
    survey: &'f Survey<'f>,
}

fn check(survey: &Survey) -> Vec<Finding> {
    let is_agent = |path: &&&Path| {
        path.starts_with(survey.cwd().join(".claude/agents")) && path.extension().is_some_and(|it| it == "md")
    };
    let agents: Vec<_> = survey.markdown.iter().filter(is_agent).filter_map(|path| survey.open(path)).collect();
    let unscoped = survey.unscoped().map(|file| {
        let is_rule = matches!(file.kind, Kind::Rule | Kind::PathRule) && file.import.is_none();
        (&file.real, &file.document, if is_rule { Role::Rule } else { Role::Plain })
    });
    let documents = unscoped.chain(agents.iter().map(|(real, document)| (real, document, Role::Agent)));
    let documents = documents.map(|(real, document, role)| (real, &document.raw, &document.frontmatter, role));
    let skills = survey.skills.iter().map(|skill| (&skill.real, &skill.raw, &skill.frontmatter, Role::Skill));
    let files =
        documents.chain(skills).map(|(real, raw, frontmatter, role)| File { real, raw, frontmatter, role, survey });
    let fault = |file: File| match file.frontmatter.end {
        0 => file.old_line_ends().or_else(|| file.not_found()),
        _ => file.swallowed().or_else(|| file.ended_early()).or_else(|| file.not_yaml()).or_else(|| file.misread()),
    };
    files.filter_map(fault).collect()
}

impl File<'_> {
    /// To the client, a file with the line ends of the old Mac OS is a single line.
    fn old_line_ends(&self) -> Option<Finding> {
        let block = self.raw.strip_prefix("---\r").filter(|rest| !rest.contains('\n'))?.split("---").next()?;
        let what = "these lines end in a bare carriage return";
        block.split('\r').any(|line| self.matters(line)).then(|| self.finding(what, "save it with LF or CRLF", 0..0))
    }

    /// A block that was meant as frontmatter, and that the client takes for text.
    fn not_found(&self) -> Option<Finding> {
        let is_text = |line: &Line| {
            let line = line.text.trim_start_matches('\u{feff}');
            !line.is_empty() && !line.starts_with("<!--") && !line.ends_with("-->")
        };
        let mut lines = text::lines(self.raw, 0..self.raw.len()).filter(is_text);
        let opening = lines.next().filter(|line| line.text.trim_start_matches('\u{feff}').trim() == "---")?;
        let mut block = lines.take_while(|line| line.text != "---").peekable();
        block.peek().and_then(|line| key_of(line.text))?;
        block.find(|line| self.matters(line.text))?;
        if opening.start == 0 && opening.text.trim_start_matches('\u{feff}') == "---" {
            return Some(self.finding(
                "this frontmatter has no closing `---`",
                "close it with a line `---`",
                opening.span(),
            ));
        }
        let blank = self.raw.len() - self.raw.trim_start_matches('\u{feff}').len()..opening.span().end - "---".len();
        let fix = self.raw[blank.clone()].trim().is_empty().then(|| Edit::new(self.real, blank, ""));
        let finding =
            self.finding("this frontmatter doesn't start the file", "make `---` the first line", opening.span());
        Some(finding.fixed_by(fix.filter(|fix| self.is_mended_by(fix))))
    }

    /// Prose between two rules at the top of a file is stripped like frontmatter.
    fn swallowed(&self) -> Option<Finding> {
        let has_keys =
            self.yaml_lines().any(|line| key_of(line.text).is_some_and(|key| key.starts_with(char::is_lowercase)));
        let first = self.yaml_lines().find(|line| !line.text.is_empty() && !line.text.starts_with('#'))?;
        (self.frontmatter.fault.is_some() && !has_keys && self.role != Role::Agent).then(|| {
            let message = "this text stands between two `---` at the top, so Claude Code strips it as frontmatter";
            Finding::new(self.real, message, "remove the `---` on the first line").at(first.span())
        })
    }

    fn ended_early(&self) -> Option<Finding> {
        let end = self.frontmatter.yaml.end;
        let before = &self.raw[text::line_around(self.raw, end).start..end];
        let rest =
            text::lines(self.raw, end..self.raw.len()).take_while(|line| line.start == end || line.text != "---");
        let loses =
            self.matters(before) || self.frontmatter.fault.is_some() || rest.skip(1).any(|it| self.matters(it.text));
        (!before.trim().is_empty() && loses && self.role != Role::Plain).then(|| {
            let message = "Claude Code ends the frontmatter at this `---`, and takes the rest for text";
            Finding::new(self.real, message, "keep `---` out of values and comments").at(end..end + "---".len())
        })
    }

    fn not_yaml(&self) -> Option<Finding> {
        let fault = self.frontmatter.fault.as_ref()?;
        self.yaml_lines().find(|line| self.matters(line.text))?;
        // The parser counts lines from the block's start, so its numbers would mislead.
        let (cause, place) = fault.split_once(" at line ").unwrap_or((fault, ""));
        let number = place.rsplit(" at line ").next().and_then(|place| place.split(' ').next()?.parse::<usize>().ok());
        let line = self.yaml_lines().take(number.unwrap_or(1)).last()?;
        let what = format!("this frontmatter is not YAML ({cause})");
        Some(
            self.finding(&what, "put values with special characters in quotes", line.span())
                .fixed_by(self.quoted_stars()),
        )
    }

    fn misread(&self) -> Option<Finding> {
        let key = if self.role == Role::Rule { "paths" } else { "description" };
        let span = text::key_line(self.raw, self.frontmatter, key).filter(|_| self.role != Role::Plain)?;
        let written = self.raw[span.clone()].split_once(':')?.1.trim();
        let is_text = |value: &Value| value.is_string() || value.is_null();
        match self.frontmatter.get(key)? {
            Value::String(read) if self.role != Role::Rule => {
                let lost = written.strip_prefix(read.as_str())?.trim_start().strip_prefix('#')?;
                (!lost.starts_with(' ')).then(|| {
                    let message = "` #` starts a comment here, so the listing loses the rest of this description";
                    Finding::new(self.real, message, "put the description in quotes")
                        .at(span.end - lost.len() - 1..span.end)
                })
            }
            Value::Sequence(items) if self.role == Role::Rule && items.iter().all(is_text) => None,
            value if self.role == Role::Rule && !is_text(value) => {
                Some(self.finding("`paths` is neither text nor a list of text", "put each pattern in quotes", span))
            }
            _ => None,
        }
    }

    /// In YAML a bare `*` starts an alias.
    fn quoted_stars(&self) -> Option<Edit> {
        let yaml = self.frontmatter.yaml.clone();
        let quoted = |line: &str| match text::unmarked(line).trim_end() {
            item if item.starts_with('*') && !item.contains([' ', '\'']) => {
                line.replacen(item, &format!("'{item}'"), 1)
            }
            _ => line.to_owned(),
        };
        let edit =
            Edit::new(self.real, yaml.clone(), self.raw[yaml].split_inclusive('\n').map(quoted).collect::<String>());
        self.is_mended_by(&edit).then_some(edit)
    }

    fn is_mended_by(&self, edit: &Edit) -> bool {
        let rules = &self.survey.workspace.rules.loading.frontmatter;
        Frontmatter::parse(&edit.applied_to(self.raw), rules).keys().next().is_some()
    }

    fn yaml_lines(&self) -> impl Iterator<Item = Line<'_>> {
        text::lines(self.raw, self.frontmatter.yaml.clone())
    }

    /// Whether a line sets a key that the client would miss.
    fn matters(&self, line: &str) -> bool {
        key_of(line).is_some_and(|key| match self.role {
            Role::Plain => false,
            Role::Rule => key == "paths",
            Role::Skill => ["name", "description", "allowed-tools", "disable-model-invocation"].contains(&key),
            Role::Agent => key == "name",
        })
    }

    fn finding(&self, what: &str, next_step: &str, span: Range<usize>) -> Finding {
        let consequence = match self.role {
            Role::Plain | Role::Rule => "the rule loses its `paths` and loads whatever the task",
            Role::Skill => "the skill loses its description and every other key",
            Role::Agent => "the agent is left out",
        };
        Finding::new(self.real, format!("{what}, so {consequence}"), next_step).at(span)
    }
}

fn key_of(line: &str) -> Option<&str> {
    let is_key = |key: &&str| {
        !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
    };
    line.split_once(':').map(|(key, _)| key.trim_start()).filter(is_key)
}
