//! The package scripts that an instruction runs, and that no package.json has.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{dirs_above, past};
use crate::files::repository::relative;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::spec::LINT_TABLE;
use crate::text::lines;
use crate::workspace::Document;

const MANIFEST: &str = "package.json";

pub(super) struct Scripts<'s> {
    input: &'s LintInput<'s>,
    manifests: OnceCell<Vec<&'s PathBuf>>,
    /// The scripts of each package.json that has been read. None if it is not JSON.
    present: RefCell<HashMap<PathBuf, Option<HashSet<String>>>>,
    /// All that a package.json has had.
    former: RefCell<HashMap<PathBuf, HashSet<String>>>,
}

/// A script's name in a command.
struct Call<'c> {
    name: &'c str,
    /// Whether it can be nothing but a script. `yarn tsc` may run a program.
    is_certain: bool,
}

impl<'s> Scripts<'s> {
    pub(super) fn new(input: &'s LintInput<'s>) -> Self {
        Self {
            input,
            manifests: OnceCell::new(),
            present: RefCell::default(),
            former: RefCell::default(),
        }
    }

    pub(super) fn gone(&self, holder: &Path, document: &Document) -> Vec<Finding> {
        let near: Vec<_> = dirs_above(holder).map(|dir| dir.join(MANIFEST)).collect();
        let mut seen = HashSet::new();
        let mut findings = Vec::new();
        for Call { name, is_certain } in calls(document) {
            let span = lines::span_in(&document.raw, name);
            let is_gone = seen.insert((name, is_certain))
                && !near.iter().any(|manifest| self.has(manifest, name))
                && (is_certain && self.sees_all() || near.iter().any(|it| self.had(it, name)))
                && !self.manifests().iter().any(|it| self.has(it, name))
                && !past::is_said(document, &span);
            if is_gone {
                let message = format!("no {MANIFEST} has a script `{name}`");
                let next_step = "name the script that took its place, or take it out";
                findings.push(
                    Finding::new(holder, message, next_step)
                        .at(span)
                        .about(name),
                );
            }
        }
        findings
    }

    fn manifests(&self) -> &[&PathBuf] {
        self.manifests.get_or_init(|| {
            let paths = self.input.repository.paths().iter();
            paths.filter(|path| path.ends_with(MANIFEST)).collect()
        })
    }

    /// Without a package of its own, a repository's instructions speak of some other.
    fn sees_all(&self) -> bool {
        !self.manifests().is_empty() && !self.input.repository.has_unseen_parts()
    }

    /// A file that can't be read as JSON may have any script.
    fn has(&self, manifest: &Path, name: &str) -> bool {
        let read = || match self.input.reader().bytes(manifest) {
            Some(bytes) => names(&bytes),
            None => Some(HashSet::new()),
        };
        let mut present = self.present.borrow_mut();
        let names = present.entry(manifest.to_owned()).or_insert_with(read);
        names.as_ref().is_none_or(|names| names.contains(name))
    }

    fn had(&self, manifest: &Path, name: &str) -> bool {
        let read = || {
            let history = self.input.repository.history().into_iter();
            let versions = history.flat_map(|history| history.versions(relative(manifest)));
            versions.filter_map(|it| names(&it)).flatten().collect()
        };
        let mut former = self.former.borrow_mut();
        let names = former.entry(manifest.to_owned()).or_insert_with(read);
        names.contains(name)
    }
}

fn names(manifest: &[u8]) -> Option<HashSet<String>> {
    #[derive(Deserialize)]
    struct Manifest {
        #[serde(default)]
        scripts: HashMap<String, IgnoredAny>,
    }
    let manifest: Manifest = serde_json::from_str(&encoding_rs::UTF_8.decode(manifest).0).ok()?;
    Some(manifest.scripts.into_keys().collect())
}

/// The scripts that a document's code runs, as `npm run NAME` or `yarn NAME`.
fn calls(document: &Document) -> impl Iterator<Item = Call<'_>> {
    let runners = &LINT_TABLE.stale.runners;
    let outline = document.outline();
    let blocks = outline.code_blocks_in(&(0..document.raw.len()));
    let code = outline.code_spans().iter().chain(blocks);
    let commands = code.flat_map(|range| document.raw[range.clone()].split(['\n', '&', '|', ';']));
    commands.filter_map(move |command| {
        let words = command.split(|ch: char| ch.is_whitespace() || ch == '`');
        let mut words = words.filter(|word| !word.is_empty() && *word != "$");
        let runner = runners.get(words.find(|word| !word.contains('='))?)?;
        let mut next = || loop {
            match words.next()? {
                option if runner.valued.has(option) => _ = words.next(),
                option if option.starts_with('-') => {}
                word => return Some(word),
            }
        };
        let (name, is_certain) = match next()? {
            "run" | "run-script" => (next()?, runner.runs_only_scripts),
            word if LINT_TABLE.stale.runner_commands.has(word) => return None,
            word => (word, false),
        };
        let is_name = name.starts_with(char::is_alphanumeric)
            && name.ends_with(char::is_alphanumeric)
            && name
                .chars()
                .all(|ch| ch.is_alphanumeric() || ":-_.".contains(ch));
        (is_name && !command.contains("--if-present")).then_some(Call { name, is_certain })
    })
}
