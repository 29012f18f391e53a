//! Writes files whole or not at all. Every file that `ctxplan` writes comes through here.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use tempfile::NamedTempFile;

/// A file to write. Any missing folder above it is made.
pub(crate) struct Save<'s> {
    /// No link, since a link would be replaced and not followed.
    pub path: PathBuf,
    pub text: &'s str,
    pub replaces: Replaces<'s>,
}

/// What may be at the path already.
#[derive(Clone, Copy)]
pub(crate) enum Replaces<'r> {
    Nothing,
    /// A file that still holds this text.
    Text(&'r str),
    Anything,
}

/// Writes each file beside its place, and moves them in only once all are written. So a full disk
/// changes none.
pub(crate) fn save(files: &[Save]) -> anyhow::Result<()> {
    let _signals = signals::Deferred::new()?;
    let failure = |file: &Save| format!("can't write {}", file.path.display());
    let mut drafts = Vec::new();
    for file in files {
        drafts.push((file, file.draft().with_context(|| failure(file))?));
    }
    // Text that moves from an old file to a new one must reach the new one first, should a move
    // fail.
    drafts.sort_by_key(|(file, _)| !matches!(file.replaces, Replaces::Nothing));
    for (file, draft) in drafts {
        file.move_in(draft).with_context(|| failure(file))?;
    }
    Ok(())
}

impl Save<'_> {
    fn move_in(&self, draft: NamedTempFile) -> io::Result<()> {
        fs::create_dir_all(self.dir())?;
        match self.replaces {
            Replaces::Nothing => draft.persist_noclobber(&self.path)?,
            Replaces::Text(_) | Replaces::Anything => draft.persist(&self.path)?,
        };
        Ok(())
    }

    fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        if let Replaces::Text(before) = self.replaces
            && fs::read(&self.path)? != before.as_bytes()
        {
            return Err(io::Error::other("it has changed since it was read"));
        }
        let permissions = self.path.metadata().ok().map(|file| file.permissions());
        // A move would replace a file that can't be written to.
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        let mut builder = tempfile::Builder::new();
        // A temporary file is private, and a new file should get the usual mode.
        #[cfg(unix)]
        if permissions.is_none() {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        // A missing folder is made only once every draft is written, so the draft waits in the
        // nearest one above.
        let dir = self
            .dir()
            .ancestors()
            .find(|dir| dir.exists())
            .unwrap_or(self.dir());
        let mut draft = builder.tempfile_in(dir)?;
        draft.as_file_mut().write_all(self.text.as_bytes())?;
        draft.as_file().sync_all()?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        Ok(draft)
    }
}

mod signals {
    use std::io;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

    use signal_hook::{consts, flag, low_level};

    #[cfg(unix)]
    const ENDING: [i32; 4] = [
        consts::SIGINT,
        consts::SIGTERM,
        consts::SIGHUP,
        consts::SIGQUIT,
    ];
    #[cfg(not(unix))]
    const ENDING: [i32; 2] = [consts::SIGINT, consts::SIGTERM];

    /// While this lives, Ctrl-C and the like wait, so that no draft is left behind. They take
    /// effect as it is dropped.
    pub(crate) struct Deferred {
        caught: Arc<AtomicUsize>,
        is_over: Arc<AtomicBool>,
    }

    impl Deferred {
        pub(crate) fn new() -> io::Result<Self> {
            let deferred = Self {
                caught: Arc::default(),
                is_over: Arc::default(),
            };
            for signal in ENDING {
                flag::register_usize(signal, Arc::clone(&deferred.caught), signal as usize)?;
                flag::register_conditional_default(signal, Arc::clone(&deferred.is_over))?;
            }
            // With a handler, a limit on the size of files fails the write, as a full disk does.
            #[cfg(unix)]
            flag::register(consts::SIGXFSZ, Arc::default())?;
            Ok(deferred)
        }
    }

    impl Drop for Deferred {
        fn drop(&mut self) {
            self.is_over.store(true, Ordering::SeqCst);
            if let signal @ 1.. = self.caught.load(Ordering::SeqCst) {
                _ = low_level::emulate_default_handler(signal as i32);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_gets_its_folders_unless_another_file_fails() {
        let scratch = tempfile::tempdir().unwrap();
        let old = scratch.path().join("CLAUDE.md");
        let new = scratch.path().join(".claude/rules/sql.md");
        fs::write(&old, "before").unwrap();
        let files = |expected| {
            [
                Save {
                    path: old.clone(),
                    text: "after",
                    replaces: Replaces::Text(expected),
                },
                Save {
                    path: new.clone(),
                    text: "moved",
                    replaces: Replaces::Nothing,
                },
            ]
        };

        assert!(save(&files("something else")).is_err());
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);

        save(&files("before")).unwrap();
        assert_eq!(
            [&old, &new].map(|path| fs::read_to_string(path).unwrap()),
            ["after", "moved"]
        );
    }
}
