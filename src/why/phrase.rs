//! The answer for a phrase: each place that holds it, in the window, on disk or in an earlier window.

use std::collections::HashSet;
use std::path::Path;

use regex::Regex;

use super::{Answer, Holder, Inquiry, Obstacle, Place, Remedy, Subject};
use crate::piece::{Cause, Piece};
use crate::rules::{Fate, Kind};
use crate::window::Item;
use crate::workspace::Skill;
use crate::{chars, markdown};

impl Inquiry<'_> {
    pub(super) fn phrase(&self, asked: &str) -> Answer {
        let places = markdown::phrase(asked).map(|phrase| self.places_of(&phrase)).unwrap_or_default();
        Answer { subject: Subject::Phrase(asked.to_owned()), places, loads: None }
    }

    fn places_of(&self, phrase: &Regex) -> Vec<Place> {
        // The user's own question, run as a command, is no place where the phrase stands.
        let holds = |piece: &Piece| phrase.is_match(piece.text()) && !piece.text().contains("ctxplan why");
        let mut items: Vec<_> = self.forecast.window.items.iter().filter(|item| holds(item)).collect();
        items.sort_by_key(|item| (item.fate != Some(Fate::Reloaded), authority(item)));
        let mut owners = HashSet::new();
        items.retain(|item| owners.insert((item.kind, item.owner().into_owned())));
        let mut places: Vec<_> = items.iter().map(|item| self.in_item(item, phrase)).collect();

        let survey = self.survey();
        let files = survey
            .files
            .iter()
            .map(|(file, _)| &file.path)
            .chain(survey.rejected.iter().map(|rejection| &rejection.path));
        let in_files = files.filter_map(|path| self.in_file(path, phrase));
        let in_skills =
            survey.skills.iter().filter_map(|(skill, folder)| self.in_skill(skill, folder.as_deref(), phrase));
        let mut seen: HashSet<_> = places.iter().map(|place| place.path.clone()).collect();
        let elsewhere: Vec<_> = in_files.chain(in_skills).filter(|place| seen.insert(place.path.clone())).collect();
        let is_lost = items.iter().all(|item| item.kind == Kind::Summary || item.cause == Cause::Model);
        places.extend(elsewhere);
        if let Some(obstacle) = is_lost.then(|| self.compacted(holds)).flatten() {
            match places.iter_mut().find(|place| !place.is_in_window()) {
                Some(place) => place.obstacles.insert(0, obstacle),
                None => places.push(Place {
                    obstacles: vec![obstacle],
                    remedy: Some(Remedy::MoveToRoot),
                    ..Place::default()
                }),
            }
        }
        places
    }

    fn in_item(&self, item: &Item, phrase: &Regex) -> Place {
        let is_skill = matches!(item.kind, Kind::Skill | Kind::SkillEntry);
        let skill = self.survey().skills.iter().map(|(skill, _)| &**skill).find(|it| is_skill && it.name == item.name);
        let path = item.path.clone().or(skill.map(|skill| skill.path.clone()));
        let file = path.as_deref().and_then(|path| self.scene.workspace.reader.text(path));
        let line = file.and_then(|file| Some(chars::line_at(&file, phrase.find(&file)?.start())));
        let count = |item: &Item| phrase.find_iter(item.text()).count();
        let next = self.forecast.next.items.iter().filter(|next| next.owner() == item.owner());
        let returning = next.map(count).max().unwrap_or_default();
        let holder = match path {
            _ if is_skill => Holder::Skill,
            Some(_) => Holder::File,
            None => Holder::Itself,
        };
        let mut place = Place {
            holder,
            path,
            line,
            chain: self.chain(item),
            tokens: item.tokens,
            fate: item.fate,
            remedy: self.remedy(item),
            ..Place::default()
        };
        match item.fate {
            Some(Fate::Truncated) if returning > 0 => {
                (place.fate, place.remedy) = (Some(Fate::Reinjected), None);
                place.cut_line = self.body(&item.name, skill).cut_line.filter(|_| returning < count(item));
            }
            Some(Fate::Truncated) => {
                place.cut_line = self.body(&item.name, skill).cut_line;
                place.remedy = Some(Remedy::MoveUp { line: place.cut_line });
            }
            // The file comes back, but no longer has the phrase.
            Some(Fate::Reloaded | Fate::Reread) if returning == 0 => {
                (place.fate, place.remedy) = (Some(Fate::Dropped), Some(Remedy::MoveToRoot))
            }
            _ if item.kind == Kind::File => place.remedy = Some(Remedy::MoveToRoot),
            _ => {}
        }
        place
    }

    /// A phrase in an instruction file, which the window doesn't have from there.
    fn in_file(&self, path: &Path, phrase: &Regex) -> Option<Place> {
        let workspace = &self.scene.workspace;
        let document = workspace.document(&workspace.reader.real(path)?)?;
        let sent = phrase.find(&document.text).map(|found| found.end());
        let offset =
            phrase.find(&document.raw).map(|found| found.start()).or(sent.map(|end| document.raw_offset(end)))?;
        let file = self.instructions_at(path).map(|(file, _)| file);
        let own = match (sent, file.and_then(|file| file.cut.zip(file.first_lost_line()))) {
            (None, _) if offset < document.frontmatter.end => Some((Obstacle::InFrontmatter, Remedy::Lift)),
            (None, _) => Some((Obstacle::InComment, Remedy::Lift)),
            (Some(end), Some((cut, line))) if end > cut => {
                Some((Obstacle::PastCut { line }, Remedy::MoveUp { line: Some(line) }))
            }
            _ => None,
        };
        let is_loaded = self.scene.window.items.iter().any(|item| self.is_from(item, path) && item.kind.is_on_demand());
        let place = match own {
            Some((obstacle, remedy)) => Place { obstacles: vec![obstacle], remedy: Some(remedy), ..Place::default() },
            None if is_loaded => {
                Place { obstacles: vec![Obstacle::Newer], remedy: Some(Remedy::MoveToRoot), ..Place::default() }
            }
            None => self.absent(path),
        };
        let line = Some(chars::line_at(&document.raw, offset));
        Some(Place { holder: Holder::File, path: Some(path.to_owned()), line, ..place })
    }

    fn in_skill(&self, skill: &Skill, folder: Option<&Path>, phrase: &Regex) -> Option<Place> {
        let offset = phrase.find(&skill.raw)?.start();
        let line = chars::line_at(&skill.raw, offset);
        let place = if offset < skill.frontmatter.end {
            self.entry(&skill.name, Some((skill, folder)))
        } else {
            self.body(&skill.name, Some(skill))
        };
        let (obstacle, remedy) = match place.cut_line.filter(|cut| line >= *cut) {
            _ if offset < skill.frontmatter.end && !phrase.is_match(&skill.description) => {
                (Some(Obstacle::InFrontmatter), Remedy::Lift)
            }
            Some(line) if place.is_in_window() => {
                (Some(Obstacle::PastCut { line }), Remedy::MoveUp { line: Some(line) })
            }
            _ if place.obstacles.is_empty() => (Some(Obstacle::Newer), Remedy::MoveToRoot),
            _ => (None, Remedy::MoveToRoot),
        };
        let obstacles = obstacle.map_or(place.obstacles, |obstacle| vec![obstacle]);
        Some(Place {
            holder: Holder::Skill,
            path: Some(skill.path.clone()),
            line: Some(line),
            obstacles,
            remedy: Some(remedy),
            ..Place::default()
        })
    }
}

/// Instructions come before the user's words, and those before what merely repeats them.
fn authority(item: &Item) -> u8 {
    match item.kind {
        kind if kind.is_start_file() || kind.is_on_demand() || kind == Kind::Skill => 0,
        Kind::Prompt | Kind::Hook | Kind::Plan | Kind::OutputStyle => 1,
        _ => 2,
    }
}
