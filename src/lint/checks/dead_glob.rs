//! `dead-glob`

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use crate::files::{Warning, WarningKind, display_path};
use crate::lint::finding::{Edit, Finding};
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::LINT_TABLE;
use crate::text::format;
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
matches. A rule has one finding, and so has a folder with five or more rules that never load. It is \
a note if the rule still has a pattern that matches, or if a submodule could hold the file. Patterns \
for what git ignores, such as build output, are not reported.",
    granularity: Granularity::File,
    check,
};

/// How many of a pattern's alternatives are held against what git ignores.
const MAX_SAMPLES: usize = 8;
/// What stands for a wildcard there.
const ANY_NAME: &str = "x";
const MAX_LIST_WIDTH: usize = 200;

/// A rule or skill that has `paths`.
struct ScopedFile<'o> {
    noun: &'static str,
    canonical: &'o Path,
    base: &'o Path,
    raw: &'o str,
    frontmatter: &'o Frontmatter,
    scope: &'o Scope,
}

/// A pattern that matches nothing.
struct Dead<'d> {
    owner: &'d ScopedFile<'d>,
    pattern: &'d Pattern,
    is_all_dead: bool,
    /// Without its `./`, and with its brackets escaped.
    respelt: Option<Pattern>,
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
        dead.extend(patterns.into_iter().map(|pattern| Dead {
            owner,
            pattern,
            is_all_dead,
            respelt: pattern.respelt(&input.workspace.spec.loading.frontmatter),
        }));
    }
    let respellings: Vec<_> = dead.iter().map(Dead::respelling).collect();
    let matches = globs::first_matches(paths, &respellings)?;
    let works: Vec<_> = matches.iter().map(Option::is_some).collect();
    for (dead, works) in dead.iter_mut().zip(works) {
        dead.respelt.take_if(|_| !works);
    }

    let mut found: Vec<_> = owners
        .iter()
        .filter_map(ScopedFile::only_negations)
        .collect();
    let mut packs = BTreeMap::<_, Vec<_>>::new();
    for of_one in dead.chunk_by(|one, next| std::ptr::eq(one.owner, next.owner)) {
        let finding = finding(input, of_one);
        if of_one[0].is_all_dead && of_one.iter().all(|dead| dead.respelt.is_none()) {
            packs
                .entry(of_one[0].owner.canonical.parent())
                .or_default()
                .push(finding);
        } else {
            found.push(finding);
        }
    }
    for (dir, pack) in packs {
        match dir.filter(|_| pack.len() >= LINT_TABLE.pack_rules) {
            Some(dir) => found.push(of_pack(dir, &pack)),
            None => found.extend(pack),
        }
    }
    Ok(found)
}

/// The one finding for all the dead patterns of a file.
fn finding(input: &LintInput, dead: &[Dead]) -> Finding {
    let Dead {
        owner, is_all_dead, ..
    } = dead[0];
    let quoted = |pattern: &Pattern| format!("`{}`", pattern.written);
    let written: Vec<_> = dead.iter().map(|dead| quoted(dead.pattern)).collect();
    let message = format!(
        "{} {} no file, so this {} {}",
        format::listed(&written, MAX_LIST_WIDTH),
        if dead.len() == 1 { "matches" } else { "match" },
        owner.noun,
        if is_all_dead {
            "never loads"
        } else {
            "loads only through its other patterns"
        },
    );
    let right: Vec<_> = dead
        .iter()
        .flat_map(|dead| &dead.respelt)
        .map(quoted)
        .collect();
    let next_step = if !right.is_empty() {
        format!("write {}", format::listed(&right, MAX_LIST_WIDTH))
    } else if dead[0].pattern.written.starts_with("[*") {
        "put each pattern of the list in quotes".to_owned()
    } else {
        "point it to where the files are now, or remove it".to_owned()
    };
    let floats = |dead: &Dead| dead.pattern.lines.iter().any(|line| scope::floats(line));
    let may_match_unseen =
        right.is_empty() && dead.iter().any(floats) && input.repository.has_unseen_parts();
    let mut edits: Vec<_> = dead.iter().filter_map(|dead| dead.fix(input)).collect();
    edits.sort_by_key(|edit| edit.range.start);
    edits.dedup();
    Finding::new(owner.canonical, message, next_step)
        .at(owner
            .span_of(&dead[0].pattern.written)
            .unwrap_or_else(|| owner.paths_line()))
        .note_if(!is_all_dead || may_match_unseen)
        .fixed_by(edits)
}

/// Rules that were copied in as a set, such as for a language that the repository doesn't use.
fn of_pack(dir: &Path, pack: &[Finding]) -> Finding {
    let names: Vec<_> = pack
        .iter()
        .filter_map(|finding| Some(finding.path.file_name()?.display().to_string()))
        .collect();
    let first = pack
        .iter()
        .min_by_key(|finding| (finding.severity.is_some(), &finding.path))
        .unwrap_or(&pack[0]);
    Finding {
        message: format!(
            "{} rules in {}/ never load, because their `paths` match no file: {}",
            pack.len(),
            display_path(dir),
            format::listed(&names, MAX_LIST_WIDTH)
        ),
        next_step: "remove the rules that are not for this repository".to_owned(),
        ..first.clone()
    }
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

impl Dead<'_> {
    fn respelling(&self) -> PatternQuery<'_> {
        PatternQuery {
            base: self.owner.base,
            lines: self.respelt.as_ref().map_or(&[], |pattern| &pattern.lines),
        }
    }

    /// Within double quotes a backslash is written twice, so the engine is asked which spelling it
    /// reads rightly.
    fn fix(&self, input: &LintInput) -> Option<Edit> {
        let right = self.respelt.as_ref()?.written.as_str();
        let span = self.owner.span_of(&self.pattern.written)?;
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
