//! The JSON of `ctxplan audit`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::{SCHEMA, rounded};
use crate::query::audit::owner::OwnerKind;
use crate::query::audit::tally::Share;
use crate::query::audit::unused::UnusedGroup;
use crate::query::audit::{self, advice};
use crate::report;
use crate::spec::Kind;
use crate::text::paths;
use crate::tokens::Tokens;
use crate::window::misses::{CacheMiss, MissCause};

/// The rest are one owner for each category, named `others`.
const MAX_OWNERS: usize = 5000;

/// The output of `ctxplan audit --json`. All dollars are at list prices.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Audit<'a> {
    pub schema: u32,
    pub sessions: usize,
    /// Each response once, whatever records, forks or copies repeat it. Subagents count.
    pub requests: usize,
    pub cost_usd: f64,
    pub usage: Usage,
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
    pub models: Vec<Model<'a>>,
    /// The assumptions behind the figures.
    pub notes: Vec<String>,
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
    /// One of `context`, or `subagents` for all that their own windows held.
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
    pub message: String,
    /// What to type or paste.
    pub command: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Day {
    /// In the local time zone.
    #[schemars(with = "String")]
    pub date: Date,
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
pub(crate) struct Model<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub part: Part,
}

impl<'a> Audit<'a> {
    pub(crate) fn new(audit: &'a audit::Audit) -> Self {
        let tally = &audit.tally;
        let usage = tally.usage;
        let misses = tally.misses.iter().map(|(session, miss)| SessionMiss {
            session,
            miss: Miss::new(miss),
        });
        let thresholds = tally.thresholds().map(|(at, outcome)| Threshold {
            at,
            compactions: outcome.compactions,
            cost_usd: rounded(outcome.cost),
        });
        let projects = tally.projects.iter().map(|(dir, project)| Project {
            path: paths::native(dir),
            sessions: project.sessions.len(),
            part: Part::new(project.share),
        });
        Self {
            schema: SCHEMA,
            sessions: tally.sessions(),
            requests: tally.requests,
            cost_usd: rounded(tally.total.cost),
            usage: Usage {
                input: usage.input,
                cache_write_5m: usage.cache_write_5m,
                cache_write_1h: usage.cache_write_1h,
                cache_read: usage.cache_read,
                output: usage.output,
            },
            owners: owners(audit),
            unused: audit
                .unused
                .groups
                .iter()
                .flat_map(|group| unused(audit, group))
                .collect(),
            unloaded_rules: audit
                .unused
                .rules
                .iter()
                .map(|rule| paths::native(rule))
                .collect(),
            cache_misses: misses.collect(),
            thresholds: thresholds.collect(),
            advice: audit
                .advice
                .iter()
                .map(|advice| Advice::new(advice, audit.is_machine_wide))
                .collect(),
            days: tally
                .days
                .iter()
                .map(|(&date, &cost)| Day {
                    date,
                    cost_usd: rounded(cost),
                })
                .collect(),
            projects: projects.collect(),
            models: tally
                .models
                .iter()
                .map(|(name, share)| Model {
                    name,
                    part: Part::new(*share),
                })
                .collect(),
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

impl Advice {
    fn new(advice: &advice::Suggestion, is_machine_wide: bool) -> Self {
        Self {
            saves_usd: rounded(advice.saves),
            message: report::audit::advice::message(&advice.change),
            command: report::audit::advice::command(&advice.change, is_machine_wide),
        }
    }
}
