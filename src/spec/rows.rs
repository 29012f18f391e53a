//! A table whose rows hold from a client version on, each naming only what changed.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_yaml::{Mapping, Value};

use super::ClientVersion;

#[derive(Debug, Deserialize)]
struct VersionRow {
    since: ClientVersion,
    #[serde(flatten)]
    changes: Mapping,
}

/// The rows of one embedded file, oldest first.
#[derive(Debug)]
pub struct Rows(Vec<VersionRow>);

impl Rows {
    pub fn parse(yaml: &str) -> Self {
        Self(parse_table(yaml))
    }

    /// The versions at which something changes.
    pub fn versions(&self) -> impl Iterator<Item = ClientVersion> {
        self.0.iter().map(|row| row.since)
    }

    /// The table as it stands for `version`.
    pub fn resolve<T: DeserializeOwned>(&self, version: ClientVersion) -> T {
        let mut table = Mapping::new();
        for row in self.0.iter().filter(|row| row.since <= version) {
            overlay(&mut table, &row.changes);
        }
        serde_yaml::from_value(Value::Mapping(table))
            .expect("an embedded table has the shape of its type")
    }

    /// A value of the first row.
    pub fn first<T: DeserializeOwned>(&self, key: &str) -> T {
        T::deserialize(&self.0[0].changes[key])
            .expect("the first row of an embedded table is complete")
    }
}

fn overlay(table: &mut Mapping, changes: &Mapping) {
    for (key, change) in changes {
        match (table.get_mut(key), change) {
            (Some(Value::Mapping(inner)), Value::Mapping(changes)) => overlay(inner, changes),
            _ => _ = table.insert(key.clone(), change.clone()),
        }
    }
}

/// Parses an embedded file. The tests read every table, so a mistake in one can't reach a user.
pub(crate) fn parse_table<T: DeserializeOwned>(yaml: &str) -> T {
    serde_yaml::from_str(yaml).expect("an embedded table has the shape of its type")
}
