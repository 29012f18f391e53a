//! Folders whose paths give one name, so that their transcripts lie together.

use std::fs;

use serde_json::json;

use crate::support::{Machine, Session};
use crate::{NEWEST, OPUS};

/// A session in the working folder that holds its id as a mark.
fn session(machine: &Machine, id: &str, minute: i64) -> Session {
    let mut session = machine.session(NEWEST, OPUS);
    id.clone_into(&mut session.id);
    session.clock = minute * 60;
    session.say(&format!("%{id}")).reply("Done.");
    session
}

fn listed(machine: &Machine) -> Vec<String> {
    let report = machine.json(&["sessions"]);
    let sessions = report["sessions"].as_array().unwrap().iter();
    sessions
        .map(|it| it["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_command_keeps_to_its_own_folder() {
    for (own, other) in [("~/仕事", "~/趣味"), ("~/a-b", "~/a/b"), ("~/a_b", "~/a.b")] {
        let machine = Machine::with(&[]).cd(other);
        session(&machine, "other", 2).save();
        let machine = machine.cd(own);
        assert_eq!(machine.window(&[]).marks(), [""; 0], "{own}");

        session(&machine, "own", 1).save();
        fs::remove_dir(machine.path(other)).unwrap();
        assert_eq!(listed(&machine), ["own"]);
        assert_eq!(machine.window(&[]).marks(), ["own"]);
        assert!(machine.print(&["handoff"]).contains("%own"));
        assert_eq!(machine.json(&["audit"])["sessions"], 1);
        assert_eq!(machine.json(&["verify"])["transcripts"], 1);
        assert_eq!(machine.window(&["--session", "other"]).marks(), ["other"]);
    }
}

#[test]
fn an_old_subagents_file_is_billed_to_its_own_project() {
    let mut machine = Machine::with(&[]);
    for (dir, id) in [("~/a/b", "other"), ("~/a-b", "own")] {
        machine = machine.cd(dir);
        session(&machine, id, 1).save();
        let mut agent = session(&machine, &format!("agent-{id}"), 2);
        for record in &mut agent.records {
            record["isSidechain"] = json!(true);
            record["sessionId"] = json!(id);
        }
        agent.save();
    }
    assert_eq!(machine.json(&["audit"])["requests"], 2);
    assert_eq!(machine.json(&["audit", "--all"])["requests"], 4);
}

#[test]
fn a_session_that_moved_belongs_where_it_went() {
    let mut machine = Machine::with(&[("~/a-b/.git/HEAD", "")]);
    for (dir, id, minute) in [
        ("~/a-b", "moved", 1),
        ("~/a-b/.claude/worktrees/x", "worktree", 2),
        ("~/a_b", "other", 3),
        ("~/a_b/.claude/worktrees/y", "others-worktree", 4),
    ] {
        machine = machine.cd(dir);
        let mut session = session(&machine, id, minute);
        for record in &mut session.records {
            record["cwd"] = json!(machine.path("~/start"));
        }
        session
            .raw(json!({"type": "relocated", "relocatedCwd": machine.cwd}))
            .save();
    }
    assert_eq!(listed(&machine.cd("~/a-b")), ["worktree", "moved"]);
}

#[test]
fn a_namesakes_sessions_do_not_hide_those_of_the_parent() {
    let machine = Machine::with(&[]);
    session(&machine, "root", 1).save();
    let machine = machine.cd("~/app-web");
    session(&machine, "other", 2).save();
    assert_eq!(listed(&machine.cd("web")), ["root"]);
}
