//! The hand-off note as Markdown.

use crate::plan::handoff::{File, Note, Quote, Source};
use crate::words;

pub fn render(note: &Note) -> String {
    let quotes = |quotes: &[Quote]| quotes.iter().map(quote).collect::<Vec<_>>();
    let mut instructions = quotes(&note.instructions);
    if note.instructions_left_out > 0 {
        let more = note.instructions_left_out;
        instructions.push(format!("- and {more} earlier, which `ctxplan compact --all` lists"));
    }
    let sections = [
        ("Goal", quotes(&note.goal)),
        ("Done", quotes(&note.done)),
        ("Decisions", quotes(&note.decisions)),
        ("Standing instructions", instructions),
        ("Files in play", note.files.iter().map(file).collect()),
        ("Next", quotes(&note.next)),
        ("Resume", note.resume.iter().map(|command| code(command)).collect()),
    ];
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    let title = format!("# Hand-off: {}\n", inert(&note.title));
    sections.fold(title, |page, (heading, lines)| page + &format!("\n## {heading}\n{}\n", lines.join("\n")))
}

fn quote(quote: &Quote) -> String {
    let source = match quote.source {
        Source::Prompt(number) => format!("Prompt {number}"),
        Source::Reply(number) => format!("Reply {number}"),
        Source::TaskList => "Task".to_owned(),
    };
    format!("- {source}: {}", inert(&quote.text))
}

fn file(file: &File) -> String {
    format!("- {} ({})", code(&file.path), if file.is_edited { "edited" } else { "read" })
}

/// A code span that nothing in `text` can close.
fn code(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", words::plain(text))
}

/// Text in which no tag, link or image takes effect. Code spans are inert already, and a backslash would show in them.
fn inert(text: &str) -> String {
    let escaped =
        |prose: &str| prose.replace('\\', r"\\").replace('<', r"\<").replace("](", r"]\(").replace('`', r"\`");
    // After a word, the text parses as it will in its line, and not as a block of its own.
    let line = format!("a {}", words::plain(text));
    let (mut safe, mut done) = (String::new(), 2);
    for (event, span) in pulldown_cmark::Parser::new(&line).into_offset_iter() {
        if matches!(event, pulldown_cmark::Event::Code(_)) {
            safe += &(escaped(&line[done..span.start]) + &line[span.clone()]);
            done = span.end;
        }
    }
    safe + &escaped(&line[done..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_quotation_stays_text() {
        assert_eq!(inert("use `Vec<T>`, not <img> ![a](b) `"), r"use `Vec<T>`, not \<img> ![a]\(b) \`");
        assert_eq!(code("a`b"), "`` a`b ``");
    }
}
