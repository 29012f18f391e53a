//! What `ctxplan hook` answers the plugin's module, and that it is what the preview showed.

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};
use crate::{briefing, long_session, start, with_plugin};

/// The answer just before a compaction, to a question with these fields and the usual ones.
fn ask(machine: &Machine, session: &Session, fields: Value) -> Value {
    session.save();
    let mut question = json!({"hook_event_name": "session.compact", "session_id": session.id, "is_automatic": false, "last_row": session.leaf});
    question
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    let output = machine.run_with_input(&["hook"], &question.to_string());
    assert_eq!(output.status, 0);
    serde_json::from_str(&output.stdout).unwrap_or_default()
}

#[test]
fn the_preview_is_what_its_line_to_paste_sends() {
    let machine = with_plugin(json!({"budget": 1200}));
    let session = long_session(&machine);
    session.save();
    for flags in [
        &["--focus", "refund"][..],
        &["--focus", "refund", "--instant"],
        &[],
    ] {
        let command = machine.json(&[&["compact"], flags].concat())["command"].take();
        let typed = command.as_str().unwrap().strip_prefix("/compact").unwrap();
        let answer = ask(
            &machine,
            &session,
            json!({"instructions": typed, "budget": 1200}),
        );
        assert_eq!(answer["briefing"], briefing(&machine, flags), "{typed}");
        assert_eq!(answer["row"].is_string(), flags.contains(&"--instant"));
    }
}

#[test]
fn the_preview_is_also_what_the_hook_gives_with_the_next_prompt() {
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "ctxplan hook"}]}]}});
    let machine = Machine::with(&[(".claude/settings.json", &settings.to_string())]);
    let mut session = long_session(&machine);
    session.save();
    let preview = briefing(&machine, &["--focus", "login"]);
    session.compact("A summary that names searchLimit3.");
    session.say("<command-name>/compact</command-name><command-args>login</command-args>");
    let call = json!({"hook_event_name": "UserPromptSubmit", "transcript_path": session.save()});
    let output: Value =
        serde_json::from_str(&machine.run_with_input(&["hook"], &call.to_string()).stdout).unwrap();
    assert_eq!(output["hookSpecificOutput"]["additionalContext"], preview);
    assert!(preview.contains("loginLimit59") && preview.len() <= 10_000);
}

#[test]
fn an_instant_compaction_falls_back_to_the_summary_and_says_why() {
    let machine = Machine::with(&[]);
    let mut short = start(&machine);
    short.say("Hello.").reply("Hello.");
    let long = long_session(&machine);
    for (session, fields, reason) in [
        (
            &short,
            json!({"instructions": "--instant the cart"}),
            "free too little",
        ),
        (
            &long,
            json!({"instructions": "the cart", "instant": true, "version": "2.1.346"}),
            "only since 2.1.347",
        ),
        (
            &long,
            json!({"instructions": "--instant the cart", "budget": 0}),
            "no briefing",
        ),
    ] {
        let answer = ask(&machine, session, fields);
        assert_eq!(
            (&answer["row"], &answer["instructions"]),
            (&Value::Null, &json!("the cart"))
        );
        assert!(
            answer["line"].as_str().unwrap().contains(reason),
            "{answer}"
        );
    }
}

#[test]
fn the_prompt_that_sets_off_an_instant_compaction_is_kept_and_not_quoted() {
    let machine = Machine::with(&[]);
    let mut session = long_session(&machine);
    session.say("Now the invoices.");
    let answer = ask(
        &machine,
        &session,
        json!({"instant": true, "is_automatic": true}),
    );
    assert!(
        answer["row"].is_string() && !answer["briefing"].as_str().unwrap().contains("invoices")
    );
}

#[test]
fn a_rewind_that_is_not_logged_yet_stays_away() {
    let machine = Machine::with(&[]);
    let mut session = start(&machine);
    session
        .say("Keep the API.")
        .bash("make", &lines(5))
        .reply("Noted.");
    session
        .say("Try the risky idea.")
        .reply("Tried.")
        .rewind("Try the risky");
    let text = ask(&machine, &session, json!({}))["briefing"].to_string();
    assert!(
        text.contains("Keep the API.") && !text.contains("risky"),
        "{text}"
    );
}

#[test]
fn there_is_no_answer_while_the_transcript_lacks_the_last_message() {
    let machine = Machine::with(&[]);
    let answer = ask(
        &machine,
        &long_session(&machine),
        json!({"instant": true, "last_row": "unlogged"}),
    );
    assert_eq!(answer, Value::Null);
}

#[test]
fn the_hook_keeps_quiet_where_the_module_has_briefed() {
    let machine = Machine::with(&[]).set("CTXPLAN_BRIEFED", "1");
    let call = json!({"hook_event_name": "SessionStart", "source": "compact", "transcript_path": long_session(&machine).save()});
    assert_eq!(
        machine.run_with_input(&["hook"], &call.to_string()).stdout,
        ""
    );
}

#[test]
fn a_compaction_just_after_another_is_briefed_in_full() {
    let machine = Machine::with(&[]);
    let mut session = long_session(&machine);
    let first = ask(&machine, &session, json!({}))["briefing"].take();
    session.last_hook = json!({"hookSpecificOutput": {"additionalContext": first}});
    session.compact("A summary.").log_hook("SessionStart");
    let second = ask(&machine, &session, json!({}))["briefing"].to_string();
    assert!(
        second.contains("spell it colour") && !second.contains("closing reply"),
        "{second}"
    );
}

#[test]
fn after_another_plugins_compaction_the_hook_cites_no_summary() {
    let machine = Machine::with(&[]);
    let mut session = start(&machine);
    session
        .say("Ship it.")
        .skill("ship", "Tag before you ship.")
        .reply("Begun.");
    session.compact_by_plugin(Some("Compacted."), None);
    let call = json!({"hook_event_name": "UserPromptSubmit", "transcript_path": session.save()});
    let told = machine.run_with_input(&["hook"], &call.to_string()).stdout;
    assert!(
        told.contains("with no summary") && told.contains("Tag before you ship."),
        "{told}"
    );
}
