//! How full the window is, which budgets it breaks, and what was pushed out of it.

use std::collections::BTreeMap;

use super::Header;
use crate::config;
use crate::config::{BadConfig, Budgeted};
use crate::piece::Cause;
use crate::session::{Note, Session};
use crate::spec::Kind;
use crate::tokens::Tokens;
use crate::window::{Budget, Window};
use crate::workspace::{Limits, Reason, Rejection, Workspace};

#[derive(Clone, Debug)]
pub(crate) struct Context<'s> {
    pub header: Header<'s>,
    pub window: &'s Window,
    pub fill: Fill,
    pub budgets: Vec<Budget>,
}

/// How near a window is to its end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fill {
    pub tokens: Tokens,
    pub limits: Limits,
    /// The prompts until the next auto-compaction, once the session shows a pace.
    pub prompts_left: Option<usize>,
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
}

impl Fill {
    pub(crate) fn new(session: &Session) -> Self {
        let window = session.window();
        let limits = session.workspace().limits;
        Self {
            tokens: window.tokens(),
            limits,
            prompts_left: window.prompts_to_fill(limits.ceiling() - window.tokens()),
        }
    }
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
