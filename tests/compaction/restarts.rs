//! What a new process remembers, and how a transcript shows that one began.

use serde_json::json;

use crate::listings::add_skill;
use crate::ongoing::planning;
use crate::records::*;
use crate::support::Machine;

#[test]
fn after_a_restart_the_last_calls_win_and_all_else_is_forgotten() {
    let read = ["a.rs", "b.rs", "c.rs", "d.rs", "e.rs", "f.rs"];
    let machine =
        newest_first(&[&["mentioned.rs", "printed.rs", "src/CLAUDE.md"], &read[..]].concat());
    let mut session = begun(&machine, REREADS);
    session
        .read_all(&read)
        .say("More.")
        .attach_file("mentioned.rs", "")
        .bash("cat printed.rs", "");
    session
        .load("src/CLAUDE.md", "")
        .skill("ship", "%ship")
        .reply("Done.")
        .exit();
    assert_eq!(next(&machine, &session).marks(), ["b", "c", "d", "e", "f"]);
}

#[test]
fn a_restart_keeps_the_skills_that_were_restored_but_not_the_files() {
    let machine = newest_first(&["a.rs"]);
    let mut session = begun(&machine, NAMES);
    session
        .compact("Summary.")
        .name_file("a.rs")
        .restore_skills(&["early"], &[])
        .say("More.")
        .skill("middle", "%middle");
    let next = next(
        &machine,
        session
            .reply("Done.")
            .exit()
            .say("Back.")
            .skill("late", "%late")
            .reply("Done."),
    );
    assert_eq!(
        (next.marks(), next.references()),
        (vec!["early", "late"], vec![])
    );
}

#[test]
fn a_read_after_a_restart_makes_a_nested_file_in_the_window_known_again() {
    let machine = Machine::with(&[("src/CLAUDE.md", "%nested"), ("src/a.rs", "")]);
    let mut session = begun(&machine, NAMES);
    session
        .read("src/a.rs")
        .load("src/CLAUDE.md", "%nested")
        .reply("Read.")
        .exit();
    assert_eq!(next(&machine, &session).marks(), [""; 0]);
    assert_eq!(
        next(
            &machine,
            session.say("Back.").read("src/a.rs").reply("Read.")
        )
        .marks(),
        ["nested"]
    );
}

#[test]
fn a_newer_client_forgets_revealed_skills_at_a_restart() {
    for (version, listed) in [(RELISTS, 2), (NAMES, 0)] {
        let machine = Machine::with(&[("web/a.rs", "")]);
        add_skill(&machine, "", "woken", "paths: web/**");
        add_skill(&machine, "web/", "nested", "");
        let mut session = begun(&machine, version);
        session
            .read("web/a.rs")
            .list_skills(&["dataviz", "woken", "nested"])
            .reply("Read.")
            .exit();
        assert_eq!(next(&machine, &session).marks().len(), listed, "{version}");
    }
}

#[test]
fn a_new_process_sends_the_listing_that_a_compaction_dropped() {
    let machine = Machine::with(&[]);
    add_skill(&machine, "", "ship", "");
    let mut session = begun(&machine, REREADS);
    session
        .list_skills(&["ship"])
        .reply("Done.")
        .compact("Summary.")
        .say("More.")
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), [""; 0]);
    assert_eq!(next(&machine, session.exit()).marks(), ["ship"]);
}

#[test]
fn a_fork_is_a_restart_that_also_loses_the_plan() {
    let machine = Machine::with(&[]);
    let mut session = planning(&machine);
    session.skill("ship", "%ship").reply("Planned.");
    for record in session
        .records
        .iter_mut()
        .filter(|record| record["type"] == "assistant")
    {
        record["requestSessionId"] = json!("the-original");
    }
    assert_eq!(
        next(&machine, session.say("Another way.").reply("Fine.")).marks(),
        ["mode"]
    );
}

#[test]
fn an_older_fork_shows_in_its_prompt_ids() {
    for (ids, skills) in [
        (["fork", "fork", "later"], vec!["own"]),
        (["one", "two", "three"], vec!["copied", "own"]),
    ] {
        let machine = Machine::with(&[]);
        let mut session = machine.session(REREADS, MODEL);
        session.say("One.").last()["promptId"] = json!(ids[0]);
        session
            .skill("copied", "%copied")
            .reply("Done.")
            .say("Two.")
            .last()["promptId"] = json!(ids[1]);
        session
            .skill("own", "%own")
            .reply("Done.")
            .say("Three.")
            .last()["promptId"] = json!(ids[2]);
        assert_eq!(next(&machine, session.reply("Done.")).marks(), skills);
    }
}

#[test]
fn without_an_exit_record_a_whole_listing_after_a_compaction_shows_a_restart() {
    let machine = newest_first(&["restored.rs", "mentioned.rs"]);
    let mut session = begun(&machine, UNRENDERED);
    session
        .reply("Done.")
        .compact("Summary.")
        .attach_file("restored.rs", "")
        .say("More.")
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), ["restored"]);
    session
        .say("Back.")
        .attach_file("mentioned.rs", "")
        .list_skills(&["dataviz"])
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), ["mentioned"]);
}
