//! The tokens of files and streams.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::ensure;

use crate::files::MAX_FILE_BYTES;
use crate::spec::models::Model;
use crate::tokens::Tokens;

pub(crate) fn of_file(path: &Path, model: &Model) -> anyhow::Result<Option<Tokens>> {
    // Opening a named pipe would wait for its writer.
    let is_regular = path.metadata()?.is_file();
    ensure!(is_regular, "it is not a regular file; pipe it in instead");
    of_stream(File::open(path)?, model)
}

/// The tokens of text or an image. Other binary data has none.
pub(crate) fn of_stream(source: impl Read, model: &Model) -> anyhow::Result<Option<Tokens>> {
    let mut bytes = Vec::new();
    // The byte beyond the limit tells a stream that is too long from one that just fits.
    let size = source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
    let max_mib = MAX_FILE_BYTES >> 20;
    ensure!(size <= MAX_FILE_BYTES, "it is over {max_mib} MiB");
    // This also decodes UTF-16 with a byte-order mark, whose zero bytes would look binary.
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    Ok(if text.contains('\0') {
        model.count_image(&bytes)
    } else {
        Some(model.count(&text))
    })
}
