use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};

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
        machine.write("CLAUDE.md", lines(500));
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

/// The exit status for a session on `version` that reads two files, and whose
/// compaction is followed by `afterwards`.
fn status(version: &str, afterwards: impl Fn(&Machine, &mut Session)) -> i32 {
    let machine = Machine::with(&[("a.ts", "let a;\n"), ("b.ts", "let b;\n")]);
    let mut session = machine.session(version, "claude-opus-5");
    session
        .say("Look.")
        .read("a.ts")
        .read("b.ts")
        .reply("Seen.")
        .compact("We looked.");
    afterwards(&machine, &mut session);
    session.say("Go on.").reply("Done.").save();
    machine.run(&["verify"]).status
}

fn restore_text(session: &mut Session, path: PathBuf, text: &str) {
    let content = json!({"type": "text", "file": {"content": text}});
    session.attach(
        json!({"type": "file", "filename": path, "content": content}),
        text,
    );
}

#[test]
fn a_total_is_judged_only_where_the_client_logs_what_came_back() {
    let grow = |_: &Machine, session: &mut Session| session.tokens += 20_000;
    assert_eq!(["2.1.45", "2.1.240"].map(|it| status(it, grow)), [0, 1]);
}

#[test]
fn a_file_that_nothing_read_may_be_a_start_file_which_an_older_client_does_not_log() {
    let unread = |machine: &Machine, session: &mut Session| {
        restore_text(session, machine.path("~/CLAUDE.md"), "Be exact.");
    };
    assert_eq!(["2.1.143", "2.1.296"].map(|it| status(it, unread)), [0, 1]);
}

#[test]
fn what_the_disk_decides_is_no_finding() {
    let grown = |machine: &Machine, session: &mut Session| {
        restore_text(session, machine.path("a.ts"), &lines(800));
    };
    assert_eq!(status("2.1.296", grown), 0);
    // Deleted files are passed over, unless only their paths come back.
    assert_eq!(
        ["2.1.296", "2.1.358"].map(|it| status(it, |_, _| {})),
        [0, 1]
    );
}

#[test]
fn a_lost_skill_is_a_finding_only_where_a_restart_would_show() {
    for (version, expected) in [("2.1.240", 0), ("2.1.296", 1)] {
        let machine = Machine::with(&[]);
        let mut session = machine.session(version, "claude-opus-5");
        session
            .say("Tidy.")
            .skill("tidy", "Remove dead code.")
            .reply("Done.");
        session
            .compact("We tidied.")
            .say("Go on.")
            .reply("Done.")
            .save();
        assert_eq!(machine.run(&["verify"]).status, expected, "{version}");
    }
}

#[test]
fn known_records_are_not_listed_and_count_only_if_they_are_sent() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.240", "claude-opus-5");
    session
        .say("Hello.")
        .reply("Hello.")
        .raw(json!({"type": "file-history-delta"}));
    let late = json!({"systemMessage": "%message", "hookSpecificOutput": {"additionalContext": "%context"}});
    for attachment in [
        json!({"type": "hook_cancelled", "command": "%command"}),
        json!({"type": "max_turns_reached"}),
        json!({"type": "structured_output", "data": "%data"}),
        json!({"type": "goal_status", "condition": "%goal"}),
        json!({"type": "async_hook_response", "response": {}, "stdout": "%stdout"}),
        json!({"type": "async_hook_response", "hookName": "Stop", "response": late}),
        json!({"type": "ultra_effort_enter"}),
        json!({"type": "novelty"}),
    ] {
        session.attach(attachment, "");
    }
    session.save();
    assert_eq!(
        machine.json(&["verify"])["unknown_types"],
        json!(["attachment novelty"])
    );
    let window = machine.window(&[]);
    assert_eq!(window.marks(), ["context", "message"]);
    assert!(window.0.to_string().contains("ultra effort enter"));
}
