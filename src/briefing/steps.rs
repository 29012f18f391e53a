//! The section with the newest replies, and the calls that were made among them.
//!
//! A model that sees its own narration without the calls reports work that it has not done, so no
//! reply stands here without the calls that followed it.

use rustc_hash::FxHashMap;

use super::block::{block, own_line};
use super::draft::Draft;
use super::material::{Material, is_local_output};
use super::shorten::shorten;
use super::sources;
use crate::transcript::history::{Call, CallStatus, Entry, Origin};

pub(super) const HEADING: &str = "\n## Your latest steps, oldest first\n";
/// The share of the budget beside a summary, and without one.
const SHARE: f32 = 0.08;
const SHARE_ALONE: f32 = 0.15;
/// The most characters of a reply that doesn't close a turn, of a command, and of a result.
const REPLY_CHARS: usize = 1000;
const COMMAND_CHARS: usize = 240;
const RESULT_CHARS: usize = 1500;
/// The results of so many responses are given, if there is no summary to tell them.
const RESULTS_ALONE: usize = 3;
/// Without this, the last step that is listed would pass for the last that was taken.
const KEPT_NOTE: &str = "[the steps after these were kept, and stand above this briefing]\n";

pub(super) fn write(draft: &mut Draft) -> String {
    let material = draft.material;
    let (share, results) = if draft.has_summary {
        (SHARE, 1)
    } else {
        (SHARE_ALONE, RESULTS_ALONE)
    };
    let mut allowed = draft.share(share);
    // No one text takes much more than a third of the section.
    let max_chars = draft.max_chars(allowed) / 5;
    let is_kept = |entry: &&Entry| draft.held.has_record(entry.position);
    let newest_first = material.entries.iter().rev();
    let has_kept = newest_first.clone().take_while(is_kept).any(is_step);
    let unkept: Vec<_> = newest_first.filter(|entry| !is_kept(entry)).collect();

    let mut steps = Vec::from_iter(
        (has_kept && draft.take(KEPT_NOTE, &mut allowed)).then(|| KEPT_NOTE.to_owned()),
    );
    let mut statuses = FxHashMap::default();
    let mut closes_turn = !has_kept;
    for entry in unkept {
        if let Origin::Output { call, status } = &entry.origin {
            statuses.entry(&call.id).or_insert(*status);
        }
        let step = match &entry.origin {
            Origin::User { .. } => own_line(&format!("[the user spoke: prompt {}]", entry.prompt)),
            Origin::Interruption => own_line("[the user interrupted you here]"),
            Origin::Reply if closes_turn => block("you wrote", &shorten(&entry.text, max_chars)),
            Origin::Reply => block(
                "you wrote",
                &shorten(&entry.text, REPLY_CHARS.min(max_chars)),
            ),
            Origin::Call(call) => call_step(
                material,
                call,
                statuses.get(&call.id).copied().unwrap_or_default(),
            ),
            _ if entry.age < results && shows_result(entry) => block(
                &sources::label(entry, None, material.cwd()),
                &shorten(
                    &material.without_edited(&entry.text),
                    RESULT_CHARS.min(max_chars) / (entry.age + 1),
                ),
            ),
            _ => continue,
        };
        closes_turn = matches!(entry.origin, Origin::User { .. });
        if steps.last() == Some(&step) {
            continue;
        }
        if !draft.take(&step, &mut allowed) {
            break;
        }
        draft.contents.steps += usize::from(is_step(entry));
        steps.push(step);
    }
    if draft.contents.steps == 0 {
        return String::new();
    }
    steps.into_iter().rev().collect()
}

fn is_step(entry: &Entry) -> bool {
    matches!(entry.origin, Origin::Reply | Origin::Call(_))
}

fn shows_result(entry: &Entry) -> bool {
    let may_quote = is_local_output(entry) || matches!(entry.origin, Origin::Report { .. });
    may_quote && !entry.text.trim().is_empty()
}

fn call_step(material: &Material, call: &Call, status: CallStatus) -> String {
    let how = sources::how_it_ended(status);
    let Some(command) = call.action.command() else {
        return own_line(&format!(
            "[{}{how}]",
            sources::call_name(call, material.cwd())
        ));
    };
    let label = match status {
        CallStatus::Refused => format!("you asked to run this{how}"),
        _ => format!("{}{how}", sources::runner(call)),
    };
    block(&label, &shorten(command, COMMAND_CHARS))
}
