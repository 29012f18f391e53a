//! Everything that is in the window before the user types, as pieces.

use super::instructions::memory;
use super::skills::{invocation, listing};
use super::{Level, Listed, Revealed, Workspace, agents, output_style, tools};
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::tokens::Tokens;

/// A new session's first request, without its prompt.
pub(crate) fn pieces(workspace: &Workspace) -> Vec<Piece> {
    let skills = workspace.skills_given(&Revealed::default());
    let bundled_chars = listing::bundled_chars(workspace, &skills);
    let mut pieces = built_in(workspace, bundled_chars);
    if let Some(text) = &workspace.project.appended_prompt {
        pieces.push(
            Piece::new(Kind::SystemPrompt, "appended prompt", Cause::Startup).with_text(text),
        );
    }
    pieces.extend(output_style::piece(workspace));
    pieces.extend(start_files(workspace));
    pieces.extend(
        listing::entries(workspace, &skills, bundled_chars)
            .iter()
            .map(Listed::piece),
    );
    pieces.extend(agents::entries(workspace));
    pieces.extend(preloaded_skills(workspace));
    pieces
}

/// The instruction files of the start and the memory index, as they are on disk now.
pub(crate) fn start_files(workspace: &Workspace) -> Vec<Piece> {
    let spec = &workspace.spec;
    let wrappers = spec.loading.wrapper_tokens;
    let mut pieces = Vec::new();
    if let Some((path, text)) = workspace.settings.managed_instructions()
        && workspace.instructions_turned_off().is_none()
        && workspace.withheld_from_agent(Level::Managed).is_none()
    {
        let piece = Piece::file(Kind::Instructions, path, Cause::Startup).with_text(text);
        pieces.push(piece.add_overhead(spec.wrapper_tokens(wrappers.heading)));
    }
    pieces.extend(
        workspace
            .at_start()
            .files
            .iter()
            .map(|file| file.piece(spec)),
    );
    pieces.extend(memory::piece(workspace));
    if let Some(first) = pieces.first_mut() {
        first.overhead += spec.wrapper_tokens(wrappers.preamble);
    }
    pieces
}

/// The system prompt and the built-in tools. The client's own prompt comes first.
pub(crate) fn base(workspace: &Workspace) -> Vec<Piece> {
    let mut pieces = match workspace.agent() {
        Some(agent) => agent.prompt_pieces(workspace),
        None => vec![own_piece(
            Kind::SystemPrompt,
            "system prompt",
            system_tokens(workspace),
        )],
    };
    pieces.push(own_piece(
        Kind::Tools,
        "built-in tools",
        tools::tokens(workspace),
    ));
    pieces
}

fn system_tokens(Workspace { spec, settings, .. }: &Workspace) -> Tokens {
    let table = spec.built_in();
    let usual = table.sizes(&spec.model).system;
    if settings.is_bare() {
        spec.wrapper_tokens(table.bare.system)
    } else if settings.memory_turned_off_by().is_some() {
        usual - spec.wrapper_tokens(table.memory_prompt)
    } else {
        usual
    }
}

/// What the client brings along, as the settings change it. `bundled_chars` is what is left of its
/// own skills.
fn built_in(workspace: &Workspace, bundled_chars: usize) -> Vec<Piece> {
    let spec = &workspace.spec;
    let sizes = spec.built_in().sizes(&spec.model);
    let all_bundled: usize = spec
        .loading
        .listing
        .bundled
        .iter()
        .map(|(_, chars)| chars + 1)
        .sum();
    let skills = sizes.skills * bundled_chars as Tokens / all_bundled as Tokens;
    let environment = if workspace.is_subagent() {
        spec.wrapper_tokens(spec.built_in().agents.subagent_environment)
    } else {
        sizes.environment
    };
    let listings = [
        (
            Kind::ToolNames,
            "names of deferred tools",
            sizes.tool_names,
            tools::are_searched(workspace),
        ),
        (Kind::SkillEntry, "bundled skills", skills, skills > 0),
        (
            Kind::AgentEntry,
            "built-in agents",
            sizes.agents,
            agents::is_listed(workspace),
        ),
        (
            Kind::Environment,
            "environment",
            environment,
            !workspace.settings.is_bare(),
        ),
    ];
    let sent = listings.into_iter().filter(|(.., is_sent)| *is_sent);
    let mut pieces = base(workspace);
    pieces.extend(sent.map(|(kind, name, tokens, _)| own_piece(kind, name, tokens)));
    pieces
}

fn own_piece(kind: Kind, name: &str, tokens: Tokens) -> Piece {
    Piece::new(kind, name, Cause::BuiltIn).add_overhead(tokens)
}

/// The skills that a subagent's file names, whose whole text it starts with.
fn preloaded_skills(workspace: &Workspace) -> Vec<Piece> {
    let names = workspace
        .subagent()
        .into_iter()
        .flat_map(|agent| &agent.skills);
    let skills = names.filter_map(|name| {
        workspace
            .skills()
            .all
            .iter()
            .find(|skill| skill.answers_to(name))
    });
    let pieces = skills.map(|skill| {
        Piece::new(Kind::Skill, &skill.name, Cause::Startup)
            .with_path(Some(skill.path.clone()))
            .with_text(invocation::invoked_text(workspace, skill))
    });
    pieces.collect()
}
