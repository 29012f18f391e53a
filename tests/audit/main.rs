//! `ctxplan audit`, on histories whose bill can be worked out by hand. Opus 5 costs $0.50 for a
//! million tokens read, $10 written for an hour, $6.25 for five minutes, and $25 of output.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't read its report should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod advice;
mod counting;
mod groups;
mod habits;
mod output;
mod prices;
mod unused;

use serde_json::Value;
use support::{Machine, Session, lines};

const CLIENT: &str = "2.1.358";
const MODEL: &str = "claude-opus-5";

/// A session that uses the cache. `number` tells it from the others.
fn cached(machine: &Machine, number: usize) -> Session {
    let mut session = machine.session(CLIENT, MODEL);
    session.id = format!("5e551000-0000-4000-8000-{number:012}");
    session.cached = Some(0);
    session
}

/// A session that grows by about 2,000 tokens with each of `steps` requests.
fn grown(machine: &Machine, number: usize, steps: usize) -> Session {
    let mut session = cached(machine, number);
    session.say("Work.");
    for _ in 0..steps {
        session.bash("git log", &lines(100));
    }
    session.reply("Done.");
    session
}

fn list<'r>(report: &'r Value, key: &str) -> &'r [Value] {
    report[key].as_array().unwrap()
}

fn sum(report: &Value, key: &str, field: &str) -> f64 {
    list(report, key)
        .iter()
        .map(|entry| entry[field].as_f64().unwrap())
        .sum()
}

fn commands(report: &Value) -> Vec<&str> {
    list(report, "advice")
        .iter()
        .map(|advice| advice["command"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_near(figure: &Value, expected: f64, share: f64) {
    let figure = figure.as_f64().unwrap();
    assert!(
        (figure - expected).abs() <= expected * share,
        "{figure} for {expected}"
    );
}

/// The audit, whose owners are known to add up.
fn audit(machine: &Machine, flags: &[&str]) -> Value {
    let report = machine.json(&[&["audit"], flags].concat());
    let usage = report["usage"].as_object().unwrap();
    let sent: f64 = usage
        .iter()
        .filter(|(key, _)| *key != "output")
        .map(|(_, tokens)| tokens.as_f64().unwrap())
        .sum();
    assert!((sum(&report, "owners", "carried") - sent).abs() < 50.0);
    assert!(
        (sum(&report, "owners", "cost_usd") - report["cost_usd"].as_f64().unwrap()).abs() < 0.001
    );
    report
}
