//! `ctxplan sessions` for a person: one row for each session, last active first.

use jiff::Timestamp;

use super::View;
use super::bill::cost_cell;
use super::page::{Column, Page, Row, Tone};
use crate::query::bill::groups::SessionCosts;
use crate::text::{format, one_line};
use crate::transcript::Overview;

/// `view.all` says that the sessions are those of every project. There are `unread` more
/// transcripts, not all of which need hold a conversation.
pub(crate) fn render(
    sessions: &[Overview],
    costs: &SessionCosts,
    unread: usize,
    now: Timestamp,
    view: View,
) -> Page {
    let mut page = Page::new(view.width);
    let (place, origin, hint) = if view.all {
        ("on this machine", "Project,\nbranch", "")
    } else {
        let hint = " --all lists those of every project.";
        ("in this project", "Branch", hint)
    };
    if sessions.is_empty() && unread == 0 {
        page.say(Tone::Strong, &format!("No session {place}.{hint}"));
        return page;
    }
    let count = format::counted(sessions.len(), "session");
    let lead = if unread > 0 { "The latest " } else { "" };
    page.say(Tone::Strong, &format!("{lead}{count} {place}."));
    let columns = [
        ("Id", Column::Figure),
        ("Name", Column::Text),
        (origin, Column::Text),
        ("Window\ntokens", Column::Figure),
        ("Times\ncompacted", Column::Figure),
        ("Cost", Column::Figure),
        ("Age", Column::Figure),
    ];
    let rows = sessions.iter().map(|it| row(it, costs, now, view));
    page.headed_table(&columns, rows);
    page.gap();
    if unread > 0 {
        let more = format!(
            "--limit {} shows the older ones too.",
            sessions.len() + unread
        );
        page.say(Tone::Quiet, &more);
    }
    page.say(Tone::Quiet, "Look at one with `ctxplan --session ID`.");
    page
}

fn row(session: &Overview, costs: &SessionCosts, now: Timestamp, view: View) -> Row {
    let metadata = &session.metadata;
    let mut name = String::new();
    if let Some(parent) = &session.parent {
        name = format!("fork of {}: ", format::short_id(parent));
    }
    name.extend(
        metadata
            .name
            .iter()
            .chain(&session.first_prompt)
            .map(|it| one_line(it)),
    );
    let project = metadata.cwd.as_ref().and_then(|cwd| cwd.file_name());
    let mut origin = Vec::from_iter(
        project
            .filter(|_| view.all)
            .map(|it| it.display().to_string()),
    );
    // A pull request says more than its branch, and the column has room for one.
    match &session.pull_request {
        Some(request) => origin.push(format!("PR #{}", request.number)),
        None => origin.extend(metadata.branch.clone()),
    }
    let cost = costs.get(&metadata.id);
    let age = metadata.last_active.map(|then| now.duration_since(then));
    let cells = vec![
        format::short_id(&metadata.id),
        name,
        origin.join(", "),
        session.tokens.map_or("?".to_owned(), format::figure),
        session.compactions.to_string(),
        cost.map_or(String::new(), |it| cost_cell(it.cost, it.is_partial)),
        // A clock that was ahead can put the last record in the future.
        age.map_or(String::new(), |age| format::duration(age.as_mins().max(0))),
    ];
    (Tone::Plain, cells)
}
