//! The hook's answer: the user's standing instructions for the model, and one line for the user.

use serde::Serialize;

use crate::plan::reminder::Reminder;
use crate::prose::secrets;
use crate::words;

const QUOTED_WIDTH: usize = 70;

/// A SessionStart hook's output.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// Only the user sees this.
    system_message: String,
    hook_specific_output: ForModel,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct ForModel {
    hook_event_name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
}

impl Answer {
    pub fn of(reminder: &Reminder) -> Self {
        Self {
            system_message: notice(reminder),
            hook_specific_output: ForModel { hook_event_name: "SessionStart", additional_context: reminder.text() },
        }
    }
}

fn notice(Reminder { kept, left_out }: &Reminder) -> String {
    let latest = kept.last().map(|latest| {
        let lead = if kept.len() > 1 { ", the latest" } else { "" };
        format!("{lead}: \"{}\"", words::cut(&secrets::mask(&latest.text), QUOTED_WIDTH))
    });
    let rest = (*left_out > 0).then(|| format!(" ({left_out} more didn't fit; `ctxplan compact --all` lists all)"));
    let count = words::counted(kept.len(), "chat instruction");
    format!("ctxplan restored {count}{}{}", latest.unwrap_or_default(), rest.unwrap_or_default())
}
