//! Why a file, a skill or a phrase is in the window or is not, what a compaction does to it, and
//! how to make it last.

mod absent;
mod answer;
mod candidates;
mod chain;
mod file;
mod inquiry;
mod nearest;
mod phrase;
mod remedy;
mod skill;
mod subagents;
mod waiting;

use std::path::{Path, PathBuf};

use path_clean::PathClean;

pub(crate) use self::answer::{
    Answer, Holder, Link, Load, Nearest, Obstacle, Occurrence, Remedy, SaidIn, ScopeSlip, Subject,
    Withheld,
};
use self::inquiry::Inquiry;
use crate::session::Session;
use crate::spec::{ConfigDir, NAMES};

/// Answers for `asked`, which may be a path from `cwd`, the name of a skill or a rule, or a phrase.
pub(crate) fn run(session: &Session, asked: &str, cwd: &Path) -> Answer {
    let path = session
        .workspace()
        .machine
        .resolve(asked, cwd)
        .unwrap_or_else(|| cwd.join(asked).clean());
    let path = candidates::as_opened(&session.workspace().reader, path);
    let inquiry = Inquiry::new(session, &path);
    let mut answer = answer(&inquiry, asked, &path);
    // The first is the one that decides.
    if let Some(first) = answer.occurrences.first_mut() {
        first.withheld = subagents::withheld(&inquiry, first);
    }
    answer
}

fn answer(inquiry: &Inquiry, asked: &str, path: &Path) -> Answer {
    let session = inquiry.session;
    let reader = &session.workspace().reader;
    if reader.entry(path).is_some() && !reader.is_dir(path) {
        return file::answer(inquiry, path);
    }
    let name = asked.trim_start_matches('/');
    if let Some(answer) =
        skill::named(inquiry, name).or_else(|| skill::at(inquiry, &path.join(&NAMES.skill_md)))
    {
        return answer;
    }
    let known = in_window(session, asked)
        .map(Path::to_owned)
        .or_else(|| on_disk(inquiry, name, path));
    if let Some(known) = known {
        return file::answer(inquiry, &known);
    }
    let looks_like_a_path =
        !asked.contains(char::is_whitespace) && asked.contains('/') && path.extension().is_some();
    if looks_like_a_path {
        file::answer(inquiry, path)
    } else {
        phrase::answer(inquiry, asked)
    }
}

/// The shortest path in the window that ends in `asked`.
fn in_window<'s>(session: &'s Session, asked: &str) -> Option<&'s Path> {
    let end = asked.replace('\\', "/");
    let paths = session
        .window()
        .items
        .iter()
        .filter_map(|item| item.path.as_deref());
    paths
        .filter(|known| known.ends_with(&end))
        .min_by_key(|known| known.as_os_str().len())
}

/// The file that a bare name stands for: an instruction file, an agent, a file that was meant as
/// one of those or as a skill, or else the project's only file of that name. `dir` is the name
/// taken as a folder.
fn on_disk(inquiry: &Inquiry, name: &str, dir: &Path) -> Option<PathBuf> {
    let has_stem = |path: &Path| path.file_stem().is_some_and(|stem| stem == name);
    let mut considered = inquiry.considered();
    if let Some(path) =
        considered.find(|path| path.ends_with(name) || (NAMES.is_rule(path) && has_stem(path)))
    {
        return Some(path.to_owned());
    }

    let suffix = format!(":{name}");
    let mut entries = inquiry.agents().into_iter().map(|(entry, _)| entry);
    if let Some(agent) = entries.find(|entry| entry.name == name || entry.name.ends_with(&suffix)) {
        return agent.path;
    }

    let skill = Path::new(name).join(&NAMES.skill_md);
    let mut linked = inquiry.behind_text_links();
    if let Some((path, _)) = linked.find(|(_, meant)| has_stem(meant) || meant.ends_with(&skill)) {
        return Some(path);
    }

    for (path, miss) in inquiry.near_misses() {
        let is_meant = if miss.right.ends_with(&NAMES.skill_md) {
            miss.right.parent().is_some_and(|own| own.ends_with(name)) || path.parent() == Some(dir)
        } else {
            has_stem(path) && !NAMES.is_instructions(&miss.right)
        };
        if is_meant || path.ends_with(name) {
            return Some(path.to_owned());
        }
    }

    // A command or an agent that is in its folder, and isn't listed all the same.
    let is_placed = |path: &Path| {
        path.ancestors()
            .any(|dir| ConfigDir::Commands.matches(dir) || ConfigDir::Agents.matches(dir))
    };
    let mut markdown = inquiry
        .inventory
        .iter()
        .flat_map(|inventory| &inventory.markdown);
    if let Some(path) = markdown.find(|path| has_stem(path) && is_placed(path)) {
        return Some(path.clone());
    }

    let mut namesakes = inquiry
        .files
        .iter()
        .filter(|file| file.extension().is_some() && file.ends_with(name));
    let only = namesakes.next()?;
    namesakes.next().is_none().then(|| only.clone())
}
