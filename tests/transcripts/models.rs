//! Advisors, relays, gateways and a change of model.

use serde_json::{Value, json};

use crate::support::{Machine, lines};
use crate::{NEWEST, OPUS};

const SONNET: &str = "claude-sonnet-4-6";

#[test]
fn the_passes_of_an_advisor_call_do_not_add_up() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NEWEST, SONNET);
    session
        .say("Hello.")
        .reply("Hello.")
        .say("Get advice.")
        .reply("I have it.");
    let pass = |kind, input| json!({"type": kind, "input_tokens": input, "output_tokens": 5});
    let passes = [
        pass("message", 110_000),
        pass("advisor_message", 111_000),
        pass("message", 110_700),
    ];
    session.last()["message"]["usage"] =
        json!({"input_tokens": 220_700, "output_tokens": 10, "iterations": passes});
    session.save();
    let window = machine.window(&[]);
    assert_eq!(
        (window.tokens(), &window.0["limit"]),
        (110_705, &json!(200_000))
    );
    assert!(window.items().any(|item| item["name"] == "advisor"));
}

#[test]
fn slash_model_counts_before_the_new_model_answers() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NEWEST, OPUS);
    let blocks =
        json!([{"type": "thinking", "thinking": "%thought"}, {"type": "text", "text": "%reply"}]);
    session.say("Think.").respond(blocks, 900).save();
    let before = machine.window(&[]);
    session.say("<command-name>/model</command-name>");
    session
        .say("<local-command-stdout>Set model to `Sonnet 4.6`</local-command-stdout>")
        .save();
    let after = machine.window(&[]);
    assert_eq!([&before.0["limit"], &after.0["limit"]], [400_000, 200_000]);
    assert_eq!(after.marks(), ["reply"]);
    // The older tokenizer needs fewer tokens for the same system prompt.
    assert!(after.tokens() * 10 < before.tokens() * 8);
}

#[test]
fn a_gateway_or_provider_id_has_the_window_of_the_model_in_it() {
    let rows = [
        ("anthropic/claude-sonnet-4.6", 200_000),
        ("team-claude-opus-4-5-fast", 200_000),
        ("claude-sonnet-4-0", 200_000),
        ("claude-mythos-5", 400_000),
        (
            "arn:aws:bedrock:eu-west-1:000000000000:application-inference-profile/x",
            1_000_000,
        ),
    ];
    for (id, limit) in rows {
        let machine = Machine::with(&[]);
        machine
            .session(NEWEST, id)
            .say("Hello.")
            .reply("Hello.")
            .save();
        assert_eq!(machine.window(&[]).0["limit"], limit, "{id}");
    }
}

#[test]
fn a_heavy_start_raises_the_window_and_later_growth_does_not() {
    for (first, limit) in [(200_000, 432_000), (20_000, 400_000)] {
        let machine = Machine::with(&[]);
        let mut session = machine.session(NEWEST, OPUS);
        session.say("Hello.").tokens = first;
        session.reply("Hello.").say("More.").tokens = 300_000;
        session.reply("Done.").save();
        assert_eq!(machine.window(&[]).0["limit"], limit);
    }
}

#[test]
fn a_relay_may_repeat_one_id_or_zero_the_usage() {
    let changes: [fn(&mut Value); 2] = [
        |message| message["id"] = json!("same"),
        |message| message["usage"] = json!({"input_tokens": 0, "output_tokens": 0}),
    ];
    for change in changes {
        let machine = Machine::with(&[]);
        let mut session = machine.session(NEWEST, OPUS);
        session.say("Hello.").reply("Hello.");
        for _ in 0..3 {
            change(&mut session.say(&lines(300)).reply("Read.").last()["message"]);
        }
        session.save();
        assert!((machine.window(&[]).tokens() - session.tokens).abs() < session.tokens / 30);
    }
}

#[test]
fn thinking_tokens_are_taken_as_the_api_gives_them() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NEWEST, OPUS);
    let blocks = json!([{"type": "thinking", "thinking": ""}, {"type": "text", "text": lines(10)}]);
    session.say("Think.").respond(blocks, 1000);
    session.last()["message"]["usage"]["output_tokens_details"] = json!({"thinking_tokens": 777});
    session.save();
    assert_eq!(machine.window(&[]).category("thinking"), 777);
}

#[test]
fn a_session_that_went_on_past_the_threshold_has_the_larger_window() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NEWEST, SONNET);
    session.say("Hello.").reply("Hello.").say("Read.").tokens = 185_000;
    session.reply("Done.").save();
    assert_eq!(machine.window(&[]).0["limit"], 200_000);
    session.say("More.").reply("Done.").save();
    assert_eq!(machine.window(&[]).0["limit"], 1_000_000);
}
