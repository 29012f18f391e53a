//! `dead-glob`

use std::cell::LazyCell;
use std::ops::Range;
use std::path::Path;

use super::finding::Edit;
use super::globs::{self, Query, TooMany};
use super::{About, Finding, Lint, Severity, Survey, text};
use crate::workspace::scope::Pattern;
use crate::workspace::{Frontmatter, Scope};

pub static LINT: Lint = Lint {
    name: "dead-glob",
    severity: Severity::Warning,
    summary: "a `paths` pattern that matches no file",
    explanation: "\
A rule or skill with `paths` loads only when a matching file is read, so a pattern that matches nothing turns it off \
for the files that it was meant for. Most often the code has moved. Patterns work as in `.gitignore`: one that starts \
with `./` matches nothing, and `[id]` is one letter unless it is written `\\[id\\]`.

Correct or remove the pattern. `--fix` drops `./` and escapes brackets, where the pattern then matches. It is a note \
if only a file type is absent and the rule still matches, or if a submodule could hold the file. Patterns for what git \
ignores, such as build output, are not reported.",
    about: About::File,
    check,
};

/// How many of a pattern's alternatives are held against what git ignores.
const MOST_SAMPLES: usize = 8;
/// What stands for a wildcard there.
const ANY_NAME: &str = "x";

/// A rule or skill that has `paths`.
struct Owner<'o> {
    noun: &'static str,
    real: &'o Path,
    base: &'o Path,
    raw: &'o str,
    frontmatter: &'o Frontmatter,
    scope: &'o Scope,
}

/// A pattern that matches nothing, and the like patterns that would tell why.
struct Dead<'d> {
    owner: &'d Owner<'d>,
    pattern: &'d Pattern,
    is_all_dead: bool,
    respelt: Option<Pattern>,
    any_type: Vec<String>,
}

fn check(survey: &Survey) -> Vec<Finding> {
    let rules = survey.scoped.iter().filter_map(|rule| {
        let (raw, frontmatter) = (&rule.document.raw, &rule.document.frontmatter);
        Some(Owner {
            noun: "rule",
            real: &rule.real,
            base: &rule.base,
            raw,
            frontmatter,
            scope: rule.document.scope.as_ref()?,
        })
    });
    let skills = survey.skills.iter().filter_map(|skill| {
        let (raw, frontmatter) = (&skill.raw, &skill.frontmatter);
        Some(Owner {
            noun: "skill",
            real: &skill.real,
            base: survey.cwd(),
            raw,
            frontmatter,
            scope: skill.scope.as_ref()?,
        })
    });
    // A skill from above waits for paths from the working folder, though they were written for its own.
    let skills = skills.filter(|skill| skill.real.starts_with(survey.cwd()));
    let owners: Vec<_> = rules.chain(skills).collect();
    findings(survey, &owners).inspect_err(|fault| survey.reader().note(fault.to_string())).unwrap_or_default()
}

fn findings(survey: &Survey, owners: &[Owner]) -> Result<Vec<Finding>, TooMany> {
    let paths = survey.repository.paths();
    let queries = owners.iter().flat_map(|owner| owner.wanted().map(|it| Query { base: owner.base, lines: &it.lines }));
    let mut witnesses = globs::witnesses(paths, &queries.collect::<Vec<_>>())?.into_iter();
    let mut dead = Vec::new();
    for owner in owners {
        let is_dead =
            |pattern: &&Pattern| witnesses.next().flatten().is_none() && !may_be_hidden(survey, owner, pattern);
        let patterns: Vec<_> = owner.wanted().filter(is_dead).collect();
        let is_all_dead = patterns.len() == owner.wanted().count();
        dead.extend(patterns.into_iter().map(|pattern| Dead::new(survey, owner, pattern, is_all_dead)));
    }
    let likenesses: Vec<_> = dead.iter().flat_map(Dead::likenesses).collect();
    let witnesses = globs::witnesses(paths, &likenesses)?;
    let has_unseen_parts = LazyCell::new(|| survey.repository.has_unseen_parts());
    let explained = dead.iter().zip(witnesses.as_chunks().0).map(|(dead, [respelt, any_type])| {
        let is_mild = (any_type.is_some() && !dead.is_all_dead)
            || (dead.pattern.lines.iter().any(|it| floats(it)) && *has_unseen_parts);
        dead.finding(survey, dead.respelt.as_ref().filter(|_| respelt.is_some())).note_if(is_mild && respelt.is_none())
    });
    Ok(explained.chain(owners.iter().filter_map(Owner::only_negations)).collect())
}

impl Owner<'_> {
    /// The patterns that take files in.
    fn wanted(&self) -> impl Iterator<Item = &Pattern> {
        self.scope.patterns.iter().filter(|pattern| !pattern.written.starts_with('!'))
    }

    fn only_negations(&self) -> Option<Finding> {
        self.wanted().next().is_none().then(|| {
            let message = format!("a negation alone matches no file, so this {} never loads", self.noun);
            Finding::new(self.real, message, "put a pattern that takes files in before it").at(self.paths_line())
        })
    }

    fn paths_line(&self) -> Range<usize> {
        text::key_line(self.raw, self.frontmatter, "paths").unwrap_or_default()
    }

    /// Where a pattern stands whole under `paths`, unless YAML spells it in another way.
    fn span_of(&self, written: &str) -> Option<Range<usize>> {
        let (from, to) = (self.paths_line().start, self.frontmatter.yaml.end);
        let is_edge = |letter: char| letter.is_whitespace() || "\"',[]".contains(letter);
        let mut spans = self.raw[from..to].match_indices(written).map(|(at, _)| from + at..from + at + written.len());
        spans.find(|span| self.raw[..span.start].ends_with(is_edge) && self.raw[span.end..].starts_with(is_edge))
    }
}

impl<'d> Dead<'d> {
    fn new(survey: &Survey, owner: &'d Owner, pattern: &'d Pattern, is_all_dead: bool) -> Self {
        let respelt = Some(respelt(&pattern.written)).filter(|respelt| *respelt != pattern.written);
        let respelt =
            respelt.and_then(|it| Scope::new([&*it], &survey.workspace.rules.loading.frontmatter)?.patterns.pop());
        let any_type = |line: &String| {
            let (folder, name) = line.split_at(line.rfind('/').map_or(0, |slash| slash + 1));
            name.starts_with("*.").then(|| format!("{folder}*"))
        };
        Self { owner, pattern, is_all_dead, respelt, any_type: pattern.lines.iter().filter_map(any_type).collect() }
    }

    fn likenesses(&self) -> [Query<'_>; 2] {
        let respelt = self.respelt.as_ref().map_or(&[][..], |pattern| &pattern.lines);
        [respelt, &self.any_type].map(|lines| Query { base: self.owner.base, lines })
    }

    fn finding(&self, survey: &Survey, right: Option<&Pattern>) -> Finding {
        let (owner, written) = (self.owner, &self.pattern.written);
        let consequence = if self.is_all_dead { "never loads" } else { "loads only through its other patterns" };
        let message = format!("`{written}` matches no file, so this {} {consequence}", owner.noun);
        let next_step = match right {
            Some(right) => format!("write `{}`", right.written),
            None if written.starts_with("[*") => "put each pattern of the list in quotes".to_owned(),
            None => "point it to where the files are now, or remove it".to_owned(),
        };
        let span = owner.span_of(written);
        let fix = span.clone().zip(right).and_then(|(span, right)| self.fix(survey, &span, &right.written));
        Finding::new(owner.real, message, next_step)
            .at(span.unwrap_or_else(|| owner.paths_line()))
            .about(written)
            .fixed_by(fix)
    }

    /// Within double quotes a backslash is written twice, so the engine is asked which spelling it reads rightly.
    fn fix(&self, survey: &Survey, span: &Range<usize>, right: &str) -> Option<Edit> {
        let rules = &survey.workspace.rules.loading.frontmatter;
        let edits =
            [right.to_owned(), right.replace('\\', r"\\")].map(|it| Edit::new(self.owner.real, span.clone(), it));
        edits.into_iter().find(|edit| {
            let scope = Scope::of(&Frontmatter::parse(&edit.applied_to(self.owner.raw), rules), rules);
            scope.is_some_and(|scope| scope.patterns.iter().any(|pattern| pattern.written == right))
        })
    }
}

/// A pattern as its author may have meant it.
pub(super) fn respelt(written: &str) -> String {
    let escaped =
        if written.contains('\\') { written.to_owned() } else { written.replace('[', r"\[").replace(']', r"\]") };
    match escaped.strip_prefix("./") {
        Some(rest) if floats(rest.trim_end_matches("/**")) && !rest.starts_with("**/") => format!("/{rest}"),
        Some(rest) => rest.to_owned(),
        None => escaped,
    }
}

/// Whether a line matches at any depth.
fn floats(line: &str) -> bool {
    line.starts_with("**/") || !line.trim_end_matches('/').contains('/')
}

/// Whether a file that the pattern matches would be out of the repository's sight, as build output is.
fn may_be_hidden(survey: &Survey, owner: &Owner, pattern: &Pattern) -> bool {
    let repository = survey.repository;
    let is_possible = |line: &&String| !["./", "../", "~/"].iter().any(|start| line.starts_with(start));
    pattern.lines.iter().take(MOST_SAMPLES).filter(is_possible).any(|line| {
        let direct = line.trim_start_matches('/').replace("**/", "").replace('?', ANY_NAME).replace('\\', "");
        let samples = [ANY_NAME, ""].map(|filling| direct.replace('*', filling));
        let hides = |base: &Path| samples.iter().any(|sample| repository.may_hide(&base.join(sample)));
        // A folder in which git ignores everything says nothing about this pattern.
        let singles_out = |folder: &Path| hides(folder) && !repository.may_hide(&folder.join(ANY_NAME));
        let mut below = repository.ignoring_folders().filter(|folder| folder.starts_with(owner.base));
        hides(owner.base) || (floats(line) && below.any(singles_out))
    })
}
