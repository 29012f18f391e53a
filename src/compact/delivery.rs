//! How a session is briefed after a compaction: by the plugin or by the hook, and on what budget.

use super::Inputs;
use crate::briefing::{Budget, hook_tokens};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::tokens::Tokens;
use crate::transcript::hook;
use crate::workspace::hooks;

const DEFAULT_BUDGET: Tokens = 20_000;
/// A briefing takes no more than this part of the room that the compaction leaves, or the next
/// compaction would follow too soon.
const PARTS_OF_ROOM: Tokens = 4;

#[derive(Clone, Copy, Debug)]
pub struct Delivery {
    /// With 0 there is no briefing.
    pub budget: Tokens,
    /// Whether only a hook can deliver it, and so not much.
    pub is_by_hook: bool,
    pub is_always_instant: bool,
}

impl Default for Delivery {
    fn default() -> Self {
        Self {
            budget: DEFAULT_BUDGET,
            is_by_hook: false,
            is_always_instant: false,
        }
    }
}

impl Delivery {
    pub(crate) const NONE: Self = Self {
        budget: 0,
        is_by_hook: false,
        is_always_instant: false,
    };

    /// None if the session has neither the plugin nor the hook.
    pub(crate) fn of_session(inputs: Inputs) -> Option<Self> {
        // A subagent is not briefed.
        if inputs.transcript?.file.subagent.is_some() {
            return None;
        }
        let installed = if inputs.has_disk() {
            hooks::of_ctxplan(inputs.workspace)
        } else {
            Vec::new()
        };
        // A plugin that `--plugin-dir` loaded shows only by its tool, or by an earlier briefing.
        let pieces = || inputs.replayed.pieces();
        let has_tool = pieces().any(|piece| {
            matches!(piece.kind, Kind::McpListing | Kind::McpTools)
                && piece.name == hook::RECALL_SERVER
        });
        let has_module = has_tool
            || installed.iter().any(|hook| hook.is_of_plugin)
                && inputs.spec().version >= TRANSCRIPT.modules_since;
        if !has_module && installed.is_empty() && !pieces().any(|piece| hook::is_briefing(piece)) {
            return None;
        }
        let settings = &inputs.workspace.settings;
        Some(Self {
            budget: settings.briefing_budget().unwrap_or(DEFAULT_BUDGET),
            is_by_hook: !has_module,
            is_always_instant: has_module && settings.compacts_instantly(),
        })
    }

    /// The limits of a briefing that joins a window with this much `room`.
    pub(crate) fn within(self, room: Tokens) -> Budget {
        Budget {
            tokens: self.budget.min(room / PARTS_OF_ROOM),
            chars: self.is_by_hook.then_some(TRANSCRIPT.max_hook_chars),
        }
    }

    /// The size of a briefing that uses all of its budget.
    pub(crate) fn full_size(self, room: Tokens) -> Tokens {
        let max = if self.is_by_hook {
            hook_tokens()
        } else {
            Tokens::MAX
        };
        self.within(room).tokens.clamp(0, max)
    }
}
