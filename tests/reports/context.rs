use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Machine, lines};

#[test]
fn the_total_is_the_last_request_and_its_reply() {
    let machine = Machine::with(&[("CLAUDE.md", "%root"), ("a.ts", &lines(100))]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("Look. %prompt")
        .read("a.ts")
        .reply("Seen. %reply")
        .save();
    let window = machine.window(&[]);
    assert_eq!(window.tokens(), session.tokens);
    assert_eq!(window.marks(), ["prompt", "reply", "root"]);
    assert_eq!(window.item("Line 100")["basis"], "measured");
    assert_eq!(window.category("unattributed"), 0);
}

#[test]
fn the_demo_fits_one_screen() {
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/demo");
    let report = Machine::with(&[]).print(&["-C", demo, "context", "--session", "session.jsonl"]);
    assert!(report.lines().count() <= 24 && report.lines().all(|line| line.chars().count() <= 80));
    insta::assert_snapshot!(report);
}

#[test]
fn the_demo_shows_every_fate_but_one() {
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/demo");
    let (window, _) = Machine::with(&[]).forecast(&["-C", demo, "--session", "session.jsonl"]);
    let fates: BTreeSet<_> = window
        .items()
        .filter_map(|item| item["fate"].as_str())
        .collect();
    let expected = [
        "on-demand",
        "reference",
        "reinjected",
        "reloaded",
        "reread",
        "running",
        "stays",
        "summarized",
        "truncated",
    ];
    assert_eq!(Vec::from_iter(fates), expected);
}

#[test]
fn a_category_over_its_budget_is_marked() {
    let config = "\u{feff}budgets:\r\n  instructions: 500\r\n  startup: 600\r\n  rules: 500\r\n";
    let machine = Machine::with(&[("CLAUDE.md", &lines(100)), (".ctxplan.yaml", config)]);
    let report = machine.print(&["context"]);
    let row = report
        .lines()
        .find(|line| line.starts_with("instructions"))
        .unwrap();
    assert!(row.ends_with("over its budget of 500"), "{report}");
    assert!(report.contains("over its budget of 600"), "{report}");
    let budgets = machine.json(&["context"])["budgets"].take();
    let over: Vec<_> = budgets
        .as_array()
        .unwrap()
        .iter()
        .map(|budget| budget["over"] == true)
        .collect();
    assert_eq!(over, [true, true, false]);
}

#[test]
fn a_mistyped_budget_is_an_error_that_names_it() {
    let output =
        Machine::with(&[(".ctxplan.yaml", "budgets:\n  instrucions: 5\n")]).run(&["context"]);
    assert_eq!(output.status, 2);
    assert!(
        output.stderr.contains("unknown budget `instrucions`"),
        "{}",
        output.stderr
    );
}

#[test]
fn small_rows_fold_unless_all_are_asked_for() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session.say("Read them.");
    for number in 1..=20 {
        machine.write(&format!("f{number}.ts"), lines(number));
        session.read(&format!("f{number}.ts"));
    }
    session.reply("Done.").save();
    assert!(machine.print(&["context"]).contains("  16 others"));
    assert_eq!(
        machine
            .print(&["context", "--all"])
            .lines()
            .filter(|line| line.contains(".ts"))
            .count(),
        20
    );
}

#[test]
fn names_from_a_transcript_stay_text() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session.raw(json!({"type": "custom-title", "customTitle": "a\u{1b}]0;title\u{7}b"}));
    session
        .say("Go.")
        .write("x\u{1b}[2J\u{202e}.ts", &lines(50))
        .reply("Done.")
        .save();
    for arguments in [
        &["context", "--all"][..],
        &["compact", "--all"],
        &["why", "Line 7 of"],
    ] {
        let output = machine
            .command()
            .env("CLICOLOR_FORCE", "1")
            .args(arguments)
            .output()
            .unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert!(
            !["\u{1b}]", "\u{1b}[2J", "\u{7}", "\u{202e}"]
                .iter()
                .any(|code| report.contains(code)),
            "{report:?}"
        );
    }
}

#[test]
fn a_newer_client_and_an_unknown_model_are_named() {
    let machine = Machine::with(&[]);
    machine
        .session("9.0.0", "claude-ballad-7")
        .say("Go.")
        .reply("Done.")
        .save();
    let report = machine.print(&["context"]);
    assert!(
        report.contains("9.0.0 is newer than the tables")
            && report.contains("claude-ballad-7 is an unknown model")
    );
}

#[test]
fn a_large_request_proves_a_large_window() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.296", "claude-ballad-7");
    session.say("Go.").reply("Done.").save();
    assert_eq!(machine.window(&[]).0["limit"], 200_000);
    session.tokens = 300_000;
    session.say("More.").reply("Done.").save();
    assert_eq!(machine.window(&[]).0["limit"], 1_000_000);
}

#[test]
fn the_users_own_skills_get_the_rows() {
    let machine = Machine::with(&[(
        ".claude/skills/ship/SKILL.md",
        "---\ndescription: Ships.\n---\nShip.",
    )]);
    let report = machine.print(&["context"]);
    assert!(
        report.contains("\n  ship ")
            && report.contains("built in")
            && !report.contains("bundled skills"),
        "{report}"
    );
}
