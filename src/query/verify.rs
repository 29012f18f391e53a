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
use schemars::JsonSchema;
use serde::Serialize;

use super::Header;
use crate::compact::{CompactRequest, Delivery, Forecast, Source, files, is_whole_and_own};
use crate::files::{Disk, Reader, Warning};
use crate::piece::{Cause, Form, Piece};
use crate::session::{Options, Session};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ClientVersion, ESTIMATES, Fate, Kind};
use crate::text::{format, paths};
use crate::tokens::Tokens;
use crate::transcript::{Compaction, Error, Event, Transcript, TranscriptAt, WindowEvents, hook};
use crate::window::total;

/// The summary's size is chance. The rest breaks the rules only if it is off by this many times its
/// usual margin.
const TOLERATED_MARGINS: f64 = 2.5;

/// The compactions of some transcripts, each beside its forecast.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Backtests {
    pub transcripts: usize,
    /// Newest first.
    pub compactions: Vec<Backtest>,
    /// The types of record that ctxplan doesn't know, such as `attachment brief`. They leave the
    /// exit status as it is.
    pub unknown_types: BTreeSet<String>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Compaction")]
pub(crate) struct Backtest {
    pub transcript: String,
    #[serde(skip)]
    pub session: String,
    pub line: u32,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub client_version: String,
    pub before: Tokens,
    pub forecast: Tokens,
    pub range: [Tokens; 2],
    /// The first request after it, less the new prompt. Null if there was none.
    pub actual: Option<Tokens>,
    /// Null where Claude Code doesn't log what came back. Such a replay has no findings.
    pub files: Option<Comparison>,
    pub skills: Option<Comparison>,
    /// False where the transcript begins in mid-conversation. Such a replay has no findings.
    pub start_known: bool,
    /// What the rules can't explain. Any makes the exit status 1.
    pub findings: Vec<String>,
}

/// Names, each with the form in which it comes back.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Comparison {
    pub forecast: BTreeMap<String, Form>,
    pub actual: BTreeMap<String, Form>,
}

impl Backtest {
    /// Without a log of what came back, most of a difference could be files.
    pub(crate) fn is_judged(&self) -> bool {
        self.start_known && self.files.is_some()
    }

    pub(crate) fn error(&self) -> Option<f64> {
        let actual = self.actual?;
        Some((self.forecast - actual) as f64 / actual.max(1) as f64)
    }

    pub(crate) fn is_in_range(&self) -> bool {
        let [low, high] = self.range;
        self.actual.is_some_and(|it| (low..=high).contains(&it))
    }
}

impl Comparison {
    /// How many were right in name and form, and how many there were on either side.
    pub(crate) fn score(&self) -> (usize, usize) {
        let actual = self.actual.iter();
        let right = actual.filter(|(name, form)| self.forecast.get(*name) == Some(form));
        (right.count(), self.actual.len().max(self.forecast.len()))
    }
}

/// Backtests each transcript, on every core, and gives the errors of those that can't be read.
/// `on_done` is called as each is finished.
pub(crate) fn run(
    options: &Options,
    paths: &[PathBuf],
    on_done: impl Fn() + Sync,
) -> (Backtests, Vec<Error>) {
    let files = paths.par_iter().map(|path| backtest_file(options, path));
    let mut all = Backtests::default();
    let mut errors = Vec::new();
    for file in files.inspect(|_| on_done()).collect::<Vec<_>>() {
        all.transcripts += 1;
        match file {
            Ok(file) => {
                all.compactions.extend(file.compactions);
                all.unknown_types.extend(file.unknown_types);
                all.warnings.extend(file.warnings);
            }
            Err(err) => {
                all.warnings.push(err.warning());
                errors.push(err);
            }
        }
    }
    // A fork repeats the compactions of its parent.
    let mut seen = HashSet::new();
    let compactions = &mut all.compactions;
    compactions.retain(|it| it.at.is_none() || seen.insert((it.at, it.before)));
    compactions.sort_by_key(|backtest| Reverse(backtest.at));
    (all, errors)
}

fn backtest_file(options: &Options, path: &Path) -> Result<Backtests, Error> {
    let reader = Rc::new(Reader::new(Disk));
    let transcript = TranscriptAt::whole(Transcript::open(path)?);
    let windows: Vec<_> = transcript.windows().collect();
    let mut compactions = Vec::new();
    for [before, after] in windows.array_windows() {
        let Some(past) = before.closed_by.as_ref().filter(|it| is_whole_and_own(it)) else {
            continue;
        };
        let reader = Rc::clone(&reader);
        let session = Session::at(options, reader, before.transcript(), Source::Transcript);
        // A file can start at a compaction, with nothing before it to forecast from.
        if !session.replayed().events.is_empty() {
            compactions.extend(backtest(&session, past, &after.opening(session.spec())));
        }
    }
    Ok(Backtests {
        transcripts: 1,
        compactions,
        unknown_types: transcript.file.unknown_types(),
        warnings: transcript.file.warnings(),
    })
}

/// `session` stands just before the compaction `past`, and `after` is how the next window opened.
fn backtest(session: &Session, past: &Compaction, after: &WindowEvents) -> Option<Backtest> {
    let TranscriptAt { file, metadata, .. } = session.transcript()?;
    let forecast = &session.forecast(&CompactRequest {
        // This holds the client to the table, so ctxplan's own briefing counts on neither side.
        delivery: Some(Delivery {
            budget: 0,
            ..Delivery::default()
        }),
        ..CompactRequest::default()
    });
    let version = past.version.unwrap_or(session.spec().version);
    let mut check = Check {
        session,
        forecast,
        after,
        version,
        findings: Vec::new(),
    };
    let logs_restored = version >= TRANSCRIPT.restored_logged_since;
    let name = metadata.name.clone();
    let mut backtest = Backtest {
        transcript: paths::native(&file.path),
        session: name.unwrap_or_else(|| format::short_id(&metadata.id)),
        line: past.line,
        at: past.at,
        client_version: version.to_string(),
        before: session.window().tokens(),
        forecast: forecast.tokens_after(),
        range: forecast.range.into(),
        actual: check.total(),
        files: logs_restored.then(|| check.files()),
        skills: logs_restored.then(|| check.skills()),
        start_known: forecast.calibration.start_margin.is_none(),
        findings: check.findings,
    };
    if !backtest.is_judged() {
        backtest.findings.clear();
    }
    Some(backtest)
}

/// A forecast and the window that followed it. Each comparison notes what the rules can't explain.
struct Check<'r> {
    session: &'r Session,
    forecast: &'r Forecast,
    after: &'r WindowEvents,
    version: ClientVersion,
    findings: Vec<String>,
}

impl Check<'_> {
    /// The first request after the compaction, less the new prompt.
    fn total(&mut self) -> Option<Tokens> {
        let (.., usage) = self.after.requests().next()?;
        let size = |piece: &Piece| piece.estimate(self.session.window().family);
        let opening = self
            .after
            .own_events()
            .take_while(|it| it.usage().is_none());
        let mut actual = usage.request();
        let mut summary = 0;
        for piece in opening.filter_map(Event::piece) {
            match piece.kind {
                _ if piece.cause != Cause::Conversation => {}
                // A file or a skill came with the new prompt, since it was not restored.
                Kind::Prompt | Kind::File | Kind::Skill => actual -= size(piece),
                Kind::Hook if hook::is_briefing(piece) => actual -= size(piece),
                Kind::Summary => summary += size(piece),
                _ => {}
            }
        }
        // Files and skills are compared by name, and the disk decides their size and the plan's. So
        // what came back of them stands in for their forecast.
        let is_apart =
            |kind| matches!(kind, Kind::File | Kind::Skill | Kind::Plan) || kind.is_on_demand();
        let forecast = self.forecast;
        let arriving = forecast.next.iter().filter(|item| item.fate != Fate::Stays);
        let expected = total(arriving.filter(|item| is_apart(item.kind)));
        let returned: Tokens = restored(self.after, is_apart).map(size).sum();
        let rest = forecast.tokens_after() - forecast.summary_tokens() - expected + returned;
        let excess = actual - summary - rest;
        if excess.abs() as f64 > rest as f64 * ESTIMATES.margin.from_transcript * TOLERATED_MARGINS
        {
            let way = if excess > 0 { "more" } else { "fewer" };
            let tokens = format::rough(excess.abs());
            self.findings.push(format!("beside the summary, files and skills, {tokens} {way} tokens came back than forecast"));
        }
        Some(actual)
    }

    /// A transcript has no mtimes and no deletions, so another choice among the candidates breaks
    /// no rule.
    fn files(&mut self) -> Comparison {
        let header = Header::new(self.session);
        // A file comes back as text or as a path.
        let named = |path: &Path, piece: &Piece| match piece.form {
            Form::Reference => (header.short(path), Form::Reference),
            _ => (header.short(path), Form::Full),
        };
        let slots = self.forecast.restoration.files.iter();
        let slots = slots.filter_map(|slot| Some(named(&slot.path, slot.piece.as_ref()?)));
        let forecast = BTreeMap::from_iter(slots);
        let files = restored(self.after, |kind| kind == Kind::File || kind.is_on_demand());
        let actual = BTreeMap::from_iter(files.filter_map(|it| Some(named(it.path.as_ref()?, it))));

        let known = files::candidates(&self.session.replayed().events, &self.forecast.summarized);
        let known: BTreeSet<_> = known.iter().map(|it| header.short(&it.path)).collect();
        // The terminal interface may remember the start files, which an older client doesn't log.
        let logs_start = self.version >= TRANSCRIPT.rendered_since;
        let findings = &mut self.findings;
        for name in actual
            .keys()
            .filter(|it| logs_start && !known.contains(*it))
        {
            findings.push(format!(
                "{name} came back, though nothing shows that it was read"
            ));
        }
        // A client that reads files again passes over those that were deleted.
        let small_files_return = self.session.spec().survival.files.small_files_return;
        if actual.is_empty() && forecast.len() > 1 && !small_files_return {
            findings.push("no file came back".to_owned());
        }
        // One file in another form may just have changed its size. That none follows the table is a
        // finding.
        let mut files = self.after.pieces().filter(|piece| piece.kind == Kind::File);
        let read_again = files.any(|it| it.cause == Cause::Restored && it.form != Form::Reference);
        let (unexpected, finding) = match small_files_return {
            true => (Form::Reference, "small files came back as bare paths"),
            false => (Form::Full, "files came back with their text"),
        };
        let mut others = forecast.iter().filter(|(_, form)| **form != unexpected);
        let has_turned = others.any(|(name, _)| actual.get(name) == Some(&unexpected));
        if read_again != small_files_return && has_turned {
            findings.push(finding.to_owned());
        }
        Comparison { forecast, actual }
    }

    fn skills(&mut self) -> Comparison {
        let named = |piece: &Piece| (piece.name.clone(), piece.form);
        let skills = self.forecast.restoration.skills.iter();
        let forecast = BTreeMap::from_iter(skills.filter_map(|it| it.piece.as_deref().map(named)));
        let skills = restored(self.after, |kind| kind == Kind::Skill);
        let actual = BTreeMap::from_iter(skills.map(named));
        // A restart may lose a skill, and an older client leaves no record of one.
        let logs_restarts = self.version >= TRANSCRIPT.exit_logged_since;
        let expected = forecast.keys().filter(|_| logs_restarts);
        for name in BTreeSet::from_iter(expected.chain(actual.keys())) {
            if forecast.get(name) != actual.get(name) {
                let finding = format!("skill {name} did not fare as forecast");
                self.findings.push(finding);
            }
        }
        Comparison { forecast, actual }
    }
}

/// What the compaction that opened a window brought back of some kinds.
fn restored(after: &WindowEvents, is_wanted: fn(Kind) -> bool) -> impl Iterator<Item = &Piece> {
    let pieces = after.own_events().filter_map(Event::piece).map(Rc::as_ref);
    pieces.filter(move |piece| piece.cause == Cause::Restored && is_wanted(piece.kind))
}
