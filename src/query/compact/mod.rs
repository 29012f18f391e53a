//! What to tell a compaction: what is at risk, what bears on the focus, and one line to paste.

pub(crate) mod focus;
mod looping;

use std::path::PathBuf;

use self::focus::{Match, MatchKind};
pub(crate) use self::looping::CompactionLoop;
use super::{ChatInstruction, chat_instructions, work};
use crate::compact::{CompactRequest, Forecast, PromptRange};
use crate::prose::sentences;
use crate::session::Session;
use crate::spec::NAMES;
use crate::text::{for_pasting, paths, secrets, utf16};
use crate::transcript::{Prompt, own_words};

/// The line is read before it is pasted, so each part of it is short.
const PROMPT_CHARS: usize = 160;
const TASK_CHARS: usize = 70;
const MAX_FILES: usize = 3;
const MAX_TASKS: usize = 3;
const MAX_MATCHES_TRIED: usize = 3;

/// The line quotes no rule. Only the model can tell which of the user's sentences are instructions,
/// and still stand.
const KEEP_INSTRUCTIONS: &str = "Keep my instructions that still stand, in my words.";

#[derive(Clone, Debug)]
pub(crate) struct Advice<'f> {
    pub range: PromptRange,
    /// The words of the prompt at which a partial summary starts or ends. The rewind menu shows no
    /// numbers.
    pub edge_prompt: Option<String>,
    pub looping: Option<CompactionLoop>,
    pub at_risk: Vec<ChatInstruction>,
    /// Best first, if there is a focus.
    pub matches: Option<Vec<Match<'f>>>,
    /// What to tell the summary, on one line. Empty if there is nothing to ask for.
    pub guidance: String,
    /// Where a rule for this project should be written down, and where one for all of the user's.
    pub project_file: PathBuf,
    pub user_file: Option<PathBuf>,
}

impl<'f> Advice<'f> {
    pub(crate) fn new(session: &Session, request: &CompactRequest, forecast: &'f Forecast) -> Self {
        let prompts = session.prompts();
        let calls = session.calls();
        let range = request.range;
        let mut goals = [None; 2];
        // Reading the prompts for the goal takes as long as all the rest, so another core does it.
        let mut advice = rayon::in_place_scope(|scope| {
            scope.spawn(|_| goals = work::goals(summarized(range, prompts), calls));
            Self::without_guidance(session, request, forecast)
        });
        advice.guidance = advice.guidance(request.focus.as_deref(), goals, session);
        advice
    }

    fn without_guidance(
        session: &Session,
        request: &CompactRequest,
        forecast: &'f Forecast,
    ) -> Self {
        let config = session.workspace().machine.config();
        // This comes first, so that the prompts are read by the time that `at_risk` needs them.
        let matches = request
            .focus
            .as_ref()
            .map(|focus| focus::matches(focus, &forecast.present, session.cwd()));
        Self {
            range: request.range,
            edge_prompt: edge_prompt(request.range, session.prompts()),
            looping: CompactionLoop::find(session, forecast)
                .filter(|_| request.range == PromptRange::All),
            at_risk: chat_instructions::at_risk(session.prompts(), forecast),
            matches,
            guidance: String::new(),
            project_file: session.main_instructions(),
            user_file: config.map(|dir| dir.join(&NAMES.claude_md)),
        }
    }

    /// The close matches that will not come back word for word.
    pub(crate) fn lost(&self) -> impl Iterator<Item = &Match<'f>> {
        self.matches
            .iter()
            .flatten()
            .filter(|found| found.is_close && !found.fate.lasts())
    }

    /// The rules at risk that no hook brings back.
    pub(crate) fn unrestored(&self) -> usize {
        self.at_risk.iter().filter(|rule| !rule.is_restored).count()
    }

    /// What to type in Claude Code. A partial summary is chosen from a menu, which then asks for
    /// the guidance.
    pub(crate) fn command(&self) -> String {
        match self.range {
            PromptRange::All => format!("/compact {}", self.guidance).trim_end().to_owned(),
            PromptRange::From(_) | PromptRange::UpTo(_) => "/rewind".to_owned(),
        }
    }

    /// The focus, the goal, the best matches and the open work.
    fn guidance(
        &self,
        focus: Option<&str>,
        goals: [Option<&Prompt>; 2],
        session: &Session,
    ) -> String {
        let mut parts = Vec::new();
        if let Some(focus) = focus.map(for_pasting) {
            parts.push(focus);
        }
        let [first, latest] = goals.map(|goal| Some(goal?.words.clone()));
        let best = self.best_prompt(session.prompts());
        // The prompt that matches the focus takes the place of the first request, which keeps the
        // line short.
        let (label, earlier) = match &best {
            Some(best) => ("I asked", Some(best.clone())),
            None => ("Started with", first.clone()),
        };
        let goal = latest.or(first);
        let earlier = earlier.filter(|earlier| goal.as_ref() != Some(earlier));
        parts
            .extend(earlier.map(|earlier| format!("{label}: {}.", quoted(&earlier, PROMPT_CHARS))));
        parts.extend(goal.map(|goal| format!("Goal: {}.", quoted(&goal, PROMPT_CHARS))));
        let decision = self
            .lost()
            .find(|found| found.subject == MatchKind::Decision)
            .map(|found| found.text);
        if let Some(decision) =
            decision.filter(|it| !best.as_ref().is_some_and(|best| best.contains(it)))
        {
            parts.push(format!("Decided: {}.", quoted(decision, PROMPT_CHARS)));
        }
        let files = self
            .lost()
            .filter(|found| found.subject == MatchKind::File)
            .filter_map(|it| it.item.path.as_deref());
        let files: Vec<_> = files
            .take(MAX_FILES)
            .map(|path| for_pasting(&paths::short(path, session.cwd(), None)))
            .collect();
        if !files.is_empty() {
            parts.push(format!("Keep what matters in {}.", files.join(", ")));
        }
        let todos = work::task_list(session.calls());
        let open = work::open_tasks(&todos).into_iter().take(MAX_TASKS);
        let open: Vec<_> = open.map(|todo| quoted(&todo.subject, TASK_CHARS)).collect();
        if !open.is_empty() {
            parts.push(format!("Still open: {}.", open.join(", ")));
        }
        if self.unrestored() > 0 {
            parts.push(KEEP_INSTRUCTIONS.to_owned());
        }
        if let [first, _, ..] = parts.as_mut_slice()
            && !first.ends_with(['.', '!', '?'])
        {
            first.push('.');
        }
        parts.join(" ")
    }

    /// The words of the prompt that best matches the focus, among those that nothing took back.
    fn best_prompt(&self, prompts: &[Prompt]) -> Option<String> {
        let matches = self
            .lost()
            .filter(|found| found.subject == MatchKind::Prompt);
        let mut words = matches
            .take(MAX_MATCHES_TRIED)
            .map(|found| (own_words(found.text), found.item.prompt));
        let later =
            |number: usize| &prompts[prompts.partition_point(|prompt| prompt.number <= number)..];
        words
            .find(|(words, number)| !work::is_taken_back(words, later(*number)))
            .map(|(words, _)| words)
    }
}

/// The prompts that the summary stands for.
fn summarized(range: PromptRange, prompts: &[Prompt]) -> &[Prompt] {
    let start_of = |number| prompts.partition_point(|prompt| prompt.number < number);
    match range {
        PromptRange::All => prompts,
        PromptRange::From(number) => &prompts[start_of(number)..],
        PromptRange::UpTo(number) => &prompts[..start_of(number)],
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
            .words
            .clone(),
    )
}

/// The start of what was typed in `text`, without the logs and code that were pasted among it.
fn quoted(text: &str, max: usize) -> String {
    let masked = secrets::mask(text);
    let mut typed = String::new();
    let mut rest = &*masked;
    if masked.len() > max {
        for sentence in sentences(&masked).take(max) {
            let (skipped, after) = rest.split_once(sentence).unwrap_or_default();
            typed += if skipped.contains(char::is_alphabetic) {
                " … "
            } else {
                " "
            };
            typed += sentence;
            rest = after;
        }
    }
    let line = for_pasting(if typed.is_empty() { &masked } else { &typed });
    let start = utf16::prefix(&line, max);
    if start.len() == line.len() {
        return format!("\"{line}\"");
    }
    format!(
        "\"{}…\"",
        start
            .rsplit_once(' ')
            .map_or(start, |(whole_words, _)| whole_words)
    )
}
