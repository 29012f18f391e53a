//! Holds the replay against a session that really compacted: its windows are joined into one that
//! never did, and that is replayed at the session's own threshold.

use std::path::Path;
use std::rc::Rc;

use super::carry;
use super::replay::{Policy, Replayed, Trace};
use crate::compact::Source;
use crate::files::{Disk, Reader};
use crate::session::{Options, Session};
use crate::spec::prices::Prices;
use crate::transcript::{self, Occasion, Transcript, TranscriptAt};
use crate::window::misses;

/// What happened, and what the replay says. None unless the session compacted, and always because
/// it was full. No record has the request for a summary, so both sides have the same estimate of
/// it.
pub fn run(path: &Path) -> Result<Option<[Replayed; 2]>, transcript::Error> {
    let prices = Prices::default();
    let reader = Rc::new(Reader::new(Disk));
    let windows = TranscriptAt::whole(Transcript::open(path)?)
        .windows()
        .collect::<Vec<_>>();
    let open = |at| {
        Session::at(
            &Options::default(),
            Rc::clone(&reader),
            at,
            Source::Transcript,
        )
    };
    let sessions: Vec<_> = windows
        .iter()
        .map(|window| open(window.transcript()))
        .collect();

    let mut real = Replayed::default();
    let mut joined: Option<Trace> = None;
    for session in sessions
        .iter()
        .filter(|session| session.replayed().has_request())
    {
        let charges = carry::charges(session.replayed(), &prices, |_, logged| Some(logged));
        let misses = misses::find(session.replayed(), session.spec(), &prices);
        let mut trace = Trace::new(session, &charges, &misses);
        real += trace.replay(Policy::default());
        let Some(joined) = &mut joined else {
            joined = Some(trace);
            continue;
        };
        let compaction = session
            .replayed()
            .compaction
            .as_ref()
            .filter(|past| past.occasion == Occasion::Threshold);
        let Some(before) = compaction.and_then(|past| past.tokens_before) else {
            return Ok(None);
        };
        real.compactions += 1;
        real.cost += joined.summary_cost(&trace.steps[0], before, true);

        // The first request after it becomes the one that had filled the window.
        let last = joined.steps[joined.steps.len() - 1];
        let growth = (before - last.usage.request()).max(0);
        let shift = last.size + growth - trace.steps[0].size;
        trace.steps[0].fresh = growth;
        for mut step in trace.steps {
            step.size += shift;
            joined.steps.push(step);
        }
    }
    let threshold = sessions
        .last()
        .map(|session| session.workspace().limits.ceiling());
    let replayed = joined.map(|joined| {
        joined.replay(Policy {
            threshold,
            ..Policy::default()
        })
    });
    Ok(replayed
        .filter(|_| real.compactions > 0)
        .map(|replayed| [real, replayed]))
}
