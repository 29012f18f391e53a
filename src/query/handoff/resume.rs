//! The shell command that resumes a session.

use std::path::Path;

use crate::text::paths;

/// None if the folder or the id can't be given in one.
pub(super) fn command(cwd: &Path, id: &str) -> Option<String> {
    let dir = paths::native(cwd);
    let id = shell_word(id)?;
    if !paths::is_windows(&dir) {
        return Some(format!("cd {} && claude --resume {id}", shell_word(&dir)?));
    }
    // For PowerShell, whose first versions have no `&&`, and which takes ‘ and ’ for quotes too.
    let is_plain = id.chars().all(|ch| ch.is_ascii_alphanumeric() || ch == '-');
    let is_safe =
        is_plain && !dir.contains(|ch: char| ch.is_control() || ('‘'..='‛').contains(&ch));
    let literal = if dir.contains('[') {
        "-LiteralPath "
    } else {
        ""
    };
    is_safe.then(|| {
        format!(
            "cd {literal}'{}'; claude --resume {id}",
            dir.replace('\'', "''")
        )
    })
}

/// `word` in a shell's quotes. None if it could pass for an option, or drive a terminal.
fn shell_word(word: &str) -> Option<String> {
    if word.starts_with('-') || word.contains(char::is_control) {
        return None;
    }
    shlex::try_quote(word).ok().map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_the_resume_line_is_for_powershell() {
        for (dir, line) in [
            ("D:/my shop", Some(r"cd 'D:\my shop'; claude --resume 5e55")),
            (
                "D:/it's $x",
                Some(r"cd 'D:\it''s $x'; claude --resume 5e55"),
            ),
            (
                "D:/[id]",
                Some(r"cd -LiteralPath 'D:\[id]'; claude --resume 5e55"),
            ),
            (
                r"\\nas\team/shop",
                Some(r"cd '\\nas\team\shop'; claude --resume 5e55"),
            ),
            ("D:/it’s; rm", None),
        ] {
            assert_eq!(command(Path::new(dir), "5e55").as_deref(), line);
        }
    }
}
