//! `audit --by`, and the period.

use serde_json::{Value, json};

use crate::support::{Machine, Session};
use crate::{assert_near, audit, cached, grown, list, sum};

fn link(session: &mut Session, number: usize) -> &mut Session {
    session.raw(json!({"type": "pr-link", "prNumber": number, "prRepository": "dev/shop"}))
}

/// Each group's key and requests, by key.
fn requests(machine: &Machine, flags: &[&str]) -> Value {
    let report = audit(machine, flags);
    assert_near(
        &report["cost_usd"],
        sum(&report, "groups", "cost_usd"),
        1e-4,
    );
    let groups = list(&report, "groups").iter();
    let mut groups: Vec<_> = groups
        .map(|it| json!([it["key"], it["requests"]]))
        .collect();
    groups.sort_by_key(Value::to_string);
    json!(groups)
}

/// One session that opens two pull requests over three days, and a scripted one.
fn history() -> Machine {
    let machine = Machine::with(&[]);
    let mut session = cached(&machine, 1);
    session.clock = -2 * 86_400;
    link(
        session
            .say("One.")
            .reply("Done.")
            .say("Ship it.")
            .reply("Done."),
        45,
    )
    .clock = 0;
    link(session.say("Two.").reply("Done."), 46);
    link(
        session
            .say("Mend it.")
            .reply("Done.")
            .say("Again.")
            .reply("Done."),
        45,
    )
    .save();
    let mut scripted = cached(&machine, 2);
    scripted.model = "claude-sonnet-5".to_owned();
    scripted.say("Lint.").reply("Done.").last()["entrypoint"] = json!("sdk-cli");
    scripted.save();
    machine
}

#[test]
fn the_bill_splits_by_each_key() {
    let machine = history();
    for (by, expected) in [
        (
            "pr",
            json!([["dev/shop#45", 2], ["dev/shop#46", 3], [null, 1]]),
        ),
        ("day", json!([["2026-11-08", 2], ["2026-11-10", 4]])),
        ("model", json!([["opus-5", 5], ["sonnet-5", 1]])),
        ("entrypoint", json!([["cli", 5], ["sdk-cli", 1]])),
    ] {
        assert_eq!(requests(&machine, &["--by", by]), expected);
    }
    insta::assert_snapshot!(machine.print(&["audit", "--by", "pr"]));
}

#[test]
fn until_takes_its_whole_day_and_moves_the_usual_start() {
    let machine = history();
    let days = |until| requests(&machine, &["--by", "day", "--until", until]);
    assert_eq!(days("2026-11-08"), json!([["2026-11-08", 2]]));
    assert_eq!(days("1d"), json!([["2026-11-08", 2]]));
    assert_eq!(days("2026-12-09"), json!([["2026-11-10", 4]]));
    let backwards = machine.run(&["audit", "--since", "2026-11-09", "--until", "2026-11-08"]);
    assert_eq!(backwards.status, 2);
}

#[test]
fn a_period_that_reaches_past_the_clean_up_names_its_setting() {
    let machine = history();
    let names_it = |since| {
        machine
            .print(&["audit", "--since", since])
            .contains("cleanupPeriodDays")
    };
    assert_eq!(["30d", "31d"].map(names_it), [false, true]);
    machine.write("~/.claude/settings.json", r#"{"cleanupPeriodDays": 90}"#);
    assert_eq!(["31d", "91d"].map(names_it), [false, true]);
}

#[test]
fn a_parent_that_went_on_after_a_fork_still_pays_for_what_they_share() {
    let machine = Machine::with(&[]);
    let mut parent = grown(&machine, 1, 3);
    let mut fork = grown(&machine, 1, 3);
    fork.id = "fork".to_owned();
    let own_line = json!({"type": "queue-operation", "timestamp": "2026-11-10T23:00:00Z"});
    fork.say("Another way.")
        .reply("Done.")
        .records
        .insert(0, own_line);
    machine.touch(fork.save().to_str().unwrap(), 0);
    parent.say("This way.").reply("Done.").save();
    assert_eq!(
        requests(&machine, &["--by", "session"]),
        json!([[parent.id, 5], ["fork", 1]])
    );
}
