//! The last time that the tests were run, and how that ended.

use super::{LINE_CHARS, edited_files, excerpt};
use crate::text::{one_line, secrets};
use crate::transcript::{Outcome, ToolAction, ToolCall, TranscriptAt, shell};

#[derive(Clone, Debug)]
pub(crate) struct TestRun {
    pub prompt: usize,
    pub command: String,
    pub ending: Ending,
    /// The last lines of its output, on one line.
    pub output: String,
    /// How many files were edited after it.
    pub edited_since: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Passed,
    Failed,
    /// The command went on to something else, such as `| tail`, which hides the tests' own exit
    /// status.
    StatusHidden,
    /// It ran in the background, or has no result yet.
    Unknown,
}

pub(super) fn last(transcript: &TranscriptAt, calls: &[ToolCall]) -> Option<TestRun> {
    calls.iter().enumerate().rev().find_map(|(index, call)| {
        let ToolAction::Shell { command, .. } = &call.action else {
            return None;
        };
        let test = shell::test_part(command)?;
        let (ending, output) = match transcript.outcome(call) {
            Some(Outcome::Refused) => return None,
            Some(Outcome::Failed { output }) => (Ending::Failed, output),
            Some(Outcome::Succeeded { output }) if test.decides_status => (Ending::Passed, output),
            Some(Outcome::Succeeded { output }) => (Ending::StatusHidden, output),
            Some(Outcome::InBackground) | None => (Ending::Unknown, String::new()),
        };
        // Of a long script, the part from the tests on says the most.
        let start = if command.len() > LINE_CHARS {
            test.start
        } else {
            0
        };
        Some(TestRun {
            prompt: call.prompt,
            command: excerpt(&command[start..], LINE_CHARS),
            ending,
            output: last_lines(&output),
            edited_since: edited_files(transcript, &calls[index..]).len(),
        })
    })
}

/// As many of the last lines of `output` as fit on one line.
fn last_lines(output: &str) -> String {
    let masked = secrets::mask(output);
    let plain = anstream::adapter::strip_str(&masked).to_string();
    let mut length = 0;
    let mut lines: Vec<_> = plain
        .lines()
        .rev()
        .map(one_line)
        .filter(|line| !line.is_empty())
        .take_while(|line| {
            let is_first = length == 0;
            length += line.len();
            is_first || length <= LINE_CHARS
        })
        .collect();
    lines.reverse();
    excerpt(&lines.join(" / "), LINE_CHARS + LINE_CHARS / 2)
}
