//! Writes files whole or not at all. Every file that `ctxplan` writes comes through here.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{fs, io};

use anyhow::Context;
use signal_hook::{consts, flag, low_level};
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
/// changes none. If one can't be moved in, those before it are taken back.
pub(crate) fn save(files: &[Save]) -> anyhow::Result<()> {
    // The locks come first, so that Ctrl-C can still end the wait for one.
    let _locks = lock_dirs(files);
    let _signals = DeferredSignals::new()?;
    let failure = |file: &Save| format!("can't write {}", file.path.display());
    let mut drafts = Vec::new();
    for file in files {
        drafts.push(Draft::new(file, files).with_context(|| failure(file))?);
    }
    // Text that moves from an old file to a new one reaches the new one first, so that not even a
    // power cut loses it.
    drafts.sort_by_key(|draft| !matches!(draft.file.replaces, Replaces::Nothing));
    let mut done = Vec::new();
    for draft in drafts {
        let file = draft.file;
        if let Err(err) = draft.move_in(&mut done) {
            // If an old file can't be put back, the new ones stay, since they hold its text.
            let undone = done.into_iter().rev().try_for_each(Step::undo);
            undone.with_context(|| format!("{}: {err}; some files are written", failure(file)))?;
            return Err(err).with_context(|| failure(file));
        }
    }
    Ok(())
}

/// Makes another `ctxplan` that changes the same files wait, and so find them changed. Where a
/// folder can't be locked, as on Windows, the check before each move is the only guard.
fn lock_dirs(files: &[Save]) -> Vec<fs::File> {
    let files = files.iter();
    let changed = files.filter(|file| matches!(file.replaces, Replaces::Text(_)));
    // Every run takes them in the same order, so none waits for one that waits for it.
    let dirs: BTreeSet<_> = changed.map(Save::dir).collect();
    let opened = dirs.into_iter().filter_map(|dir| fs::File::open(dir).ok());
    opened.filter(|dir| dir.lock().is_ok()).collect()
}

impl Save<'_> {
    fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    fn ensure_unchanged(&self) -> io::Result<()> {
        match self.replaces {
            Replaces::Text(old) if fs::read(&self.path)? != old.as_bytes() => {
                Err(io::Error::other("it has changed since it was read"))
            }
            _ => Ok(()),
        }
    }

    /// `text` in a temporary file that looks as the file at the path should.
    fn temporary(&self, text: &str, all: &[Save]) -> io::Result<NamedTempFile> {
        let old = self.path.metadata().ok();
        // A move would replace a file that can't be written to.
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let mut builder = tempfile::Builder::new();
        if let Some(permissions) = new_permissions(all).filter(|_| old.is_none()) {
            builder.permissions(permissions);
        }
        // A missing folder is made only once every draft is written, so the draft waits in the
        // nearest one above.
        let nearest = self.dir().ancestors().find(|dir| dir.exists());
        let mut temporary = builder.tempfile_in(nearest.unwrap_or(self.dir()))?;
        temporary.as_file_mut().write_all(text.as_bytes())?;
        // Without this, a power cut after the move could leave an empty file.
        temporary.as_file().sync_all()?;
        if let Some(old) = old {
            // A temporary file is private, and the move would keep it so.
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(temporary)
    }
}

/// A new file may hold text of the others, so nobody may read it who can't read them all.
#[cfg(unix)]
fn new_permissions(files: &[Save]) -> Option<fs::Permissions> {
    use std::os::unix::fs::PermissionsExt;

    let others = files.iter().filter_map(|file| file.path.metadata().ok());
    let mode = others.fold(0o666, |mode, other| mode & other.permissions().mode());
    Some(fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn new_permissions(_: &[Save]) -> Option<fs::Permissions> {
    None
}

/// A file that is written and not yet in its place.
struct Draft<'d> {
    file: &'d Save<'d>,
    new: NamedTempFile,
    /// The text that it replaces. This is written ahead too, as a full disk would have no room for
    /// it later.
    old: Option<NamedTempFile>,
}

impl<'d> Draft<'d> {
    fn new(file: &'d Save<'d>, all: &[Save]) -> io::Result<Self> {
        file.ensure_unchanged()?;
        let old = match file.replaces {
            // A lone file is never taken back, since no later one can fail.
            Replaces::Text(old) if all.len() > 1 => Some(file.temporary(old, all)?),
            _ => None,
        };
        let new = file.temporary(file.text, all)?;
        Ok(Self { file, new, old })
    }

    fn move_in(self, done: &mut Vec<Step<'d>>) -> io::Result<()> {
        let path = &self.file.path;
        let dirs = self.file.dir().ancestors();
        let missing: Vec<_> = dirs.take_while(|dir| !dir.exists()).collect();
        // One by one, so that each can be taken back.
        for dir in missing.into_iter().rev() {
            fs::create_dir(dir)?;
            done.push(Step::MadeDir(dir));
        }
        match self.file.replaces {
            Replaces::Nothing => {
                // This fails if someone has made the file meanwhile.
                self.new.persist_noclobber(path)?;
                done.push(Step::MadeFile(path));
            }
            Replaces::Text(_) | Replaces::Anything => {
                // An editor may save at any time, so this is checked again at the last moment.
                self.file.ensure_unchanged()?;
                replace(path, self.new)?;
                done.extend(self.old.map(|old| Step::Replaced(path, old)));
            }
        }
        Ok(())
    }
}

/// Moves `new` over the file at `path`. On Windows `persist` fails if any program has that file
/// open, and `rename` only if the program forbids it.
fn replace(path: &Path, new: NamedTempFile) -> io::Result<()> {
    // Windows would go on treating the file as a temporary one.
    let new = new.into_temp_path().keep()?;
    fs::rename(&new, path).inspect_err(|_| _ = fs::remove_file(&new))
}

/// A change to the disk that can be taken back.
enum Step<'s> {
    MadeDir(&'s Path),
    MadeFile(&'s Path),
    Replaced(&'s Path, NamedTempFile),
}

impl Step<'_> {
    fn undo(self) -> io::Result<()> {
        match self {
            // It stays if someone else has put a file there since.
            Self::MadeDir(dir) => _ = fs::remove_dir(dir),
            Self::MadeFile(path) => fs::remove_file(path)?,
            Self::Replaced(path, old) => replace(path, old)?,
        }
        Ok(())
    }
}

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
#[derive(Default)]
struct DeferredSignals {
    caught: Arc<AtomicUsize>,
    is_over: Arc<AtomicBool>,
}

impl DeferredSignals {
    fn new() -> io::Result<Self> {
        let deferred = Self::default();
        for signal in ENDING {
            flag::register_usize(signal, Arc::clone(&deferred.caught), signal as usize)?;
            // A handler can't be taken away, so this one restores the default once we are done.
            flag::register_conditional_default(signal, Arc::clone(&deferred.is_over))?;
        }
        // With a handler, a limit on the size of files fails the write, as a full disk does.
        #[cfg(unix)]
        flag::register(consts::SIGXFSZ, Arc::default())?;
        Ok(deferred)
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        if let signal @ 1.. = self.caught.load(Ordering::SeqCst) {
            _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNCHANGED: Replaces = Replaces::Text("before");

    /// Writes "after" to each path.
    fn write(files: &[(&PathBuf, Replaces)]) -> anyhow::Result<()> {
        let files = files.iter().map(|&(path, replaces)| Save {
            path: path.clone(),
            text: "after",
            replaces,
        });
        save(&Vec::from_iter(files))
    }

    /// A folder that holds `a.md` with "before", and the path of that file.
    fn scratch() -> (tempfile::TempDir, PathBuf) {
        let dir = tempfile::tempdir().unwrap();
        let old = dir.path().join("a.md");
        fs::write(&old, "before").unwrap();
        (dir, old)
    }

    #[test]
    fn a_new_file_gets_its_folders_unless_another_file_fails() {
        let (dir, old) = scratch();
        let new = dir.path().join(".claude/rules/sql.md");
        assert!(write(&[(&old, Replaces::Text("other")), (&new, Replaces::Nothing)]).is_err());
        assert_eq!(fs::read_dir(&dir).unwrap().count(), 1);

        write(&[(&old, UNCHANGED), (&new, Replaces::Nothing)]).unwrap();
        assert_eq!(fs::read_to_string(old).unwrap(), "after");
        assert_eq!(fs::read_to_string(new).unwrap(), "after");
    }

    #[test]
    fn an_open_file_that_is_being_read_is_replaced() {
        let (_dir, old) = scratch();
        let _reader = fs::File::open(&old).unwrap();

        write(&[(&old, UNCHANGED)]).unwrap();
        assert_eq!(fs::read_to_string(old).unwrap(), "after");
    }

    #[cfg(windows)]
    #[test]
    fn all_is_taken_back_when_a_program_holds_on_to_a_file() {
        use std::os::windows::fs::OpenOptionsExt;
        const FILE_SHARE_READ: u32 = 1;

        let (dir, old) = scratch();
        let held = dir.path().join("b.md");
        fs::write(&held, "before").unwrap();
        let mut options = fs::File::options();
        options.read(true).share_mode(FILE_SHARE_READ);
        let _holder = options.open(&held).unwrap();

        let err = write(&[(&old, UNCHANGED), (&held, UNCHANGED)]).unwrap_err();
        assert!(err.to_string().ends_with("b.md"), "{err}");
        assert_eq!(fs::read_to_string(old).unwrap(), "before");
        assert_eq!(fs::read_to_string(held).unwrap(), "before");
        assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
    }

    #[test]
    fn all_is_taken_back_when_a_file_changes_at_the_last_moment() {
        let (dir, old) = scratch();
        let new = dir.path().join("rules/b.md");
        // The second write of one file finds it changed by the first.
        let twice = (&old, UNCHANGED);

        let err = write(&[twice, twice, (&new, Replaces::Nothing)]).unwrap_err();
        assert!(format!("{err:#}").ends_with("a.md: it has changed since it was read"));
        assert_eq!(fs::read_to_string(old).unwrap(), "before");
        assert_eq!(fs::read_dir(&dir).unwrap().count(), 1);
    }
}
