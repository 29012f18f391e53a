//! Replays the forecast just before each past compaction, and compares it with what happened.
//!
//! The forecast sees only the records before the cut, and no file on disk, which may have changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use crate::compact::{Ask, Forecast, files};
use crate::piece::{Cause, Form, Piece};
use crate::rules::{ClientVersion, Fate, Kind, TRANSCRIPT};
use crate::scene::{self, Scene, Setup, Sources};
use crate::session::{Step, Stretch, Transcript};
use crate::tokens::Tokens;
use crate::window::{Item, total};
use crate::words;
use crate::workspace::{Disk, Reader};

/// The summary's size is chance. The rest breaks the rules only if it is off by this many times its usual doubt.
const TOLERATED_DOUBTS: f64 = 2.5;

/// One past compaction beside its forecast.
#[derive(Clone, Debug)]
pub struct Replay {
    pub transcript: PathBuf,
    pub session: String,
    pub line: u32,
    pub at: Option<Timestamp>,
    pub version: ClientVersion,
    pub before: Tokens,
    pub forecast: Tokens,
    pub range: (Tokens, Tokens),
    /// The first request after it, less the new prompt. None if there was none.
    pub actual: Option<Tokens>,
    /// None where the client logs neither files nor skills.
    pub files: Option<Comparison>,
    pub skills: Option<Comparison>,
    /// What the rules can't explain.
    pub surprises: Vec<Surprise>,
}

/// The files or skills that were to come back and those that did, by name, each with its form.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub forecast: BTreeMap<String, Form>,
    pub actual: BTreeMap<String, Form>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Surprise {
    /// The window without its summary was this much larger than forecast.
    Total(Tokens),
    /// A file came back that the client had no known reason to remember.
    UnknownFile(String),
    NoFiles,
    /// Every file came back in this form, against the forecast.
    FileForm(Form),
    Skill(String),
}

impl Replay {
    pub fn error(&self) -> Option<f64> {
        self.actual.map(|actual| (self.forecast - actual) as f64 / actual.max(1) as f64)
    }

    pub fn is_in_range(&self) -> bool {
        self.actual.is_some_and(|actual| (self.range.0..=self.range.1).contains(&actual))
    }
}

impl Comparison {
    /// How many were right in name and form, and how many there were on either side.
    pub fn score(&self) -> (usize, usize) {
        let right = self.actual.iter().filter(|(name, form)| self.forecast.get(*name) == Some(form)).count();
        (right, self.actual.len().max(self.forecast.len()))
    }
}

/// How the forecast's totals did, over the replays that have a request to compare with.
#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    pub median_error: f64,
    pub in_range: usize,
    pub compared: usize,
}

impl Accuracy {
    pub fn of(replays: &[Replay]) -> Option<Self> {
        let mut errors: Vec<_> = replays.iter().filter_map(Replay::error).map(f64::abs).collect();
        errors.sort_by(f64::total_cmp);
        let compared = errors.len();
        let median_error = f64::midpoint(*errors.get(compared / 2)?, errors[(compared - 1) / 2]);
        Some(Self { median_error, in_range: replays.iter().filter(|replay| replay.is_in_range()).count(), compared })
    }
}

/// Replays each whole compaction of one transcript, and gives the warnings on its lines.
pub fn transcript(setup: &Setup, path: &Path) -> Result<(Vec<Replay>, Vec<String>), scene::Error> {
    let (reader, transcript) = (Rc::new(Reader::new(Disk)), Rc::new(Transcript::open(path)?));
    let compactions = transcript.compactions(transcript.end());
    let ends = compactions.iter().skip(1).map(|next| next.position).chain([transcript.end()]);
    let mut replays = Vec::new();
    for (past, end) in compactions.iter().zip(ends).filter(|(past, _)| !transcript.summarized_a_part(past.position)) {
        let scene = Scene::of(setup, Rc::clone(&reader), Rc::clone(&transcript), past.position, Sources::Transcript)?;
        // A file can start at a compaction, with nothing before it to forecast from.
        let Some(session) = scene.session.as_ref().filter(|_| !scene.stretch.events.is_empty()) else { continue };
        let forecast = scene.forecast(&Ask::default());
        let mut replay = Replay {
            transcript: path.to_owned(),
            session: session.about.name.clone().unwrap_or_else(|| words::short_id(&session.about.id)),
            line: past.line,
            at: past.at,
            version: past.version.unwrap_or(scene.rules().version),
            before: scene.window.tokens(),
            forecast: forecast.next.tokens(),
            range: forecast.range,
            actual: None,
            files: None,
            skills: None,
            surprises: Vec::new(),
        };
        let after = transcript.stretch(end, scene.rules());
        compare_total(&mut replay, &scene, &forecast, &after);
        if replay.version >= TRANSCRIPT.restored_logged_since {
            compare_files(&mut replay, &scene, &forecast, &after);
            compare_skills(&mut replay, &forecast, &after);
        }
        replays.push(replay);
    }
    Ok((replays, transcript.warnings()))
}

fn compare_total(replay: &mut Replay, scene: &Scene, forecast: &Forecast, after: &Stretch) {
    let Some((_, _, usage)) = after.requests().next() else { return };
    let is_request = |step: &Step| matches!(step, Step::Response(response) if response.usage.is_some());
    let opening = after.events.iter().take_while(|event| !is_request(&event.step)).filter(|event| !event.kept);
    let (mut prompt, mut summary) = (0, 0);
    for piece in opening.filter_map(|event| event.piece()).filter(|piece| piece.cause == Cause::Conversation) {
        match piece.kind {
            Kind::Prompt | Kind::File | Kind::Skill => prompt += piece.estimate(scene.window.family),
            Kind::Summary => summary += piece.estimate(scene.window.family),
            _ => {}
        }
    }
    let actual = usage.input - prompt;
    let is_new_summary = |item: &&Item| item.kind == Kind::Summary && item.fate != Some(Fate::Stays);
    let rest = replay.forecast - total(forecast.next.items.iter().filter(is_new_summary));
    let (excess, doubt) = (actual - summary - rest, scene.rules().survival.doubt.from_transcript);
    replay.actual = Some(actual);
    replay
        .surprises
        .extend((excess.abs() as f64 > rest as f64 * doubt * TOLERATED_DOUBTS).then_some(Surprise::Total(excess)));
}

/// A transcript has no mtimes and no deletions, so another choice among the candidates breaks no rule.
fn compare_files(replay: &mut Replay, scene: &Scene, forecast: &Forecast, after: &Stretch) {
    let slots = forecast
        .restoration
        .files
        .iter()
        .filter_map(|slot| Some((scene.short(&slot.path), form(slot.piece.as_ref()?.form))));
    let restored = restored(after).filter(|piece| piece.kind == Kind::File || piece.kind.is_on_demand());
    let restored = restored.filter_map(|piece| Some((scene.short(piece.path.as_ref()?), form(piece.form))));
    let files = Comparison { forecast: slots.collect(), actual: restored.collect() };

    let candidates = files::candidates(&scene.stretch.events, &forecast.summarized);
    let candidates: BTreeSet<_> = candidates.iter().map(|candidate| scene.short(&candidate.path)).collect();
    let unknown = files.actual.keys().filter(|name| !candidates.contains(*name));
    replay.surprises.extend(unknown.cloned().map(Surprise::UnknownFile));
    replay.surprises.extend((files.actual.is_empty() && files.forecast.len() > 1).then_some(Surprise::NoFiles));
    let changed = |to: Form| {
        files
            .actual
            .iter()
            .filter(|(name, form)| **form == to && files.forecast.get(*name).is_some_and(|was| *was != to))
            .count()
    };
    let read_again = after
        .pieces()
        .any(|piece| piece.kind == Kind::File && piece.cause == Cause::Restored && piece.form != Form::Reference);
    let surprise = match scene.rules().survival.files.small_files_return {
        true => (!read_again && changed(Form::Reference) > 0).then_some(Form::Reference),
        false => (read_again && changed(Form::Full) > 0).then_some(Form::Full),
    };
    replay.surprises.extend(surprise.map(Surprise::FileForm));
    replay.files = Some(files);
}

fn compare_skills(replay: &mut Replay, forecast: &Forecast, after: &Stretch) {
    let expected =
        forecast.restoration.skills.iter().filter_map(|skill| Some((skill.name.clone(), skill.piece.as_ref()?.form)));
    let restored =
        restored(after).filter(|piece| piece.kind == Kind::Skill).map(|piece| (piece.name.clone(), piece.form));
    let skills = Comparison { forecast: expected.collect(), actual: restored.collect() };
    let names: BTreeSet<_> = skills.forecast.keys().chain(skills.actual.keys()).collect();
    let wrong = names.into_iter().filter(|name| skills.forecast.get(*name) != skills.actual.get(*name));
    replay.surprises.extend(wrong.cloned().map(Surprise::Skill));
    replay.skills = Some(skills);
}

/// What the compaction that opened a window brought back.
fn restored(after: &Stretch) -> impl Iterator<Item = &Piece> {
    let pieces = after.events.iter().filter(|event| !event.kept).filter_map(|event| event.piece());
    pieces.map(|piece| &**piece).filter(|piece| piece.cause == Cause::Restored)
}

/// A file comes back as text or as a path.
fn form(form: Form) -> Form {
    if form == Form::Reference { form } else { Form::Full }
}
