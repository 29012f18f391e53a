use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};
use crate::{each, layout_of, login_bug};

/// A session of `prompts` turns of about 16,000 tokens each, which ended just now.
fn grown(machine: &Machine, model: &str, prompts: usize) -> Session {
    let mut session = machine.session("2.1.304", model);
    session.clock = 1700;
    for number in 1..=prompts {
        session
            .say(&format!("Run step {number}."))
            .bash("make", &lines(900))
            .reply("It ran.");
    }
    session.save();
    session
}

fn option<'r>(report: &'r Value, action: &str) -> &'r Value {
    report["options"]
        .as_array()
        .unwrap()
        .iter()
        .find(|option| option["action"] == action)
        .unwrap()
}

pub(crate) fn recommended(report: &Value) -> &str {
    let options = report["options"].as_array().unwrap().iter();
    let chosen: Vec<_> = options
        .filter(|option| option["recommended"] == true)
        .collect();
    assert_eq!(chosen.len(), 1);
    chosen[0]["action"].as_str().unwrap()
}

#[test]
fn layout() {
    let (machine, mut session) = login_bug();
    session.clock = 1700;
    session
        .say("Look at it again.")
        .read("src/auth.ts")
        .reply("It is as it was.")
        .save();
    insta::assert_snapshot!(layout_of(&machine.print(&["plan", "--window", "100k"])));
}

#[test]
fn with_room_to_spare_the_advice_is_to_carry_on() {
    let report = login_bug().0.json(&["plan"]);
    let actions = json!([
        "continue",
        "compact",
        "summarize-part",
        "rewind",
        "clear",
        "switch-model"
    ]);
    assert_eq!(each(&report["options"], "action"), actions);
    assert_eq!(
        (recommended(&report), &report["pause"]),
        ("continue", &Value::Null)
    );
}

#[test]
fn a_nearly_full_window_should_be_compacted() {
    let machine = Machine::with(&[]);
    grown(&machine, "claude-opus-5", 8);
    let report = machine.json(&["plan", "--window", "200k"]);
    assert_eq!(
        (recommended(&report), &report["reason"]),
        ("compact", &json!("nearly-full"))
    );
    assert_eq!(
        option(&report, "compact")["tokens"],
        machine.forecast(&[]).1.tokens()
    );
    let part = option(&report, "summarize-part");
    assert_eq!(
        part["tokens"],
        machine
            .forecast(&["--up-to", &part["up_to"].to_string()])
            .1
            .tokens()
    );
}

#[test]
fn carrying_on_reads_a_warm_cache_and_rewrites_a_cold_one() {
    let machine = Machine::with(&[]);
    let session = grown(&machine, "claude-opus-5", 2);
    let cost = |flags: &[&str]| {
        option(&machine.json(flags), "continue")["cost_usd"]
            .as_f64()
            .unwrap()
    };
    let millions = session.tokens as f64 / 1e6;
    assert!((cost(&["plan"]) - millions * 0.5).abs() < 1e-4);
    assert!((cost(&["plan", "--cache", "cold"]) - millions * 6.25).abs() < 1e-4);
}

#[test]
fn the_cache_lasts_as_long_as_the_session_wrote_it_for() {
    let (machine, mut session) = login_bug();
    assert_eq!(machine.json(&["plan"])["cache"]["warm"], false);
    session.last()["message"]["usage"]["cache_creation_input_tokens"] = json!(9);
    session.last()["message"]["usage"]["cache_creation"] = json!({"ephemeral_1h_input_tokens": 9});
    session.save();
    assert_eq!(machine.json(&["plan"])["cache"]["warm"], true);
    assert_eq!(
        machine.json(&["plan", "--model", "sonnet"])["cache"]["warm"],
        false
    );
}

#[test]
fn an_unknown_model_gets_tokens_and_no_dollars() {
    let machine = Machine::with(&[]);
    grown(&machine, "claude-lyric-9", 2);
    let report = machine.json(&["plan"]);
    assert!(
        report["options"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["cost_usd"].is_null() && it["tokens"].is_i64())
    );
    assert!(!machine.print(&["plan"]).contains('$'));
}

#[test]
fn with_no_session_there_is_nothing_to_shrink() {
    assert_eq!(
        each(&Machine::with(&[]).json(&["plan"])["options"], "action"),
        json!(["continue", "switch-model"])
    );
}

#[test]
fn what_audit_would_advise_on_this_session_is_named() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    let tools: Vec<_> = (0..60)
        .flat_map(|n| {
            [
                format!("mcp__idle__tool_{n}"),
                format!("mcp__used__tool_{n}"),
            ]
        })
        .collect();
    session.say("Look.").attach(
        json!({"type": "deferred_tools_delta", "addedLines": tools}),
        &tools.join("\n"),
    );
    session.call("mcp__used__tool_1", json!({}), "Found.", json!({}));
    let hook = json!({"type": "hook_additional_context", "hookName": "PostToolUse:Read", "content": [lines(100)]});
    for _ in 0..8 {
        session
            .bash("npm test", &lines(250))
            .attach(hook.clone(), &lines(100));
    }
    session.reply("Found.").save();
    let avoidable = &machine.json(&["plan"])["avoidable"];
    assert_eq!(each(avoidable, "kind"), json!(["hook", "unused-server"]));
    let advice = &machine.json(&["audit"])["advice"];
    for (own, audits) in [
        ("message", "message"),
        ("remedy", "command"),
        ("saves_usd", "saves_usd"),
    ] {
        assert_eq!(each(avoidable, own), each(advice, audits));
    }
    assert_eq!(avoidable[1]["remedy"], "/mcp disable idle");
}

#[test]
fn a_threshold_too_low_to_compact_under_is_a_loop() {
    let machine = Machine::with(&[]).set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "2");
    grown(&machine, "claude-opus-5", 2);
    let report = machine.json(&["plan"]);
    assert_eq!(report["avoidable"][0]["kind"], "compaction-loop");
    assert_ne!(recommended(&report), "compact");
}

#[test]
fn no_move_makes_the_window_larger() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5-6");
    session
        .say("Hello.")
        .reply("Hello.")
        .say("Go on.")
        .reply("Done.")
        .save();
    let sizes = each(&machine.json(&["plan"])["options"], "tokens");
    let now = sizes[0].as_i64();
    assert!(
        sizes
            .as_array()
            .unwrap()
            .iter()
            .all(|size| size.as_i64() <= now),
        "{sizes}"
    );
}

#[test]
fn half_of_a_file_that_returns_as_a_path_is_expected_back() {
    let machine = Machine::with(&[("big.ts", &lines(1000))]);
    let mut session = machine.session("2.1.358", "claude-opus-5-6");
    session
        .say("Look.")
        .read("big.ts")
        .reply("Seen.")
        .say("Go on.")
        .reply("Done.")
        .save();
    let read = machine.window(&[]).category("files");
    let rebound = machine.json(&["compact"])["next"]["rebound"]
        .as_i64()
        .unwrap();
    assert_eq!((rebound as f64 / read as f64 * 100.0).round(), 49.0);
}

#[test]
fn a_file_that_makes_every_compaction_overflow_is_named() {
    let machine = Machine::with(&[(".claude/rules/huge.md", &lines(11_500))]);
    for command in ["compact", "plan"] {
        let page = machine.print(&[command, "--model", "claude-sonnet-4-6"]);
        assert!(
            page.contains("huge.md") && !page.contains("raise"),
            "{page}"
        );
    }
}

#[test]
fn a_partial_summary_is_never_recommended_if_it_is_dearer() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.cached = Some(0);
    for size in [7000, 1500] {
        session
            .say("Look.")
            .bash("git log", &lines(size))
            .reply("Seen.");
    }
    session.save();
    let report = machine.json(&["plan", "--window", "200k"]);
    let cost = |action| option(&report, action)["cost_usd"].as_f64();
    assert!(cost("summarize-part") > cost("compact"));
    assert_eq!(recommended(&report), "compact");
    assert!(!report["advice"].as_str().unwrap().contains("full"));
}

#[test]
fn prompts_are_counted_as_in_the_timeline() {
    let machine = Machine::with(&[]);
    let mut session = grown(&machine, "claude-opus-5", 3);
    session.say("Go on.");
    for _ in 0..4 {
        session.bash("git log", &lines(100));
        session.attach(
            json!({"type": "queued_command", "prompt": "And the docs."}),
            "And the docs.",
        );
    }
    session.reply("Done.").save();
    let prompts = machine.json(&["timeline"])["prompts"]
        .as_array()
        .unwrap()
        .len();
    let report = machine.json(&["plan"]);
    for action in ["compact", "clear"] {
        assert_eq!(option(&report, action)["lost_prompts"], prompts);
    }
    assert!(
        machine
            .print(&["compact"])
            .contains(&format!(" {prompts} prompts, "))
    );
}

#[test]
fn no_switch_is_offered_to_a_model_that_has_no_room_for_the_window() {
    for (prompts, is_offered) in [(3, true), (20, false)] {
        let machine = Machine::with(&[]);
        grown(&machine, "claude-sonnet-5", prompts);
        let report = machine.json(&["plan", "--client-version", "2.1.240"]);
        let actions = each(&report["options"], "action").to_string();
        assert_eq!(actions.contains("switch-model"), is_offered, "{actions}");
    }
}

#[test]
fn on_a_cold_cache_a_compaction_writes_the_start_only_once() {
    let machine = Machine::with(&[]);
    grown(&machine, "claude-opus-5", 3);
    let report = machine.json(&["plan"]);
    let [to_go_on, to_compact] = ["continue", "compact"].map(|action| {
        let cost = |key: &str| option(&report, action)[key].as_f64().unwrap();
        cost("cost_cold_usd") - cost("cost_warm_usd")
    });
    // Either way the whole window is written once, and a summary's request at the cheaper rate.
    assert!(to_compact <= to_go_on + 1e-9, "{to_compact}, {to_go_on}");
}
