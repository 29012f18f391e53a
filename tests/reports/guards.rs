//! Which hooks make Claude Code ignore a settings file, as 2.1.358 was seen to do. `why` and `lint`
//! agree on each.

use serde_json::{Value, json};

use crate::causes::lints;
use crate::support::Machine;
use crate::why::place;

/// Whether a file is ignored that has these settings and an exclusion.
fn is_void(settings: &Value) -> bool {
    let mut settings = settings.clone();
    settings["claudeMdExcludes"] = json!(["**/old.md"]);
    let machine = Machine::with(&[
        (".claude/rules/old.md", "Use tabs.\n"),
        (".claude/settings.json", &settings.to_string()),
    ]);
    let is_void = place(&machine, &["old"])["in_window"] == true;
    assert_eq!(
        lints(&machine) == ["broken-settings"],
        is_void,
        "{settings}"
    );
    is_void
}

fn command() -> Value {
    json!({"type": "command", "command": "true"})
}

#[test]
fn a_malformed_hook_voids_the_file_only_if_it_is_a_guard() {
    let groups = [
        json!("true"),
        json!({"hooks": [command()]}),
        json!([command()]),
        json!([{"matcher": "Bash"}]),
        json!([{"matcher": ["Bash"], "hooks": [command()]}]),
        json!([{"hooks": command()}]),
    ];
    let hooks = [
        json!("true"),
        json!({"command": "true"}),
        json!({"type": "command"}),
        json!({"type": "command", "command": "true", "timeout": "5"}),
        json!({"type": "command", "command": "true", "timeout": 0}),
        json!({"type": "command", "command": "true", "shell": "zsh"}),
        json!({"type": "http", "url": "${URL}/check"}),
        json!({"type": "http", "url": "http://localhost:${PORT}/check"}),
        json!({"type": "http", "url": "http://"}),
        json!({"type": "http", "url": "http://localhost", "headers": {"a": 1}}),
        json!({"type": "mcp_tool", "server": "a"}),
    ];
    for groups in groups
        .into_iter()
        .chain(hooks.map(|hook| json!([{"hooks": [hook]}])))
    {
        for (event, void) in [
            ("PreToolUse", true),
            ("PermissionRequest", true),
            ("Stop", false),
        ] {
            assert_eq!(
                is_void(&json!({"hooks": {event: groups}})),
                void,
                "{event}: {groups}"
            );
        }
    }
}

#[test]
fn a_guard_in_order_leaves_the_file_in_force() {
    let hooks = json!([
        {"type": "command", "command": "", "timeout": 1.5, "shell": "powershell", "note": 1},
        {"type": "prompt", "prompt": "Is it safe?", "async": "unread"},
        {"type": "agent", "prompt": "Is it safe?"},
        {"type": "http", "url": "http://localhost:8080/check?as=$USER"},
        {"type": "http", "url": "https://example.com"},
        {"type": "http", "url": "localhost:8080"},
        {"type": "mcp_tool", "server": "a", "tool": "b"},
    ]);
    for groups in [
        json!(null),
        json!([]),
        json!([{"matcher": "(", "hooks": hooks}]),
    ] {
        assert!(
            !is_void(&json!({"hooks": {"PreToolUse": groups}})),
            "{groups}"
        );
    }
}

#[test]
fn a_guard_out_of_its_place_voids_the_file() {
    let groups = json!([{"hooks": [command()]}]);
    for (settings, void) in [
        (json!({"PreToolUse": groups}), true),
        (
            json!({"permissions": {"hooks": {"PreToolUse": groups}}}),
            true,
        ),
        (json!({"hooks": {"hooks": {"PreToolUse": groups}}}), true),
        (json!({"hooks": {"Stop": [{"PreToolUse": groups}]}}), true),
        (json!({"hooks": groups}), true),
        (
            json!({"hooks": {"matcher": "Bash", "hooks": [command()]}}),
            true,
        ),
        (json!({"mine": groups}), true),
        (json!({"Stop": groups}), false),
        (json!({"PreToolUse": []}), false),
        (json!({"env": {"PreToolUse": "on"}}), false),
        (json!({"hooks": {"preToolUse": groups}}), false),
        (json!({"hooks": {"hooks": {"Stop": groups}}}), false),
        (json!({"hooks": "none"}), false),
    ] {
        assert_eq!(is_void(&settings), void, "{settings}");
    }
}

#[test]
fn the_finding_names_the_hook() {
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [command(), {"type": "prompt"}]}]}});
    let machine = Machine::with(&[(".claude/settings.json", &hooks.to_string())]);
    let printed = machine.run(&["lint", "--json"]).stdout;
    assert!(printed.contains("in `hooks.PreToolUse[0].hooks[1]`, `prompt` is missing"));
}
