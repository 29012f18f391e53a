//! An earlier compaction outranks the table, but only where it proves something.

use serde_json::json;

use crate::listings::add_skill;
use crate::records::*;
use crate::support::{Machine, Session};

fn compacted(machine: &Machine, version: &str) -> Session {
    let mut session = begun(machine, version);
    session.say("Go.").reply("Gone.").compact("Summary.");
    session
}

fn overrules_table(machine: &Machine) -> bool {
    machine.json(&["compact"])["notes"]
        .to_string()
        .contains("Unlike the table")
}

#[test]
fn a_client_that_read_files_again_is_taken_to_do_so_again() {
    let machine = newest_first(&["a.rs"]);
    let mut session = compacted(&machine, NAMES);
    assert_eq!(
        next(
            &machine,
            session.attach_file("a.rs", "").say("More.").reply("Done.")
        )
        .marks(),
        ["a"]
    );
    assert!(overrules_table(&machine));
}

#[test]
fn a_small_file_as_a_path_is_proof_unless_it_has_changed_since() {
    let machine = newest_first(&["a.rs"]);
    let mut session = compacted(&machine, REREADS);
    session.name_file("a.rs").say("More.").reply("Done.");
    assert_eq!(next(&machine, &session).references(), ["a.rs"]);
    machine.touch("a.rs", 600);
    assert_eq!(next(&machine, &session).marks(), ["a"]);
    assert!(!overrules_table(&machine));
}

#[test]
fn a_listing_is_proof_only_if_the_compaction_itself_sent_it() {
    let machine = Machine::with(&[]);
    add_skill(&machine, "", "ship", "");
    let mut session = compacted(&machine, REREADS);
    session
        .list_skills(&["ship", "dataviz"])
        .say("More.")
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), ["ship"]);
    let mut session = compacted(&machine, REREADS);
    session
        .say("More.")
        .list_skills(&["ship", "dataviz"])
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), [""; 0]);
}

#[test]
fn a_listing_that_did_not_return_is_taken_to_stay_away() {
    let machine = Machine::with(&[]);
    add_skill(&machine, "", "ship", "");
    let mut session = compacted(&machine, NAMES);
    assert_eq!(
        next(
            &machine,
            session
                .list_agents(&["critic"], &[])
                .say("More.")
                .reply("Done.")
        )
        .marks(),
        ["critic"]
    );
}

#[test]
fn a_client_that_kept_no_message_is_taken_to_keep_none() {
    let machine = Machine::with(&[]);
    let mut session = compacted(&machine, NAMES);
    let boundary = session.records.len() - 2;
    session.records[boundary]["compactMetadata"] = json!({"trigger": "manual"});
    session
        .say("One.")
        .reply("Done.")
        .say("Two.")
        .reply("%last");
    assert_eq!(next(&machine, &session).marks(), [""; 0]);
}

#[test]
fn another_version_s_compaction_proves_nothing() {
    let machine = newest_first(&["a.rs"]);
    let mut session = compacted(&machine, REREADS);
    session
        .attach_file("a.rs", "")
        .say("Updated.")
        .reply("Done.")
        .last()["version"] = json!(NAMES);
    assert_eq!(next(&machine, &session).references(), ["a.rs"]);
}
