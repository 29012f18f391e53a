//! What `--invoke` adds.

use crate::support::Machine;
use crate::{SETTINGS, skill};

const FILE: &str = ".claude/skills/ship/SKILL.md";
const INVOKE: [&str; 2] = ["--invoke", "ship"];

fn with_body(body: &str) -> Machine {
    Machine::with(&[(FILE, &format!("---\ndescription: Ships.\n---\n{body}"))])
}

#[test]
fn the_body_arrives_once_by_either_name() {
    let machine = Machine::with(&[(FILE, &skill("ship", "name: send"))]);
    assert_eq!(
        machine.sent(&["--invoke", "send", "--invoke", "/ship"]),
        "ship ship_body"
    );
}

#[test]
fn a_forked_or_denied_skill_adds_no_body() {
    assert_eq!(
        Machine::with(&[(FILE, &skill("ship", "context: fork"))]).sent(&INVOKE),
        "ship"
    );
    let denied = Machine::with(&[
        (FILE, &skill("ship", "")),
        (SETTINGS, r#"{"permissions": {"deny": ["Skill(ship)"]}}"#),
    ]);
    assert_eq!(denied.sent(&INVOKE), "ship");
}

#[test]
fn placeholders_are_filled_as_far_as_they_can_be_without_arguments() {
    let machine = with_body("%body ($ARGUMENTS) $0 $ARGUMENTS[1] ${CLAUDE_PROJECT_DIR}");
    let window = machine.window(&["--fresh", "--invoke", "ship"]);
    let ending = format!("%body () $0 $ARGUMENTS[1] {}", machine.cwd.display());
    assert!(
        window.item("%body")["text"]
            .as_str()
            .unwrap()
            .ends_with(&ending)
    );
}

#[test]
fn mentioned_files_are_attached_from_the_working_folder_with_their_instructions() {
    let machine = with_body(
        "@a/one.txt, @a/one.txt @\"t wo\" @rows#L2-3 @${CLAUDE_SKILL_DIR}/own.md `@code` @missing",
    );
    machine
        .write("a/one.txt", "%one")
        .write("a/CLAUDE.md", "%nested")
        .write("t wo", "%two")
        .write("code", "%code");
    machine
        .write("rows", "%r1\n%r2\n%r3\n%r4")
        .write(".claude/skills/ship/own.md", "%own");
    assert_eq!(machine.sent(&INVOKE), "nested one own r2 r3 two");
}

#[test]
fn its_commands_are_not_run_and_a_warning_says_so() {
    let machine = with_body("State: !`touch ran`");
    machine.assert_warns(&INVOKE, "SKILL.md", "aren't run");
    assert!(!machine.path("ran").exists());
}
