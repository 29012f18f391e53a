//! The thinking that may still be sent. Each model is sent only its own, so it is kept by model,
//! with a running sum.

use std::collections::BTreeMap;

use super::Item;
use crate::tokens::Tokens;

/// A model's name, where the transcript names one.
pub(crate) type ModelId = Option<String>;

/// Thinking items, by their place in the ledger.
#[derive(Default)]
pub(crate) struct Thoughts {
    /// Those that no request has measured yet, each with the model that thought it.
    pending: Vec<(usize, ModelId)>,
    settled: BTreeMap<ModelId, (Vec<usize>, Tokens)>,
}

impl Thoughts {
    pub(crate) fn add(&mut self, item: usize, model: ModelId) {
        self.pending.push((item, model));
    }

    /// The size of a model's settled thinking.
    pub(crate) fn tokens(&self, model: &ModelId) -> Tokens {
        self.settled.get(model).map_or(0, |(_, tokens)| *tokens)
    }

    /// The pending items that `model` is not sent.
    pub(crate) fn pending_of_others(&self, model: &ModelId) -> impl Iterator<Item = usize> {
        self.pending
            .iter()
            .filter(move |(_, thinker)| thinker != model)
            .map(|(item, _)| *item)
    }

    /// Takes the sizes that the pending items have in `items` as final.
    pub(crate) fn settle(&mut self, items: &[Item]) {
        for (item, model) in self.pending.drain(..) {
            let (known, tokens) = self.settled.entry(model).or_default();
            known.push(item);
            *tokens += items[item].tokens;
        }
    }

    /// Gives up a model's settled items.
    pub(crate) fn take_settled(&mut self, model: &ModelId) -> Vec<usize> {
        self.settled.remove(model).unwrap_or_default().0
    }

    /// Every item, with the model that thought it.
    pub(crate) fn into_items(self) -> impl Iterator<Item = (usize, ModelId)> {
        let settled = self.settled.into_iter();
        let settled = settled.flat_map(|(model, (items, _))| {
            items.into_iter().map(move |item| (item, model.clone()))
        });
        settled.chain(self.pending)
    }
}
