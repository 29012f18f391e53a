//! The answer for a skill or command.

use std::path::Path;

use super::{Answer, Inquiry, Obstacle, Place, Remedy, Subject};
use crate::chars;
use crate::piece::Piece;
use crate::rules::{Fate, Kind};
use crate::window::total;
use crate::workspace::{Reason, Shown, Skill};

impl Inquiry<'_> {
    pub(super) fn skill_named(&self, name: &str) -> Option<Answer> {
        let on_disk = self.survey().skills.iter().find(|(skill, _)| skill.answers_to(name));
        let name = on_disk.map_or(name, |(skill, _)| &skill.name);
        let is_known = self
            .scene
            .window
            .items
            .iter()
            .any(|item| matches!(item.kind, Kind::Skill | Kind::SkillEntry) && item.name == name);
        (on_disk.is_some() || is_known)
            .then(|| self.skill(name, on_disk.map(|(skill, folder)| (&**skill, folder.as_deref()))))
    }

    pub(super) fn skill_at(&self, path: &Path) -> Option<Answer> {
        let real = self.scene.workspace.reader.real(path)?;
        let (skill, folder) = self.survey().skills.iter().find(|(skill, _)| skill.real == real)?;
        Some(self.skill(&skill.name, Some((skill, folder.as_deref()))))
    }

    /// A skill stands in two places: its body, once it has run, and its entry in the listing.
    fn skill(&self, name: &str, on_disk: Option<(&Skill, Option<&Path>)>) -> Answer {
        let places = vec![self.body(name, on_disk.map(|(skill, _)| skill)), self.entry(name, on_disk)];
        Answer { subject: Subject::Skill(name.to_owned()), places, loads: None }
    }

    pub(super) fn body(&self, name: &str, skill: Option<&Skill>) -> Place {
        let is_body = |piece: &Piece| piece.kind == Kind::Skill && piece.name == name;
        let items: Vec<_> = self.forecast.window.items.iter().filter(|item| is_body(item)).collect();
        let invoked = self.forecast.restoration.skills.iter().find(|invoked| invoked.name == name);
        let cut_line = invoked.and_then(|invoked| invoked.cut_line).or_else(|| self.line_of_cut(skill?));
        let move_up = Remedy::MoveUp { line: cut_line };
        let mut place = Place { path: skill.map(|skill| skill.path.clone()), cut_line, ..Place::default() };
        if let Some(&item) = items.iter().max_by_key(|item| item.tokens) {
            place.chain = self.chain(item);
            place.tokens = total(items.iter().copied());
            place.fate = item.fate;
            place.remedy = if item.fate == Some(Fate::Truncated) { Some(move_up) } else { self.remedy(item) };
        } else {
            let never = if skill.is_some_and(Skill::forks) { Obstacle::Forks } else { Obstacle::NotInvoked };
            place.obstacles = vec![self.compacted(is_body).unwrap_or(never)];
            place.tokens = skill.map_or(0, |skill| self.scene.rules().count(&skill.text()));
            place.remedy = cut_line.map(|_| move_up);
        }
        place
    }

    pub(super) fn entry(&self, name: &str, on_disk: Option<(&Skill, Option<&Path>)>) -> Place {
        let workspace = &self.scene.workspace;
        let is_entry = |piece: &Piece| piece.kind == Kind::SkillEntry && piece.name == name;
        let item = self.forecast.window.items.iter().rfind(|item| is_entry(item));
        let mut place = Place { path: on_disk.map(|(skill, _)| skill.path.clone()), ..Place::default() };
        if let Some(item) = item {
            (place.chain, place.tokens, place.fate) = (self.chain(item), item.tokens, item.fate);
        }
        let Some((skill, folder)) = on_disk else {
            place.obstacles.extend(item.is_none().then(|| self.compacted(is_entry)).flatten());
            return place;
        };
        let skills = workspace.skills_given(&self.scene.revealed());
        let listed = workspace
            .listing(&skills, workspace.bundled_chars(&skills))
            .into_iter()
            .find(|listed| listed.skill.real == skill.real);
        let waiting = |patterns| Reason::Waiting { base: workspace.project.cwd.clone(), patterns };
        let obstacle = match (skill.shown, listed, folder, &skill.scope) {
            (Shown::Hidden { by, .. }, ..) => Some(Obstacle::Hidden { by }),
            (_, Some(listed), ..) if item.is_some() => listed.loss.map(Obstacle::Squeezed),
            (_, Some(_), ..) => Some(self.compacted(is_entry).unwrap_or(Obstacle::Newer)),
            (_, None, Some(folder), _) => Some(Obstacle::FolderUntouched { folder: folder.to_owned() }),
            (_, None, None, scope) => {
                scope.as_ref().map(|scope| Obstacle::Rejected { reason: waiting(scope.written()), import: None })
            }
        };
        place.obstacles.extend(obstacle);
        place.obstacles.extend(skill.frontmatter.fault.clone().map(|fault| Obstacle::BrokenFrontmatter { fault }));
        place.remedy = (!place.obstacles.is_empty()).then_some(Remedy::Lift);
        place
    }

    /// The line of a skill's file in which a compaction would cut it.
    fn line_of_cut(&self, skill: &Skill) -> Option<usize> {
        let cut = skill.cut(&self.scene.rules().survival.skills)?;
        Some(chars::line_at(&skill.raw, skill.frontmatter.end + cut))
    }
}
