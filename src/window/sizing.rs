//! Fits a group of items to a figure that the API measured for them together.

use super::{Basis, Item, total};
use crate::spec::models::wrapper_scale;
use crate::spec::{ESTIMATES, Kind, Tolerances};
use crate::tokens::{self, Family, Tokens};
use crate::transcript::Usage;

/// Fits a response's blocks to its output tokens. Where the API doesn't say how many were thinking,
/// that is what the visible blocks don't explain.
pub(super) fn fit_output(blocks: Vec<&mut Item>, usage: Usage, is_finished: bool) {
    let Tolerances {
        output_factor,
        error_per_item,
        ..
    } = ESTIMATES.ledger;
    let (mut thinking, mut visible): (Vec<_>, Vec<_>) = blocks
        .into_iter()
        .partition(|item| item.kind == Kind::Thinking);
    let thought = sum(&thinking);
    let shown = sum(&visible);
    let is_credible =
        is_finished && usage.output * output_factor + error_per_item >= thought + shown;
    if !is_credible && usage.output <= thought + shown {
        return;
    }

    let exact = usage
        .thinking
        .filter(|tokens| (1..=usage.output).contains(tokens) && !thinking.is_empty());
    if let Some(tokens) = exact {
        share(&mut thinking, tokens);
        share(&mut visible, usage.output - tokens);
    } else if thinking.is_empty() || usage.output < shown {
        visible.append(&mut thinking);
        // A response far larger than its blocks had some that the transcript lacks.
        if usage.output <= output_factor * (thought + shown) {
            share(&mut visible, usage.output);
        }
    } else {
        share(&mut thinking, usage.output - shown);
    }
    visible.append(&mut thinking);
    if is_credible && sum(&visible) == usage.output {
        visible
            .into_iter()
            .for_each(|item| item.basis = Basis::Measured);
    }
}

/// An item's size in another tokenizer. What its text doesn't explain is taken to be English.
pub(super) fn converted(item: &Item, from: Family, to: Family) -> Tokens {
    let unexplained = item.tokens - tokens::count(item.text(), from);
    let scale = wrapper_scale(to) / wrapper_scale(from);
    (tokens::count(item.text(), to) + (unexplained as f64 * scale) as Tokens).max(0)
}

/// A session's first request, less what is known of it, is the system prompt.
pub(super) fn fit_base(items: &mut [&mut Item], request: Tokens) {
    let unknown = request - sum(items);
    match items.first_mut() {
        Some(_) if unknown > ESTIMATES.max_base => {}
        Some(system) if system.tokens + unknown > 0 => {
            system.tokens += unknown;
            system.basis = Basis::Measured;
        }
        _ => share(items, request),
    }
}

/// Fits items to measured growth, as far as their uncertainty allows.
pub(super) fn fit_growth(items: &mut [&mut Item], growth: Tokens, error_share: f64) {
    let error = (sum(items) as f64 * error_share) as Tokens
        + ESTIMATES.ledger.error_per_item * items.len() as Tokens;
    let excess = growth - sum(items);
    let mut guessed: Vec<_> = items
        .iter_mut()
        .filter(|item| item.open_ended)
        .map(|item| &mut **item)
        .collect();
    let logged: Tokens = guessed.iter().map(|item| item.tokens - item.overhead).sum();
    // The excess goes first to the items whose size is a guess. Logged thinking bounds what it can
    // have been.
    let is_bounded = guessed
        .iter()
        .all(|item| item.kind == Kind::Thinking && item.text.is_some());
    let max = if is_bounded {
        (logged as f64 / ESTIMATES.ledger.min_logged_thinking) as Tokens
    } else {
        Tokens::MAX
    };
    let wanted = (sum(&guessed) + excess).min(max).max(logged);
    share(&mut guessed, wanted);
    if growth >= 0 && (growth - sum(items)).abs() <= error {
        share(items, growth);
        items
            .iter_mut()
            .for_each(|item| item.basis = Basis::Measured);
    }
}

/// Shares `tokens` among items in proportion to their sizes, to the last token.
pub(super) fn share(items: &mut [&mut Item], tokens: Tokens) {
    let is_blank = sum(items) == 0;
    let weight = |item: &Item| if is_blank { 1 } else { i128::from(item.tokens) };
    let mut weight_left: i128 = items.iter().map(|item| weight(item)).sum();
    let mut tokens_left = tokens;
    // Each share is taken from what is left, so that rounding loses nothing.
    for item in items {
        let own = weight(item);
        item.tokens = (i128::from(tokens_left) * own / weight_left.max(1)) as Tokens;
        weight_left -= own;
        tokens_left -= item.tokens;
    }
}

pub(super) fn sum(items: &[&mut Item]) -> Tokens {
    total(items.iter().map(|item| &**item))
}
