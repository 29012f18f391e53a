//! Why a file, a skill or a phrase is in the window or is not, what a compaction does to it, and
//! how to make it last. This file finds out which of the three was asked about.

mod answer;
mod chain;
mod file;
mod inquiry;
mod phrase;
mod remedy;
mod skill;
mod waiting;

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use self::answer::Obstacle;
pub(crate) use self::answer::{Answer, Holder, Load, Place, SaidIn, Slug, Subject};
use self::inquiry::Inquiry;
use crate::session::Session;
use crate::spec::{ConfigDir, NAMES};

/// Answers for `asked`, which may be a path from `cwd`, the name of a skill or a rule, or a phrase.
pub(crate) fn run(session: &Session, asked: &str, cwd: &Path) -> Answer {
    let path = session.workspace().machine.resolve(asked, cwd);
    let path = path.unwrap_or_else(|| cwd.join(asked).clean());
    let path = inquiry::as_opened(session.workspace(), &path).unwrap_or(path);
    let inquiry = Inquiry::new(session, &path);
    let mut answer = answer(&inquiry, asked, &path);
    // Only the place that decides speaks of subagents.
    if let Some(first) = answer.places.first_mut() {
        first.withheld = chain::withheld(&inquiry, first);
    }
    answer
}

fn answer(inquiry: &Inquiry, asked: &str, path: &Path) -> Answer {
    let reader = &inquiry.workspace.reader;
    if reader.entry(path).is_some() && !reader.is_dir(path) {
        return file::answer(inquiry, path);
    }
    // A skill is often named as it is typed, with a slash, or by its folder.
    let name = asked.trim_start_matches('/');
    let skill_md = path.join(&NAMES.skill_md);
    if let Some(answer) = skill::named(inquiry, name).or_else(|| skill::at(inquiry, &skill_md)) {
        return answer;
    }
    // A path that leads to nothing is still answered as one, and not searched for as words.
    let is_path =
        !asked.contains(char::is_whitespace) && asked.contains('/') && path.extension().is_some();
    match in_window(inquiry, asked).or_else(|| on_disk(inquiry, name, path)) {
        Some(known) => file::answer(inquiry, &known),
        None if is_path => file::answer(inquiry, path),
        None => phrase::answer(inquiry, asked),
    }
}

/// The shortest path in the window that ends in `asked`.
fn in_window(inquiry: &Inquiry, asked: &str) -> Option<PathBuf> {
    // The window's paths are compared by their steps, and a user on Windows types `\`.
    let end = asked.replace('\\', "/");
    let items = inquiry.session.window().items.iter();
    let paths = items
        .flat_map(|item| &item.path)
        .filter(|path| path.ends_with(&end));
    paths.min_by_key(|path| path.as_os_str().len()).cloned()
}

/// The file that a bare name stands for: an instruction file, an agent, a file that was meant as
/// one of those or as a skill, or else the project's only file of that name. `dir` is the name
/// taken as a folder.
fn on_disk(inquiry: &Inquiry, name: &str, dir: &Path) -> Option<PathBuf> {
    let inventory = inquiry.inventory.as_ref()?;
    let has_stem = |path: &Path| path.file_stem().is_some_and(|stem| stem == name);
    for path in inventory.considered() {
        if path.ends_with(name) || (NAMES.is_rule(path) && has_stem(path)) {
            return Some(path.to_owned());
        }
    }
    for (agent, _) in inventory.agents() {
        // A plugin's agent also answers to its name without the plugin's.
        if agent.name == name || agent.name.ends_with(&format!(":{name}")) {
            return agent.path;
        }
    }
    for (path, meant) in inquiry.behind_text_links() {
        if has_stem(&meant) || meant.ends_with(Path::new(name).join(&NAMES.skill_md)) {
            return Some(path);
        }
    }
    for (path, miss) in inventory.near_misses() {
        let is_meant = if miss.right.ends_with(&NAMES.skill_md) {
            miss.right.parent().is_some_and(|own| own.ends_with(name)) || path.parent() == Some(dir)
        } else {
            // The word "claude" is no question about a `claude.md`.
            has_stem(path) && !NAMES.is_instructions(&miss.right)
        };
        if is_meant || path.ends_with(name) {
            return Some(path.to_owned());
        }
    }
    // A command or an agent that is in its folder, and isn't listed all the same.
    for path in inventory.markdown.iter().filter(|path| has_stem(path)) {
        let mut dirs = path.ancestors();
        if dirs.any(|dir| ConfigDir::Commands.matches(dir) || ConfigDir::Agents.matches(dir)) {
            return Some(path.clone());
        }
    }
    // Without an extension, a word such as "build" is more likely a phrase.
    let files = inquiry.files.iter();
    let mut namesakes = files.filter(|file| file.extension().is_some() && file.ends_with(name));
    let only = namesakes.next()?;
    namesakes.next().is_none().then(|| only.clone())
}
