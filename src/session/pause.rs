//! The usage limit at which a session stands, and what has happened since.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use regex::Regex;
use serde_json::Value;

use super::Transcript;
use super::attachments::{flattened, text};
use super::index::Mark;
use super::messages::SYNTHETIC;
use super::prompts::command;
use crate::rules::planning::{LimitKind, Planning};

/// A request that a usage limit refused, with no real response after it.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// None if the transcript doesn't say which limit it was.
    pub limit: Option<&'static LimitKind>,
    pub at: Option<Timestamp>,
    pub resets_at: Option<Timestamp>,
    /// How often the client has gone on after a limit since the last prompt.
    pub continuations: usize,
    /// The last thing since then that bears on a wait.
    pub sequel: Option<Sequel>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sequel {
    WaitBegan,
    Cancelled,
    Exited,
    Prompted,
    Command(String),
}

impl Transcript {
    /// The limit at which the session stands at `end`, if it does.
    pub fn refusal(&self, end: usize) -> Option<Refusal> {
        let walk = self.walk(end);
        // A compaction was a real response, so a limit among the messages that it kept has ended.
        let live = walk.chain.iter().rev().filter(|position| !walk.kept.contains(position));
        let marked = live.map(|&position| (position, self.index.entries[position].mark));
        let mut earlier = marked.filter(|(_, mark)| matches!(mark, Mark::Assistant | Mark::Prompt));
        let (position, mut refusal) = loop {
            let (position, _) = earlier.find(|(_, mark)| *mark == Mark::Assistant)?;
            let record = self.value(position).filter(|record| !is_real(record))?;
            if let Some(refusal) = refusal(&record) {
                break (position, refusal);
            }
        };
        let records = earlier.filter_map(|(position, mark)| Some((mark, self.value(position)?)));
        let since_prompt = records.take_while(|(mark, record)| *mark != Mark::Prompt || !is_typed(record));
        let responses = since_prompt.filter(|(mark, _)| *mark == Mark::Assistant).map(|(_, record)| record);
        refusal.continuations = continuations(refusal.resets_at, responses);
        refusal.sequel = (position + 1..end).rev().find_map(|later| self.sequel(later));
        Some(refusal)
    }

    fn sequel(&self, position: usize) -> Option<Sequel> {
        let (limits, record) = (&Planning::latest().limits, self.value(position)?);
        let said = flattened(record.get("content").unwrap_or(&record["message"]["content"]));
        let ends_wait = |name: &&str| limits.commands_that_end_a_wait.iter().any(|command| command == name);
        match self.index.entries[position].mark {
            Mark::Exit => Some(Sequel::Exited),
            Mark::Prompt if is_typed(&record) => Some(Sequel::Prompted),
            Mark::System if said.starts_with(&limits.wait_began) => Some(Sequel::WaitBegan),
            Mark::System if said.starts_with(&limits.wait_cancelled) => Some(Sequel::Cancelled),
            Mark::User if said.starts_with(&limits.interrupted) => Some(Sequel::Cancelled),
            Mark::User | Mark::System => command(&said).filter(ends_wait).map(|name| Sequel::Command(name.to_owned())),
            _ => None,
        }
    }
}

fn is_real(response: &Value) -> bool {
    response["message"]["model"] != SYNTHETIC && response["isApiErrorMessage"] != true
}

fn is_typed(prompt: &Value) -> bool {
    prompt["origin"]["kind"].as_str().is_none_or(|origin| origin == "human")
}

/// Counts the limits among `earlier` responses, latest first. One that was only refused again is the same limit.
fn continuations(resets_at: Option<Timestamp>, earlier: impl Iterator<Item = Value>) -> usize {
    let (mut count, mut later) = (0, Some(resets_at));
    for response in earlier {
        if let Some(refusal) = refusal(&response) {
            count += usize::from(later.replace(refusal.resets_at) != Some(refusal.resets_at));
        } else if is_real(&response) {
            later = None;
        }
    }
    count
}

/// A usage limit says when it resets, or is logged as one. Any other 429 is a passing throttle.
fn refusal(response: &Value) -> Option<Refusal> {
    let (said, kinds) = (flattened(&response["message"]["content"]), &Planning::latest().limits.kinds);
    let logged = [&response["quotaLimits"], &response["apiErrorParams"]["rate_limit_info"]];
    let logged = logged.into_iter().find(|quota| quota["status"] == "rejected").unwrap_or(&Value::Null);
    let at = text(&response["timestamp"]).parse().ok();
    let epoch = logged["resetsAt"].as_i64().or_else(|| said.rsplit_once('|')?.1.trim().parse().ok());
    let tells_of_limit = said.contains("limit") && (epoch.is_some() || said.contains("resets "));
    let is_named = |kind: &&LimitKind| said.contains(&format!("{} limit", kind.name));
    (!is_real(response) && (tells_of_limit || !logged.is_null())).then(|| Refusal {
        limit: kinds.iter().find(|kind| logged["rateLimitType"] == *kind.id).or_else(|| kinds.iter().find(is_named)),
        at,
        resets_at: epoch.and_then(|epoch| Timestamp::from_second(epoch).ok()).or_else(|| reset_in(&said, at?)),
        continuations: 0,
        sequel: None,
    })
}

/// The first time after `at` that fits `resets 4pm (Europe/Madrid)` or `resets Nov 13 at 9:30am (ZONE)`.
fn reset_in(said: &str, at: Timestamp) -> Option<Timestamp> {
    static RESETS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"resets (?:(?<day>[A-Za-z]{3} [0-9]+)(?: at|,) )?(?<hour>[0-9]+)(?<minute>:[0-9]+)? ?(?<half>[ap]m) \((?<zone>[^)]+)\)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let found = RESETS.captures(said)?;
    let then = at.in_tz(&found["zone"]).ok()?;
    let minute = found.name("minute").map_or(":00", |minute| minute.as_str());
    let time = jiff::civil::Time::strptime("%I:%M%p", format!("{}{minute}{}", &found["hour"], &found["half"])).ok()?;
    let date = |step: i16| match found.name("day") {
        Some(day) => Date::strptime("%b %d %Y", format!("{} {}", day.as_str(), then.year() + step)).ok(),
        None => then.date().checked_add(step.days()).ok(),
    };
    let times = [0, 1].into_iter().filter_map(|step| date(step)?.to_datetime(time).in_tz(&found["zone"]).ok());
    times.map(|time| time.timestamp()).find(|reset| *reset >= at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_in_words_is_the_next_such_time() {
        let reset = |said| reset_in(said, "2026-12-30T16:00:00Z".parse().unwrap()).map(|time| time.to_string());
        assert_eq!(reset("resets 8:30pm (Europe/Madrid)").unwrap(), "2026-12-30T19:30:00Z");
        assert_eq!(reset("resets 12am (UTC)").unwrap(), "2026-12-31T00:00:00Z");
        assert_eq!(reset("resets Jan 2 at 9am (Asia/Tokyo)").unwrap(), "2027-01-02T00:00:00Z");
        assert_eq!(reset("resets 4pm (Nowhere)"), None);
    }
}
