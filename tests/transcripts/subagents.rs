//! A subagent is a window of its own.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Machine, lines};
use crate::{NEWEST, OPUS};

/// A session that ran Explore in the background, and the path of that agent's transcript.
fn surveyed() -> (Machine, PathBuf) {
    let machine = Machine::with(&[("CLAUDE.md", "%root"), ("big.ts", &lines(1000))]);
    let mut main = machine.session(NEWEST, OPUS);
    let input =
        json!({"subagent_type": "Explore", "description": "map the code", "prompt": "Look."});
    let launched = json!({"status": "async_launched", "agentId": "abc12345678"});
    main.say("%main")
        .call("Agent", input, "Launched.", launched)
        .reply("Waiting.");
    main.say(&format!("<task-notification>\n<task-id>abc12345678</task-id>\n<result>%answer {}</result>\n</task-notification>", lines(100)));
    main.last()["origin"] = json!({"kind": "task-notification"});
    let dir = main
        .reply("Thanks.")
        .save()
        .with_extension("")
        .join("subagents");

    let mut agent = machine.session(NEWEST, OPUS);
    agent.say("%task").tokens = 7000;
    agent.read("big.ts").reply("Found it.");
    for record in &mut agent.records {
        record["isSidechain"] = json!(true);
        record["agentId"] = json!("abc12345678");
    }
    let path = dir.join("agent-abc12345678.jsonl");
    fs::create_dir_all(dir).unwrap();
    fs::write(&path, agent.text()).unwrap();
    fs::write(
        path.with_extension("meta.json"),
        r#"{"agentType": "Explore"}"#,
    )
    .unwrap();
    (machine, path)
}

#[test]
fn context_lists_each_with_its_sizes_its_answer_and_its_cost() {
    let (machine, _) = surveyed();
    let agents = machine.json(&["context"])["agents"].take();
    let [agent] = agents.as_array().unwrap().as_slice() else {
        panic!("{agents}")
    };
    assert_eq!(
        [&agent["type"], &agent["description"]],
        ["Explore", "map the code"]
    );
    assert_eq!(agent["first"], 7000);
    let figure = |key: &str| agent[key].as_f64().unwrap();
    assert!(figure("peak") > 25_000.0 && (1500.0..2500.0).contains(&figure("returned")));
    // Both requests were uncached input, at $4 for a million tokens.
    assert!((figure("cost_usd") - (7000.0 + figure("peak")) * 4e-6).abs() < 0.005);
    assert!(
        machine
            .print(&["context"])
            .contains("abc12345 Explore: map the code")
    );
}

#[test]
fn its_answer_is_counted_under_its_name() {
    let (machine, _) = surveyed();
    assert_eq!(
        machine.window(&[]).item("%answer")["label"],
        "agent Explore: map the code"
    );
}

#[test]
fn its_id_its_type_and_its_file_all_open_it() {
    let (machine, path) = surveyed();
    for flags in [
        ["--agent", "abc1"],
        ["--agent", "explore"],
        ["--session", path.to_str().unwrap()],
    ] {
        let (window, next) = machine.forecast(&flags);
        assert_eq!(
            (window.marks(), next.marks()),
            (vec!["task"], vec![]),
            "{flags:?}"
        );
        assert_eq!(next.references(), ["big.ts"]);
    }
}

#[test]
fn an_unknown_one_is_an_error_that_names_the_types() {
    let output = surveyed().0.run(&["context", "--agent", "nobody"]);
    assert_eq!(output.status, 2);
    assert!(
        output.stderr.contains("Explore, Plan, general-purpose"),
        "{}",
        output.stderr
    );
}
