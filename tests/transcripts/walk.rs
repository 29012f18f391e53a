use serde_json::{Value, json};

use crate::support::{Machine, Session};

fn marks(version: &str, play: impl FnOnce(&mut Session)) -> Vec<String> {
    let machine = Machine::with(&[]);
    let mut session = machine.session(version, "claude-opus-5");
    play(&mut session);
    session.save();
    machine
        .window(&[])
        .marks()
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_rewind_leaves_a_dead_branch() {
    let marks = marks("2.1.358", |session| {
        let fork = session.say("%one").reply("%two").leaf.clone();
        session.say("%dead").bash("ls", "%dead").reply("%dead").leaf = fork;
        session.say("%three").reply("%four");
    });
    assert_eq!(marks, ["four", "one", "three", "two"]);
}

#[test]
fn parallel_calls_lie_beside_the_chain() {
    let call = |id: &str| json!([{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": format!("%{id}")}}]);
    let result = |id: &str| json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id, "content": format!("%{id}")}]}});
    let marks = marks("2.1.240", |session| {
        let first = session.say("Go.").respond(call("a"), 50).last().clone();
        session.respond(call("b"), 50).last()["message"]["id"] = first["message"]["id"].clone();
        session.add(result("b")).leaf = first["uuid"].clone();
        session.add(result("a")).reply("Done.");
    });
    assert_eq!(marks, ["a", "a", "b", "b"]);
}

#[test]
fn a_subagents_records_stay_out() {
    let marks = marks("1.0.98", |session| {
        let leaf = session.say("%task").leaf.clone();
        session.say("%inner").last()["isSidechain"] = json!(true);
        session.leaf = leaf;
        session.reply("%answer").reply("%inner").last()["isSidechain"] = json!(true);
    });
    assert_eq!(marks, ["answer", "task"]);
}

#[test]
fn a_missing_parent_or_a_cycle_goes_on_with_the_line_before() {
    for parent in ["nowhere", "record-2", "record-3"] {
        let marks = marks("2.1.358", |session| {
            session.say("%a").reply("%b").say("%c").last()["parentUuid"] = json!(parent);
            session.reply("%d");
        });
        assert_eq!(marks, ["a", "b", "c", "d"], "{parent}");
    }
}

#[test]
fn a_chain_that_passes_the_boundary_through_a_kept_record_still_ends_there() {
    let marks = marks("2.1.296", |session| {
        let kept = session
            .say("%old")
            .reply("%old")
            .say("%old")
            .reply("%kept")
            .leaf
            .clone();
        session.compact("%summary").leaf = kept;
        session.say("%new").reply("Done.");
    });
    assert_eq!(marks, ["kept", "new", "summary"]);
}

#[test]
fn a_kept_segment_runs_from_its_head_to_its_tail() {
    let marks = marks("2.1.219", |session| {
        session
            .say("%old")
            .reply("%head")
            .say("%tail")
            .compact("%summary");
        let segment =
            json!({"headUuid": "record-1", "tailUuid": "record-2", "anchorUuid": "record-4"});
        session.records[3]["compactMetadata"] = json!({"preservedSegment": segment});
    });
    assert_eq!(marks, ["head", "summary", "tail"]);
}

#[test]
fn a_record_written_twice_is_sent_once() {
    let marks = marks("2.1.296", |session| {
        let again = session.say("%once").last().clone();
        session.reply("Done.").raw(again).say("More.");
    });
    assert_eq!(marks, ["once"]);
}

#[test]
fn only_some_records_reach_the_model() {
    let synthetic = |text: &str, is_error: bool| -> Value {
        json!({"type": "assistant", "isApiErrorMessage": is_error, "message": {"model": "<synthetic>", "content": text}})
    };
    let marks = marks("2.1.358", |session| {
        session
            .say("Go.")
            .call("Bash", json!({}), "%result", json!({"stdout": "%logged"}));
        session
            .add(json!({"type": "progress", "data": "%progress"}))
            .add(json!({"type": "hologram", "message": 7}));
        session.add(json!({"type": "system", "subtype": "away_summary", "content": "%away"}));
        session.add(json!({"type": "system", "subtype": "local_command", "content": "%command"}));
        session
            .add(synthetic("%synthetic", false))
            .add(synthetic("%error", true));
    });
    assert_eq!(marks, ["command", "result", "synthetic"]);
}
