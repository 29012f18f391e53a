//! A release of Claude Code.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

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
