//! `broken-frontmatter`

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_yaml::Value;

use crate::files::FrontmatterProblem;
use crate::lint::finding::{Edit, Finding};
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::ConfigDir;
use crate::text::lines;
use crate::text::lines::Line;
use crate::workspace::Frontmatter;

pub(crate) static LINT: Lint = Lint {
    name: "broken-frontmatter",
    severity: Severity::Error,
    summary: "frontmatter that Claude Code drops or misreads",
    explanation: "\
Frontmatter runs from a `---` on the very first line to the next `---`, even one in mid-line. If \
it starts later, never ends or is not YAML, Claude Code loses every key without a word: a rule \
loads always, a skill has no description, an agent is left out. In a description without quotes, \
` #` starts a comment.

Mend the YAML, most often by quoting a value. `--fix` quotes patterns that start with `*`, and \
removes blank lines above the first `---`. Slips that Claude Code repairs, and faults that cost a \
rule nothing, are not reported.",
    granularity: Granularity::File,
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

struct KeyedFile<'f> {
    canonical: &'f Path,
    raw: &'f str,
    frontmatter: &'f Frontmatter,
    role: Role,
    input: &'f LintInput<'f>,
}

fn check(input: &LintInput) -> Vec<Finding> {
    let agents_dir = ConfigDir::Agents.of_project(input.cwd());
    let is_agent = |path: &&PathBuf| {
        path.starts_with(&agents_dir) && path.extension().is_some_and(|it| it == "md")
    };
    let agents: Vec<_> = input
        .markdown
        .iter()
        .filter(is_agent)
        .filter_map(|path| input.open(path))
        .collect();
    let unscoped = input.unscoped().map(|file| {
        let is_rule = file.is_rule();
        (
            &file.canonical,
            &file.document,
            if is_rule { Role::Rule } else { Role::Plain },
        )
    });
    let documents = unscoped.chain(
        agents
            .iter()
            .map(|(canonical, document)| (canonical, document, Role::Agent)),
    );
    let documents = documents
        .map(|(canonical, document, role)| (canonical, &document.raw, &document.frontmatter, role));
    let skills = input.skills.iter().map(|skill| {
        (
            &skill.canonical,
            &skill.raw,
            &skill.frontmatter,
            Role::Skill,
        )
    });
    let files = documents
        .chain(skills)
        .map(|(canonical, raw, frontmatter, role)| KeyedFile {
            canonical,
            raw,
            frontmatter,
            role,
            input,
        });
    files.filter_map(|file| file.first_problem()).collect()
}

impl KeyedFile<'_> {
    fn first_problem(&self) -> Option<Finding> {
        if self.frontmatter.end == 0 {
            self.old_line_ends().or_else(|| self.not_found())
        } else {
            self.swallowed()
                .or_else(|| self.ended_early())
                .or_else(|| self.not_yaml())
                .or_else(|| self.misread())
        }
    }

    /// To the client, a file with the line ends of the old Mac OS is a single line.
    fn old_line_ends(&self) -> Option<Finding> {
        let block = self
            .raw
            .strip_prefix("---\r")
            .filter(|rest| !rest.contains('\n'))?
            .split("---")
            .next()?;
        let what = "these lines end in a bare carriage return";
        block
            .split('\r')
            .any(|line| self.matters(line))
            .then(|| self.finding(what, "save it with LF or CRLF", 0..0))
    }

    /// A block that was meant as frontmatter, and that the client takes for text.
    fn not_found(&self) -> Option<Finding> {
        let is_text = |line: &Line| {
            let line = line.text.trim_start_matches('\u{feff}');
            !line.is_empty() && !line.starts_with("<!--") && !line.ends_with("-->")
        };
        let mut lines = lines::lines(self.raw, 0..self.raw.len()).filter(is_text);
        let opening = lines
            .next()
            .filter(|line| line.text.trim_start_matches('\u{feff}').trim() == "---")?;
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
        let blank = self.raw.len() - self.raw.trim_start_matches('\u{feff}').len()
            ..opening.span().end - "---".len();
        let fix = self.raw[blank.clone()]
            .trim()
            .is_empty()
            .then(|| Edit::new(self.canonical, blank, ""));
        let finding = self.finding(
            "this frontmatter doesn't start the file",
            "make `---` the first line",
            opening.span(),
        );
        Some(finding.fixed_by(fix.filter(|fix| self.is_fixed_by(fix))))
    }

    /// Prose between two rules at the top of a file is stripped like frontmatter.
    fn swallowed(&self) -> Option<Finding> {
        let has_keys = self
            .yaml_lines()
            .any(|line| key_of(line.text).is_some_and(|key| key.starts_with(char::is_lowercase)));
        let first = self
            .yaml_lines()
            .find(|line| !line.text.is_empty() && !line.text.starts_with('#'))?;
        (self.frontmatter.problem.is_some() && !has_keys && self.role != Role::Agent).then(|| {
            let message = "\
                this text stands between two `---` at the top, so Claude Code strips it as \
                frontmatter";
            let next_step = "remove the `---` on the first line";
            Finding::new(self.canonical, message, next_step).at(first.span())
        })
    }

    fn ended_early(&self) -> Option<Finding> {
        let end = self.frontmatter.yaml.end;
        let before = &self.raw[lines::line_around(self.raw, end).start..end];
        let rest = lines::lines(self.raw, end..self.raw.len())
            .take_while(|line| line.start == end || line.text != "---");
        let loses = self.matters(before)
            || self.frontmatter.problem.is_some()
            || rest.skip(1).any(|it| self.matters(it.text));
        (!before.trim().is_empty() && loses && self.role != Role::Plain).then(|| {
            let message =
                "Claude Code ends the frontmatter at this `---`, and takes the rest for text";
            Finding::new(
                self.canonical,
                message,
                "keep `---` out of values and comments",
            )
            .at(end..end + "---".len())
        })
    }

    fn not_yaml(&self) -> Option<Finding> {
        let (cause, number) = match self.frontmatter.problem.as_ref()? {
            FrontmatterProblem::Invalid { cause, line } => (cause, *line),
            FrontmatterProblem::OverLimit(cause) => (cause, None),
            FrontmatterProblem::Displaced | FrontmatterProblem::BareReturns => return None,
        };
        self.yaml_lines().find(|line| self.matters(line.text))?;
        let line = self.yaml_lines().take(number.unwrap_or(1)).last()?;
        let what = format!("this frontmatter is not YAML ({cause})");
        Some(
            self.finding(
                &what,
                "put values with special characters in quotes",
                line.span(),
            )
            .fixed_by(self.quoted_stars()),
        )
    }

    fn misread(&self) -> Option<Finding> {
        let key = if self.role == Role::Rule {
            "paths"
        } else {
            "description"
        };
        if self.role == Role::Plain {
            return None;
        }
        let span = self.frontmatter.key_line(self.raw, key)?;
        let written = self.raw[span.clone()].split_once(':')?.1.trim();
        let is_text = |value: &Value| value.is_string() || value.is_null();
        match self.frontmatter.get(key)? {
            Value::String(read) if self.role != Role::Rule => {
                let lost = written
                    .strip_prefix(read.as_str())?
                    .trim_start()
                    .strip_prefix('#')?;
                (!lost.starts_with(' ')).then(|| {
                    let message = "\
                        ` #` starts a comment here, so the listing loses the rest of this \
                        description";
                    Finding::new(self.canonical, message, "put the description in quotes").at(span
                        .end
                        - lost.len()
                        - 1
                        ..span.end)
                })
            }
            Value::Sequence(items) if self.role == Role::Rule && items.iter().all(is_text) => None,
            value if self.role == Role::Rule && !is_text(value) => Some(self.finding(
                "`paths` is neither text nor a list of text",
                "put each pattern in quotes",
                span,
            )),
            _ => None,
        }
    }

    /// In YAML a bare `*` starts an alias.
    fn quoted_stars(&self) -> Option<Edit> {
        let yaml = self.frontmatter.yaml.clone();
        let edit = Edit::new(
            self.canonical,
            yaml.clone(),
            self.raw[yaml]
                .split_inclusive('\n')
                .map(with_quoted_star)
                .collect::<String>(),
        );
        self.is_fixed_by(&edit).then_some(edit)
    }

    fn is_fixed_by(&self, edit: &Edit) -> bool {
        let syntax = &self.input.workspace.spec.loading.frontmatter;
        Frontmatter::parse(&edit.applied_to(self.raw), syntax)
            .keys()
            .next()
            .is_some()
    }

    fn yaml_lines(&self) -> impl Iterator<Item = Line<'_>> {
        lines::lines(self.raw, self.frontmatter.yaml.clone())
    }

    /// Whether a line sets a key that the client would miss.
    fn matters(&self, line: &str) -> bool {
        key_of(line).is_some_and(|key| match self.role {
            Role::Plain => false,
            Role::Rule => key == "paths",
            Role::Skill => [
                "name",
                "description",
                "allowed-tools",
                "disable-model-invocation",
            ]
            .contains(&key),
            Role::Agent => key == "name",
        })
    }

    fn finding(&self, what: &str, next_step: &str, span: Range<usize>) -> Finding {
        let consequence = match self.role {
            Role::Plain | Role::Rule => "the rule loses its `paths` and loads whatever the task",
            Role::Skill => "the skill loses its description and every other key",
            Role::Agent => "the agent is left out",
        };
        Finding::new(
            self.canonical,
            format!("{what}, so {consequence}"),
            next_step,
        )
        .at(span)
    }
}

fn key_of(line: &str) -> Option<&str> {
    let is_key = |key: &&str| {
        !key.is_empty()
            && key
                .chars()
                .all(|ch| ch.is_ascii_alphanumeric() || "_-".contains(ch))
    };
    line.split_once(':')
        .map(|(key, _)| key.trim_start())
        .filter(is_key)
}

/// `- *.ts` as `- '*.ts'`.
fn with_quoted_star(line: &str) -> String {
    match lines::unmarked(line).trim_end() {
        item if item.starts_with('*') && !item.contains([' ', '\'']) => {
            line.replacen(item, &format!("'{item}'"), 1)
        }
        _ => line.to_owned(),
    }
}
