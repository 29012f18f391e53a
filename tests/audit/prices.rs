//! Each request costs what Claude Code charges for it. The dollars here are those that 2.1.358
//! logged in `cost-state` for the same usage.

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines, start};
use crate::{CLIENT, MODEL, assert_near, audit, list};

/// What one `answer` costs on Opus 5.
const REQUEST: f64 = 0.3375;

/// A prompt and its answer, whose usage also has the fields of `more`.
fn answer(session: &mut Session, more: Value) -> &mut Session {
    let mut usage = json!({"input_tokens": 1000, "cache_read_input_tokens": 40_000, "output_tokens": 2000,
        "cache_creation_input_tokens": 30_000, "cache_creation": {"ephemeral_1h_input_tokens": 20_000}});
    let fields = usage.as_object_mut().unwrap();
    fields.extend(more.as_object().unwrap().clone());
    session.say("Hello.").reply("Hello.").last()["message"]["usage"] = usage;
    session
}

/// The client exits, having counted so many requests' worth since `start`.
fn exit(session: &mut Session, requests: f64) -> &mut Session {
    let models = json!({MODEL: {"costUSD": requests * REQUEST}});
    session.raw(
        json!({"type": "cost-state", "startTime": start().as_millisecond(), "modelUsage": models}),
    )
}

fn bill(model: &str, more: Value) -> Value {
    let machine = Machine::with(&[]);
    answer(&mut machine.session(CLIENT, model), more).save();
    audit(&machine, &[])["cost_usd"].clone()
}

#[test]
fn fast_mode_a_region_and_searches_cost_more() {
    let searches = json!({"web_search_requests": 3});
    for (model, more, dollars) in [
        (MODEL, json!({"inference_geo": "eu"}), REQUEST),
        (MODEL, json!({"speed": "fast"}), 0.675),
        ("claude-opus-4-6", json!({"speed": "fast"}), 2.025),
        ("claude-sonnet-5-6", json!({"speed": "fast"}), 0.131),
        ("claude-mythos-5", json!({}), 0.675),
        (MODEL, json!({"inference_geo": "us"}), 0.37125),
        (
            MODEL,
            json!({"inference_geo": "us", "speed": "fast", "server_tool_use": searches}),
            0.7725,
        ),
    ] {
        assert_near(&bill(model, more), dollars, 1e-6);
    }
}

#[test]
fn a_regional_endpoint_of_bedrock_costs_a_tenth_more_than_the_client_says() {
    for (id, times) in [
        ("eu.anthropic.claude-opus-5-v1:0", 1.1),
        ("global.anthropic.claude-opus-5-v1:0", 1.0),
    ] {
        assert_near(&bill(id, json!({})), times * REQUEST, 1e-6);
        let machine = Machine::with(&[]);
        let mut session = machine.session(CLIENT, MODEL);
        session.attach(json!({"type": "model", "identity": {"modelId": id}}), "");
        exit(answer(&mut session, json!({})), 1.0).save();
        assert_near(&audit(&machine, &[])["cost_usd"], times * REQUEST, 1e-6);
    }
}

#[test]
fn an_advisor_has_its_own_price_the_region_and_no_fast_mode() {
    let own = json!({"type": "message", "input_tokens": 35_500, "output_tokens": 1000});
    let advisor = json!({"type": "advisor_message", "model": MODEL, "input_tokens": 50_000, "output_tokens": 4000,
        "cache_read_input_tokens": 7000, "cache_creation_input_tokens": 3000});
    let twice = json!({"iterations": [own, advisor, own, advisor, own]});
    assert_near(&bill("claude-sonnet-4-6", twice), 0.947, 1e-6);
    let dear = json!({"iterations": [own, advisor, own], "speed": "fast", "inference_geo": "us"});
    assert_near(&bill(MODEL, dear), 1.151_975, 1e-6);
}

#[test]
fn what_left_no_usage_counts_once_through_a_resume_and_a_fork() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    exit(answer(&mut session, json!({})), 2.0);
    let parent = exit(answer(&mut session, json!({})), 3.0).save();

    let parent_id = std::mem::replace(&mut session.id, "fork".to_owned());
    session
        .records
        .retain(|record| record["type"] != "cost-state");
    for record in &mut session.records {
        record["sessionId"] = json!("fork");
        record["requestSessionId"] = json!(parent_id);
    }
    session
        .records
        .extend([json!({"type": "mode"}), json!({"type": "mode"})]);
    exit(answer(&mut session, json!({})), 4.5).save();

    let report = audit(&machine, &["--by", "session"]);
    assert_near(&report["cost_usd"], 4.5 * REQUEST, 1e-6);
    assert_near(&report["client_total"]["cost_usd"], 4.5 * REQUEST, 1e-6);
    assert_near(
        &report["client_total"]["without_usage_usd"],
        1.5 * REQUEST,
        1e-6,
    );
    assert_near(&report["groups"][1]["cost_usd"], 1.5 * REQUEST, 1e-6);
    assert!(machine.print(&["audit"]).contains("$0.51 left no"));
    let latest = machine.json(&["sessions", "-n", "1"]);
    assert_eq!(
        latest["sessions"][0]["cost_usd"],
        report["groups"][1]["cost_usd"]
    );

    // The fork's total holds an unknown part of its parent's.
    std::fs::remove_file(parent).unwrap();
    assert_near(&audit(&machine, &[])["cost_usd"], 3.0 * REQUEST, 1e-6);
}

#[test]
fn a_run_that_was_killed_is_not_taken_off_the_bill() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    answer(&mut session, json!({}));
    exit(answer(&mut session, json!({})), 1.0).save();
    assert_near(&audit(&machine, &[])["cost_usd"], 2.0 * REQUEST, 1e-6);
}

#[test]
fn a_stub_is_estimated_unless_the_client_logged_its_total() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    let message = &mut answer(&mut session, json!({"output_tokens": 1})).last()["message"];
    message["stop_reason"] = Value::Null;
    message["content"][0]["text"] = json!(lines(500));
    session.save();
    let report = audit(&machine, &[]);
    assert!(report["usage"]["output"].as_i64() > Some(5000), "{report}");

    exit(&mut session, 1.0).save();
    assert_near(&audit(&machine, &[])["cost_usd"], REQUEST, 1e-6);
}

#[test]
fn progress_records_stand_in_for_a_missing_subagent_and_count_once_beside_its_file() {
    let machine = Machine::with(&[]);
    let mut agent = machine.session(CLIENT, MODEL);
    agent.id = "other".to_owned();
    let response = answer(&mut agent, json!({})).last().clone();
    let mut session = machine.session("2.1.39", MODEL);
    session.say("Look.");
    for _ in 0..2 {
        session.add(
            json!({"type": "progress", "data": {"message": response, "type": "agent_progress"}}),
        );
    }
    let path = session
        .call("Task", json!({}), "Found.", json!({"agentId": "a"}))
        .save();
    let without = audit(&machine, &[]);
    let is_subagent = |owner: &&Value| owner["category"] == "subagents";
    let owner = list(&without, "owners").iter().find(is_subagent).unwrap();
    assert_near(&owner["cost_usd"], REQUEST, 1e-6);
    assert!(
        machine
            .print(&["audit"])
            .contains("1 subagent left no transcript")
    );

    let file = path.with_extension("").join("subagents/agent-a.jsonl");
    machine.write(file.to_str().unwrap(), agent.text());
    let with = audit(&machine, &[]);
    assert_eq!(with["cost_usd"], without["cost_usd"]);
    assert_eq!(with["missing_subagents"], 0);
}

#[test]
fn own_prices_hold_in_every_report() {
    let half = "\u{feff}prices:\r\n  Claude-Opus-5: {input: 2.5, output: 12.5}\r\n";
    let house = "prices: {house-model: {input: 10, output: 50, read: 0}}";
    let machine = Machine::with(&[("house.yaml", house)]);
    answer(&mut machine.session(CLIENT, MODEL), json!({})).save();
    let next_request = || machine.json(&["plan"])["options"][0]["cost_usd"].clone();
    let listed = next_request().as_f64().unwrap();

    machine.write(".ctxplan.yaml", half);
    assert_near(&audit(&machine, &[])["cost_usd"], REQUEST / 2.0, 1e-6);
    assert_near(
        &machine.json(&["sessions"])["sessions"][0]["cost_usd"],
        REQUEST / 2.0,
        1e-6,
    );
    assert_near(&next_request(), listed / 2.0, 0.001);
    assert!(machine.print(&["audit"]).contains("at your prices"));
    assert_eq!(machine.run(&["lint"]).status, 0);

    answer(&mut machine.session(CLIENT, "house-model"), json!({})).save();
    let report = audit(&machine, &["--prices", "house.yaml"]);
    assert_near(&report["cost_usd"], 2.0 * REQUEST - 0.04, 1e-6);
}

#[test]
fn a_bad_price_is_an_error() {
    for price in [
        "{input: -1, output: 1}",
        "{input: 1}",
        "{input: 1, output: 1, reed: 1}",
        "{input: .nan, output: 1}",
    ] {
        let machine = Machine::with(&[(".ctxplan.yaml", &format!("prices: {{opus-5: {price}}}"))]);
        let output = machine.run(&["audit"]);
        assert!(
            output.status == 2 && output.stderr.contains("opus-5"),
            "{price}: {}",
            output.stderr
        );
    }
    assert_eq!(
        Machine::with(&[])
            .run(&["audit", "--prices", "none.yaml"])
            .status,
        2
    );
}

#[test]
fn a_total_that_no_session_can_have_is_passed_over() {
    for requests in [1e300, -5.0] {
        let machine = Machine::with(&[]);
        let mut session = machine.session(CLIENT, MODEL);
        exit(answer(&mut session, json!({})), requests).save();
        assert_near(&audit(&machine, &[])["cost_usd"], REQUEST, 1e-6);
    }
}

#[test]
fn an_odd_field_that_has_no_price_leaves_the_bill_whole() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    answer(&mut session, json!({})).last()["isMeta"] = json!("no");
    session.save();
    assert_near(&machine.json(&["audit"])["cost_usd"], REQUEST, 1e-6);
}

#[test]
fn records_with_one_id_are_one_request_unless_their_inputs_differ() {
    let less_output = json!({"output_tokens": 1});
    let more_input = json!({"input_tokens": 2000});
    for (second, cost) in [(less_output, REQUEST), (more_input, 2.0 * REQUEST + 0.005)] {
        let machine = Machine::with(&[]);
        let mut session = machine.session(CLIENT, MODEL);
        let id = answer(&mut session, json!({})).last()["message"]["id"].clone();
        answer(&mut session, second).last()["message"]["id"] = id;
        // Without the prompt between them.
        session.records.remove(session.records.len() - 2);
        session.save();
        assert_near(&machine.json(&["audit"])["cost_usd"], cost, 1e-6);
    }
}
