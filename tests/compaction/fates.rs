//! The survival table, by client version.

use serde_json::json;

use crate::records::*;
use crate::support::Machine;

fn fates(version: &str) -> Vec<String> {
    let machine = newest_first(&[
        "src/a.rs",
        "b.rs",
        "c.rs",
        "d.rs",
        "e.rs",
        "lost.rs",
        "src/CLAUDE.md",
        "CLAUDE.md",
    ]);
    machine.write(
        ".claude/skills/entry/SKILL.md",
        "---\ndescription: \"%entry\"\n---\n",
    );
    let mut session = machine.session(version, MODEL);
    session
        .say("%prompt")
        .list_skills(&["entry"])
        .read("src/a.rs")
        .load("src/CLAUDE.md", "%nested");
    session
        .read_all(&["b.rs", "c.rs", "d.rs", "e.rs", "lost.rs"])
        .skill("entry", "%body")
        .reply("%reply")
        .save();
    let window = machine.forecast(&[]).0;
    let marks = [
        "%CLAUDE", "%entry", "%srca", "%lost", "%nested", "%body", "%prompt", "%reply",
    ];
    marks
        .map(|mark| window.item(mark)["fate"].as_str().unwrap().to_owned())
        .into()
}

#[test]
fn each_era_has_its_fates() {
    let expected = |listing, file| {
        [
            "reloaded",
            listing,
            file,
            "summarized",
            "on-demand",
            "reinjected",
            "summarized",
            "stays",
        ]
    };
    assert_eq!(fates("2.1.303"), expected("dropped", "reread"));
    assert_eq!(fates("2.1.304"), expected("reloaded", "reread"));
    assert_eq!(fates("2.1.341"), expected("reloaded", "reread"));
    assert_eq!(fates("2.1.345"), expected("reloaded", "reference"));
}

#[test]
fn start_files_come_back_as_they_are_on_disk_now() {
    let machine = Machine::with(&[("CLAUDE.md", "%edited")]);
    let mut session = begun(&machine, NAMES);
    let files = json!([{"path": "CLAUDE.md", "content": "%first"}, {"path": "CLAUDE.local.md", "content": "%deleted"}]);
    session
        .say("Go.")
        .attach(
            json!({"type": "instructions", "files": files}),
            "Instructions.",
        )
        .reply("Gone.")
        .save();
    let (window, next) = machine.forecast(&[]);
    assert_eq!(window.item("%deleted")["fate"], "dropped");
    assert_eq!(next.marks(), ["edited"]);
}

#[test]
fn a_loaded_tool_definition_is_lost_and_a_newer_client_says_so() {
    for (version, has_note) in [(REREADS, false), (NAMES, true)] {
        let machine = Machine::with(&[]);
        let mut session = begun(&machine, version);
        session.call("ToolSearch", json!({"query": "fetch"}), "", json!({}));
        session.last()["message"]["content"][0]["content"] =
            json!([{"type": "tool_reference", "tool_name": "Fetch"}]);
        let next = next(&machine, session.reply("Loaded."));
        assert!(next.items().all(|item| item["kind"] != "loaded-schema"));
        assert_eq!(
            tokens_of(&next, "note on lost tool definitions") > 0,
            has_note,
            "{version}"
        );
    }
}

#[test]
fn a_focus_is_echoed_and_restores_nothing() {
    let machine = newest_first(&["a.rs", "b.rs", "c.rs", "d.rs", "e.rs", "f.rs"]);
    begun(&machine, REREADS)
        .read_all(&["a.rs", "b.rs", "c.rs", "d.rs", "e.rs", "f.rs"])
        .reply("Read.")
        .save();
    assert_eq!(
        machine.forecast(&["--focus", "f.rs %focus"]).1.marks(),
        ["a", "b", "c", "d", "e", "focus"]
    );
}
