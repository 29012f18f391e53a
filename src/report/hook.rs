//! The hook's answer: the record of the user's prompts for the model, and one line for the user.

use serde::Serialize;

use crate::compact::{PromptRecord, SUMMARY_REQUEST};
use crate::query::HookAnswer;
use crate::text::format;
use crate::transcript::PROMISE;

pub(crate) fn render(answer: HookAnswer) -> serde_json::Result<String> {
    let output = match answer {
        // The output of a PreCompact hook is plain text.
        HookAnswer::GuideSummary => return Ok(format!("{SUMMARY_REQUEST}\n")),
        HookAnswer::Promise => HookOutput {
            system_message: PROMISE.to_owned(),
            hook_specific_output: None,
        },
        HookAnswer::Restore { record, event } => HookOutput::restoring(record, event),
    };
    Ok(serde_json::to_string_pretty(&output)? + "\n")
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

impl HookOutput {
    fn restoring(record: PromptRecord, event: &'static str) -> Self {
        let mut message = format!(
            "ctxplan restored {} of yours",
            format::counted(record.kept, "message")
        );
        if record.shortened > 0 {
            message += &format!(", {} shortened", record.shortened);
        }
        if record.left_out > 0 {
            message += &format!("; {} more didn't fit", record.left_out);
        }
        let for_model = ForModel {
            hook_event_name: event,
            additional_context: record.text,
        };
        Self {
            system_message: message + ".",
            hook_specific_output: Some(for_model),
        }
    }
}
