//! The `paths` of a rule or skill, which the client matches as one `.gitignore` file that ignores case.

use std::cell::OnceCell;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Frontmatter;
use crate::rules::loading;

/// Brace expansion stops at this many patterns for one file.
pub const MOST_PATTERNS: usize = 1000;

/// One entry of `paths`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub written: String,
    /// The `.gitignore` lines that it becomes: one for each alternative in braces.
    pub lines: Vec<String>,
}

/// The files that a rule or skill waits for.
#[derive(Clone, Debug)]
pub struct Scope {
    pub patterns: Vec<Pattern>,
    /// Most scopes are never matched, and compiling is the dear part.
    matcher: OnceCell<Gitignore>,
}

impl Scope {
    /// The scope that `paths` gives, or none where the client treats the file as unscoped.
    pub fn of(frontmatter: &Frontmatter, rules: &loading::Frontmatter) -> Option<Self> {
        Self::new(frontmatter.strings("paths"), rules)
    }

    pub fn new<'t>(values: impl IntoIterator<Item = &'t str>, rules: &loading::Frontmatter) -> Option<Self> {
        let mut room = MOST_PATTERNS;
        let mut patterns = Vec::new();
        for written in values.into_iter().flat_map(split_at_commas).map(str::trim) {
            let expanded = expand(written, rules.nested_braces, room);
            room -= expanded.len();
            let lines = expanded.iter().map(|line| line.strip_suffix("/**").unwrap_or(line));
            let lines: Vec<_> = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
            patterns.extend((!lines.is_empty()).then(|| Pattern { written: written.to_owned(), lines }));
        }
        let scope = Self { patterns, matcher: OnceCell::new() };
        let narrows = scope.lines().any(|line| line != "**");
        narrows.then_some(scope)
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().flat_map(|pattern| &pattern.lines).map(String::as_str)
    }

    /// The patterns as their author wrote them.
    pub fn written(&self) -> Vec<String> {
        self.patterns.iter().map(|pattern| pattern.written.clone()).collect()
    }

    /// The pattern that takes in a file, whose path is given from the scope's base.
    pub fn matching(&self, relative: &Path) -> Option<&Pattern> {
        let line = ignoring(self.matcher.get_or_init(|| gitignore(self.lines(), true)), relative)?;
        self.patterns.iter().find(|pattern| pattern.lines.iter().any(|own| literal_braces(own).trim_end() == line))
    }
}

/// Compiles `.gitignore` lines. One that isn't valid matches nothing.
pub fn gitignore<'l>(lines: impl IntoIterator<Item = &'l str>, any_case: bool) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    _ = builder.allow_unclosed_class(false).case_insensitive(any_case);
    for line in lines {
        _ = builder.add_line(None, &literal_braces(line));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The line that takes in a file. As in git, once a folder matches, nothing below it can be taken out again.
pub fn ignoring<'m>(matcher: &'m Gitignore, relative: &Path) -> Option<&'m str> {
    let steps = relative.ancestors().filter(|step| !step.as_os_str().is_empty());
    let found = steps.map(|step| matcher.matched(step, step != relative)).find(ignore::Match::is_ignore)?;
    found.inner().map(|glob| glob.original())
}

/// Git gives braces no meaning, and the glob library does.
fn literal_braces(line: &str) -> String {
    line.replace('{', "[{]").replace('}', "[}]")
}

fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_isize;
    text.split(move |letter| {
        depth += isize::from(letter == '{') - isize::from(letter == '}');
        letter == ',' && depth <= 0
    })
}

fn expand(pattern: &str, nested: bool, most: usize) -> Vec<String> {
    let (mut done, mut waiting) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = waiting.pop().filter(|_| done.len() < most) {
        let Some((before, group, after)) = first_group(&pattern, nested).filter(|_| waiting.len() < most) else {
            done.push(pattern);
            continue;
        };
        let choices: Vec<_> = if nested { split_at_commas(group).collect() } else { group.split(',').collect() };
        waiting.extend(choices.into_iter().take(most).rev().map(|choice| format!("{before}{}{after}", choice.trim())));
    }
    done
}

/// The text before, in and after the first braces. Without `nested`, the first `}` closes them.
fn first_group(pattern: &str, nested: bool) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    let mut depth = 1;
    let (group, after) = rest.split_once(|letter| {
        depth += usize::from(nested && letter == '{');
        depth -= usize::from(letter == '}');
        depth == 0
    })?;
    Some((before, group, after))
}
