//! How time and memory grow at ten times the input, and how far a scan is from merely counting
//! lines.
//!
//! It writes about 1.5 GB of made-up transcripts and repositories to a temporary folder.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use wait4::Wait4;

const RUNS: usize = 5;
/// A turn takes about 27 kB and 5,000 tokens, and a window holds this many.
const TURNS_PER_WINDOW: usize = 150;
const TURN_TOKENS: usize = 5000;
const TURN_BYTES: usize = 27_000;
const SOURCE: &str = include_str!("../src/transcript/chain.rs");

/// The least wall time and memory of several runs.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn main() -> Result<()> {
    compare("context, 100 MB and 1 GB", |home, scale| {
        let path = transcript(home, "long", 100_000_000 * scale)?;
        let ours = ctxplan(home, &["context"])?;
        let floor = cost(Command::new("wc").arg("-l").arg(&path))?;
        println!(
            "  at {} MB it takes {:.1} times as long as `wc -l`",
            100 * scale,
            ours.seconds / floor.seconds
        );
        Ok(ours)
    })?;
    compare("recall, 10 MB and 100 MB", |home, scale| {
        transcript(home, "long", 10_000_000 * scale)?;
        ctxplan(home, &["recall", "the parent of a record"])
    })?;
    compare(
        "a briefing, for windows of 55,000 and 550,000 tokens",
        |home, scale| {
            transcript(home, "wide", 55_000 * scale / TURN_TOKENS * TURN_BYTES)?;
            let plain = ctxplan(home, &["compact"])?;
            let briefed = ctxplan(home, &["compact", "--budget", "20k"])?;
            println!(
                "  at {},000 tokens it takes {:.1} times as long as `compact` without it",
                55 * scale,
                briefed.seconds / plain.seconds
            );
            Ok(briefed)
        },
    )?;
    compare("sessions, 200 and 2,000", |home, scale| {
        (0..200 * scale)
            .try_for_each(|number| transcript(home, &format!("s{number}"), 200_000).map(drop))?;
        ctxplan(home, &["sessions", "--all"])
    })?;
    compare("lint, 20,000 and 200,000 files", |home, scale| {
        repository(home, 20_000 * scale)?;
        ctxplan(home, &["lint"])
    })
}

fn compare(name: &str, measure: impl Fn(&Path, usize) -> Result<Cost>) -> Result<()> {
    println!("{name}");
    let at = |scale| {
        let scratch = tempfile::tempdir()?;
        measure(&dunce::canonicalize(&scratch)?, scale)
    };
    let small = at(1)?;
    let large = at(10)?;
    let time = large.seconds / small.seconds;
    let memory = large.megabytes / small.megabytes;
    println!(
        "  ten times the input takes {time:.1} times the time and {memory:.1} times the memory"
    );
    println!(
        "  ({:.3} s and {:.0} MB, then {:.3} s and {:.0} MB)",
        small.seconds, small.megabytes, large.seconds, large.megabytes
    );
    Ok(())
}

fn ctxplan(home: &Path, arguments: &[&str]) -> Result<Cost> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ctxplan"));
    cost(
        command
            .args(arguments)
            .current_dir(home)
            .env_clear()
            .env("HOME", home)
            .env("CTXPLAN_MANAGED_DIR", home),
    )
}

fn cost(command: &mut Command) -> Result<Cost> {
    let mut least = Cost {
        seconds: f64::INFINITY,
        megabytes: f64::INFINITY,
    };
    for _ in 0..RUNS {
        let start = Instant::now();
        let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
        ensure!(ended.status.success(), "{command:?} failed");
        least.seconds = least.seconds.min(start.elapsed().as_secs_f64());
        least.megabytes = least.megabytes.min(ended.rusage.maxrss as f64 / 1e6);
    }
    Ok(least)
}

/// A session in `home` of about this many bytes: turns that each read a file, with a compaction now
/// and then.
fn transcript(home: &Path, id: &str, bytes: usize) -> Result<PathBuf> {
    let folder = home
        .join(".claude/projects")
        .join(ctxplan::internals::dir_name(home));
    fs::create_dir_all(&folder)?;
    let path = folder.join(format!("{id}.jsonl"));
    let mut out = BufWriter::new(File::create(&path)?);
    let mut written = 0;
    for (number, mut record) in (0..).flat_map(turn).enumerate() {
        let parent =
            (number > 0 && record["type"] != "system").then(|| format!("{:036}", number - 1));
        let common = json!({"uuid": format!("{number:036}"), "parentUuid": parent, "sessionId": id, "cwd": "/elsewhere", "version": "2.1.358"});
        record
            .as_object_mut()
            .into_iter()
            .for_each(|record| record.extend(common.as_object().cloned().unwrap_or_default()));
        let line = format!("{record}\n");
        out.write_all(line.as_bytes())?;
        written += line.len();
        if written >= bytes {
            break;
        }
    }
    out.flush()?;
    Ok(path)
}

fn turn(number: usize) -> Vec<Value> {
    let call = format!("call_{number}");
    let place = number % TURNS_PER_WINDOW;
    let response = |part: usize, block: Value| {
        let usage =
            json!({"input_tokens": 20_000 + (place + part) * TURN_TOKENS, "output_tokens": 50});
        json!({"type": "assistant", "message": {"id": format!("{call}_{part}"), "model": "claude-opus-5", "content": [block], "usage": usage}})
    };
    // No two turns read the same names.
    let source = SOURCE
        .replace("position", &format!("position{number}_"))
        .replace("index", &format!("index_{number}"));
    let lines = source
        .lines()
        .zip(1..)
        .map(|(line, at)| format!("{at}\t{line}\n"));
    let result =
        json!([{"type": "tool_result", "tool_use_id": call, "content": String::from_iter(lines)}]);
    let mut records = vec![
        json!({"type": "user", "message": {"content": "Look at the next file, and say what it does."}}),
        response(
            0,
            json!({"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": format!("/src/f{place}.rs")}}),
        ),
        json!({"type": "user", "message": {"content": result}, "toolUseResult": {"file": {"content": source}}}),
        response(
            1,
            json!({"type": "text", "text": "It follows parents back from the end of a window."}),
        ),
    ];
    if place == TURNS_PER_WINDOW - 1 {
        records.push(json!({"type": "system", "subtype": "compact_boundary"}));
        records.push(
            json!({"type": "user", "isCompactSummary": true, "message": {"content": SOURCE}}),
        );
    }
    records
}

/// Packages of 100 files, each with its own CLAUDE.md and path rule.
fn repository(root: &Path, files: usize) -> Result<()> {
    fs::create_dir_all(root.join(".claude/rules"))?;
    for package in 0..files / 100 {
        let folder = root.join(format!("packages/p{package}"));
        let advice = format!("Keep the views of p{package} small.\n");
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("CLAUDE.md"), &advice)?;
        let rule = format!(
            "---\npaths: packages/p{package}/**/*.ts\n---\nCover each hook of p{package} with a test.\n"
        );
        fs::write(root.join(format!(".claude/rules/p{package}.md")), rule)?;
        (0..100).try_for_each(|file| fs::write(folder.join(format!("src/f{file}.ts")), ""))?;
    }
    Ok(())
}
