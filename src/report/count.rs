//! `ctxplan count` for a person.

use super::json::Count;
use super::page::{Page, Tone};
use crate::text::format;

/// One line for each file, and the total if there are several.
pub(crate) fn render(count: &Count) -> Page {
    // This is no table, as that would cut a path, and each must be fit to copy.
    let mut page = Page::new(usize::MAX);
    let width = format::figure(count.tokens).len();
    let line = |tokens, name: &str| format!("{:>width$} tokens  {name}", format::figure(tokens));
    for file in &count.files {
        page.unbroken(Tone::Plain, &line(file.tokens, &file.path));
    }
    if count.files.len() != 1 {
        let files = format::counted(count.files.len(), "file");
        let all = format!("in {files}, for {}", count.model);
        page.unbroken(Tone::Strong, &line(count.tokens, &all));
    }
    page
}
