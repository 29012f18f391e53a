//! Estimates a long text from a few stretches of it.

use super::{Family, Tokens};

/// A text gets a sample for each so many bytes, within these bounds.
const BYTES_TO_A_SAMPLE: usize = 512;
const MIN_SAMPLES: usize = 2;
const MAX_SAMPLES: usize = 4;
const SAMPLE_BYTES: usize = 64;

/// Like [`super::count`], at a cost that doesn't grow with the text. It is usually within a tenth.
pub(crate) fn count_sampled(text: &str, family: Family) -> Tokens {
    let samples = (text.len() / BYTES_TO_A_SAMPLE).clamp(MIN_SAMPLES, MAX_SAMPLES);
    let step = text.len() / samples;
    if step <= SAMPLE_BYTES {
        return super::count(text, family);
    }
    // A word that is cut in two costs more than it should, so a sample runs from space to space.
    let edge = |at: usize| {
        let at = text.ceil_char_boundary(at);
        let mut near = text[at..].bytes().take(SAMPLE_BYTES / 4);
        at + near
            .position(|byte| byte.is_ascii_whitespace())
            .unwrap_or(0)
    };
    let mut bytes = 0;
    let mut tokens = 0;
    for part in 0..samples {
        let start = part * step + (step - SAMPLE_BYTES) / 2;
        let sample = &text[edge(start)..edge(start + SAMPLE_BYTES)];
        bytes += sample.len();
        tokens += super::count(sample.strip_prefix(' ').unwrap_or(sample), family);
    }
    tokens * text.len() as Tokens / bytes as Tokens
}
