use serde_json::{Value, json};

use crate::support::Machine;
use crate::{each, layout_of, login_bug};

fn compacted() -> Machine {
    let (machine, mut session) = login_bug();
    session.compact("The auth bug is fixed. Do not modify the vendor folder.");
    session.attach(
        json!({"type": "compact_file_reference", "filename": machine.path("src/auth.ts")}),
        "A path.",
    );
    session
        .say("Tag it.")
        .bash("git tag v2", "")
        .bash("git status", "Clean.")
        .reply("Tagged.")
        .save();
    machine
}

#[test]
fn layout() {
    let machine = compacted();
    insta::assert_snapshot!(layout_of(
        &(machine.print(&["timeline"]) + "\n" + &machine.print(&["timeline", "--rewind", "2"]))
    ));
}

#[test]
fn each_prompt_has_its_growth_and_its_cause() {
    let (machine, session) = login_bug();
    let prompts = &machine.json(&["timeline"])["prompts"];
    let figure = |prompt: usize, field: &str| prompts[prompt][field].as_i64().unwrap();
    assert_eq!(each(prompts, "prompt"), json!([1, 2, 3]));
    assert_eq!(figure(2, "tokens"), session.tokens);
    assert_eq!(
        figure(0, "tokens") + figure(1, "growth") + figure(2, "growth"),
        session.tokens
    );
    assert_eq!(
        (&prompts[0]["cause"]["name"], &prompts[2]["cause"]["name"]),
        (&json!("src/auth.ts"), &json!("skill deploy"))
    );
}

#[test]
fn a_past_compaction_shows_what_came_back_and_what_its_summary_dropped() {
    let past = &compacted().json(&["timeline"])["compactions"][0];
    assert_eq!(past["after_prompt"], 3);
    assert_eq!(each(&past["restored"], "form"), json!(["reference"]));
    assert_eq!(each(&past["dropped"], "prompt"), json!([1, 2, 3]));
}

#[test]
fn checkpoints_are_the_last_hundred_until_the_session_is_cleaned_up() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.clock = -3 * 86_400;
    (0..102).for_each(|_| _ = session.say("More.").reply("Done."));
    session.save();
    let kept = || each(&machine.json(&["timeline"])["prompts"], "checkpoint");
    assert_eq!(kept(), (0..102).map(|index| index >= 2).collect::<Value>());
    assert!(machine.print(&["timeline"]).lines().count() <= 24);
    machine.write("~/.claude/settings.json", r#"{"cleanupPeriodDays": 2}"#);
    assert_eq!(kept(), Value::from(vec![false; 102]));
}

#[cfg(unix)]
#[test]
fn a_rewind_leaves_commands_subagents_outside_changes_and_links() {
    let machine = Machine::with(&[("real.ts", "a"), ("plain.ts", "a")]);
    machine.link("link.ts", "real.ts");
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("One.")
        .bash("rm old.ts", "")
        .reply("Done.")
        .say("Two.")
        .write("link.ts", "b")
        .write("plain.ts", "b");
    session
        .bash("ls", "")
        .call(
            "Agent",
            json!({"description": "Tidy up"}),
            "Tidied.",
            json!({}),
        )
        .reply("Done.");
    let changed =
        json!({"type": "edited_text_file", "filename": machine.path("plain.ts"), "snippet": "c"});
    session
        .say("Three.")
        .attach(changed, "c")
        .reply("Seen.")
        .save();
    let left = |prompt| {
        each(
            &machine.json(&["timeline", "--rewind", prompt])["not_undone"],
            "by",
        )
    };
    assert_eq!(left("1"), json!(["command", "link", "subagent", "outside"]));
    assert_eq!(left("3"), json!(["outside"]));
    assert_eq!(machine.run(&["timeline", "--rewind", "4"]).status, 2);
}
