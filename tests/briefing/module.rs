//! What `ctxplan module` answers the plugin for its bar and for `/ctx`.

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};
use crate::with_plugin;

/// The client's word on a session, with these fields changed.
fn running(id: &str, changes: Value) -> Value {
    let mut running =
        json!({"id": id, "version": "2.1.358", "model": "claude-sonnet-4-6", "window": 200_000});
    let changes = changes.as_object().unwrap().clone();
    running.as_object_mut().unwrap().extend(changes);
    running
}

fn ask(machine: &Machine, question: &Value) -> Value {
    let output = machine.run_with_input(&["module"], &question.to_string());
    assert_eq!(output.status, 0, "{}", output.stderr);
    serde_json::from_str(&output.stdout).unwrap()
}

fn bar(machine: &Machine, session: &Value) -> Value {
    ask(machine, &json!({"ask": "bar", "session": session}))
}

fn ctx(machine: &Machine, session: &Value, typed: &str) -> Value {
    let question = json!({"ask": "ctx", "session": session, "typed": typed, "columns": 70});
    ask(machine, &question)
}

fn text(report: &Value) -> &str {
    report["text"].as_str().unwrap()
}

/// A small turn, and then a large one. It also gives the id of the first one's reply.
fn two_turns(machine: &Machine) -> (Session, Value) {
    let mut session = machine.session("2.1.358", "claude-sonnet-4-6");
    session.say("Keep the API as it is.").reply("I will.");
    let first = json!(session.leaf);
    session.say("Read the log.");
    session.bash("cat build.log", &lines(9000)).reply("Done.");
    session.save();
    (session, first)
}

#[test]
fn the_figures_follow_a_rewind_a_model_and_a_clear_that_are_not_logged() {
    let machine = with_plugin(json!({}));
    let (session, first) = two_turns(&machine);
    let whole = bar(&machine, &running(&session.id, json!({})));
    assert_eq!(whole["tokens"], machine.window(&[]).tokens());

    let rewound = running(&session.id, json!({ "last_row": first }));
    assert_eq!(bar(&machine, &rewound)["parts"][2]["tokens"], 0);
    assert!(!text(&ctx(&machine, &rewound, "timeline")).contains("Read the log"));

    let opus = json!({"model": "claude-opus-4-7[1m]", "window": 1_000_000});
    let switched = bar(&machine, &running(&session.id, opus));
    assert_eq!(switched["window"], 400_000);
    assert!(switched["cachedUntil"].is_null() && whole["cachedUntil"].is_number());

    for empty in [
        running("cleared", json!({})),
        running(&session.id, json!({"last_row": ""})),
    ] {
        let report = ctx(&machine, &empty, "compact");
        assert!(text(&ctx(&machine, &empty, "")).contains("A new session, sonnet-4-6"));
        assert_eq!(report["offers"], json!([]));
    }
}

#[test]
fn only_a_large_window_has_a_price_for_its_cold_cache() {
    let machine = with_plugin(json!({}));
    let (session, first) = two_turns(&machine);
    let note = |changes| bar(&machine, &running(&session.id, changes))["coldNote"].to_string();
    assert!(note(json!({})).contains("less after /compact --instant"));
    assert!(note(json!({"version": "2.1.300"})).ends_with("at list prices.\""));
    assert_eq!(note(json!({ "last_row": first })), "null");
}

#[test]
fn a_preview_takes_flags_after_its_focus_and_offers_the_deed() {
    let machine = with_plugin(json!({}));
    let session = running(&two_turns(&machine).0.id, json!({}));
    let report = ctx(&machine, &session, "compact the user's log --instant");
    assert!(text(&report).ends_with("/compact --instant the user's log"));
    let offers = report["offers"].as_array().unwrap().iter();
    assert_eq!(
        offers.map(|offer| &offer["args"]).collect::<Vec<_>>(),
        [
            "the user's log. Keep what matters in build.log.",
            "--instant the user's log"
        ]
    );
    for what_if in ["compact --from 2", "compact --fresh", "context"] {
        assert_eq!(ctx(&machine, &session, what_if)["offers"], json!([]));
    }
}

#[test]
fn reports_and_help_fit_and_speak_of_ctx() {
    let machine = with_plugin(json!({}));
    let session = running(&two_turns(&machine).0.id, json!({}));
    for typed in [
        "",
        "context",
        "plan",
        "why API",
        "why --help",
        "bogus",
        "context -w",
    ] {
        let report = ctx(&machine, &session, typed);
        let fits = |line: &str| line.chars().count() <= 70;
        assert!(text(&report).lines().all(fits), "{}", text(&report));
        assert!(!text(&report).is_empty() && !text(&report).contains("`ctxplan"));
    }
    insta::assert_snapshot!(text(&ctx(&machine, &session, "--help")));
}

#[test]
fn a_report_costs_no_tokens() {
    let machine = with_plugin(json!({}));
    let (mut session, _) = two_turns(&machine);
    let before = machine.window(&[]).tokens();
    let output = json!({"type": "system", "subtype": "local_command", "content": lines(50), "isDisplayOnly": true});
    session.add(output).save();
    assert_eq!(machine.window(&[]).tokens(), before);

    // An older client would send the text.
    let old = running(&session.id, json!({"version": "2.1.325"}));
    let report = ctx(&machine, &old, "context");
    assert!(report["text"].is_null() && report["styled"].to_string().contains("200,000"));
}
