//! Why a file, a skill or a phrase is in the window or is not, what a compaction does to it, and
//! how to make it last.

mod absent;
mod answer;
mod chain;
mod file;
mod inquiry;
mod nearest;
mod phrase;
mod remedy;
mod skill;

use std::path::Path;

use path_clean::PathClean;

pub(crate) use self::answer::{
    Answer, Holder, Link, Load, Nearest, Obstacle, Occurrence, Remedy, SaidIn, ScopeSlip, Subject,
};
use self::inquiry::Inquiry;
use crate::session::Session;
use crate::spec::NAMES;

/// Answers for `asked`, which may be a path from `cwd`, the name of a skill or a rule, or a phrase.
pub(crate) fn run(session: &Session, asked: &str, cwd: &Path) -> Answer {
    let path = session
        .workspace()
        .machine
        .resolve(asked, cwd)
        .unwrap_or_else(|| cwd.join(asked).clean());
    let inquiry = Inquiry::new(session, &path);
    let reader = &session.workspace().reader;
    if reader.entry(&path).is_some() && !reader.is_dir(&path) {
        return file::answer(&inquiry, &path);
    }
    let name = asked.trim_start_matches('/');
    if let Some(answer) =
        skill::named(&inquiry, name).or_else(|| skill::at(&inquiry, &path.join(&NAMES.skill_md)))
    {
        return answer;
    }
    if let Some(known) = in_window(session, asked).or_else(|| on_disk(&inquiry, name, &path)) {
        return file::answer(&inquiry, known);
    }
    let looks_like_a_path =
        !asked.contains(char::is_whitespace) && asked.contains('/') && path.extension().is_some();
    if looks_like_a_path {
        file::answer(&inquiry, &path)
    } else {
        phrase::answer(&inquiry, asked)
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

/// The file that a bare name stands for: an instruction file, or one that was meant as a rule or a
/// skill. `dir` is the name taken as a folder.
fn on_disk<'i>(inquiry: &'i Inquiry, name: &str, dir: &Path) -> Option<&'i Path> {
    let has_stem = |path: &Path| path.file_stem().is_some_and(|stem| stem == name);
    let mut considered = inquiry.considered();
    let known =
        considered.find(|path| path.ends_with(name) || (NAMES.is_rule(path) && has_stem(path)));
    known.or_else(|| {
        let (path, _) = inquiry.near_misses().find(|(path, miss)| {
            let is_that_skill = miss.right.ends_with(Path::new(name).join(&NAMES.skill_md));
            let is_in_dir = miss.right.ends_with(&NAMES.skill_md) && path.parent() == Some(dir);
            is_that_skill
                || is_in_dir
                || path.ends_with(name)
                || (NAMES.is_rule(&miss.right) && has_stem(path))
        })?;
        Some(path)
    })
}
