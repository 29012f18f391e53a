//! The size of every measured request of a session, across its compactions.

use crate::session::Session;
use crate::transcript::Compaction;
use crate::window::Request;

#[derive(Clone, Debug, Default)]
pub(crate) struct Growth {
    pub requests: Vec<Request>,
    /// Each compaction, with the number of requests before it.
    pub compactions: Vec<(usize, Compaction)>,
}

pub(crate) fn run(session: &Session) -> Growth {
    let mut growth = Growth::default();
    for (window, compaction) in session.past_windows() {
        growth.requests.extend(
            window
                .replay(session.spec())
                .events
                .iter()
                .filter_map(Request::answered_by),
        );
        growth.compactions.push((growth.requests.len(), compaction));
    }
    growth.requests.extend(&session.window().requests);
    growth
}
