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
        let piece = Piece::new(Kind::SystemPrompt, "appended prompt", Cause::Startup);
        pieces.push(piece.with_text(text));
    }
    pieces.extend(output_style::piece(workspace));
    pieces.extend(start_files(workspace));
    let listed = listing::entries(workspace, &skills, bundled_chars);
    pieces.extend(listed.iter().map(Listed::piece));
    pieces.extend(agents::entries(workspace));
    // A subagent starts with the whole text of the skills that its file names.
    for name in workspace.subagent().iter().flat_map(|agent| &agent.skills) {
        let mut all = workspace.skills().all.iter();
        if let Some(skill) = all.find(|skill| skill.answers_to(name)) {
            let piece = Piece::new(Kind::Skill, &skill.name, Cause::Startup);
            let text = invocation::invoked_text(workspace, skill);
            pieces.push(piece.with_path(Some(skill.path.clone())).with_text(text));
        }
    }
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
    let files = &workspace.at_start().files;
    pieces.extend(files.iter().map(|file| file.piece(spec)));
    pieces.extend(memory::piece(workspace));
    // One preamble opens them all, and is not sent without a file.
    if let Some(first) = pieces.first_mut() {
        first.overhead += spec.wrapper_tokens(wrappers.preamble);
    }
    pieces
}

/// The system prompt and the built-in tools. The client's own prompt comes first.
pub(crate) fn base(workspace: &Workspace) -> Vec<Piece> {
    let mut pieces = match workspace.agent() {
        Some(agent) => agent.prompt_pieces(workspace),
        None => vec![system_prompt(workspace)],
    };
    let tools = tools::tokens(workspace);
    pieces.push(own_piece(Kind::Tools, "built-in tools", tools));
    pieces
}

fn system_prompt(Workspace { spec, settings, .. }: &Workspace) -> Piece {
    let table = spec.built_in();
    let usual = table.sizes(&spec.model).system;
    let tokens = if settings.is_bare() {
        spec.wrapper_tokens(table.bare.system)
    } else if settings.memory_turned_off_by().is_some() {
        usual - spec.wrapper_tokens(table.memory_prompt)
    } else {
        usual
    };
    own_piece(Kind::SystemPrompt, "system prompt", tokens)
}

/// What the client brings along, as the settings change it. `bundled_chars` is what is left of its
/// own skills.
fn built_in(workspace: &Workspace, bundled_chars: usize) -> Vec<Piece> {
    let spec = &workspace.spec;
    let sizes = spec.built_in().sizes(&spec.model);
    let mut pieces = base(workspace);
    if tools::are_searched(workspace) {
        let name = "names of deferred tools";
        pieces.push(own_piece(Kind::ToolNames, name, sizes.tool_names));
    }
    // The tokens are known only for all bundled skills together, so they are shared out by length.
    let bundled = spec.loading.listing.bundled.iter();
    let all_chars: usize = bundled.map(|(_, chars)| chars + 1).sum();
    let skills = sizes.skills * bundled_chars as Tokens / all_chars as Tokens;
    if skills > 0 {
        pieces.push(own_piece(Kind::SkillEntry, "bundled skills", skills));
    }
    if agents::is_listed(workspace) {
        pieces.push(own_piece(Kind::AgentEntry, "built-in agents", sizes.agents));
    }
    let environment = if workspace.is_subagent() {
        spec.wrapper_tokens(spec.built_in().agents.subagent_environment)
    } else {
        sizes.environment
    };
    if !workspace.settings.is_bare() {
        pieces.push(own_piece(Kind::Environment, "environment", environment));
    }
    pieces
}

fn own_piece(kind: Kind, name: &str, tokens: Tokens) -> Piece {
    Piece::new(kind, name, Cause::BuiltIn).add_overhead(tokens)
}
