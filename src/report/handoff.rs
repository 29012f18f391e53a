//! The hand-off note as Markdown.

use std::iter::once;

use crate::query::handoff::{Commit, HandoffNote, Quote, QuoteSource, TestRun};
use crate::text::format;
use crate::text::markdown::Outline;
use crate::transcript::Channel;

pub(crate) fn render(note: &HandoffNote) -> String {
    let mut open: Vec<_> = note.open.iter().map(quote).collect();
    if note.open_left_out > 0 {
        open.push(format!("- And {} more", note.open_left_out));
    } else if open.is_empty() {
        open.push("No task or prompt is open.".to_owned());
    }
    let sections = [
        ("Asked", asked(note)),
        ("Where it stands", state(note)),
        ("Open", open),
        ("Resume", note.resume.iter().map(|it| code(it)).collect()),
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
    let left_out = note.left_out;
    if left_out > 0 {
        lead += &format!(" {left_out} left out; `ctxplan recall prompt N` shows any of them.");
    }
    once(lead).chain(note.asked.iter().map(quote)).collect()
}

fn state(note: &HandoffNote) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(branch) = &note.branch {
        lines.push(format!("- Branch: {}", code(branch)));
    }
    if !note.files.is_empty() {
        let (files, more) = (codes(&note.files), format::and_more(note.files_left_out));
        lines.push(format!("- Edited, latest first: {files}{more}"));
    }
    if !note.commits.is_empty() {
        lines.push(match note.commits_left_out {
            0 => "- Commits that git reported, oldest first:".to_owned(),
            earlier => format!("- The last commits that git reported, after {earlier} others:"),
        });
    }
    for Commit { hash, subject } in &note.commits {
        lines.push(format!("  - {} {}", code(hash), escape_markdown(subject)));
    }
    if !note.pull_requests.is_empty() {
        lines.push(format!("- Pull requests: {}", codes(&note.pull_requests)));
    }
    lines.extend(note.last_test.as_ref().map(test_run));
    if !note.done.is_empty() {
        let tasks = Vec::from_iter(note.done.iter().map(|task| escape_markdown(&task.text)));
        lines.push(format!("- Last finished tasks: {}", tasks.join("; ")));
    }
    lines.extend(note.last_reply.as_ref().map(quote));
    lines
}

fn test_run(run: &TestRun) -> String {
    let ending = match run.passed {
        Some(true) => "passed",
        Some(false) => "failed",
        None if run.is_status_hidden => "ran, with its exit status hidden by what follows it",
        None => "has no result in the transcript",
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
    if run.files_edited_since > 0 {
        let files = format::counted(run.files_edited_since, "file");
        line += &format!(" {files} edited since.");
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
            let asked = question.as_deref().map(escape_markdown);
            lead + &asked.map_or_else(String::new, |it| format!(", asked \"{it}\""))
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
    // Markdown strips these spaces, which keep a backtick at either end from joining the fence.
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", format::escape_controls(text))
}

fn codes(texts: &[String]) -> String {
    Vec::from_iter(texts.iter().map(|text| code(text))).join(", ")
}

/// A code block that nothing in `text` can close, below the first line of a list's item.
fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    // Markdown ends a line at a lone CR too, and what followed it would lack the indent.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let block = [&*fence].into_iter().chain(lines).chain([&*fence]);
    let block = block.map(|line| format!("\n  {}", format::escape_in_lines(line)));
    block
        .map(|it| it.trim_end_matches(' ').to_owned())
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
