//! Texts with known token counts.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ctxplan::internals::tokens::chunks;
use ctxplan::internals::tokens::table::PerFamily;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
pub(crate) struct Sample {
    #[serde(deserialize_with = "normalized")]
    pub text: String,
    pub kind: String,
    source: String,
    #[serde(rename = "claude-3")]
    claude_3: NonZeroU32,
    #[serde(rename = "claude-4.7")]
    claude_47: NonZeroU32,
}

impl Sample {
    pub(crate) fn counts(&self) -> PerFamily {
        [self.claude_3, self.claude_47].map(|count| f64::from(count.get()))
    }

    /// The package, session or document that the text is from. Samples of one origin share their
    /// rare words.
    fn origin(&self) -> &str {
        let depth = match self.source.split_once(':') {
            Some(("npm" | "crate", _)) => 1,
            Some(("debian", _)) => 2,
            _ => return &self.source,
        };
        self.source
            .match_indices('/')
            .nth(depth - 1)
            .map_or(&self.source, |(end, _)| &self.source[..end])
    }
}

fn normalized<'de, D: Deserializer<'de>>(text: D) -> Result<String, D::Error> {
    Ok(chunks::normalize(&String::deserialize(text)?).into_owned())
}

/// The samples of all the files, in order.
pub(crate) fn read(paths: &[PathBuf]) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for path in paths {
        samples.extend(read_file(path)?);
    }
    Ok(samples)
}

fn read_file(path: &Path) -> Result<Vec<Sample>> {
    let read = || {
        let mut lines = Vec::new();
        lzma_rs::xz_decompress(&mut fs::read(path)?.as_slice(), &mut lines)?;
        let samples: Vec<Sample> = serde_json::Deserializer::from_slice(&lines)
            .into_iter()
            .collect::<Result<_, _>>()?;
        ensure!(!samples.is_empty(), "it holds no samples");
        Ok(samples)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Each sample's fold, under `count`. Samples of one origin share a fold.
pub(crate) fn folds(samples: &[Sample], count: usize) -> Vec<usize> {
    let mut origins: BTreeMap<&str, usize> =
        samples.iter().map(|sample| (sample.origin(), 0)).collect();
    for (number, fold) in origins.values_mut().enumerate() {
        *fold = number % count;
    }
    samples
        .iter()
        .map(|sample| origins[sample.origin()])
        .collect()
}
