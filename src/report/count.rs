//! `ctxplan count` for a person.

use super::page::{Page, Tone};
use super::{View, json};
use crate::text::format;

/// One line for each file, and the total if there are several. No path is cut, so that each can be
/// copied.
pub(crate) fn render(count: &json::Count, view: View) -> Page {
    let mut page = Page::new(view.width);
    let total = format::figure(count.tokens);
    let line = |tokens: &str, name: &str| format!("{tokens:>width$}  {name}", width = total.len());
    for file in &count.files {
        page.unbroken(Tone::Plain, &line(&format::figure(file.tokens), &file.path));
    }
    if count.files.len() != 1 {
        let files = format::counted(count.files.len(), "file");
        page.unbroken(
            Tone::Strong,
            &line(&total, &format!("in {files}, for {}", count.model)),
        );
    }
    page
}
