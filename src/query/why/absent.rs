//! Why a file that isn't in the window doesn't load, or hasn't yet.

use std::collections::HashSet;
use std::path::Path;

use super::inquiry::Inquiry;
use super::{Obstacle, Occurrence, Remedy, remedy};
use crate::spec::{Fate, NAMES};
use crate::transcript::{ToolAction, shell};
use crate::workspace::instructions::{memory, scope};
use crate::workspace::{Instructions, NearMiss, Reason, Rejection, Scope, Trigger};

/// Only the latest files that the shell read are tried, since each try goes through all the rules.
const MAX_SHELL_READS: usize = 200;

pub(crate) fn occurrence(inquiry: &Inquiry, path: &Path) -> Occurrence {
    if !inquiry.session.has_disk() {
        Occurrence::blocked_by(
            printed_by_hook(inquiry, path).unwrap_or(Obstacle::Unlogged),
            None,
        )
    } else if let Some((file, dir)) = inquiry.instructions_at(path) {
        not_yet_loaded(inquiry, &file, dir)
    } else if let Some(rejection) = inquiry.rejection_of(path) {
        rejected(inquiry, rejection)
    } else if inquiry.workspace.reader.entry(path).is_none() {
        Occurrence::blocked_by(Obstacle::Missing, None)
    } else {
        unconsidered(inquiry, path)
    }
}

fn not_yet_loaded(inquiry: &Inquiry, file: &Instructions, dir: Option<&Path>) -> Occurrence {
    let spec = inquiry.session.spec();
    let tokens = file.piece(spec).estimate(spec.model.family);
    let Some(dir) = dir else {
        return Occurrence {
            tokens,
            fate: Some(Fate::Reloaded),
            ..Occurrence::blocked_by(Obstacle::Newer, remedy::reload(inquiry, file.kind))
        };
    };
    let mut found = Occurrence::blocked_by(
        Obstacle::FolderUntouched {
            dir: dir.to_owned(),
        },
        remedy::move_words(inquiry),
    );
    found.obstacles.extend(shell_read(inquiry, &file.path));
    Occurrence { tokens, ..found }
}

fn rejected(inquiry: &Inquiry, rejection: &Rejection) -> Occurrence {
    let import = rejection
        .import
        .as_ref()
        .and_then(|site| Some((site.file.clone(), inquiry.line_of(site)?)));
    let obstacle = Obstacle::Rejected {
        reason: rejection.reason.clone(),
        import,
    };
    let mut found = Occurrence::blocked_by(obstacle, remedy::for_rejection(inquiry, rejection));
    if let Reason::Waiting { base, .. } = &rejection.reason
        && let Some(document) = inquiry.document(&rejection.path)
    {
        found.obstacles.extend(
            document
                .scope
                .as_ref()
                .and_then(|scope| no_match(inquiry, scope, base)),
        );
        found.obstacles.extend(shell_read(inquiry, &rejection.path));
    }
    found
}

/// A file that the client never looks at.
fn unconsidered(inquiry: &Inquiry, path: &Path) -> Occurrence {
    let workspace = inquiry.workspace;
    if let Some((_, site, meant)) = inquiry
        .broken_imports()
        .find(|(.., meant)| inquiry.is_same_file(&meant.path, path))
        && let Some(line) = inquiry.line_of(site)
    {
        let remedy = remedy::respell(inquiry, site, &meant);
        let written = site.import.target.clone();
        return Occurrence::blocked_by(
            Obstacle::BrokenImport {
                by: site.file.clone(),
                line,
                written,
                meant,
            },
            remedy,
        );
    }
    if let Some(miss) = NearMiss::find(workspace, path) {
        let remedy = remedy::rename(inquiry, path, &miss.right);
        return Occurrence::blocked_by(Obstacle::Misnamed(miss), remedy);
    }
    if let Some(cut) = printed_by_hook(inquiry, path) {
        return Occurrence::blocked_by(cut, Some(Remedy::Lift));
    }

    let is_memory = memory::path(workspace).is_some_and(|memory| memory == path);
    let has_known_name =
        NAMES.is_instructions(path) || NAMES.is_rule(path) || path.ends_with(&NAMES.skill_md);
    let settings = &workspace.settings;
    let turned_off_by = settings.instructions_turned_off_by().or(if is_memory {
        settings.memory_turned_off_by()
    } else {
        None
    });
    match turned_off_by {
        Some(by) if has_known_name || is_memory => Occurrence::blocked_by(
            Obstacle::Rejected {
                reason: Reason::TurnedOff { by },
                import: None,
            },
            Some(Remedy::Lift),
        ),
        _ if has_known_name => {
            Occurrence::blocked_by(Obstacle::OutOfReach, remedy::move_words(inquiry))
        }
        _ => Occurrence::blocked_by(Obstacle::Unread, remedy::import(inquiry, path)),
    }
}

/// Whether `scope` matches none of the project's files, and which like pattern would.
pub(crate) fn no_match(inquiry: &Inquiry, scope: &Scope, base: &Path) -> Option<Obstacle> {
    if matches_a_file(inquiry, scope, base) {
        return None;
    }
    let syntax = &inquiry.session.spec().loading.frontmatter;
    let mut variants = scope
        .patterns
        .iter()
        .map(|pattern| scope::respelt(&pattern.written));
    let respelt = variants.find(|variant| {
        Scope::new([variant.as_str()], syntax)
            .is_some_and(|scope| matches_a_file(inquiry, &scope, base))
    });
    Some(Obstacle::NoMatch { respelt })
}

/// The latest shell command of this window that read a file with which the Read tool loads
/// `instructions`.
fn shell_read(inquiry: &Inquiry, instructions: &Path) -> Option<Obstacle> {
    let Inquiry {
        session, workspace, ..
    } = inquiry;
    let in_window: HashSet<_> = session
        .replayed()
        .pieces()
        .filter_map(|piece| piece.call.as_ref())
        .collect();
    let calls = session
        .calls()
        .iter()
        .rev()
        .filter(|call| call.id.as_ref().is_some_and(|id| in_window.contains(id)));
    let reads = calls.flat_map(|call| {
        let words = if let ToolAction::Shell { command, .. } = &call.action {
            shell::read_arguments(command)
        } else {
            Vec::new()
        };
        words.into_iter().filter_map(|word| {
            Some((
                workspace.machine.resolve(&word, session.cwd())?,
                call.prompt,
            ))
        })
    });
    let mut seen = HashSet::new();
    let mut files = reads
        .filter(|(path, _)| seen.insert(path.clone()) && workspace.reader.is_file(path))
        .take(MAX_SHELL_READS);
    let (path, prompt) = files.find(|(path, _)| {
        let loaded = workspace.on_touch(path, Trigger::Read).files;
        loaded
            .iter()
            .any(|file| inquiry.is_same_file(&file.path, instructions))
    })?;
    Some(Obstacle::ShellRead { path, prompt })
}

/// The cut of a hook whose command names this file.
fn printed_by_hook(inquiry: &Inquiry, path: &Path) -> Option<Obstacle> {
    let name = path.file_name()?;
    inquiry.hook_cut(|print| {
        shell::read_arguments(&print.command)
            .iter()
            .any(|word| Path::new(word).file_name() == Some(name))
    })
}

fn matches_a_file(inquiry: &Inquiry, scope: &Scope, base: &Path) -> bool {
    let mut below = inquiry
        .files
        .iter()
        .filter_map(|file| file.strip_prefix(base).ok());
    below.any(|file| scope.matching(file).is_some())
}
