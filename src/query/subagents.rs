//! The session's subagents: how large each window was, what each returned, and what each cost.

use rayon::prelude::*;

use super::bill;
use crate::session::Session;
use crate::spec::prices::Usd;
use crate::tokens::Tokens;
use crate::transcript::requests::{self, Billed};
use crate::transcript::subagents::{self, AgentRun};
use crate::transcript::{Error, Subagent, Transcript};

/// One run. What only its own transcript shows is None where that is missing.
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

/// Reads their transcripts on every core.
pub(crate) fn run(session: &Session) -> Vec<AgentFigures> {
    let reader = &session.workspace().reader;
    let runs = session
        .transcript()
        .map(|transcript| subagents::runs(&transcript.file, reader))
        .unwrap_or_default();
    // Most sessions have no such file, and so need no threads.
    let billed: Vec<_> = if runs.iter().any(|run| run.path.is_some()) {
        runs.par_iter().map(requests_of).collect()
    } else {
        runs.iter().map(requests_of).collect()
    };
    let figures = runs.into_iter().zip(billed).map(|(run, requests)| {
        let requests = requests
            .inspect_err(|err| reader.add_warning(err.warning()))
            .unwrap_or_default();
        figures(session, run, &requests)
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
    let spec = session.spec();
    let sizes = || requests.iter().map(|request| request.usage.request());
    let costs = requests.iter().map(|request| {
        session.prices().source(&request.model)?;
        Some(bill::total(&bill::lines_of(
            request.clone(),
            session.prices(),
        )))
    });
    AgentFigures {
        agent: run.agent,
        first: sizes().next(),
        peak: sizes().max().or(run.last_size),
        returned: run
            .answers
            .iter()
            .map(|answer| spec.count(answer))
            .reduce(|sum, tokens| sum + tokens),
        cost: costs.sum::<Option<_>>().filter(|_| !requests.is_empty()),
    }
}
