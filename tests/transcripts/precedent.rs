//! What a session has measured outranks the tables, for itself and for its project's others.

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};
use crate::{NEWEST, OPUS};

fn started_at(machine: &Machine, tokens: i64) -> Session {
    let mut session = machine.session(NEWEST, OPUS);
    session.say("Hello.").tokens = tokens;
    session.reply("Hello.");
    session
}

/// A session whose transcript lacks its start.
fn headless(machine: &Machine) -> Session {
    let mut session = machine.session(NEWEST, OPUS);
    session.id = "5e551000-0000-4000-8000-000000000002".to_owned();
    session.leaf = json!("in-another-file");
    session.tokens = 150_000;
    session.clock = 600;
    session
        .say("Go on.")
        .reply("Done.")
        .say("More.")
        .reply("Done.");
    session
}

fn range(report: &Value) -> [i64; 2] {
    [0, 1].map(|end| report["next"]["range"][end].as_i64().unwrap())
}

#[test]
fn a_new_session_is_sized_by_the_last_and_still_follows_the_disk() {
    let machine = Machine::with(&[]);
    started_at(&machine, 45_000).save();
    assert!((machine.window(&["--fresh"]).tokens() - 45_000).abs() < 50);
    assert!(
        machine
            .print(&["context", "--fresh"])
            .contains("as measured in session 5e551000")
    );
    machine.write("CLAUDE.md", lines(100));
    assert!(machine.window(&["--fresh"]).tokens() > 46_500);
}

#[test]
fn a_session_of_another_kind_is_no_precedent() {
    let machine = Machine::with(&[]);
    let mut session = started_at(&machine, 45_000);
    session.save();
    assert!(
        machine
            .window(&["--fresh", "--model", "claude-sonnet-4-6"])
            .tokens()
            < 25_000
    );
    for record in &mut session.records {
        record["entrypoint"] = json!("sdk-cli");
    }
    session.save();
    assert!(machine.window(&["--fresh"]).tokens() < 25_000);
}

#[test]
fn what_the_last_compaction_left_unexplained_is_expected_again() {
    let forecast = |extra| {
        let machine = Machine::with(&[]);
        let mut session = started_at(&machine, 20_000);
        session
            .say("Work.")
            .reply("Done.")
            .compact(&lines(50))
            .tokens += extra;
        session
            .say("Go on.")
            .reply("Done.")
            .say("More.")
            .reply("Done.")
            .save();
        machine.forecast(&["--summary-tokens", "1000"]).1.tokens()
    };
    assert!((forecast(30_000) - forecast(10_000) - 20_000).abs() < 100);
}

#[test]
fn an_unknown_start_widens_the_range_until_another_session_shows_it() {
    let machine = Machine::with(&[]);
    headless(&machine).save();
    let [low, high] = range(&machine.json(&["compact"]));
    assert!(low < 26_000 && high > 65_000, "{low} to {high}");
    assert!(
        machine
            .print(&["compact"])
            .contains("begins in mid-conversation")
    );

    started_at(&machine, 50_000).save();
    let [low, high] = range(&machine.json(&["compact", "--session", &headless(&machine).id]));
    assert!(
        low > 40_000 && (57_000..80_000).contains(&high),
        "{low} to {high}"
    );
}

#[test]
fn verify_finds_no_fault_in_a_forecast_from_an_unknown_start() {
    let machine = Machine::with(&[]);
    let mut session = headless(&machine);
    session.compact(&lines(50)).tokens = 120_000;
    session.say("Go on.").reply("Done.");
    session.raw(json!({"type": "weather-report"})).save();
    let page = machine.print(&["verify"]);
    assert!(
        page.contains("Not judged") && page.contains("weather-report"),
        "{page}"
    );
}

#[test]
fn the_users_own_summaries_move_the_size_of_the_next() {
    let machine = Machine::with(&[]);
    let mut current = started_at(&machine, 20_000);
    current.clock = 600;
    current
        .say(&lines(5000))
        .reply("Read.")
        .say("Go on.")
        .reply("Done.")
        .save();
    let summary = || {
        machine
            .forecast(&["--session", &current.id])
            .1
            .category("summary")
    };
    let usual = summary();

    let mut other = started_at(&machine, 20_000);
    other.id = "5e551000-0000-4000-8000-000000000002".to_owned();
    other
        .say(&lines(5000))
        .reply("Read.")
        .compact(&lines(60))
        .say("Go on.")
        .reply("Done.")
        .save();
    assert!((usual / 2..usual * 2 / 3).contains(&summary()));
}
