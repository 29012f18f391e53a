//! Chooses what to repeat of the user's words, for the briefing and the hand-off.
//!
//! An instruction looks like any other sentence, so nothing is chosen by its wording. Where not all
//! fits, the long prompts are shortened, and then the oldest go: a prompt that stays is followed by
//! all that may have taken it back. Only the first, which set the work, and the answers to
//! questions are spared.

use super::shorten::{fair_length, pastes, shorten, shorten_pastes};
use crate::text::{format, utf16};
use crate::transcript::{Channel, Prompt};

/// No prompt or paste is shortened further than this.
const MIN_CHARS: usize = 400;
/// As much of a question as shows what its answer means.
const QUESTION_CHARS: usize = 300;
/// What a label takes, without any question.
const LABEL_CHARS: usize = 14;

/// A prompt, and as much of its words as there is room for.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt<'p> {
    pub prompt: &'p Prompt,
    pub text: String,
    /// How many prompts are left out just before it.
    pub missing_before: usize,
}

/// The prompts that fit in about `max` characters with their labels, in order.
pub(crate) fn select<'p>(prompts: &[&'p Prompt], max: usize) -> Vec<Excerpt<'p>> {
    let mut excerpts = shortened(prompts, max);
    let is_answer = |index: &usize| matches!(prompts[*index].channel, Channel::Answer { .. });
    let newest_first = || (0..prompts.len()).rev();
    let mut is_kept = vec![false; prompts.len()];
    let mut spent = 0;
    let groups: [(Vec<_>, _); 4] = [
        (newest_first().take(1).collect(), max),
        ((0..prompts.len()).take(1).collect(), max),
        // The answers leave a third of the room to the newest prompts.
        (newest_first().filter(is_answer).collect(), max * 2 / 3),
        (newest_first().collect(), max),
    ];
    for (mut wanted, max) in groups {
        wanted.retain(|&index| !is_kept[index]);
        for index in wanted {
            let chars = label_chars(prompts[index]) + utf16::len(&excerpts[index].text);
            // To pass over this one and keep an older would hide what took that back.
            if spent + chars > max {
                break;
            }
            spent += chars;
            is_kept[index] = true;
        }
    }

    let mut is_kept = is_kept.into_iter();
    let mut missing = 0;
    excerpts.retain_mut(|excerpt| {
        excerpt.missing_before = missing;
        let stays = is_kept.next() == Some(true);
        missing = if stays { 0 } else { missing + 1 };
        stays
    });
    excerpts
}

/// Every prompt, with the pastes and then the longest prompts cut to one length.
fn shortened<'p>(prompts: &[&'p Prompt], max: usize) -> Vec<Excerpt<'p>> {
    let room = max.saturating_sub(prompts.iter().map(|prompt| label_chars(prompt)).sum());
    let words = || prompts.iter().map(|prompt| prompt.words.as_str());
    let mut pasted = Vec::new();
    for text in words() {
        pasted.extend(pastes(text).into_iter().map(|it| utf16::len(&text[it])));
    }
    let typed = words().map(utf16::len).sum::<usize>() - pasted.iter().sum::<usize>();
    // What was typed comes first, and the pastes share what it leaves.
    let max_paste = fair_length(pasted, room.saturating_sub(typed)).max(MIN_CHARS);
    let texts = Vec::from_iter(words().map(|text| shorten_pastes(text, max_paste)));
    let max_prompt = fair_length(texts.iter().map(|text| utf16::len(text)), room).max(MIN_CHARS);
    let excerpts = prompts.iter().zip(texts).map(|(prompt, text)| Excerpt {
        prompt,
        text: shorten(&text, max_prompt).into_owned(),
        missing_before: 0,
    });
    excerpts.collect()
}

/// A prompt's number, as `timeline` shows it, and how it was said.
pub(super) fn label(prompt: &Prompt) -> String {
    let question = prompt.question().map(|it| shorten(it, QUESTION_CHARS));
    let question = question.map(|it| format::escape_controls(&it));
    let how = match (&prompt.channel, question) {
        (Channel::MidTurn, _) => ", in mid-turn".to_owned(),
        (Channel::Refusal, _) => ", refusing a tool call".to_owned(),
        (Channel::Answer { .. }, Some(question)) => format!(", answering \"{question}\""),
        (_, Some(question)) => format!(", after the question \"{question}\""),
        (_, None) => String::new(),
    };
    format!("prompt {}{how}", prompt.number)
}

fn label_chars(prompt: &Prompt) -> usize {
    LABEL_CHARS + prompt.question().map_or(0, utf16::len).min(QUESTION_CHARS)
}
