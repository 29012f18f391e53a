//! A path's real place on the disk, spelt as the client spells it.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::text::paths;

/// The path with every link resolved.
///
/// Windows answers with `\\?\` in front, and with the place that a mapped drive or a share stands
/// for. The client files a project's sessions under the path that it was started in, which has
/// neither.
pub(crate) fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    let resolved = resolve(path)?;
    if !cfg!(windows) {
        return Ok(resolved);
    }
    Ok(with_root_of(path, &resolved).unwrap_or(resolved))
}

/// Whether `path` is `place` or lies below it, through links too. A path that isn't there yet is
/// judged by its nearest parent that is.
pub(crate) fn leads_into(path: &Path, place: &Path) -> bool {
    let Ok(place) = identity(place) else {
        return false;
    };
    let nearest = path.ancestors().find_map(|above| above.canonicalize().ok());
    nearest.is_some_and(|path| {
        path.ancestors()
            .flat_map(identity)
            .any(|above| above == place)
    })
}

/// What all names of a file share. On Linux a canonical path won't do, since it keeps the case that
/// was asked for where the disk ignores case.
#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;

    path.metadata().map(|found| (found.dev(), found.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    let resolved = fs::canonicalize(path)?;
    let plain = resolved.to_str().and_then(paths::without_verbatim_prefix);
    Ok(plain.map_or(resolved, PathBuf::from))
}

/// `resolved` with the drive or the share of `asked`, if that is another name for a folder above it.
fn with_root_of(asked: &Path, resolved: &Path) -> Option<PathBuf> {
    let asked = std::path::absolute(asked).ok()?;
    let root = asked.ancestors().last()?;
    let is_plain = matches!(root.components().next()?, Component::Prefix(prefix) if !prefix.kind().is_verbatim());
    if !is_plain || resolved.starts_with(root) {
        return None;
    }
    let rest = resolved.strip_prefix(resolve(root).ok()?).ok()?;
    Some(root.components().chain(rest.components()).collect())
}
