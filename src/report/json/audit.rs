//! The JSON of `ctxplan audit`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use super::{SCHEMA, rounded};
use crate::query::audit;
use crate::query::audit::tally::{OwnerKind, Share};
use crate::query::audit::unused::UnusedGroup;
use crate::query::bill::groups::{CostGroup, GroupBy};
use crate::report;
use crate::report::audit::advice::AdviceText;
use crate::spec::Kind;
use crate::text::paths;
use crate::tokens::Tokens;
use crate::window::misses::{CacheMiss, MissCause};

/// The rest are one owner for each category, named `others`.
const MAX_OWNERS: usize = 5000;

/// The output of `ctxplan audit --json`. Dollars are at list prices, or at those of `prices`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Audit<'a> {
    pub schema: u32,
    pub sessions: usize,
    /// Each response once, whatever records, forks or copies repeat it. Subagents count.
    pub requests: usize,
    pub cost_usd: f64,
    /// The tokens of those requests. An advisor's are not among them.
    pub usage: Usage,
    /// What Claude Code itself logged. Null if no session did.
    pub client_total: Option<LoggedTotal>,
    /// How many subagents ran whose transcripts are not at hand.
    pub missing_subagents: usize,
    /// Only with `--by`. They add up to `cost_usd`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<BillGroup>>,
    /// The costliest first. They add up to the input of `usage`, and to `cost_usd`.
    pub owners: Vec<Owner<'a>>,
    /// Listed in the period, and never called by the model, the user or a subagent.
    pub unused: Vec<Unused<'a>>,
    /// The path rules that never loaded.
    pub unloaded_rules: Vec<String>,
    pub cache_misses: Vec<SessionMiss<'a>>,
    /// The same sessions, replayed with auto-compaction at each size.
    pub thresholds: Vec<Threshold>,
    /// The largest saving first. The savings add up.
    pub advice: Vec<Advice>,
    pub days: Vec<Day>,
    pub projects: Vec<Project>,
    pub models: Vec<Model>,
    /// The assumptions behind the figures.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LoggedTotal {
    /// The sessions that logged one.
    pub sessions: usize,
    /// At the client's own prices.
    pub cost_usd: f64,
    /// The part of it that left no usage, such as summaries and searches. The bill has it too.
    pub without_usage_usd: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct BillGroup {
    /// A session's id, a local date, a model's name, a project's folder, a pull request such as
    /// `dev/shop#45`, or an entrypoint. Null for all that has none.
    pub key: Option<String>,
    pub sessions: usize,
    pub requests: usize,
    pub cost_usd: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Usage {
    pub input: Tokens,
    pub cache_write_5m: Tokens,
    pub cache_write_1h: Tokens,
    pub cache_read: Tokens,
    pub output: Tokens,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Part {
    /// Its tokens, summed over the requests that held them.
    pub carried: Tokens,
    /// What it cost to write, to read and, for the model's own words, to produce.
    pub cost_usd: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Owner<'a> {
    /// One of `context`; `subagents` for all that their own windows held; `advisor`; or `unlogged`
    /// for the requests that left no usage.
    pub category: String,
    pub kind: OwnerKind,
    pub name: &'a str,
    pub plugin: Option<&'a str>,
    #[serde(flatten)]
    pub part: Part,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Unused<'a> {
    pub kind: UnusedKind,
    pub name: &'a str,
    pub plugin: Option<&'a str>,
    #[serde(flatten)]
    pub part: Part,
    /// What turns it off. Null if it is off already, or nothing turns off just this.
    pub command: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum UnusedKind {
    Skill,
    Agent,
    McpServer,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct SessionMiss<'a> {
    pub session: &'a str,
    #[serde(flatten)]
    pub miss: Miss,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Miss {
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub prompt: usize,
    /// The part of the request before that was not read from the cache.
    pub tokens: Tokens,
    pub cause: MissCause,
    /// The price above a read. Null for a model with no price.
    pub cost_usd: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Threshold {
    pub at: Tokens,
    /// Beyond the real ones, which stay where they were.
    pub compactions: usize,
    pub cost_usd: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Advice {
    pub saves_usd: f64,
    #[serde(flatten)]
    pub text: AdviceText,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Day {
    /// In the local time zone.
    pub date: String,
    pub cost_usd: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Project {
    pub path: String,
    pub sessions: usize,
    #[serde(flatten)]
    pub part: Part,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Model {
    pub name: String,
    #[serde(flatten)]
    pub part: Part,
}

impl<'a> Audit<'a> {
    pub(crate) fn new(audit: &'a audit::Audit, by: Option<GroupBy>, zone: &TimeZone) -> Self {
        let audit::Audit { bill, tally, .. } = audit;
        let usage = bill.usage();
        let misses = tally.misses.iter().map(|(session, miss)| SessionMiss {
            session,
            miss: Miss::new(miss),
        });
        let thresholds = tally.thresholds().map(|(at, outcome)| Threshold {
            at,
            compactions: outcome.compactions,
            cost_usd: rounded(outcome.cost),
        });
        let keyed = |by| {
            let mut groups = bill.groups(by, zone);
            groups.sort_by(|one, other| one.key.cmp(&other.key));
            groups
                .into_iter()
                .filter_map(|it| Some((it.key.clone()?, it)))
        };
        let projects = keyed(GroupBy::Project).map(|(path, group)| Project {
            path,
            sessions: group.sessions.len(),
            part: Part::new(Share::of_group(&group)),
        });
        let days = keyed(GroupBy::Day).map(|(date, group)| Day {
            date,
            cost_usd: rounded(group.cost),
        });
        let models = keyed(GroupBy::Model).map(|(name, group)| Model {
            name,
            part: Part::new(Share::of_group(&group)),
        });
        let advice = audit.advice.iter().map(|advice| Advice {
            saves_usd: rounded(advice.saves),
            text: AdviceText::new(advice, audit.is_machine_wide),
        });
        let unused = audit.unused.groups.iter().flat_map(|it| unused(audit, it));
        let rules = audit.unused.rules.iter().map(|rule| paths::native(rule));
        let logged = &bill.logged;
        Self {
            schema: SCHEMA,
            sessions: bill.active_sessions().count(),
            requests: bill.requests().count(),
            cost_usd: rounded(bill.cost),
            client_total: (!logged.sessions.is_empty()).then(|| LoggedTotal {
                sessions: logged.sessions.len(),
                cost_usd: rounded(logged.cost),
                without_usage_usd: rounded(logged.without_usage),
            }),
            missing_subagents: bill.missing_subagents,
            groups: by.map(|by| bill.groups(by, zone).iter().map(BillGroup::new).collect()),
            usage: Usage {
                input: usage.input,
                cache_write_5m: usage.cache_write_5m,
                cache_write_1h: usage.cache_write_1h,
                cache_read: usage.cache_read,
                output: usage.output,
            },
            owners: owners(audit),
            unused: unused.collect(),
            unloaded_rules: rules.collect(),
            cache_misses: misses.collect(),
            thresholds: thresholds.collect(),
            advice: advice.collect(),
            days: days.collect(),
            projects: projects.collect(),
            models: models.collect(),
            notes: report::audit::notes(audit),
        }
    }
}

fn owners(audit: &audit::Audit) -> Vec<Owner<'_>> {
    let mut all: Vec<_> = audit
        .tally
        .owners
        .iter()
        .map(|(owner, owned)| (owner, owned.share))
        .collect();
    all.retain(|(_, share)| share.tokens() != 0 || rounded(share.cost) != 0.0);
    all.sort_by(|(one, own), (other, others)| own.rank(*others).then(one.cmp(other)));
    let mut rest = BTreeMap::<_, Share>::new();
    for (owner, share) in all.split_off(all.len().min(MAX_OWNERS)) {
        *rest.entry(owner.section).or_default() += share;
    }
    let named = all.into_iter().map(|(owner, share)| Owner {
        category: owner.section.to_string(),
        kind: owner.kind,
        name: &owner.name,
        plugin: audit.unused.plugin_of_owner(owner),
        part: Part::new(share),
    });
    let others = rest.into_iter().map(|(section, share)| Owner {
        category: section.to_string(),
        kind: OwnerKind::Other,
        name: "others",
        plugin: None,
        part: Part::new(share),
    });
    named.chain(others).collect()
}

fn unused<'a>(audit: &'a audit::Audit, group: &'a UnusedGroup) -> impl Iterator<Item = Unused<'a>> {
    group.entries.iter().map(|own @ (entry, listing)| {
        let alone = UnusedGroup {
            source: group.source.clone(),
            switch: group.switch.clone(),
            entries: vec![own.clone()],
        };
        Unused {
            kind: match entry.0 {
                Kind::SkillEntry => UnusedKind::Skill,
                Kind::AgentEntry => UnusedKind::Agent,
                _ => UnusedKind::McpServer,
            },
            name: &entry.1,
            plugin: audit.unused.plugin_of(entry),
            part: Part::new(listing.share),
            command: report::audit::advice::switch(&alone, audit.is_machine_wide),
        }
    })
}

impl BillGroup {
    fn new(group: &CostGroup) -> Self {
        Self {
            key: group.key.clone(),
            sessions: group.sessions.len(),
            requests: group.requests,
            cost_usd: rounded(group.cost),
        }
    }
}

impl Part {
    fn new(share: Share) -> Self {
        Self {
            carried: share.tokens(),
            cost_usd: rounded(share.cost),
        }
    }
}

impl Miss {
    pub(super) fn new(miss: &CacheMiss) -> Self {
        Self {
            at: miss.at,
            prompt: miss.prompt,
            tokens: miss.tokens,
            cause: miss.cause,
            cost_usd: miss.cost.map(rounded),
        }
    }
}
