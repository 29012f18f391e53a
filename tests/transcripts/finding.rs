use serde_json::json;

use crate::support::Machine;

/// Saves a session that holds its id as a mark, last spoken in and changed at this minute.
fn save(machine: &Machine, id: &str, minute: i64) -> String {
    let mut session = machine.session("2.1.358", "claude-opus-5");
    id.clone_into(&mut session.id);
    session.clock = minute * 60 - 2;
    session.raw(json!({"type": "ai-title", "aiTitle": format!("About {id}")}));
    let path = session
        .say(&format!("%{id}"))
        .reply("Done.")
        .save()
        .display()
        .to_string();
    machine.touch(&path, minute * 60);
    path
}

#[test]
fn the_newest_is_taken_and_other_active_ones_are_named() {
    let machine = Machine::with(&[]);
    for (id, minute) in [("stale", 1), ("busy", 25), ("newest", 29)] {
        save(&machine, id, minute);
    }
    assert_eq!(machine.window(&[]).marks(), ["newest"]);
    assert!(
        machine
            .print(&["context"])
            .contains("Also active here: busy.")
    );
    assert_eq!(machine.window(&["--fresh"]).marks(), [""; 0]);
}

#[test]
fn the_clients_own_shell_gets_its_own_session() {
    let machine = Machine::with(&[]).set("CLAUDE_CODE_SESSION_ID", "older");
    for (id, minute) in [("older", 1), ("newer", 2)] {
        save(&machine, id, minute);
    }
    assert_eq!(machine.window(&[]).marks(), ["older"]);
}

#[test]
fn a_subfolder_finds_the_session_of_a_parent_up_to_the_git_root() {
    let machine = Machine::with(&[]);
    save(&machine, "root", 1);
    let machine = machine.cd("src/deep");
    assert_eq!(machine.window(&[]).marks(), ["root"]);
    assert_eq!(machine.cd("~/elsewhere").window(&[]).marks(), [""; 0]);
}

#[test]
fn a_session_is_named_by_id_prefix_or_name() {
    let machine = Machine::with(&[]);
    for (id, minute) in [("abc1", 1), ("abd2", 2), ("xyz", 3)] {
        save(&machine, id, minute);
    }
    for name in ["abc1", "abc", "about abc1"] {
        assert_eq!(
            machine.window(&["--session", name]).marks(),
            ["abc1"],
            "{name}"
        );
    }
    for (name, complaint) in [
        ("ab", "several ids"),
        ("none", "no session"),
        ("none.jsonl", "none.jsonl"),
    ] {
        let output = machine.run(&["context", "--session", name]);
        assert!(
            output.status == 2 && output.stderr.contains(complaint),
            "{name}: {}",
            output.stderr
        );
    }
}

#[test]
fn a_windows_transcript_is_read_anywhere() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.296", "claude-opus-5");
    let file = json!({"type": "text", "file": {"content": "%copy"}});
    session
        .say("Look.")
        .call(
            "Read",
            json!({"file_path": r"Q:\shop\src\cart.ts"}),
            "1\t%copy",
            file,
        )
        .reply("Seen.");
    session
        .records
        .iter_mut()
        .for_each(|record| record["cwd"] = json!(r"Q:\shop"));
    session.save();
    let (_, next) = machine.forecast(&[]);
    assert_eq!(next.item("%copy")["path"], r"Q:\shop\src\cart.ts");
    assert!(
        machine
            .print(&["context"])
            .contains(r"Q:\shop isn't on this machine")
    );
}

#[test]
fn after_clear_the_new_session_wins_although_the_old_file_was_closed_last() {
    let machine = Machine::with(&[]);
    let old = save(&machine, "old", 1);
    let mut cleared = machine.session("2.1.358", "claude-opus-5");
    cleared.id = "zcleared".to_owned();
    cleared.clock = 70;
    machine.touch(
        &cleared
            .say("<command-name>/clear</command-name> %cleared")
            .save()
            .to_string_lossy(),
        75,
    );
    machine.touch(&old, 600);

    assert_eq!(machine.window(&[]).marks(), ["cleared"]);
}
