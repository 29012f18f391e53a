//! `ctxplan sessions` for a person: one row for each session, last active first.

use jiff::Timestamp;

use super::View;
use super::bill::cost_cell;
use super::page::{Column, Page, Tone};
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
    let place = if view.all {
        "on this machine"
    } else {
        "in this project"
    };
    if sessions.is_empty() && unread == 0 {
        let hint = if view.all {
            ""
        } else {
            " --all lists those of every project."
        };
        page.say(Tone::Strong, &format!("No session {place}.{hint}"));
        return page;
    }
    let count = format::counted(sessions.len(), "session");
    let lead = if unread > 0 { "The latest " } else { "" };
    page.say(Tone::Strong, &format!("{lead}{count} {place}."));
    page.gap();
    let heading = [
        "Id",
        "Name",
        if view.all {
            "Project, branch"
        } else {
            "Branch"
        },
        "Window",
        "Compacts",
        "Cost",
        "Age",
    ];
    let rows = sessions
        .iter()
        .map(|session| (Tone::Plain, cells(session, costs, now, view)));
    let rows: Vec<_> = [(Tone::Quiet, heading.map(String::from).into())]
        .into_iter()
        .chain(rows)
        .collect();
    page.table(
        &[
            Column::Figure,
            Column::Text,
            Column::Text,
            Column::Figure,
            Column::Figure,
            Column::Figure,
            Column::Figure,
        ],
        &rows,
    );
    page.gap();
    if unread > 0 {
        page.say(
            Tone::Quiet,
            &format!(
                "--limit {} shows the older ones too.",
                sessions.len() + unread
            ),
        );
    }
    page.say(Tone::Quiet, "Look at one with `ctxplan plan --session ID`.");
    page
}

fn cells(session: &Overview, costs: &SessionCosts, now: Timestamp, view: View) -> Vec<String> {
    let metadata = &session.metadata;
    let fork = session
        .parent
        .iter()
        .map(|parent| format!("fork of {}: ", format::short_id(parent)));
    let name = metadata
        .name
        .iter()
        .chain(&session.first_prompt)
        .map(|name| one_line(name));
    let project = metadata
        .cwd
        .as_ref()
        .and_then(|cwd| Some(cwd.file_name()?.display().to_string()));
    let project = if view.all { project } else { None };
    let branch = session
        .pull_request
        .as_ref()
        .map(|request| format!("PR #{}", request.number))
        .or(metadata.branch.clone());
    vec![
        format::short_id(&metadata.id),
        fork.chain(name).collect(),
        project
            .into_iter()
            .chain(branch)
            .collect::<Vec<_>>()
            .join(", "),
        session.tokens.map_or("?".to_owned(), format::figure),
        session.compactions.to_string(),
        costs
            .get(&metadata.id)
            .map_or(String::new(), |it| cost_cell(it.cost, it.is_partial)),
        metadata
            .last_active
            .map(|then| format::duration(now.duration_since(then).as_mins().max(0)))
            .unwrap_or_default(),
    ]
}
