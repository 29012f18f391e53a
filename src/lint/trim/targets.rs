//! Gives each move a file that is free and that the client would load, and works out its saving.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::judge::Doubt;
use super::scope::Scopes;
use super::writer::stub;
use super::{Home, Method, Move, Obstacle};
use crate::lint::input::LintInput;
use crate::spec::{ConfigDir, NAMES};
use crate::text::{secrets, utf16};
use crate::tokens::Tokens;
use crate::workspace::instructions::exclusions;
use crate::workspace::skills::{invocation, listing};
use crate::workspace::{Reason, Revealed, Workspace};

/// A suggestion must save at least this, even after a source file has been read.
const MIN_SAVING: Tokens = 100;
/// How many numbers are tried after a name that is taken.
const MAX_NAMESAKES: usize = 100;
const MAX_NAME_WORDS: usize = 5;

pub(super) struct Targets<'t> {
    input: &'t LintInput<'t>,
    scopes: &'t Scopes<'t>,
    /// The names in the folders of rules and skills, in lower case, with the new ones.
    taken: HashSet<String>,
    /// The characters that the listing of skills has left.
    room: usize,
}

impl<'t> Targets<'t> {
    pub(super) fn new(input: &'t LintInput<'t>, scopes: &'t Scopes<'t>) -> Self {
        let dirs = [ConfigDir::Rules, ConfigDir::Skills].map(|dir| dir.of_project(input.cwd()));
        let present = dirs.iter().flat_map(|dir| input.reader().children(dir));
        // These are the two listings that `skill-listing-overflow` judges.
        let skills = input.workspace.skills_given(&Revealed::default());
        let bundled = listing::bundled_chars(input.workspace, &skills);
        let room = listing::room(input.workspace, &skills, bundled);
        let in_small = input.small.as_ref().map(|it| listing::room(it, &skills, 0));
        Self {
            input,
            scopes,
            taken: present.map(|path| folded(&path)).collect(),
            room: in_small.map_or(room, |in_small| in_small.min(room)),
        }
    }

    /// Names a suggestion after its title, and tells whether it saves enough to be made.
    pub(super) fn suggest(&mut self, found: &mut Move) -> Result<bool, Obstacle> {
        let stem = found.path.file_stem().unwrap_or_default().to_string_lossy();
        let mut name = slug(&secrets::mask(&found.title));
        if name.is_empty() {
            name = slug(&stem);
        }
        // A skill of that name would take over a command of Claude Code's.
        if found.home.is_skill() && NAMES.commands.has(&name) {
            name += "-guide";
        }
        let mut target = self.target(found, &name);
        for number in 2..MAX_NAMESAKES {
            if matches!(target, Err(Obstacle::NameTaken(_))) {
                target = self.target(found, &format!("{name}-{number}"));
            }
        }
        found.target = target?;
        self.measure(found);
        if found.lasting < MIN_SAVING {
            return Ok(false);
        }
        if self.input.repository.may_hide(&found.target) {
            found.doubts.push(Doubt::Ignored);
        }
        self.take(found).map(|()| true)
    }

    /// Gives a move the name that a plan has chosen.
    pub(super) fn assign(&mut self, found: &mut Move, name: &str) -> Result<(), Obstacle> {
        found.target = self.target(found, name)?;
        self.measure(found);
        self.take(found)
    }

    fn target(&self, found: &Move, name: &str) -> Result<PathBuf, Obstacle> {
        let input = self.input;
        let target = match (found.method, &found.home) {
            (_, Home::Skill { .. }) => self.free_skill(name)?.join(&NAMES.skill_md),
            (Method::AddPaths, _) => return Ok(found.path.clone()),
            (Method::Unimport, _) if input.repository.may_hide(&found.target) => {
                return Err(Obstacle::Unshared(found.target.clone()));
            }
            (Method::Unimport, _) => found.target.clone(),
            (Method::Cut, _) => {
                let dir = ConfigDir::Rules.of_project(input.cwd());
                self.free(dir.join(format!("{name}.md")), name)?
            }
        };
        let canonical = input.writable(&target);
        let canonical = canonical.ok_or_else(|| Obstacle::Unshared(target.clone()))?;
        turned_off(input.workspace, &found.home, &target, &canonical).map_or(Ok(canonical), Err)
    }

    /// The folder of a new skill.
    fn free_skill(&self, name: &str) -> Result<PathBuf, Obstacle> {
        let input = self.input;
        let lower = name.to_lowercase();
        if NAMES.commands.has(&lower) {
            return Err(Obstacle::Command(lower));
        }
        if input.skills.iter().any(|skill| skill.answers_to(name)) {
            return Err(Obstacle::NameTaken(name.to_owned()));
        }
        self.free(ConfigDir::Skills.of_project(input.cwd()).join(name), name)
    }

    /// The disk may have a file that git ignores, and may not tell letter cases apart.
    fn free(&self, path: PathBuf, name: &str) -> Result<PathBuf, Obstacle> {
        let is_taken =
            self.taken.contains(&folded(&path)) || self.input.repository.on_disk(&path).exists();
        if is_taken {
            return Err(Obstacle::NameTaken(name.to_owned()));
        }
        Ok(path)
    }

    fn measure(&self, found: &mut Move) {
        let input = self.input;
        let size = input.count(found.sent());
        // The pointer and the line in the listing stay in every session.
        let stub = (found.method == Method::Cut).then(|| stub(found, &[]));
        found.tokens = size - input.count(&(stub.unwrap_or_default() + &listed(found)));
        found.lasting = found.tokens;
        if let Home::Rule { paths } = &found.home {
            let spec = &input.workspace.spec;
            let loaded = size + spec.wrapper_tokens(spec.loading.wrapper_tokens.on_demand);
            found.lasting -= (loaded as f64 * self.scopes.share(paths)).round() as Tokens;
        }
    }

    /// Keeps a move's name, and its room in the listing, from the later ones.
    fn take(&mut self, found: &Move) -> Result<(), Obstacle> {
        let left = self.room.checked_sub(utf16::len(&listed(found)));
        self.room = left.ok_or(Obstacle::ListingFull)?;
        let (dir, name) = match found.home {
            Home::Skill { .. } => (ConfigDir::Skills, found.target.parent()),
            Home::Rule { .. } => (ConfigDir::Rules, Some(&*found.target)),
        };
        // The target is a real path, and the folder may be a link.
        let name = name.and_then(Path::file_name).unwrap_or_default();
        let path = dir.of_project(self.input.cwd()).join(name);
        self.taken.insert(folded(&path));
        Ok(())
    }
}

/// How the settings would keep a new file from loading, if they would.
pub(crate) fn turned_off(
    workspace: &Workspace,
    home: &Home,
    target: &Path,
    canonical: &Path,
) -> Option<Obstacle> {
    if home.is_skill() {
        let name = target.parent()?.file_name()?.to_string_lossy();
        return (!invocation::may_invoke(workspace, &name)).then_some(Obstacle::SkillDenied);
    }
    match exclusions::exclusion(workspace, target, canonical)? {
        Reason::Excluded { pattern, .. } => Some(Obstacle::Excluded(pattern)),
        _ => None,
    }
}

/// What a move adds to the listing of skills.
fn listed(found: &Move) -> String {
    match &found.home {
        Home::Skill { description } => format!("- {}: {description}\n", found.skill_name()),
        Home::Rule { .. } => String::new(),
    }
}

fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

/// The first words of a title, up to any remark in brackets or after a dash.
fn slug(title: &str) -> String {
    let parts = title.split(['(', '（', '—', ':', '：']);
    let parts = parts.filter(|part| part.contains(char::is_alphabetic));
    // In "Step 2: Sync the fork", the name comes second.
    let main = parts.min_by_key(|part| part.trim_end().ends_with(|ch: char| ch.is_ascii_digit()));
    let words = main
        .unwrap_or_default()
        .split(|ch: char| !ch.is_alphanumeric());
    let words = words.skip_while(|word| word.chars().all(char::is_numeric));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name = words[..words.len().min(MAX_NAME_WORDS)].join("-");
    name.to_lowercase().chars().take(50).collect()
}
