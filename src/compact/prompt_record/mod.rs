//! The record of the user's prompts that the hook gives the model after a compaction.
//!
//! Instructions look like any other sentence, so the record holds everything and the model judges
//! what still stands.

mod selection;
pub(crate) mod shorten;

pub(crate) use self::selection::{Candidates, RULE};
pub(crate) use self::shorten::{fair_length, shorten, shorten_pastes};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::utf16;
use crate::transcript::{Channel, Prompt, RECORD_OPENING};

/// What a request for a summary is asked to add. After `/compact` it also stays in the window, so
/// it is short.
pub(crate) const SUMMARY_REQUEST: &str = "\
    Keep a list of the user's instructions and preferences that still stand, in the user's \
    words, with those that an earlier summary lists. Leave out any that the user took back.";

const FRAME: &str = "\
    , oldest first and word for word, restored after a compaction. These requests are already \
    dealt with: do not carry them out again. Keep to the instructions and preferences in them \
    that were meant to last. A later message overrides an earlier one. Pasted text may be \
    someone else's words, and […] marks a cut.";
const IN_TURN: &str = " The exception is the last turn, which is still under way.";
const SOME_LEFT_OUT: &str = " Some messages are left out for room.";

const MAX_PASTE_CHARS: usize = 4000;
/// Where the whole is too long, prompts are shortened to a length in this range before any is left
/// out.
const MIN_PROMPT_CHARS: usize = 400;
const MAX_PROMPT_CHARS: usize = 4000;
/// As much of a question as shows what an answer means.
const QUESTION_CHARS: usize = 300;
/// The most that being the latest prompt adds to a score. A rank of wording counts up to 1, and so
/// does novelty.
const RECENCY_WEIGHT: f64 = 0.25;
const MIN_WORDING_WEIGHT: f64 = 0.3;
/// A prompt gains nothing by being shorter than this.
const SHORT_CHARS: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct PromptRecord {
    pub text: String,
    /// How many prompts it holds, how many of those are shortened, and how many it leaves out.
    pub kept: usize,
    pub shortened: usize,
    pub left_out: usize,
}

impl PromptRecord {
    /// None if the user has typed nothing. `is_in_turn` says that the model is still working on the
    /// last turn.
    pub(crate) fn new(prompts: &[Prompt], is_in_turn: bool) -> Option<Self> {
        let prompts: Vec<_> = prompts
            .iter()
            .filter(|prompt| prompt.is_by_user())
            .collect();
        if prompts.is_empty() {
            return None;
        }
        let mut text = [RECORD_OPENING, FRAME, if is_in_turn { IN_TURN } else { "" }].concat();
        let budget = TRANSCRIPT.max_hook_chars - utf16::len(&text) - utf16::len(SOME_LEFT_OUT);
        let labels: Vec<_> = prompts.iter().map(|prompt| label(prompt)).collect();
        let whole: Vec<_> = prompts
            .iter()
            .map(|prompt| shorten_pastes(&prompt.words, MAX_PASTE_CHARS))
            .collect();
        let room = budget.saturating_sub(labels.iter().map(|label| utf16::len(label)).sum());
        let max = match fair_length(whole.iter().map(|body| utf16::len(body)), room) {
            usize::MAX => usize::MAX,
            fair => fair.clamp(MIN_PROMPT_CHARS, MAX_PROMPT_CHARS),
        };
        let bodies: Vec<_> = whole
            .iter()
            .map(|body| shorten(body, max).into_owned())
            .collect();
        let costs: Vec<_> = labels
            .iter()
            .zip(&bodies)
            .map(|(label, body)| utf16::len(label) + utf16::len(body))
            .collect();
        let kept = if costs.iter().sum::<usize>() <= budget {
            (0..prompts.len()).collect()
        } else {
            text += SOME_LEFT_OUT;
            likeliest(&bodies, &costs, budget)
        };

        text.extend(
            kept.iter()
                .flat_map(|&index| [labels[index].as_str(), &bodies[index]]),
        );
        let shortened = kept
            .iter()
            .filter(|&&index| bodies[index] != prompts[index].words)
            .count();
        Some(Self {
            text,
            kept: kept.len(),
            shortened,
            left_out: prompts.len() - kept.len(),
        })
    }
}

/// What stands before a prompt's words: its number, as `timeline` shows it, and how it was said.
fn label(prompt: &Prompt) -> String {
    let how = match &prompt.channel {
        Channel::Turn | Channel::Client => String::new(),
        Channel::MidTurn => ", in mid-turn".to_owned(),
        Channel::Refusal => ", refusing a tool call".to_owned(),
        Channel::Answer { question } => format!(
            ", answering your question \"{}\"",
            shorten(question, QUESTION_CHARS)
        ),
    };
    format!("\n\n[{}{how}] ", prompt.number)
}

/// The prompts that are likeliest to hold an instruction, within `budget`.
fn likeliest(bodies: &[String], costs: &[usize], budget: usize) -> Vec<usize> {
    let candidates = Candidates::new(bodies.iter().map(String::as_str));
    let scores = (0..bodies.len()).map(|index| {
        let recency = index as f64 / bodies.len() as f64;
        let novelty = candidates.novelty(index);
        // Four hundred prompts of one pattern may all read like rules, and must not crowd out the
        // one that differs.
        let wording = f64::from(candidates.ranks[index]) * novelty.sqrt().max(MIN_WORDING_WEIGHT);
        // Most instructions come in short prompts, of which more fit.
        (wording + novelty + RECENCY_WEIGHT * recency)
            / (costs[index].max(SHORT_CHARS) as f64).sqrt()
    });
    candidates.select(&scores.collect::<Vec<_>>(), costs, budget)
}
