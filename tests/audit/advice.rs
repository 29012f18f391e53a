//! The replay, and the advice that comes of it.

use serde_json::json;

use crate::support::{Machine, Session, lines};
use crate::{assert_near, audit, cached, commands, grown, list, sum};

#[test]
fn a_long_session_should_compact_sooner_and_a_short_one_should_not() {
    let machine = Machine::with(&[]);
    grown(&machine, 1, 30).save();
    assert!(commands(&audit(&machine, &[])).is_empty());

    grown(&machine, 1, 150).save();
    let report = audit(&machine, &[]);
    let [command] = commands(&report)[..] else {
        panic!("{report}")
    };
    let window: i64 = command
        .trim_start_matches("/autocompact ")
        .trim_end_matches('k')
        .parse()
        .unwrap();
    let curve = list(&report, "thresholds");
    let advised = curve
        .iter()
        .find(|point| point["at"] == window * 1000 - 33_000)
        .unwrap();
    let bill = report["cost_usd"].as_f64().unwrap();
    assert_near(
        &report["advice"][0]["saves_usd"],
        bill - advised["cost_usd"].as_f64().unwrap(),
        0.0001,
    );
    assert_near(&curve.last().unwrap()["cost_usd"], bill, 1e-6);

    // A lower one is a little cheaper, and takes more compactions.
    let cheapest = curve
        .iter()
        .min_by_key(|point| (point["cost_usd"].as_f64().unwrap() * 100.0) as i64)
        .unwrap();
    assert!(cheapest["compactions"].as_i64() > advised["compactions"].as_i64());
}

#[test]
fn a_threshold_near_a_heavy_start_multiplies_the_bill() {
    for start in [77_000, 130_000] {
        let machine = Machine::with(&[]);
        let mut session = cached(&machine, 1);
        session.tokens = start;
        session.say("Work.");
        for _ in 0..60 {
            session.bash("git log", &lines(50));
        }
        session.save();
        let report = audit(&machine, &[]);
        assert!(
            report["thresholds"][0]["cost_usd"].as_f64().unwrap()
                > 3.0 * report["cost_usd"].as_f64().unwrap()
        );
        assert!(commands(&report).is_empty());
    }
}

#[test]
fn the_setting_is_the_one_that_works_for_this_user() {
    let first = |machine: &Machine, version| {
        let mut session = grown(machine, 1, 150);
        session
            .records
            .iter_mut()
            .for_each(|record| record["version"] = json!(version));
        session.save();
        commands(&audit(machine, &[]))
            .first()
            .map_or(String::new(), |command| {
                command.replace(char::is_numeric, "")
            })
    };
    let variable =
        r#"In .claude/settings.local.json: {"env":{"CLAUDE_CODE_AUTO_COMPACT_WINDOW":""}}"#;
    let plain = Machine::with(&[]);
    assert_eq!(
        [first(&plain, "2.1.200"), first(&plain, "2.1.240")],
        [variable, "/autocompact k"]
    );
    assert_eq!(
        first(
            &plain.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "900000"),
            "2.1.358"
        ),
        variable
    );
    let with = |settings| {
        first(
            &Machine::with(&[("~/.claude/settings.json", settings)]),
            "2.1.358",
        )
    };
    assert_eq!(
        with(r#"{"model": "sonnet"}"#),
        r#"In .claude/settings.local.json: {"autoCompactWindow":}"#
    );
    assert_eq!(with(r#"{"autoCompactWindow": 100000}"#), "");
    assert_eq!(with(r#"{"autoCompactWindow": 150000}"#), "");
    let shared = Machine::with(&[(".claude/settings.json", r#"{"autoCompactWindow": 900000}"#)]);
    assert!(first(&shared, "2.1.358").contains("settings.local.json"));
}

#[test]
fn short_pauses_call_for_the_long_cache_and_long_ones_for_a_compaction() {
    for (pause, long_cache, advised) in [
        (600, false, r#"{"promptCacheTtl":"1h"}"#),
        (7200, true, "before a break"),
    ] {
        let machine = Machine::with(&[(
            "~/.claude/settings.json",
            r#"{"autoCompactWindow": 100000}"#,
        )]);
        let mut session = cached(&machine, 1);
        session.long_cache = long_cache;
        session
            .say("Look.")
            .bash("git log", &lines(if long_cache { 5000 } else { 1000 }))
            .reply("Seen.");
        for _ in 0..if long_cache { 1 } else { 4 } {
            session.clock += pause;
            session.cached = Some(0);
            session.say("Go on.").reply("Done.");
        }
        session.save();
        let report = audit(&machine, &[]);
        assert!(
            commands(&report)
                .iter()
                .any(|command| command.contains(advised)),
            "{report}"
        );
    }
}

#[test]
fn output_that_an_earlier_compaction_removes_is_not_saved_twice() {
    let machine = Machine::with(&[]);
    let mut session = cached(&machine, 1);
    session.say("Work.");
    for _ in 0..170 {
        let hook = json!({"type": "hook_additional_context", "hookName": "PostToolUse:Bash", "content": [lines(100)]});
        session.bash("true", "").attach(hook, &lines(100));
    }
    session.save();
    let report = audit(&machine, &[]);
    assert_eq!(commands(&report).len(), 2);
    let output = &list(&report, "owners")[0];
    assert_eq!(output["kind"], "hook");
    assert!(sum(&report, "advice", "saves_usd") < output["cost_usd"].as_f64().unwrap());
}

#[test]
fn what_a_command_printed_is_never_advised_away() {
    let machine = Machine::with(&[]);
    let mut session = cached(&machine, 1);
    session.say("Work.");
    for _ in 0..20 {
        session.bash("go test ./...", &lines(100));
    }
    session.save();
    assert!(commands(&audit(&machine, &[])).is_empty());
}

#[test]
fn a_large_request_proves_a_window_of_1m() {
    let advice = |machine: Machine| {
        let mut session = grown(&machine, 1, 250);
        for record in session
            .records
            .iter_mut()
            .filter(|it| it["type"] == "assistant")
        {
            record["message"]["model"] = json!("claude-opus-4-6");
        }
        session.save();
        let report = audit(&machine, &[]);
        sum(&report, "advice", "saves_usd") / report["cost_usd"].as_f64().unwrap()
    };
    assert!(advice(Machine::with(&[])) > 0.5);
    // Whoever has turned that window off since has made most of the saving.
    assert!(advice(Machine::with(&[]).set("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1")) < 0.2);
}

/// A thread whose five-minute cache expires four times.
fn pausing(machine: &Machine, number: usize) -> Session {
    let mut session = cached(machine, number);
    (session.tokens, session.long_cache) = (60_000, false);
    for _ in 0..5 {
        session.clock += 420;
        session.cached = Some(0);
        session.say("Go on.").reply("Done.");
    }
    session
}

#[test]
fn the_cache_of_subagents_has_its_own_setting() {
    let machine = Machine::with(&[("~/.claude/settings.json", r#"{"promptCacheTtl": "1h"}"#)]);
    let main = grown(&machine, 1, 1).save();
    let file = main.with_extension("").join("subagents/agent-a.jsonl");
    machine.write(file.to_str().unwrap(), pausing(&machine, 2).text());
    assert_eq!(
        commands(&audit(&machine, &[])),
        [r#"In .claude/settings.local.json: {"subagentPromptCacheTtl":"1h"}"#]
    );
}

#[test]
fn no_setting_is_advised_that_the_environment_overrides() {
    const TTL: &str = "CLAUDE_CODE_PROMPT_CACHE_TTL";
    for (name, value, expected) in [
        (
            "FORCE_PROMPT_CACHING_5M",
            "1",
            vec![format!("Unset FORCE_PROMPT_CACHING_5M, and set {TTL}=1h")],
        ),
        (TTL, "5m", vec![format!("Set {TTL}=1h")]),
        ("ENABLE_PROMPT_CACHING_1H", "1", vec![]),
    ] {
        let machine = Machine::with(&[]).set(name, value);
        pausing(&machine, 1).save();
        assert_eq!(commands(&audit(&machine, &[])), expected);
    }
    for (name, value) in [
        ("DISABLE_AUTO_COMPACT", "1"),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "95"),
    ] {
        let machine = Machine::with(&[]).set(name, value);
        grown(&machine, 1, 150).save();
        assert!(commands(&audit(&machine, &[]))[0].starts_with(&format!("Unset {name}, then")));
    }
}

#[test]
fn a_cache_that_a_setting_keeps_short_is_weighed_too() {
    let machine = Machine::with(&[(".claude/settings.json", r#"{"promptCacheTtl": "5m"}"#)]);
    pausing(&machine, 1).save();
    assert_eq!(
        commands(&audit(&machine, &[])),
        [r#"In .claude/settings.local.json: {"promptCacheTtl":"1h"}"#]
    );
}

#[test]
fn a_window_between_two_that_are_replayed_saves_between_the_two() {
    let saves = [300_000, 310_000, 400_000].map(|window| {
        let settings = json!({"autoCompactWindow": window}).to_string();
        let machine = Machine::with(&[("~/.claude/settings.json", &settings)]);
        grown(&machine, 1, 200).save();
        let report = audit(&machine, &[]);
        report["advice"][0]["saves_usd"].as_f64().unwrap()
    });
    let share = (saves[1] - saves[0]) / (saves[2] - saves[0]);
    assert!((share - 0.1).abs() < 0.01, "{saves:?}");
}
