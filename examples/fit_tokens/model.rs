//! The regression: a sample's count is the sum of its pieces' costs, and a piece's score is the weighted sum of its
//! features. There is no intercept, so a short text is estimated just as a part of a long one is.

use std::array;

use ctxplan::tokens::pieces::{self, Piece};
use ctxplan::tokens::spelling::{self, BEND, SLOTS};
use ctxplan::tokens::table::{self, PerFamily};
use rustc_hash::FxHashSet;

use crate::features::t; // TUNE
use crate::features::{Feature, Features};
use crate::minimize::minimize;
use crate::samples::Sample;
use crate::sparse::{Matrix, add};

/// Samples, ready to be fitted.
pub struct Corpus<'a> {
    samples: &'a [Sample],
    features: &'a Features<'a>,
    /// How often each sample holds each piece.
    pieces: Matrix<Piece<'a>>,
    /// The value of each feature for each of those pieces.
    terms: Matrix<Feature<'a>>,
}

impl<'a> Corpus<'a> {
    pub fn new(samples: &'a [Sample], features: &'a Features<'a>) -> Self {
        let pieces = Matrix::new(samples.iter().map(|sample| pieces::split(&sample.text).map(|piece| (piece, 1.0))));
        let terms = Matrix::new(pieces.keys.iter().map(|&piece| features.of(piece)));
        Self { samples, features, pieces, terms }
    }

    /// The likeliest weights, given the samples whose index is `chosen`.
    pub fn fit(&self, chosen: impl Fn(usize) -> bool) -> Model<'_> {
        let (noise, outlier, kinship) = (t("noise", 0.1), t("outlier", 2.0), t("kin", 0.6));
        let own = (1.0 - kinship * kinship).sqrt();
        // Errors of pieces are roughly independent, so a sample's error grows with the root of its size.
        let precisions: Vec<f64> = (self.samples.iter().enumerate())
            .map(|(index, sample)| if chosen(index) { 1.0 / (noise * sample.counts()[0].sqrt()) } else { 0.0 })
            .collect();
        let spreads: Vec<f64> = self.terms.keys.iter().map(Feature::spread).collect();
        // The search takes shorter steps along common features, or they would hold back all the others.
        let exposure = self.pieces.transposed_times(&precisions.iter().map(|p| [p * p; 2]).collect::<Vec<_>>());
        let strides: Vec<f64> = (self.terms.transposed_times(&exposure).iter().zip(&spreads))
            .map(|(exposure, spread)| 1.0 / (1.0 + t("stride", 1.0) * exposure[0] * spread * spread).sqrt())
            .collect();
        let weights = |point: &[f64]| -> Vec<PerFamily> {
            let weight = |((&[shared, apart], stride), spread): ((&PerFamily, &f64), &f64)| {
                [shared, kinship * shared + own * apart].map(|weight| weight * stride * spread)
            };
            point.as_chunks().0.iter().zip(&strides).zip(&spreads).map(weight).collect()
        };
        let objective = |point: &[f64]| {
            let (mut loss, slopes) = self.misfit(&weights(point), &precisions, outlier);
            let mut gradient = Vec::with_capacity(point.len());
            for (index, [first, second]) in slopes.into_iter().enumerate() {
                for (slope, at) in [(first + kinship * second, point[2 * index]), (own * second, point[2 * index + 1])]
                {
                    let deviation = at * strides[index];
                    loss += deviation * deviation / 2.0;
                    gradient.push((slope * spreads[index] + deviation) * strides[index]);
                }
            }
            (loss, gradient)
        };
        Model {
            corpus: self,
            weights: weights(&minimize(vec![0.0; 2 * spreads.len()], t("steps", 400.0) as usize, objective)),
        }
    }

    /// The pseudo-Huber loss of the weights, and its gradient.
    fn misfit(&self, weights: &[PerFamily], precisions: &[f64], outlier: f64) -> (f64, Vec<PerFamily>) {
        let scores = self.terms.times(weights);
        let estimates = self.pieces.times(&costs(&scores));
        let mut loss = 0.0;
        let mut by_sample = Vec::new();
        for ((sample, estimate), precision) in self.samples.iter().zip(estimates).zip(precisions) {
            by_sample.push(add(estimate, -1.0, sample.counts()).map(|miss| {
                let error = miss * precision;
                let damping = (1.0 + error * error / (outlier * outlier)).sqrt();
                loss += outlier * outlier * (damping - 1.0);
                error * precision / damping
            }));
        }
        let by_piece: Vec<PerFamily> = (self.pieces.transposed_times(&by_sample).iter().zip(&scores))
            .map(|(slope, score)| array::from_fn(|family| slope[family] * cost_slope(score[family])))
            .collect();
        (loss, self.terms.transposed_times(&by_piece))
    }
}

fn costs(scores: &[PerFamily]) -> Vec<PerFamily> {
    scores.iter().map(|score| score.map(spelling::cost)).collect()
}

/// The derivative of [`spelling::cost`].
fn cost_slope(score: f64) -> f64 {
    (1.0 + score / (score * score + BEND).sqrt()) / 2.0
}

/// A weight for each feature of a corpus.
pub struct Model<'a> {
    corpus: &'a Corpus<'a>,
    weights: Vec<PerFamily>,
}

impl Model<'_> {
    /// An estimate for each sample of the corpus.
    pub fn estimates(&self) -> Vec<PerFamily> {
        self.corpus.pieces.times(&costs(&self.corpus.terms.times(&self.weights)))
    }

    /// The model as `rules/tokens.bin`: the weights of clues, and the costs of the pieces that clues don't explain.
    pub fn table(&self) -> Vec<u8> {
        let Corpus { samples, features, pieces, terms } = self.corpus;
        let mut clue_weights = vec![[0.0; 2]; SLOTS];
        for (feature, &weight) in terms.keys.iter().zip(&self.weights) {
            if let Feature::Clue(clue) | Feature::UnknownClue(clue) = feature {
                clue_weights[clue.slot] = add(clue_weights[clue.slot], 1.0, weight);
            }
        }
        let mut sampled: Vec<_> =
            pieces.transposed_times(&vec![[1.0; 2]; samples.len()]).into_iter().zip(&pieces.keys).collect();
        sampled.sort_by(|(left, _), (right, _)| right[0].total_cmp(&left[0]));
        let mut seen = FxHashSet::default();
        let listed: Vec<_> = (sampled.into_iter().map(|(_, &piece)| piece).chain(features.known()))
            .filter(|&piece| seen.insert(piece))
            .map(|piece| (piece, self.cost(piece)))
            .collect();
        table::encode(&clue_weights, &listed)
    }

    fn cost(&self, piece: Piece) -> PerFamily {
        let terms = self.corpus.features.of(piece).into_iter();
        let fitted =
            terms.filter_map(|(feature, value)| Some((value, self.weights[self.corpus.terms.column(&feature)?])));
        fitted.fold([0.0; 2], |score, (value, weight)| add(score, value, weight)).map(spelling::cost)
    }
}
