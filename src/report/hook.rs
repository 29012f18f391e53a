//! The hook's answer: the briefing for the model, and one line for the user.

use serde_json::{Value, json};

use super::bar::BarOutput;
use super::compact;
use crate::briefing::Briefing;
use crate::query::hook::{HookAnswer, PluginAnswer};
use crate::text::format;
use crate::transcript::hook::{INSTANT_ROW, PROMISE};

/// What a request for a summary is asked to add. After `/compact` it also stays in the window, so
/// it is short.
const SUMMARY_REQUEST: &str = "\
    Keep a list of the user's instructions and preferences that still stand, in the user's \
    words, with those that an earlier summary lists. Leave out any that the user took back.";
/// The client's own summary ends in such a request when it cuts into a turn.
const GO_ON: &str = "Go on with the user's last request from where the work stands.";

pub(crate) fn render(answer: HookAnswer) -> String {
    // Only the user sees `systemMessage`.
    let output = match answer {
        // The output of a PreCompact hook is plain text.
        HookAnswer::GuideSummary => return format!("{SUMMARY_REQUEST}\n"),
        HookAnswer::Promise => json!({"systemMessage": PROMISE}),
        HookAnswer::Brief(briefing, event) => json!({
            "systemMessage": format!("ctxplan {}", line(&briefing)),
            "hookSpecificOutput": {"hookEventName": event, "additionalContext": briefing.text},
        }),
        HookAnswer::ForPlugin(answer) => for_plugin(&answer),
    };
    format!("{output:#}\n")
}

fn line(briefing: &Briefing) -> String {
    let contents = format::sanitize(&compact::contents(&briefing.contents).join(", "));
    let tokens = format::rough(briefing.tokens);
    format!("briefed Claude in {tokens} tokens: {contents}.")
}

/// What `plugin/hooks/register.js` reads.
fn for_plugin(answer: &PluginAnswer) -> Value {
    let forecast = &answer.forecast;
    let briefing = forecast.briefing.as_ref();
    let mut sentences = Vec::from_iter(briefing.map(|it| format::capitalized(&line(it))));
    if let Some(reason) = forecast.fallback.map(compact::fallback) {
        sentences.push(format!("It was not instant: {reason}."));
    } else if forecast.is_instant {
        sentences.push("There is no summary.".to_owned());
    }
    let row = match answer.is_automatic {
        true => format!("{INSTANT_ROW} {GO_ON}"),
        false => INSTANT_ROW.to_owned(),
    };
    json!({
        "briefing": briefing.map(|briefing| &briefing.text),
        // For the user. The client puts the plugin's name before it.
        "line": (!sentences.is_empty()).then(|| sentences.join(" ")),
        // For the summary.
        "instructions": answer.focus,
        // What takes the summary's place.
        "row": forecast.is_instant.then_some(row),
        "bar": BarOutput::new(&answer.bar),
    })
}
