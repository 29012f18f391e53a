//! A table whose rows hold from a client version on.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::version::ClientVersion;
use crate::text::json::parse_table;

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
        let tables: Vec<_> = rows
            .map(|(since, table)| (parse_table(since), table))
            .collect();
        Self {
            first: parse_table(tables[0].1),
            tables,
        }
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
