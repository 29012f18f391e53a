use serde_json::{Value, json};

use crate::support::{Machine, Session};

/// A session up to its compaction, on a client that brings files back as paths.
fn compacted(machine: &Machine) -> Session {
    machine.write("a.ts", "let a;\n");
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session
        .say("Look.")
        .read("a.ts")
        .skill("tidy", "Remove dead code.")
        .reply("Seen.")
        .compact("We looked.");
    session
}

fn restore(session: &mut Session, file: Value) {
    let skills = json!({"type": "invoked_skills", "skills": [{"name": "tidy", "content": "Remove dead code."}]});
    session
        .attach(file, "The file.")
        .attach(skills, "The skill.")
        .say("Go on.")
        .reply("Done.")
        .save();
}

#[test]
fn a_compaction_that_follows_the_rules_passes() {
    let machine = Machine::with(&[]);
    restore(
        &mut compacted(&machine),
        json!({"type": "compact_file_reference", "filename": machine.path("a.ts")}),
    );
    let replay = machine.json(&["verify"])["compactions"][0].take();
    assert_eq!(
        replay["files"],
        json!({"forecast": {"a.ts": "reference"}, "actual": {"a.ts": "reference"}})
    );
    assert_eq!(replay["skills"]["forecast"], replay["skills"]["actual"]);
    assert!(
        machine
            .print(&["verify"])
            .starts_with("The rules held in 1 compaction.")
    );
}

#[test]
fn a_changed_rule_is_a_finding() {
    let machine = Machine::with(&[]);
    let file =
        json!({"type": "file", "filename": machine.path("a.ts"), "content": {"type": "text"}});
    restore(&mut compacted(&machine), file);
    let output = machine.run(&["verify", "--all"]);
    assert_eq!(output.status, 1);
    assert!(
        output.stdout.contains("files came back with their text"),
        "{}",
        output.stdout
    );
}

#[test]
fn the_forecast_sees_nothing_after_the_cut_and_nothing_on_disk() {
    let forecast = |afterwards: fn(&Machine, &mut Session)| {
        let machine = Machine::with(&[]);
        let mut session = compacted(&machine);
        afterwards(&machine, &mut session);
        session.say("Go on.").reply("Done.").save();
        let report: Value =
            serde_json::from_str(&machine.run(&["verify", "--json"]).stdout).unwrap();
        report["compactions"][0]["forecast"].as_i64().unwrap()
    };
    let changed = forecast(|machine, session| {
        machine.write("CLAUDE.md", crate::support::lines(500));
        session.tokens += 50_000;
    });
    // Each machine's paths differ by a few tokens.
    assert!((changed - forecast(|_, _| {})).abs() < 50);
}

#[test]
fn with_no_compaction_there_is_nothing_to_find() {
    let machine = Machine::with(&[]);
    machine
        .session("2.1.358", "claude-opus-5")
        .say("Hello.")
        .reply("Hello.")
        .save();
    assert!(
        machine
            .print(&["verify"])
            .starts_with("No compaction to replay in 1 transcript.\n")
    );
}
