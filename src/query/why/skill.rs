//! The answer for a skill or command.

use std::path::Path;

use super::inquiry::Inquiry;
use super::waiting::Awaited;
use super::{Answer, Obstacle, Occurrence, Remedy, Subject, chain, remedy};
use crate::piece::Piece;
use crate::spec::{Fate, Kind};
use crate::window::total;
use crate::workspace::skills::listing;
use crate::workspace::{FileRole, Loss, Reason, Skill, Visibility, encoding_problem};

/// A plugin's skill also answers to its name without the plugin's.
pub(crate) fn named(inquiry: &Inquiry, name: &str) -> Option<Answer> {
    if let Some(skill) = inquiry.skills().find(|skill| skill.answers_to(name)) {
        return Some(answer(inquiry, &skill.name, Some(skill)));
    }
    let items = &inquiry.session.window().items;
    if items
        .iter()
        .any(|item| matches!(item.kind, Kind::Skill | Kind::SkillEntry) && item.name == name)
    {
        return Some(answer(inquiry, name, None));
    }
    let suffix = format!(":{name}");
    find(inquiry, |skill| {
        skill.answers_to(name) || skill.name.ends_with(&suffix)
    })
}

pub(crate) fn at(inquiry: &Inquiry, path: &Path) -> Option<Answer> {
    let canonical = inquiry.workspace.reader.canonicalize(path)?;
    find(inquiry, |skill| skill.canonical == canonical)
}

/// The answer for the first skill that `fits`, among those that the session can use and then the
/// others.
fn find(inquiry: &Inquiry, fits: impl Fn(&Skill) -> bool) -> Option<Answer> {
    if let Some(skill) = inquiry.skills().find(|skill| fits(skill)) {
        return Some(answer(inquiry, &skill.name, Some(skill)));
    }
    let (skill, reason) = inquiry
        .blocked_skills()
        .into_iter()
        .find(|(skill, _)| fits(skill))?;
    let text = blocked(&skill, reason);
    let entry = Occurrence {
        remedy: None,
        ..text.clone()
    };
    Some(Answer::new(Subject::Skill(skill.name), vec![text, entry]))
}

pub(crate) fn blocked(skill: &Skill, reason: Reason) -> Occurrence {
    let obstacle = Obstacle::Rejected {
        reason,
        import: None,
    };
    Occurrence {
        path: Some(skill.path.clone()),
        ..Occurrence::blocked_by(obstacle, Some(Remedy::Lift))
    }
}

/// A skill stands in two places: its body, once it has run, and its entry in the listing.
fn answer(inquiry: &Inquiry, name: &str, on_disk: Option<&Skill>) -> Answer {
    Answer::new(
        Subject::Skill(name.to_owned()),
        vec![body(inquiry, name, on_disk), entry(inquiry, name, on_disk)],
    )
}

pub(crate) fn body(inquiry: &Inquiry, name: &str, on_disk: Option<&Skill>) -> Occurrence {
    let spec = inquiry.session.spec();
    let is_body = |piece: &Piece| piece.kind == Kind::Skill && piece.name == name;
    let items: Vec<_> = inquiry
        .forecast
        .present
        .iter()
        .filter(|item| is_body(item))
        .collect();
    let invoked = inquiry
        .forecast
        .restoration
        .skills
        .iter()
        .find(|invoked| invoked.name == name);
    let cut_line = invoked
        .and_then(|invoked| invoked.cut_line)
        .or_else(|| on_disk.and_then(|skill| skill.cut_line(&skill.text(), &spec.survival.skills)));
    let mut found = match items.iter().max_by_key(|item| item.tokens) {
        Some(item) => Occurrence {
            tokens: total(items.iter().copied()),
            ..chain::occurrence(inquiry, item)
        },
        None => {
            let never = if on_disk.is_some_and(Skill::forks) {
                Obstacle::Forks
            } else {
                Obstacle::NotInvoked
            };
            let tokens = on_disk.map_or(0, |skill| spec.count(&skill.text()));
            Occurrence {
                tokens,
                ..Occurrence::blocked_by(inquiry.compacted(is_body).unwrap_or(never), None)
            }
        }
    };
    if found.fate == Some(Fate::Truncated) || (found.fate.is_none() && cut_line.is_some()) {
        found.remedy = Some(Remedy::MoveUp { line: cut_line });
    }
    if let Some(skill) = on_disk
        && encoding_problem(&inquiry.workspace.reader, &skill.path, &skill.raw).is_some()
    {
        found.obstacles.insert(0, Obstacle::WrongEncoding);
        found.remedy = Some(Remedy::Lift);
    }
    found.add_fault(on_disk.and_then(|skill| inquiry.text_link(&skill.path)));
    Occurrence {
        path: on_disk.map(|skill| skill.path.clone()),
        cut_line,
        ..found
    }
}

pub(crate) fn entry(inquiry: &Inquiry, name: &str, on_disk: Option<&Skill>) -> Occurrence {
    let is_entry = |piece: &Piece| piece.kind == Kind::SkillEntry && piece.name == name;
    let item = inquiry.forecast.present.iter().rfind(|item| is_entry(item));
    let mut found = item
        .map(|item| chain::occurrence(inquiry, item))
        .unwrap_or_default();
    found.path = on_disk.map(|skill| skill.path.clone());
    found.remedy = None;
    let compacted = if item.is_none() {
        inquiry.compacted(is_entry)
    } else {
        None
    };
    let Some(skill) = on_disk else {
        found.obstacles.extend(compacted);
        return found;
    };

    found.obstacles = listing_obstacles(inquiry, skill, item.is_some(), compacted);
    let fault = inquiry.fault_in(&skill.path, FileRole::Skill);
    found
        .obstacles
        .extend(fault.filter(|fault| *fault != Obstacle::WrongEncoding));
    found.remedy = match found.obstacles.first() {
        None => None,
        Some(Obstacle::Newer) => remedy::reload(inquiry, Kind::SkillEntry),
        Some(Obstacle::Squeezed {
            loss: Loss::Dropped,
            ..
        }) => Some(Remedy::RaiseBudget {
            by: inquiry.workspace.settings.listing_budget_by(),
        }),
        Some(_) => Some(Remedy::Lift),
    };
    found
}

/// What keeps a skill, or its description, out of the listing.
fn listing_obstacles(
    inquiry: &Inquiry,
    skill: &Skill,
    is_in_window: bool,
    compacted: Option<Obstacle>,
) -> Vec<Obstacle> {
    let workspace = inquiry.workspace;
    if let Visibility::Hidden { by, .. } = skill.visibility {
        return vec![Obstacle::Hidden { by }];
    }
    let skills = workspace.skills_given(&inquiry.session.revealed());
    let entries = listing::entries(
        workspace,
        &skills,
        listing::bundled_chars(workspace, &skills),
    );
    let listed = entries
        .into_iter()
        .find(|listed| listed.skill.canonical == skill.canonical);
    match (
        listed.map(|listed| listed.loss),
        &skill.nested_in,
        &skill.scope,
    ) {
        (Some(_), ..) if !is_in_window => vec![compacted.unwrap_or(Obstacle::Newer)],
        (Some(Some(loss @ Loss::Cut)), ..) => {
            vec![Obstacle::Squeezed {
                loss,
                chars: listing::description_cap(workspace),
            }]
        }
        (Some(Some(loss @ Loss::Dropped)), ..) => vec![Obstacle::Squeezed {
            loss,
            chars: listing::budget(workspace),
        }],
        (None, Some(dir), _) => {
            let mut obstacles = vec![Obstacle::FolderUntouched { dir: dir.clone() }];
            obstacles.extend(Awaited::In(dir).obstacles(inquiry));
            obstacles
        }
        (None, None, Some(scope)) => {
            let base = &workspace.project.cwd;
            let reason = Reason::Waiting {
                base: base.clone(),
                patterns: scope.written(),
            };
            let mut obstacles = vec![Obstacle::Rejected {
                reason,
                import: None,
            }];
            obstacles.extend(
                Awaited::Matching {
                    scope: scope.clone(),
                    base,
                }
                .obstacles(inquiry),
            );
            obstacles
        }
        (Some(None), ..) | (None, None, None) => Vec::new(),
    }
}
