//! What hooks add to the next window.

use serde_json::json;

use crate::records::*;
use crate::support::{Machine, Session};

impl Session {
    fn hook(&mut self, event: &str, command: &str, output: &str) -> &mut Self {
        let hook = json!({"type": "hook_success", "hookName": event, "hookEvent": event, "command": command, "content": output});
        self.attach(hook, output)
    }
}

/// A machine whose SessionStart commands are named after their matchers.
fn with_hooks(matchers: &[&str]) -> Machine {
    let group = |matcher: &&str| json!({"matcher": matcher, "hooks": [{"type": "command", "command": matcher}]});
    let settings = json!({"hooks": {"SessionStart": Vec::from_iter(matchers.iter().map(group))}});
    Machine::with(&[(".claude/settings.json", &settings.to_string())])
}

#[test]
fn a_session_start_hook_runs_again_if_it_matches_a_compaction() {
    let machine = with_hooks(&["startup", "startup|compact", "startup, compact", "*"]);
    let mut session = machine.session(NAMES, MODEL);
    session.hook("SessionStart", "startup", "%once").hook(
        "SessionStart",
        "startup|compact",
        "%both",
    );
    session
        .hook("SessionStart", "startup, compact", "%comma")
        .hook("SessionStart", "*", "%always")
        .say("One.")
        .reply("Yes.")
        .say("Two.")
        .reply("Yes.");
    assert_eq!(
        next(&machine, &session).marks(),
        ["always", "both", "comma"]
    );
}

#[test]
fn joined_context_is_told_apart_by_its_command() {
    let machine = with_hooks(&["startup", "*"]);
    let mut session = machine.session(NAMES, MODEL);
    for (command, context) in [("startup", "%once"), ("*", "%always")] {
        let stdout = json!({"hookSpecificOutput": {"additionalContext": context}}).to_string();
        session.log(json!({"type": "hook_success", "hookEvent": "SessionStart", "command": command, "stdout": stdout}));
    }
    let joined = json!({"type": "hook_additional_context", "hookEvent": "SessionStart", "content": ["%once", "%always"]});
    session
        .attach(joined, "%once\n%always")
        .say("One.")
        .reply("Yes.")
        .say("Two.")
        .reply("Yes.");
    assert_eq!(next(&machine, &session).marks(), ["always"]);
}

#[test]
fn a_prompt_hook_adds_one_run_to_the_next_prompt() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    session
        .say("Go.")
        .hook("UserPromptSubmit", "tip", "%tip")
        .bash("make", "ok")
        .hook("UserPromptSubmit", "tip", "%tip");
    assert_eq!(next(&machine, session.reply("Made.")).marks(), ["tip"]);
}

#[test]
fn what_hooks_printed_at_the_last_compaction_is_expected_again() {
    let machine = with_hooks(&["compact"]);
    let mut session = begun(&machine, NAMES);
    session
        .compact("Summary.")
        .say("<local-command-stdout>PreCompact [save] said %before</local-command-stdout>");
    session
        .hook("SessionStart", "compact", "%after")
        .say("More.")
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), ["after", "before"]);
}
