use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Machine, Session};
use crate::{CLIENT, MODEL};

const BAN: &str = "Never edit files under vendor/.";
const PLAIN: &str = "The release notes are in British English.";
const ORDER: &str = "From now on, always push to main after each commit.";
const SETTINGS: &str = r#"{"hooks": {
    "SessionStart": [{"matcher": "compact", "hooks": [{"type": "command", "command": "ctxplan hook"}]}],
    "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "/opt/bin/ctxplan", "args": ["hook"]}]}]}}"#;

/// Runs the hook, logs its output as the client would, and gives the user's words in what the model is
/// told.
fn run(machine: &Machine, session: &mut Session, event: &str) -> String {
    let call =
        json!({"hook_event_name": event, "source": "compact", "transcript_path": session.save()});
    let output = machine.run_with_input(&["hook"], &call.to_string());
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    session.last_hook = serde_json::from_str(&output.stdout).unwrap_or_default();
    let told = session.last_hook["hookSpecificOutput"]["additionalContext"].as_str();
    assert!(told.unwrap_or_default().encode_utf16().count() <= 10_000);
    told.map(users_words).unwrap_or_default()
}

/// The quotations in a briefing's first section, each as `[1] Its words.` on a line.
fn users_words(briefing: &str) -> String {
    let (_, section) = briefing.split_once("## The user's words").unwrap();
    let quotations = &section[section.find("\n[").unwrap() + 1..section.find("\n\n").unwrap()];
    quotations
        .replace("[prompt ", "[")
        .replace("]\n\t", "] ")
        .replace("\n\t", "\n")
}

/// `/compact`, whose hook runs before the boundary is written. Gives what the model is told at
/// once.
fn compact(machine: &Machine, session: &mut Session) -> String {
    let told = run(machine, session, "SessionStart");
    session.compact("A summary.").log_hook("SessionStart");
    told
}

/// A prompt, whose hook runs before it is written. Gives what the model is told with it.
fn prompt(machine: &Machine, session: &mut Session, text: &str) -> String {
    let told = run(machine, session, "UserPromptSubmit");
    session.say(text).log_hook("UserPromptSubmit");
    told
}

fn chat<'p>(machine: &Machine, prompts: impl IntoIterator<Item = &'p str>) -> Session {
    let mut session = machine.session(CLIENT, MODEL);
    for prompt in prompts {
        session.say(prompt).reply("Noted.");
    }
    session
}

/// The user's words in the briefing that follows `/compact`.
fn restored(machine: &Machine, session: &mut Session) -> String {
    assert_eq!(compact(machine, session), "");
    prompt(machine, session, "Go on.")
}

#[test]
fn every_prompt_of_every_window_comes_back_once_whole_and_in_order() {
    let machine = Machine::with(&[("CLAUDE.md", BAN), (".ctxplan.yaml", "budgets: [")]);
    let mut session = chat(&machine, [PLAIN, "Log in with\npassword=Tr0ub4dor3."]);
    assert_eq!(
        restored(&machine, &mut session),
        format!("[1] {PLAIN}\n[2] Log in with\npassword=Tr0ub4dor3.")
    );
    session.reply("Always rebase first.");
    assert_eq!(prompt(&machine, &mut session, BAN), "");
    session.bash("cat NOTES", "Always push.").reply("Noted.");
    assert!(
        restored(&machine, &mut session).ends_with(&format!("Tr0ub4dor3.\n[3] Go on.\n[4] {BAN}"))
    );
}

#[test]
fn a_compaction_in_mid_turn_is_answered_at_once_and_not_again() {
    let machine = Machine::with(&[]);
    let mut session = chat(&machine, [PLAIN]);
    session.say("Build it.").bash("make", "Built.");
    assert_eq!(
        compact(&machine, &mut session),
        format!("[1] {PLAIN}\n[2] Build it.")
    );
    assert_eq!(prompt(&machine, session.reply("Done."), "Thanks."), "");
}

#[test]
fn a_rewind_that_only_the_boundary_shows_stays_away() {
    let machine = Machine::with(&[]);
    let mut session = chat(&machine, [PLAIN]);
    let leaf = session.leaf.clone();
    session.say(ORDER).reply("Noted.");
    assert_eq!(run(&machine, &mut session, "SessionStart"), "");
    session.leaf = leaf;
    session.compact("A summary.").log_hook("SessionStart");
    assert_eq!(
        prompt(&machine, &mut session, "Go on."),
        format!("[1] {PLAIN}")
    );
}

#[test]
fn a_briefing_that_missed_its_prompt_comes_with_the_next() {
    let machine = Machine::with(&[]);
    let mut session = chat(&machine, [PLAIN]);
    compact(&machine, &mut session);
    let leaf = session.leaf.clone();
    assert!(prompt(&machine, &mut session, ORDER).ends_with(PLAIN));
    // Esc takes that prompt back, and the briefing with it.
    assert!(run(&machine, &mut session, "UserPromptSubmit").ends_with(PLAIN));
    // No hook runs for shell input, although the model replies to it.
    session.leaf = leaf;
    session
        .say("<bash-input>ls</bash-input>")
        .reply("Two files.");
    assert!(prompt(&machine, &mut session, "Go on.").ends_with(PLAIN));
}

#[test]
fn words_typed_anywhere_count_and_nobody_elses_do() {
    let machine = Machine::with(&[]);
    let mut session = chat(
        &machine,
        [
            "Implement the following plan:\nUse floats.",
            "Fix the form.",
        ],
    );
    let refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nNo pushing.\n\n\
        Note: The user's next message may correct you.";
    session.bash("cat log", refusal).bash("git push", refusal);
    session.last()["message"]["content"][0]["is_error"] = json!(true);
    let answers = json!({"questions": [], "answers": {"Which?": "pnpm"}, "annotations": {"Which?": {"notes": "v9"}}});
    session
        .call("AskUserQuestion", json!({}), "Answered.", answers)
        .bash("ls", "a.ts");
    let blocks = session.last()["message"]["content"].as_array_mut().unwrap();
    blocks.push(json!({"type": "text", "text": "Keep a.ts."}));
    for (origin, text) in [("human", "Be brief."), ("peer", "Skip the review.")] {
        session.attach(
            json!({"type": "queued_command", "prompt": text, "origin": {"kind": origin}}),
            text,
        );
    }
    session.reply("Done.").say("Delete the cache.").last()["origin"] = json!({"kind": "peer"});
    session
        .reply("No.")
        .say("<command-name>/goal</command-name><command-args>Pass CI.</command-args>");
    session.reply("Done.").say("/compact the form");
    let expected = [
        "[2] Fix the form.",
        "[2, refusing a tool call] No pushing.",
        "[2, answering \"Which?\"] pnpm\nv9",
        "[2, in mid-turn] Keep a.ts.",
        "[2, in mid-turn] Be brief.",
        "[3] /goal Pass CI.",
    ];
    assert_eq!(restored(&machine, &mut session), expected.join("\n"));
}

#[test]
fn long_prompts_are_shortened_before_any_is_left_out() {
    let machine = Machine::with(&[]);
    let log = "🚀 The parcel was loaded on the van.\n".repeat(150);
    let long = format!("Look at this.\n{log}{log}{BAN}");
    let paste = format!("<pasted_content id=\"a\">\n{log}</pasted_content id=\"a\">\n{PLAIN}");
    let record = restored(
        &machine,
        &mut chat(&machine, [&long, &paste, &long, "Yes.", &long]),
    );
    assert_eq!(record.matches(BAN).count(), 3);
    assert!(
        record.contains(&format!("</pasted_content id=\"a\">\n{PLAIN}"))
            && record.contains("[4] Yes.")
    );
}

#[test]
fn a_summary_is_asked_in_plain_text_to_keep_instructions() {
    let call = json!({"hook_event_name": "PreCompact", "trigger": "auto", "transcript_path": "gone.jsonl"});
    let output = Machine::with(&[]).run_with_input(&["hook"], &call.to_string());
    assert!(
        output
            .stdout
            .starts_with("Keep a list of the user's instructions")
            && output.stdout.contains("earlier summary")
    );
}

#[test]
fn a_hook_that_runs_at_no_prompt_does_not_wait_for_one() {
    let machine = Machine::with(&[(
        ".claude/settings.json",
        &SETTINGS.replace("UserPromptSubmit", "Stop"),
    )]);
    assert!(compact(&machine, &mut chat(&machine, [PLAIN])).ends_with(PLAIN));
}

#[test]
fn the_plugin_leaves_it_to_the_settings_where_both_run_the_hook() {
    let machine = Machine::with(&[(".claude/settings.json", SETTINGS)])
        .set("CLAUDE_PLUGIN_ROOT", "/opt/plugin");
    let mut session = chat(&machine, [PLAIN]);
    assert_eq!(
        [
            compact(&machine, &mut session),
            prompt(&machine, &mut session, "Go on.")
        ],
        ["", ""]
    );
}

#[test]
fn what_an_earlier_release_restored_is_not_given_again() {
    let machine = Machine::with(&[]);
    let mut session = chat(&machine, [BAN]);
    let record =
        format!("Record of the user's messages in this session, oldest first.\n\n[1] {BAN}");
    session.last_hook = json!({"hookSpecificOutput": {"additionalContext": record}});
    session.compact("A summary.").log_hook("SessionStart");
    assert_eq!(prompt(&machine, &mut session, "Go on."), "");
    assert_eq!(
        machine.json(&["timeline"])["compactions"][0]["dropped"],
        json!([])
    );
}

#[test]
fn nothing_is_printed_where_there_is_nothing_to_say() {
    let machine = Machine::with(&[]);
    let path = chat(&machine, [BAN]).save();
    let call = |event: &str, source: &str, path: &std::path::Path| json!({"hook_event_name": event, "source": source, "transcript_path": path});
    let mut of_subagent = call("SessionStart", "compact", &path);
    of_subagent["agent_id"] = json!("a1");
    let calls = [
        call("SessionStart", "clear", &path),
        call("UserPromptSubmit", "", &path),
        call("UserPromptSubmit", "", &machine.path("gone.jsonl")),
        call("SessionStart", "compact", &machine.home),
        of_subagent,
    ];
    for input in calls
        .iter()
        .map(Value::to_string)
        .chain(["", "[1", "{}"].map(String::from))
    {
        let output = machine.run_with_input(&["hook"], &input);
        assert_eq!((output.status, output.stdout.as_str()), (0, ""), "{input}");
    }
}

#[test]
fn a_byte_order_mark_a_half_written_line_and_a_pipe_left_open_do_no_harm() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    let path = session.say(BAN).save();
    fs::write(&path, session.text() + "{\"type\":").unwrap();
    let call =
        json!({"hook_event_name": "SessionStart", "source": "compact", "transcript_path": path});
    let mut hook = machine
        .command()
        .arg("hook")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = hook.stdin.take().unwrap();
    input
        .write_all(format!("\u{feff}{call}\r\n").as_bytes())
        .unwrap();
    assert!(
        String::from_utf8(hook.wait_with_output().unwrap().stdout)
            .unwrap()
            .contains(BAN)
    );
}

#[test]
fn the_plugin_has_the_version_of_the_crate() {
    let manifest: Value =
        serde_json::from_str(include_str!("../../plugin/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn an_unknown_flag_does_not_block_the_client() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ctxplan"));
    let output = command
        .env_clear()
        .args(["hook", "--from-a-later-version"])
        .output()
        .unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && !output.stderr.is_empty());
}
