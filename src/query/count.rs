//! The tokens of files, folders and streams.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use crate::files::{MAX_FILE_BYTES, Reader, unignored};
use crate::spec::models::Model;
use crate::tokens::Tokens;

/// The text files and images below `dir` by name, less what git ignores, each with its tokens or
/// why it has none.
pub(crate) fn in_dir(
    reader: &Reader,
    dir: &Path,
    model: &Model,
) -> Vec<(PathBuf, anyhow::Result<Tokens>)> {
    let files = unignored::files_below(reader, dir, usize::MAX, |_| false)
        .into_iter()
        .filter(|path| reader.is_file(path));
    files
        .filter_map(|path| {
            of_file(&path, model)
                .transpose()
                .map(|tokens| (path, tokens))
        })
        .collect()
}

pub(crate) fn of_file(path: &Path, model: &Model) -> anyhow::Result<Option<Tokens>> {
    ensure!(
        path.metadata()?.is_file(),
        "it is not a regular file; pipe it in instead"
    );
    of_stream(File::open(path)?, model)
}

/// The tokens of text or an image. Other binary data has none.
pub(crate) fn of_stream(source: impl Read, model: &Model) -> anyhow::Result<Option<Tokens>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "it is over {} MiB",
        MAX_FILE_BYTES >> 20
    );
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    Ok(if text.contains('\0') {
        model.count_image(&bytes)
    } else {
        Some(model.count(&text))
    })
}
