//! What many sessions cost, who owned the tokens, and what would have saved the most.
//!
//! `reading` opens each transcript, and `carry` prices its windows' items into a [`Tally`].
//! `replay` runs the same requests under other policies. `unused` and `advice` draw the
//! conclusions.

pub(crate) mod advice;
pub(crate) mod backtest;
mod carry;
pub(crate) mod owner;
mod reading;
pub(crate) mod replay;
pub(crate) mod tally;
pub(crate) mod unused;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use self::advice::Suggestion;
use self::tally::Tally;
use self::unused::Unused;
use crate::files::{Disk, Reader};
use crate::session::{Options, Session, fresh};
use crate::spec::Spec;
use crate::spec::planning::Usd;
use crate::transcript::{TranscriptFile, subagents};
use crate::window::Counting;
use crate::workspace::{Observed, Workspace};

/// In more transcript than this, the errors of samples cancel out.
const MAX_COUNTED_BYTES: u64 = 16 << 20;

/// Which requests count, and how they are priced and dated.
pub(crate) struct AuditOptions {
    pub since: Timestamp,
    pub zone: TimeZone,
    /// Whether the sessions are those of every project.
    pub is_machine_wide: bool,
    /// For its prices, which are the same whatever the client.
    spec: Spec,
}

pub(crate) struct Audit {
    pub tally: Tally,
    pub is_machine_wide: bool,

    pub unused: Unused,
    /// The largest saving first.
    pub advice: Vec<Suggestion>,
    pub prices_dated: Option<String>,
}

impl AuditOptions {
    pub(crate) fn new(since: Timestamp, zone: TimeZone, is_machine_wide: bool) -> Self {
        Self {
            since,
            zone,
            is_machine_wide,
            spec: Spec::new(Spec::newest_client(), None),
        }
    }
}

/// Reads `files` on every core. `on_done` is called as each is finished.
pub(crate) fn run(
    options: &Options,
    asked: &AuditOptions,
    files: Vec<TranscriptFile>,
    on_done: impl Fn() + Sync,
) -> Audit {
    let bytes: u64 = files.iter().map(|file| file.bytes).sum();
    let counting = if bytes > MAX_COUNTED_BYTES {
        Counting::Sampled
    } else {
        Counting::Whole
    };
    let tally = reading::all(
        &Options {
            counting,
            ..options.clone()
        },
        asked,
        files,
        on_done,
    );
    let reader = Rc::new(Reader::new(Disk));
    let open = |dir: &PathBuf| {
        (
            dir.clone(),
            options.workspace(Rc::clone(&reader), dir, &[], &Observed::default()),
        )
    };
    let projects: BTreeMap<_, _> = tally.projects.keys().map(open).collect();
    let projects = projects
        .iter()
        .map(|(dir, workspace)| (dir.as_path(), workspace))
        .collect();
    Audit::new(
        tally,
        asked,
        &fresh::workspace(options, Rc::clone(&reader)),
        &projects,
    )
}

/// The same for one session, without the turns that it has rewound.
pub(crate) fn of_session(session: &Session) -> Audit {
    let asked = AuditOptions::new(Timestamp::MIN, TimeZone::UTC, false);
    let mut counter = reading::Counter::new(&asked, None);
    for (window, _) in session.past_windows() {
        counter.add_window(&session.at_end_of(&window));
    }
    counter.add_window(session);
    let reader = &session.workspace().reader;
    for path in session
        .transcript()
        .iter()
        .flat_map(|transcript| subagents::files_of(&transcript.file.path, reader))
    {
        counter.add_file(session.options(), &path);
    }
    let tally = counter.finish();
    let workspace = session.workspace();
    let dirs: Vec<_> = tally.projects.keys().cloned().collect();
    Audit::new(
        tally,
        &asked,
        workspace,
        &dirs.iter().map(|dir| (dir.as_path(), workspace)).collect(),
    )
}

impl Audit {
    /// `present` is what the next session would run with, and `projects` are those of the tally.
    fn new(
        tally: Tally,
        asked: &AuditOptions,
        present: &Workspace,
        projects: &unused::Projects,
    ) -> Self {
        let unused = unused::find(&tally, projects, asked.is_machine_wide);
        let dates = tally
            .models
            .keys()
            .filter_map(|model| Some(asked.spec.price(model)?.dated.clone()));
        Self {
            advice: advice::find(&tally, &unused, present),
            is_machine_wide: asked.is_machine_wide,

            prices_dated: dates.max(),
            unused,
            tally,
        }
    }

    /// What all the advice together would have saved.
    pub(crate) fn avoidable(&self) -> Usd {
        self.advice.iter().map(|advice| advice.saves).sum()
    }
}
