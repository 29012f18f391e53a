//! What to tell a compaction: what is at risk, what bears on the focus, and one line to paste.

pub(crate) mod focus;
mod looping;

use self::focus::{Match, MatchKind};
pub(crate) use self::looping::CompactionLoop;
use crate::briefing::GUIDANCE_LEADS;
use crate::compact::ongoing::{open_tasks, task_list};
use crate::compact::{CompactRequest, Forecast, PromptRange};
use crate::session::Session;
use crate::text::{for_pasting, format, paths};
use crate::transcript::{Prompt, hook};

/// The line is read before it is pasted, so each part of it is short.
const TASK_CHARS: usize = 70;
const MAX_FILES: usize = 3;
const MAX_TASKS: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Advice<'f> {
    pub range: PromptRange,
    is_instant: bool,
    /// The words of the prompt at which a partial summary starts or ends. The rewind menu shows no
    /// numbers.
    pub edge_prompt: Option<String>,
    pub looping: Option<CompactionLoop>,
    /// The prompts that the next window won't hold word for word.
    pub at_risk: Vec<&'f Prompt>,
    /// Best first, if there is a focus.
    pub matches: Option<Vec<Match<'f>>>,
    /// What to tell the compaction, on one line. Empty if there is nothing to ask for.
    pub guidance: String,
    /// Whether there is no briefing only for want of the plugin.
    pub lacks_plugin: bool,
}

impl<'f> Advice<'f> {
    pub(crate) fn new(
        session: &'f Session,
        request: &CompactRequest,
        forecast: &'f Forecast,
    ) -> Self {
        let focus = request.focus.as_deref();
        let mut advice = Self {
            range: request.range,
            is_instant: request.is_instant,
            edge_prompt: edge_prompt(request.range, session.prompts()),
            looping: CompactionLoop::find(session, forecast)
                .filter(|_| request.range == PromptRange::All),
            at_risk: session.at_risk(forecast),
            matches: focus.map(|focus| focus::matches(focus, forecast, session.cwd())),
            guidance: focus.map(for_pasting).unwrap_or_default(),
            lacks_plugin: request.delivery.is_none()
                && session.delivery().is_none()
                && !session.workspace().is_subagent(),
        };
        if !forecast.is_instant {
            advice.add_guidance(session);
        }
        advice
    }

    /// The close matches that will not come back word for word.
    pub(crate) fn lost(&self) -> impl Iterator<Item = &Match<'f>> {
        self.matches
            .iter()
            .flatten()
            .filter(|found| found.is_close && !found.fate.lasts())
    }

    /// What to type in Claude Code. A partial summary is chosen from a menu, which then asks for
    /// the guidance.
    pub(crate) fn command(&self) -> String {
        if self.range != PromptRange::All {
            return "/rewind".to_owned();
        }
        let flag = if self.is_instant {
            hook::INSTANT_FLAG
        } else {
            ""
        };
        let mut words = vec!["/compact", flag, &self.guidance];
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    /// The files that match the focus, and the open tasks. It quotes no prompt: an old "Ok, merge
    /// it" beside a new focus reads as leave to merge.
    fn add_guidance(&mut self, session: &Session) {
        let files = self.lost().filter(|found| found.subject == MatchKind::File);
        let files: Vec<_> = files
            .filter_map(|found| found.item.path.as_deref())
            .take(MAX_FILES)
            .map(|path| for_pasting(&paths::short(path, session.cwd(), None)))
            .collect();
        let todos = task_list(session.calls());
        let tasks = open_tasks(&todos).into_iter().take(MAX_TASKS);
        let tasks: Vec<_> = tasks
            .map(|todo| {
                format!(
                    "\"{}\"",
                    format::cut(&for_pasting(&todo.subject), TASK_CHARS)
                )
            })
            .collect();
        for (lead, names) in GUIDANCE_LEADS.into_iter().zip([files, tasks]) {
            if names.is_empty() {
                continue;
            }
            if !self.guidance.is_empty() {
                self.guidance += if self.guidance.ends_with(['.', '!', '?']) {
                    " "
                } else {
                    ". "
                };
            }
            self.guidance += &format!("{lead} {}.", names.join(", "));
        }
    }
}

fn edge_prompt(range: PromptRange, prompts: &[Prompt]) -> Option<String> {
    let (PromptRange::From(number) | PromptRange::UpTo(number)) = range else {
        return None;
    };
    Some(
        prompts
            .iter()
            .find(|prompt| prompt.number == number)?
            .shareable()
            .to_owned(),
    )
}
