//! The commits and pull requests of a session, as git and the client reported them.

use crate::transcript::{Outcome, ToolCall, TranscriptAt};

#[derive(Clone, Debug)]
pub(crate) struct Commit {
    pub hash: String,
    pub subject: String,
}

/// Oldest first. One that was amended stands as it last was.
pub(super) fn commits(transcript: &TranscriptAt, calls: &[ToolCall]) -> Vec<Commit> {
    let mut commits: Vec<Commit> = Vec::new();
    let mut is_last_known = false;
    for (command, output) in outputs(transcript, calls, "git", "commit") {
        let made: Vec<_> = output.lines().filter_map(commit).collect();
        if command.contains("--amend") && !made.is_empty() && is_last_known {
            commits.pop();
        }
        // A commit with `--quiet` prints nothing.
        is_last_known = !made.is_empty();
        commits.extend(made);
    }
    commits
}

/// The address of each, or else its number, oldest first.
pub(super) fn pull_requests(transcript: &TranscriptAt, calls: &[ToolCall]) -> Vec<String> {
    let linked = transcript.pull_requests().into_iter();
    let mut all: Vec<_> = linked
        .map(|link| link.url.unwrap_or(format!("#{}", link.number)))
        .collect();
    // Older clients log no link.
    for (_, output) in outputs(transcript, calls, "gh pr", "create") {
        let lines = output.lines().map(str::trim);
        let addresses =
            lines.filter(|line| line.starts_with("https://") && line.contains("/pull/"));
        all.extend(
            addresses
                .filter(|line| !line.contains(' ') && !line.contains("/new/"))
                .map(str::to_owned),
        );
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|address| seen.insert(address.clone()));
    all
}

/// The commands that run `program` with `subcommand`, each with what it printed. A later part of
/// one may have failed.
fn outputs<'c>(
    transcript: &'c TranscriptAt,
    calls: &'c [ToolCall],
    program: &'c str,
    subcommand: &'c str,
) -> impl Iterator<Item = (&'c str, String)> {
    calls.iter().filter_map(move |call| {
        let command = call.action.command()?;
        let (_, arguments) = command.split_once(program)?;
        arguments
            .split_whitespace()
            .find(|word| *word == subcommand)?;
        match transcript.outcome(call)? {
            Outcome::Succeeded { output } | Outcome::Failed { output } => Some((command, output)),
            Outcome::Refused | Outcome::InBackground => None,
        }
    })
}

/// What git prints for a commit: `[main (root-commit) 3f9a21c] Fix the cart`.
fn commit(line: &str) -> Option<Commit> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| Commit {
        hash: hash.to_owned(),
        subject: subject.to_owned(),
    })
}
