//! The changes that a rewind does not undo. It restores only what the edit tools wrote, and no link.

use std::path::{Path, PathBuf};

use crate::rules::planning::Planning;
use crate::session::history::{Act, Deed};

#[derive(Clone, Debug)]
pub struct Trace {
    pub prompt: usize,
    pub way: Way,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Way {
    /// A shell command that may have changed something.
    Command(String),
    Subagent(String),
    /// The client noticed that another program had changed this file.
    Outside(PathBuf),
    /// An edit to a symbolic or hard link.
    Link(PathBuf),
}

pub fn traces_of(deeds: &[Deed], is_link: impl Fn(&Path) -> bool) -> impl Iterator<Item = Trace> {
    deeds.iter().filter_map(move |deed| {
        let way = match &deed.act {
            Act::Ran { command } if !is_harmless(command) => Way::Command(command.clone()),
            Act::Delegated { description } => Way::Subagent(description.clone()),
            Act::Edited(path) if is_link(path) => Way::Link(path.clone()),
            _ => return None,
        };
        Some(Trace { prompt: deed.prompt, way })
    })
}

/// Whether a command surely changes nothing. Any doubt comes out as "no".
fn is_harmless(command: &str) -> bool {
    let command = command.replace("2>&1", "").replace("2>/dev/null", "");
    let is_known = |part: &str| {
        let starts =
            |known: &String| part.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        part.is_empty() || Planning::latest().tools.harmless.iter().any(starts)
    };
    !command.contains(['>', '`', '(']) && command.split(['|', '&', ';', '\n']).map(str::trim).all(is_known)
}

#[cfg(test)]
mod tests {
    use super::is_harmless;

    #[test]
    fn only_a_command_that_surely_just_reads_is_harmless() {
        assert!(is_harmless("cd src && git log -3 2>&1 | head"));
        for command in ["cat a > b", "ls; rm a", "echo $(make)", "lsof", "git stash"] {
            assert!(!is_harmless(command), "{command}");
        }
    }
}
