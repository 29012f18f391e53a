//! Paths as transcripts spell them, which may be another system's.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

/// The name under which the client files a project: its path, with `-` for all but ASCII letters
/// and digits.
pub fn dir_name(project: &Path) -> String {
    let safe = |unit: u16| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii_alphanumeric)
            .map_or('-', char::from)
    };
    project.to_string_lossy().encode_utf16().map(safe).collect()
}

/// A path from a transcript, made absolute from `base`. A Windows path gets separators that every
/// system knows, and a capital drive letter, since editors write `c:` and tools `C:`.
pub(crate) fn from_transcript(written: &str, base: &Path) -> PathBuf {
    if has_drive(written) {
        let (drive, rest) = written.split_at(1);
        PathBuf::from(drive.to_uppercase() + &rest.replace('\\', "/")).clean()
    } else {
        base.join(written).clean()
    }
}

/// A path as its own system spells it.
pub(crate) fn native(path: &Path) -> String {
    let text = path.to_string_lossy();
    if has_drive(&text) {
        text.replace('/', "\\")
    } else {
        text.into_owned()
    }
}

/// A path for a person: from the working folder, or from `~`, where it lies below one of them.
pub(crate) fn short(path: &Path, cwd: &Path, home: Option<&Path>) -> String {
    let below = |base: &Path| {
        path.strip_prefix(base)
            .ok()
            .filter(|rest| !rest.as_os_str().is_empty())
    };
    let from_home = || below(home?).map(|rest| format!("~/{}", joined(rest, "/")));
    below(cwd)
        .map(|rest| joined(rest, "/"))
        .or_else(from_home)
        .unwrap_or_else(|| native(path))
}

/// The way from the folder `from` to `to`, with `/` between its names.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let climb = from
        .ancestors()
        .enumerate()
        .find_map(|(up, dir)| Some((up, to.strip_prefix(dir).ok()?)));
    let (up, rest) = climb.unwrap_or((0, to));
    "../".repeat(up) + &joined(rest, "/")
}

pub(crate) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

/// A path's names with `separator` between them.
pub(crate) fn joined(path: &Path, separator: &str) -> String {
    path.iter()
        .map(|step| step.to_string_lossy())
        .collect::<Vec<_>>()
        .join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_can_be_shortened_and_spelt_again_anywhere() {
        let cwd = from_transcript(r"D:\shop", Path::new(""));
        let path = from_transcript(r"D:\shop\cart.ts", &cwd);
        assert_eq!(short(&path, &cwd, None), "cart.ts");
        assert_eq!(native(&path), r"D:\shop\cart.ts");
        assert_eq!(dir_name(&cwd), "D--shop");
    }

    #[test]
    fn a_folder_name_has_one_dash_for_each_utf_16_unit() {
        assert_eq!(dir_name(Path::new("/a b/é🚀")), "-a-b----");
    }
}
