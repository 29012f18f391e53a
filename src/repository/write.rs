//! Saves a file of the working tree, whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::Repository;

impl Repository {
    /// Writes `text` at a real path, so that links to it stay links. `before` is what the file must still hold, or
    /// nothing if it must not exist yet.
    pub fn save(&self, real: &Path, before: Option<&str>, text: &str) -> io::Result<()> {
        let path = self.on_disk(real);
        let mut builder = tempfile::Builder::new();
        // A temporary file is private, and a new file should get the usual mode.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if before.is_some() { 0o600 } else { 0o666 }));
        let mut draft = builder.tempfile_in(path.parent().unwrap_or(&self.checkout))?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        match before {
            None => draft.persist_noclobber(&path)?,
            Some(before) if fs::read(&path)? == before.as_bytes() => {
                draft.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
                draft.persist(&path)?
            }
            Some(_) => return Err(io::Error::other("it has changed since it was read")),
        };
        Ok(())
    }
}
