//! Ranks documents against a focus such as "the auth bug fix", by BM25 with titles weighted above
//! bodies.
//!
//! Each set of documents is ranked once, so there is no index: one pass counts the focus's terms
//! and nothing else.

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
}

/// The documents that share a term with `focus`, best first; equal scores keep their order.
pub fn rank(focus: &str, documents: &[Searchable]) -> Vec<Hit> {
    let query = Query::new(focus);
    // Each thread stems a word once, so each gets a few large shares.
    let share = MIN_SHARED_DOCUMENTS.max(documents.len() / rayon::current_num_threads() / 2);
    let counts: Vec<_> = documents
        .par_iter()
        .with_min_len(share)
        .map_init(Matched::default, |seen, it| {
            (query.count(it.title, seen), query.count(it.body, seen))
        })
        .collect();
    let total = documents.len() as f64;
    let mean_length =
        (documents.iter().map(|it| it.body.len() as f64).sum::<f64>() / total).max(1.0);
    let rarities: Vec<f64> = (0..query.len())
        .map(|term| {
            counts
                .iter()
                .filter(|(title, body)| title[term] + body[term] > 0.0)
                .count() as f64
        })
        .map(|holders| ((total - holders + 0.5) / (holders + 0.5)).ln_1p())
        .collect();

    let mut hits = Vec::new();
    for (index, (title, body)) in counts.iter().enumerate() {
        let length = documents[index].body.len() as f64 / mean_length;
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let mut score = 0.0;
        for (term, rarity) in rarities.iter().enumerate() {
            score += rarity
                * (TITLE_WEIGHT * title[term].min(1.0) + body[term] / (body[term] + damping));
        }
        hits.push(Hit { index, score });
    }
    hits.retain(|hit| hit.score > 0.0);
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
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
