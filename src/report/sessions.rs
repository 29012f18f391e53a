//! `ctxplan sessions` for a person: one row for each session, last active first.

use jiff::Timestamp;

use super::View;
use super::page::{Column, Page, Tone};
use crate::plan::quote::one_line;
use crate::session::history::Overview;
use crate::words;

/// `view.all` says that the sessions are those of every project. The first `most` are shown.
pub fn render(sessions: &[Overview], most: usize, now: Timestamp, view: View) -> Page {
    let mut page = Page::new(view.width);
    let place = if view.all { "on this machine" } else { "in this project" };
    if sessions.is_empty() {
        let hint = if view.all { "" } else { " --all lists those of every project." };
        page.say(Tone::Strong, &format!("No session {place}.{hint}"));
        return page;
    }
    page.say(Tone::Strong, &format!("{} {place}.", words::counted(sessions.len(), "session")));
    page.gap();
    let heading = ["Id", "Name", if view.all { "Project, branch" } else { "Branch" }, "Window", "Compacts", "Age"];
    let rows = sessions.iter().take(most).map(|session| (Tone::Plain, cells(session, now, view)));
    let rows: Vec<_> = [(Tone::Quiet, heading.map(String::from).into())].into_iter().chain(rows).collect();
    page.table(&[Column::Figure, Column::Text, Column::Text, Column::Figure, Column::Figure, Column::Figure], &rows);
    page.gap();
    if sessions.len() > most {
        page.say(Tone::Quiet, &format!("--limit {} shows the older ones too.", sessions.len()));
    }
    page.say(Tone::Quiet, "Look at one with `ctxplan plan --session ID`.");
    page
}

fn cells(session: &Overview, now: Timestamp, view: View) -> Vec<String> {
    let about = &session.about;
    let fork = session.parent.iter().map(|parent| format!("fork of {}: ", words::short_id(parent)));
    let name = about.name.iter().chain(&session.first_prompt).map(|name| one_line(name));
    let project = about.cwd.as_ref().filter(|_| view.all).and_then(|cwd| Some(cwd.file_name()?.display().to_string()));
    let branch =
        session.pull_request.as_ref().map(|request| format!("PR #{}", request.number)).or(about.branch.clone());
    vec![
        words::short_id(&about.id),
        fork.chain(name).collect(),
        project.into_iter().chain(branch).collect::<Vec<_>>().join(", "),
        session.tokens.map_or("?".to_owned(), words::figure),
        session.compactions.to_string(),
        about.last_active.map(|then| words::duration(now.duration_since(then).as_mins().max(0))).unwrap_or_default(),
    ]
}
