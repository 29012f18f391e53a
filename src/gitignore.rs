//! Patterns in git's own dialect.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Compiles `.gitignore` lines. One that isn't valid matches nothing.
pub fn gitignore<'l>(lines: impl IntoIterator<Item = &'l str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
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
