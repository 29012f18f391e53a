//! The `paths` of a rule or skill, which the client matches as one `.gitignore` file that ignores case.

use std::cell::OnceCell;
use std::path::Path;

use super::Frontmatter;
use super::braces::{Expander, split_at_commas};
use super::wildcard::{self, Wildcard};
use crate::rules::loading;

/// Brace expansion stops at this many patterns for one file, whatever a client's budget.
pub const MOST_PATTERNS: usize = 1000;

/// One entry of `paths`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub written: String,
    /// The `.gitignore` lines that it becomes: one for each alternative in braces.
    pub lines: Vec<String>,
    /// Whether its braces are past the client's budget, which leaves them literal.
    pub over_budget: bool,
}

/// The files that a rule or skill waits for.
#[derive(Clone, Debug)]
pub struct Scope {
    pub patterns: Vec<Pattern>,
    /// Each line with the index of its pattern, parsed when a file is first touched.
    wildcards: OnceCell<Vec<(Wildcard, usize)>>,
}

impl Scope {
    /// The scope that `paths` gives, or none where the client treats the file as unscoped.
    pub fn of(frontmatter: &Frontmatter, rules: &loading::Frontmatter) -> Option<Self> {
        Self::new(frontmatter.strings("paths"), rules)
    }

    pub fn new<'t>(values: impl IntoIterator<Item = &'t str>, rules: &loading::Frontmatter) -> Option<Self> {
        let mut expander = Expander::new(rules);
        let mut patterns = Vec::new();
        for written in values.into_iter().flat_map(split_at_commas).map(str::trim) {
            let expanded = expander.expand(written);
            let over_budget = expanded.is_none();
            let expanded = expanded.unwrap_or_else(|| vec![written.to_owned()]);
            let lines = expanded.iter().map(|line| line.strip_suffix("/**").unwrap_or(line));
            let lines: Vec<_> = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
            patterns.extend((!lines.is_empty()).then(|| Pattern { written: written.to_owned(), lines, over_budget }));
        }
        let scope = Self { patterns, wildcards: OnceCell::new() };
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
        let wildcards = self.wildcards.get_or_init(|| {
            let patterns = self.patterns.iter().enumerate();
            let lines = patterns.flat_map(|(index, pattern)| pattern.lines.iter().map(move |line| (line, index)));
            lines.filter_map(|(line, index)| Some((Wildcard::parse(line)?, index))).collect()
        });
        wildcard::taking_in(wildcards, relative).map(|index| &self.patterns[*index])
    }
}
