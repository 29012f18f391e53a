//! The answer for a path: how the file came into the window, or why it doesn't load or hasn't yet.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::inquiry::{Inquiry, move_up};
use super::waiting::{self, Awaited};
use super::{Answer, Load, Obstacle, Place, Slug, Subject, chain, remedy, skill};
use crate::files::extension;
use crate::piece::{Form, Piece};
use crate::session::Session;
use crate::spec::{ConfigDir, Fate, Kind, NAMES};
use crate::transcript::shell;
use crate::window::{Item, total, turns};
use crate::workspace::instructions::memory;
use crate::workspace::skills::listing;
use crate::workspace::{
    FileRole, Instructions, Inventory, Listed, NearMiss, Reason, Rejection, Revealed, Trigger,
    hooks,
};

pub(super) fn answer(inquiry: &Inquiry, path: &Path) -> Answer {
    if let Some(answer) = skill::at(inquiry, path) {
        return answer;
    }
    let mut place = place(inquiry, path);
    place.path = Some(path.to_owned());
    // What touching it loads is of interest for a source file, and not for one that is meant as
    // instructions.
    let signs = [
        Slug::Misnamed,
        Slug::TextLink,
        Slug::BrokenImport,
        Slug::OutOfReach,
    ];
    let is_source = inquiry.session.has_disk()
        && inquiry.instructions_at(path).is_none()
        && inquiry.rejection_of(path).is_none()
        && inquiry.agent_at(path).is_none()
        && !signs.into_iter().any(|slug| place.has(slug));
    Answer {
        loads: is_source.then(|| loads(inquiry, path)),
        ..Answer::new(Subject::File(path.to_owned()), vec![place])
    }
}

fn place(inquiry: &Inquiry, path: &Path) -> Place {
    // A transcript names an agent, and not its file.
    let agent = inquiry.agent_at(path).map(|(entry, _)| entry.name);
    let is_own = |piece: &Piece| {
        (piece.kind == Kind::AgentEntry && agent.as_ref() == Some(&piece.name))
            || (inquiry.is_from(piece, path) && piece.form != Form::Reference)
    };
    let items = inquiry.items(is_own);
    // A start file says more than a read of it, and a read more than an edit. Among equals the
    // latest counts.
    let latest = items.iter().copied().rev();
    let best = latest.min_by_key(|item| (!item.kind.is_start_file(), item.kind == Kind::Edit));
    let Some(item) = best else {
        return gone(inquiry, path, is_own);
    };
    let mut found = chain::place(inquiry, item);
    found.tokens = total(items);
    add_lateness(inquiry, &mut found, item);
    if item.kind.is_instructions()
        && let Some((file, _)) = inquiry.instructions_at(path)
    {
        if is_stale(item, &file) {
            found.obstacles.push(Obstacle::newer());
        }
        if let Some(line) = file.first_lost_line() {
            found.obstacles.push(Obstacle::past_cut(line));
            found.remedy = Some(move_up(Some(line)));
        }
        found.add_fault(inquiry.fault_in(path, file.role()));
    } else if item.kind == Kind::PathRule {
        found.add_fault(inquiry.fault_in(path, FileRole::Rule));
    } else if item.kind == Kind::AgentEntry {
        found.add_fault(inquiry.fault_in(path, FileRole::Agent));
    }
    found
}

/// Whether a file has changed since it was sent.
fn is_stale(sent: &Piece, file: &Instructions) -> bool {
    // Memory grows in the course of a session, so only its start counts.
    if file.kind == Kind::Memory {
        let start = file.text().trim().lines().next().unwrap_or_default();
        return !sent.text().contains(start);
    }
    // The client trims and wraps what it sends, so white space can't be compared.
    let [sent, now] = [sent.text(), file.text()].map(|it| String::from_iter(it.split_whitespace()));
    !sent.contains(&now)
}

/// If an item loaded on demand, says at which prompts it was absent, and which touch failed to load
/// it.
pub(super) fn add_lateness(inquiry: &Inquiry, found: &mut Place, item: &Item) {
    if !item.kind.is_on_demand() {
        return;
    }
    let is_own = |piece: &Piece| piece.kind.is_on_demand() && piece.path == item.path;
    found.absent_at = absent_at(inquiry.session, is_own);
    if let Some(awaited) = item.path.as_ref().and_then(|it| Awaited::by(inquiry, it)) {
        found
            .obstacles
            .extend(awaited.missed_touch(inquiry, item.prompt));
    }
}

/// A file that isn't in the window, though a compaction may have taken it out or left its path.
fn gone(inquiry: &Inquiry, path: &Path, is_own: impl Fn(&Piece) -> bool) -> Place {
    let mut past = Vec::from_iter(inquiry.compacted(&is_own));
    if !inquiry.items(|item| inquiry.is_from(item, path)).is_empty() {
        past.push(Obstacle::new(Slug::OnlyNamed, "Only its path came back."));
    }
    let mut found = absent(inquiry, path);
    if !past.is_empty() {
        // These would deny that it was ever there.
        let denials = [Slug::Unread, Slug::Missing, Slug::Unlogged];
        found.obstacles.retain(|it| !denials.contains(&it.slug));
        found.obstacles.splice(0..0, past);
        if Awaited::by(inquiry, path).is_some() {
            found.absent_at = absent_at(inquiry.session, is_own);
        }
    }
    found
}

/// The prompts in whose turns no window held a piece for which `is_own` is true.
fn absent_at(session: &Session, is_own: impl Fn(&Piece) -> bool) -> Vec<RangeInclusive<usize>> {
    let earlier = session.past_windows();
    let earlier = earlier.map(|(window, _)| Cow::Owned(window.replay(session.spec())));
    let mut runs = Vec::new();
    // The first prompt that is not yet accounted for.
    let mut next = 1;
    let mut last = 0;
    for replayed in earlier.chain([Cow::Borrowed(session.replayed())]) {
        last = last.max(*turns::live_prompts(&replayed).end());
        let mut events = replayed.events.iter();
        if let Some(arrival) = events.find(|event| event.piece().is_some_and(|it| is_own(it))) {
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
    skills.retain(|skill| from_start.iter().all(|it| it.canonical != skill.canonical));

    let files = workspace.on_touch(path, Trigger::Read).files;
    let files = files.iter().map(|file| file.piece(&workspace.spec));
    let entries = listing::entries(workspace, &skills, 0);
    let loads = files.chain(entries.iter().map(Listed::piece)).map(|piece| {
        // A path that came back without its text doesn't count as loaded.
        let mut whole = window.items.iter().filter(|it| it.form != Form::Reference);
        Load {
            tokens: piece.estimate(window.family),
            in_window: whole.any(|item| item.owner() == piece.owner()),
            piece,
        }
    });
    loads.collect()
}

/// Why the file at a path doesn't load, or hasn't yet.
pub(super) fn absent(inquiry: &Inquiry, path: &Path) -> Place {
    let unlogged = "The transcript doesn't show that it was read or loaded.";
    let unlogged = Obstacle::new(Slug::Unlogged, unlogged);
    let Some(inventory) = &inquiry.inventory else {
        // No remedy is given for a project that isn't here to try it on.
        let printed = printed_by_hook(inquiry, path).map(|it| it.with_remedy(None));
        return printed.unwrap_or(unlogged).into();
    };
    if let Some((file, dir)) = inquiry.instructions_at(path) {
        not_yet_loaded(inquiry, &file, dir)
    } else if let Some((_, refusal)) = inquiry.agent_at(path) {
        // The agent's file is in order, so only its place or its age can keep it out.
        Place::from(match refusal {
            Some(reason) => inquiry.rejected(&reason),
            // An older client names its agents in a tool's definition.
            None if inquiry.items(|it| it.kind == Kind::AgentEntry).is_empty() => unlogged,
            None => Obstacle::newer().undone_by(remedy::reload(inquiry, Kind::AgentEntry)),
        })
    } else if let Some(link) = inquiry.text_link(path) {
        link.into()
    } else if let Some(rejection) = inventory.rejection_of(path) {
        rejected(inquiry, rejection)
    } else if inquiry.workspace.reader.entry(path).is_none() {
        Obstacle::new(Slug::Missing, "There is no such file.").into()
    } else if let Some(import) = badly_imported(inquiry, inventory, path) {
        import.into()
    } else if let Some(miss) = near_miss(inquiry, inventory, path) {
        misnamed(inquiry, path, &miss)
    } else {
        unconsidered(inquiry, path).into()
    }
}

fn not_yet_loaded(inquiry: &Inquiry, file: &Instructions, dir: Option<&Path>) -> Place {
    let spec = inquiry.session.spec();
    let mut found = Place::from(match dir {
        Some(dir) => inquiry
            .untouched(dir)
            .with_remedy(remedy::move_words(inquiry)),
        None => Obstacle::newer().undone_by(remedy::reload(inquiry, file.kind)),
    });
    found.waits = dir.is_some();
    // A start file that is newer than the window comes in with the next compaction.
    found.fate = dir.is_none().then_some(Fate::Reloaded);
    found.tokens = file.piece(spec).estimate(spec.model.family);
    let missed = dir.and_then(|dir| Awaited::In(dir).missed_touch(inquiry, usize::MAX));
    let cut = file.first_lost_line().map(Obstacle::past_cut);
    found.obstacles.extend(missed.into_iter().chain(cut));
    found.add_fault(inquiry.fault_in(&file.path, file.role()));
    found
}

fn rejected(inquiry: &Inquiry, rejection: &Rejection) -> Place {
    let path = &rejection.path;
    let mut obstacle = inquiry.rejected(&rejection.reason);
    if let Some(site) = &rejection.import {
        obstacle.text = format!(
            "is imported by {}, but {}",
            inquiry.site(site),
            obstacle.text
        );
    }
    obstacle.remedy = remedy::for_rejection(inquiry, rejection, obstacle.remedy);
    let mut found = Place::from(obstacle);
    found.waits = matches!(rejection.reason, Reason::Waiting { .. });
    if let Reason::LacksKey(_) = rejection.reason {
        // Most often the key is there, and the frontmatter can't be read.
        found.add_fault(inquiry.fault_in(path, FileRole::Agent));
    } else if let Some(awaited) = Awaited::by(inquiry, path)
        && let Some(document) = inquiry.document(path)
    {
        let obstacles = awaited.obstacles(inquiry);
        // A pattern that matches nothing wants mending, and not taking out.
        let mended = obstacles.iter().find_map(|it| it.remedy.clone());
        found.remedy = mended.or(found.remedy);
        found.obstacles.extend(obstacles);
        // A rule that has never loaded has no cut on record, so it is worked out here.
        if let Some(cut) = inquiry
            .workspace
            .on_demand_cut(Kind::PathRule, &document.text)
        {
            found
                .obstacles
                .push(Obstacle::past_cut(document.line_after(cut)));
        }
        found.add_fault(inquiry.fault_in(path, FileRole::Rule));
    }
    found
}

/// An import that was meant for the file at `path`, and leads to nothing.
fn badly_imported(inquiry: &Inquiry, inventory: &Inventory, path: &Path) -> Option<Obstacle> {
    let missing = inquiry
        .broken_imports()
        .map(|(_, site, miss)| (site.clone(), miss));
    let mut all = inventory.misread_imports().into_iter().chain(missing);
    let (site, miss) = all.find(|(_, miss)| inquiry.is_same_file(&miss.right, path))?;
    let (written, at, cause) = (&site.import.target, inquiry.site(&site), miss.cause);
    let text = format!("The import `@{written}` at {at} finds nothing, because {cause}.");
    let remedy = remedy::respell(inquiry, &site, &miss.right);
    Some(Obstacle::new(Slug::BrokenImport, text).with_remedy(remedy))
}

fn near_miss(inquiry: &Inquiry, inventory: &Inventory, path: &Path) -> Option<NearMiss> {
    // Behind a link, a file is a near miss only under the name by which the client would reach it.
    NearMiss::of_file(inquiry.workspace, path).or_else(|| {
        let mut all = inventory.near_misses();
        Some(all.find(|(other, _)| inquiry.is_same_file(other, path))?.1)
    })
}

fn misnamed(inquiry: &Inquiry, path: &Path, NearMiss { cause, right, .. }: &NearMiss) -> Place {
    // What else would keep it out once it has been moved.
    let is_in = |kind: ConfigDir| right.iter().any(|step| step == kind.name());
    let role = if is_in(ConfigDir::Rules) {
        FileRole::Rule
    } else if is_in(ConfigDir::Skills) || is_in(ConfigDir::Commands) {
        FileRole::Skill
    } else if is_in(ConfigDir::Agents) {
        FileRole::Agent
    } else {
        FileRole::Plain
    };
    let mut others = Vec::from_iter(inquiry.fault_in(path, role));
    if role == FileRole::Rule
        && let Some(document) = inquiry.document(path)
        && let Some(scope) = &document.scope
    {
        // A project's rules count from the folder around their `.claude`, and the user's from the
        // working folder.
        let rules = right.ancestors().find(|dir| ConfigDir::Rules.matches(dir));
        let base = rules.and_then(|dir| dir.ancestors().nth(2));
        let base = base.filter(|base| base.starts_with(inquiry.workspace.project.root()));
        let base = base.unwrap_or(inquiry.session.cwd());
        others.extend(waiting::no_match(inquiry, scope, base));
    }
    let name = inquiry.short(right);
    let text = format!("never loads, because {cause}. Claude Code looks for {name}.");
    let remedy = remedy::rename(inquiry, path, right, &others);
    let mut found = Place::from(Obstacle::new(Slug::Misnamed, text).with_remedy(remedy));
    found.obstacles.extend(others);
    found
}

/// A file that the client never looks at.
fn unconsidered(inquiry: &Inquiry, path: &Path) -> Obstacle {
    let text = "Claude Code doesn't look for it there, in a session that starts in this folder.";
    let out_of_reach = Obstacle::new(Slug::OutOfReach, text);
    if let Some(right) = in_working_dir(inquiry, path) {
        return out_of_reach.with_remedy(remedy::rename(inquiry, path, &right, &[]));
    }
    if let Some(printed) = printed_by_hook(inquiry, path) {
        return printed;
    }
    let settings = &inquiry.workspace.settings;
    let is_memory = memory::path(inquiry.workspace).is_some_and(|memory| memory == path);
    let has_known_name =
        NAMES.is_instructions(path) || NAMES.is_rule(path) || path.ends_with(&NAMES.skill_md);
    let memory_off_by = settings.memory_turned_off_by().filter(|_| is_memory);
    // With loading turned off the client considers nothing, so no rejection tells of it.
    match settings.instructions_turned_off_by().or(memory_off_by) {
        Some(by) if has_known_name || is_memory => inquiry.rejected(&Reason::TurnedOff { by }),
        _ if has_known_name => out_of_reach.with_remedy(remedy::move_words(inquiry)),
        _ => Obstacle::new(Slug::Unread, "Nothing has read or imported it.")
            .with_remedy(remedy::import(inquiry, path)),
    }
}

/// Where a command or an agent of some other folder would be in the working folder's own `.claude`.
fn in_working_dir(inquiry: &Inquiry, path: &Path) -> Option<PathBuf> {
    extension(path).filter(|extension| extension == "md")?;
    let mut kinds = [ConfigDir::Commands, ConfigDir::Agents].into_iter();
    let right = kinds.find_map(|kind| {
        let dir = path.ancestors().find(|dir| kind.matches(dir))?;
        let below = path.strip_prefix(dir).ok()?;
        Some(kind.of_project(inquiry.session.cwd()).join(below))
    });
    right.filter(|right| right != path)
}

/// What keeps out the output of a hook whose command prints this file.
fn printed_by_hook(inquiry: &Inquiry, path: &Path) -> Option<Obstacle> {
    let prints = |command: &str| {
        let words = shell::shown_files(command);
        words.iter().any(|word| match word.split_once('/') {
            // Of `$CLAUDE_PLUGIN_ROOT/a.md`, only the end is known.
            Some((variable, rest)) if variable.starts_with('$') => path.ends_with(rest),
            _ => inquiry.named_by_hook(word).is_some_and(|own| own == path),
        })
    };
    inquiry
        .hook_cut(|print| prints(&print.command))
        .or_else(|| {
            let mut commands = hooks::around_compaction(inquiry.workspace);
            commands
                .any(|it| prints(&it))
                .then(Obstacle::compaction_hook)
        })
}
