//! The steps inside one turn, each a request with what it added.

use std::cmp::Reverse;

use super::cause;
use crate::query::Header;
use crate::query::timeline::{PromptGrowth, StepGrowth};
use crate::report::View;
use crate::report::compact::quoted;
use crate::report::page::{Column, Page, Row, Tone};
use crate::text::format;

/// The steps that fit on one screen.
const MAX_ROWS: usize = 17;

/// `timeline --steps`
pub(crate) fn render(header: &Header, entry: &PromptGrowth, view: View) -> Page {
    let mut page = Page::new(view.width);
    let max = if view.all { usize::MAX } else { MAX_ROWS };
    page.say(Tone::Strong, &heading(entry, max));
    page.say(Tone::Quiet, &quoted(entry.prompt.shareable(), view.width));
    page.gap();
    table(&mut page, header, entry, max);
    if entry.steps.len() > max {
        page.gap();
        page.say(Tone::Quiet, "--all shows every step.");
    }
    page
}

pub(super) fn heading(entry: &PromptGrowth, max: usize) -> String {
    let steps = format::counted(entry.steps.len(), "step");
    let shown = if entry.steps.len() > max {
        format!(" The {max} largest:")
    } else {
        String::new()
    };
    format!(
        "Prompt {} added {} tokens in {steps}.{shown}",
        entry.prompt.number,
        format::figure(entry.growth)
    )
}

/// The `max` largest steps, in their order.
pub(super) fn table(page: &mut Page, header: &Header, entry: &PromptGrowth, max: usize) {
    let mut steps: Vec<_> = (1..).zip(&entry.steps).collect();
    steps.sort_by_key(|(_, step)| Reverse(step.growth));
    steps.truncate(max);
    steps.sort_by_key(|(number, _)| *number);

    let mut rows = vec![(
        Tone::Quiet,
        ["Step", "Minute", "Growth", "Window", "Mostly"]
            .map(String::from)
            .into(),
    )];
    rows.extend(
        steps
            .into_iter()
            .map(|(number, step)| row(header, entry, number, step)),
    );
    page.table(
        &[[Column::Figure; 4].as_slice(), &[Column::Name]].concat(),
        &rows,
    );
}

fn row(header: &Header, entry: &PromptGrowth, number: usize, step: &StepGrowth) -> Row {
    let minute = step
        .at
        .zip(entry.prompt.at)
        .map(|(at, start)| at.duration_since(start).as_mins().to_string());
    let cells = [
        number.to_string(),
        minute.unwrap_or_default(),
        format::signed(step.growth),
        format::figure(step.tokens),
        step.cause
            .iter()
            .map(|largest| cause(header, &largest.piece))
            .collect(),
    ];
    (Tone::Plain, cells.into())
}
