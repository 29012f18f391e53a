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
    let leading = || caps.bundled.iter().take(caps.leading_bundled);
    let mut pieces: Vec<Piece> = Vec::new();
    let mut is_bundled = false;
    for line in attachment.text("content").split_inclusive('\n') {
        let entry = line.strip_prefix("- ").unwrap_or_default();
        let name = entry
            .split_whitespace()
            .next()
            .map(|name| name.trim_end_matches(':'));
        let name = name.filter(|name| names.is_empty() || names.contains(name));
        // A description may run over several lines, some of which look like entries.
        if let (None, Some(entry)) = (name, pieces.last_mut()) {
            entry.text.get_or_insert_default().push_str(line);
            continue;
        }
        if replay.spec.version < TRANSCRIPT.bundled_last_since {
            // An older client mixes them, so each is known by its name.
            is_bundled = name.is_some_and(|name| TRANSCRIPT.early_bundled_skills.has(name));
        } else if !is_bundled {
            is_bundled = leading().any(|(bundled, _)| Some(bundled.as_str()) == name);
        }
        let cause = if is_bundled {
            Cause::BuiltIn
        } else {
            Cause::Startup
        };
        pieces.push(Piece::new(Kind::SkillEntry, name.unwrap_or("skills"), cause).with_text(line));
    }
    let wrapper = TRANSCRIPT.listing_wrappers.skills;
    finish(replay, attachment, pieces, wrapper)
}

pub(crate) fn agents(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let names = attachment.list("addedTypes").iter();
    let pieces = names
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
    let wrapper = TRANSCRIPT.listing_wrappers.agents;
    finish(replay, attachment, pieces.collect(), wrapper)
}

pub(crate) fn tool_names(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let mut by_server = BTreeMap::<_, String>::new();
    for line in attachment.list("addedLines").iter().map(json::text) {
        let lines = by_server.entry(server_of(line)).or_default();
        lines.extend([line, "\n"]);
    }
    let pieces = by_server.into_iter().map(|(server, lines)| match server {
        Some(server) => Piece::new(Kind::McpListing, server, Cause::Startup).with_text(lines),
        None => {
            Piece::new(Kind::ToolNames, "names of deferred tools", Cause::BuiltIn).with_text(lines)
        }
    });
    let wrapper = TRANSCRIPT.listing_wrappers.tool_names;
    finish(replay, attachment, pieces.collect(), wrapper)
}

pub(crate) fn server_instructions(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let servers = attachment.list("addedNames").iter().map(json::text);
    let blocks = attachment.list("addedBlocks").iter().map(json::text);
    let pieces = servers.zip(blocks).map(|(server, block)| {
        Piece::new(Kind::McpListing, server_name(server), Cause::Startup).with_text(block)
    });
    let wrapper = TRANSCRIPT.listing_wrappers.mcp_instructions;
    finish(replay, attachment, pieces.collect(), wrapper)
}

/// Adds what a listing withdraws, and the client's text around the whole.
fn finish(
    replay: &Replay,
    attachment: &Attachment,
    mut pieces: Vec<Piece>,
    wrapper: Tokens,
) -> Vec<Piece> {
    let names = attachment.list("removedNames").iter();
    let types = attachment.list("removedTypes").iter();
    let tools = attachment.list("retractedTools").iter();
    let removed = names.chain(types).chain(tools.map(|tool| &tool["name"]));
    let removed = removed.map(json::text).collect::<Vec<_>>().join("\n");
    if !removed.is_empty() {
        let name = "withdrawn tools and agents";
        pieces.push(Piece::new(Kind::Reminder, name, Cause::Withdrawal).with_text(removed));
    }
    if let Some(last) = pieces.last_mut() {
        last.overhead += replay.spec.wrapper_tokens(wrapper);
    }
    pieces
}

/// An older client logs no exit. But where a compaction has dropped the skill listing, a new
/// process sends all of it again with its first prompt.
fn note_unlogged_restart(replay: &mut Replay) {
    let window = &replay.window;
    let holds = |kind| {
        window
            .own_events()
            .filter_map(Event::piece)
            .any(|it| it.kind == kind)
    };
    let could_show = replay.spec.version < TRANSCRIPT.exit_logged_since
        && replay.spec.survival.fate(Kind::SkillEntry) == Fate::Dropped
        && holds(Kind::Summary)
        && !holds(Kind::SkillEntry);
    let opens_turn = |event: &Event| !event.kept && matches!(event.step, Step::TurnBegan);
    if could_show && let Some(prompt) = window.events.iter().rposition(opens_turn) {
        replay.restart_before(prompt);
    }
}
