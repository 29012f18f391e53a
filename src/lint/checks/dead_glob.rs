//! `dead-glob`

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use crate::files::{Warning, WarningKind, display_path};
use crate::lint::{Edit, Finding, Granularity, Lint, LintInput, Severity};
use crate::spec::LINT_TABLE;
use crate::text::format::listed;
use crate::workspace::instructions::globs::TooMany;
use crate::workspace::instructions::scope::floats;
use crate::workspace::{Frontmatter, Pattern, Scope, first_matches};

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

fn check(input: &LintInput) -> Vec<Finding> {
    let rules = input.scoped.iter().filter_map(|rule| {
        Some(ScopedFile {
            noun: "rule",
            canonical: &rule.canonical,
            base: &rule.base,
            raw: &rule.document.raw,
            frontmatter: &rule.document.frontmatter,
            scope: rule.document.scope.as_ref()?,
        })
    });
    let skills = input.skills.iter().filter_map(|skill| {
        Some(ScopedFile {
            noun: "skill",
            canonical: &skill.canonical,
            base: input.cwd(),
            raw: &skill.raw,
            frontmatter: &skill.frontmatter,
            scope: skill.scope.as_ref()?,
        })
    });
    // A skill from above waits for paths from the working folder, though they were written for its
    // own.
    let skills = skills.filter(|skill| skill.canonical.starts_with(input.cwd()));
    let files: Vec<_> = rules.chain(skills).collect();
    findings(input, &files).unwrap_or_else(|TooMany(tries)| {
        let warning = Warning::without_path(WarningKind::PatternsUnchecked { tries });
        input.reader().add_warning(warning);
        Vec::new()
    })
}

/// A pattern that matches nothing, and its spelling without `./` and with its brackets escaped, if
/// that matches.
type Dead<'d> = (&'d Pattern, Option<Pattern>);

fn findings(input: &LintInput, files: &[ScopedFile]) -> Result<Vec<Finding>, TooMany> {
    let paths = input.repository.paths();
    let syntax = &input.workspace.spec.loading.frontmatter;
    // Each search reads all paths, so there is one for the patterns and one for their respellings.
    // The answers come in the order of the questions.
    let patterns = files
        .iter()
        .flat_map(|file| file.scope.wanted().map(|it| (file.base, it)));
    let mut matches = first_matches(paths, patterns)?.into_iter();
    let mut dead_by_file = Vec::new();
    for file in files {
        let mut dead = Vec::new();
        for (pattern, found) in file.scope.wanted().zip(&mut matches) {
            if found.is_none() && !may_be_hidden(input, file.base, pattern) {
                dead.push((pattern, pattern.respelt(syntax)));
            }
        }
        dead_by_file.push((file, dead));
    }
    let respelt = dead_by_file.iter().flat_map(|(file, dead)| {
        dead.iter()
            .filter_map(|(_, right)| Some((file.base, right.as_ref()?)))
    });
    let mut matches = first_matches(paths, respelt)?.into_iter();

    let mut found = Vec::new();
    let mut unused = BTreeMap::<_, Vec<_>>::new();
    for (file, mut dead) in dead_by_file {
        for (_, right) in &mut dead {
            right.take_if(|_| matches.next().flatten().is_none());
        }
        let wanted = file.scope.wanted().count();
        if wanted == 0 {
            let noun = file.noun;
            let message = format!("a negation alone matches no file, so this {noun} never loads");
            let next_step = "put a pattern that takes files in before it";
            found.push(Finding::new(file.canonical, message, next_step).at(file.paths_line()));
        } else if dead.len() == wanted && dead.iter().all(|(_, right)| right.is_none()) {
            // A rule that no spelling would mend may be one of a pack.
            let in_dir = unused.entry(file.canonical.parent()).or_default();
            in_dir.push(file.finding(input, &dead));
        } else if !dead.is_empty() {
            found.push(file.finding(input, &dead));
        }
    }
    for (dir, pack) in unused {
        match dir.filter(|_| pack.len() >= LINT_TABLE.pack_rules) {
            Some(dir) => found.extend(of_pack(dir, &pack)),
            None => found.extend(pack),
        }
    }
    Ok(found)
}

/// Rules that were copied in as a set, such as for a language that the repository doesn't use.
fn of_pack(dir: &Path, pack: &[Finding]) -> Option<Finding> {
    let names = pack.iter().filter_map(|finding| finding.path.file_name());
    let names: Vec<_> = names.map(|name| name.display().to_string()).collect();
    // It stands at the first rule whose finding is more than a note.
    let first = pack
        .iter()
        .min_by_key(|it| (it.severity.is_some(), &it.path))?;
    Some(Finding {
        message: format!(
            "{} rules in {}/ never load, because their `paths` match no file: {}",
            pack.len(),
            display_path(dir),
            listed(&names, MAX_LIST_WIDTH)
        ),
        next_step: "remove the rules that are not for this repository".to_owned(),
        ..first.clone()
    })
}

impl ScopedFile<'_> {
    /// The one finding for all its dead patterns.
    fn finding(&self, input: &LintInput, dead: &[Dead]) -> Finding {
        let is_all_dead = dead.len() == self.scope.wanted().count();
        let verb = if dead.len() == 1 { "matches" } else { "match" };
        let result = if is_all_dead {
            "never loads"
        } else {
            "loads only through its other patterns"
        };
        let written = quoted(dead.iter().map(|(pattern, _)| *pattern));
        let message = format!("{written} {verb} no file, so this {} {result}", self.noun);
        let first = &dead[0].0.written;
        let right = quoted(dead.iter().flat_map(|(_, right)| right));
        let next_step = if !right.is_empty() {
            &format!("write {right}")
        } else if first.starts_with("[*") {
            // The client's second try at `paths: [*.ts]` makes one string of the list.
            "put each pattern of the list in quotes"
        } else {
            "point it to where the files are now, or remove it"
        };
        // A pattern that matches at any depth may be for the files of a submodule.
        let mut lines = dead.iter().flat_map(|(pattern, _)| &pattern.lines);
        let may_match_unseen =
            right.is_empty() && lines.any(|it| floats(it)) && input.repository.has_unseen_parts();
        let mut edits: Vec<_> = dead.iter().filter_map(|it| self.fix(input, it)).collect();
        // A pattern that is listed twice is found at the same place twice.
        edits.sort_by_key(|edit| edit.range.start);
        edits.dedup();
        Finding::new(self.canonical, message, next_step)
            .at(self.span_of(first).unwrap_or_else(|| self.paths_line()))
            .note_if(!is_all_dead || may_match_unseen)
            .fixed_by(edits)
    }

    fn paths_line(&self) -> Range<usize> {
        self.frontmatter.key_line(self.raw, "paths").unwrap_or(0..0)
    }

    /// Where a pattern stands whole under `paths`, unless YAML spells it in another way.
    fn span_of(&self, written: &str) -> Option<Range<usize>> {
        let from = self.paths_line().start;
        let is_edge = |ch: char| ch.is_whitespace() || "\"',[]".contains(ch);
        let found = self.raw[from..self.frontmatter.yaml.end].match_indices(written);
        let mut spans = found.map(|(at, _)| from + at..from + at + written.len());
        spans.find(|span| {
            self.raw[..span.start].ends_with(is_edge) && self.raw[span.end..].starts_with(is_edge)
        })
    }

    fn fix(&self, input: &LintInput, (pattern, right): &Dead) -> Option<Edit> {
        let right = &right.as_ref()?.written;
        let span = self.span_of(&pattern.written)?;
        let syntax = &input.workspace.spec.loading.frontmatter;
        // Within double quotes a backslash is written twice, so the engine is asked which spelling
        // it reads rightly.
        let spellings = [right.clone(), right.replace('\\', r"\\")].into_iter();
        let mut edits = spellings.map(|text| Edit::new(self.canonical, span.clone(), text));
        edits.find(|edit| {
            let fixed = Frontmatter::parse(&edit.applied_to(self.raw), syntax);
            Scope::from_frontmatter(&fixed, syntax).is_some_and(|it| it.written().contains(right))
        })
    }
}

fn quoted<'p>(patterns: impl Iterator<Item = &'p Pattern>) -> String {
    let names: Vec<_> = patterns.map(|it| format!("`{}`", it.written)).collect();
    listed(&names, MAX_LIST_WIDTH)
}

/// Whether a file that the pattern matches would be out of the repository's sight, as build output
/// is.
fn may_be_hidden(input: &LintInput, base: &Path, pattern: &Pattern) -> bool {
    let repository = input.repository;
    pattern.lines.iter().take(MAX_SAMPLES).any(|line| {
        // These match nothing on any machine.
        if ["./", "../", "~/"].iter().any(|it| line.starts_with(it)) {
            return false;
        }
        // Git can be asked only about a path, so two are made up from the pattern.
        let direct = line.trim_start_matches('/').replace("**/", "");
        let direct = direct.replace('?', ANY_NAME).replace('\\', "");
        let samples = [ANY_NAME, ""].map(|filling| direct.replace('*', filling));
        let hides = |dir: &Path| samples.iter().any(|it| repository.may_hide(&dir.join(it)));
        // A folder in which git ignores everything says nothing about this pattern.
        let singles_out = |dir: &Path| hides(dir) && !repository.may_hide(&dir.join(ANY_NAME));
        let mut below = repository.ignoring_dirs().filter(|it| it.starts_with(base));
        hides(base) || (floats(line) && below.any(singles_out))
    })
}
