//! Transcripts whose client logs nothing of what a compaction restores, read without their project.

use serde_json::json;

use crate::records::*;
use crate::support::{Machine, Session};

const OLD: &str = "2.1.30";

/// Saves the session as if it had run on another machine, and gives the flags that choose it.
fn from_elsewhere(machine: &Machine, session: &Session) -> [String; 2] {
    let folder = machine.cwd.file_name().unwrap().to_str().unwrap();
    machine.write(
        "~/copy.jsonl",
        session.text().replace(&format!("{folder}\""), "gone\""),
    );
    [
        "--session".to_owned(),
        machine.path("~/copy.jsonl").display().to_string(),
    ]
}

#[test]
fn written_files_outrank_the_last_read_ones() {
    let read = ["a.rs", "b.rs", "c.rs", "d.rs", "e.rs"];
    let machine = newest_first(&read);
    let mut session = begun(&machine, OLD);
    session
        .write("new.rs", "%new")
        .read_all(&read)
        .reply("%reply");
    let [flag, path] = from_elsewhere(&machine, &session);
    assert_eq!(
        machine.forecast(&[&flag, &path]).1.marks(),
        ["b", "c", "d", "e", "new"]
    );
}

#[test]
fn the_plan_skills_and_files_carry_through_unlogged_compactions() {
    let machine = newest_first(&["a.rs"]);
    let mut session = begun(&machine, OLD);
    session.read("a.rs").skill("ship", "%ship").call(
        "ExitPlanMode",
        json!({}),
        "Approved.",
        json!({"plan": "%plan"}),
    );
    for _ in 0..3 {
        session.reply("Done.").compact("Summary.").say("More.");
    }
    let [flag, path] = from_elsewhere(&machine, session.reply("Done."));
    let (window, next) = machine.forecast(&[&flag, &path]);
    assert_eq!(window.marks(), ["a", "plan", "ship"]);
    assert_eq!(next.marks(), ["a", "plan", "ship"]);
}
