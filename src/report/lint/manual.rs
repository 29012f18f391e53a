//! Each lint's own text, for `--explain`.

use crate::lint::Lint;
use crate::report::View;
use crate::report::page::{Page, Tone};

pub(crate) fn explain(lint: &Lint, view: View) -> Page {
    let mut page = Page::new(view.width);
    let title = format!("{} ({}): {}", lint.name, lint.severity, lint.summary);
    page.say(Tone::Strong, &title);
    for paragraph in lint.explanation.split("\n\n") {
        page.gap();
        page.say(Tone::Plain, paragraph);
    }
    page
}
