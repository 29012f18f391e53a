//! `ctxplan recall`

use serde_json::{Value, json};

use crate::support::{Machine, lines};
use crate::{REFUND, start};

fn found(machine: &Machine, arguments: &[&str]) -> Vec<Value> {
    let report = machine.json(&[&["recall"], arguments].concat());
    report["passages"].as_array().unwrap().clone()
}

#[test]
fn a_prompt_is_found_by_its_number_although_a_later_one_has_its_words() {
    let machine = Machine::with(&[]);
    let mut session = start(&machine);
    for words in ["Plan it.", "yes", "Build it.", "yes"] {
        session.say(words).reply("Shall I?");
    }
    session.save();
    assert_eq!(found(&machine, &["prompt 2"])[0]["prompt"], 2);
}

#[test]
fn a_passage_of_any_window_comes_with_its_source() {
    let machine = Machine::with(&[("pay/refund.ts", &format!("{}{REFUND}", lines(12)))]);
    let mut session = start(&machine);
    let log = format!(
        "{}linker gave up on frobnicate_v7\n{}",
        lines(300),
        lines(300)
    );
    session
        .say("Build.")
        .bash("make", &log)
        .read("pay/refund.ts")
        .reply("It failed.");
    session
        .compact("One.")
        .say("Again.")
        .reply("No.")
        .compact("Two.")
        .save();
    let page = machine.print(&["recall", "linker", "errors"]);
    assert!(
        page.contains("[output of `make`; prompt 1, 3 steps ago]\n\tlinker gave up"),
        "{page}"
    );
    let first = &found(&machine, &["refundOrder"])[0];
    assert_eq!(
        (&first["path"], &first["line"]),
        (&json!(machine.path("pay/refund.ts")), &json!(13))
    );
}

#[test]
fn the_pages_give_all_of_a_long_prompt_in_order() {
    let machine = Machine::with(&[]);
    start(&machine)
        .say("First.")
        .reply("Yes.")
        .say(&lines(90))
        .reply("Yes.")
        .save();
    let pages = ["1", "2", "3"].map(|page| found(&machine, &["prompt 2", "--page", page]));
    let text: String = pages
        .concat()
        .iter()
        .map(|it| it["text"].as_str().unwrap())
        .collect();
    assert!(text.starts_with(lines(90).trim_end()), "{text}");
    assert!(
        machine
            .print(&["recall", "prompt 2"])
            .ends_with("Page 1 of 3. Ask for page 2 to see more.\n")
    );
    assert!(
        machine
            .print(&["recall", "prompt 2", "--page", "9"])
            .contains("page 3 is the last")
    );
}

#[test]
fn the_exact_words_come_first_and_a_text_that_came_twice_comes_once() {
    let machine = Machine::with(&[]);
    let mut session = start(&machine);
    session
        .say("Go.")
        .bash("a", "if it is")
        .bash("b", "cache miss miss cache, and a miss")
        .bash("c", "one miss of the cache");
    session
        .bash("d", "one miss of the cache")
        .bash("e", "缓存没有命中")
        .save();
    let sources = |query| {
        Vec::from_iter(
            found(&machine, &[query])
                .iter()
                .map(|it| it["source"].clone()),
        )
    };
    assert_eq!(
        sources("miss of the cache"),
        ["output of `d`", "output of `b`"]
    );
    assert_eq!(sources("it is"), ["output of `a`"]);
    assert_eq!(sources("命中缓存"), ["output of `e`"]);
}

#[test]
fn a_subagents_report_is_found_wherever_it_was_logged() {
    let machine = Machine::with(&[]);
    let mut session = start(&machine);
    let launched = |id: &str| json!({"status": "async_launched", "agentId": id});
    session
        .say("Survey it.")
        .call("Agent", json!({"description": "Inline"}), "The walrus is inline.", json!({}))
        .call("Agent", json!({"description": "Notified"}), "Launched.", launched("a1"))
        .call("Agent", json!({"description": "Silent"}), "Launched.", launched("a2"))
        .say("<task-notification><task-id>a1</task-id><summary>Agent \"Notified\" finished</summary><result>A walrus again.</result></task-notification>");
    let mut own = start(&machine);
    own.say("Look.").reply("The last walrus.");
    for record in &mut own.records {
        (record["isSidechain"], record["agentId"]) = (json!(true), json!("a2"));
    }
    let path = session
        .save()
        .with_extension("")
        .join("subagents/agent-a2.jsonl");
    machine.write(path.to_str().unwrap(), own.text());
    let mut sources = Vec::from_iter(
        found(&machine, &["walrus"])
            .iter()
            .map(|it| it["source"].to_string()),
    );
    sources.sort();
    assert_eq!(
        sources,
        ["Inline", "Notified", "Silent"].map(|task| format!("\"report of the subagent `{task}`\""))
    );
}

#[test]
fn what_was_rewound_and_its_own_answers_are_not_found() {
    let machine = Machine::with(&[]);
    let mut session = start(&machine);
    session
        .say("Begin.")
        .reply("Begun.")
        .say("Try the walrus.")
        .reply("Tried.")
        .rewind("Try the");
    session
        .say("Go on.")
        .call(
            "mcp__ctxplan__recall",
            json!({"query": "walrus"}),
            "No walrus.",
            json!({}),
        )
        .save();
    assert!(
        machine
            .print(&["recall", "walrus"])
            .starts_with("Nothing in the session matches.")
    );
}

#[test]
fn a_secret_is_shown_only_with_text() {
    let machine = Machine::with(&[]);
    start(&machine)
        .say("Log in with password=Tr0ub4dor3")
        .reply("Done.")
        .save();
    let shows = |flags: &[&str]| {
        machine
            .print(&[&["recall", "password"], flags].concat())
            .contains("Tr0ub4dor3")
    };
    assert_eq!(
        [shows(&[]), shows(&["--json"]), shows(&["--text"])],
        [false, false, true]
    );
}

#[test]
fn no_session_or_no_query_is_an_error() {
    let machine = Machine::with(&[]);
    for (arguments, message) in [
        (["recall", "walrus"], "no session"),
        (["recall", " "], "empty"),
    ] {
        let output = machine.run(&arguments);
        assert!(
            output.status == 2 && output.stderr.contains(message),
            "{}",
            output.stderr
        );
    }
}
