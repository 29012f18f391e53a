//! The hand-off note as Markdown.

use crate::query::{Ending, HandoffNote, Quote, QuoteSource, TestRun};
use crate::text::format;
use crate::text::markdown::Outline;
use crate::transcript::Channel;

pub(crate) fn render(note: &HandoffNote) -> String {
    let mut open: Vec<_> = note.open.iter().map(quote).collect();
    if let Some(last) = open.last_mut()
        && note.open_left_out > 0
    {
        *last += &format!(" (and {} more)", note.open_left_out);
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
    let mut lead =
        "The user's words, already dealt with. Later ones override earlier ones.".to_owned();
    if note.left_out > 0 {
        lead += &format!(
            " {} left out; `ctxplan timeline --all` lists every prompt.",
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
    let mut line = format!(
        "- Last test, at prompt {}: {} {ending}.",
        run.prompt,
        code(&run.command)
    );
    if !run.output.is_empty() {
        line += &format!(" Its output ends {}.", code(&run.output));
    }
    if run.edited_since > 0 {
        line += &format!(
            " {} edited since.",
            format::counted(run.edited_since, "file")
        );
    }
    line
}

fn quote(quote: &Quote) -> String {
    let source = match &quote.source {
        QuoteSource::Prompt(number, Channel::Turn) => format!("Prompt {number}"),
        QuoteSource::Prompt(number, Channel::Client) => {
            format!("Prompt {number}, written by Claude Code")
        }
        QuoteSource::Prompt(number, Channel::MidTurn) => format!("During {number}"),
        QuoteSource::Prompt(number, Channel::Refusal) => {
            format!("During {number}, refusing a tool call")
        }
        QuoteSource::Prompt(number, Channel::Answer { question }) => {
            format!("During {number}, asked \"{}\"", escape_markdown(question))
        }
        QuoteSource::Reply(number) => format!("Claude's last reply, to prompt {number}"),
        QuoteSource::Background => "Left running".to_owned(),
        QuoteSource::TaskList => "Task".to_owned(),
    };
    format!("- {source}: {}", escape_markdown(&quote.text))
}

/// A code span that nothing in `text` can close.
fn code(text: &str) -> String {
    let longest_run = text
        .split(|ch| ch != '`')
        .map(str::len)
        .max()
        .unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", format::escape_controls(text))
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
