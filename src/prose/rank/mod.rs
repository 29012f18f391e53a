//! Ranks documents against a focus such as "the auth bug fix", by BM25 with titles weighted above
//! bodies.
//!
//! Each set of documents is ranked once, so there is no index: one pass counts the focus's terms
//! and nothing else.

mod language;
mod query;
mod terms;

use rayon::prelude::*;

use self::query::{Matched, Query};

/// BM25's usual constants: how soon repeats stop counting, and how much length is held against a
/// body.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;
/// A term in the title is worth this many times what any number of them in the body can be.
const TITLE_WEIGHT: f64 = 1.25;
/// Fewer documents than this are not worth another thread.
const MIN_SHARED_DOCUMENTS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Searchable<'a> {
    /// A path or a name; may be empty.
    pub title: &'a str,
    pub body: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The document's place in the slice that was ranked.
    pub index: usize,
    /// Above zero, and comparable only within one ranking.
    pub score: f64,
    /// The share of the focus's terms that it has.
    pub share: f64,
}

/// The documents that share a term with `focus`, best first; equal scores keep their order.
pub fn rank(focus: &str, documents: &[Searchable]) -> Vec<Hit> {
    let mut ranking = Ranking::new(focus);
    let counted = ranking.add(documents).into_iter().enumerate();
    let mut hits: Vec<_> = counted
        .filter(|(_, counts)| counts.share() > 0.0)
        .map(|(index, counts)| Hit {
            index,
            score: ranking.score(&counts),
            share: counts.share(),
        })
        .collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

/// What the documents so far say of a focus's terms. They can come in batches, and be let go.
pub(crate) struct Ranking {
    query: Query,
    documents: usize,
    bytes: usize,
    /// How many documents have each term.
    holders: Vec<usize>,
}

/// How often one document has each term.
pub(crate) struct Counts {
    title: Vec<f64>,
    body: Vec<f64>,
    bytes: usize,
}

impl Ranking {
    pub(crate) fn new(focus: &str) -> Self {
        let query = Query::new(focus);
        Self {
            holders: vec![0; query.len()],
            query,
            documents: 0,
            bytes: 0,
        }
    }

    pub(crate) fn add(&mut self, documents: &[Searchable]) -> Vec<Counts> {
        // Each thread stems a word once, so each gets a few large shares.
        let share = MIN_SHARED_DOCUMENTS.max(documents.len() / rayon::current_num_threads() / 2);
        let counted: Vec<_> = documents
            .par_iter()
            .with_min_len(share)
            .map_init(Matched::default, |seen, document| Counts {
                title: self.query.count(document.title, seen),
                body: self.query.count(document.body, seen),
                bytes: document.body.len(),
            })
            .collect();
        self.documents += counted.len();
        for counts in &counted {
            self.bytes += counts.bytes;
            counts.terms().for_each(|term| self.holders[term] += 1);
        }
        counted
    }

    pub(crate) fn score(&self, counts: &Counts) -> f64 {
        let total = self.documents as f64;
        let length = counts.bytes as f64 / (self.bytes as f64 / total).max(1.0);
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let scores = counts.terms().map(|term| {
            let holders = self.holders[term] as f64;
            let rarity = ((total - holders + 0.5) / (holders + 0.5)).ln_1p();
            let in_body = counts.body[term] / (counts.body[term] + damping);
            rarity * (TITLE_WEIGHT * counts.title[term].min(1.0) + in_body)
        });
        scores.sum()
    }
}

impl Counts {
    /// The share of the focus's terms that the document has.
    pub(crate) fn share(&self) -> f64 {
        self.terms().count() as f64 / self.body.len().max(1) as f64
    }

    pub(crate) fn has_all(&self) -> bool {
        self.terms().count() == self.body.len()
    }

    fn terms(&self) -> impl Iterator<Item = usize> {
        (0..self.body.len()).filter(|&term| self.title[term] + self.body[term] > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(focus: &str, documents: &[(&str, &str)]) -> Vec<usize> {
        let documents: Vec<_> = documents
            .iter()
            .map(|&(title, body)| Searchable { title, body })
            .collect();
        rank(focus, &documents)
            .iter()
            .map(|hit| hit.index)
            .collect()
    }

    #[test]
    fn a_title_beats_a_body_and_the_unrelated_is_left_out() {
        let documents = [
            ("a.md", "authentication, auth, auth"),
            ("b.md", "the weather"),
            ("src/auth.ts", "x"),
        ];
        assert_eq!(order("the auth bug fix", &documents), [2, 0]);
    }

    #[test]
    fn a_rare_term_beats_a_common_one_and_ties_keep_their_order() {
        assert_eq!(
            order("fix cache", &[("", "fixed"), ("", "fixes"), ("", "cached")]),
            [2, 0, 1]
        );
    }

    #[test]
    fn reads_spanish() {
        assert_eq!(
            order(
                "la migración de pagos",
                &[("", "de la casa"), ("", "Migraciones"), ("pago.rs", "")]
            ),
            [2, 1]
        );
    }

    #[test]
    fn nothing_to_go_by_gives_no_hits() {
        assert!(order("the of", &[("the", "of")]).is_empty());
        assert!(order("auth", &[]).is_empty());
    }
}
