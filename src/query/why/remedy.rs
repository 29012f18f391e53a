//! Chooses the change to advise. One that adds, moves or imports a file is first tried on a copy of
//! the project in memory, so that none is advised that would not work.

use std::path::Path;

use super::inquiry::Inquiry;
use super::{Obstacle, Slug};
use crate::compact::Fated;
use crate::files::extension;
use crate::piece::Cause;
use crate::spec::{ConfigDir, Fate, Kind, NAMES};
use crate::workspace::instructions::imports;
use crate::workspace::{Import, ImportSite, Inventory, Reason, Rejection, agents};

/// When a file loads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loads {
    AtStart,
    Later,
}

/// What makes an item of the window last that would not.
pub(super) fn for_item(inquiry: &Inquiry, item: &Fated) -> Option<String> {
    // A message that this compaction happens to keep will be summarized by the next.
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

/// What gets a file past the reason for which the client turns it down. `usual` is what the reason
/// alone would advise.
pub(super) fn for_rejection(
    inquiry: &Inquiry,
    rejection: &Rejection,
    usual: Option<String>,
) -> Option<String> {
    let path = &rejection.path;
    match &rejection.reason {
        Reason::Waiting { .. } => unscope(inquiry, path),
        Reason::TooDeep => import(inquiry, path),
        Reason::Shadowed { .. } | Reason::TooOld if NAMES.is_instructions(path) => {
            bridge(inquiry, path)
        }
        Reason::Extension if rejection.import.is_none() => {
            Some("Keep the text in the rule itself, or link it to a .md file.".to_owned())
        }
        Reason::Outside => {
            // The client asks only about the imports that it meets at the start.
            let mut at_start = inquiry.workspace.at_start().rejected.iter();
            let or = if rejection.import.is_some() && at_start.any(|own| own.path == *path) {
                ", or approve outside imports when Claude Code asks"
            } else {
                ""
            };
            Some(format!("Move it into the working folder{or}."))
        }
        Reason::Missing => match inquiry.broken_imports().find(|(own, ..)| own == path) {
            Some((_, site, miss)) => respell(inquiry, site, &miss.right),
            None => usual,
        },
        _ => usual,
    }
}

/// Putting the words in the project's main file, unless that would not load either.
pub(super) fn move_words(inquiry: &Inquiry) -> Option<String> {
    let remedy = inquiry.move_words.get_or_init(|| {
        let main = inquiry.session.main_instructions();
        reencode(inquiry, &main).or_else(|| {
            // A blank file doesn't load, so the trial needs some words in it.
            let text = inquiry.workspace.reader.text(&main).unwrap_or_default() + "\n\nWords.";
            let works = !inquiry.session.has_disk()
                || loads_with(inquiry, &main, text, &main) == Some(Loads::AtStart);
            works.then(|| format!("Put what must always hold in {}.", name(inquiry, &main)))
        })
    });
    remedy.clone()
}

/// Importing a document from the project's main file. That is no remedy for source code.
pub(super) fn import(inquiry: &Inquiry, path: &Path) -> Option<String> {
    if extension(path)? != "md" || !path.starts_with(inquiry.session.cwd()) {
        return None;
    }
    import_into(inquiry, &inquiry.session.main_instructions(), path)
}

/// Giving a file the name or the place in which it would be read, and where `others` would still
/// keep it out.
pub(super) fn rename(
    inquiry: &Inquiry,
    path: &Path,
    right: &Path,
    others: &[Obstacle],
) -> Option<String> {
    let reader = &inquiry.workspace.reader;
    let name = inquiry.short(right);
    // A move would overwrite the file that has the right name already.
    if reader.is_file(right) && !inquiry.is_same_file(path, right) {
        if inquiry.inventory.as_ref()?.never_loads(right) {
            return move_words(inquiry);
        }
        return Some(format!("Move its text into {name}."));
    }
    let would_load = loads_with(inquiry, right, reader.text(path)?, right).is_some();
    if !would_load || loses_imports(inquiry, path, right) {
        // An imported skill would be sent in every session, which is not what a skill is for.
        let imported = (!right.ends_with(&NAMES.skill_md)).then(|| import(inquiry, path));
        return imported.flatten().or_else(|| move_words(inquiry));
    }
    // A relative link would lead nowhere from another folder.
    if reader.is_link(path) && path.parent() != right.parent() {
        return Some(format!("Make {name} a symlink to it."));
    }
    let mut steps = vec![format!("Move it to {name}.")];
    // A text link is mended where it stands, which is no step after a move.
    let left = others.iter().filter(|other| other.slug != Slug::TextLink);
    steps.extend(left.filter_map(|other| other.remedy.clone()));
    Some(steps.join(" "))
}

/// Whether an instruction file has an import that would find nothing from the folder of `right`.
fn loses_imports(inquiry: &Inquiry, path: &Path, right: &Path) -> bool {
    let workspace = inquiry.workspace;
    let finds = |import: &Import, holder: &Path| {
        let dir = holder.parent().unwrap_or(holder);
        let target = workspace.machine.resolve(&import.target, dir);
        target.is_some_and(|target| workspace.reader.is_file(&target))
    };
    let document = inquiry.document(path);
    let mut imports = document.iter().flat_map(|document| &document.imports);
    (NAMES.is_instructions(right) || NAMES.is_rule(right))
        && imports.any(|import| finds(import, path) && !finds(import, right))
}

/// Rewriting an import so that it finds the file that it was meant for.
pub(super) fn respell(inquiry: &Inquiry, site: &ImportSite, meant: &Path) -> Option<String> {
    let holder = inquiry.inventory.as_ref()?.importer(site);
    let import = imports::spelling(&holder, meant);
    let mut text = inquiry.document(&holder)?.raw.clone();
    // The space parts the path from any punctuation that follows it.
    text.replace_range(site.import.span.clone(), &format!("{import} "));
    loads_with(inquiry, &holder, text, meant)?;
    let site = inquiry.site(site);
    Some(format!(
        "Write `{import}` at {site}, with a space or a line end after it."
    ))
}

/// Having the client load something of this kind anew.
pub(super) fn reload(inquiry: &Inquiry, kind: Kind) -> &'static str {
    match inquiry.session.spec().survival.fate(kind) {
        Fate::Reloaded => "Run /compact or /clear, or start a new session.",
        _ => "Run /clear, or start a new session.",
    }
}

/// Without `paths`, a rule loads at the start only if its folder of rules is read then. A nested
/// one would still wait.
fn unscope(inquiry: &Inquiry, rule: &Path) -> Option<String> {
    let cwd = inquiry.session.cwd();
    let rules = rule.ancestors().find(|dir| ConfigDir::Rules.matches(dir));
    if rules.is_some_and(|dir| dir.starts_with(cwd) && dir != ConfigDir::Rules.of_project(cwd)) {
        return move_words(inquiry);
    }
    Some("Remove `paths` from its frontmatter, if it should hold for every file.".to_owned())
}

/// A CLAUDE.md beside an AGENTS.md that imports it.
fn bridge(inquiry: &Inquiry, agents: &Path) -> Option<String> {
    let reader = &inquiry.workspace.reader;
    let beside = agents.with_file_name(&NAMES.claude_md);
    if let Some(import) = import_into(inquiry, &beside, agents) {
        return Some(import);
    }
    // Above the working folder an import is refused, and a link is not.
    if reader.entry(&beside).is_none()
        && loads_with(inquiry, &beside, reader.text(agents)?, &beside).is_some()
    {
        return Some(format!("Make {} a symlink to it.", inquiry.short(&beside)));
    }
    move_words(inquiry)
}

fn import_into(inquiry: &Inquiry, holder: &Path, path: &Path) -> Option<String> {
    let reader = &inquiry.workspace.reader;
    if let Some(first) = reencode(inquiry, holder) {
        return Some(first);
    }
    let mut import = imports::spelling(holder, path);
    if inquiry.session.has_disk() {
        // A path counts from where the importing file really is.
        if let Some((holder, path)) = reader.canonicalize(holder).zip(reader.canonicalize(path)) {
            import = imports::spelling(&holder, &path);
        }
        let text = format!("{}\n\n{import}\n", reader.text(holder).unwrap_or_default());
        loads_with(inquiry, holder, text, path)?;
    }
    Some(format!(
        "Add the line `{import}` to {}.",
        name(inquiry, holder)
    ))
}

/// In a file whose encoding is such as UTF-16, nothing that is added can work.
fn reencode(inquiry: &Inquiry, path: &Path) -> Option<String> {
    let is_noise = inquiry.document(path)?.raw.contains('\0');
    let name = inquiry.short(path);
    is_noise.then(|| format!("First save {name} as UTF-8, since Claude Code can't read it."))
}

/// A bare "CLAUDE.md" could be the user's own, or a nested one.
fn name(inquiry: &Inquiry, path: &Path) -> String {
    match inquiry.short(path) {
        short if short == NAMES.claude_md => format!("the project's {short}"),
        short => short,
    }
}

/// When `target` would load, if ever, with `text` in the file `changed`.
fn loads_with(inquiry: &Inquiry, changed: &Path, text: String, target: &Path) -> Option<Loads> {
    let workspace = inquiry.workspace.with_file(changed, text);
    let inventory = Inventory::new(&workspace, vec![changed.to_owned(), target.to_owned()]);
    // A change that turns off a file of the start, as a new CLAUDE.md does to AGENTS.md, counts as
    // one that does not work.
    let mut before = inquiry.workspace.at_start().files.iter();
    if before.any(|file| !inventory.reaches(&file.canonical)) {
        return None;
    }
    let canonical = workspace.reader.canonicalize(target)?;
    if inventory
        .at_start()
        .iter()
        .any(|it| it.canonical == canonical)
    {
        return Some(Loads::AtStart);
    }
    // The inventory's paths leave out the agents.
    let loads = inventory.reaches(&canonical)
        || agents::entries(&workspace)
            .iter()
            .any(|it| it.is_from(target));
    loads.then_some(Loads::Later)
}
