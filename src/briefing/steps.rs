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
use crate::transcript::history::{Call, Entry, Origin};

pub(super) const HEADING: &str = "\n## Your latest steps, oldest first\n";
/// The share of the budget beside a summary, and without one.
const SHARE: f32 = 0.08;
const SHARE_ALONE: f32 = 0.15;
/// The most characters of a reply, a command and a result.
const REPLY_CHARS: usize = 1500;
const COMMAND_CHARS: usize = 300;
const RESULT_CHARS: usize = 2000;

pub(super) fn write(draft: &mut Draft) -> String {
    let material = draft.material;
    let mut allowed = draft.share(if draft.has_summary {
        SHARE
    } else {
        SHARE_ALONE
    });
    // No one text takes more than a third of the section.
    let max_chars = draft.max_chars(allowed) / 5;
    let mut failed = FxHashMap::default();
    let mut steps: Vec<String> = Vec::new();
    for entry in material.entries.iter().rev() {
        if let Origin::Output {
            call,
            failed: has_failed,
        } = &entry.origin
        {
            failed.insert(&call.id, *has_failed);
        }
        if draft.held.has_record(entry.position) {
            continue;
        }
        let step = match &entry.origin {
            Origin::User => own_line(&format!("[the user spoke: prompt {}]", entry.prompt)),
            Origin::Reply => {
                let max = if entry.age == 0 {
                    max_chars * 2
                } else {
                    REPLY_CHARS.min(max_chars)
                };
                block("you wrote", &shorten(&entry.text, max))
            }
            Origin::Call(call) => call_step(material, call, failed.get(&call.id) == Some(&true)),
            _ if entry.age == 0 && shows_result(material, entry) => block(
                &sources::label(entry, None, material.cwd()),
                &shorten(&entry.text, RESULT_CHARS.min(max_chars)),
            ),
            _ => continue,
        };
        if steps.last() == Some(&step) {
            continue;
        }
        if !draft.take(&step, &mut allowed) {
            break;
        }
        draft.contents.steps +=
            usize::from(matches!(entry.origin, Origin::Reply | Origin::Call(_)));
        steps.push(step);
    }
    if draft.contents.steps == 0 {
        return String::new();
    }
    steps.into_iter().rev().collect()
}

fn shows_result(material: &Material, entry: &Entry) -> bool {
    let may_quote = is_local_output(entry) || matches!(entry.origin, Origin::Report { .. });
    may_quote && !material.is_outdated(&entry.text)
}

fn call_step(material: &Material, call: &Call, has_failed: bool) -> String {
    let ending = if has_failed { ", which failed" } else { "" };
    match call.action.command() {
        Some(command) => block(
            &format!("{}{ending}", sources::runner(call)),
            &shorten(command, COMMAND_CHARS),
        ),
        None => own_line(&format!(
            "[{}{ending}]",
            sources::call_name(call, material.cwd())
        )),
    }
}
