//! Symbolic links among instruction files, folders and the files that are read.

use crate::support::Machine;
use crate::{MIDDLE, SETTINGS, rule, skill};

#[test]
fn a_rule_may_link_only_to_what_it_could_import_and_claude_md_anywhere() {
    let machine = Machine::with(&[
        ("~/far.md", "%far"),
        ("~/any.mdc", "%any"),
        ("near.txt", "%near"),
        ("odd.mdc", "%odd"),
    ]);
    machine
        .link("CLAUDE.md", "../any.mdc")
        .link(".claude/rules/a.md", "../../../far.md");
    machine
        .link(".claude/rules/b.md", "../../near.txt")
        .link(".claude/rules/c.md", "../../odd.mdc");
    assert_eq!(machine.sent(&[]), "any near");
    assert_eq!(
        machine.window(&["--fresh"]).item("%near")["path"],
        machine.path("near.txt").to_str().unwrap()
    );
}

#[test]
fn a_dot_claude_folder_may_link_outside_but_its_rules_folder_may_not() {
    let machine = Machine::with(&[("~/shared/rules/r.md", "%shared")]);
    machine
        .link("a/.claude", "../../shared")
        .link("b/.claude/rules", "../../../shared/rules");
    assert_eq!(machine.sent_after_reading("a/x"), "shared");
    assert_eq!(machine.sent_after_reading("b/x"), "");
}

#[test]
fn imports_start_from_the_real_file_and_the_written_extension_counts() {
    let machine = Machine::with(&[
        ("docs/main.md", "@a.md @b.png"),
        ("docs/a.png", "%a"),
        ("docs/b.md", "%b"),
    ]);
    machine
        .link("CLAUDE.md", "docs/main.md")
        .link("docs/a.md", "a.png")
        .link("docs/b.png", "b.md");
    assert_eq!(machine.sent(&[]), "a");
}

#[test]
fn a_read_that_a_link_leads_outside_loads_nothing_unless_the_folder_is_added() {
    let machine = Machine::with(&[
        ("~/lib/CLAUDE.md", "%lib"),
        ("~/lib/x", ""),
        (".claude/rules/r.md", &rule("x", "%rule")),
    ]);
    machine.link("vendor", "../lib");
    assert_eq!(machine.sent_after_reading("vendor/x"), "");
    assert_eq!(
        machine.sent(&["--add-dir", "../lib", "--read", "vendor/x"]),
        "lib rule"
    );
}

#[test]
fn a_second_link_to_a_file_loads_again_and_one_to_its_folder_only_in_older_clients() {
    let machine = Machine::with(&[("a/CLAUDE.md", "%text"), ("a/.claude/rules/r.md", "%rule")]);
    machine.link("b/CLAUDE.md", "../a/CLAUDE.md").link("c", "a");
    assert_eq!(
        machine.sent(&["--read", "a/x", "--read", "b/x"]),
        "rule text text"
    );
    let both_names = ["--read", "a/x", "--read", "c/x"];
    assert_eq!(machine.sent(&both_names), "rule text");
    assert_eq!(
        machine.sent(&[&both_names[..], &MIDDLE].concat()),
        "rule text text"
    );
}

#[test]
fn an_exclusion_may_name_a_linked_folder() {
    let machine = Machine::with(&[("CLAUDE.md", "%root"), ("CLAUDE.local.md", "%local")]);
    let settings = serde_json::json!({"claudeMdExcludes": [machine.path("~/alias/*.local.md")]});
    assert_eq!(
        machine
            .link("~/alias", "app")
            .write(SETTINGS, settings.to_string())
            .sent(&[]),
        "root"
    );
}

#[test]
fn a_skill_that_is_reached_twice_is_listed_once() {
    let machine = Machine::with(&[(".claude/skills/a/SKILL.md", &skill("one", ""))]);
    assert_eq!(machine.link(".claude/skills/b", "a").sent(&[]), "one");
}
