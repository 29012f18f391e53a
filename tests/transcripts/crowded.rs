//! Windows with far more of one thing than any real session has.

use serde_json::json;

use crate::support::{Machine, Session};

const MANY: usize = 500;

fn crowded(machine: &Machine, step: impl Fn(&mut Session, usize)) -> Session {
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session.say("Begin.");
    (0..MANY).for_each(|index| step(&mut session, index));
    session
}

#[test]
fn only_the_tasks_that_have_not_ended_run_on_in_their_order() {
    let machine = Machine::with(&[]);
    let mut session = crowded(&machine, |session, index| {
        let job = json!({"command": "make", "description": format!("job {index}")});
        session.call(
            "Bash",
            job,
            "Started.",
            json!({"backgroundTaskId": format!("t{index}")}),
        );
        if index % 200 != 90 {
            session.say(&format!(
                "<task-notification><task-id>t{index}</task-id></task-notification>"
            ));
        }
    });
    session.reply("Done.").save();
    let next = machine.forecast(&[]).1;
    let jobs = next
        .items()
        .filter_map(|item| item["text"].as_str()?.strip_prefix("job ")?.lines().next());
    assert_eq!(jobs.collect::<Vec<_>>(), ["90", "290", "490"]);
}

#[test]
fn models_that_take_turns_are_each_sent_their_own_thinking() {
    let machine = Machine::with(&[]);
    let session = crowded(&machine, |session, index| {
        let (model, thought) = [("claude-opus-5", "%even"), ("claude-opus-5-5", "%odd")][index % 2];
        session.model = model.to_owned();
        session.tokens = 20_000 + 10 * (index / 2) as i64;
        session.respond(json!([{"type": "thinking", "thinking": thought}]), 10);
    });
    session.save();
    let window = machine.window(&[]);
    assert_eq!(window.marks(), ["odd"; MANY / 2]);
    assert_eq!(
        (window.tokens(), window.category("unattributed")),
        (session.tokens, 0)
    );
}

#[test]
fn a_skill_that_runs_again_and_again_returns_once() {
    let machine = Machine::with(&[]);
    let mut session = crowded(&machine, |session, index| {
        _ = session.skill(&format!("s{}", index % 2), &format!("%run{index}"))
    });
    session.reply("Done.").save();
    assert_eq!(machine.forecast(&[]).1.marks(), ["run498", "run499"]);
}
