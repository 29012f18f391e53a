//! The hook's answer: the briefing for the model, and one line for the user.

use serde::Serialize;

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

pub(crate) fn render(answer: HookAnswer) -> serde_json::Result<String> {
    let json = match answer {
        // The output of a PreCompact hook is plain text.
        HookAnswer::GuideSummary => return Ok(format!("{SUMMARY_REQUEST}\n")),
        HookAnswer::Promise => serde_json::to_string_pretty(&HookOutput {
            system_message: PROMISE.to_owned(),
            hook_specific_output: None,
        }),
        HookAnswer::Brief { briefing, event } => serde_json::to_string_pretty(&HookOutput {
            system_message: format!("ctxplan {}", line(&briefing)),
            hook_specific_output: Some(ForModel {
                hook_event_name: event,
                additional_context: briefing.text,
            }),
        }),
        HookAnswer::ForPlugin(answer) => serde_json::to_string_pretty(&PluginOutput::new(*answer)),
    };
    Ok(json? + "\n")
}

fn line(briefing: &Briefing) -> String {
    let contents = format::sanitize(&compact::contents(&briefing.contents).join(", "));
    format!(
        "briefed Claude in {} tokens: {contents}.",
        format::rough(briefing.tokens)
    )
}

/// The output of a SessionStart or UserPromptSubmit hook.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct HookOutput {
    /// Only the user sees this.
    system_message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<ForModel>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct ForModel {
    hook_event_name: &'static str,
    additional_context: String,
}

/// What `plugin/hooks/register.js` reads.
#[derive(Debug, Serialize)]
struct PluginOutput {
    briefing: Option<String>,
    /// For the user. The client puts the plugin's name before it.
    line: Option<String>,
    /// For the summary.
    instructions: Option<String>,
    /// What takes the summary's place, if the compaction is instant.
    row: Option<String>,
    bar: BarOutput,
}

impl PluginOutput {
    fn new(answer: PluginAnswer) -> Self {
        let forecast = answer.forecast;
        let how = match forecast.fallback {
            Some(fallback) => Some(format!(
                "It was not instant: {}.",
                compact::fallback(fallback)
            )),
            None => forecast
                .is_instant
                .then(|| "There is no summary.".to_owned()),
        };
        let sentences = Vec::from_iter(
            forecast
                .briefing
                .iter()
                .map(|it| format::capitalized(&line(it)))
                .chain(how),
        );
        Self {
            line: (!sentences.is_empty()).then(|| sentences.join(" ")),
            briefing: forecast.briefing.map(|briefing| briefing.text),
            bar: BarOutput::new(&answer.bar),
            instructions: answer.focus,
            row: forecast.is_instant.then(|| match answer.is_automatic {
                true => format!("{INSTANT_ROW} {GO_ON}"),
                false => INSTANT_ROW.to_owned(),
            }),
        }
    }
}
