//! The usage limit at which a session stands, and what has happened since.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan};
use regex::Regex;
use serde_json::Value;

use super::file::Transcript;
use super::index::RecordKind;
use super::record::SYNTHETIC;
use super::user_text::command;
use crate::spec::planning::{LimitKind, UsageLimits};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::flattened;
use crate::text::json::text;

/// A request that a usage limit refused, with no real response after it.
#[derive(Clone, Debug)]
pub struct LimitHit {
    /// None if the transcript doesn't say which limit it was.
    pub limit: Option<LimitKind>,
    pub at: Option<Timestamp>,
    pub resets_at: Option<Timestamp>,
    /// How often the client has gone on after a limit since the last prompt.
    pub continuations: usize,
    /// The last thing since then that bears on a wait.
    pub afterwards: Option<AfterLimit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AfterLimit {
    WaitBegan,
    Cancelled,
    Exited,
    Prompted,
    Command(String),
}

impl LimitHit {
    /// The limit at which the session stands at `end`, if it does.
    pub fn find(transcript: &Transcript, end: usize, limits: &UsageLimits) -> Option<Self> {
        // A compaction was a real response, so a limit among the messages that it kept has ended.
        let mut earlier = transcript.chain(end).unkept().into_iter().rev();
        let (position, mut hit) = loop {
            let position = earlier.find(|&it| transcript.kind(it) == RecordKind::Assistant)?;
            let response = transcript.value(position).filter(|it| !is_real(it))?;
            if let Some(hit) = hit_in(&response, limits) {
                break (position, hit);
            }
        };
        // The prompt with which the client goes on after a wait is not typed.
        let since_prompt = earlier.take_while(|&it| {
            transcript.kind(it) != RecordKind::Prompt
                || !transcript.value(it).is_some_and(|it| is_typed(&it))
        });
        let responses = transcript.all(RecordKind::Assistant, since_prompt);
        let responses = responses.filter_map(|position| transcript.value(position));
        hit.continuations = continuations(hit.resets_at, responses, limits);
        hit.afterwards = (position + 1..end)
            .rev()
            .find_map(|later| bearing_on_wait(transcript, later, limits));
        Some(hit)
    }
}

fn bearing_on_wait(
    transcript: &Transcript,
    position: usize,
    limits: &UsageLimits,
) -> Option<AfterLimit> {
    let record = transcript.value(position)?;
    let content = record.get("content");
    let said = flattened(content.unwrap_or(&record["message"]["content"]));
    let opens = |lead: &str| said.starts_with(lead);
    match transcript.kind(position) {
        RecordKind::Exit => Some(AfterLimit::Exited),
        RecordKind::Prompt if is_typed(&record) => Some(AfterLimit::Prompted),
        RecordKind::System if opens(&limits.wait_began) => Some(AfterLimit::WaitBegan),
        RecordKind::System if opens(&limits.wait_cancelled) => Some(AfterLimit::Cancelled),
        RecordKind::User if opens(&TRANSCRIPT.interrupted) => Some(AfterLimit::Cancelled),
        RecordKind::User | RecordKind::System => command(&said)
            .filter(|name| limits.commands_that_end_a_wait.iter().any(|it| it == name))
            .map(|name| AfterLimit::Command(name.to_owned())),
        _ => None,
    }
}

fn is_real(response: &Value) -> bool {
    response["message"]["model"] != SYNTHETIC && response["isApiErrorMessage"] != true
}

fn is_typed(prompt: &Value) -> bool {
    let origin = prompt["origin"]["kind"].as_str();
    origin.is_none_or(|origin| origin == "human")
}

/// Counts the limits among `earlier` responses, latest first. One that was only refused again is
/// the same limit.
fn continuations(
    resets_at: Option<Timestamp>,
    earlier: impl Iterator<Item = Value>,
    limits: &UsageLimits,
) -> usize {
    let mut count = 0;
    // The reset time of the limit that follows, unless a real response came between.
    let mut following = Some(resets_at);
    for response in earlier {
        if let Some(hit) = hit_in(&response, limits) {
            count += usize::from(following != Some(hit.resets_at));
            following = Some(hit.resets_at);
        } else if is_real(&response) {
            following = None;
        }
    }
    count
}

/// A usage limit says when it resets, or is logged as one. Any other 429 is a passing throttle.
fn hit_in(response: &Value, limits: &UsageLimits) -> Option<LimitHit> {
    let said = flattened(&response["message"]["content"]);
    let places = [
        &response["quotaLimits"],
        &response["apiErrorParams"]["rate_limit_info"],
    ];
    let logged = places.into_iter().find(|it| it["status"] == "rejected");
    let logged = logged.unwrap_or(&Value::Null);
    let at = text(&response["timestamp"]).parse().ok();
    // Where the time is not logged, the message may end in `|` and the seconds since 1970.
    let epoch = logged["resetsAt"]
        .as_i64()
        .or_else(|| said.rsplit_once('|')?.1.trim().parse().ok());
    let tells_of_limit = said.contains("limit") && (epoch.is_some() || said.contains("resets "));
    if is_real(response) || (!tells_of_limit && logged.is_null()) {
        return None;
    }
    let kinds = || limits.kinds.iter();
    let by_id = kinds().find(|kind| logged["rateLimitType"] == *kind.id);
    let by_name = kinds().find(|kind| said.contains(&format!("{} limit", kind.name)));
    let resets_at = epoch.and_then(|epoch| Timestamp::from_second(epoch).ok());
    Some(LimitHit {
        limit: by_id.or(by_name).cloned(),
        at,
        resets_at: resets_at.or_else(|| reset_in(&said, at?)),
        continuations: 0,
        afterwards: None,
    })
}

/// The first time after `at` that fits `resets 4pm (Europe/Madrid)` or
/// `resets Nov 13 at 9:30am (ZONE)`.
fn reset_in(said: &str, at: Timestamp) -> Option<Timestamp> {
    static RESETS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            r"resets (?:(?<day>[A-Za-z]{3} [0-9]+)(?: at|,) )?",
            r"(?<hour>[0-9]+)(?<minute>:[0-9]+)? ?(?<half>[ap]m) \((?<zone>[^)]+)\)"
        );
        Regex::new(pattern).expect("the pattern is valid")
    });
    let found = RESETS.captures(said)?;
    let then = at.in_tz(&found["zone"]).ok()?;
    let minute = found.name("minute").map_or(":00", |minute| minute.as_str());
    let time = format!("{}{minute}{}", &found["hour"], &found["half"]);
    let time = Time::strptime("%I:%M%p", time).ok()?;
    // The words name no year, and often no day, so it is this one or the next.
    let mut times = (0..2).filter_map(|step: i16| {
        let date = match found.name("day").map(|day| day.as_str()) {
            Some(day) => Date::strptime("%b %d %Y", format!("{day} {}", then.year() + step)),
            None => then.date().checked_add(step.days()),
        };
        date.ok()?.to_datetime(time).in_tz(&found["zone"]).ok()
    });
    times
        .find(|reset| reset.timestamp() >= at)
        .map(Timestamp::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_in_words_is_the_next_such_time() {
        let reset = |said| {
            reset_in(said, "2026-12-30T16:00:00Z".parse().unwrap()).map(|time| time.to_string())
        };
        assert_eq!(
            reset("resets 8:30pm (Europe/Madrid)").unwrap(),
            "2026-12-30T19:30:00Z"
        );
        assert_eq!(reset("resets 12am (UTC)").unwrap(), "2026-12-31T00:00:00Z");
        assert_eq!(
            reset("resets Jan 2 at 9am (Asia/Tokyo)").unwrap(),
            "2027-01-02T00:00:00Z"
        );
        assert_eq!(reset("resets 4pm (Nowhere)"), None);
    }
}
