//! Which subagents go without something that the main thread has.

use super::answer::{Link, Occurrence, Withheld};
use super::inquiry::Inquiry;
use crate::spec::Kind;
use crate::workspace::{Level, agents};

/// Nothing is said of what every subagent gets, or can load by itself.
pub(super) fn withheld(inquiry: &Inquiry, occurrence: &Occurrence) -> Option<Withheld> {
    if inquiry.workspace.is_subagent() || !occurrence.is_in_window() {
        return None;
    }
    let Some(path) = &occurrence.path else {
        let is_said = |link: &Link| matches!(link, Link::Typed { .. } | Link::Summary);
        return occurrence
            .chain
            .iter()
            .any(is_said)
            .then_some(Withheld::FromAll);
    };
    let items = &inquiry.session.window().items;
    let item = items
        .iter()
        .find(|item| item.kind.is_start_file() && inquiry.is_from(item, path))?;
    let level = match inquiry.instructions_at(path) {
        Some((file, _)) if item.kind != Kind::Memory => file.level,
        _ => Level::User,
    };
    let without = agents::types(inquiry.workspace)
        .into_iter()
        .filter(|agent| !agent.gets_start_files(level));
    let names: Vec<_> = without.map(|agent| agent.name).collect();
    (!names.is_empty()).then_some(Withheld::From(names))
}
