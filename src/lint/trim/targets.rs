//! Gives each move a file that is free, and drops one that saves too little.

use std::collections::HashSet;
use std::path::PathBuf;

use super::writer::{description, main_file, reminder, slug, stub};
use super::{Home, Method, Move};
use crate::lint::input::LintInput;
use crate::spec::{ConfigDir, NAMES};
use crate::tokens::Tokens;

/// A move must save at least this, after its pointer, its prohibitions and its description.
const MIN_SAVING: Tokens = 100;

/// The names that are taken.
pub(super) struct Targets<'t> {
    input: &'t LintInput<'t>,
    taken: HashSet<PathBuf>,
}

impl<'t> Targets<'t> {
    pub(super) fn new(input: &'t LintInput<'t>) -> Self {
        Self {
            input,
            taken: HashSet::new(),
        }
    }

    /// Sets the move's target and what it saves, and tells whether it can and should be made.
    pub(super) fn assign(&mut self, found: &mut Move) -> bool {
        let input = self.input;
        let target = match found.method {
            Method::AddPaths => Some(found.path.clone()),
            Method::Unimport if found.home != Home::Skill => input
                .writable(&found.target)
                .filter(|path| !input.repository.may_hide(path)),
            _ => self.free_path(found),
        };
        let Some(target) = target else {
            return false;
        };
        found.target = target;
        let has_place =
            found.method == Method::Cut || found.kept.is_empty() || main_file(input).is_some();
        let entry = (found.home == Home::Skill)
            .then(|| format!("- {}: {}", found.skill_name(), description(found)));
        let left = if found.method == Method::Cut {
            stub(found, &[])
        } else {
            reminder(found, &found.path)
        };
        found.tokens -= input.count(&(left + &entry.unwrap_or_default()));
        has_place && found.tokens >= MIN_SAVING
    }

    fn free_path(&mut self, found: &Move) -> Option<PathBuf> {
        let input = self.input;
        let stem = || found.path.file_stem().unwrap_or_default().to_string_lossy();
        let name = Some(slug(&found.title))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| slug(&stem()));
        let bundled = &input.workspace.spec.loading.listing.bundled;
        for number in 1..100 {
            let name = if number == 1 {
                name.clone()
            } else {
                format!("{name}-{number}")
            };
            let (own, file) = if found.home == Home::Skill {
                let dir = ConfigDir::Skills.of_project(input.cwd()).join(&name);
                (dir.clone(), dir.join(&NAMES.skill_md))
            } else {
                let file = ConfigDir::Rules
                    .of_project(input.cwd())
                    .join(format!("{name}.md"));
                (file.clone(), file)
            };
            let is_a_skills = || {
                input.skills.iter().any(|skill| skill.answers_to(&name))
                    || bundled.iter().any(|(own, _)| *own == name)
            };
            let siblings = input.reader().children(own.parent()?);
            let is_there = siblings
                .iter()
                .any(|other| other.as_os_str().eq_ignore_ascii_case(&own))
                || input.repository.on_disk(&own).exists();
            if !(is_there || found.home == Home::Skill && is_a_skills()) && self.taken.insert(own) {
                return input.writable(&file);
            }
        }
        None
    }
}
