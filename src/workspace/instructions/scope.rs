//! The `paths` of a rule or skill. The client resolves their commas and braces, and then matches
//! them as one `.gitignore` file that ignores case.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;

use super::globs;
use crate::spec::loading::FrontmatterSyntax;
use crate::spec::{LINT_TABLE, Words};
use crate::workspace::{Frontmatter, Wildcard};

/// Brace expansion stops at this many patterns for one file, whatever a client's budget.
const MAX_PATTERNS: usize = 1000;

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
        let mut expander = Expander {
            nested: syntax.nested_braces,
            patterns_left: syntax.brace_patterns.min(MAX_PATTERNS),
            bytes_left: syntax.brace_bytes,
        };
        let mut patterns = Vec::new();
        for written in values.into_iter().flat_map(split_at_commas).map(str::trim) {
            let expanded = expander.expand(written);
            let over_budget = expanded.is_none();
            let mut lines = expanded.unwrap_or_else(|| vec![written.to_owned()]);
            // The client drops a final `/**`, so `src/**` matches a `src` at any depth.
            for line in &mut lines {
                line.truncate(line.strip_suffix("/**").unwrap_or(line).len());
            }
            lines.retain(|line| !line.is_empty());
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
        // With only `**`, the client loads the rule at the start.
        let narrows = scope.lines().any(|line| line != "**");
        narrows.then_some(scope)
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.patterns.iter().flat_map(|pattern| &pattern.lines);
        lines.map(String::as_str)
    }

    /// The patterns that take files in, and not out again.
    pub(crate) fn wanted(&self) -> impl Iterator<Item = &Pattern> {
        let all = self.patterns.iter();
        all.filter(|pattern| !pattern.written.starts_with('!'))
    }

    /// The patterns as their author wrote them.
    pub fn written(&self) -> Vec<String> {
        self.patterns.iter().map(|it| it.written.clone()).collect()
    }

    /// The pattern that takes in a file, whose path is given from the scope's base.
    pub fn matching(&self, relative: &Path) -> Option<&Pattern> {
        let wildcards = self.wildcards.get_or_init(|| {
            let parsed = self.patterns.iter().enumerate().flat_map(|(index, it)| {
                let lines = it.lines.iter();
                lines.filter_map(move |line| Some((Wildcard::parse(line)?, index)))
            });
            parsed.collect()
        });
        globs::taking_in(wildcards, relative).map(|index| &self.patterns[*index])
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
        let mut keys: Vec<_> = frontmatter.keys().collect();
        keys.retain(|key| words.patterns.has(folded(key)));
        let values = keys.iter().flat_map(|key| frontmatter.strings(key));
        let mut patterns = values.flat_map(|value| value.split(','));
        // The other tool would load it always too, so nothing is amiss.
        if switch_among(frontmatter, &words.always).is_some()
            || patterns.any(|pattern| words.everything.has(pattern.trim()))
        {
            return None;
        }
        let scoped = keys.into_iter().find_map(|key| {
            let scope = Scope::new(frontmatter.strings(key), syntax)?;
            Some((key, Some(scope.written())))
        });
        let switched = || Some((switch_among(frontmatter, &words.sometimes)?, None));
        let (key, patterns) = scoped.or_else(switched)?;
        Some(Self { key, patterns })
    }
}

/// The first key that has one of the values that `switches` lists for it.
fn switch_among<'f>(
    frontmatter: &'f Frontmatter,
    switches: &BTreeMap<String, Words>,
) -> Option<&'f str> {
    frontmatter.keys().find(|key| {
        let value = frontmatter.text(key).unwrap_or_default();
        let values = switches.get(&folded(key));
        values.is_some_and(|values| values.has(folded(&value)))
    })
}

fn folded(word: &str) -> String {
    word.to_lowercase().replace(['-', '_'], "")
}

/// A pattern as its author may have meant it: `./a/[id]` as `a/\[id\]`.
pub(crate) fn respelt(written: &str) -> String {
    // An author who has escaped something knows the rule.
    let escaped = if written.contains('\\') {
        written.to_owned()
    } else {
        written.replace('[', r"\[").replace(']', r"\]")
    };
    match escaped.strip_prefix("./") {
        // Without its `./`, a bare name would match at any depth.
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

/// Expands the patterns of one file, which share a budget.
struct Expander {
    nested: bool,
    patterns_left: usize,
    bytes_left: usize,
}

impl Expander {
    /// One pattern for each choice of alternatives, or none if the budget has no room for them.
    fn expand(&mut self, pattern: &str) -> Option<Vec<String>> {
        // A pattern without braces costs nothing.
        if self.first_group(pattern).is_none() {
            return Some(vec![pattern.to_owned()]);
        }
        let mut done = Vec::new();
        let mut waiting = vec![pattern.to_owned()];
        while let Some(pattern) = waiting.pop() {
            let Some((before, group, after)) = self.first_group(&pattern) else {
                done.push(pattern);
                continue;
            };
            let choices: Vec<_> = if self.nested {
                split_at_commas(group).collect()
            } else {
                group.split(',').collect()
            };
            for choice in choices.into_iter().rev() {
                let bytes = before.len() + choice.len() + after.len();
                self.bytes_left = self.bytes_left.checked_sub(bytes)?;
                waiting.push(format!("{before}{}{after}", choice.trim()));
                // Each pattern that waits gives at least one, so a huge product is refused early.
                self.patterns_left.checked_sub(done.len() + waiting.len())?;
            }
        }
        self.patterns_left -= done.len();
        Some(done)
    }

    /// The text before, in and after the first braces. Where they don't nest, the first `}` closes
    /// them.
    fn first_group<'p>(&self, pattern: &'p str) -> Option<(&'p str, &'p str, &'p str)> {
        let (before, rest) = pattern.split_once('{')?;
        let mut depth = 1;
        let (group, after) = rest.split_once(|ch| {
            depth += usize::from(self.nested && ch == '{');
            depth -= usize::from(ch == '}');
            depth == 0
        })?;
        (!group.is_empty()).then_some((before, group, after))
    }
}

/// Splits at each comma that has as many `}` as `{` before it.
fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_isize;
    text.split(move |ch| {
        depth += isize::from(ch == '{') - isize::from(ch == '}');
        ch == ',' && depth == 0
    })
}
