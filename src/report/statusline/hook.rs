//! The hook's answer: the user's standing instructions for the model, and one line for the user.

use serde::Serialize;

use crate::plan::standing::Standing;
use crate::prose::secrets;
use crate::rules::Rules;
use crate::tokens::Tokens;
use crate::words;

/// Keeps the real count within 1,000 tokens where the estimate is low.
const BUDGET: Tokens = 900;
const QUOTED_WIDTH: usize = 70;

const PREAMBLE: &str = "The user wrote the following in earlier prompts of this session, before it was compacted. \
    They are quoted oldest first. A later prompt overrides an earlier one, even if it is not quoted here.\n";

/// A SessionStart hook's output.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reminder {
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

impl Reminder {
    pub fn of(standing: &[Standing], rules: &Rules) -> Option<Self> {
        if standing.is_empty() {
            return None;
        }
        let kept = within_budget(standing, rules);
        let quotes: String = kept.iter().map(|standing| quote(standing)).collect();
        Some(Self {
            system_message: notice(&kept, standing.len() - kept.len()),
            hook_specific_output: ForModel {
                hook_event_name: "SessionStart",
                additional_context: (!kept.is_empty()).then(|| format!("{PREAMBLE}{quotes}")),
            },
        })
    }
}

/// The latest that fit, each whole. The choice stops at the first that doesn't, which may override any before it.
/// One that could never fit is passed over, so that it can't shut out all the rest.
fn within_budget<'s>(standing: &'s [Standing], rules: &Rules) -> Vec<&'s Standing> {
    let (room, mut spent) = (BUDGET - rules.count(PREAMBLE), 0);
    let sized = standing.iter().rev().map(|standing| (standing, rules.count(&quote(standing))));
    let fitting = sized.filter(|(_, tokens)| *tokens <= room).take_while(|(_, tokens)| {
        spent += tokens;
        spent <= room
    });
    let mut kept: Vec<_> = fitting.map(|(standing, _)| standing).collect();
    kept.reverse();
    kept
}

fn quote(standing: &Standing) -> String {
    format!("\nPrompt {}: {}", standing.prompt, secrets::mask(&standing.text))
}

fn notice(kept: &[&Standing], left_out: usize) -> String {
    let latest = kept.last().map(|latest| {
        let lead = if kept.len() > 1 { ", the latest" } else { "" };
        format!("{lead}: \"{}\"", words::cut(&secrets::mask(&latest.text), QUOTED_WIDTH))
    });
    let rest = (left_out > 0).then(|| format!(" ({left_out} more didn't fit; `ctxplan compact --all` lists all)"));
    let count = words::counted(kept.len(), "chat instruction");
    format!("ctxplan restored {count}{}{}", latest.unwrap_or_default(), rest.unwrap_or_default())
}
