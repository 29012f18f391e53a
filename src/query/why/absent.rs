//! Why a file that isn't in the window doesn't load, or hasn't yet.

use std::path::{Path, PathBuf};

use super::inquiry::Inquiry;
use super::waiting::{self, Awaited};
use super::{Obstacle, Occurrence, Remedy, remedy};
use crate::files::extension;
use crate::spec::{ConfigDir, Fate, Kind, NAMES};
use crate::transcript::shell;
use crate::workspace::instructions::memory;
use crate::workspace::{FileRole, Instructions, Inventory, NearMiss, Reason, Rejection, hooks};

pub(crate) fn occurrence(inquiry: &Inquiry, path: &Path) -> Occurrence {
    if !inquiry.session.has_disk() {
        Occurrence::blocked_by(
            printed_by_hook(inquiry, path).unwrap_or(Obstacle::Unlogged),
            None,
        )
    } else if let Some((file, dir)) = inquiry.instructions_at(path) {
        not_yet_loaded(inquiry, &file, dir)
    } else if let Some((_, refusal)) = inquiry.agent_at(path) {
        unlisted_agent(inquiry, refusal)
    } else if let Some(link) = inquiry.text_link(path) {
        Occurrence::blocked_by(link, Some(Remedy::Lift))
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
    let mut found = match dir {
        Some(dir) => Occurrence::blocked_by(
            Obstacle::FolderUntouched {
                dir: dir.to_owned(),
            },
            remedy::move_words(inquiry),
        ),
        None => Occurrence {
            fate: Some(Fate::Reloaded),
            ..Occurrence::blocked_by(Obstacle::Newer, remedy::reload(inquiry, file.kind))
        },
    };
    found.tokens = file.piece(spec).estimate(spec.model.family);
    found
        .obstacles
        .extend(dir.and_then(|dir| Awaited::In(dir).missed_touch(inquiry, usize::MAX)));
    found.obstacles.extend(
        file.first_lost_line()
            .map(|line| Obstacle::PastCut { line }),
    );
    found.add_fault(inquiry.fault_in(&file.path, file.role()));
    found
}

/// An agent whose file is in order. `refusal` is why it isn't offered here, if it isn't.
fn unlisted_agent(inquiry: &Inquiry, refusal: Option<Reason>) -> Occurrence {
    let logs_agents = inquiry
        .forecast
        .present
        .iter()
        .any(|item| item.kind == Kind::AgentEntry);
    match refusal {
        Some(reason) => Occurrence::blocked_by(
            Obstacle::Rejected {
                reason,
                import: None,
            },
            Some(Remedy::Lift),
        ),
        None if logs_agents => {
            Occurrence::blocked_by(Obstacle::Newer, remedy::reload(inquiry, Kind::AgentEntry))
        }
        // An older client names its agents in a tool's definition.
        None => Occurrence::blocked_by(Obstacle::Unlogged, None),
    }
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
    let path = &rejection.path;
    if let Reason::LacksKey(_) = rejection.reason {
        found.add_fault(inquiry.fault_in(path, FileRole::Agent));
    } else if let Some(awaited) = Awaited::by(inquiry, path)
        && let Some(document) = inquiry.document(path)
    {
        found.obstacles.extend(awaited.obstacles(inquiry));
        let cut = inquiry
            .workspace
            .on_demand_cut(Kind::PathRule, &document.text);
        found.obstacles.extend(cut.map(|cut| Obstacle::PastCut {
            line: document.line_after(cut),
        }));
        found.add_fault(inquiry.fault_in(path, FileRole::Rule));
    }
    found
}

/// A file that the client never looks at.
fn unconsidered(inquiry: &Inquiry, path: &Path) -> Occurrence {
    let workspace = inquiry.workspace;
    let missing = inquiry
        .broken_imports()
        .map(|(_, site, meant)| (site.clone(), meant));
    let misread = inquiry
        .inventory
        .iter()
        .flat_map(Inventory::misread_imports);
    if let Some((site, meant)) = misread
        .chain(missing)
        .find(|(_, meant)| inquiry.is_same_file(&meant.path, path))
        && let Some(line) = inquiry.line_of(&site)
    {
        let remedy = remedy::respell(inquiry, &site, &meant);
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
    // Behind a link, a file is a near miss only under the name by which the client would reach it.
    let through_link = || {
        inquiry
            .near_misses()
            .find(|(other, _)| inquiry.is_same_file(other, path))
            .map(|(_, miss)| miss)
    };
    if let Some(miss) = NearMiss::find(workspace, path).or_else(through_link) {
        return misnamed(inquiry, path, miss);
    }
    if let Some(right) = in_working_dir(inquiry, path) {
        return Occurrence::blocked_by(Obstacle::OutOfReach, remedy::rename(inquiry, path, &right));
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

fn misnamed(inquiry: &Inquiry, path: &Path, miss: NearMiss) -> Occurrence {
    let right = miss.right.clone();
    let mut found = Occurrence::blocked_by(
        Obstacle::Misnamed(miss),
        remedy::rename(inquiry, path, &right),
    );

    // What else would keep it out once it has been moved.
    let in_dir = |kind: ConfigDir| right.iter().any(|step| step == kind.name());
    let roles = [
        (ConfigDir::Rules, FileRole::Rule),
        (ConfigDir::Skills, FileRole::Skill),
        (ConfigDir::Commands, FileRole::Skill),
        (ConfigDir::Agents, FileRole::Agent),
    ];
    let role = roles
        .into_iter()
        .find(|(kind, _)| in_dir(*kind))
        .map_or(FileRole::Plain, |(_, role)| role);
    found.obstacles.extend(inquiry.fault_in(path, role));
    if role == FileRole::Rule
        && let Some(document) = inquiry.document(path)
        && let Some(scope) = &document.scope
    {
        let rules = right.ancestors().find(|dir| ConfigDir::Rules.matches(dir));
        let base = rules
            .and_then(|dir| dir.ancestors().nth(2))
            .filter(|base| base.starts_with(inquiry.workspace.project.root()));
        found.obstacles.extend(waiting::no_match(
            inquiry,
            scope,
            base.unwrap_or(inquiry.session.cwd()),
        ));
    }
    found
}

/// Where a command or an agent of some other folder would be in the working folder's own `.claude`.
fn in_working_dir(inquiry: &Inquiry, path: &Path) -> Option<PathBuf> {
    extension(path).filter(|extension| extension == "md")?;
    [ConfigDir::Commands, ConfigDir::Agents]
        .into_iter()
        .find_map(|kind| {
            let dir = path.ancestors().find(|dir| kind.matches(dir))?;
            Some(
                kind.of_project(inquiry.session.cwd())
                    .join(path.strip_prefix(dir).ok()?),
            )
        })
        .filter(|right| right != path)
}

/// What keeps out the output of a hook whose command prints this file.
fn printed_by_hook(inquiry: &Inquiry, path: &Path) -> Option<Obstacle> {
    let prints = |command: &str| {
        let words = shell::shown_files(command);
        words.iter().any(|word| match word.split_once('/') {
            // Of `$CLAUDE_PLUGIN_ROOT/a.md`, only the end is known.
            Some((variable, rest)) if variable.starts_with('$') => path.ends_with(rest),
            _ => named_by_hook(inquiry, word).is_some_and(|own| own == path),
        })
    };
    inquiry
        .hook_cut(|print| prints(&print.command))
        .or_else(|| {
            let mut commands = hooks::around_compaction(inquiry.workspace);
            commands
                .any(|command| prints(&command))
                .then_some(Obstacle::CompactionHook)
        })
}

/// The path that a word of a hook's command names. A leading variable other than `$HOME` is taken
/// for `$CLAUDE_PROJECT_DIR`.
pub(crate) fn named_by_hook(inquiry: &Inquiry, word: &str) -> Option<PathBuf> {
    let word = match word.split_once('/') {
        Some(("$HOME" | "${HOME}", rest)) => &format!("~/{rest}"),
        Some((variable, rest)) if variable.starts_with('$') => rest,
        _ => word,
    };
    inquiry
        .workspace
        .machine
        .resolve(word, inquiry.session.cwd())
}
