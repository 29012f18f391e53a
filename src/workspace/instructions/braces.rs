//! Commas and braces in `paths`, which the client resolves before it matches anything.

use super::scope::MAX_PATTERNS;
use crate::spec::loading::FrontmatterSyntax;

/// Expands the patterns of one file, which share a budget.
pub(crate) struct Expander {
    nested: bool,
    patterns_left: usize,
    bytes_left: usize,
}

impl Expander {
    pub(crate) fn new(syntax: &FrontmatterSyntax) -> Self {
        let patterns_left = syntax.brace_patterns.min(MAX_PATTERNS);
        Self {
            nested: syntax.nested_braces,
            patterns_left,
            bytes_left: syntax.brace_bytes,
        }
    }

    /// One pattern for each choice of alternatives, or none if the budget has no room for them.
    pub(crate) fn expand(&mut self, pattern: &str) -> Option<Vec<String>> {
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
                self.bytes_left = self
                    .bytes_left
                    .checked_sub(before.len() + choice.len() + after.len())?;
                waiting.push(format!("{before}{}{after}", choice.trim()));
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
pub(crate) fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_isize;
    text.split(move |ch| {
        depth += isize::from(ch == '{') - isize::from(ch == '}');
        ch == ',' && depth == 0
    })
}
