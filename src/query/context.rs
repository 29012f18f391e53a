//! How full the window is, which budgets it breaks, what was pushed out of it, and what its
//! subagents took.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Header, bill};
use crate::config::{self, BadConfig, Budgeted};
use crate::piece::Cause;
use crate::session::{Note, Session};
use crate::spec::Kind;
use crate::spec::prices::Usd;
use crate::tokens::Tokens;
use crate::transcript::requests::{self, Billed};
use crate::transcript::subagents::{self, AgentRun};
use crate::transcript::{Error, Subagent, Transcript};
use crate::window::turns::StepsLeft;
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

/// One run of a subagent. What only its own transcript shows is None where that is missing.
#[derive(Clone, Debug)]
pub(crate) struct AgentFigures {
    pub agent: Subagent,
    /// Its first request.
    pub first: Option<Tokens>,
    /// Its largest request, or else its last size as the session was told.
    pub peak: Option<Tokens>,
    /// What its answers added to the window of whoever started it. None while it has given the
    /// session none.
    pub returned: Option<Tokens>,
    /// None also for a model with no price.
    pub cost: Option<Usd>,
}

pub(crate) fn run(session: &Session) -> Result<Context<'_>, BadConfig> {
    let (workspace, window) = (session.workspace(), session.window());
    let budgets = config::load_budgets(&workspace.reader, &session.local_root())?;
    let mut header = Header::new(session);
    // A transcript doesn't show the files that were not loaded.
    if session.has_disk() {
        header.notes.extend(displaced(workspace));
    }
    header.notes.extend(names_only(window));
    // A folder of commands makes a namespace too.
    let mut plugins: BTreeSet<_> = window.items.iter().filter_map(namespace).collect();
    plugins.retain(|name| plugins::owns_namespace(workspace, name));
    Ok(Context {
        header,
        window,
        fill: Fill::new(session),
        agents: agents(session),
        plugins,
        budgets: Budget::all(window, &budgets),
    })
}

impl Context<'_> {
    /// The budget for something, if the window is over it.
    pub(crate) fn broken_budget(&self, budgeted: Budgeted) -> Option<&Budget> {
        let mut broken = self.budgets.iter().filter(|budget| budget.is_over());
        broken.find(|budget| budget.budgeted == budgeted)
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

/// `acme` for the entry of `acme:deploy`.
fn namespace(item: &Item) -> Option<&str> {
    let (start, _) = item.name.split_once(':')?;
    matches!(item.kind, Kind::SkillEntry | Kind::AgentEntry).then_some(start)
}

/// The nearest AGENTS.md that a CLAUDE.md keeps out, unless its text loads in another way.
fn displaced(workspace: &Workspace) -> Option<Note> {
    let start = workspace.at_start();
    let mut nearest_first = start.rejected.iter().rev();
    nearest_first.find_map(|Rejection { path, reason, .. }| {
        let Reason::Shadowed { by } = reason else {
            return None;
        };
        let document = workspace.document(&workspace.reader.canonicalize(path)?)?;
        // A CLAUDE.md that imports the file, links to it or copies it hides nothing.
        let text = document.text.trim();
        let is_loaded = start.files.iter().any(|file| file.text().contains(text));
        let (path, by) = (path.clone(), by.clone());
        (!is_loaded).then_some(Note::Displaced { path, by })
    })
}

/// The user's skills whose latest entry is `- name` alone.
fn names_only(window: &Window) -> Option<Note> {
    let entries = window.items.iter().filter(|it| it.kind == Kind::SkillEntry);
    // The user can do nothing about the descriptions of the bundled skills.
    let own = entries.filter(|entry| entry.cause != Cause::BuiltIn);
    let mut latest: BTreeMap<_, _> = own.map(|entry| (&entry.name, entry.text())).collect();
    latest.retain(|name, line| line.trim_end().strip_prefix("- ") == Some(name));
    (!latest.is_empty()).then(|| Note::NamesOnly(latest.into_keys().cloned().collect()))
}

fn agents(session: &Session) -> Vec<AgentFigures> {
    let reader = &session.workspace().reader;
    let Some(transcript) = session.transcript() else {
        return Vec::new();
    };
    let runs = subagents::runs(&transcript.file, reader);
    let billed: Vec<_> = runs.par_iter().map(requests_of).collect();
    let figures = runs.into_iter().zip(billed).map(|(run, requests)| {
        // A damaged transcript costs only its own figures.
        let requests = requests.inspect_err(|err| reader.add_warning(err.warning()));
        figures(session, run, &requests.unwrap_or_default())
    });
    figures.collect()
}

fn requests_of(run: &AgentRun) -> Result<Vec<Billed>, Error> {
    match &run.path {
        Some(path) => Ok(requests::all(&Transcript::open(path)?)),
        None => Ok(Vec::new()),
    }
}

fn figures(session: &Session, run: AgentRun, requests: &[Billed]) -> AgentFigures {
    let prices = session.prices();
    let mut sizes = requests.iter().map(|request| request.usage.request());
    let answers = run.answers.iter().map(|it| session.spec().count(it));
    let costs = requests.iter().map(|request| {
        prices.source(&request.model)?;
        Some(bill::total(&bill::lines_of(request.clone(), prices)))
    });
    AgentFigures {
        peak: sizes.clone().max().or(run.last_size),
        first: sizes.next(),
        returned: answers.reduce(|sum, tokens| sum + tokens),
        // One request with no price makes the sum unknown, and no request is no proof of $0.
        cost: costs.sum::<Option<_>>().filter(|_| !requests.is_empty()),
        agent: run.agent,
    }
}
