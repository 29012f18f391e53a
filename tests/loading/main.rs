//! What loads from disk, when, and how much of it, as the real client does it.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod agents_md;
mod bad_projects;
mod hierarchy;
mod imports;
mod invoking;
#[cfg(unix)]
mod links;
mod listings;
mod memory;
mod paths;
mod plugins;
mod reads;
mod settings;
mod setups;
mod stripping;
mod subagents;
mod windows;

use support::Machine;

const OLD: [&str; 2] = ["--client-version", "2.1.240"];
const MIDDLE: [&str; 2] = ["--client-version", "2.1.296"];
const USER_SETTINGS: &str = "~/.claude/settings.json";
const SETTINGS: &str = ".claude/settings.json";

impl Machine {
    /// The marks of a fresh window, sorted, with spaces between them.
    fn sent(&self, flags: &[&str]) -> String {
        self.window(&[&["--fresh"], flags].concat())
            .marks()
            .join(" ")
    }

    fn sent_after_reading(&self, path: &str) -> String {
        self.sent(&["--read", path])
    }

    /// Asserts that a fresh window is built, with a warning that names this file and this cause.
    #[track_caller]
    fn assert_warns(&self, flags: &[&str], file: &str, cause: &str) {
        let output = self.run(&[&["context", "--fresh"], flags].concat());
        assert_eq!(output.status, 0, "{}", output.stderr);
        let is_named = output
            .stderr
            .lines()
            .any(|line| line.contains(file) && line.contains(cause));
        assert!(
            is_named,
            "no warning of {file} and {cause:?} in {:?}",
            output.stderr
        );
    }

    /// Makes `folder` a worktree of the project, and works there.
    fn in_worktree(self, folder: &str) -> Self {
        self.write(
            &format!("{folder}/.git"),
            format!("gitdir: {}\n", self.path(".git/worktrees/one").display()),
        );
        self.cd(folder)
    }
}

/// A rule that waits for `paths`, which is YAML.
fn rule(paths: &str, body: &str) -> String {
    format!("---\npaths: {paths}\n---\n{body}\n")
}

/// A skill or command whose description is marked `name`, and whose body is marked `name_body`.
fn skill(name: &str, keys: &str) -> String {
    format!("---\ndescription: Handles %{name}\n{keys}\n---\nDo %{name}_body\n")
}

fn agent(name: &str, mark: &str) -> String {
    format!("---\nname: {name}\ndescription: Handles %{mark}\n---\nYou are %prompt\n")
}
