//! What `recall` found, in the briefing's form, which a person and a model both read.

use crate::briefing::{block, sources};
use crate::query::recall::Recall;
use crate::text::format;

pub(crate) fn render(recall: &Recall) -> String {
    let (page, pages) = (recall.page, recall.pages);
    if recall.matches == 0 {
        return "Nothing in the session matches. Try other words, a name or a path.\n".to_owned();
    }
    let found = format::counted(recall.matches, "passage");
    if recall.passages.is_empty() {
        return format!("{found} found, and page {pages} is the last.\n");
    }
    let mut text = format!("{found} found, best first. Each shows how things stood then.\n");
    for passage in &recall.passages {
        let ago = sources::ago(passage.age);
        let label = format!("{}; prompt {}, {ago}", passage.source, passage.prompt);
        text += &format!("\n{}", block(&label, &passage.text));
    }
    if page < pages {
        let next = page + 1;
        text += &format!("\nPage {page} of {pages}. Ask for page {next} to see more.\n");
    }
    format::escape_in_lines(&text)
}
