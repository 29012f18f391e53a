//! Prints how far estimates are from the known counts, by family and kind of text.

use std::collections::BTreeMap;

use ctxplan::internals::tokens::Family;

use crate::samples::Sample;

/// `estimate` takes a sample's index.
pub(crate) fn print(samples: &[Sample], estimate: impl Fn(usize, Family) -> f64) {
    for (family, name) in Family::ALL.into_iter().zip(["claude-3", "claude-4.7"]) {
        let mut by_kind: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for (index, sample) in samples.iter().enumerate() {
            let percent =
                100.0 * (estimate(index, family) / sample.counts()[family as usize] - 1.0);
            by_kind.entry(&sample.kind).or_default().push(percent);
        }
        for (kind, errors) in &by_kind {
            println!("{name:11} {kind:20} {}", summary(errors));
        }
        println!(
            "{name:11} {:20} {}",
            "all",
            summary(&by_kind.into_values().flatten().collect::<Vec<_>>())
        );
    }
}

fn summary(errors: &[f64]) -> String {
    let count = errors.len();
    let mut sizes: Vec<f64> = errors.iter().map(|error| error.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let median = sizes[(count - 1) / 2].midpoint(sizes[count / 2]);
    let p90 = sizes[(count - 1) * 9 / 10];
    let bias = errors.iter().sum::<f64>() / count as f64;
    format!("median {median:5.2}%  p90 {p90:5.2}%  bias {bias:+5.2}%  n={count}")
}
