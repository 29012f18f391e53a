//! Gives each move a file that is free and that the client would load, and works out its saving.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::scope::Scopes;
use super::start_file::StartFiles;
use super::writer::stub;
use super::{Home, Method, Move};
use crate::files::display_path;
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
    pub(super) fn new(StartFiles { input, scopes, .. }: &'t StartFiles<'t>) -> Self {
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
    pub(super) fn suggest(&mut self, found: &mut Move) -> Result<bool> {
        let stem = found.path.file_stem().unwrap_or_default().to_string_lossy();
        // A name shows in every listing of the folder, so no secret may enter it.
        let mut name = slug(&secrets::mask(&found.title));
        // A title may have no letters at all.
        if name.is_empty() {
            name = slug(&stem);
        }
        // A skill of that name would take over a command of Claude Code's.
        if found.home.is_skill() && NAMES.commands.has(&name) {
            name += "-guide";
        }
        let numbered = (2..MAX_NAMESAKES).map(|number| format!("{name}-{number}"));
        let mut names = [name.clone()].into_iter().chain(numbered);
        let free = names.find(|name| !self.is_taken(found, name));
        found.target = self.target(found, &free.unwrap_or(name))?;
        self.measure(found);
        if found.lasting < MIN_SAVING {
            return Ok(false);
        }
        if self.input.repository.may_hide(&found.target) {
            found.doubts.push("git ignores its new place".to_owned());
        }
        self.take(found).map(|()| true)
    }

    /// Gives a move the name that a plan has chosen.
    pub(super) fn assign(&mut self, found: &mut Move, name: &str) -> Result<()> {
        found.target = self.target(found, name)?;
        self.measure(found);
        self.take(found)
    }

    fn target(&self, found: &Move, name: &str) -> Result<PathBuf> {
        let input = self.input;
        let lower = name.to_lowercase();
        if found.home.is_skill() && NAMES.commands.has(&lower) {
            bail!("a skill of that name would take over Claude Code's own /{lower}");
        }
        ensure!(!self.is_taken(found, name), "the name `{name}` is taken");
        let target = match self.new_place(found, name) {
            Some(dir) if found.home.is_skill() => dir.join(&NAMES.skill_md),
            Some(rule) => rule,
            None if found.method == Method::AddPaths => return Ok(found.path.clone()),
            // A folder's CLAUDE.md that git ignores is someone's own, and gets no exception.
            None if input.repository.may_hide(&found.target) => bail!(unshared(&found.target)),
            None => found.target.clone(),
        };
        let canonical = input.writable(&target).with_context(|| unshared(&target))?;
        ensure_it_loads(input.workspace, &found.home, &target, &canonical)?;
        Ok(canonical)
    }

    /// The folder of a new skill, or the file of a new rule. Other moves need no name.
    fn new_place(&self, found: &Move, name: &str) -> Option<PathBuf> {
        let cwd = self.input.cwd();
        if found.home.is_skill() {
            return Some(ConfigDir::Skills.of_project(cwd).join(name));
        }
        let rule = ConfigDir::Rules.of_project(cwd).join(format!("{name}.md"));
        (found.method == Method::Cut).then_some(rule)
    }

    fn is_taken(&self, found: &Move, name: &str) -> bool {
        let input = self.input;
        // The disk may have a file that git ignores, and may not tell letter cases apart.
        let is_there = self.new_place(found, name).is_some_and(|path| {
            self.taken.contains(&folded(&path)) || input.repository.on_disk(&path).exists()
        });
        is_there || (found.home.is_skill() && input.skills.iter().any(|it| it.answers_to(name)))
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
            // A session that loads the rule pays for it after all, with the text around it.
            found.lasting -= (loaded as f64 * self.scopes.share(paths)).round() as Tokens;
        }
    }

    /// Keeps a move's name, and its room in the listing, from the later ones.
    fn take(&mut self, found: &Move) -> Result<()> {
        let left = self.room.checked_sub(utf16::len(&listed(found)));
        self.room = left.context("the listing of skills has no room for its description")?;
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

/// Why a new file can't be at a path that git would not share.
pub(super) fn unshared(path: &Path) -> String {
    let path = display_path(path);
    format!("{path} would not be a file of this repository")
}

/// Fails if the settings would keep a new file from loading.
pub(crate) fn ensure_it_loads(
    workspace: &Workspace,
    home: &Home,
    target: &Path,
    canonical: &Path,
) -> Result<()> {
    if home.is_skill() {
        let name = target.parent().and_then(Path::file_name);
        let is_on = invocation::may_invoke(workspace, &name.unwrap_or_default().to_string_lossy());
        ensure!(is_on, "the settings keep Claude from using the skill");
    } else if let Some(Reason::Excluded { pattern, .. }) =
        exclusions::exclusion(workspace, target, canonical)
    {
        bail!("`claudeMdExcludes` has `{pattern}`, so it would never load");
    }
    Ok(())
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
    let main = main.unwrap_or_default();
    let words = main.split(|ch: char| !ch.is_alphanumeric());
    let words = words.skip_while(|word| word.chars().all(char::is_numeric));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name = words[..words.len().min(MAX_NAME_WORDS)].join("-");
    name.to_lowercase().chars().take(50).collect()
}
