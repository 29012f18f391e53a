//! Whether a compaction would leave so little room that the next one follows at once, and why.

use crate::compact::Forecast;
use crate::piece::{Cause, Piece};
use crate::session::Session;
use crate::spec::Kind;
use crate::tokens::Tokens;
use crate::window::{grouped, total};

/// An owner is the cause of a loop if it has this share of what a compaction leaves.
const CAUSING_SHARE: f64 = 0.2;

#[derive(Clone, Debug)]
pub(crate) struct CompactionLoop {
    /// What a compaction leaves.
    pub tokens: Tokens,
    pub threshold: Tokens,
    /// The user's own file, skill or server that fills most of it, with its size.
    pub cause: Option<(Piece, Tokens)>,
    /// Whether a setting holds the threshold well below the model's limit.
    pub can_raise: bool,
}

impl CompactionLoop {
    /// The last response is kept too, but the next compaction sheds it, so it makes no loop.
    pub(crate) fn find(session: &Session, forecast: &Forecast) -> Option<Self> {
        let limits = session.workspace().limits;
        let threshold = limits.auto_compact_at?;
        let left = || forecast.next.iter().filter(|item| !forecast.keeps(item));
        let tokens = total(left());
        let requests = &session.window().requests;
        let steps = requests
            .array_windows()
            .map(|[one, next]| next.tokens - one.tokens);
        let step = steps.sum::<Tokens>() / requests.len().max(1) as Tokens;
        if tokens + step.max(threshold / 10) < threshold {
            return None;
        }

        let own = left().filter(|item| {
            item.cause != Cause::BuiltIn && !matches!(item.kind, Kind::Summary | Kind::Unattributed)
        });
        let owners = grouped(own, |item| item.owner());
        let cause = owners
            .first()
            .filter(|owner| owner.tokens as f64 >= tokens as f64 * CAUSING_SHARE);
        let reserve = session.spec().model.threshold;
        Some(Self {
            tokens,
            threshold,
            cause: cause.map(|owner| (owner.items[0].outline(), owner.tokens)),
            can_raise: threshold < limits.model_window - reserve.output_reserve - reserve.buffer
                || limits.window < session.spec().model.sizes.plain.model,
        })
    }
}
