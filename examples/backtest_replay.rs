//! Measures `audit`'s replay on transcripts that really compacted. docs/accuracy.md gives the
//! method.

use std::path::PathBuf;

use clap::Parser;
use ctxplan::internals::backtest_replay;

/// Print the real and the replayed compactions and cost of each transcript that compacted by itself
#[derive(Parser)]
struct Args {
    #[arg(required = true)]
    transcripts: Vec<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let mut errors = Vec::new();
    let mut counts = [0, 0];
    for path in Args::parse().transcripts {
        let Some([real, replayed]) = backtest_replay(&path)? else {
            continue;
        };
        let error = 100.0 * (replayed.cost / real.cost - 1.0);
        println!(
            "{}: {} for {} compactions, ${:.2} for ${:.2} ({error:+.1}%)",
            path.display(),
            replayed.compactions,
            real.compactions,
            replayed.cost,
            real.cost
        );
        errors.push(error.abs());
        counts = [
            counts[0] + replayed.compactions,
            counts[1] + real.compactions,
        ];
    }
    errors.sort_by(f64::total_cmp);
    if let Some(worst) = errors.last() {
        let median = errors[errors.len() / 2].midpoint(errors[(errors.len() - 1) / 2]);
        println!(
            "{} sessions: {} for {} compactions; cost off by {median:.1}% (median), {worst:.1}% at most",
            errors.len(),
            counts[0],
            counts[1]
        );
    }
    Ok(())
}
