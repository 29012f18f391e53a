//! Each response counts once, and each token has one owner.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Machine, lines};
use crate::{CLIENT, assert_near, audit, cached, grown, list};

fn owner<'r>(report: &'r Value, name: &str) -> &'r Value {
    list(report, "owners")
        .iter()
        .find(|owner| owner["name"].as_str().unwrap().ends_with(name))
        .unwrap()
}

#[test]
fn a_file_is_written_once_and_then_read_for_as_long_as_it_stays() {
    let machine = Machine::with(&[("big.ts", &lines(1000))]);
    let mut session = cached(&machine, 1);
    session.say("Look.").read("big.ts").reply("Seen.");
    for _ in 0..9 {
        session.say("Go on.").reply("Done.");
    }
    session.save();
    let size = machine.window(&[]).category("files") as f64;
    session.compact("Summary.").cached = Some(0);
    session.say("Go on.").reply("Done.").save();

    let report = audit(&machine, &[]);
    assert_near(&owner(&report, "big.ts")["carried"], 10.0 * size, 0.001);
    assert_near(
        &owner(&report, "big.ts")["cost_usd"],
        size * (10.0 + 9.0 * 0.5) / 1e6,
        0.001,
    );
}

#[test]
fn thinking_costs_its_output_and_stops_costing_once_it_is_left_out() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, "claude-sonnet-4-0");
    session.cached = Some(0);
    let blocks = json!([{"type": "thinking", "thinking": ""}, {"type": "text", "text": "Yes."}]);
    session.say("Think.").respond(blocks, 10_000).tokens -= 9995;
    session.say("Go on.").reply("Done.").save();
    let report = audit(&machine, &[]);
    assert_eq!(owner(&report, "thinking")["carried"], 0);
    assert_near(&owner(&report, "thinking")["cost_usd"], 0.15, 0.01);
}

#[test]
fn a_fork_and_a_copy_count_once() {
    let machine = Machine::with(&[]);
    let mut session = grown(&machine, 1, 3);
    let path = session.save();
    let alone = audit(&machine, &[]);
    fs::copy(&path, path.with_file_name("copy.jsonl")).unwrap();
    assert_eq!(audit(&machine, &[])["cost_usd"], alone["cost_usd"]);
    session.id = "fork".to_owned();
    session.say("Another way.").reply("Done.").save();
    let report = audit(&machine, &[]);
    assert_eq!(
        (&report["requests"], &report["sessions"]),
        (&json!(5), &json!(2))
    );
}

#[test]
fn a_rewound_turn_was_paid_for_and_has_its_owners() {
    let machine = Machine::with(&[("dead.ts", &lines(500))]);
    let mut session = grown(&machine, 1, 1);
    let (tokens, held) = (session.tokens, session.cached);
    session
        .say("Try this.")
        .read("dead.ts")
        .reply("Tried.")
        .rewind("Try this.");
    (session.tokens, session.cached) = (tokens, held);
    session.say("Try that.").reply("Tried.").save();
    let report = audit(&machine, &[]);
    assert_eq!(report["requests"], 5);
    assert!(owner(&report, "dead.ts")["carried"].as_i64() > Some(8000));
}

#[test]
fn a_subagent_counts_wherever_its_client_logged_it() {
    let machine = Machine::with(&[]);
    let main = grown(&machine, 1, 1);
    let path = main.save();
    let agent = |number| {
        let mut agent = grown(&machine, number, 2);
        for record in &mut agent.records {
            record["isSidechain"] = json!(true);
            record["uuid"] = json!(format!("{}{number}", record["uuid"].as_str().unwrap()));
            record["parentUuid"] = json!(
                record["parentUuid"]
                    .as_str()
                    .map(|parent| format!("{parent}{number}"))
            );
        }
        agent.text()
    };
    let below = path.with_extension("").join("subagents/agent-a.jsonl");
    fs::create_dir_all(below.parent().unwrap()).unwrap();
    fs::write(&below, agent(200)).unwrap();
    fs::write(
        below.with_extension("meta.json"),
        r#"{"agentType": "Explore"}"#,
    )
    .unwrap();
    fs::write(path.with_file_name("agent-b.jsonl"), agent(300)).unwrap();
    fs::write(&path, main.text() + &agent(400) + &agent(500)).unwrap();

    let report = audit(&machine, &[]);
    assert_eq!(
        (&report["requests"], &report["sessions"]),
        (&json!(14), &json!(1))
    );
    assert_eq!(owner(&report, "Explore")["category"], "subagents");
    assert_near(
        &owner(&report, "of unknown type")["carried"],
        3.0 * owner(&report, "Explore")["carried"].as_f64().unwrap(),
        0.001,
    );
}

#[test]
fn the_period_cuts_through_a_session_and_all_takes_every_project() {
    let machine = Machine::with(&[]);
    let mut session = cached(&machine, 1);
    session.clock = -40 * 86_400;
    session.say("Long ago.").reply("Done.").clock = 0;
    session.say("Today.").reply("Done.").save();
    let machine = machine.cd("~/other");
    grown(&machine, 2, 2).save();
    let machine = machine.cd("~/app");
    let requests = |flags: &[&str]| audit(&machine, flags)["requests"].as_i64().unwrap();
    assert_eq!(
        [
            &[][..],
            &["--since", "6w"],
            &["--since", "2026-01-01"],
            &["--all"]
        ]
        .map(requests),
        [1, 2, 2, 4]
    );
    assert_eq!(list(&audit(&machine, &["--all"]), "projects").len(), 2);
    assert_eq!(machine.run(&["audit", "--since", "soon"]).status, 2);
}

#[test]
fn a_damaged_file_gives_a_warning_and_the_rest_is_counted() {
    let machine = Machine::with(&[]);
    let session = grown(&machine, 1, 1);
    let path = session.save();
    fs::write(&path, session.text() + "{\"type\": \"assis\n").unwrap();
    fs::write(path.with_file_name("binary.jsonl"), [0, 159, 146]).unwrap();
    let output = machine.run(&["audit"]);
    assert_eq!(
        (output.status, output.stderr.lines().count()),
        (0, 2),
        "{}",
        output.stderr
    );
    assert_eq!(audit(&machine, &[])["requests"], 2);
}

#[test]
fn a_model_with_no_price_adds_tokens_and_no_dollars() {
    let machine = Machine::with(&[]);
    machine
        .session(CLIENT, "house-model")
        .say("Hello.")
        .reply("Hello.")
        .save();
    let report = audit(&machine, &[]);
    assert_eq!(
        (&report["requests"], &report["cost_usd"]),
        (&json!(1), &json!(0.0))
    );
    assert!(
        machine
            .print(&["audit"])
            .contains("No price is known for house-model")
    );
}

#[test]
fn a_miss_has_its_cause_and_its_price_here_and_in_the_timeline() {
    let machine = Machine::with(&[]);
    let mut session = cached(&machine, 1);
    session.tokens = 100_000;
    session.say("Hello.").reply("Hello.");
    for (pause, reason) in [
        (7200, "unavailable"),
        (60, "system_changed"),
        (60, "previous_message_not_found"),
    ] {
        session.clock += pause;
        session.cached = Some(20_000);
        session.say("Go on.").reply("Done.").last()["message"]["diagnostics"] =
            json!({"cache_miss_reason": {"type": reason}});
    }
    session.model = "claude-opus-4-8".to_owned();
    session.cached = Some(20_000);
    session.say("Go on.").reply("Done.").save();

    for report in [audit(&machine, &[]), machine.json(&["timeline"])] {
        let misses = list(&report, "cache_misses");
        assert_eq!(
            Vec::from_iter(misses.iter().map(|miss| &miss["cause"])),
            ["idle", "system-changed", "unknown", "model-changed"]
        );
        assert_near(&misses[0]["cost_usd"], 80_000.0 * 9.5 / 1e6, 0.001);
    }
    assert!(
        machine
            .print(&["timeline", "--all"])
            .contains("idle for 2 hours")
    );
}

#[test]
fn a_history_so_large_that_it_is_sampled_has_the_same_owners() {
    let machine = Machine::with(&[("big.ts", &lines(1000))]);
    let mut session = cached(&machine, 1);
    session
        .say("Look.")
        .read("big.ts")
        .bash("git log", &lines(400));
    session.reply("Seen.").save();
    let whole = audit(&machine, &[]);

    session.raw(json!({"type": "progress", "data": "x".repeat(17 << 20)}));
    session.save();
    let sampled = audit(&machine, &[]);
    assert_eq!(sampled["cost_usd"], whole["cost_usd"]);
    for name in ["big.ts", "git log"] {
        let carried = owner(&whole, name)["carried"].as_f64().unwrap();
        assert_near(&owner(&sampled, name)["carried"], carried, 0.02);
    }
}

#[test]
fn a_project_has_the_sessions_of_its_subfolders_and_not_those_of_a_namesake() {
    let mut machine = Machine::with(&[("vendor/lib/.git/HEAD", "")]);
    let folders = ["~/app/web", "~/app-web-old", "~/app/vendor/lib", "~/app"];
    for (number, folder) in folders.into_iter().enumerate() {
        machine = machine.cd(folder);
        grown(&machine, number, 1).save();
    }
    assert_eq!(audit(&machine, &[])["sessions"], 2);
}
