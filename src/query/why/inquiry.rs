//! What the three kinds of question share.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::answer::Remedy;
use super::{Obstacle, candidates};
use crate::compact::{CompactRequest, Forecast};
use crate::files::unignored;
use crate::piece::Piece;
use crate::session::Session;
use crate::spec::{ConfigDir, NAMES};
use crate::text::{lines, utf16};
use crate::transcript::HookPrint;
use crate::workspace::instructions::memory;
use crate::workspace::{
    Document, FileRole, ImportSite, Instructions, Inventory, MeantImport, Mistake, NearMiss,
    Reason, Rejection, Skill, Slip, TextLink, Workspace, agents, encoding_problem,
};

/// The search of the project stops after this many names, which matters only in a folder such as
/// `/`.
const MAX_NAMES: usize = 500_000;

/// Whether a file matches, by a pattern's base and its text.
pub(crate) type PatternMatches = HashMap<(PathBuf, String), bool>;

pub(crate) struct Inquiry<'s> {
    pub session: &'s Session,
    pub workspace: &'s Workspace,
    pub forecast: Forecast,
    /// None where the project isn't on this machine.
    pub inventory: Option<Inventory<'s>>,
    /// The files below the working folder, less what git ignores.
    pub files: Vec<PathBuf>,
    text_links: Vec<TextLink>,
    files_from_root: OnceCell<Vec<PathBuf>>,
    /// A phrase can stand in hundreds of files, for each of which these two would be worked out
    /// again.
    pub move_words: OnceCell<Option<Remedy>>,
    pub rule_patterns: OnceCell<PatternMatches>,
}

impl<'s> Inquiry<'s> {
    /// The folders on the way to `asked` are looked at even where git ignores them, since the
    /// client loads from those too.
    pub(crate) fn new(session: &'s Session, asked: &Path) -> Self {
        let workspace = session.workspace();
        let mut inquiry = Self {
            session,
            workspace,
            forecast: session.forecast(&CompactRequest::default()),
            inventory: None,
            files: Vec::new(),
            text_links: Vec::new(),
            files_from_root: OnceCell::new(),
            move_words: OnceCell::new(),
            rule_patterns: OnceCell::new(),
        };
        if session.has_disk() {
            let cwd = session.cwd();
            let is_wanted = |path: &Path| {
                asked.starts_with(path) || may_instruct(path.strip_prefix(cwd).unwrap_or(path))
            };
            inquiry.files = unignored::files_below(&workspace.reader, cwd, MAX_NAMES, is_wanted);
            let markdown = candidates::markdown(workspace, &inquiry.files);
            let inventory = Inventory::new(workspace, markdown);
            inquiry.text_links = TextLink::all(&inventory);
            inquiry.inventory = Some(inventory);
        }
        inquiry
    }

    pub(crate) fn files_from_root(&self) -> &[PathBuf] {
        let Workspace {
            reader, project, ..
        } = self.workspace;
        self.files_from_root
            .get_or_init(|| unignored::files_below(reader, project.root(), MAX_NAMES, |_| false))
    }

    /// The files that may hold an instruction: those that load, are turned down, or were meant to
    /// load.
    pub(crate) fn searchable(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.considered().map(Path::to_owned).collect();
        if self.session.has_disk() {
            paths.extend(memory::index(self.workspace).map(|memory| memory.path));
            paths.extend(
                self.workspace
                    .skills()
                    .rejected
                    .iter()
                    .map(|rejection| rejection.path.clone()),
            );
        }
        paths.extend(self.broken_imports().map(|(.., meant)| meant.path));
        let misses = self
            .near_misses()
            .filter(|(_, miss)| miss.is_likely || miss.slip == Slip::FlatSkill);
        paths.extend(misses.map(|(path, _)| path.to_owned()));
        paths.extend(self.behind_text_links().map(|(path, _)| path));
        paths
    }

    /// The files that would be reached if each text link were a link, with the path that they would
    /// have.
    pub(crate) fn behind_text_links(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        self.text_links.iter().flat_map(|link| {
            let files = self.workspace.reader.markdown_below(&link.target);
            files.into_iter().filter_map(|file| {
                let below = file.strip_prefix(&link.target).ok()?;
                let meant = link.path.iter().chain(below).collect();
                Some((file, meant))
            })
        })
    }

    /// The text link that is at `path`, lies on the way to it, or alone leads to it.
    pub(crate) fn text_link(&self, path: &Path) -> Option<Obstacle> {
        let reader = &self.workspace.reader;
        let real = path.ancestors().find_map(|it| reader.canonicalize(it))?;
        let is_reached = self.inventory.as_ref()?.reaches(&real);
        let mut links = self.text_links.iter();
        let link =
            links.find(|it| it.path == real || (!is_reached && real.starts_with(&it.target)));
        link.cloned().map(Obstacle::TextLink)
    }

    /// Each agent's entry, with the reason if it isn't offered here.
    pub(crate) fn agents(&self) -> Vec<(Piece, Option<Reason>)> {
        let Some(inventory) = &self.inventory else {
            return Vec::new();
        };
        let listed = agents::entries(self.workspace)
            .into_iter()
            .map(|entry| (entry, None));
        let blocked = inventory
            .blocked_agents()
            .into_iter()
            .map(|(entry, reason)| (entry, Some(reason)));
        listed.chain(blocked).collect()
    }

    pub(crate) fn agent_at(&self, path: &Path) -> Option<(Piece, Option<Reason>)> {
        let mut agents = self.agents().into_iter();
        agents.find(|(entry, _)| {
            entry
                .path
                .as_ref()
                .is_some_and(|own| self.is_same_file(own, path))
        })
    }

    /// What is wrong with a file's link, encoding or frontmatter, whether or not it loads.
    pub(crate) fn fault_in(&self, path: &Path, role: FileRole) -> Option<Obstacle> {
        if let Some(link) = self.text_link(path) {
            return Some(link);
        }
        let document = self.document(path)?;
        if encoding_problem(&self.workspace.reader, path, &document.raw).is_some() {
            return Some(Obstacle::WrongEncoding);
        }
        let mistake = Mistake::find(&document.raw, &document.frontmatter, role)?;
        let line = lines::line_at(&document.raw, mistake.span.start);
        Some(Obstacle::BrokenFrontmatter { mistake, line })
    }

    /// The instruction files that the client considers, whether it loads them or not.
    pub(crate) fn considered(&self) -> impl Iterator<Item = &Path> {
        self.inventory.iter().flat_map(|inventory| {
            let loaded = inventory.unscoped().map(|file| file.path.as_path());
            loaded.chain(
                inventory
                    .rejections()
                    .map(|rejection| rejection.path.as_path()),
            )
        })
    }

    /// The files that no import loads, and that would load under another name or in another folder.
    pub(crate) fn near_misses(&self) -> impl Iterator<Item = (&Path, NearMiss)> {
        self.inventory.iter().flat_map(|inventory| {
            inventory.markdown.iter().filter_map(|path| {
                let miss = NearMiss::find(self.workspace, path)?;
                (!inventory.reaches(&self.workspace.reader.canonicalize(path)?))
                    .then_some((path.as_path(), miss))
            })
        })
    }

    /// Each import that finds nothing, with the file that it was meant for.
    pub(crate) fn broken_imports(
        &self,
    ) -> impl Iterator<Item = (&Rejection, &ImportSite, MeantImport)> {
        self.inventory.iter().flat_map(|inventory| {
            inventory
                .rejections()
                .filter(|rejection| rejection.reason == Reason::Missing)
                .filter_map(|rejection| {
                    let site = rejection.import.as_ref()?;
                    Some((
                        rejection,
                        site,
                        MeantImport::find(
                            inventory.reader(),
                            &inventory.importer(site),
                            &site.import.target,
                        )?,
                    ))
                })
        })
    }

    pub(crate) fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.inventory
            .iter()
            .flat_map(|inventory| &inventory.skills)
            .map(|skill| &**skill)
    }

    pub(crate) fn blocked_skills(&self) -> Vec<(Skill, Reason)> {
        self.inventory
            .as_ref()
            .map(Inventory::blocked_skills)
            .unwrap_or_default()
    }

    /// The instruction file or memory index at a path, with the folder that it waits for, if any.
    pub(crate) fn instructions_at(&self, path: &Path) -> Option<(Instructions, Option<&Path>)> {
        match self.inventory.as_ref()?.unscoped_at(path) {
            Some((file, dir)) => Some((file.clone(), dir)),
            None => memory::index(self.workspace)
                .filter(|memory| self.is_same_file(&memory.path, path))
                .map(|memory| (memory, None)),
        }
    }

    pub(crate) fn rejection_of(&self, path: &Path) -> Option<&Rejection> {
        self.inventory.as_ref()?.rejection_of(path)
    }

    pub(crate) fn document(&self, path: &Path) -> Option<Rc<Document>> {
        self.inventory
            .as_ref()?
            .open(path)
            .map(|(_, document)| document)
    }

    /// The line on which an import stands.
    pub(crate) fn line_of(&self, site: &ImportSite) -> Option<usize> {
        Some(lines::line_at(
            &self.document(&site.file)?.raw,
            site.import.span.start,
        ))
    }

    /// Whether a piece is of this file, under any of its names.
    pub(crate) fn is_from(&self, piece: &Piece, path: &Path) -> bool {
        piece.is_from(path)
            || (piece.kind.is_instructions()
                && piece
                    .path
                    .as_ref()
                    .is_some_and(|own| self.is_same_file(own, path)))
    }

    pub(crate) fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        let reader = &self.workspace.reader;
        reader
            .canonicalize(one)
            .is_some_and(|one| Some(one) == reader.canonicalize(other))
    }

    /// The compaction that took out the last earlier piece for which `holds` is true.
    pub(crate) fn compacted(&self, holds: impl Fn(&Piece) -> bool) -> Option<Obstacle> {
        self.session.past_windows().rev().find_map(|(window, _)| {
            let before = window.replay(self.session.spec());
            let prompt = before.events.last()?.prompt;
            before
                .pieces()
                .any(|piece| holds(piece))
                .then_some(Obstacle::Compacted { prompt })
        })
    }

    /// The cut of the first hook whose long output `fits`.
    pub(crate) fn hook_cut(&self, fits: impl Fn(&HookPrint) -> bool) -> Option<Obstacle> {
        let print = self
            .session
            .transcript()?
            .cut_hook_outputs()
            .into_iter()
            .find(fits)?;
        Some(Obstacle::HookCut {
            chars: utf16::len(&print.context),
            hook: print.name,
        })
    }
}

/// Whether a path from the working folder is one that the client reads even if git ignores it.
fn may_instruct(relative: &Path) -> bool {
    let is_in_config = relative
        .iter()
        .any(|step| step == NAMES.config_dir.as_str());
    let is_in_worktree = relative
        .ancestors()
        .any(|dir| ConfigDir::Worktrees.matches(dir));
    NAMES.is_instructions(relative) || (is_in_config && !is_in_worktree)
}
