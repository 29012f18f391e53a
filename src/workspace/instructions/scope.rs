//! The `paths` of a rule or skill, which the client matches as one `.gitignore` file that ignores
//! case.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;

use super::braces::{Expander, split_at_commas};
use super::wildcard;
use crate::spec::loading::FrontmatterSyntax;
use crate::spec::{LINT_TABLE, Words};
use crate::workspace::{Frontmatter, Wildcard};

/// Brace expansion stops at this many patterns for one file, whatever a client's budget.
pub(crate) const MAX_PATTERNS: usize = 1000;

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

impl Pattern {
    /// The pattern as its author may have meant it, if that differs.
    pub(crate) fn respelt(&self, syntax: &FrontmatterSyntax) -> Option<Self> {
        let meant = Some(respelt(&self.written)).filter(|meant| *meant != self.written)?;
        Scope::new([meant.as_str()], syntax)?.patterns.pop()
    }
}

impl Scope {
    /// The scope that `paths` gives, or none where the client treats the file as unscoped.
    pub fn from_frontmatter(frontmatter: &Frontmatter, syntax: &FrontmatterSyntax) -> Option<Self> {
        Self::new(frontmatter.strings("paths"), syntax)
    }

    pub fn new<'t>(
        values: impl IntoIterator<Item = &'t str>,
        syntax: &FrontmatterSyntax,
    ) -> Option<Self> {
        let mut expander = Expander::new(syntax);
        let mut patterns = Vec::new();
        for written in values.into_iter().flat_map(split_at_commas).map(str::trim) {
            let expanded = expander.expand(written);
            let over_budget = expanded.is_none();
            let expanded = expanded.unwrap_or_else(|| vec![written.to_owned()]);
            let lines = expanded
                .iter()
                .map(|line| line.strip_suffix("/**").unwrap_or(line));
            let lines: Vec<_> = lines
                .filter(|line| !line.is_empty())
                .map(str::to_owned)
                .collect();
            if !lines.is_empty() {
                patterns.push(Pattern {
                    written: written.to_owned(),
                    lines,
                    over_budget,
                });
            }
        }
        let scope = Self {
            patterns,
            wildcards: OnceCell::new(),
        };
        let narrows = scope.lines().any(|line| line != "**");
        narrows.then_some(scope)
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.patterns
            .iter()
            .flat_map(|pattern| &pattern.lines)
            .map(String::as_str)
    }

    /// The patterns that take files in, and not out again.
    pub(crate) fn wanted(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns
            .iter()
            .filter(|pattern| !pattern.written.starts_with('!'))
    }

    /// The patterns as their author wrote them.
    pub fn written(&self) -> Vec<String> {
        self.patterns
            .iter()
            .map(|pattern| pattern.written.clone())
            .collect()
    }

    /// The pattern that takes in a file, whose path is given from the scope's base.
    pub fn matching(&self, relative: &Path) -> Option<&Pattern> {
        let wildcards = self.wildcards.get_or_init(|| {
            let patterns = self.patterns.iter().enumerate();
            let lines = patterns
                .flat_map(|(index, pattern)| pattern.lines.iter().map(move |line| (line, index)));
            lines
                .filter_map(|(line, index)| Some((Wildcard::parse(line)?, index)))
                .collect()
        });
        wildcard::taking_in(wildcards, relative).map(|index| &self.patterns[*index])
    }
}

/// The key by which another tool would load a rule only sometimes, such as `globs`. Claude Code
/// ignores it.
pub(crate) struct ForeignScope<'f> {
    pub key: &'f str,
    /// The key's patterns, unless it is a switch such as `alwaysApply: false`.
    pub patterns: Option<Vec<String>>,
}

impl<'f> ForeignScope<'f> {
    pub(crate) fn find(frontmatter: &'f Frontmatter, syntax: &FrontmatterSyntax) -> Option<Self> {
        let words = &LINT_TABLE.scope_keys;
        let keys: Vec<_> = frontmatter
            .keys()
            .filter(|key| words.patterns.has(folded(key)))
            .collect();
        let mut patterns = keys
            .iter()
            .flat_map(|key| frontmatter.strings(key))
            .flat_map(|value| value.split(','));
        if switch_among(frontmatter, &words.always).is_some()
            || patterns.any(|pattern| words.everything.has(pattern.trim()))
        {
            return None;
        }
        for key in keys {
            if let Some(scope) = Scope::new(frontmatter.strings(key), syntax) {
                return Some(Self {
                    key,
                    patterns: Some(scope.written()),
                });
            }
        }
        Some(Self {
            key: switch_among(frontmatter, &words.sometimes)?,
            patterns: None,
        })
    }
}

/// The first key that has one of the values that `switches` lists for it.
fn switch_among<'f>(
    frontmatter: &'f Frontmatter,
    switches: &BTreeMap<String, Words>,
) -> Option<&'f str> {
    frontmatter.keys().find(|key| {
        let value = frontmatter.text(key).unwrap_or_default();
        switches
            .get(&folded(key))
            .is_some_and(|values| values.has(folded(&value)))
    })
}

fn folded(word: &str) -> String {
    word.to_lowercase().replace(['-', '_'], "")
}

/// A pattern as its author may have meant it: `./a/[id]` as `a/\[id\]`.
pub(crate) fn respelt(written: &str) -> String {
    let escaped = if written.contains('\\') {
        written.to_owned()
    } else {
        written.replace('[', r"\[").replace(']', r"\]")
    };
    match escaped.strip_prefix("./") {
        Some(rest) if floats(rest.trim_end_matches("/**")) && !rest.starts_with("**/") => {
            format!("/{rest}")
        }
        Some(rest) => rest.to_owned(),
        None => escaped,
    }
}

/// Whether a line matches at any depth.
pub(crate) fn floats(line: &str) -> bool {
    line.starts_with("**/") || !line.trim_end_matches('/').contains('/')
}
