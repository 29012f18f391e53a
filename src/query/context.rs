//! How full the window is, which budgets it breaks, and what was pushed out of it.

use std::collections::{BTreeMap, BTreeSet};

use super::Header;
use super::subagents::{self, AgentFigures};
use crate::config;
use crate::config::{BadConfig, Budgeted};
use crate::piece::Cause;
use crate::session::{Note, Session};
use crate::spec::Kind;
use crate::tokens::Tokens;
use crate::window::pace::StepsLeft;
use crate::window::{Budget, Item, Window};
use crate::workspace::{Limits, Reason, Rejection, Workspace, plugins};

#[derive(Clone, Debug)]
pub(crate) struct Context<'s> {
    pub header: Header<'s>,
    pub window: &'s Window,
    pub fill: Fill,
    pub budgets: Vec<Budget>,
    pub agents: Vec<AgentFigures>,
    /// The plugins that have entries in a listing.
    plugins: BTreeSet<&'s str>,
}

/// How near a window is to its end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fill {
    pub tokens: Tokens,
    pub limits: Limits,
    /// The prompts until the next auto-compaction, once the session shows a pace.
    pub prompts_left: Option<usize>,
    /// The same in steps, if the last turn is a long one.
    pub steps_left: Option<StepsLeft>,
}

pub(crate) fn run(session: &Session) -> Result<Context<'_>, BadConfig> {
    let budgets = config::load_budgets(&session.workspace().reader, &session.local_root())?;
    let mut header = Header::new(session);
    if session.has_disk() {
        header.notes.extend(displaced(session.workspace()));
    }
    header.notes.extend(names_only(session.window()));
    Ok(Context {
        header,
        window: session.window(),
        fill: Fill::new(session),
        agents: subagents::run(session),
        plugins: plugins_in(session),
        budgets: Budget::all(session.window(), &budgets),
    })
}

impl Context<'_> {
    /// The budget for something, if the window is over it.
    pub(crate) fn broken_budget(&self, budgeted: Budgeted) -> Option<Budget> {
        self.budgets
            .iter()
            .copied()
            .find(|budget| budget.budgeted == budgeted && budget.is_over())
    }

    /// The plugin that an entry of a listing is from.
    pub(crate) fn plugin_of(&self, item: &Item) -> Option<&str> {
        self.plugins.get(namespace(item)?).copied()
    }
}

impl Fill {
    pub(crate) fn new(session: &Session) -> Self {
        let window = session.window();
        let limits = session.workspace().limits;
        let room = limits.ceiling() - window.tokens();
        Self {
            tokens: window.tokens(),
            limits,
            prompts_left: window.prompts_to_fill(room),
            steps_left: window.steps_to_fill(room),
        }
    }
}

fn plugins_in(session: &Session) -> BTreeSet<&str> {
    let mut names: BTreeSet<_> = session
        .window()
        .items
        .iter()
        .filter_map(namespace)
        .collect();
    names.retain(|name| plugins::owns_namespace(session.workspace(), name));
    names
}

/// `acme` for the entry of `acme:deploy`.
fn namespace(item: &Item) -> Option<&str> {
    let (start, _) = item.name.split_once(':')?;
    matches!(item.kind, Kind::SkillEntry | Kind::AgentEntry).then_some(start)
}

/// The nearest AGENTS.md that a CLAUDE.md keeps out, unless its text loads in another way.
fn displaced(workspace: &Workspace) -> Option<Note> {
    let start = workspace.at_start();
    start
        .rejected
        .iter()
        .rev()
        .find_map(|Rejection { path, reason, .. }| {
            let Reason::Shadowed { by } = reason else {
                return None;
            };
            let document = workspace.document(&workspace.reader.canonicalize(path)?)?;
            let is_missed = start
                .files
                .iter()
                .all(|file| !file.text().contains(document.text.trim()));
            is_missed.then(|| Note::Displaced {
                path: path.clone(),
                by: by.clone(),
            })
        })
}

/// The user's skills whose latest entry is `- name` alone.
fn names_only(window: &Window) -> Option<Note> {
    let entries = window
        .items
        .iter()
        .filter(|item| item.kind == Kind::SkillEntry && item.cause != Cause::BuiltIn);
    let latest: BTreeMap<_, _> = entries.map(|entry| (&entry.name, entry.text())).collect();
    let bare = latest
        .into_iter()
        .filter(|(name, line)| line.trim_end().strip_prefix("- ") == Some(name));
    let names: Vec<_> = bare.map(|(name, _)| name.clone()).collect();
    (!names.is_empty()).then_some(Note::NamesOnly(names))
}
