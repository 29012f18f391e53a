//! Which settings files count, and `claudeMdExcludes`.

use serde_json::json;

use crate::support::Machine;
use crate::{SETTINGS, USER_SETTINGS};

const LOCAL: &str = ".claude/settings.local.json";

fn excluding(pattern: &str) -> String {
    json!({"claudeMdExcludes": [pattern]}).to_string()
}

fn with_rules(names: &[&str]) -> Machine {
    let machine = Machine::with(&[]);
    for name in names {
        machine.write(&format!(".claude/rules/{name}.md"), format!("%{name}"));
    }
    machine
}

#[test]
fn an_exclusion_is_a_shell_glob_for_the_whole_path() {
    let machine = Machine::with(&[(".claude/rules/[id]/r2.md", "%rule")]);
    for pattern in [
        "**/r2.md",
        "**/rules/**",
        "**/{r1,r2}.md",
        "**/@(r1|r2).md",
        "**/r{1..3}.md",
        "**/[id]/*",
    ] {
        assert_eq!(
            machine.write(SETTINGS, excluding(pattern)).sent(&[]),
            "",
            "{pattern}"
        );
    }
    for pattern in [
        "r2.md",
        ".claude/**",
        "~/app/**",
        "**/rules",
        "**/R2.md",
        "**2.md",
    ] {
        assert_eq!(
            machine.write(SETTINGS, excluding(pattern)).sent(&[]),
            "rule",
            "{pattern}"
        );
    }
}

#[test]
fn exclusions_drop_imports_and_nested_files_but_nothing_managed() {
    let machine = Machine::with(&[
        (SETTINGS, &excluding("**/*.md")),
        ("~/managed/CLAUDE.md", "%policy"),
        ("~/managed/.claude/rules/r.md", "%rule"),
        ("a/CLAUDE.md", "%nested"),
    ]);
    assert_eq!(machine.sent_after_reading("a/x"), "policy rule");
    machine
        .write("CLAUDE.md", "%root @gone.md")
        .write("gone.md", "%gone")
        .write(SETTINGS, excluding("**/gone.md"));
    assert_eq!(machine.sent(&[]), "policy root rule");
}

#[test]
fn lists_merge_from_every_file_but_the_shared_one_of_a_folder_above() {
    let machine = with_rules(&["a", "b", "c", "d", "e", "f"]).cd("sub");
    let drop_in = "~/managed/managed-settings.d/10-team.json";
    let files = [
        "~/managed/managed-settings.json",
        drop_in,
        USER_SETTINGS,
        LOCAL,
        "sub/.claude/settings.json",
        SETTINGS,
    ];
    for (file, name) in files.into_iter().zip('a'..) {
        machine.write(file, excluding(&format!("**/{name}.md")));
    }
    assert_eq!(machine.sent(&[]), "f");
}

#[test]
fn a_worktree_has_the_local_settings_of_its_main_checkout() {
    let machine = Machine::with(&[
        (LOCAL, &excluding("**/CLAUDE.md")),
        ("~/tree/CLAUDE.md", "%tree"),
    ]);
    assert_eq!(machine.in_worktree("~/tree").sent(&[]), "");
}

#[test]
fn a_byte_order_mark_and_unknown_keys_do_no_harm() {
    let settings = "\u{feff}{\"later\": 1,\r\n\"claudeMdExcludes\": [\"**/a.md\"]}\r\n";
    assert_eq!(with_rules(&["a"]).write(SETTINGS, settings).sent(&[]), "");
}

#[test]
fn a_comment_or_one_wrong_value_loses_the_whole_file() {
    let machine = with_rules(&["a"]);
    let faults = [
        ("// why\n\"x\": 1", "not JSON"),
        (
            r#""autoMemoryEnabled": "false""#,
            "`autoMemoryEnabled` is not true or false",
        ),
        (
            r#""permissions": {"deny": "Read(x)"}"#,
            "`permissions.deny` is not a list",
        ),
        (r#""skillOverrides": {"a": "hidden"}"#, "`skillOverrides`"),
        (r#""skillListingBudgetFraction": 5"#, "at most 1"),
    ];
    for (fault, cause) in faults {
        machine.write(
            SETTINGS,
            format!(r#"{{"claudeMdExcludes": ["**/a.md"], {fault}}}"#),
        );
        assert_eq!(machine.sent(&[]), "a", "{fault}");
        machine.assert_warns(&[], "settings.json", cause);
    }
}
