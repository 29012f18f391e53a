//! The window of a real session: its events, and what the transcript leaves unsaid.

use std::rc::Rc;

use super::{Error, Scene, Session, Setup, evidence, what_if};
use crate::compact::{self, Span};
use crate::config::Config;
use crate::paths;
use crate::piece::{Cause, Piece};
use crate::rules::{Fate, Kind, Model, Rules, TRANSCRIPT};
use crate::session::{Event, Run, SkillRun, Step, Transcript};
use crate::window::{self, Origin, Window};
use crate::workspace::{self, Reader, Settings, Workspace};

/// Where a session's files are taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sources {
    /// The disk, for what will be reloaded.
    Disk,
    /// The transcript's copies and order alone.
    Transcript,
}

impl Scene {
    /// The window that ends before the position `end`. The disk is used if it is asked for and the folder is here.
    pub fn of(
        setup: &Setup,
        reader: Rc<Reader>,
        transcript: Rc<Transcript>,
        end: usize,
        sources: Sources,
    ) -> Result<Self, Error> {
        let about = transcript.about(end);
        let cwd = about.cwd.clone().unwrap_or_else(|| setup.cwd.clone());
        let mut project = setup.project(&reader, &cwd);
        project.added.extend(about.added.iter().cloned());
        let is_here = cwd.is_absolute() && reader.is_folder(&cwd);
        let settings = Settings::load(&reader, &setup.machine, &project);
        let config = if is_here {
            Config::load(&reader, project.root())
        } else {
            Config::load(&reader, setup.project(&reader, &setup.cwd).root())
        }?;
        let version = setup.version.or(about.version).unwrap_or_else(Rules::newest_client);
        let mut rules =
            Rules::new(version, setup.model.clone().or(about.model.clone()).or(settings.model()).as_deref());
        // A reply names its model without `[1m]`, so the settings are asked whether it was chosen so.
        let chosen =
            settings.model().filter(|_| setup.model.is_none()).map(|chosen| Model::new(version, Some(&chosen)));
        rules.model.extended |= chosen.is_some_and(|chosen| chosen.extended && chosen.name == rules.model.name);

        let session =
            Session { transcript, end, about, earlier: Rc::default(), prompts: Rc::default(), deeds: Rc::default() };
        let stretch = session.transcript.stretch(end, &rules);
        let known = evidence::known_sizes(&session, &stretch, &rules, setup.window);
        let window = Window { items: Vec::new(), requests: Vec::new(), family: rules.model.family };
        let workspace = Workspace::new(reader, setup.machine.clone(), project, settings, rules, known);
        let notes = Vec::from_iter(
            (!is_here && sources == Sources::Disk)
                .then(|| format!("{} isn't on this machine, so the transcript stands in.", paths::spelt(&cwd))),
        );
        let sources = if is_here { sources } else { Sources::Transcript };
        let mut scene = Self { workspace, config, session: Some(session.clone()), sources, stretch, window, notes };
        scene.follow_last_compaction(&session);
        scene.add_unlogged(&session);
        what_if::play(&scene.workspace, scene.revealed(), &setup.steps, &mut scene.stretch.events);
        scene.window = scene.reconciled(&session);
        if std::mem::replace(&mut scene.workspace.rules.model.family, scene.window.family) != scene.window.family {
            scene.notes.push(format!("The usage figures fit the {} tokenizer, so that is used.", scene.window.family));
        }
        scene.note_assumptions();
        Ok(scene)
    }

    fn reconciled(&self, session: &Session) -> Window {
        let (rules, mut base) = (self.rules(), self.base(session));
        if self.stretch.compaction.is_none() {
            let origin = if self.stretch.is_whole { Origin::Start } else { Origin::Later };
            return window::reconcile(&base, &self.stretch.events, origin, rules);
        }
        // Only the session's very first request shows how large the unlogged part is.
        let opening = session.transcript.opening(session.end, rules);
        if opening.is_whole && opening.compaction.is_none() && opening.requests().next().is_some() {
            let first = window::reconcile(&base, &opening.events, Origin::Start, rules);
            for (piece, measured) in base.iter_mut().zip(&first.items) {
                Rc::make_mut(piece).overhead += measured.tokens - piece.estimate(first.family);
            }
        }
        window::reconcile(&base, &self.stretch.events, Origin::Later, rules)
    }

    /// What precedes the messages: as logged, or else from the disk and the tables.
    fn base(&self, session: &Session) -> Vec<Rc<Piece>> {
        let mut pieces = session.transcript.logged_base(session.end);
        let (is_logged, has_begun) =
            (!pieces.is_empty(), self.stretch.compaction.is_some() || self.stretch.requests().next().is_some());
        let from_disk = self.sources == Sources::Disk && !is_logged;
        let usual = if from_disk { self.workspace.startup() } else { workspace::base(self.rules()).into() };
        let is_missing = |kind: Kind| {
            let is_same = |piece: &Piece| piece.kind == kind || (piece.kind.is_start_file() && kind.is_start_file());
            !pieces.iter().any(is_same) && !self.stretch.pieces().any(|piece| is_same(piece))
        };
        let goes_unlogged =
            |kind: Kind| kind.is_start_file() || matches!(kind, Kind::SystemPrompt | Kind::Tools | Kind::OutputStyle);
        let usual: Vec<_> = usual
            .into_iter()
            .filter(|piece| (goes_unlogged(piece.kind) || !has_begun) && is_missing(piece.kind))
            .collect();
        pieces.extend(usual);
        if !is_logged && has_begun {
            "system prompt and unlogged start-up text".clone_into(&mut pieces[0].name);
        }
        pieces.into_iter().map(Rc::new).collect()
    }

    /// Adds what the last compaction brought back and the transcript doesn't show: an old client never logs the
    /// files, and any client logs the rest only with the next prompt.
    fn add_unlogged(&mut self, session: &Session) {
        let Some(compaction) = &self.stretch.compaction else { return };
        let (rules, stretch) = (self.rules(), &self.stretch);
        let hides_files = compaction.version.is_some_and(|version| version < TRANSCRIPT.restored_logged_since)
            && !stretch.pieces().any(|piece| piece.kind == Kind::File && piece.cause == Cause::Restored);
        let awaits_prompt = stretch.requests().next().is_none();
        if !hides_files && !awaits_prompt {
            return;
        }
        let before = session.before(compaction, rules);
        let mut steps = Vec::new();
        if hides_files {
            let restoration =
                self.restoration(&before, &Span::All.summarized(&before.events, &rules.survival), Sources::Transcript);
            let pieces = restoration.pieces(rules).into_iter().filter(|(_, fate)| *fate != Fate::Running);
            steps.extend(pieces.map(|(piece, _)| Step::Sent(piece)));
            steps.push(Step::Plan { path: restoration.plan.path, text: restoration.plan.text });
            steps.extend(restoration.skills.into_iter().rev().map(|skill| {
                Step::Skill(SkillRun { name: skill.name, path: skill.path, text: Some(skill.text), how: Run::Restored })
            }));
        }
        if awaits_prompt {
            let again =
                compact::reloaded(&before.pieces().collect::<Vec<_>>(), self.on_disk().as_ref(), &rules.survival);
            let is_missing = |piece: &Rc<Piece>| {
                piece.kind != Kind::Hook && stretch.pieces().all(|logged| logged.kind != piece.kind)
            };
            steps.extend(again.into_iter().filter(is_missing).map(Step::Sent));
        }
        let (at, prompt) = (compaction.at, stretch.events.first().map_or(0, |first| first.prompt));
        self.stretch.events.splice(0..0, steps.into_iter().map(|step| Event { step, at, prompt, kept: false }));
    }
}
