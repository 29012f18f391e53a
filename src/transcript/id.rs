//! The ids that tie a transcript's records together.

use std::convert::Infallible;
use std::hash::BuildHasher;
use std::num::NonZeroU64;
use std::str::FromStr;

use rustc_hash::FxBuildHasher;

/// The hash of a uuid or message id, which keeps the index small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(NonZeroU64);

impl Id {
    pub(crate) fn new(text: impl AsRef<[u8]>) -> Self {
        let hash = FxBuildHasher.hash_one(text.as_ref());
        Self(NonZeroU64::new(hash).unwrap_or(NonZeroU64::MIN))
    }
}

impl FromStr for Id {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::new(text))
    }
}
