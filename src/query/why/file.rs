//! The answer for a path.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::Path;

use super::inquiry::Inquiry;
use super::waiting::Awaited;
use super::{Answer, Load, Obstacle, Occurrence, Remedy, Subject, absent, chain, skill};
use crate::piece::{Form, Piece};
use crate::session::Session;
use crate::spec::Kind;
use crate::window::{Item, total, turns};
use crate::workspace::skills::listing;
use crate::workspace::{FileRole, Instructions, Listed, Revealed, Trigger};

pub(crate) fn answer(inquiry: &Inquiry, path: &Path) -> Answer {
    if let Some(answer) = skill::at(inquiry, path) {
        return answer;
    }
    let occurrence = Occurrence {
        path: Some(path.to_owned()),
        ..occurrence(inquiry, path)
    };
    // What touching it loads is of interest for a source file, and not for one that is meant as
    // instructions.
    let is_meant_to_load = inquiry.instructions_at(path).is_some()
        || inquiry.rejection_of(path).is_some()
        || inquiry.agent_at(path).is_some()
        || occurrence.obstacles.iter().any(|it| {
            matches!(
                it,
                Obstacle::Misnamed(_)
                    | Obstacle::TextLink(_)
                    | Obstacle::BrokenImport { .. }
                    | Obstacle::OutOfReach
            )
        });
    let loads = (inquiry.session.has_disk() && !is_meant_to_load).then(|| loads(inquiry, path));
    Answer {
        loads,
        ..Answer::new(Subject::File(path.to_owned()), vec![occurrence])
    }
}

fn occurrence(inquiry: &Inquiry, path: &Path) -> Occurrence {
    // A transcript names an agent, and not its file.
    let agent = inquiry.agent_at(path).map(|(entry, _)| entry.name);
    let is_its_entry =
        |piece: &Piece| piece.kind == Kind::AgentEntry && agent.as_ref() == Some(&piece.name);
    let is_own = |piece: &Piece| {
        is_its_entry(piece) || (inquiry.is_from(piece, path) && piece.form != Form::Reference)
    };
    let items: Vec<_> = inquiry
        .forecast
        .present
        .iter()
        .filter(|item| is_own(item))
        .collect();
    // A start file says more than a read of it, and a read more than an edit. Among equals the
    // latest counts.
    let Some(&item) = items
        .iter()
        .rev()
        .min_by_key(|item| (!item.kind.is_start_file(), item.kind == Kind::Edit))
    else {
        return gone(inquiry, path, is_own);
    };
    let mut found = Occurrence {
        tokens: total(items.iter().copied()),
        ..chain::occurrence(inquiry, item)
    };
    if item.kind.is_on_demand() {
        add_lateness(inquiry, &mut found, item);
    }
    if item.kind == Kind::AgentEntry {
        found.add_fault(inquiry.fault_in(path, FileRole::Agent));
    }
    if item.kind.is_instructions()
        && let Some((file, _)) = inquiry.instructions_at(path)
    {
        if is_stale(item, &file) {
            found.obstacles.push(Obstacle::Newer);
        }
        if let Some(line) = file.first_lost_line() {
            found.obstacles.push(Obstacle::PastCut { line });
            found.remedy = Some(Remedy::MoveUp { line: Some(line) });
        }
        found.add_fault(inquiry.fault_in(path, file.role()));
    } else if item.kind == Kind::PathRule {
        found.add_fault(inquiry.fault_in(path, FileRole::Rule));
    }
    found
}

/// Says at which prompts an on-demand file was absent, and which touch failed to load it.
pub(crate) fn add_lateness(inquiry: &Inquiry, found: &mut Occurrence, item: &Item) {
    found.absent_at = absent_at(inquiry.session, |piece| {
        piece.kind.is_on_demand() && piece.path == item.path
    });
    let awaited = item
        .path
        .as_ref()
        .and_then(|path| Awaited::by(inquiry, path));
    found
        .obstacles
        .extend(awaited.and_then(|awaited| awaited.missed_touch(inquiry, item.prompt)));
}

/// A file that isn't in the window, though a compaction may have taken it out or left its path.
fn gone(inquiry: &Inquiry, path: &Path, is_own: impl Fn(&Piece) -> bool) -> Occurrence {
    let mut past = Vec::from_iter(inquiry.compacted(&is_own));
    if inquiry
        .forecast
        .present
        .iter()
        .any(|item| inquiry.is_from(item, path))
    {
        past.push(Obstacle::OnlyNamed);
    }
    let mut found = absent::occurrence(inquiry, path);
    if !past.is_empty() {
        found.obstacles.retain(|it| {
            !matches!(
                it,
                Obstacle::Unread | Obstacle::Missing | Obstacle::Unlogged
            )
        });
    }
    if !past.is_empty() && Awaited::by(inquiry, path).is_some() {
        found.absent_at = absent_at(inquiry.session, is_own);
    }
    found.obstacles.splice(0..0, past);
    found
}

/// The prompts in whose turns no window held a piece for which `is_own` is true.
fn absent_at(session: &Session, is_own: impl Fn(&Piece) -> bool) -> Vec<RangeInclusive<usize>> {
    let earlier = session
        .past_windows()
        .map(|(window, _)| Cow::Owned(window.replay(session.spec())));
    let mut runs = Vec::new();
    // The first prompt that is not yet accounted for.
    let mut next = 1;
    let mut last = 0;
    for replayed in earlier.chain([Cow::Borrowed(session.replayed())]) {
        last = last.max(*turns::live_prompts(&replayed).end());
        let arrival = replayed
            .events
            .iter()
            .find(|event| event.piece().is_some_and(|piece| is_own(piece)));
        if let Some(arrival) = arrival {
            runs.push(next..=arrival.prompt.saturating_sub(1));
            next = last + 1;
        }
    }
    runs.push(next..=last);
    runs.retain(|run| !run.is_empty());
    runs
}

/// The instructions and skills that reading a file brings, whether or not they are there already.
fn loads(inquiry: &Inquiry, path: &Path) -> Vec<Load> {
    let workspace = inquiry.workspace;
    let window = inquiry.session.window();
    let mut revealed = Revealed::default();
    let from_start = workspace.skills_given(&revealed);
    workspace.reveal(path, &mut revealed);
    let mut skills = workspace.skills_given(&revealed);
    skills.retain(|skill| {
        from_start
            .iter()
            .all(|known| known.canonical != skill.canonical)
    });

    let mut pieces: Vec<_> = workspace
        .on_touch(path, Trigger::Read)
        .files
        .iter()
        .map(|file| file.piece(&workspace.spec))
        .collect();
    pieces.extend(
        listing::entries(workspace, &skills, 0)
            .iter()
            .map(Listed::piece),
    );
    let is_in_window = |piece: &Piece| {
        window
            .items
            .iter()
            .any(|item| item.form != Form::Reference && item.owner() == piece.owner())
    };
    pieces
        .into_iter()
        .map(|piece| Load {
            tokens: piece.estimate(window.family),
            in_window: is_in_window(&piece),
            piece,
        })
        .collect()
}

/// Whether a file has changed since it was sent. Memory grows in the course of a session, so only
/// its start counts.
fn is_stale(sent: &Piece, file: &Instructions) -> bool {
    match file.kind {
        Kind::Memory => !sent
            .text()
            .contains(file.text().trim().lines().next().unwrap_or_default()),
        _ => !words_in(file.text(), sent.text()),
    }
}

/// Whether all of `text` stands in `sent`, whatever the white space.
fn words_in(text: &str, sent: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    squeezed(sent).contains(&squeezed(text))
}
