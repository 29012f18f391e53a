//! The hook's answer: the record of the user's prompts for the model, and one line for the user.

use serde::Serialize;

use crate::plan::record::Record;
use crate::session::hook::PROMISE;
use crate::words;

/// The output of a SessionStart or UserPromptSubmit hook.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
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

impl Answer {
    pub fn restoring(record: Record, event: &'static str) -> Self {
        let mut message = format!("ctxplan restored {} of yours", words::counted(record.kept, "message"));
        if record.shortened > 0 {
            message += &format!(", {} shortened", record.shortened);
        }
        if record.left_out > 0 {
            message += &format!("; {} more didn't fit", record.left_out);
        }
        let for_model = ForModel { hook_event_name: event, additional_context: record.text };
        Self { system_message: message + ".", hook_specific_output: Some(for_model) }
    }

    pub fn promising() -> Self {
        Self { system_message: PROMISE.to_owned(), hook_specific_output: None }
    }
}
