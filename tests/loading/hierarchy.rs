//! Which folders give instruction files, at the start and on demand.

use crate::support::{Machine, lines};
use crate::{MIDDLE, OLD, rule};

#[test]
fn the_start_goes_from_managed_to_user_and_down_to_the_working_folder() {
    let order = [
        "~/managed/CLAUDE.md",
        "~/managed/.claude/rules/a.md",
        "~/.claude/CLAUDE.md",
        "~/.claude/rules/a.md",
        "~/CLAUDE.md",
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        ".claude/rules/deep/.hidden.md",
        "CLAUDE.local.md",
        "shop/CLAUDE.md",
    ];
    let machine = Machine::with(&order.map(|path| (path, "text"))).cd("shop");
    machine
        .write("shop/cart/CLAUDE.md", "text")
        .write(".claude/rules/a.txt", "text")
        .write("shop/CLAUDE.local.md", " \n");
    let window = machine.window(&["--fresh"]);
    let loaded: Vec<_> = window
        .items()
        .filter_map(|item| item["path"].as_str())
        .map(std::path::PathBuf::from)
        .collect();
    assert_eq!(loaded, order.map(|path| machine.path(path)));
}

#[test]
fn only_managed_settings_can_hold_instructions() {
    let machine = Machine::with(&[
        (
            "~/managed/managed-settings.json",
            r#"{"claudeMd": "%policy"}"#,
        ),
        (".claude/settings.json", r#"{"claudeMd": "%project"}"#),
    ]);
    assert_eq!(machine.sent(&[]), "policy");
}

#[test]
fn a_variable_turns_every_file_off() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "%root"),
        ("a/CLAUDE.md", "%nested"),
        ("a/x", ""),
    ]);
    assert_eq!(
        machine
            .set("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1")
            .sent_after_reading("a/x"),
        ""
    );
}

#[test]
fn a_moved_config_folder_replaces_the_one_at_home_in_newer_clients() {
    let machine = Machine::with(&[
        ("~/.claude/CLAUDE.md", "%home"),
        ("~/moved/CLAUDE.md", "%moved"),
    ]);
    let moved = machine.path("~/moved");
    let machine = machine.set("CLAUDE_CONFIG_DIR", moved.to_str().unwrap());
    assert_eq!(machine.sent(&[]), "moved");
    assert_eq!(machine.sent(&MIDDLE), "home moved");
}

#[test]
fn an_added_folder_gives_files_only_when_asked_and_never_on_demand() {
    let machine = Machine::with(&[
        ("~/lib/CLAUDE.md", "%lib"),
        ("~/lib/a/CLAUDE.md", "%nested"),
        ("~/lib/a/x", ""),
    ]);
    let flags = ["--add-dir", "../lib", "--read", "../lib/a/x"];
    assert_eq!(machine.sent(&flags), "");
    assert_eq!(
        machine
            .set("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1")
            .sent(&flags),
        "lib"
    );
}

#[test]
fn a_worktree_takes_only_the_local_file_from_the_checkout_around_it() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "%main"),
        ("CLAUDE.local.md", "%local"),
        ("trees/one/CLAUDE.md", "%own"),
    ]);
    assert_eq!(machine.in_worktree("trees/one").sent(&[]), "local own");
}

#[test]
fn seen_from_the_checkout_a_worktree_is_the_base_of_rules_and_gives_no_files() {
    let machine = Machine::with(&[
        (".claude/rules/a.md", &rule("/x", "%rule")),
        (".claude/worktrees/one/CLAUDE.md", "%copy"),
        (".claude/worktrees/one/x", ""),
    ]);
    assert_eq!(
        machine.sent_after_reading(".claude/worktrees/one/x"),
        "rule"
    );
}

#[test]
fn a_read_loads_each_folder_on_the_way_once() {
    let machine = Machine::with(&[
        ("a/CLAUDE.md", "%upper"),
        ("a/b/CLAUDE.local.md", "%lower"),
        ("a/b/.claude/rules/r.md", "%unscoped"),
        ("a/c/CLAUDE.md", "%beside"),
        ("a/b/x", ""),
    ]);
    assert_eq!(
        machine.sent(&["--read", "a/b/x", "--read", "a/b/x"]),
        "lower unscoped upper"
    );
}

#[test]
fn a_read_outside_the_working_folder_loads_nothing() {
    let machine = Machine::with(&[
        ("b/CLAUDE.md", "%b"),
        (".claude/rules/r.md", &rule("x", "%rule")),
        ("b/x", ""),
    ]);
    assert_eq!(machine.cd("a").sent_after_reading("../b/x"), "");
}

#[test]
fn a_rule_is_matched_from_its_own_folder_and_a_user_rule_from_the_working_folder() {
    let machine = Machine::with(&[
        (".claude/rules/own.md", &rule("a/x", "%own")),
        (".claude/rules/miss.md", &rule("/x", "%miss")),
        ("~/.claude/rules/user.md", &rule("/x", "%user")),
        ("~/.claude/rules/miss.md", &rule("app/a/x", "%miss")),
    ]);
    assert_eq!(machine.cd("a").sent_after_reading("x"), "own user");
}

#[test]
fn only_on_demand_files_are_cut_and_later_in_a_larger_window() {
    let long = |name: &str| format!("{}%{name}", lines(800));
    let machine = Machine::with(&[
        ("CLAUDE.md", &long("start")),
        ("a/CLAUDE.md", &long("nested")),
        ("a/x", ""),
    ]);
    let small = ["--read", "a/x", "--model", "claude-sonnet-4-6"];
    assert_eq!(machine.sent(&small), "start");
    assert_eq!(
        machine.sent(&[&small[..], &MIDDLE].concat()),
        "nested start"
    );
    assert_eq!(machine.sent_after_reading("a/x"), "nested start");
}

#[test]
fn a_file_of_the_start_loads_again_on_demand_only_in_an_old_client() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "@a/CLAUDE.md"),
        ("a/CLAUDE.md", "%a"),
        ("a/x", ""),
    ]);
    assert_eq!(machine.sent_after_reading("a/x"), "a");
    assert_eq!(
        machine.sent(&[&OLD[..], &["--read", "a/x"]].concat()),
        "a a"
    );
}
