//! What every table is made of: rows that hold from a client version on, and lists of words.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::text::json::parse_table;

/// A table whose rows hold from a client version on.
#[derive(Debug)]
pub struct Rows {
    /// Each version at which something changes, oldest first, with the whole table from then on.
    tables: Vec<(ClientVersion, &'static str)>,
    first: BTreeMap<&'static str, &'static RawValue>,
}

impl Rows {
    /// `lines` are as `build.rs` writes them.
    pub(super) fn new(lines: &'static str) -> Self {
        let rows = lines.lines().filter_map(|line| line.split_once(' '));
        let tables = Vec::from_iter(rows.map(|(since, table)| (parse_table(since), table)));
        let first = parse_table(tables[0].1);
        Self { tables, first }
    }

    /// The versions at which something changes.
    pub fn versions(&self) -> impl Iterator<Item = ClientVersion> {
        self.tables.iter().map(|(since, _)| *since)
    }

    /// The table as it stands for `version`.
    pub fn resolve<T: DeserializeOwned>(&self, version: ClientVersion) -> T {
        let reached = self.tables.partition_point(|(since, _)| *since <= version);
        parse_table(self.tables[reached - 1].1)
    }

    /// A value of the first row.
    pub(crate) fn first<T: DeserializeOwned>(&self, key: &str) -> T {
        parse_table(self.first[key].get())
    }
}

/// A release of Claude Code, such as 2.1.304.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ClientVersion(u64, u64, u64);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a Claude Code version, which has three numbers like 2.1.304")]
pub struct NotAVersion(String);

impl FromStr for ClientVersion {
    type Err = NotAVersion;

    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        let version = semver::Version::parse(text).map_err(|_| NotAVersion(text.to_owned()))?;
        Ok(Self(version.major, version.minor, version.patch))
    }
}

impl TryFrom<String> for ClientVersion {
    type Error = NotAVersion;

    fn try_from(text: String) -> Result<Self, NotAVersion> {
        text.parse()
    }
}

impl From<ClientVersion> for String {
    fn from(version: ClientVersion) -> Self {
        version.to_string()
    }
}

impl fmt::Display for ClientVersion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// A list of words or names.
#[derive(Debug, Deserialize)]
pub(crate) struct Words(pub Vec<String>);

impl Words {
    pub(crate) fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.0.iter().any(|own| word.as_ref() == &**own)
    }

    /// Whether one of these phrases stands in a text that `phrase::spaced_words` has spelt out.
    pub(crate) fn occur_in(&self, spaced_words: &str) -> bool {
        let mut phrases = self.0.iter();
        phrases.any(|phrase| spaced_words.contains(&format!(" {phrase} ")))
    }

    /// Whether a path passes through a folder with one of these names.
    pub(crate) fn lead_to(&self, path: &Path) -> bool {
        path.parent()
            .is_some_and(|dir| dir.iter().any(|step| self.has(step)))
    }
}
