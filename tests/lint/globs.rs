use crate::support::Machine;
use crate::{Linting, NOTHING, rule};

const RULE: &str = ".claude/rules/a.md";

fn project(patterns: &[&str]) -> Machine {
    Machine::with(&[
        (RULE, &rule(patterns, "Text.")),
        ("src/App.ts", ""),
        ("app/[id]/page.tsx", ""),
        (".gitignore", "dist/\n.env*\n"),
        ("web/.gitignore", "*.gen.ts\n"),
        ("cache/.gitignore", "*\n!.gitignore\n"),
    ])
}

#[test]
fn a_pattern_that_matches_nothing_is_reported_at_its_line() {
    for dead in [
        "lib/**",
        "./src/**",
        "app/[id]/**",
        "**/middleware/**",
        "lib/*.ts",
    ] {
        assert_eq!(
            project(&["src/**", dead]).found(),
            [format!("note dead-glob {RULE}:4")],
            "{dead}"
        );
        assert_eq!(
            project(&[dead]).found(),
            [format!("warning dead-glob {RULE}:3")],
            "{dead}"
        );
    }
    assert_eq!(
        project(&["!src/**"]).found(),
        [format!("warning dead-glob {RULE}:2")]
    );
}

#[test]
fn live_patterns_and_ignored_files_are_not_reported() {
    let patterns = [
        "SRC/app.TS",
        "*.{go,ts}",
        r"app/\[id\]/**",
        "*pp*",
        "dist/**",
        ".env.*",
        "**/*.gen.ts",
        "!lib/a.ts",
    ];
    assert_eq!(project(&patterns).found(), NOTHING);
}

#[test]
fn an_absent_file_type_is_a_note_while_the_rule_still_matches() {
    assert_eq!(
        project(&["src/*.ts", "src/*.jsx"]).found(),
        [format!("note dead-glob {RULE}:4")]
    );
    assert_eq!(
        project(&["src/*.jsx"]).found(),
        [format!("warning dead-glob {RULE}:3")]
    );
}

#[test]
fn a_nested_rule_matches_from_its_own_folder() {
    let machine = Machine::with(&[
        (
            "web/.claude/rules/a.md",
            &rule(&["src/*", "web/src/*"], "Text."),
        ),
        ("web/src/a.ts", ""),
    ]);
    assert_eq!(machine.found(), ["note dead-glob web/.claude/rules/a.md:4"]);
}

#[test]
fn a_submodule_may_hold_any_file() {
    let machine = project(&["engine/core/**", "*.cpp"]);
    machine.commit();
    machine.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},engine", "1".repeat(40)),
    ]);
    assert_eq!(machine.found(), [format!("note dead-glob {RULE}:4")]);
}

#[cfg(unix)]
#[test]
fn a_path_through_a_linked_folder_matches() {
    let machine = project(&["linked/*.ts"]);
    machine.link("linked", "src");
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_rule_has_one_finding_and_one_fix_for_all_its_patterns() {
    let machine = project(&["./src/**", "lib/**", "app/[id]/**"]);
    assert_eq!(machine.found(), [format!("warning dead-glob {RULE}:3")]);
    assert!(
        machine
            .first_message()
            .starts_with("`./src/**`, `lib/**`, `app/[id]/**` match no file")
    );
    assert_eq!(
        machine.found_with(&["--fix"]),
        [format!("note dead-glob {RULE}:4")]
    );
}

#[test]
fn a_pack_of_rules_that_never_load_is_one_finding() {
    let machine = Machine::with(&[("a.go", "")]);
    for name in ["a", "b", "c", "d"] {
        machine.write(
            &format!(".claude/rules/swift/{name}.md"),
            rule(&["**/*.swift"], name),
        );
    }
    assert_eq!(machine.found().len(), 4);
    machine.write(".claude/rules/swift/e.md", rule(&["Package.swift"], "E."));
    assert_eq!(
        machine.found(),
        ["warning dead-glob .claude/rules/swift/a.md:3"]
    );
    assert!(
        machine
            .first_message()
            .starts_with("5 rules in .claude/rules/swift/ never load")
    );
}
