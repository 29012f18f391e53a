//! The skills, commands, agents and output style that the model is told of.

use serde_json::json;

use crate::support::{Machine, NOW};
use crate::{OLD, SETTINGS, agent, skill};

const OWN: &str = ".claude/skills/ship/SKILL.md";
const USERS: &str = "~/.claude/skills/ship/SKILL.md";

/// The line of the listing that holds `phrase`.
fn entry(machine: &Machine, flags: &[&str], phrase: &str) -> String {
    machine.window(&[&["--fresh"], flags].concat()).item(phrase)["text"]
        .as_str()
        .unwrap()
        .trim_end()
        .to_owned()
}

#[test]
fn the_first_holder_of_a_name_keeps_it() {
    let machine = Machine::with(&[(".claude/commands/ship.md", &skill("command", ""))]);
    assert_eq!(machine.sent(&[]), "command");
    assert_eq!(
        machine.write(OWN, skill("project", "")).sent(&[]),
        "project"
    );
    assert_eq!(machine.write(USERS, skill("user", "")).sent(&[]), "user");
}

#[test]
fn a_holder_that_is_not_listed_at_the_start_gives_way() {
    for keys in ["paths: x", "disable-model-invocation: true"] {
        let machine = Machine::with(&[(USERS, &skill("user", keys)), (OWN, &skill("project", ""))]);
        assert_eq!(machine.sent_after_reading("x"), "project", "{keys}");
    }
}

#[test]
fn a_command_is_named_by_its_path_and_a_folder_with_a_skill_file_is_one_command() {
    let machine = Machine::with(&[
        (
            ".claude/commands/db/up.md",
            &skill("up", "name: ignored\npaths: never"),
        ),
        (".claude/commands/kit/SKILL.md", &skill("kit", "")),
        (".claude/commands/kit/notes.md", &skill("notes", "")),
    ]);
    assert_eq!(machine.sent(&[]), "kit up");
    assert_eq!(entry(&machine, &[], "%up"), "- db:up: Handles %up");
    assert_eq!(entry(&machine, &[], "%kit"), "- kit: Handles %kit");
}

#[test]
fn an_entry_follows_the_frontmatter() {
    let rows = [
        (
            "---\nname: send\ndescription: a: b\n---\n",
            "- ship (send): a: b".to_owned(),
        ),
        (
            "---\ndescription: a # b\nwhen_to_use: [c, d]\n---\n",
            "- ship: a - c,d".to_owned(),
        ),
        ("\n## Title\ntext", "- ship: Title".to_owned()),
        (&"x".repeat(101), format!("- ship: {}...", "x".repeat(97))),
        (
            &format!("---\ndescription: {}\n---\n", "x".repeat(1537)),
            format!("- ship: {}…", "x".repeat(1535)),
        ),
    ];
    for (file, expected) in rows {
        assert_eq!(
            entry(&Machine::with(&[(OWN, file)]), &[], "- ship"),
            expected
        );
    }
}

#[test]
fn overrides_drop_the_description_or_the_entry() {
    let machine = Machine::with(&[
        (OWN, &skill("ship", "")),
        (SETTINGS, r#"{"skillOverrides": {"ship": "name-only"}}"#),
    ]);
    assert_eq!(entry(&machine, &[], "- ship"), "- ship");
    assert_eq!(
        machine
            .write(SETTINGS, r#"{"skillOverrides": {"ship": "off"}}"#)
            .sent(&["--invoke", "ship"]),
        ""
    );
}

#[test]
fn in_an_overflow_the_most_used_go_first_and_one_that_does_not_fit_is_skipped() {
    let now = NOW.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    let usage = json!({"skillUsage": {"c": {"usageCount": 2, "lastUsedAt": now}, "a": {"usageCount": 9, "lastUsedAt": 0}}});
    let machine = Machine::with(&[
        ("~/.claude.json", &usage.to_string()),
        (SETTINGS, r#"{"disableBundledSkills": true}"#),
    ]);
    for (name, length) in [("a", 100), ("b", 10), ("c", 100)] {
        machine.write(
            &format!(".claude/skills/{name}/SKILL.md"),
            format!("---\ndescription: {} %{name}\n---", "x".repeat(length)),
        );
    }
    assert_eq!(
        machine
            .set("SLASH_COMMAND_TOOL_CHAR_BUDGET", "150")
            .sent(&[]),
        "b c"
    );
}

#[test]
fn a_read_reveals_scoped_skills_and_those_of_folders_that_git_does_not_ignore() {
    let machine = Machine::with(&[
        (OWN, &skill("scoped", "paths: x")),
        (
            "a/.claude/skills/n/SKILL.md",
            &skill("nested", "paths: never"),
        ),
        ("a/out/.claude/skills/i/SKILL.md", &skill("ignored", "")),
        (".gitignore", "out/\n"),
    ]);
    assert_eq!(machine.sent(&["--invoke", "ship"]), "");
    assert_eq!(
        machine.sent(&["--read", "a/out/x", "--read", "a/x"]),
        "nested scoped"
    );
}

#[test]
fn nested_skills_that_clash_are_all_named_after_their_folders() {
    let machine = Machine::with(&[
        ("a/.claude/skills/n/SKILL.md", &skill("first", "")),
        ("b/.claude/skills/n/SKILL.md", &skill("second", "")),
        ("b/.claude/skills/loop/SKILL.md", &skill("bundled", "")),
    ]);
    let reads = ["--read", "a/x", "--read", "b/x"];
    assert_eq!(machine.sent(&reads), "bundled first first second");
    for name in ["- n:", "- a:n:", "- b:n:", "- b:loop:"] {
        assert!(entry(&machine, &reads, name).starts_with(name));
    }
}

#[test]
fn a_worktree_borrows_each_folder_that_it_lacks() {
    let machine = Machine::with(&[
        (OWN, &skill("skill", "")),
        (".claude/commands/c.md", &skill("command", "")),
        (".claude/agents/a.md", &agent("a", "main")),
        ("~/tree/.claude/agents/b.md", &agent("b", "own")),
    ]);
    let machine = machine.in_worktree("~/tree");
    assert_eq!(machine.sent(&[]), "command own skill");
    assert_eq!(machine.sent(&OLD), "command own");
}

#[test]
fn a_project_agent_beats_the_users_and_some_names_are_left_out() {
    let machine = Machine::with(&[
        (".claude/agents/deep/a.md", &agent("critic", "project")),
        ("~/.claude/agents/a.md", &agent("critic", "user")),
        ("~/lib/.claude/agents/a.md", &agent("added", "added")),
        (".claude/agents/b.md", &agent("a:b", "colon")),
        (".claude/agents/c.md", &agent("7", "number")),
        (".claude/agents/d.md", &agent("barred", "denied")),
        (SETTINGS, r#"{"permissions": {"deny": ["Agent(barred)"]}}"#),
    ]);
    assert_eq!(machine.sent(&["--add-dir", "../lib"]), "added project");
    assert_eq!(
        entry(&machine, &[], "%project"),
        "- critic: Handles %project (Tools: All tools)"
    );
}

#[test]
fn an_output_style_is_picked_by_name_and_a_built_in_one_has_its_size() {
    let machine = Machine::with(&[
        (
            ".claude/output-styles/file.md",
            "---\nname: terse\n---\n<!-- %comment --> %project",
        ),
        ("~/.claude/output-styles/terse.md", "%user"),
    ]);
    let plain = machine.window(&["--fresh"]).tokens();
    assert_eq!(
        machine
            .write(SETTINGS, r#"{"outputStyle": "terse"}"#)
            .sent(&[]),
        "comment project"
    );
    assert!(
        machine
            .write(SETTINGS, r#"{"outputStyle": "Learning"}"#)
            .window(&["--fresh"])
            .tokens()
            > plain + 1500
    );
}
