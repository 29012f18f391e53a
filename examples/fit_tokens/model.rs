//! The regression: a sample's count is the sum of its chunks' costs, and a chunk's score is the
//! weighted sum of its features. There is no intercept, so a short text is estimated just as a part
//! of a long one is.

use std::array;

use ctxplan::internals::tokens::chunks::{self, Chunk, ChunkKind};
use ctxplan::internals::tokens::spelling::{self, BEND, SLOTS};
use ctxplan::internals::tokens::table::{self, PerFamily};
use rustc_hash::FxHashSet;

use crate::minimize::minimize;
use crate::prior::Prior;
use crate::samples::Sample;
use crate::sparse::{Matrix, add};
use crate::terms::{Features, Term};

/// The error expected of a sample, in tokens, over the root of its size: chunks err roughly
/// independently.
const NOISE: f64 = 0.12;

const STEPS: usize = 1500;

/// A chunk that no sample holds is left out of the table if its spelling gives its cost to within
/// this many tokens.
const CLOSE_ENOUGH: f64 = 0.3;

/// Samples, ready to be fitted.
pub(crate) struct Corpus<'a> {
    samples: &'a [Sample],
    features: &'a Features<'a>,
    /// How often each sample holds each chunk.
    chunks: Matrix<Chunk<'a>>,
    /// The value of each feature for each of those chunks.
    terms: Matrix<Term<'a>>,
}

impl<'a> Corpus<'a> {
    pub(crate) fn new(samples: &'a [Sample], features: &'a Features<'a>) -> Self {
        let chunks = Matrix::new(
            samples
                .iter()
                .map(|sample| chunks::split(&sample.text).map(|chunk| (chunk, 1.0))),
        );
        let terms = Matrix::new(chunks.keys.iter().map(|&chunk| features.of(chunk)));
        Self {
            samples,
            features,
            chunks,
            terms,
        }
    }

    /// The likeliest weights, given the samples whose index is `chosen`.
    pub(crate) fn fit(&self, chosen: impl Fn(usize) -> bool) -> Model<'_> {
        let precisions: Vec<f64> = (self.samples.iter().enumerate())
            .map(|(index, sample)| {
                if chosen(index) {
                    1.0 / (NOISE * sample.counts()[0].sqrt())
                } else {
                    0.0
                }
            })
            .collect();
        let exposures = self
            .chunks
            .transposed_times(&precisions.iter().map(|p| [p * p; 2]).collect::<Vec<_>>());
        let priors: Vec<Prior> = (self
            .terms
            .keys
            .iter()
            .zip(self.terms.transposed_times(&exposures)))
        .map(|(feature, [exposure, _])| Prior::new(feature.mean(), feature.spread(), exposure))
        .collect();
        let weights = |point: &[f64]| -> Vec<PerFamily> {
            priors
                .iter()
                .zip(point.as_chunks().0)
                .map(|(prior, &at)| prior.weight(at))
                .collect()
        };
        let best = minimize(vec![0.0; 2 * priors.len()], STEPS, |point| {
            let (mut loss, mut gradient) = self.misfit(&weights(point), &precisions);
            for ((prior, &at), slope) in priors.iter().zip(point.as_chunks().0).zip(&mut gradient) {
                loss += prior.penalty(at);
                *slope = prior.gradient(at, *slope);
            }
            (loss, gradient.into_flattened())
        });
        Model {
            corpus: self,
            weights: weights(&best),
        }
    }

    fn commonest_first(&self) -> Vec<Chunk<'a>> {
        let totals = self
            .chunks
            .transposed_times(&vec![[1.0; 2]; self.samples.len()]);
        let mut chunks: Vec<_> = self.chunks.keys.iter().zip(totals).collect();
        chunks.sort_by(|(_, left), (_, right)| right[0].total_cmp(&left[0]));
        chunks.into_iter().map(|(&chunk, _)| chunk).collect()
    }

    /// The pseudo-Huber loss of the weights, and its gradient. One odd sample can't pull it far.
    fn misfit(&self, weights: &[PerFamily], precisions: &[f64]) -> (f64, Vec<PerFamily>) {
        let scores = self.terms.times(weights);
        let estimates = self.chunks.times(&costs(&scores));
        let mut loss = 0.0;
        let mut by_sample = Vec::new();
        for ((sample, estimate), precision) in self.samples.iter().zip(estimates).zip(precisions) {
            by_sample.push(add(estimate, -1.0, sample.counts()).map(|miss| {
                let error = miss * precision;
                let damping = (1.0 + error * error).sqrt();
                loss += damping - 1.0;
                error * precision / damping
            }));
        }
        let by_piece: Vec<PerFamily> =
            (self.chunks.transposed_times(&by_sample).iter().zip(&scores))
                .map(|(slope, score)| {
                    array::from_fn(|family| slope[family] * cost_slope(score[family]))
                })
                .collect();
        (loss, self.terms.transposed_times(&by_piece))
    }
}

fn costs(scores: &[PerFamily]) -> Vec<PerFamily> {
    scores
        .iter()
        .map(|score| score.map(spelling::cost))
        .collect()
}

/// The derivative of [`spelling::cost`].
fn cost_slope(score: f64) -> f64 {
    1.0 / (1.0 + (-score / BEND).exp())
}

/// A weight for each feature of a corpus.
pub(crate) struct Model<'a> {
    corpus: &'a Corpus<'a>,
    weights: Vec<PerFamily>,
}

impl Model<'_> {
    /// An estimate for each sample of the corpus.
    pub(crate) fn estimates(&self) -> Vec<PerFamily> {
        self.corpus
            .chunks
            .times(&costs(&self.corpus.terms.times(&self.weights)))
    }

    /// The model as `rules/tokens.bin`: the weights of features, and the costs of the chunks that
    /// features don't explain.
    pub(crate) fn table(&self) -> Vec<u8> {
        let clue_weights = self.clue_weights();
        let needs_listing = |(chunk, cost): &(Chunk, PerFamily)| {
            let mut score = [0.0; 2];
            spelling::features(chunk, |feature| {
                score = add(score, 1.0, clue_weights[feature.slot])
            });
            let misses = add(score.map(spelling::cost), -1.0, *cost);
            chunk.kind == ChunkKind::Run || misses.iter().any(|miss| miss.abs() > CLOSE_ENOUGH)
        };
        let with_cost = |chunk| (chunk, self.cost(chunk));
        let sampled = self.corpus.commonest_first();
        let mut seen: FxHashSet<_> = sampled.iter().copied().collect();
        let unsampled = self
            .corpus
            .features
            .known()
            .filter(|&chunk| seen.insert(chunk))
            .map(with_cost);
        let listed: Vec<_> = sampled
            .into_iter()
            .map(with_cost)
            .chain(unsampled.filter(needs_listing))
            .collect();
        table::encode(&clue_weights, &listed)
    }

    fn clue_weights(&self) -> Vec<PerFamily> {
        let mut by_slot = vec![[0.0; 2]; SLOTS];
        for (feature, &weight) in self.corpus.terms.keys.iter().zip(&self.weights) {
            if let Term::Feature(feature) | Term::UnknownFeature(feature) = feature {
                by_slot[feature.slot] = add(by_slot[feature.slot], 1.0, weight);
            }
        }
        for feature in self.corpus.features.with_evidence() {
            let terms = self.corpus.features.evidence(feature);
            by_slot[feature.slot] = add(by_slot[feature.slot], 1.0, self.score(terms));
        }
        by_slot
    }

    fn cost(&self, chunk: Chunk) -> PerFamily {
        self.score(self.corpus.features.of(chunk))
            .map(spelling::cost)
    }

    fn score<'t>(&self, terms: impl IntoIterator<Item = (Term<'t>, f64)>) -> PerFamily {
        let fitted = terms.into_iter().filter_map(|(feature, value)| {
            Some((value, self.weights[self.corpus.terms.column(&feature)?]))
        });
        fitted.fold([0.0; 2], |score, (value, weight)| add(score, value, weight))
    }
}
