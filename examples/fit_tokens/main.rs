//! Fits the token estimator to samples with known counts, and measures it. CONTRIBUTING.md gives
//! the method.

mod evidence;
mod minimize;
mod model;
mod prior;
mod report;
mod samples;
mod sparse;
mod terms;
mod vocabulary;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use ctxplan::internals::tokens;
use model::Corpus;
use terms::Features;
use vocabulary::Vocabularies;

const FOLDS: usize = 5;

/// Fit the token estimator, or measure it. SAMPLES are files of JSON lines, compressed with xz.
#[derive(Parser)]
enum Command {
    /// Fit to the samples and write the table
    Fit {
        #[arg(required = true)]
        samples: Vec<PathBuf>,
        #[arg(long, default_value = "rules/tokens.bin")]
        output: PathBuf,
    },
    /// Print the errors of fits that have not seen the repository that they are judged on
    CrossValidate {
        #[arg(required = true)]
        samples: Vec<PathBuf>,
    },
    /// Print the errors of the table that is compiled in
    Check {
        #[arg(required = true)]
        samples: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Fit { samples, output } => {
            let samples = samples::read(&samples)?;
            let vocabularies = Vocabularies::load()?;
            let contexts = vocabularies.contexts();
            let features = Features::new(&vocabularies, &contexts);
            let table = Corpus::new(&samples, &features).fit(|_| true).table();
            fs::write(&output, &table)
                .with_context(|| format!("cannot write {}", output.display()))?;
            println!(
                "{}: {} bytes from {} samples",
                output.display(),
                table.len(),
                samples.len()
            );
        }
        Command::CrossValidate { samples } => {
            let samples = samples::read(&samples)?;
            let vocabularies = Vocabularies::load()?;
            let contexts = vocabularies.contexts();
            let features = Features::new(&vocabularies, &contexts);
            let corpus = Corpus::new(&samples, &features);
            let folds = samples::folds(&samples, FOLDS);
            let fits: Vec<_> = (0..FOLDS)
                .map(|fold| corpus.fit(|sample| folds[sample] != fold).estimates())
                .collect();
            report::print(&samples, |sample, family| {
                fits[folds[sample]][sample][family as usize].round()
            });
        }
        Command::Check { samples } => {
            let samples = samples::read(&samples)?;
            report::print(&samples, |sample, family| {
                tokens::count(&samples[sample].text, family) as f64
            });
        }
    }
    Ok(())
}
