//! How long some room will last, at the pace at which the window has grown.

use jiff::SignedDuration;

use super::{Request, Window};
use crate::spec::ESTIMATES;
use crate::tokens::Tokens;

/// Some room, counted in the steps of a long turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StepsLeft {
    pub requests: usize,
    /// None where the requests bear no times.
    pub minutes: Option<i64>,
}

impl Window {
    /// The prompts that would fill `room`, once there are some to judge by.
    pub(crate) fn prompts_to_fill(&self, room: Tokens) -> Option<usize> {
        let first = self.requests.first()?;
        let last = self.requests.last()?;
        let prompts = (last.prompt + 1)
            .checked_sub(first.prompt)
            .filter(|prompts| *prompts > 1)?;
        times_to_fill(room, (self.tokens() - first.tokens) / prompts as Tokens)
    }

    /// The requests that would fill `room`, if the last turn is a long one, or one as long as an
    /// earlier turn would fill it. A count of prompts says nothing then.
    pub(crate) fn steps_to_fill(&self, room: Tokens) -> Option<StepsLeft> {
        let growth_of = |turn: &[Request]| turn[turn.len() - 1].tokens - turn[0].tokens;
        let latest_first = self
            .requests
            .chunk_by(|one, next| one.prompt == next.prompt)
            .rev();
        let (_, turn) = latest_first.enumerate().find(|(age, turn)| {
            turn.len() >= ESTIMATES.long_turn.requests && (*age == 0 || growth_of(turn) > room)
        })?;
        let growth = growth_of(turn);
        let requests = times_to_fill(room, growth / (turn.len() - 1) as Tokens)?;

        let max_pause = SignedDuration::from_mins(ESTIMATES.long_turn.max_pause_minutes);
        let pauses = turn
            .array_windows()
            .filter_map(|[one, next]| Some(next.at?.duration_since(one.at?)));
        let seconds: Vec<_> = pauses
            .filter(|pause| *pause <= max_pause)
            .map(|pause| pause.as_secs().max(0))
            .collect();
        let minutes =
            (seconds.iter().sum::<i64>() * requests as i64).checked_div(seconds.len() as i64 * 60);
        Some(StepsLeft { requests, minutes })
    }
}

fn times_to_fill(room: Tokens, growth: Tokens) -> Option<usize> {
    (growth > 0).then(|| ((room.max(0) + growth / 2) / growth) as usize)
}
