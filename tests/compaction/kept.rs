//! The messages that a compaction keeps, and the files in them.

use serde_json::json;

use crate::records::*;
use crate::support::Machine;

#[test]
fn the_last_response_and_all_after_it_stay() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    let blocks =
        json!([{"type": "thinking", "thinking": "%thought"}, {"type": "text", "text": "%reply"}]);
    session.say("%asked").respond(blocks, 20);
    session.add(json!({"type": "system", "subtype": "local_command", "content": "%command"}));
    assert_eq!(
        next(&machine, &session).marks(),
        ["command", "reply", "thought"]
    );
}

#[test]
fn an_only_response_is_not_kept_nor_is_one_kept_twice() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NAMES, MODEL);
    assert_eq!(
        next(&machine, session.say("One.").reply("%only")).marks(),
        [""; 0]
    );
    session
        .say("Two.")
        .reply("%kept")
        .compact("Summary.")
        .save();
    assert_eq!(machine.window(&[]).marks(), ["kept"]);
    assert_eq!(next(&machine, &session).marks(), [""; 0]);
}

#[test]
fn a_file_read_in_the_kept_part_is_not_restored_then_or_later() {
    let machine = newest_first(&["tail.rs", "early.rs"]);
    let mut session = begun(&machine, NAMES);
    let first = session.read("early.rs").records.len();
    assert_eq!(
        next(&machine, session.read("tail.rs")).references(),
        ["early.rs"]
    );
    session
        .compact_keeping(first)
        .name_file("early.rs")
        .reply("Going on.")
        .say("More.")
        .reply("Done.");
    assert_eq!(next(&machine, &session).references(), ["early.rs"]);
}

#[test]
fn a_repeated_read_that_got_only_a_note_does_not_hold_the_file() {
    let machine = newest_first(&["a.rs"]);
    let mut session = begun(&machine, REREADS);
    session.read("a.rs").call(
        "Read",
        json!({"file_path": "a.rs"}),
        "As before.",
        json!({"type": "file_unchanged"}),
    );
    assert_eq!(next(&machine, &session).marks(), ["a"]);
}

#[test]
fn a_file_written_or_mentioned_in_the_kept_part_is_restored() {
    let machine = newest_first(&["written.rs", "mentioned.rs"]);
    let mut session = begun(&machine, NAMES);
    session
        .write("written.rs", "new")
        .say("And this.")
        .attach_file("mentioned.rs", "text");
    assert_eq!(
        next(&machine, &session).references(),
        ["mentioned.rs", "written.rs"]
    );
}

#[test]
fn a_nested_file_in_the_kept_part_returns_at_once_or_at_the_next_compaction() {
    for (version, at_once, later) in [(REREADS, 2, 0), (NAMES, 1, 1)] {
        let machine = Machine::with(&[("src/CLAUDE.md", "%nested"), ("src/a.rs", "")]);
        let mut session = begun(&machine, version);
        let first = session.records.len();
        session.read("src/a.rs").load("src/CLAUDE.md", "%nested");
        assert_eq!(next(&machine, &session).marks().len(), at_once, "{version}");
        session
            .compact_keeping(first)
            .reply("Going on.")
            .say("More.")
            .reply("Done.");
        assert_eq!(next(&machine, &session).marks().len(), later, "{version}");
    }
}
