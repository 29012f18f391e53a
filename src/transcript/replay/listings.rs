//! Splits the listings of skills, agents, tools and servers into one piece for each owner.

use std::collections::{BTreeMap, HashSet};

use super::attachment::Attachment;
use super::state::Replay;
use crate::piece::{Cause, Piece};
use crate::spec::transcript::{TRANSCRIPT, server_name};
use crate::spec::{Fate, Kind};
use crate::text::json;
use crate::tokens::Tokens;
use crate::transcript::event::{Event, Step};
use crate::transcript::tool_call::server_of;

/// The skills on disk come first, so all from the first bundled one on is the client's own.
pub(crate) fn skills(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    if attachment.fields["isInitial"] == true {
        note_unlogged_restart(replay);
    }
    let names: HashSet<_> = attachment.list("names").iter().map(json::text).collect();
    let caps = &replay.spec.loading.listing;
    let opens_bundled = |name: &str| {
        caps.bundled
            .iter()
            .take(caps.leading_bundled)
            .any(|(bundled, _)| bundled == name)
    };
    let mut pieces: Vec<Piece> = Vec::new();
    let mut cause = Cause::Startup;
    for line in attachment.text("content").split_inclusive('\n') {
        let name = line
            .strip_prefix("- ")
            .and_then(|entry| entry.split_whitespace().next());
        let name = name
            .map(|name| name.trim_end_matches(':'))
            .filter(|name| names.is_empty() || names.contains(name));
        // A description may run over several lines, some of which look like entries.
        if let (None, Some(entry)) = (name, pieces.last_mut()) {
            entry.text.get_or_insert_default().push_str(line);
            continue;
        }
        if replay.spec.version < TRANSCRIPT.bundled_last_since {
            let is_bundled = name.is_some_and(|name| TRANSCRIPT.early_bundled_skills.has(name));
            cause = if is_bundled {
                Cause::BuiltIn
            } else {
                Cause::Startup
            };
        } else if name.is_some_and(opens_bundled) {
            cause = Cause::BuiltIn;
        }
        pieces.push(
            Piece::new(Kind::SkillEntry, name.unwrap_or("skills"), cause.clone()).with_text(line),
        );
    }
    finish(
        replay,
        attachment,
        pieces,
        TRANSCRIPT.listing_wrappers.skills,
    )
}

pub(crate) fn agents(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let pieces = attachment
        .list("addedTypes")
        .iter()
        .zip(attachment.list("addedLines"))
        .map(|(name, line)| {
            let is_built_in = match attachment.fields["builtInTypes"].as_array() {
                Some(own) => own.contains(name),
                None => TRANSCRIPT.built_in_agents.has(json::text(name)),
            };
            let cause = if is_built_in {
                Cause::BuiltIn
            } else {
                Cause::Conversation
            };
            Piece::new(Kind::AgentEntry, json::text(name), cause)
                .with_text(format!("{}\n", json::text(line)))
        });
    finish(
        replay,
        attachment,
        pieces.collect(),
        TRANSCRIPT.listing_wrappers.agents,
    )
}

pub(crate) fn tool_names(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let mut by_server = BTreeMap::<_, String>::new();
    for line in attachment.list("addedLines").iter().map(json::text) {
        by_server
            .entry(server_of(line))
            .or_default()
            .extend([line, "\n"]);
    }
    let pieces = by_server.into_iter().map(|(server, lines)| match server {
        Some(server) => Piece::new(Kind::McpListing, server, Cause::Startup).with_text(lines),
        None => {
            Piece::new(Kind::ToolNames, "names of deferred tools", Cause::BuiltIn).with_text(lines)
        }
    });
    finish(
        replay,
        attachment,
        pieces.collect(),
        TRANSCRIPT.listing_wrappers.tool_names,
    )
}

pub(crate) fn server_instructions(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let pieces = attachment
        .list("addedNames")
        .iter()
        .zip(attachment.list("addedBlocks"))
        .map(|(server, block)| {
            Piece::new(
                Kind::McpListing,
                server_name(json::text(server)),
                Cause::Startup,
            )
            .with_text(json::text(block))
        });
    finish(
        replay,
        attachment,
        pieces.collect(),
        TRANSCRIPT.listing_wrappers.mcp_instructions,
    )
}

/// Adds what a listing withdraws, and the client's text around the whole.
fn finish(
    replay: &Replay,
    attachment: &Attachment,
    mut pieces: Vec<Piece>,
    wrapper: Tokens,
) -> Vec<Piece> {
    let retracted = attachment
        .list("retractedTools")
        .iter()
        .map(|tool| &tool["name"]);
    let removed = attachment
        .list("removedNames")
        .iter()
        .chain(attachment.list("removedTypes"))
        .chain(retracted);
    let removed = removed.map(json::text).collect::<Vec<_>>().join("\n");
    if !removed.is_empty() {
        pieces.push(
            Piece::new(
                Kind::Reminder,
                "withdrawn tools and agents",
                Cause::Withdrawal,
            )
            .with_text(removed),
        );
    }
    if let Some(last) = pieces.last_mut() {
        last.overhead += replay.spec.wrapper_tokens(wrapper);
    }
    pieces
}

/// An older client logs no exit. But where a compaction has dropped the skill listing, a new
/// process sends all of it again with its first prompt.
fn note_unlogged_restart(replay: &mut Replay) {
    let holds = |kind| {
        move |event: &Event| !event.kept && event.piece().is_some_and(|piece| piece.kind == kind)
    };
    let could_show = replay.spec.version < TRANSCRIPT.exit_logged_since
        && replay.spec.survival.fate(Kind::SkillEntry) == Fate::Dropped
        && replay.events.iter().any(holds(Kind::Summary))
        && !replay.events.iter().any(holds(Kind::SkillEntry));
    if could_show
        && let Some(prompt) = replay
            .events
            .iter()
            .rposition(|event| !event.kept && matches!(event.step, Step::TurnBegan))
    {
        replay.restart_before(prompt);
    }
}
