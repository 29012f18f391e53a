use std::fs;

use serde_json::json;

use crate::support::{Machine, Session};
use crate::{each, layout_of, login_bug};

/// The login bug with a name and a pull request, and a later fork of it that has compacted.
fn forked(mark_copies: impl FnOnce(&mut Session)) -> Machine {
    let (machine, mut session) = login_bug();
    session.raw(json!({"type": "custom-title", "customTitle": "auth-fix"}));
    session
        .raw(json!({"type": "pr-link", "prNumber": 41, "prUrl": "https://example.com/pull/41"}))
        .save();
    session.records.truncate(session.records.len() - 2);
    mark_copies(&mut session);
    session.id = "f0c4ed00-0000-4000-8000-000000000002".to_owned();
    session
        .records
        .iter_mut()
        .for_each(|record| record["sessionId"] = json!(session.id));
    session.clock = 1200;
    session
        .compact("A summary.")
        .say("Try another way.")
        .reply("Tried.")
        .save();
    machine
}

fn name_the_parent(session: &mut Session) {
    let responses = session
        .records
        .iter_mut()
        .filter(|record| record["type"] == "assistant");
    responses.for_each(|record| record["requestSessionId"] = json!(session.id));
}

#[test]
fn layout() {
    insta::assert_snapshot!(layout_of(&forked(name_the_parent).print(&["sessions"])));
}

#[test]
fn a_session_has_its_size_its_compactions_and_its_pull_request() {
    let machine = forked(name_the_parent);
    let sessions = &machine.json(&["sessions"])["sessions"];
    assert_eq!(each(sessions, "compactions"), json!([1, 0]));
    assert_eq!(
        sessions[1]["tokens"],
        machine.window(&["--session", "auth-fix"]).tokens()
    );
    assert_eq!(sessions[1]["pull_request"]["number"], 41);
}

#[test]
fn a_fork_is_known_by_its_copies_or_by_starting_later() {
    let parents = |machine: Machine| each(&machine.json(&["sessions"])["sessions"], "forked_from");
    let known = json!(["5e551000-0000-4000-8000-000000000001", null]);
    assert_eq!(parents(forked(name_the_parent)), known);
    let own_line = json!({"type": "queue-operation", "timestamp": "2026-11-10T12:19:00Z"});
    assert_eq!(
        parents(forked(|session| session.records.insert(0, own_line))),
        known
    );
    assert_eq!(parents(forked(|_| {})), json!([null, null]));
}

#[test]
fn all_reaches_other_projects_and_a_bad_file_hides_none() {
    let (machine, session) = login_bug();
    fs::write(session.save().with_file_name("broken.jsonl"), "no record\n").unwrap();
    let machine = machine.cd("~/other");
    assert!(
        machine
            .print(&["sessions"])
            .starts_with("No session in this project.")
    );
    let output = machine.run(&["sessions", "--all"]);
    assert!(
        output.stdout.contains("app, main") && output.stderr.contains("broken.jsonl"),
        "{}",
        output.stdout
    );
}

#[test]
fn a_limit_shows_the_same_first_rows() {
    let machine = forked(name_the_parent);
    let all = machine.json(&["sessions"]);
    let first = machine.json(&["sessions", "--limit", "1"]);
    assert_eq!(first["sessions"], json!([all["sessions"][0]]));
}

#[test]
fn the_size_is_estimated_on_where_usage_is_zero() {
    let (machine, mut session) = login_bug();
    for _ in 0..3 {
        session
            .say(&crate::support::lines(500))
            .reply("Seen.")
            .last()["message"]["usage"] = json!({"input_tokens": 0, "output_tokens": 0});
    }
    session.save();
    let listed = machine.json(&["sessions"])["sessions"][0]["tokens"]
        .as_i64()
        .unwrap();
    assert!(
        (listed - machine.window(&[]).tokens()).abs() < 500,
        "{listed}"
    );
}
