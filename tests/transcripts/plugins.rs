//! Compactions that a plugin made, with no summary and with copies of the rows that it kept.

use serde_json::json;

use crate::support::{Machine, Session};

/// Two turns, all of which a plugin then keeps.
fn folded(machine: &Machine, version: &str) -> Session {
    let mut session = machine.session(version, "claude-opus-5");
    session
        .say("First %one.")
        .bash("make", "%built")
        .reply("Built.");
    session.say("Second %two.").reply("Done.");
    session.compact_by_plugin(None, Some("First"));
    session
}

fn prompts(machine: &Machine) -> Vec<String> {
    let timeline = machine.json(&["timeline"]);
    let prompts = timeline["prompts"].as_array().unwrap().iter();
    prompts
        .map(|it| format!("{} {}", it["prompt"], it["text"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_copied_row_is_sent_once_and_is_no_new_prompt() {
    for version in ["2.1.296", "2.1.358"] {
        let machine = Machine::with(&[]);
        folded(&machine, version)
            .say("Third.")
            .reply("Done.")
            .save();
        let window = machine.window(&[]);
        assert_eq!(window.marks(), ["built", "one", "two"], "{version}");
        assert_eq!(window.item("%two")["prompt"], 2);
        assert_eq!(
            prompts(&machine),
            ["1 First %one.", "2 Second %two.", "3 Third."]
        );
    }
}

#[test]
fn a_rewind_among_the_copies_undoes_their_originals() {
    let machine = Machine::with(&[]);
    let mut session = folded(&machine, "2.1.358");
    let second = session.records.len() - 2;
    session.leaf = session.records[second]["parentUuid"].clone();
    session.say("Instead.").reply("Done.").save();
    assert_eq!(machine.window(&[]).marks(), ["built", "one"]);
    assert_eq!(prompts(&machine), ["1 First %one.", "2 Instead."]);
}

#[test]
fn a_rewind_to_an_original_undoes_the_compaction() {
    let machine = Machine::with(&[]);
    folded(&machine, "2.1.358")
        .rewind("Second")
        .say("Instead.")
        .reply("Done.")
        .save();
    assert_eq!(machine.window(&[]).marks(), ["built", "one"]);
    assert_eq!(machine.json(&["timeline"])["compactions"], json!([]));
}

#[test]
fn it_says_nothing_of_what_the_client_does() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session
        .say("Ship.")
        .skill("ship", "%skill")
        .reply("Shipped.");
    session.call(
        "Bash",
        json!({"command": "serve %task"}),
        "Started.",
        json!({"backgroundTaskId": "b1"}),
    );
    session
        .reply("Serving.")
        .compact_by_plugin(Some("A plugin's note."), None);
    session
        .say("More.")
        .reply("One.")
        .say("Again.")
        .reply("%last")
        .save();

    assert_eq!(prompts(&machine), ["1 Ship.", "2 More.", "3 Again."]);
    assert_eq!(machine.json(&["context"])["notes"], json!([]));
    assert_eq!(machine.json(&["verify"])["compactions"], json!([]));
    // The client still knows the skill and the task, and restores them at its own next compaction.
    assert_eq!(machine.forecast(&[]).1.marks(), ["last", "skill", "task"]);
}
