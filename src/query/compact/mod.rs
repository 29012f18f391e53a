//! What to tell a compaction: what is at risk, what bears on the focus, whether it would loop, and
//! one line to paste.

pub(crate) mod focus;

use self::focus::{Match, MatchKind};
use crate::briefing::GUIDANCE_LEADS;
use crate::compact::ongoing::open_tasks;
use crate::compact::{CompactRequest, Forecast, PromptRange};
use crate::piece::{Cause, Piece};
use crate::session::Session;
use crate::spec::Kind;
use crate::text::{for_pasting, format, paths};
use crate::tokens::Tokens;
use crate::transcript::{Prompt, hook};
use crate::window::{grouped, total};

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
            // A partial summary is meant to leave much.
            looping: CompactionLoop::find(session, forecast)
                .filter(|_| request.range == PromptRange::All),
            at_risk: session.at_risk(forecast),
            matches: focus.map(|focus| focus::matches(focus, forecast, session.cwd())),
            guidance: focus.map(for_pasting).unwrap_or_default(),
            lacks_plugin: request.delivery.is_none()
                && session.delivery().is_none()
                && !session.workspace().is_subagent(),
        };
        // The guidance is for a summary, and an instant compaction has none.
        if !forecast.is_instant {
            advice.add_guidance(session);
        }
        advice
    }

    /// The close matches that will not come back word for word.
    pub(crate) fn lost(&self) -> impl Iterator<Item = &Match<'f>> {
        let matches = self.matches.iter().flatten();
        matches.filter(|found| found.is_close && !found.fate.lasts())
    }

    /// What to type in Claude Code. A partial summary is chosen from a menu, which then asks for
    /// the guidance.
    pub(crate) fn command(&self) -> String {
        if self.range != PromptRange::All {
            return "/rewind".to_owned();
        }
        let mut words = vec!["/compact"];
        words.extend(self.is_instant.then_some(hook::INSTANT_FLAG));
        words.extend(Some(&*self.guidance).filter(|it| !it.is_empty()));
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
        let tasks = open_tasks(session.calls()).into_iter().take(MAX_TASKS);
        let tasks = tasks.map(|todo| format::cut(&for_pasting(&todo.subject), TASK_CHARS));
        let tasks = tasks.map(|task| format!("\"{task}\"")).collect();
        for (lead, names) in GUIDANCE_LEADS.into_iter().zip([files, tasks]) {
            if names.is_empty() {
                continue;
            }
            if self.guidance.ends_with(['.', '!', '?']) {
                self.guidance += " ";
            } else if !self.guidance.is_empty() {
                self.guidance += ". ";
            }
            self.guidance += &format!("{lead} {}.", names.join(", "));
        }
    }
}

fn edge_prompt(range: PromptRange, prompts: &[Prompt]) -> Option<String> {
    let (PromptRange::From(number) | PromptRange::UpTo(number)) = range else {
        return None;
    };
    let prompt = prompts.iter().find(|prompt| prompt.number == number)?;
    Some(prompt.shareable().to_owned())
}

/// An owner is the cause of a loop if it has this share of what a compaction leaves.
const CAUSING_SHARE: f64 = 0.2;

/// A compaction that would leave so little room that the next one follows at once.
#[derive(Clone, Debug)]
pub(crate) struct CompactionLoop {
    /// What a compaction leaves.
    pub tokens: Tokens,
    pub threshold: Tokens,
    /// The user's own file, skill or server that fills most of it, with its size.
    pub cause: Option<(Piece, Tokens)>,
    /// Whether a setting holds the threshold well below the model's limit.
    pub can_raise: bool,
}

impl CompactionLoop {
    /// The last response is kept too, but the next compaction sheds it, so it makes no loop.
    pub(crate) fn find(session: &Session, forecast: &Forecast) -> Option<Self> {
        let limits = session.workspace().limits;
        let threshold = limits.auto_compact_at?;
        let left = || forecast.next.iter().filter(|item| !forecast.keeps(item));
        let tokens = total(left());
        let requests = &session.window().requests;
        let ends = requests.first().zip(requests.last());
        let growth = ends.map_or(0, |(first, last)| last.tokens - first.tokens);
        let step = growth / requests.len().max(1) as Tokens;
        // It loops if a usual step, or a tenth of the threshold, would set off the next.
        if tokens + step.max(threshold / 10) < threshold {
            return None;
        }

        let own = left().filter(|item| {
            item.cause != Cause::BuiltIn && !matches!(item.kind, Kind::Summary | Kind::Unattributed)
        });
        let largest = grouped(own, |item| item.owner()).into_iter().next();
        let cause = largest.filter(|owner| owner.tokens as f64 >= tokens as f64 * CAUSING_SHARE);
        let reserve = session.spec().model.threshold;
        Some(Self {
            tokens,
            threshold,
            cause: cause.map(|owner| (owner.items[0].outline(), owner.tokens)),
            can_raise: threshold < limits.model_window - reserve.output_reserve - reserve.buffer
                || limits.window < session.spec().model.sizes.plain.model,
        })
    }
}
