//! Everything that is in the window before the user types, as pieces.

use super::instructions::memory;
use super::skills::listing;
use super::{Listed, Revealed, Workspace, agents, output_style};
use crate::piece::{Cause, Piece};
use crate::spec::{Kind, Spec};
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
    pieces
}

/// The instruction files of the start and the memory index, as they are on disk now.
pub(crate) fn start_files(workspace: &Workspace) -> Vec<Piece> {
    let spec = &workspace.spec;
    let wrappers = spec.loading.wrapper_tokens;
    let mut pieces = Vec::new();
    if let Some((path, text)) = workspace.settings.managed_instructions()
        && workspace.instructions_turned_off().is_none()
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

/// The system prompt and the built-in tools, at their usual size.
pub(crate) fn base(spec: &Spec) -> [Piece; 2] {
    [
        Piece::new(Kind::SystemPrompt, "system prompt", Cause::BuiltIn)
            .add_overhead(spec.model.overhead.system),
        Piece::new(Kind::Tools, "built-in tools", Cause::BuiltIn)
            .add_overhead(spec.model.overhead.tools),
    ]
}

/// What the client brings along, as the settings change it. `bundled_chars` is what is left of its
/// own skills.
fn built_in(workspace: &Workspace, bundled_chars: usize) -> Vec<Piece> {
    let Workspace { spec, settings, .. } = workspace;
    let overhead = spec.model.overhead;
    let changes = spec.model.overhead_changes;
    let [mut system, mut tools] = base(spec);
    if settings.memory_turned_off_by().is_some() {
        system.overhead += spec.wrapper_tokens(changes.without_memory);
    }
    if !settings.searches_tools() {
        tools.overhead += spec.wrapper_tokens(changes.without_tool_search);
    }
    if settings.bundled_skills_disabled() {
        tools.overhead += spec.wrapper_tokens(changes.without_bundled_skills);
    }
    let tool_names = if settings.searches_tools() {
        overhead.tool_names
    } else {
        0
    };
    let all_bundled: usize = spec
        .loading
        .listing
        .bundled
        .iter()
        .map(|(_, chars)| chars + 1)
        .sum();
    let skills = overhead.skills * bundled_chars as Tokens / all_bundled as Tokens;

    let piece = |kind, name, tokens| Piece::new(kind, name, Cause::BuiltIn).add_overhead(tokens);
    let mut pieces = vec![
        system,
        tools,
        piece(Kind::ToolNames, "names of deferred tools", tool_names),
        piece(Kind::SkillEntry, "bundled skills", skills),
        piece(Kind::AgentEntry, "built-in agents", overhead.agents),
        piece(Kind::Environment, "environment", overhead.environment),
    ];
    pieces.retain(|piece| piece.overhead > 0);
    pieces
}
