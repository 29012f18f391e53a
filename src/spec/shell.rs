//! What shell commands do. `rules/shell.yaml` explains each field.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::Words;
use crate::text::json::{embedded, parse_table};

pub(crate) static SHELL: LazyLock<ShellTable> = LazyLock::new(|| parse_table(embedded!("shell")));

#[derive(Debug, Deserialize)]
pub(crate) struct ShellTable {
    pub printers: BTreeMap<String, AllowedOptions>,
    pub searchers: BTreeMap<String, AllowedOptions>,
    pub bystanders: Words,
    pub show_text: Words,
    pub writers: BTreeMap<String, String>,
    pub copiers: Words,
    pub numbering: Vec<String>,
    pub fetchers: BTreeMap<String, Words>,
    pub harmless_variables: Words,
    pub always_read: Words,
    pub read_with: BTreeMap<String, AllowedOptions>,
    pub scripted: Words,
    pub tests: TestCommands,
    pub names: CommandNames,
}

#[derive(Debug, Deserialize)]
pub(crate) struct CommandNames {
    pub preparing: Words,
    pub leads: Words,
    pub words: BTreeMap<String, usize>,
    pub indirect: Words,
    pub closing: Words,
    pub building: Words,
    pub with_value: Words,
}

#[derive(Debug, Deserialize)]
pub(crate) struct TestCommands {
    pub programs: Words,
    pub runners: Words,
    pub tasks: Words,
    pub wrappers: Words,
    pub installing: Words,
    pub listing: Words,
}

/// The options that a program may have.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct AllowedOptions {
    patterns: Vec<String>,
    /// Compiled when this program is first seen with an option, which most runs never do.
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl AllowedOptions {
    pub(crate) fn allow(&self, option: &str) -> bool {
        let regex = self.compiled.get_or_init(|| {
            let pattern = format!("^(?:{})$", self.patterns.join("|"));
            // With Unicode, each `\d` and `\w` would compile to hundreds of states.
            let regex = RegexBuilder::new(&pattern).unicode(false).build();
            regex.expect("the embedded table's patterns are valid")
        });
        regex.is_match(option.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        let tables = [&SHELL.printers, &SHELL.searchers, &SHELL.read_with];
        for (program, options) in tables.into_iter().flatten() {
            assert!(!options.allow("--output=file"), "{program}");
        }
    }
}
