//! The estimator against tiktoken-rs, as ratios from one run: throughput, and the time to a first
//! answer.

use std::fmt::Write;
use std::fs;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use ctxplan::internals::tokens::{self, Family};

const PROSE: &str = include_str!("../docs/context.md");
const CODE: [&str; 3] = [
    include_str!("../src/tokens/chunks.rs"),
    include_str!("../src/tokens/table.rs"),
    include_str!("../examples/fit_tokens/model.rs"),
];
const OTHER_LANGUAGES: &str = "Die Zusammenfassung ersetzt ältere Nachrichten. Сводка заменяет старые сообщения. \
                               摘要会取代较早的消息。要約は古いメッセージを置き換えます。\n";

fn main() -> Result<()> {
    let text = mixed_text()?;
    let cl100k = tiktoken_rs::cl100k_base()?;
    let ours = fastest(|| Ok(tokens::count(black_box(&text), Family::Claude47)))?;
    let theirs = fastest(|| Ok(cl100k.encode_ordinary(black_box(&text))))?;
    let rate = text.len() as f64 / 1e6 / ours;
    println!(
        "throughput: {:.1} times that of tiktoken-rs ({rate:.0} MB/s)",
        theirs / ours
    );

    let share = time_to_count_a_small_file()? / fastest(tiktoken_rs::cl100k_base)?;
    println!(
        "start-up: `ctxplan count` takes {share:.3} of the time that tiktoken-rs needs to load cl100k"
    );
    Ok(())
}

/// About a megabyte of what windows hold: prose, code, numbered reads, JSON with hashes, and other
/// languages.
fn mixed_text() -> Result<String> {
    let mut text = String::new();
    let mut hash = 1_u64;
    while text.len() < 1_000_000 {
        text.extend([PROSE, CODE[0], &OTHER_LANGUAGES.repeat(5)]);
        for (line, number) in CODE[1..].iter().flat_map(|code| code.lines().zip(1..)) {
            writeln!(text, "{number}\t{line}")?;
        }
        for size in 0..20 {
            hash = hash.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
            writeln!(
                text,
                r#"{{"path": "build/cache/{hash:x}.json", "size": {size}, "stale": false}}"#
            )?;
        }
    }
    Ok(text)
}

fn time_to_count_a_small_file() -> Result<f64> {
    let scratch = tempfile::tempdir()?;
    let file = scratch.path().join("notes.md");
    fs::write(&file, PROSE)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_ctxplan"));
    command.arg("count").arg(&file).current_dir(&scratch);
    command
        .env_clear()
        .env("HOME", scratch.path())
        .env("CTXPLAN_MANAGED_DIR", scratch.path());
    fastest(|| {
        let output = command.output()?;
        ensure!(
            output.status.success() && !output.stdout.is_empty(),
            "`ctxplan count` gave no count: {output:?}"
        );
        Ok(())
    })
}

/// The seconds of the fastest of several runs, which is the one that other programs disturbed
/// least.
fn fastest<T>(mut run: impl FnMut() -> Result<T>) -> Result<f64> {
    (0..15).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        let result = black_box(run()?);
        let seconds = start.elapsed().as_secs_f64();
        drop(result);
        Ok(best.min(seconds))
    })
}
