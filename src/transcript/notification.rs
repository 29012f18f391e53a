//! The notice in which a background command or agent reports that it has stopped.

use super::usage;
use super::user_text::tagged;
use crate::tokens::Tokens;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Notification<'t> {
    /// The id of its command or agent.
    pub task: &'t str,
    text: &'t str,
}

impl<'t> Notification<'t> {
    pub(crate) fn all(text: &'t str) -> impl Iterator<Item = Self> {
        let notices = text.split("<task-notification>").skip(1);
        notices.filter_map(|text| {
            Some(Self {
                task: tagged(text, "task-id")?,
                text,
            })
        })
    }

    pub(crate) fn status(self) -> Option<&'t str> {
        tagged(self.text, "status")
    }

    /// The client's sentence on how it ended.
    pub(crate) fn summary(self) -> &'t str {
        tagged(self.text, "summary").unwrap_or_default()
    }

    /// An agent's answer.
    pub(crate) fn result(self) -> Option<&'t str> {
        tagged(self.text, "result")
    }

    /// The description of its task, which the summary quotes: `Agent "Survey" finished`.
    pub(crate) fn description(self) -> Option<&'t str> {
        let (_, rest) = self.summary().split_once('"')?;
        Some(rest.rsplit_once('"')?.0)
    }

    /// The size of an agent's window at its end.
    pub(crate) fn agent_tokens(self) -> Option<Tokens> {
        let figure =
            tagged(self.text, "subagent_tokens").or_else(|| tagged(self.text, "total_tokens"))?;
        usage::plausible(figure.parse().ok()?)
    }
}
