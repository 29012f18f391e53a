//! The answer for a path.

use std::path::Path;

use super::{Answer, Inquiry, Load, Obstacle, Place, Remedy, Subject, survey};
use crate::piece::{Form, Piece};
use crate::rules::loading::NAMES;
use crate::rules::{Fate, Kind};
use crate::scene::Sources;
use crate::window::total;
use crate::workspace::{Instructions, Listed, Reason, Revealed, Trigger};

impl Inquiry<'_> {
    pub(super) fn file(&self, path: &Path) -> Answer {
        self.skill_at(path).unwrap_or_else(|| {
            let is_instructions = self.instructions_at(path).is_some() || self.rejection_of(path).is_some();
            let has_loads = !is_instructions && self.scene.sources == Sources::Disk;
            let loads = has_loads.then(|| self.loads(path));
            Answer { subject: Subject::File(path.to_owned()), places: vec![self.place_of(path)], loads }
        })
    }

    fn place_of(&self, path: &Path) -> Place {
        let is_own = |piece: &Piece| self.is_from(piece, path) && piece.form != Form::Reference;
        let items: Vec<_> = self.forecast.window.items.iter().filter(|item| is_own(item)).collect();
        let Some(&item) = items.iter().rev().min_by_key(|item| (!item.kind.is_start_file(), item.kind == Kind::Edit))
        else {
            return self.gone(path, is_own);
        };
        let mut place = Place {
            path: Some(path.to_owned()),
            chain: self.chain(item),
            tokens: total(items.iter().copied()),
            fate: item.fate,
            remedy: self.remedy(item),
            ..Place::default()
        };
        let is_loaded = !matches!(item.kind, Kind::File | Kind::Edit);
        if let Some((file, _)) = self.instructions_at(path).filter(|_| is_loaded) {
            let (lost_line, fault) = (file.first_lost_line(), file.document.frontmatter.fault.clone());
            place.obstacles.extend(is_stale(item, file).then_some(Obstacle::Newer));
            place.obstacles.extend(lost_line.map(|line| Obstacle::PastCut { line }));
            place.obstacles.extend(fault.map(|fault| Obstacle::BrokenFrontmatter { fault }));
            place.remedy = lost_line.map(|line| Remedy::MoveUp { line: Some(line) }).or(place.remedy);
        }
        place
    }

    /// A file that isn't in the window, though a compaction may have taken it out or left its path.
    fn gone(&self, path: &Path, is_own: impl Fn(&Piece) -> bool) -> Place {
        let is_named = self.forecast.window.items.iter().any(|item| self.is_from(item, path));
        let past: Vec<_> = self.compacted(is_own).into_iter().chain(is_named.then_some(Obstacle::OnlyNamed)).collect();
        let mut place = self.absent(path);
        if !past.is_empty() {
            place.obstacles.retain(|it| !matches!(it, Obstacle::Unread | Obstacle::Missing | Obstacle::Unlogged));
        }
        place.obstacles.splice(0..0, past);
        place
    }

    /// Why a file that isn't in the window doesn't load, or hasn't yet.
    pub(super) fn absent(&self, path: &Path) -> Place {
        let workspace = &self.scene.workspace;
        let place = |obstacle, remedy| Place {
            path: Some(path.to_owned()),
            obstacles: vec![obstacle],
            remedy,
            ..Place::default()
        };
        let turned_off = |reason| place(Obstacle::Rejected { reason, import: None }, Some(Remedy::Lift));
        if let Some((file, folder)) = self.instructions_at(path) {
            let tokens = file.piece(&workspace.rules).estimate(workspace.rules.model.family);
            return match folder {
                Some(folder) => Place {
                    tokens,
                    ..place(Obstacle::FolderUntouched { folder: folder.to_owned() }, Some(Remedy::MoveToRoot))
                },
                None => Place { tokens, fate: Some(Fate::Reloaded), ..place(Obstacle::Newer, Some(Remedy::Lift)) },
            };
        }
        if let Some(obstacle) = self.rejection_of(path) {
            let waits = matches!(obstacle, Obstacle::Rejected { reason: Reason::Waiting { .. }, .. });
            return place(obstacle, Some(if waits { Remedy::Unscope } else { Remedy::Lift }));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_rule = NAMES.is_rule(path);
        let is_memory = workspace.memory_path().is_some_and(|memory| memory == path);
        let should_be =
            NAMES.of_instructions().chain([&NAMES.skill]).find(|known| known.eq_ignore_ascii_case(&name)).cloned();
        let should_be =
            should_be.or_else(|| is_rule.then(|| format!("{}.md", path.file_stem().unwrap_or_default().display())));
        match (should_be, workspace.instructions_turned_off().or(workspace.memory_turned_off().filter(|_| is_memory))) {
            _ if self.scene.sources == Sources::Transcript => place(Obstacle::Unlogged, None),
            _ if workspace.reader.entry(path).is_none() => place(Obstacle::Missing, None),
            (Some(should_be), _) if should_be != name => place(Obstacle::Misnamed { should_be }, Some(Remedy::Lift)),
            (should_be, Some(reason)) if should_be.is_some() || is_memory => turned_off(reason),
            (Some(_), None) => place(Obstacle::OutOfReach, Some(Remedy::MoveToRoot)),
            _ => place(Obstacle::Unread, self.import_of(path)),
        }
    }

    /// The instructions and skills that reading a file brings, whether or not they are there already.
    fn loads(&self, path: &Path) -> Vec<Load> {
        let (workspace, mut revealed) = (&self.scene.workspace, Revealed::default());
        let from_start = workspace.skills_given(&revealed);
        workspace.reveal(path, &mut revealed);
        let mut skills = workspace.skills_given(&revealed);
        skills.retain(|skill| from_start.iter().all(|known| known.real != skill.real));
        let files = workspace.on_touch(path, Trigger::Read).files.into_iter().map(|file| file.piece(&workspace.rules));
        let load = |piece: Piece| Load {
            tokens: piece.estimate(self.scene.window.family),
            in_window: self
                .scene
                .window
                .items
                .iter()
                .any(|item| item.form != Form::Reference && item.owner() == piece.owner()),
            piece,
        };
        files.chain(workspace.listing(&skills, 0).iter().map(Listed::piece)).map(load).collect()
    }

    /// The instruction file at a path, and the folder that it waits for.
    pub(super) fn instructions_at(&self, path: &Path) -> Option<(&Instructions, Option<&Path>)> {
        let real = self.scene.workspace.reader.real(path)?;
        self.survey().files.iter().find(|(file, _)| file.real == real).map(|(file, folder)| (file, folder.as_deref()))
    }

    pub(super) fn rejection_of(&self, path: &Path) -> Option<Obstacle> {
        let (workspace, real) = (&self.scene.workspace, self.scene.workspace.reader.real(path));
        let is_it = |other: &Path| other == path || (real.is_some() && workspace.reader.real(other) == real);
        let rejection = self.survey().rejected.iter().find(|rejection| is_it(&rejection.path))?;
        Some(survey::obstacle(workspace, rejection))
    }

    /// Whether a piece is of this file, under any of its names.
    pub(super) fn is_from(&self, piece: &Piece, path: &Path) -> bool {
        let reader = &self.scene.workspace.reader;
        let is_instructions = piece.kind.is_start_file() || piece.kind.is_on_demand();
        let real = || piece.path.as_deref().filter(|_| is_instructions).and_then(|own| reader.real(own));
        piece.is_from(path) || real().is_some_and(|real| Some(real) == reader.real(path))
    }
}

/// Whether a file has changed since it was sent. Memory grows in the course of a session, so only its start counts.
fn is_stale(sent: &Piece, file: &Instructions) -> bool {
    match file.kind {
        Kind::Memory => !sent.text().contains(file.text().trim().lines().next().unwrap_or_default()),
        _ => !words_in(file.text(), sent.text()),
    }
}

/// Whether all of `text` stands in `sent`, whatever the white space.
fn words_in(text: &str, sent: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    squeezed(sent).contains(&squeezed(text))
}
