//! The large savings that come of one choice.

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};
use crate::{assert_near, audit, cached, commands, list, sum};

/// A window of 60,000 tokens that is answered 100 times, for about $3.60 on Opus 5.
fn steady(machine: &Machine, model: &str, prompt: impl Fn(&mut Session)) -> Session {
    let mut session = cached(machine, 1);
    session.model = model.to_owned();
    session.tokens = 60_000;
    session.say("Start.").reply("Done.");
    for _ in 0..100 {
        prompt(&mut session);
        session.reply("Done.");
    }
    session
}

fn typed(session: &mut Session) {
    session.say("Go on.");
}

/// The only piece of advice, and the bill.
fn only_advice(machine: &Machine) -> (Value, f64) {
    let report = audit(machine, &[]);
    let [advice] = list(&report, "advice") else {
        panic!("{}", report["advice"])
    };
    assert!(advice["assumes"].as_str().unwrap().starts_with("Assumes"));
    (advice.clone(), report["cost_usd"].as_f64().unwrap())
}

#[test]
fn a_dearer_family_is_weighed_against_the_usual_one() {
    let machine = Machine::with(&[]).set("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-5");
    steady(&machine, "claude-fable-5", typed).save();
    let (advice, bill) = only_advice(&machine);
    assert_eq!(advice["command"], "/model opus");
    assert_near(&advice["saves_usd"], bill / 2.0, 0.001);

    let machine = machine.set("ANTHROPIC_MODEL", "fable");
    assert_eq!(
        only_advice(&machine).0["command"],
        "Set ANTHROPIC_MODEL=opus"
    );
}

#[test]
fn no_model_is_advised_once_a_cheaper_one_is_chosen() {
    let machine = Machine::with(&[("~/.claude/settings.json", r#"{"model": "haiku"}"#)]);
    steady(&machine, "claude-fable-5", typed).save();
    assert!(commands(&audit(&machine, &[])).is_empty());
}

#[test]
fn a_task_that_is_cancelled_saves_its_own_cost_and_no_more() {
    let machine = Machine::with(&[]);
    for number in [1, 2] {
        let mut session = cached(&machine, number);
        (session.model, session.tokens) = ("claude-fable-5".to_owned(), 60_000 + number as i64);
        for _ in 0..50 {
            session.add(json!({"type": "system", "subtype": "scheduled_task_fire"}));
            session.say("Check the inbox.").reply("Done.");
        }
        session.save();
    }
    let report = audit(&machine, &[]);
    let [one, other] = list(&report, "advice") else {
        panic!("{}", report["advice"])
    };
    let half = report["cost_usd"].as_f64().unwrap() / 2.0;
    assert_near(&one["saves_usd"], half, 0.001);
    assert_near(&other["saves_usd"], half, 0.001);
}

#[test]
fn an_older_model_is_named_only_while_a_setting_pins_it() {
    let machine = Machine::with(&[]);
    steady(&machine, "claude-opus-5", typed).save();
    assert!(commands(&audit(&machine, &[])).is_empty());
    machine.write("~/.claude/settings.json", r#"{"model": "claude-opus-5"}"#);
    assert_eq!(only_advice(&machine).0["command"], "/model opus");
    // The command would not outlast the project's setting.
    machine.write(".claude/settings.json", r#"{"model": "claude-opus-5"}"#);
    assert_eq!(
        only_advice(&machine).0["command"],
        r#"In .claude/settings.local.json: {"model":"opus"}"#
    );
}

#[test]
fn scripted_sessions_are_weighed_on_a_smaller_model() {
    let machine = Machine::with(&[]);
    let mut session = steady(&machine, "claude-opus-5", typed);
    session.last()["entrypoint"] = json!("sdk-py");
    session.save();
    assert_eq!(
        only_advice(&machine).0["command"],
        "In the script: claude -p --model sonnet"
    );
    assert!(machine.print(&["audit"]).contains("100% of it"));
}

#[test]
fn fast_mode_is_named_with_what_it_adds() {
    let machine = Machine::with(&[]);
    let mut session = steady(&machine, "claude-opus-5", typed);
    for record in session
        .records
        .iter_mut()
        .filter(|it| it["type"] == "assistant")
    {
        record["message"]["usage"]["speed"] = json!("fast");
    }
    session.save();
    let (advice, bill) = only_advice(&machine);
    assert_near(&advice["saves_usd"], bill / 2.0, 0.001);

    session
        .say("Go on at the usual speed.")
        .reply("Done.")
        .save();
    assert!(commands(&audit(&machine, &[])).is_empty());
}

#[test]
fn a_scheduled_task_costs_its_own_turns_alone() {
    let machine = Machine::with(&[]);
    let mut session = steady(&machine, "claude-opus-5", |session| {
        session.add(json!({"type": "system", "subtype": "scheduled_task_fire"}));
        session.say("Check the private inbox.").last()["isMeta"] = json!(true);
    });
    session.save();
    let (advice, bill) = only_advice(&machine);
    assert_near(&advice["saves_usd"], bill - 0.6, 0.001);
    assert!(
        advice["message"]
            .as_str()
            .unwrap()
            .contains("ran 100 times")
    );

    session
        .say("Thanks.")
        .bash("git log", &lines(500))
        .reply("Seen.")
        .save();
    assert_eq!(only_advice(&machine).0["saves_usd"], advice["saves_usd"]);
}

#[test]
fn a_command_with_a_model_of_its_own_is_blamed_for_both_switches() {
    let machine = Machine::with(&[]);
    let mut session = cached(&machine, 1);
    session.tokens = 60_000;
    session.say("Start.").reply("Done.");
    let command = "<command-message>commit</command-message>\n<command-name>/commit</command-name>";
    for (prompt, model) in [(command, "claude-sonnet-5"), ("Go on.", "claude-opus-5")].repeat(5) {
        (session.model, session.cached) = (model.to_owned(), Some(0));
        session.say(prompt).reply("Done.");
    }
    session.save();
    let (advice, _) = only_advice(&machine);
    assert!(
        advice["message"]
            .as_str()
            .unwrap()
            .starts_with("/commit switched the model 10 times")
    );
    assert_near(&advice["saves_usd"], 5.0 * 0.06 * (9.5 + 3.8), 0.01);
}

#[test]
fn savings_that_overlap_stay_below_the_bill() {
    let machine = Machine::with(&[]);
    steady(&machine, "claude-fable-5", |session| {
        session.add(json!({"type": "system", "subtype": "scheduled_task_fire"}));
        session.say(&lines(150)).last()["isMeta"] = json!(true);
    })
    .save();
    let report = audit(&machine, &[]);
    assert!(commands(&report).len() >= 2);
    assert!(sum(&report, "advice", "saves_usd") < report["cost_usd"].as_f64().unwrap());
}
