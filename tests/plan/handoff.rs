use std::fs;

use serde_json::json;

use crate::support::Machine;
use crate::{each, login_bug, secret};

#[test]
fn layout() {
    let (machine, _) = login_bug();
    let note = machine.print(&["handoff"]);
    let (body, resume) = note.split_once("`cd ").unwrap();
    let then = if cfg!(windows) { "';" } else { " &&" };
    assert!(resume.ends_with(&format!(
        "{then} claude --resume 5e551000-0000-4000-8000-000000000001`\n"
    )));
    insta::assert_snapshot!(body);
}

#[test]
fn a_crowded_session_gives_a_short_note_with_no_secret() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    for number in 0..400 {
        session.say(&format!(
            "Try the key {}. Never touch the folder named part{number}.",
            secret()
        ));
        session
            .write(&format!("{number}.ts"), "x")
            .reply(&format!("We decided to use {} in {number}.", secret()));
    }
    let todos: Vec<_> = (0..9)
        .map(|_| json!({"content": format!("Rotate\n{}", secret()), "status": "pending"}))
        .collect();
    session
        .call("TodoWrite", json!({"todos": todos}), "", json!({}))
        .save();
    let note = machine.print(&["handoff"]);
    assert!(note.len() < 10_000, "{note}");
    assert!(
        note.contains("part399") && note.contains("[masked]") && note.contains("left out"),
        "{note}"
    );
    assert!(!machine.print(&["handoff", "--json"]).contains("a1B2"));
}

#[test]
fn the_task_list_says_what_is_done_and_what_is_next() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.say("Move the shop to the new tax tables.");
    for (id, subject) in [("7", "Load the tables"), ("8", "Test the totals")] {
        session.call(
            "TaskCreate",
            json!({"subject": subject}),
            "",
            json!({"task": {"id": id, "subject": subject}}),
        );
    }
    session
        .call(
            "TaskUpdate",
            json!({"taskId": "7", "status": "completed"}),
            "",
            json!({}),
        )
        .save();
    let note = machine.json(&["handoff"]);
    assert_eq!(each(&note["done"], "text"), json!(["Load the tables"]));
    assert_eq!(
        each(&note["next"], "text"),
        json!(["Move the shop to the new tax tables.", "Test the totals"])
    );
}

#[test]
fn a_file_is_overwritten_only_by_force() {
    let (machine, _) = login_bug();
    let written = || fs::read_to_string(machine.path("note.md")).unwrap();
    machine.write("note.md", "mine");
    let refused = machine.run(&["handoff", "--out", "note.md"]);
    assert_eq!((refused.status, written().as_str()), (2, "mine"));
    assert!(refused.stderr.contains("--force"));
    machine.print(&["handoff", "--out", "note.md", "--force"]);
    assert_eq!(written(), machine.print(&["handoff"]));
}

#[test]
fn the_clients_own_files_are_never_written() {
    let (machine, session) = login_bug();
    for path in [session.save(), machine.path("~/.claude/note.md")] {
        assert_eq!(
            machine
                .run(&["handoff", "--force", "--out", path.to_str().unwrap()])
                .status,
            2
        );
    }
    assert_eq!(machine.window(&[]).tokens(), session.tokens);
}

#[test]
fn with_no_session_there_is_no_note() {
    let output = Machine::with(&[]).run(&["handoff"]);
    assert!(output.status == 2 && output.stderr.contains("no session"));
}

#[test]
fn what_was_answered_is_not_next() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("By the way, nice work. Delete the old tables.")
        .bash("rm old.sql", "")
        .reply("Deleted. Anything else?");
    session
        .say("<task-notification>Built.</task-notification>")
        .bash("ls", "")
        .save();
    let note = machine.json(&["handoff"]);
    assert_eq!(
        each(&note["goal"], "text"),
        json!(["By the way, nice work. Delete the old tables."])
    );
    assert_eq!(note["next"], json!([]));
}

#[test]
fn the_last_test_is_given_with_how_it_ended() {
    for (command, failed, passed) in [
        ("cargo test", true, json!(false)),
        ("cargo test", false, json!(true)),
        ("cargo test | tail", false, json!(null)),
        ("cargo test | grep FAIL", true, json!(null)),
        ("cargo test && git push", true, json!(null)),
    ] {
        let machine = Machine::with(&[]);
        let mut session = machine.session("2.1.304", "claude-opus-5");
        session
            .say("Fix the totals.")
            .bash("npm test", "Old.")
            .bash(command, "Running\n3 of 4");
        session.last()["message"]["content"][0]["is_error"] = json!(failed);
        session
            .write("a.rs", "x")
            .bash("cat a_test.rs", "x")
            .reply("Done.")
            .save();
        let note = machine.json(&["handoff"]);
        let expected = json!({"prompt": 1, "command": command, "passed": passed, "output": "Running / 3 of 4", "files_edited_since": 1});
        assert_eq!(
            (&note["last_test"], &note["branch"]),
            (&expected, &json!("main"))
        );
    }
}

#[test]
fn commits_and_pull_requests_are_listed_as_they_were_reported() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("Ship it.")
        .bash(
            "git commit -m 'Fix the crat'",
            "[main 1111111] Fix the crat\n 1 file changed",
        )
        .bash(
            "git commit --amend -m 'Fix the cart'",
            "[main 2222222] Fix the cart",
        )
        .bash("cat log", "[main 3333333] Not ours")
        .bash(
            "git -C app commit -am Tax && git push",
            "[main 4444444] Tax\nhttps://example.com/pull/new/tax",
        )
        .bash("gh pr create --fill", "https://example.com/shop/pull/45")
        .raw(
            json!({"type": "pr-link", "prNumber": 45, "prUrl": "https://example.com/shop/pull/45"}),
        )
        .raw(json!({"type": "pr-link", "prNumber": 46}))
        .reply("Opened.")
        .save();
    let note = machine.json(&["handoff"]);
    assert_eq!(
        each(&note["commits"], "subject"),
        json!(["Fix the cart", "Tax"])
    );
    assert_eq!(
        note["pull_requests"],
        json!(["https://example.com/shop/pull/45", "#46"])
    );
}

#[test]
fn the_lines_of_a_script_stay_apart_and_inert() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("Build like this:\r\n```sh\r\nrm -rf out  # old\r\nmake\r\n```")
        .bash("cd app\nnpm test", "ok");
    session.reply("Noted.").save();
    let note = machine.print(&["handoff"]);
    let script =
        "  ````\n  Build like this:\n  ```sh\n  rm -rf out  # old\n  make\n  ```\n  ````\n";
    assert!(
        note.contains(script) && note.contains("  cd app\n  npm test\n"),
        "{note}"
    );
}

#[test]
fn an_answer_keeps_its_question_and_is_masked_by_it() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("Deploy it.")
        .reply("Built.\nShall I use eu-north?")
        .say("yes");
    session
        .reply("What is the password?")
        .say("Tulip4711x")
        .reply("Done.")
        .save();
    let note = machine.print(&["handoff"]);
    assert!(
        note.contains("Prompt 2, asked \"Shall I use eu-north?\": yes") && !note.contains("Tulip"),
        "{note}"
    );
}

#[test]
fn an_edit_that_failed_edited_nothing() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("Write them.")
        .write("a.rs", "x")
        .write("b.rs", "x");
    session.last()["message"]["content"][0]["is_error"] = json!(true);
    session.reply("One failed.").save();
    assert_eq!(
        each(&machine.json(&["handoff"])["files"], "path"),
        json!(["a.rs"])
    );
}
