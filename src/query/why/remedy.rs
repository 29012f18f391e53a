//! Chooses the change to advise. One that adds, moves or imports a file is first tried on a copy of
//! the project in memory, so that none is advised that would not work.

use std::path::Path;

use super::Remedy;
use super::inquiry::Inquiry;
use crate::compact::Fated;
use crate::files::extension;
use crate::piece::Cause;
use crate::spec::{ConfigDir, Fate, Kind, NAMES};
use crate::workspace::instructions::imports;
use crate::workspace::{
    Import, ImportSite, Inventory, MeantImport, Reason, Rejection, Workspace, agents,
};

/// When a file loads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loads {
    AtStart,
    Later,
    Never,
}

/// What makes an item of the window last that would not.
pub(crate) fn for_item(inquiry: &Inquiry, item: &Fated) -> Option<Remedy> {
    let is_certain = item.fate.lasts()
        && (item.event.is_none() || item.fate == Fate::Reloaded || item.cause == Cause::Startup);
    let has_patterns = matches!(&item.cause, Cause::Touch { patterns } if !patterns.is_empty());
    match (item.kind, &item.path) {
        _ if is_certain => None,
        (Kind::PathRule, Some(path)) if has_patterns => unscope(inquiry, path),
        (Kind::Skill, _) if item.fate == Fate::Reinjected => None,
        (Kind::File | Kind::Edit, path) => import(inquiry, path.as_ref()?),
        _ => move_words(inquiry),
    }
}

/// What gets a file past the reason for which the client turns it down.
pub(crate) fn for_rejection(inquiry: &Inquiry, rejection: &Rejection) -> Option<Remedy> {
    let path = &rejection.path;
    match &rejection.reason {
        Reason::Waiting { .. } => unscope(inquiry, path),
        Reason::TooDeep => import(inquiry, path),
        Reason::Shadowed { .. } | Reason::TooOld if NAMES.is_instructions(path) => {
            bridge(inquiry, path)
        }
        Reason::Outside => {
            let is_at_start = inquiry
                .workspace
                .at_start()
                .rejected
                .iter()
                .any(|own| own.path == *path);
            Some(Remedy::MoveInside {
                can_approve: is_at_start && rejection.import.is_some(),
            })
        }
        Reason::Missing => match inquiry.broken_imports().find(|(own, ..)| own.path == *path) {
            Some((_, site, meant)) => respell(inquiry, site, &meant),
            None => Some(Remedy::Lift),
        },
        _ => Some(Remedy::Lift),
    }
}

/// Putting the words in the project's main file, unless that would not load either.
pub(crate) fn move_words(inquiry: &Inquiry) -> Option<Remedy> {
    inquiry
        .move_words
        .get_or_init(|| try_moving_words(inquiry))
        .clone()
}

fn try_moving_words(inquiry: &Inquiry) -> Option<Remedy> {
    let main = inquiry.session.main_instructions();
    if is_noise(inquiry, &main) {
        return Some(Remedy::Reencode { file: main });
    }
    let text = inquiry.workspace.reader.text(&main).unwrap_or_default() + "\n\nWords.";
    let works =
        !inquiry.session.has_disk() || loads_with(inquiry, &main, text, &main) == Loads::AtStart;
    works.then_some(Remedy::MoveWords { to: main })
}

/// Importing a document from the project's main file. That is no remedy for source code.
pub(crate) fn import(inquiry: &Inquiry, path: &Path) -> Option<Remedy> {
    if extension(path)? != "md" || !path.starts_with(inquiry.session.cwd()) {
        return None;
    }
    let main = inquiry.session.main_instructions();
    if !inquiry.session.has_disk() {
        return Some(Remedy::AddImport {
            import: imports::spelling(&main, path),
            to: main,
        });
    }
    import_into(inquiry, &main, path)
}

/// Giving a file the name or the place in which it would be read.
pub(crate) fn rename(inquiry: &Inquiry, path: &Path, right: &Path) -> Option<Remedy> {
    let reader = &inquiry.workspace.reader;
    if reader.is_file(right) && !inquiry.is_same_file(path, right) {
        let is_read = inquiry
            .inventory
            .as_ref()?
            .reaches(&reader.canonicalize(right)?);
        return if is_read {
            Some(Remedy::Merge {
                into: right.to_owned(),
            })
        } else {
            move_words(inquiry)
        };
    }
    if loads_with(inquiry, right, reader.text(path)?, right) == Loads::Never
        || loses_imports(inquiry, path, right)
    {
        let imported = if right.ends_with(&NAMES.skill_md) {
            None
        } else {
            import(inquiry, path)
        };
        return imported.or_else(|| move_words(inquiry));
    }
    // A relative link would lead nowhere from another folder.
    if reader.is_link(path) && path.parent() != right.parent() {
        return Some(Remedy::Link {
            name: right.to_owned(),
        });
    }
    Some(Remedy::Rename {
        to: right.to_owned(),
    })
}

/// Whether an instruction file has an import that would find nothing from the folder of `right`.
fn loses_imports(inquiry: &Inquiry, path: &Path, right: &Path) -> bool {
    let Workspace {
        reader, machine, ..
    } = inquiry.workspace;
    let finds = |import: &Import, holder: &Path| {
        holder
            .parent()
            .and_then(|dir| machine.resolve(&import.target, dir))
            .is_some_and(|target| reader.is_file(&target))
    };
    let Some(document) = inquiry.document(path) else {
        return false;
    };
    (NAMES.is_instructions(right) || NAMES.is_rule(right))
        && document
            .imports
            .iter()
            .any(|import| finds(import, path) && !finds(import, right))
}

/// Whether a file is in an encoding such as UTF-16, so that nothing that is added to it can work.
fn is_noise(inquiry: &Inquiry, path: &Path) -> bool {
    inquiry
        .document(path)
        .is_some_and(|document| document.raw.contains('\0'))
}

/// Rewriting an import so that it finds the file that it was meant for.
pub(crate) fn respell(inquiry: &Inquiry, site: &ImportSite, meant: &MeantImport) -> Option<Remedy> {
    let holder = inquiry.inventory.as_ref()?.importer(site);
    let import = imports::spelling(&holder, &meant.path);
    let mut text = inquiry.document(&holder)?.raw.clone();
    text.replace_range(site.import.span.clone(), &format!("{import} "));
    let works = loads_with(inquiry, &holder, text, &meant.path) != Loads::Never;
    works.then_some(Remedy::RespellImport {
        file: site.file.clone(),
        line: inquiry.line_of(site)?,
        import,
    })
}

pub(crate) fn reload(inquiry: &Inquiry, kind: Kind) -> Option<Remedy> {
    Some(Remedy::Reload {
        compaction_helps: inquiry.session.spec().survival.fate(kind) == Fate::Reloaded,
    })
}

/// Without `paths`, a rule loads at the start only if its folder of rules is read then. A nested
/// one would still wait.
fn unscope(inquiry: &Inquiry, rule: &Path) -> Option<Remedy> {
    let cwd = inquiry.session.cwd();
    let rules_dir = rule.ancestors().find(|dir| ConfigDir::Rules.matches(dir));
    let is_nested = rules_dir
        .is_some_and(|dir| dir.starts_with(cwd) && dir != ConfigDir::Rules.of_project(cwd));
    if is_nested {
        move_words(inquiry)
    } else {
        Some(Remedy::Unscope)
    }
}

/// A CLAUDE.md beside an AGENTS.md that imports it. Above the working folder an import is refused,
/// and a link is not.
fn bridge(inquiry: &Inquiry, agents: &Path) -> Option<Remedy> {
    let beside = agents.with_file_name(&NAMES.claude_md);
    import_into(inquiry, &beside, agents).or_else(|| {
        let reader = &inquiry.workspace.reader;
        let works = reader.entry(&beside).is_none()
            && loads_with(inquiry, &beside, reader.text(agents)?, &beside) != Loads::Never;
        if works {
            Some(Remedy::Link { name: beside })
        } else {
            move_words(inquiry)
        }
    })
}

fn import_into(inquiry: &Inquiry, holder: &Path, path: &Path) -> Option<Remedy> {
    let reader = &inquiry.workspace.reader;
    if is_noise(inquiry, holder) {
        return Some(Remedy::Reencode {
            file: holder.to_owned(),
        });
    }
    // A path counts from where the importing file really is.
    let import = match reader.canonicalize(holder).zip(reader.canonicalize(path)) {
        Some((holder, path)) => imports::spelling(&holder, &path),
        None => imports::spelling(holder, path),
    };
    let text = format!("{}\n\n{import}\n", reader.text(holder).unwrap_or_default());
    (loads_with(inquiry, holder, text, path) != Loads::Never).then(|| Remedy::AddImport {
        to: holder.to_owned(),
        import,
    })
}

/// When `target` would load if the file `changed` held `text`. A change that turns off a file of
/// the start, as a new CLAUDE.md does to AGENTS.md, counts as one that does not work.
fn loads_with(inquiry: &Inquiry, changed: &Path, text: String, target: &Path) -> Loads {
    let workspace = inquiry.workspace.with_file(changed, text);
    let inventory = Inventory::new(&workspace, vec![changed.to_owned(), target.to_owned()]);
    let mut before = inquiry.workspace.at_start().files.iter();
    if before.any(|file| !inventory.reaches(&file.canonical)) {
        return Loads::Never;
    }
    let is_agent = || {
        agents::entries(&workspace)
            .iter()
            .any(|agent| agent.is_from(target))
    };
    match workspace.reader.canonicalize(target) {
        Some(target)
            if inventory
                .at_start()
                .iter()
                .any(|file| file.canonical == target) =>
        {
            Loads::AtStart
        }
        Some(target) if inventory.reaches(&target) || is_agent() => Loads::Later,
        _ => Loads::Never,
    }
}
