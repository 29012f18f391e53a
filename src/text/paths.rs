//! Paths as transcripts spell them, which may be another system's.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use path_clean::PathClean;

/// What a Windows path starts with that names a server, and no drive.
const NETWORK_PREFIX: &str = r"\\";

/// The name under which the client files a project: its path, with `-` for all but ASCII letters
/// and digits.
pub fn dir_name(project: &Path) -> String {
    // The client goes by UTF-16 units, so an emoji gives two dashes.
    let safe = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    project.to_string_lossy().encode_utf16().map(safe).collect()
}

/// A path from a transcript, made absolute from `base`. A Windows path gets separators that every
/// system knows, and a capital drive letter, since editors write `c:` and tools `C:`.
pub(crate) fn from_transcript(written: &str, base: &Path) -> PathBuf {
    let plain = without_verbatim_prefix(written);
    let written = plain.as_deref().unwrap_or(written);
    if has_drive(written) {
        let (drive, rest) = written.split_at(1);
        PathBuf::from(drive.to_uppercase() + &rest.replace('\\', "/")).clean()
    } else if let Some(on_network) = written.strip_prefix(NETWORK_PREFIX) {
        // The server and its share stay one name, as a drive is.
        let on_network = on_network.replace('\\', "/").replacen('/', "\\", 1);
        PathBuf::from(format!("{NETWORK_PREFIX}{on_network}")).clean()
    } else if written.starts_with('/') {
        // On Windows, a join would give a Unix path the drive of `base`.
        Path::new(written).clean()
    } else {
        base.join(written).clean()
    }
}

/// A path as its own system spells it.
pub(crate) fn native(path: &Path) -> String {
    let text = path.to_string_lossy();
    if is_windows(&text) {
        text.replace('/', "\\")
    } else {
        with_slashes(path)
    }
}

/// A path with `/` between its names on every system.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A path for a person: from the working folder, or from `~`, where it lies below one of them.
pub(crate) fn short(path: &Path, cwd: &Path, home: Option<&Path>) -> String {
    for (base, lead) in [(Some(cwd), ""), (home, "~/")] {
        let rest = base.and_then(|base| path.strip_prefix(base).ok());
        if let Some(rest) = rest.filter(|rest| !rest.as_os_str().is_empty()) {
            return format!("{lead}{}", joined(rest, "/"));
        }
    }
    native(path)
}

/// The way from the folder `from` to `to`, with `/` between its names.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    for (up, dir) in from.ancestors().enumerate() {
        if let Ok(rest) = to.strip_prefix(dir) {
            return "../".repeat(up) + &joined(rest, "/");
        }
    }
    // No way leads from one drive to another.
    with_slashes(to)
}

/// Whether this is an absolute Windows path, on a drive or on the network.
pub(crate) fn is_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with(NETWORK_PREFIX)
}

/// The everyday spelling of a Windows path that starts with `\\?\`, if it has one.
pub(crate) fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(on_network) => Some(format!("{NETWORK_PREFIX}{on_network}")),
        None => has_drive(rest).then(|| rest.to_owned()),
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

/// A path's names with `separator` between them.
pub(crate) fn joined(path: &Path, separator: &str) -> String {
    Vec::from_iter(path.iter().map(|step| step.to_string_lossy())).join(separator)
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
    fn so_can_a_network_path() {
        let cwd = from_transcript(r"\\nas\team\shop", Path::new("/here"));
        let path = from_transcript(r"\\?\UNC\nas\team\shop\src\cart.ts", &cwd);
        assert_eq!(short(&path, &cwd, None), "src/cart.ts");
        assert_eq!(native(&path), r"\\nas\team\shop\src\cart.ts");
        assert_eq!(dir_name(&cwd), "--nas-team-shop");
    }

    #[test]
    fn a_drive_is_the_same_however_it_is_written() {
        for written in [r"d:\shop", "D:/shop", r"\\?\D:\shop"] {
            assert_eq!(native(&from_transcript(written, Path::new(""))), r"D:\shop");
        }
    }

    #[cfg(windows)]
    #[test]
    fn a_file_on_another_drive_is_named_in_full() {
        let way = relative(Path::new(r"D:\shop"), Path::new(r"C:\notes\a.md"));
        assert_eq!(way, "C:/notes/a.md");
    }

    #[test]
    fn a_folder_name_has_one_dash_for_each_utf_16_unit() {
        assert_eq!(dir_name(Path::new("/a b/é🚀")), "-a-b----");
    }
}
