//! Weight that the window need not carry.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::compact::Forecast;
use crate::piece::Cause;
use crate::query::compact::CompactionLoop;
use crate::query::work;
use crate::session::Session;
use crate::spec::Kind;
use crate::spec::transcript::ToolRole;
use crate::tokens::Tokens;
use crate::transcript::{ToolAction, ToolCall};
use crate::window::{Item, grouped};

/// Less than this is not worth a line of the report. An unused server is there in every session, so
/// less counts.
const MIN_TOKENS: Tokens = 1000;
const MIN_SERVER_TOKENS: Tokens = 200;
/// A turn that only looked at this much, in this many calls, was a search.
const SEARCH_TOKENS: Tokens = 15_000;
const SEARCH_CALLS: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct AvoidableTokens {
    pub waste: Waste,
    pub tokens: Tokens,
}

#[derive(Clone, Debug)]
pub(crate) enum Waste {
    /// A compaction leaves so little room that the next one follows at once. Its tokens are those
    /// left.
    Loop(Box<CompactionLoop>),
    /// Its tokens are those of the lines that the window already held.
    Reread {
        path: PathBuf,
        times: usize,
    },
    /// Reads of files that were never changed, and searches, which a subagent would have kept out
    /// of the window.
    Search {
        prompt: usize,
        calls: usize,
    },
    Hook {
        name: String,
        times: usize,
    },
    UnusedServer {
        name: String,
    },
}

/// A loop comes first, and then the largest.
pub(crate) fn find(session: &Session, forecast: &Forecast) -> Vec<AvoidableTokens> {
    let items = &session.window().items;
    let mut found: Vec<_> = rereads(items)
        .chain(hooks(items))
        .filter(|it| it.tokens >= MIN_TOKENS)
        .collect();
    found.extend(searches(items, session.calls()));
    if !session.window().requests.is_empty() {
        found.extend(unused_servers(items, session.calls()));
    }
    found.sort_by_key(|avoidable| Reverse(avoidable.tokens));
    let looping = CompactionLoop::find(session, forecast).map(|found| AvoidableTokens {
        tokens: found.tokens,
        waste: Waste::Loop(Box::new(found)),
    });
    looping.into_iter().chain(found).collect()
}

fn rereads(items: &[Item]) -> impl Iterator<Item = AvoidableTokens> {
    let files = grouped(
        items.iter().filter(|item| item.kind == Kind::File),
        |item| item.path.as_deref(),
    );
    files
        .into_iter()
        .filter(|file| file.items.len() > 1)
        .filter_map(|file| {
            let waste = Waste::Reread {
                path: file.key?.to_owned(),
                times: file.items.len(),
            };
            Some(AvoidableTokens {
                waste,
                tokens: repeated(&file.items),
            })
        })
}

/// Reading another part of a file repeats nothing. Lines are compared without their numbers, which
/// an edit shifts.
fn repeated(reads: &[&Item]) -> Tokens {
    let mut seen = HashSet::new();
    let mut tokens = 0;
    for read in reads {
        let bare = read
            .text()
            .lines()
            .map(|line| line.trim_start().trim_start_matches(char::is_numeric));
        let (again, new): (Vec<_>, Vec<_>) = bare.partition(|line| seen.contains(line));
        let bytes = |lines: &[&str]| {
            lines
                .iter()
                .map(|line| line.len() as Tokens)
                .sum::<Tokens>()
        };
        tokens += read.tokens * bytes(&again) / (bytes(&again) + bytes(&new)).max(1);
        seen.extend(new);
    }
    tokens
}

fn hooks(items: &[Item]) -> impl Iterator<Item = AvoidableTokens> {
    let hooks = grouped(
        items.iter().filter(|item| item.kind == Kind::Hook),
        |item| &item.name,
    )
    .into_iter();
    hooks.map(|hook| AvoidableTokens {
        waste: Waste::Hook {
            name: hook.key.clone(),
            times: hook.items.len(),
        },
        tokens: hook.tokens,
    })
}

fn searches(items: &[Item], calls: &[ToolCall]) -> impl Iterator<Item = AvoidableTokens> {
    let edited: HashSet<&Path> = work::edited_files(calls).into_iter().collect();
    let only_looked = |item: &&Item| match (item.kind, &item.path) {
        (Kind::File, Some(path)) => item.cause != Cause::Restored && !edited.contains(&**path),
        (Kind::ToolResult, _) => ToolRole::of_tool(&item.name) == Some(ToolRole::Search),
        _ => false,
    };
    let turns = grouped(items.iter().filter(only_looked), |item| item.prompt).into_iter();
    let heavy =
        turns.filter(|turn| turn.tokens >= SEARCH_TOKENS && turn.items.len() >= SEARCH_CALLS);
    heavy.map(|turn| AvoidableTokens {
        waste: Waste::Search {
            prompt: turn.key,
            calls: turn.items.len(),
        },
        tokens: turn.tokens,
    })
}

fn unused_servers(items: &[Item], calls: &[ToolCall]) -> impl Iterator<Item = AvoidableTokens> {
    let listed = items
        .iter()
        .filter(|item| matches!(item.kind, Kind::McpListing | Kind::McpTools));
    let mut called = HashSet::new();
    for call in calls {
        if let ToolAction::CallServer { server } = &call.action {
            called.insert(server);
        }
    }
    let idle = grouped(listed, |item| &item.name)
        .into_iter()
        .filter(move |server| !called.contains(server.key));
    idle.filter(|server| server.tokens >= MIN_SERVER_TOKENS)
        .map(|server| AvoidableTokens {
            waste: Waste::UnusedServer {
                name: server.key.clone(),
            },
            tokens: server.tokens,
        })
}
