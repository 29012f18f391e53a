//! What the three kinds of question share: the session, the files that may have been meant to load,
//! and the obstacles that more than one of them meets.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Obstacle, Slug};
use crate::compact::{CompactRequest, Fated, Forecast};
use crate::files::gitignore;
use crate::piece::Piece;
use crate::session::Session;
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ConfigDir, LINT_TABLE, NAMES};
use crate::text::format::{capitalized, counted, figure};
use crate::text::{lines, paths, utf16};
use crate::tokens::Tokens;
use crate::transcript::HookPrint;
use crate::workspace::instructions::memory;
use crate::workspace::{
    Document, FileRole, ImportSite, Instructions, Inventory, Mistake, NearMiss, Reason, Rejection,
    Skill, TextLink, Workspace, plugins,
};

/// The search of the project stops after this many names, which matters only in a folder such as
/// `/`.
const MAX_NAMES: usize = 500_000;

pub(super) struct Inquiry<'s> {
    pub session: &'s Session,
    pub workspace: &'s Workspace,
    pub forecast: Forecast,
    /// None where the project isn't on this machine.
    pub inventory: Option<Inventory<'s>>,
    /// The files below the working folder, less what git ignores.
    pub files: Vec<PathBuf>,
    text_links: Vec<TextLink>,
    files_from_root: OnceCell<Vec<PathBuf>>,
    // A phrase can stand in hundreds of files, for each of which these two would be worked out
    // again.
    pub move_words: OnceCell<Option<String>>,
    /// Whether a file matches, by a rule pattern's base and its text.
    pub rule_patterns: OnceCell<HashMap<(PathBuf, String), bool>>,
}

impl<'s> Inquiry<'s> {
    pub(super) fn new(session: &'s Session, asked: &Path) -> Self {
        let workspace = session.workspace();
        let cwd = session.cwd();
        let mut files = Vec::new();
        let inventory = session.has_disk().then(|| {
            // The folders on the way to `asked` are looked at even where git ignores them, since
            // the client loads from those too.
            files = gitignore::files_below(&workspace.reader, cwd, MAX_NAMES, |path: &Path| {
                asked.starts_with(path) || may_instruct(path.strip_prefix(cwd).unwrap_or(path))
            });
            Inventory::new(workspace, markdown(workspace, &files))
        });
        Self {
            session,
            workspace,
            forecast: session.forecast(&CompactRequest::default()),
            text_links: inventory.iter().flat_map(Inventory::text_links).collect(),
            inventory,
            files,
            files_from_root: OnceCell::new(),
            move_words: OnceCell::new(),
            rule_patterns: OnceCell::new(),
        }
    }

    /// A path as a person in this project would write it.
    pub(super) fn short(&self, path: &Path) -> String {
        paths::short(
            path,
            self.session.cwd(),
            self.workspace.machine.home.as_deref(),
        )
    }

    /// The file and line of an import.
    pub(super) fn site(&self, site: &ImportSite) -> String {
        let file = self.short(&site.file);
        match self.document(&site.file) {
            Some(it) => format!("{file}:{}", lines::line_at(&it.raw, site.import.span.start)),
            None => file,
        }
    }

    /// Those items of the window that fit, each with its fate.
    pub(super) fn items(&self, fits: impl Fn(&Piece) -> bool) -> Vec<&Fated> {
        self.forecast.present.iter().filter(|it| fits(it)).collect()
    }

    pub(super) fn files_from_root(&self) -> &[PathBuf] {
        let (reader, root) = (&self.workspace.reader, self.workspace.project.root());
        self.files_from_root
            .get_or_init(|| gitignore::files_below(reader, root, MAX_NAMES, |_| false))
    }

    /// The files that would be reached if each text link were a link, with the path that they would
    /// have.
    pub(super) fn behind_text_links(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        self.text_links.iter().flat_map(|link| {
            let files = self.workspace.reader.markdown_below(&link.target);
            files.into_iter().filter_map(|file| {
                let below = file.strip_prefix(&link.target).ok()?;
                let meant = link.path.iter().chain(below).collect();
                Some((file, meant))
            })
        })
    }

    pub(super) fn agent_at(&self, path: &Path) -> Option<(Piece, Option<Reason>)> {
        let mut agents = self.inventory.as_ref()?.agents().into_iter();
        agents.find(|(entry, _)| entry.path.iter().any(|own| self.is_same_file(own, path)))
    }

    /// Each import that finds nothing, with the file that it was meant for.
    pub(super) fn broken_imports(&self) -> impl Iterator<Item = (&Path, &ImportSite, NearMiss)> {
        let rejections = self.inventory.iter().flat_map(Inventory::rejections);
        let missing = rejections.filter(|rejection| rejection.reason == Reason::Missing);
        missing.filter_map(|rejection| {
            let site = rejection.import.as_ref()?;
            let holder = self.inventory.as_ref()?.importer(site);
            let (reader, written) = (&self.workspace.reader, &site.import.target);
            let miss = NearMiss::before_tail(reader, &holder, written)
                .or_else(|| NearMiss::from_above(reader, &holder, written))?;
            Some((rejection.path.as_path(), site, miss))
        })
    }

    pub(super) fn skills(&self) -> impl Iterator<Item = &Skill> {
        let skills = self.inventory.iter().flat_map(|it| &it.skills);
        skills.map(|skill| &**skill)
    }

    pub(super) fn blocked_skills(&self) -> impl Iterator<Item = (Skill, Reason)> {
        self.inventory.iter().flat_map(Inventory::blocked_skills)
    }

    /// The instruction file or memory index at a path, with the folder that it waits for, if any.
    pub(super) fn instructions_at(&self, path: &Path) -> Option<(Instructions, Option<&Path>)> {
        if let Some((file, dir)) = self.inventory.as_ref()?.unscoped_at(path) {
            return Some((file.clone(), dir));
        }
        let memory = memory::index(self.workspace)?;
        self.is_same_file(&memory.path, path)
            .then_some((memory, None))
    }

    pub(super) fn rejection_of(&self, path: &Path) -> Option<&Rejection> {
        self.inventory.as_ref()?.rejection_of(path)
    }

    pub(super) fn document(&self, path: &Path) -> Option<Rc<Document>> {
        Some(self.inventory.as_ref()?.open(path)?.1)
    }

    /// Whether a piece is of this file, under any of its names.
    pub(super) fn is_from(&self, piece: &Piece, path: &Path) -> bool {
        let is_alias = |own: &PathBuf| piece.kind.is_instructions() && self.is_same_file(own, path);
        piece.is_from(path) || piece.path.iter().any(is_alias)
    }

    pub(super) fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        let one = self.workspace.reader.canonicalize(one);
        one.is_some() && one == self.workspace.reader.canonicalize(other)
    }

    pub(super) fn rejected(&self, reason: &Reason) -> Obstacle {
        let cause = reason.cause(&self.workspace.spec, |path| self.short(path));
        let remedy = reason.remedy(|path| self.short(path));
        Obstacle::new(Slug::Rejected(reason.slug()), cause + ".").undone_by(sentence(&remedy))
    }

    pub(super) fn untouched(&self, dir: &Path) -> Obstacle {
        let dir = self.short(dir);
        let text = format!("waits for a read in {dir}/, and has not loaded in this window.");
        Obstacle::new(Slug::FolderUntouched, text)
    }

    /// The text link that is at `path`, lies on the way to it, or alone leads to it.
    pub(super) fn text_link(&self, path: &Path) -> Option<Obstacle> {
        let reader = &self.workspace.reader;
        // A path through a text link doesn't exist, but the link on its way does.
        let real = path.ancestors().find_map(|it| reader.canonicalize(it))?;
        let is_lost = !self.inventory.as_ref()?.reaches(&real);
        let mut links = self.text_links.iter();
        let link = links.find(|it| it.path == real || (is_lost && real.starts_with(&it.target)))?;
        let name = self.short(&link.path);
        let text = format!("{name} {}.", link.cause(|path| self.short(path)));
        Some(Obstacle::new(Slug::TextLink, text).undone_by(format!(
            "Run `git config core.symlinks true`, delete {name} and check it out again; on Windows \
             that takes Developer Mode. Or put a copy in its place."
        )))
    }

    pub(super) fn wrong_encoding(&self, path: &Path, raw: &str) -> Option<Obstacle> {
        let mistake = Mistake::in_encoding(&self.workspace.reader, path, raw)?;
        let obstacle = Obstacle::new(Slug::WrongEncoding, sentence(&mistake.cause));
        Some(obstacle.undone_by(sentence(mistake.remedy)))
    }

    /// What is wrong with a file's link, encoding or frontmatter, whether or not it loads.
    pub(super) fn fault_in(&self, path: &Path, role: FileRole) -> Option<Obstacle> {
        if let Some(link) = self.text_link(path) {
            return Some(link);
        }
        let document = self.document(path)?;
        if let Some(encoding) = self.wrong_encoding(path, &document.raw) {
            return Some(encoding);
        }
        let mistake = Mistake::in_frontmatter(&document.raw, &document.frontmatter, role)?;
        let line = lines::line_at(&document.raw, mistake.span.start);
        let text = format!("At line {line}, {}.", mistake.cause);
        Some(Obstacle::new(Slug::BrokenFrontmatter, text).undone_by(sentence(mistake.remedy)))
    }

    /// The compaction that took out the last earlier piece for which `holds` is true.
    pub(super) fn compacted(&self, holds: impl Fn(&Piece) -> bool) -> Option<Obstacle> {
        let prompt = self.session.past_windows().rev().find_map(|(window, _)| {
            let before = window.replay(self.session.spec());
            let prompt = before.events.last()?.prompt;
            before.pieces().any(|piece| holds(piece)).then_some(prompt)
        })?;
        let text = format!("It was there until the compaction at prompt {prompt} summarized it.");
        Some(Obstacle::new(Slug::Compacted, text))
    }

    /// The cut of the first hook whose long output `fits`.
    pub(super) fn hook_cut(&self, fits: impl Fn(&HookPrint) -> bool) -> Option<Obstacle> {
        let prints = self.session.transcript()?.cut_hook_outputs();
        let print = prints.into_iter().find(fits)?;
        let text = format!(
            "The hook {} printed it among {}. Past {}, Claude Code sends only a preview of the \
             start.",
            print.name,
            counted(utf16::len(&print.context), "character"),
            figure(TRANSCRIPT.max_hook_chars as Tokens)
        );
        let remedy = "Have the hook print less, or split it into several hooks.";
        Some(Obstacle::new(Slug::HookCut, text).undone_by(remedy))
    }

    /// The path that a word of a hook's command names.
    pub(super) fn named_by_hook(&self, word: &str) -> Option<PathBuf> {
        let word = match word.split_once('/') {
            Some(("$HOME" | "${HOME}", rest)) => &format!("~/{rest}"),
            // Any other variable is taken for `$CLAUDE_PROJECT_DIR`, by far the most common.
            Some((variable, rest)) if variable.starts_with('$') => rest,
            _ => word,
        };
        self.workspace.machine.resolve(word, self.session.cwd())
    }
}

impl Obstacle {
    pub(super) fn newer() -> Self {
        let text = "The file was added or changed after this session loaded its instructions.";
        Self::new(Slug::Newer, text)
    }

    pub(super) fn past_cut(line: usize) -> Self {
        let text = format!("Claude Code cuts the file at line {line}, and the rest is not sent.");
        Self::new(Slug::PastCut, text).undone_by(move_up(Some(line)))
    }

    pub(super) fn compaction_hook() -> Self {
        let text = "A PreCompact or PostCompact hook prints it. Claude sees that only in the \
            result of /compact, so an automatic compaction loses it.";
        let remedy = "Print it from a SessionStart hook whose matcher is `compact`.";
        Self::new(Slug::CompactionHook, text).undone_by(remedy)
    }
}

/// The remedy for a cut at a line, which may not be known.
pub(super) fn move_up(line: Option<usize>) -> String {
    let place = line.map_or("to the top".to_owned(), |line| format!("above line {line}"));
    format!("Move what matters {place}, and the rest to a file of its own.")
}

fn sentence(clause: &str) -> String {
    capitalized(clause) + "."
}

/// Whether a path from the working folder is one that the client reads even if git ignores it.
fn may_instruct(relative: &Path) -> bool {
    let is_in_config = relative.iter().any(|step| *step == *NAMES.config_dir);
    // A worktree in `.claude` is a second copy of the whole project.
    let is_in_worktree = relative
        .ancestors()
        .any(|dir| ConfigDir::Worktrees.matches(dir));
    NAMES.is_instructions(relative) || (is_in_config && !is_in_worktree)
}

/// The Markdown files among `files`, which lie below the working folder, and those in the folders
/// above it, in the user's own folder and in the plugins.
fn markdown(workspace: &Workspace, files: &[PathBuf]) -> Vec<PathBuf> {
    let (reader, project) = (&workspace.reader, &workspace.project);
    let names = &LINT_TABLE.names;
    let above = project.up_to_git_root().skip(1);
    let above = above.take_while(|dir| dir.starts_with(project.root()));
    let mut found: BTreeSet<_> = above.flat_map(|dir| reader.children(dir)).collect();
    found.extend(files.iter().filter(|path| names.is_markdown(path)).cloned());

    // The walk that gave `files` follows no link, and the client follows those in a `.claude`.
    let mut configs = BTreeSet::from_iter(workspace.machine.config());
    configs.extend(
        project
            .up_to_git_root()
            .map(|dir| dir.join(&NAMES.config_dir)),
    );
    configs.extend(plugins::enabled(workspace).iter().map(|it| it.dir.clone()));
    for file in files {
        let mut below_cwd = file.ancestors().take_while(|dir| *dir != project.cwd);
        let config = below_cwd.find(|dir| dir.ends_with(&NAMES.config_dir));
        configs.extend(config.map(Path::to_owned));
    }
    for child in configs.iter().flat_map(|dir| reader.children(dir)) {
        let name = child.file_name().unwrap_or_default().to_string_lossy();
        // Other folders, such as the transcripts', are large and hold no instructions.
        if names.misspelt_dirs.contains_key(&name.to_lowercase()) {
            found.extend(reader.find_below(&child, |path| names.is_markdown(path)));
        } else {
            found.insert(child);
        }
    }
    let markdown = found.into_iter().filter(|path| names.is_markdown(path));
    markdown
        .map(|path| as_opened(workspace, &path).unwrap_or(path))
        .collect()
}

/// The name under which the client opens a file, if that is another. On a disk that ignores case,
/// `claude.md` is its `CLAUDE.md`.
pub(super) fn as_opened(Workspace { reader, .. }: &Workspace, path: &Path) -> Option<PathBuf> {
    let known = [
        &NAMES.claude_md,
        &NAMES.claude_local_md,
        &NAMES.agents_md[0],
        &NAMES.skill_md,
    ];
    let (dir, name) = path.parent().zip(path.file_name())?;
    let mut others = known.into_iter().filter(|known| name != known.as_str());
    let right = dir.join(others.find(|known| name.eq_ignore_ascii_case(known))?);
    // Where case matters, that name opens nothing, or a second file that the folder lists.
    (reader.is_file(&right) && !reader.children(dir).contains(&right)).then_some(right)
}
