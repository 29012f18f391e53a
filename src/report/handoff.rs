//! The hand-off note as Markdown.

use crate::query::{Ending, HandoffNote, Quote, QuoteSource, TestRun};
use crate::text::format;
use crate::text::markdown::Outline;
use crate::transcript::Channel;

pub(crate) fn render(note: &HandoffNote) -> String {
    let mut open: Vec<_> = note.open.iter().map(quote).collect();
    if note.open_left_out > 0 {
        open.push(format!("- And {} more", note.open_left_out));
    }
    if open.is_empty() {
        open.push("No task or prompt is open.".to_owned());
    }
    let sections = [
        ("Asked", asked(note)),
        ("Where it stands", state(note)),
        ("Open", open),
        (
            "Resume",
            note.resume.iter().map(|command| code(command)).collect(),
        ),
    ];
    let mut page = format!("# Hand-off: {}\n", escape_markdown(&note.title));
    for (heading, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        page += &format!("\n## {heading}\n{}\n", lines.join("\n"));
    }
    page
}

fn asked(note: &HandoffNote) -> Vec<String> {
    if note.asked.is_empty() {
        return Vec::new();
    }
    let mut lead = "The user's words, oldest first. Later ones override earlier ones.".to_owned();
    if note.left_out > 0 {
        lead += &format!(
            " {} left out; `ctxplan recall prompt N` shows any of them.",
            note.left_out
        );
    }
    [lead]
        .into_iter()
        .chain(note.asked.iter().map(quote))
        .collect()
}

fn state(note: &HandoffNote) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(branch) = &note.branch {
        lines.push(format!("- Branch: {}", code(branch)));
    }
    if !note.files.is_empty() {
        let files: Vec<_> = note.files.iter().map(|file| code(file)).collect();
        let more = format::and_more(note.files_left_out);
        lines.push(format!(
            "- Edited, latest first: {}{more}",
            files.join(", ")
        ));
    }
    if !note.commits.is_empty() {
        lines.push(match note.commits_left_out {
            0 => "- Commits that git reported, oldest first:".to_owned(),
            earlier => format!("- The last commits that git reported, after {earlier} others:"),
        });
        let commits = note.commits.iter();
        lines.extend(
            commits.map(|it| format!("  - {} {}", code(&it.hash), escape_markdown(&it.subject))),
        );
    }
    if !note.pull_requests.is_empty() {
        let addresses: Vec<_> = note
            .pull_requests
            .iter()
            .map(|address| code(address))
            .collect();
        lines.push(format!("- Pull requests: {}", addresses.join(", ")));
    }
    lines.extend(note.last_test.as_ref().map(test_run));
    if !note.done.is_empty() {
        let tasks: Vec<_> = note
            .done
            .iter()
            .map(|task| escape_markdown(&task.text))
            .collect();
        lines.push(format!("- Last finished tasks: {}", tasks.join("; ")));
    }
    lines.extend(note.last_reply.as_ref().map(quote));
    lines
}

fn test_run(run: &TestRun) -> String {
    let ending = match run.ending {
        Ending::Passed => "passed",
        Ending::Failed => "failed",
        Ending::StatusHidden => "ran, with its exit status hidden by what follows it",
        Ending::Unknown => "has no result in the transcript",
    };
    let is_script = run.command.contains('\n');
    let command = if is_script {
        "the script below".to_owned()
    } else {
        code(&run.command)
    };
    let mut line = format!("- Last test, at prompt {}: {command} {ending}.", run.prompt);
    if !run.output.is_empty() {
        line += &format!(" Its output ends {}.", code(&run.output));
    }
    if run.edited_since > 0 {
        line += &format!(
            " {} edited since.",
            format::counted(run.edited_since, "file")
        );
    }
    if is_script {
        line += &code_block(&run.command);
    }
    line
}

fn quote(quote: &Quote) -> String {
    let source = match &quote.source {
        QuoteSource::Prompt {
            number,
            channel,
            question,
        } => {
            let lead = match channel {
                Channel::Turn => format!("Prompt {number}"),
                Channel::Client => format!("Prompt {number}, written by Claude Code"),
                Channel::MidTurn | Channel::Answer { .. } => format!("During {number}"),
                Channel::Refusal => format!("During {number}, refusing a tool call"),
            };
            let asked = question
                .iter()
                .map(|it| format!(", asked \"{}\"", escape_markdown(it)));
            lead + &String::from_iter(asked)
        }
        QuoteSource::Reply(number) => format!("Claude's last reply, to prompt {number}"),
        QuoteSource::Background => "In the background, with no end logged".to_owned(),
        QuoteSource::TaskList => "Task".to_owned(),
    };
    // On one line, a comment in a script would take in the command after it.
    if quote.text.contains(['\n', '\r']) {
        format!("- {source}:{}", code_block(&quote.text))
    } else {
        format!("- {source}: {}", escape_markdown(&quote.text))
    }
}

/// A code span that nothing in `text` can close.
fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", format::escape_controls(text))
}

/// The same as a block, below the first line of a list's item.
fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let block = [&*fence].into_iter().chain(lines).chain([&*fence]);
    block
        .map(|line| {
            format!("\n  {}", format::escape_in_lines(line))
                .trim_end_matches(' ')
                .to_owned()
        })
        .collect()
}

/// More backticks than `text` has in a row, and at least `min`.
fn fence(text: &str, min: usize) -> String {
    let runs = text.split(|ch| ch != '`').map(str::len);
    "`".repeat(runs.max().map_or(min, |longest| min.max(longest + 1)))
}

/// Text in which no tag, link or image takes effect. Code spans are inert already, and a backslash
/// would show in them.
fn escape_markdown(text: &str) -> String {
    // After a word, the text parses as it will in its line, and not as a block of its own.
    let line = format!("a {}", format::sanitize(text));
    let mut safe = String::new();
    let mut done = 2;
    for span in Outline::parse(&line, 0).code_spans() {
        safe += &(escape_prose(&line[done..span.start]) + &line[span.clone()]);
        done = span.end;
    }
    safe + &escape_prose(&line[done..])
}

fn escape_prose(prose: &str) -> String {
    prose
        .replace('\\', r"\\")
        .replace('<', r"\<")
        .replace("](", r"]\(")
        .replace('`', r"\`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_quotation_stays_text() {
        assert_eq!(
            escape_markdown("use `Vec<T>`, not <img> ![a](b) `"),
            r"use `Vec<T>`, not \<img> ![a]\(b) \`"
        );
        assert_eq!(code("a`b"), "`` a`b ``");
    }
}
