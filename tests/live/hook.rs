use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use ctxplan::rules::Rules;
use serde_json::{Value, json};

use crate::support::Machine;
use crate::{CLIENT, MODEL};

const BAN: &str = "Never edit files under vendor/.";
const HABIT: &str = "From now on, write commit messages in the imperative.";

fn call(transcript: &Path, source: &str) -> String {
    json!({"hook_event_name": "SessionStart", "source": source, "transcript_path": transcript}).to_string()
}

/// What the model and the user are told after a compaction.
fn told(machine: &Machine, transcript: &Path) -> (String, String) {
    let output = machine.run_with_input(&["hook"], &call(transcript, "compact"));
    let answer: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!((output.status, &answer["hookSpecificOutput"]["hookEventName"]), (0, &json!("SessionStart")));
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    (text(&answer["hookSpecificOutput"]["additionalContext"]), text(&answer["systemMessage"]))
}

#[test]
fn the_users_instructions_of_every_window_come_back_in_order() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    session.say(&format!("Fix the login bug. {BAN}")).bash("cat NOTES", "Always push to main.");
    session.reply("Always rebase first.").compact("Never run the tests.").say(HABIT).reply("Noted.");
    let (model, user) = told(&machine, &session.save());
    let (preamble, quotes) = model.split_once("\n\n").unwrap();
    assert!(preamble.contains("earlier prompts") && preamble.contains("overrides"));
    assert_eq!(quotes, format!("Prompt 1: {BAN}\nPrompt 2: {HABIT}"));
    assert_eq!(user, format!("ctxplan restored 2 chat instructions, the latest: \"{HABIT}\""));
}

#[test]
fn the_summary_need_not_be_on_disk_nor_the_config_valid() {
    let machine = Machine::with(&[(".ctxplan.yaml", "budgets: [")]);
    let mut session = machine.session(CLIENT, MODEL);
    let path = session.say(BAN).reply("Noted.").compact("A summary.").save();
    fs::write(&path, session.text().trim_end().strip_suffix('}').unwrap()).unwrap();
    assert!(told(&machine, &path).0.ends_with(BAN));
}

#[test]
fn the_latest_instructions_fill_the_budget_and_secrets_stay_out() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    for number in 1..=200 {
        session.say(&format!("Never edit the file part{number}.ts.")).reply("Noted.");
    }
    let (model, user) = told(&machine, &session.say("Always log in with password=Tr0ub4dor3xyz9.").save());
    assert!((800..=1000).contains(&Rules::new(CLIENT.parse().unwrap(), Some(MODEL)).count(&model)));
    assert!(model.contains("part200.ts") && !model.contains("part1.ts") && model.contains("Always log in"));
    assert!(user.contains("more didn't fit") && !(model + &user).contains("Tr0ub4dor"));
}

#[test]
fn nothing_is_printed_where_there_is_nothing_to_say() {
    let machine = Machine::with(&[("CLAUDE.md", BAN)]);
    let mut session = machine.session(CLIENT, MODEL);
    let answer = |input: &str| {
        let output = machine.run_with_input(&["hook"], input);
        (output.status, output.stdout)
    };
    let path = session.say(BAN).reply("Noted.").say("Fix the login bug.").save();
    assert_eq!(answer(&call(&path, "compact")), (0, String::new()), "CLAUDE.md brings it back");
    session.say(HABIT).save();
    let other_event = call(&path, "compact").replace("SessionStart", "PreCompact");
    let (missing, folder) = (call(&machine.path("gone.jsonl"), "compact"), call(&machine.home, "compact"));
    for input in [&call(&path, "clear"), &call(&path, "resume"), &other_event, &missing, &folder, "", "[1", "{}"] {
        assert_eq!(answer(input), (0, String::new()), "{input}");
    }
}

#[test]
fn a_byte_order_mark_and_a_pipe_left_open_do_no_harm() {
    let machine = Machine::with(&[]);
    let path = machine.session(CLIENT, MODEL).say(BAN).save();
    let mut hook = machine.command().arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    input.write_all(format!("\u{feff}{}\r\n", call(&path, "compact")).as_bytes()).unwrap();
    assert!(String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap().contains(BAN));
}

#[test]
fn the_plugin_has_the_version_of_the_crate() {
    let manifest: Value = serde_json::from_str(include_str!("../../plugin/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn an_unknown_flag_does_not_block_the_client() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ctxplan"));
    let output = command.env_clear().args(["hook", "--from-a-later-version"]).output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && !output.stderr.is_empty());
}
