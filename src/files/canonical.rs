//! A path's real place on the disk, spelt as the client spells it.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::text::paths;

/// The path with every link resolved.
///
/// Windows answers with `\\?\` in front, and with the share or the folder that a mapped drive
/// stands for. The client files a project's sessions under the path that it was started in, which
/// has the drive's letter.
pub(crate) fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    let resolved = resolve(path)?;
    if !cfg!(windows) {
        return Ok(resolved);
    }
    Ok(on_drive_of(path, &resolved).unwrap_or(resolved))
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    let resolved = fs::canonicalize(path)?;
    let plain = resolved.to_str().and_then(paths::without_verbatim_prefix);
    Ok(plain.map_or(resolved, PathBuf::from))
}

/// `resolved` with the drive of `asked`, if that is another name for a folder above it.
fn on_drive_of(asked: &Path, resolved: &Path) -> Option<PathBuf> {
    let asked = std::path::absolute(asked).ok()?;
    let drive = asked.components().next()?;
    let root: PathBuf = [drive, Component::RootDir].iter().collect();
    if resolved.starts_with(&root) || !paths::has_drive(root.to_str()?) {
        return None;
    }
    let rest = resolved.strip_prefix(resolve(&root).ok()?).ok()?;
    Some(root.components().chain(rest.components()).collect())
}
