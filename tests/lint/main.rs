//! `ctxplan lint`, run on small repositories.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod bad_input;
mod base;
mod fixes;
mod formats;
mod frontmatter;
mod globs;
mod imports;
mod manual;
mod placement;
mod safety;
mod settings;
mod sizes;
mod staged;
mod stale;
mod trim_moves;
mod trim_plan;
mod trim_sure;
mod trim_writing;
mod unread;

use std::fs;
use std::process::Command;

use serde_json::Value;
use support::Machine;

/// What these tests do with a made-up machine.
trait Linting {
    /// The JSON of a run that could finish.
    fn lint(&self, flags: &[&str]) -> Value;
    fn git(&self, arguments: &[&str]);
    fn text_of(&self, path: &str) -> String;

    /// Each finding as `severity lint path:line`.
    fn found_with(&self, flags: &[&str]) -> Vec<String> {
        let brief = |it: &Value| {
            format!(
                "{} {} {}:{}",
                it["severity"], it["rule"], it["path"], it["line"]
            )
            .replace('"', "")
        };
        self.lint(flags)["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(brief)
            .collect()
    }

    fn found(&self) -> Vec<String> {
        self.found_with(&[])
    }

    fn first_message(&self) -> String {
        self.lint(&[])["findings"][0]["message"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn commit(&self) {
        self.git(&["init", "-q", "-b", "main", "--template="]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
    }
}

impl Linting for Machine {
    fn lint(&self, flags: &[&str]) -> Value {
        self.json(&[&["lint", "--fail-on", "never"], flags].concat())
    }

    fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(arguments);
        let output = git.current_dir(self.path("")).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    fn text_of(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }
}

const NOTHING: [&str; 0] = [];

/// A rule whose patterns start on line 3.
fn rule(patterns: &[&str], body: &str) -> String {
    let items: String = patterns
        .iter()
        .map(|pattern| format!("  - '{pattern}'\n"))
        .collect();
    format!("---\npaths:\n{items}---\n{body}\n")
}

/// A skill whose body starts on line 4.
fn skill(description: &str, body: &str) -> String {
    format!("---\ndescription: {description}\n---\n{body}\n")
}
