//! When AGENTS.md stands in for CLAUDE.md.

use serde_json::json;

use crate::support::{Machine, lines};
use crate::{OLD, SETTINGS, USER_SETTINGS};

fn option(value: &str) -> String {
    json!({"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": value}}}})
        .to_string()
}

#[test]
fn it_loads_until_any_folder_of_the_start_has_a_claude_md() {
    let machine = Machine::with(&[
        ("AGENTS.md", "%plain"),
        (".claude/AGENTS.md", "%dotted"),
        ("CLAUDE.md", "<!-- blank -->"),
        ("~/.claude/CLAUDE.md", "%user"),
    ]);
    assert_eq!(machine.sent(&[]), "dotted plain user");
    assert_eq!(machine.sent(&OLD), "user");
    assert_eq!(
        machine.write("~/CLAUDE.md", "%above").sent(&[]),
        "above user"
    );
}

#[test]
fn a_nested_one_needs_a_read_that_succeeds_and_no_claude_md_beside_it() {
    let machine = Machine::with(&[
        ("a/AGENTS.md", "%shadowed"),
        ("a/CLAUDE.md", "%claude"),
        ("a/b/.claude/AGENTS.md", "%agents"),
        ("a/b/x", ""),
    ]);
    assert_eq!(
        machine.sent(&["--read", "a/b/x", "--read", "a/b/x"]),
        "agents claude"
    );
    assert_eq!(machine.sent_after_reading("a/b/missing"), "claude");
}

#[test]
fn a_very_long_nested_one_shrinks_to_a_preview() {
    let machine = Machine::with(&[
        ("a/AGENTS.md", &format!("%head\n{}%tail", lines(2000))),
        ("a/x", ""),
    ]);
    assert_eq!(machine.sent_after_reading("a/x"), "head");
}

#[test]
fn only_the_user_chooses_which_files_load() {
    let machine = Machine::with(&[
        ("AGENTS.md", "%agents"),
        ("CLAUDE.md", "%claude"),
        ("~/managed/CLAUDE.md", "%policy"),
    ]);
    let both = option("claude-md-and-agents-md");
    assert_eq!(machine.write(SETTINGS, &both).sent(&[]), "claude policy");
    assert_eq!(
        machine.write(USER_SETTINGS, &both).sent(&[]),
        "agents claude policy"
    );
    assert_eq!(
        machine
            .write(USER_SETTINGS, option("managed-only"))
            .sent(&[]),
        "policy"
    );
}

#[test]
fn the_option_or_the_built_in_plugin_turns_it_off() {
    for settings in [
        &option("claude-md"),
        r#"{"enabledPlugins": {"agents-md@builtin": false}}"#,
    ] {
        assert_eq!(
            Machine::with(&[("AGENTS.md", "%agents"), (USER_SETTINGS, settings)]).sent(&[]),
            ""
        );
    }
}
