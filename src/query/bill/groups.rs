//! The bill, split by one key.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Bill, BillLine, Payer};
use crate::spec::prices::Usd;
use crate::text::paths;
use crate::tokens::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum GroupBy {
    Session,
    Day,
    Model,
    Project,
    /// Pull request
    Pr,
    /// How the session was started: cli, sdk-cli, claude-desktop and so on
    Entrypoint,
}

/// The lines that share a key.
#[derive(Debug, Default)]
pub(crate) struct CostGroup<'b> {
    /// None for all that has no such key.
    pub key: Option<String>,
    pub requests: usize,
    /// The tokens that those sent.
    pub sent: Tokens,
    pub cost: Usd,
    /// Whether a model with no price has a part in it.
    pub is_partial: bool,
    /// The ids of the sessions that have a part in it.
    pub sessions: BTreeSet<&'b str>,
    pub last: Option<Timestamp>,
}

/// The group of each session, by its id.
pub(crate) type SessionCosts<'b> = BTreeMap<String, CostGroup<'b>>;

impl Bill {
    pub(crate) fn by_session(&self) -> SessionCosts<'_> {
        let groups = self.groups(GroupBy::Session, &TimeZone::UTC).into_iter();
        groups
            .filter_map(|it| Some((it.key.clone()?, it)))
            .collect()
    }

    /// Days come in their order, in `zone`, and all else with the dearest first.
    pub(crate) fn groups(&self, by: GroupBy, zone: &TimeZone) -> Vec<CostGroup<'_>> {
        let mut groups = BTreeMap::<_, CostGroup>::new();
        for (payer, line) in self.lines() {
            let group = groups.entry(by.key(payer, line, zone)).or_default();
            group.requests += usize::from(line.request().is_some());
            group.sent += line.sent();
            group.cost += line.cost;
            group.is_partial |= self.is_unpriced(line);
            group.sessions.insert(&payer.metadata.id);
            group.last = group.last.max(line.at);
        }
        let groups = groups.into_iter();
        let mut groups: Vec<_> = groups.map(|(key, it)| CostGroup { key, ..it }).collect();
        if by != GroupBy::Day {
            groups.sort_by(|one, other| {
                let by_cost = other.cost.total_cmp(&one.cost);
                by_cost.then(other.sent.cmp(&one.sent))
            });
        }
        groups
    }
}

impl GroupBy {
    fn key(self, payer: &Payer, line: &BillLine, zone: &TimeZone) -> Option<String> {
        match self {
            Self::Session => Some(payer.metadata.id.clone()),
            Self::Day => Some(zone.to_datetime(line.at?).date().to_string()),
            Self::Model => Some(line.model.clone()).filter(|name| !name.is_empty()),
            Self::Project => payer.project.as_deref().map(paths::native),
            Self::Pr => Some(payer.pull_request_at(line.at)?.name()),
            Self::Entrypoint => payer.metadata.entrypoint.clone(),
        }
    }
}
