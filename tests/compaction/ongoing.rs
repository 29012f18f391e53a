//! The plan, the task list and background work.

use serde_json::json;

use crate::records::*;
use crate::support::{Machine, Session, lines};

const PLAN: &str = "~/.claude/plans/quiet-otter.md";

pub(crate) fn planning(machine: &Machine) -> Session {
    machine.write(PLAN, format!("{}%plan", lines(600)));
    let mut session = begun(machine, NAMES);
    session.say("Plan it.").attach(
        json!({"type": "plan_mode", "planFilePath": machine.path(PLAN)}),
        "%mode",
    );
    session
}

#[test]
fn the_plan_returns_whole_and_takes_no_slot() {
    let machine = Machine::with(&[]);
    let next = next(
        &machine,
        planning(&machine)
            .read(machine.path(PLAN).to_str().unwrap())
            .reply("Planned."),
    );
    assert_eq!(
        (next.marks(), next.references()),
        (vec!["mode", "plan"], vec![])
    );
}

#[test]
fn the_plan_outlives_its_mode_and_a_compaction() {
    let machine = Machine::with(&[]);
    let mut session = planning(&machine);
    session
        .call("ExitPlanMode", json!({}), "Approved.", json!({}))
        .reply("Starting.");
    assert_eq!(next(&machine, &session).marks(), ["plan"]);
    let restored = json!({"type": "plan_file_reference", "planFilePath": machine.path(PLAN), "planContent": "%old"});
    session
        .compact("Summary.")
        .attach(restored, "%old")
        .say("More.")
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), ["plan"]);
}

#[test]
fn only_work_that_still_runs_leaves_a_note() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    for id in ["running", "finished", "stopped"] {
        let input = json!({"command": "make watch", "description": format!("%{id}")});
        session.call("Bash", input, "Started.", json!({"backgroundTaskId": id}));
    }
    session.call(
        "Agent",
        json!({"description": "%agent"}),
        "Off.",
        json!({"status": "async_launched", "agentId": "a"}),
    );
    session.call(
        "TaskStop",
        json!({"task_id": "stopped"}),
        "Stopped.",
        json!({}),
    );
    session
        .say("<task-notification><task-id>finished</task-id></task-notification>")
        .reply("Noted.");
    assert_eq!(next(&machine, &session).marks(), ["agent", "running"]);
    assert_eq!(next(&machine, session.exit()).marks(), [""; 0]);
}

#[test]
fn the_task_list_returns_only_when_its_reminder_is_due() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    let task = json!({"id": "1", "subject": "%task", "status": "pending"});
    machine.write(
        &format!("~/.claude/tasks/{}/1.json", session.id),
        task.to_string(),
    );
    session.call("TaskCreate", json!({}), "Created.", json!({}));
    for _ in 0..8 {
        session.reply("Working.");
    }
    assert_eq!(next(&machine, &session).marks(), [""; 0]);
    assert_eq!(next(&machine, session.reply("Working.")).marks(), ["task"]);
    session
        .attach(json!({"type": "task_reminder", "content": []}), "Tasks.")
        .reply("Working.");
    assert_eq!(next(&machine, &session).marks(), [""; 0]);
}
