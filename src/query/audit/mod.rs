//! Who owned the tokens of a bill, and what would have saved the most.
//!
//! `reading` opens each transcript, and `carry` prices its windows' items into a [`Tally`].
//! `replay` runs the same requests under other policies. `policies`, `habits` and `unused` find
//! what could change, and `advice` ranks it.

pub(crate) mod advice;
mod carry;
mod habits;
mod policies;
mod reading;
pub(crate) mod replay;
pub(crate) mod tally;
pub(crate) mod unused;

use std::path::PathBuf;
use std::rc::Rc;

use self::advice::Suggestion;
use self::tally::Tally;
use self::unused::Unused;
use super::bill::{ALL_TIME, Bill};
use crate::files::{Disk, Reader};
use crate::session::{Options, Session, fresh};
use crate::spec::prices::Usd;
use crate::transcript::{spending, subagents};
use crate::window::Counting;
use crate::workspace::{Observed, Workspace};

/// In more transcript than this, the errors of samples cancel out.
const MAX_COUNTED_BYTES: u64 = 16 << 20;

pub(crate) struct Audit {
    pub bill: Bill,
    pub tally: Tally,
    /// Whether the sessions are those of every project.
    pub is_machine_wide: bool,
    pub unused: Unused,
    /// The largest saving first.
    pub advice: Vec<Suggestion>,
}

/// Replays the bill's transcripts on every core. `on_done` is called as each thread is finished.
pub(crate) fn run(
    options: &Options,
    bill: Bill,
    is_machine_wide: bool,
    on_done: impl Fn() + Sync,
) -> Audit {
    let bytes: u64 = bill.threads.iter().map(|thread| thread.bytes).sum();
    let counting = if bytes > MAX_COUNTED_BYTES {
        Counting::Sampled
    } else {
        Counting::Whole
    };
    let options = &Options {
        counting,
        ..options.clone()
    };
    let tally = reading::all(options, &bill, None, on_done);
    let reader = Rc::new(Reader::new(Disk));
    let open = |dir| options.workspace(Rc::clone(&reader), dir, &[], &Observed::default());
    let dirs: Vec<_> = tally.projects.keys().cloned().collect();
    let workspaces: Vec<_> = dirs.iter().map(|dir| open(dir)).collect();
    let projects = dirs.iter().map(PathBuf::as_path).zip(&workspaces).collect();
    let present = fresh::workspace(options, Rc::clone(&reader));
    Audit::new(bill, tally, is_machine_wide, &present, &projects)
}

/// The advice on one session, which is open already.
pub(crate) fn of_session(session: &Session) -> Vec<Suggestion> {
    let Some(transcript) = session.transcript() else {
        return Vec::new();
    };
    let workspace = session.workspace();
    let mut threads = spending::read(&transcript.file, false);
    for path in subagents::files_of(&transcript.file.path, &workspace.reader) {
        let opened = subagents::open_any(&path, &workspace.reader);
        threads.extend(opened.iter().flat_map(|own| spending::read(own, true)));
    }
    let bill = Bill::new(threads, session.prices().clone(), ALL_TIME);
    let tally = reading::all(session.options(), &bill, Some(session), || {});
    let dirs: Vec<_> = tally.projects.keys().cloned().collect();
    let projects = dirs.iter().map(|dir| (dir.as_path(), workspace)).collect();
    Audit::new(bill, tally, false, workspace, &projects).advice
}

impl Audit {
    /// `present` is what the next session would run with, and `projects` are those of the tally.
    fn new(
        bill: Bill,
        tally: Tally,
        is_machine_wide: bool,
        present: &Workspace,
        projects: &unused::Projects,
    ) -> Self {
        let unused = unused::find(&tally, projects, is_machine_wide);
        Self {
            advice: advice::find(&bill, &tally, &unused, present),
            is_machine_wide,
            unused,
            tally,
            bill,
        }
    }

    /// What all the advice together would have saved.
    pub(crate) fn avoidable(&self) -> Usd {
        self.advice.iter().map(|advice| advice.saves).sum()
    }
}
