//! Replays the forecast just before each past compaction, and compares it with what happened.
//!
//! The forecast sees only the records before the cut, and no file on disk, which may have changed
//! since.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;
use rayon::prelude::*;

use super::Header;
use crate::compact::{CompactRequest, Delivery, Forecast, Source, files};
use crate::files::{Disk, Reader, Warning};
use crate::piece::{Cause, Form, Piece};
use crate::session::{Options, Session};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ClientVersion, ESTIMATES, Fate, Kind};
use crate::text::format;
use crate::tokens::Tokens;
use crate::transcript;
use crate::transcript::{Compaction, Occasion, Transcript, TranscriptAt, WindowEvents, hook};
use crate::window::total;

/// The summary's size is chance. The rest breaks the rules only if it is off by this many times its
/// usual margin.
const TOLERATED_MARGINS: f64 = 2.5;

/// One past compaction beside its forecast.
#[derive(Clone, Debug)]
pub(crate) struct Backtest {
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
    /// Whether the transcript shows what the session began with. If not, nothing can be held
    /// against the rules.
    pub is_start_known: bool,
    /// What the rules can't explain. A replay that is not judged has none.
    pub surprises: Vec<Surprise>,
}

/// The files or skills that were to come back and those that did, by name, each with its form.
#[derive(Clone, Debug, Default)]
pub(crate) struct Comparison {
    pub forecast: BTreeMap<String, Form>,
    pub actual: BTreeMap<String, Form>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Surprise {
    /// The window without its summary, files and skills was this much larger than forecast.
    Total(Tokens),
    /// A file came back that the client had no known reason to remember.
    UnknownFile(String),
    NoFiles,
    /// Every file came back in this form, against the forecast.
    FileForm(Form),
    Skill(String),
}

impl Backtest {
    /// Without a log of what came back, most of a difference could be files.
    pub(crate) fn is_judged(&self) -> bool {
        self.is_start_known && self.files.is_some()
    }

    pub(crate) fn error(&self) -> Option<f64> {
        self.actual
            .map(|actual| (self.forecast - actual) as f64 / actual.max(1) as f64)
    }

    pub(crate) fn is_in_range(&self) -> bool {
        self.actual
            .is_some_and(|actual| (self.range.0..=self.range.1).contains(&actual))
    }
}

impl Comparison {
    /// Whether one came back in this form, and was forecast in another.
    fn any_turned_into(&self, form: Form) -> bool {
        self.actual.iter().any(|(name, actual)| {
            *actual == form && self.forecast.get(name).is_some_and(|was| *was != form)
        })
    }

    /// How many were right in name and form, and how many there were on either side.
    pub(crate) fn score(&self) -> (usize, usize) {
        let right = self
            .actual
            .iter()
            .filter(|(name, form)| self.forecast.get(*name) == Some(form))
            .count();
        (right, self.actual.len().max(self.forecast.len()))
    }
}

/// How the forecast's totals did, over the replays that have a request to compare with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Accuracy {
    pub median_error: f64,
    pub in_range: usize,
    pub compared: usize,
}

impl Accuracy {
    pub(crate) fn new(backtests: &[Backtest]) -> Option<Self> {
        let mut errors: Vec<_> = backtests
            .iter()
            .filter_map(Backtest::error)
            .map(f64::abs)
            .collect();
        errors.sort_by(f64::total_cmp);
        let compared = errors.len();
        let median_error = f64::midpoint(*errors.get(compared / 2)?, errors[(compared - 1) / 2]);
        Some(Self {
            median_error,
            in_range: backtests
                .iter()
                .filter(|backtest| backtest.is_in_range())
                .count(),
            compared,
        })
    }
}

/// What one transcript shows.
pub(crate) struct FileBacktests {
    pub backtests: Vec<Backtest>,
    /// The types of line in it that the tables don't know.
    pub unknown_types: BTreeSet<String>,
    pub warnings: Vec<Warning>,
}

/// Backtests each transcript, on every core. `on_done` is called as each is finished.
pub(crate) fn run(
    options: &Options,
    paths: &[PathBuf],
    on_done: impl Fn() + Sync,
) -> Vec<Result<FileBacktests, transcript::Error>> {
    paths
        .par_iter()
        .map(|path| backtest_file(options, path))
        .inspect(|_| on_done())
        .collect()
}

/// Newest first, and each compaction once, although a fork repeats those of its parent.
pub(crate) fn merged(mut backtests: Vec<Backtest>) -> Vec<Backtest> {
    let mut seen = HashSet::new();
    backtests
        .retain(|backtest| backtest.at.is_none() || seen.insert((backtest.at, backtest.before)));
    backtests.sort_by_key(|backtest| Reverse(backtest.at));
    backtests
}

fn backtest_file(options: &Options, path: &Path) -> Result<FileBacktests, transcript::Error> {
    let reader = Rc::new(Reader::new(Disk));
    let transcript = TranscriptAt::whole(Transcript::open(path)?);
    let windows: Vec<_> = transcript.windows().collect();
    let mut backtests = Vec::new();
    for [before, after] in windows.array_windows() {
        let Some(past) = before
            .closed_by
            .as_ref()
            .filter(|past| past.occasion != Occasion::RewindMenu && !past.is_by_plugin)
        else {
            continue;
        };
        let session = Session::at(
            options,
            Rc::clone(&reader),
            before.transcript(),
            Source::Transcript,
        );
        // A file can start at a compaction, with nothing before it to forecast from.
        if !session.replayed().events.is_empty() {
            backtests.extend(backtest(&session, past, &after.opening(session.spec())));
        }
    }
    Ok(FileBacktests {
        backtests,
        unknown_types: transcript.file.unknown_types(),
        warnings: transcript.file.warnings(),
    })
}

/// `session` stands just before the compaction `past`, and `after` is how the next window opened.
fn backtest(session: &Session, past: &Compaction, after: &WindowEvents) -> Option<Backtest> {
    let TranscriptAt { file, metadata, .. } = session.transcript()?;
    let forecast = session.forecast(&CompactRequest {
        // This holds the client to the table, so ctxplan's own briefing counts on neither side.
        delivery: Some(Delivery::NONE),
        ..CompactRequest::default()
    });
    let mut backtest = Backtest {
        transcript: file.path.clone(),
        session: metadata
            .name
            .clone()
            .unwrap_or_else(|| format::short_id(&metadata.id)),
        line: past.line,
        at: past.at,
        version: past.version.unwrap_or(session.spec().version),
        before: session.window().tokens(),
        forecast: forecast.tokens_after(),
        range: forecast.range,
        actual: None,
        files: None,
        skills: None,
        is_start_known: forecast.calibration.start_margin.is_none(),
        surprises: Vec::new(),
    };
    compare_total(&mut backtest, session, &forecast, after);
    if backtest.version >= TRANSCRIPT.restored_logged_since {
        compare_files(&mut backtest, session, &forecast, after);
        compare_skills(&mut backtest, &forecast, after);
    }
    if !backtest.is_judged() {
        backtest.surprises.clear();
    }
    Some(backtest)
}

fn compare_total(
    backtest: &mut Backtest,
    session: &Session,
    forecast: &Forecast,
    after: &WindowEvents,
) {
    let Some((_, _, usage)) = after.requests().next() else {
        return;
    };
    let opening = after
        .own_events()
        .take_while(|event| event.usage().is_none());
    let mut prompt = 0;
    let mut summary = 0;
    for piece in opening
        .filter_map(|event| event.piece())
        .filter(|piece| piece.cause == Cause::Conversation)
    {
        match piece.kind {
            Kind::Prompt | Kind::File | Kind::Skill => {
                prompt += piece.estimate(session.window().family)
            }
            Kind::Hook if hook::is_briefing(piece) => {
                prompt += piece.estimate(session.window().family)
            }
            Kind::Summary => summary += piece.estimate(session.window().family),
            _ => {}
        }
    }
    let actual = usage.request() - prompt;
    // Files and skills are compared by name, and the disk decides their size and the plan's. So
    // what came back of them stands in for their forecast.
    let is_apart = |piece: &Piece| {
        matches!(piece.kind, Kind::File | Kind::Skill | Kind::Plan) || piece.kind.is_on_demand()
    };
    let expected = forecast.next.iter();
    let expected = expected.filter(|item| item.fate != Fate::Stays && is_apart(item));
    let returned: Tokens = restored(after)
        .filter(|piece| is_apart(piece))
        .map(|piece| piece.estimate(session.window().family))
        .sum();
    let rest = backtest.forecast - forecast.summary_tokens() - total(expected) + returned;
    let excess = actual - summary - rest;
    backtest.actual = Some(actual);
    if excess.abs() as f64 > rest as f64 * ESTIMATES.margin.from_transcript * TOLERATED_MARGINS {
        backtest.surprises.push(Surprise::Total(excess));
    }
}

/// A transcript has no mtimes and no deletions, so another choice among the candidates breaks no
/// rule.
fn compare_files(
    backtest: &mut Backtest,
    session: &Session,
    forecast: &Forecast,
    after: &WindowEvents,
) {
    let header = Header::new(session);
    let slots = forecast
        .restoration
        .files
        .iter()
        .filter_map(|slot| Some((header.short(&slot.path), form(slot.piece.as_ref()?.form))));
    let restored =
        restored(after).filter(|piece| piece.kind == Kind::File || piece.kind.is_on_demand());
    let restored =
        restored.filter_map(|piece| Some((header.short(piece.path.as_ref()?), form(piece.form))));
    let files = Comparison {
        forecast: slots.collect(),
        actual: restored.collect(),
    };

    let candidates = files::candidates(&session.replayed().events, &forecast.summarized);
    let candidates: BTreeSet<_> = candidates
        .iter()
        .map(|candidate| header.short(&candidate.path))
        .collect();
    // The terminal interface may remember the start files, which an older client doesn't log.
    let logs_start = backtest.version >= TRANSCRIPT.rendered_since;
    let unknown = files
        .actual
        .keys()
        .filter(|name| logs_start && !candidates.contains(*name));
    backtest
        .surprises
        .extend(unknown.cloned().map(Surprise::UnknownFile));
    // A client that reads files again passes over those that were deleted.
    let small_files_return = session.spec().survival.files.small_files_return;
    if files.actual.is_empty() && files.forecast.len() > 1 && !small_files_return {
        backtest.surprises.push(Surprise::NoFiles);
    }
    let read_again = after.pieces().any(|piece| {
        piece.kind == Kind::File && piece.cause == Cause::Restored && piece.form != Form::Reference
    });
    let unexpected = if small_files_return {
        Form::Reference
    } else {
        Form::Full
    };
    if read_again != small_files_return && files.any_turned_into(unexpected) {
        backtest.surprises.push(Surprise::FileForm(unexpected));
    }
    backtest.files = Some(files);
}

fn compare_skills(backtest: &mut Backtest, forecast: &Forecast, after: &WindowEvents) {
    let expected = forecast
        .restoration
        .skills
        .iter()
        .filter_map(|skill| Some((skill.name.clone(), skill.piece.as_ref()?.form)));
    let restored = restored(after)
        .filter(|piece| piece.kind == Kind::Skill)
        .map(|piece| (piece.name.clone(), piece.form));
    let skills = Comparison {
        forecast: expected.collect(),
        actual: restored.collect(),
    };
    let names: BTreeSet<_> = skills.forecast.keys().chain(skills.actual.keys()).collect();
    // A restart may lose a skill, and an older client leaves no record of one.
    let logs_restarts = backtest.version >= TRANSCRIPT.exit_logged_since;
    let wrong = names
        .into_iter()
        .filter(|name| logs_restarts || skills.actual.contains_key(*name))
        .filter(|name| skills.forecast.get(*name) != skills.actual.get(*name));
    backtest
        .surprises
        .extend(wrong.cloned().map(Surprise::Skill));
    backtest.skills = Some(skills);
}

/// What the compaction that opened a window brought back.
fn restored(after: &WindowEvents) -> impl Iterator<Item = &Piece> {
    let pieces = after.own_events().filter_map(|event| event.piece());
    pieces
        .map(|piece| &**piece)
        .filter(|piece| piece.cause == Cause::Restored)
}

/// A file comes back as text or as a path.
fn form(form: Form) -> Form {
    if form == Form::Reference {
        form
    } else {
        Form::Full
    }
}
