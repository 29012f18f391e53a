//! One working day on a project with CRLF line ends, from `context` to `trim --write`.
//!
//! `MAIN_JOB_DIR` names a folder to do it in, such as a network share or a mapped drive.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

#[path = "support/mod.rs"]
pub mod support;

use std::path::Path;
use std::{env, fs};

use serde_json::json;
use support::Machine;

const BAN: &str = "Never edit files under vendor/.";
const SKILL: &str = ".claude/skills/release-process/SKILL.md";

fn crlf(text: &str) -> String {
    text.replace('\n', "\r\n")
}

fn project() -> Machine {
    let steps: String = (1..=70)
        .map(|step| format!("{step}. Sign the tag and push it.\n"))
        .collect();
    let instructions = crlf(&format!(
        "# App\n\n%root\n\n@docs/style.md\n@docs/gone.md\n\n## Release process\n\n{steps}"
    ));
    let rule = crlf("---\npaths:\n  - db/**\n---\n%sql\n");
    let files = [
        ("CLAUDE.md", instructions.as_str()),
        ("docs/style.md", "%style\r\n"),
        (".claude/rules/sql.md", &rule),
        ("db/1.sql", "create table parcels;\r\n"),
    ];
    match env::var_os("MAIN_JOB_DIR") {
        Some(dir) => Machine::below(Path::new(&dir), &files),
        None => Machine::with(&files),
    }
}

#[test]
fn a_session_is_found_forecast_briefed_and_recalled() {
    let machine = project();
    assert_eq!(machine.window(&["--fresh"]).marks(), ["root", "style"]);
    assert_eq!(
        machine.window(&["--fresh", "--read", "db/1.sql"]).marks(),
        ["root", "sql", "style"]
    );

    // This version reads a small file again after a compaction.
    let mut session = machine.session("2.1.304", "claude-sonnet-4-6");
    session
        .say(BAN)
        .read("db/1.sql")
        .bash("make", "Building.\r\nlinker gave up on frobnicate_v7\r\n")
        .reply("It failed.");
    let transcript = session.save();
    fs::write(&transcript, crlf(&session.text())).unwrap();

    let (now, next) = machine.forecast(&[]);
    assert_eq!(now.tokens(), session.tokens);
    let restored = next.item("create table parcels;");
    assert_eq!(restored["path"], json!(machine.path("db/1.sql")));
    assert!(machine.print(&["context", "--all"]).contains(" db/1.sql "));

    session.compact("A summary.");
    fs::write(&transcript, crlf(&session.text())).unwrap();
    let call = json!({"hook_event_name": "UserPromptSubmit", "transcript_path": transcript, "cwd": machine.cwd});
    let answer = machine.run_with_input(&["hook"], &call.to_string());
    assert_eq!(answer.stderr, "");
    assert!(answer.stdout.contains(BAN), "{}", answer.stdout);

    let recalled = machine.print(&["recall", "linker"]);
    assert!(recalled.contains("frobnicate_v7"), "{recalled}");
}

#[test]
fn instructions_are_linted_and_trimmed_and_keep_their_line_ends() {
    let machine = project();
    let lint = machine.run(&["lint"]);
    assert_eq!(lint.status, 1);
    assert!(lint.stdout.contains("--> CLAUDE.md:6:"), "{}", lint.stdout);

    machine.write("docs/gone.md", "Back.\r\n");
    machine.print(&["trim", "--write"]);
    let [kept, moved] =
        ["CLAUDE.md", SKILL].map(|path| fs::read_to_string(machine.path(path)).unwrap());
    assert!(!kept.contains("Sign the tag"), "{kept}");
    assert!(
        moved.ends_with("70. Sign the tag and push it.\r\n"),
        "{moved}"
    );
    for text in [kept, moved] {
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    }
    assert_eq!(machine.json(&["lint"])["findings"], json!([]));
}
