use serde_json::json;

use crate::support::{Machine, lines};

#[test]
fn growth_without_a_record_is_unattributed_and_stretches_nothing() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.45", "claude-opus-4-6");
    session.say("Go.").reply("Done.").say("%prompt").tokens += 5000;
    session.reply("Done.").save();
    let window = machine.window(&[]);
    assert!((window.category("unattributed") - 5000).abs() < 10);
    assert!(window.item("%prompt")["tokens"].as_i64() < Some(10));
}

#[test]
fn a_total_that_falls_is_believed() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.45", "claude-opus-4-6");
    session
        .say("Go.")
        .bash("make", &lines(500))
        .reply("Done.")
        .say("More.")
        .tokens -= 4000;
    session.reply("Done.").save();
    let window = machine.window(&[]);
    assert_eq!(window.tokens(), session.tokens);
    assert!((window.category("unattributed") + 4000).abs() < 10);
}

#[test]
fn what_follows_the_last_request_is_estimated() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session.say("Go.").bash("make", &lines(500)).save();
    let window = machine.window(&[]);
    assert_eq!(window.item("Line 500")["basis"], "estimated");
    assert!((window.tokens() - session.tokens).abs() < session.tokens / 30);
}

#[test]
fn hidden_thinking_is_the_output_less_the_other_blocks() {
    let blocks = json!([{"type": "thinking", "thinking": "", "signature": lines(99)}, {"type": "text", "text": "Yes."}]);
    for (model, after_a_prompt) in [("claude-opus-5", 2990..3000), ("claude-sonnet-4-5", 0..1)] {
        let machine = Machine::with(&[]);
        let mut session = machine.session("2.1.358", model);
        session.say("Think.").respond(blocks.clone(), 3000).save();
        assert!((2990..3000).contains(&machine.window(&[]).category("thinking")));
        session.say("Again.").save();
        assert!(
            after_a_prompt.contains(&machine.window(&[]).category("thinking")),
            "{model}"
        );
    }
}

#[test]
fn a_model_is_sent_only_its_own_thinking() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session
        .say("One.")
        .respond(json!([{"type": "thinking", "thinking": "%first"}]), 5);
    "claude-sonnet-5".clone_into(&mut session.model);
    session
        .say("Two.")
        .respond(json!([{"type": "thinking", "thinking": "%second"}]), 5)
        .save();
    assert_eq!(machine.window(&[]).marks(), ["second"]);
}

#[test]
fn a_stub_of_output_tokens_gives_way_to_the_estimate() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.12", "claude-opus-4-5");
    session
        .say("Write.")
        .respond(json!([{"type": "text", "text": lines(100)}]), 1)
        .last()["message"]["stop_reason"]
        .take();
    session.save();
    assert!(machine.window(&[]).item("Line 100")["tokens"].as_i64() > Some(1000));
}

#[test]
fn an_emptied_result_leaves_the_window() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.12", "claude-opus-4-5");
    let before = session.say("Go.").tokens;
    session
        .bash("make", &format!("%log {}", lines(500)))
        .reply("Done.");
    let metadata = json!({"compactedToolIds": ["call_1"]});
    session.add(json!({"type": "system", "subtype": "microcompact_boundary", "microcompactMetadata": metadata}));
    session.tokens = before + 70;
    session.say("More.").reply("Done.").save();
    let window = machine.window(&[]);
    assert_eq!(
        (window.marks().len(), window.category("unattributed")),
        (0, 0)
    );
}

#[test]
fn just_after_a_compaction_the_kept_usage_no_longer_counts() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.240", "claude-opus-5");
    session
        .say("Go.")
        .bash("make", &lines(5000))
        .reply("Done.")
        .compact(&lines(50))
        .save();
    assert!((machine.window(&[]).tokens() - session.tokens).abs() < 100);
}

#[test]
fn history_before_the_file_is_unattributed_and_gets_summarized() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.240", "claude-opus-5");
    session.leaf = json!("in-another-file");
    session.tokens = 90_000;
    session.say("Go on.").reply("Done.").save();
    let (window, next) = machine.forecast(&[]);
    assert!(window.category("unattributed") > 55_000 && next.tokens() < 45_000);
}

#[test]
fn usage_shows_the_tokenizer_where_the_name_misleads() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.109", "claude-opus-4-7");
    "claude-opus-4-6".clone_into(&mut session.model);
    session.say("Go.");
    for _ in 0..4 {
        session.bash(
            "make",
            &"Configuration documentation requirements, as usual.\n".repeat(100),
        );
    }
    session.reply("Done.").save();
    assert_eq!(machine.window(&[]).category("unattributed"), 0);
    assert!(
        machine
            .print(&["context"])
            .contains("fit the claude-4.7 tokenizer")
    );
}

#[test]
fn a_fall_by_the_size_of_the_thinking_is_that_thinking_cleared() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.109", "claude-opus-4-6");
    session
        .say("Think.")
        .respond(json!([{"type": "thinking", "thinking": ""}]), 9000)
        .say("And?")
        .reply("Done.");
    session.say("I am back.").tokens -= 9000;
    session.reply("Welcome.").save();
    let window = machine.window(&[]);
    assert_eq!(
        (window.category("thinking"), window.category("unattributed")),
        (0, 0)
    );
}
