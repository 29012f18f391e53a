//! `dead-glob`

use std::cell::LazyCell;
use std::ops::Range;
use std::path::Path;

use crate::files::{Warning, WarningKind};
use crate::lint::finding::{Edit, Finding};
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::workspace::instructions::globs::{PatternQuery, TooMany};
use crate::workspace::instructions::{globs, scope};
use crate::workspace::{Frontmatter, Pattern, Scope};

pub(crate) static LINT: Lint = Lint {
    name: "dead-glob",
    severity: Severity::Warning,
    summary: "a `paths` pattern that matches no file",
    explanation: "\
A rule or skill with `paths` loads only when a matching file is read, so a pattern that matches \
nothing turns it off for the files that it was meant for. Most often the code has moved. Patterns \
work as in `.gitignore`: one that starts with `./` matches nothing, and `[id]` is one letter \
unless it is written `\\[id\\]`.

Correct or remove the pattern. `--fix` drops `./` and escapes brackets, where the pattern then \
matches. It is a note if only a file type is absent and the rule still matches, or if a submodule \
could hold the file. Patterns for what git ignores, such as build output, are not reported.",
    granularity: Granularity::File,
    check,
};

/// How many of a pattern's alternatives are held against what git ignores.
const MAX_SAMPLES: usize = 8;
/// What stands for a wildcard there.
const ANY_NAME: &str = "x";

/// A rule or skill that has `paths`.
struct ScopedFile<'o> {
    noun: &'static str,
    canonical: &'o Path,
    base: &'o Path,
    raw: &'o str,
    frontmatter: &'o Frontmatter,
    scope: &'o Scope,
}

/// A pattern that matches nothing, and the like patterns that would tell why.
struct Dead<'d> {
    owner: &'d ScopedFile<'d>,
    pattern: &'d Pattern,
    is_all_dead: bool,
    respelt: Option<Pattern>,
    any_type: Vec<String>,
}

fn check(input: &LintInput) -> Vec<Finding> {
    let rules = input.scoped.iter().filter_map(|rule| {
        let raw = &rule.document.raw;
        let frontmatter = &rule.document.frontmatter;
        Some(ScopedFile {
            noun: "rule",
            canonical: &rule.canonical,
            base: &rule.base,
            raw,
            frontmatter,
            scope: rule.document.scope.as_ref()?,
        })
    });
    let skills = input.skills.iter().filter_map(|skill| {
        let raw = &skill.raw;
        let frontmatter = &skill.frontmatter;
        Some(ScopedFile {
            noun: "skill",
            canonical: &skill.canonical,
            base: input.cwd(),
            raw,
            frontmatter,
            scope: skill.scope.as_ref()?,
        })
    });
    // A skill from above waits for paths from the working folder, though they were written for its
    // own.
    let skills = skills.filter(|skill| skill.canonical.starts_with(input.cwd()));
    let owners: Vec<_> = rules.chain(skills).collect();
    findings(input, &owners)
        .inspect_err(|err| {
            input
                .reader()
                .add_warning(Warning::without_path(WarningKind::PatternsUnchecked {
                    tries: err.0,
                }))
        })
        .unwrap_or_default()
}

fn findings(input: &LintInput, owners: &[ScopedFile]) -> Result<Vec<Finding>, TooMany> {
    let paths = input.repository.paths();
    let queries = owners.iter().flat_map(|owner| {
        owner.scope.wanted().map(|it| PatternQuery {
            base: owner.base,
            lines: &it.lines,
        })
    });
    let mut matches = globs::first_matches(paths, &queries.collect::<Vec<_>>())?.into_iter();
    let mut dead = Vec::new();
    for owner in owners {
        let is_dead = |pattern: &&Pattern| {
            matches.next().flatten().is_none() && !may_be_hidden(input, owner, pattern)
        };
        let patterns: Vec<_> = owner.scope.wanted().filter(is_dead).collect();
        let is_all_dead = patterns.len() == owner.scope.wanted().count();
        dead.extend(
            patterns
                .into_iter()
                .map(|pattern| Dead::new(input, owner, pattern, is_all_dead)),
        );
    }
    let variants: Vec<_> = dead.iter().flat_map(Dead::variants).collect();
    let matches = globs::first_matches(paths, &variants)?;
    let has_unseen_parts = LazyCell::new(|| input.repository.has_unseen_parts());
    let explained = dead
        .iter()
        .zip(matches.as_chunks().0)
        .map(|(dead, [respelt, any_type])| {
            let is_mild = (any_type.is_some() && !dead.is_all_dead)
                || (dead.pattern.lines.iter().any(|it| scope::floats(it)) && *has_unseen_parts);
            dead.finding(input, respelt.and(dead.respelt.as_ref()))
                .note_if(is_mild && respelt.is_none())
        });
    Ok(explained
        .chain(owners.iter().filter_map(ScopedFile::only_negations))
        .collect())
}

impl ScopedFile<'_> {
    fn only_negations(&self) -> Option<Finding> {
        self.scope.wanted().next().is_none().then(|| {
            let message = format!(
                "a negation alone matches no file, so this {} never loads",
                self.noun
            );
            Finding::new(
                self.canonical,
                message,
                "put a pattern that takes files in before it",
            )
            .at(self.paths_line())
        })
    }

    fn paths_line(&self) -> Range<usize> {
        self.frontmatter
            .key_line(self.raw, "paths")
            .unwrap_or_default()
    }

    /// Where a pattern stands whole under `paths`, unless YAML spells it in another way.
    fn span_of(&self, written: &str) -> Option<Range<usize>> {
        let from = self.paths_line().start;
        let to = self.frontmatter.yaml.end;
        let is_edge = |ch: char| ch.is_whitespace() || "\"',[]".contains(ch);
        let mut spans = self.raw[from..to]
            .match_indices(written)
            .map(|(at, _)| from + at..from + at + written.len());
        spans.find(|span| {
            self.raw[..span.start].ends_with(is_edge) && self.raw[span.end..].starts_with(is_edge)
        })
    }
}

impl<'d> Dead<'d> {
    fn new(
        input: &LintInput,
        owner: &'d ScopedFile,
        pattern: &'d Pattern,
        is_all_dead: bool,
    ) -> Self {
        let respelt = pattern.respelt(&input.workspace.spec.loading.frontmatter);
        let any_type = |line: &String| {
            let (dir, name) = line.split_at(line.rfind('/').map_or(0, |slash| slash + 1));
            name.starts_with("*.").then(|| format!("{dir}*"))
        };
        Self {
            owner,
            pattern,
            is_all_dead,
            respelt,
            any_type: pattern.lines.iter().filter_map(any_type).collect(),
        }
    }

    fn variants(&self) -> [PatternQuery<'_>; 2] {
        let respelt = self
            .respelt
            .as_ref()
            .map_or(&[][..], |pattern| &pattern.lines);
        [respelt, &self.any_type].map(|lines| PatternQuery {
            base: self.owner.base,
            lines,
        })
    }

    fn finding(&self, input: &LintInput, right: Option<&Pattern>) -> Finding {
        let owner = self.owner;
        let written = &self.pattern.written;
        let consequence = if self.is_all_dead {
            "never loads"
        } else {
            "loads only through its other patterns"
        };
        let message = format!(
            "`{written}` matches no file, so this {} {consequence}",
            owner.noun
        );
        let next_step = match right {
            Some(right) => format!("write `{}`", right.written),
            None if written.starts_with("[*") => {
                "put each pattern of the list in quotes".to_owned()
            }
            None => "point it to where the files are now, or remove it".to_owned(),
        };
        let span = owner.span_of(written);
        let fix = span
            .clone()
            .zip(right)
            .and_then(|(span, right)| self.fix(input, &span, &right.written));
        Finding::new(owner.canonical, message, next_step)
            .at(span.unwrap_or_else(|| owner.paths_line()))
            .about(written)
            .fixed_by(fix)
    }

    /// Within double quotes a backslash is written twice, so the engine is asked which spelling it
    /// reads rightly.
    fn fix(&self, input: &LintInput, span: &Range<usize>, right: &str) -> Option<Edit> {
        let syntax = &input.workspace.spec.loading.frontmatter;
        let edits = [right.to_owned(), right.replace('\\', r"\\")]
            .map(|it| Edit::new(self.owner.canonical, span.clone(), it));
        edits.into_iter().find(|edit| {
            let scope = Scope::from_frontmatter(
                &Frontmatter::parse(&edit.applied_to(self.owner.raw), syntax),
                syntax,
            );
            scope.is_some_and(|scope| {
                scope
                    .patterns
                    .iter()
                    .any(|pattern| pattern.written == right)
            })
        })
    }
}

/// Whether a file that the pattern matches would be out of the repository's sight, as build output
/// is.
fn may_be_hidden(input: &LintInput, owner: &ScopedFile, pattern: &Pattern) -> bool {
    let repository = input.repository;
    let is_possible = |line: &&String| {
        !["./", "../", "~/"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    pattern
        .lines
        .iter()
        .take(MAX_SAMPLES)
        .filter(is_possible)
        .any(|line| {
            let direct = line
                .trim_start_matches('/')
                .replace("**/", "")
                .replace('?', ANY_NAME)
                .replace('\\', "");
            let samples = [ANY_NAME, ""].map(|filling| direct.replace('*', filling));
            let hides = |base: &Path| {
                samples
                    .iter()
                    .any(|sample| repository.may_hide(&base.join(sample)))
            };
            // A folder in which git ignores everything says nothing about this pattern.
            let singles_out = |dir: &Path| hides(dir) && !repository.may_hide(&dir.join(ANY_NAME));
            let mut below = repository
                .ignoring_dirs()
                .filter(|dir| dir.starts_with(owner.base));
            hides(owner.base) || (scope::floats(line) && below.any(singles_out))
        })
}
