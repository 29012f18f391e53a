//! A table whose rows hold from a client version on.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::version::ClientVersion;
use crate::text::json::parse_table;

/// Each version at which something changes, oldest first, with the whole table from then on.
#[derive(Debug, Deserialize)]
pub struct Rows(Vec<(ClientVersion, Box<RawValue>)>);

impl Rows {
    /// The versions at which something changes.
    pub fn versions(&self) -> impl Iterator<Item = ClientVersion> {
        self.0.iter().map(|(since, _)| *since)
    }

    /// The table as it stands for `version`.
    pub fn resolve<T: DeserializeOwned>(&self, version: ClientVersion) -> T {
        let reached = self.0.partition_point(|(since, _)| *since <= version);
        parse_table(self.0[reached - 1].1.get())
    }

    /// A value of the first row.
    pub(crate) fn first<T: DeserializeOwned>(&self, key: &str) -> T {
        let row: BTreeMap<&str, &RawValue> = parse_table(self.0[0].1.get());
        parse_table(row[key].get())
    }
}
