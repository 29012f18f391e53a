use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::support::{Machine, lines};
use crate::{Linting, NOTHING};

const RULE: &str = ".claude/rules/a.md";

/// A file before and after `--fix`.
const FIXES: [(&str, &str, &str); 7] = [
    (
        RULE,
        "---\nglobs: src/**, *.ts\n---\nA.\n",
        "---\nglobs: src/**, *.ts\npaths:\n  - \"src/**\"\n  - \"*.ts\"\n---\nA.\n",
    ),
    (
        RULE,
        "---\npaths:\n  - **/*.ts\n---\nA.\n",
        "---\npaths:\n  - '**/*.ts'\n---\nA.\n",
    ),
    (
        RULE,
        "\n\n---\npaths: src\n---\nA.\n",
        "---\npaths: src\n---\nA.\n",
    ),
    (
        RULE,
        "---\npaths: [./src/**, ./src/*.ts]\n---\nA.\n",
        "---\npaths: [/src/**, src/*.ts]\n---\nA.\n",
    ),
    (
        RULE,
        "---\npaths: \"app/[id]/**\"\n---\nA.\n",
        "---\npaths: \"app/\\\\[id\\\\]/**\"\n---\nA.\n",
    ),
    (
        ".claude/CLAUDE.md",
        "Hi.\n\n@docs/a.md\n",
        "Hi.\n\n@../docs/a.md\n",
    ),
    (
        "CLAUDE.md",
        "Read AGENTS.md.\n",
        "Read AGENTS.md.\n\n@AGENTS.md\n",
    ),
];

fn project(path: &str, text: &str) -> Machine {
    let machine = Machine::with(&[
        (path, text),
        ("src/a.ts", ""),
        ("app/[id]/a.ts", ""),
        ("docs/a.md", "Docs."),
    ]);
    if path == "CLAUDE.md" {
        machine.write("AGENTS.md", "Use tabs.");
    }
    machine
}

#[test]
fn each_fix_mends_its_finding_and_keeps_line_ends() {
    for (path, before, after) in FIXES {
        for end in ["\n", "\r\n"] {
            let machine = project(path, &before.replace('\n', end));
            assert_eq!(machine.found_with(&["--fix"]), NOTHING, "{before}");
            assert_eq!(machine.text_of(path), after.replace('\n', end));
        }
    }
}

#[test]
fn the_diff_writes_nothing_and_is_the_patch_of_the_whole_fix() {
    let machine = project(RULE, "---\r\nglobs: ./src/*.ts\r\n---\r\nA.");
    machine
        .write("CLAUDE.md", "Hi.")
        .write("api/a.ts", "")
        .write("api/AGENTS.md", "Return errors.\n")
        .commit();
    let patch = machine.run(&["lint", "--diff"]).stdout;
    assert_eq!(machine.found().len(), 2);
    machine
        .write("~/fix.patch", patch)
        .git(&["apply", "../fix.patch"]);
    assert_eq!(machine.found(), NOTHING);
    assert_eq!(machine.text_of("api/CLAUDE.md"), "@AGENTS.md\n");
}

#[test]
fn text_that_could_be_harmed_is_left_to_a_person() {
    let latin = b"---\nglobs: src/**\n---\nCaf\xe9.\n";
    let machine = project("CLAUDE.md", "A guide of its own.\n");
    machine.write(RULE, latin);
    let report = machine.lint(&["--fix"]);
    assert_eq!(
        (
            report["findings"].as_array().unwrap().len(),
            report["fixed"].as_array().unwrap().len()
        ),
        (3, 0)
    );
    assert_eq!(fs::read(machine.path(RULE)).unwrap(), latin);
}

#[test]
fn a_fix_never_turns_off_a_rule_that_loads() {
    for head in [
        "---\napplies_to: all backend code\n",
        "---\nglobs: src/**, lib/**\n",
        "\n---\npaths: lib/**\n",
    ] {
        let text = format!("{head}---\nNever commit secrets.\n");
        let machine = project(RULE, &text);
        machine.write(".claude/rules/b.md", FIXES[0].1);
        assert_eq!(machine.lint(&[])["findings"][0]["fixable"], false);
        assert_eq!(
            machine.lint(&["--fix"])["fixed"],
            json!([".claude/rules/b.md"])
        );
        assert_eq!(machine.text_of(RULE), text);
    }
    let machine = project(RULE, "---\nglobs: lib/**\n---\nA.\n");
    machine.write(".ctxplan.yaml", "lint: {severity: {dead-glob: off}}");
    assert_eq!(machine.lint(&["--fix"])["fixed"], json!([]));
}

#[test]
fn a_fix_adds_no_import_that_was_not_meant() {
    for text in [
        "Do not read AGENTS.md.",
        "# Files to ignore\n\n- AGENTS.md",
        "Use this file instead of AGENTS.md.",
        "See AGENTS.md.\nIt is for another tool.",
        "AGENTS.md wurde für Bots geschrieben.",
    ] {
        assert_eq!(
            project("CLAUDE.md", text).lint(&["--fix"])["fixed"],
            json!([]),
            "{text}"
        );
    }
    let machine = Machine::with(&[
        ("CLAUDE.md", "Hi."),
        ("site/public/AGENTS.md", "Buy."),
        ("site/public/a.js", ""),
    ]);
    machine.write("for-users/AGENTS.md", "Call our server.");
    assert_eq!(machine.lint(&["--fix"])["fixed"], json!([]));
}

#[test]
fn a_fix_states_its_tokens_and_keeps_within_the_budget() {
    let machine = project("CLAUDE.md", "Follow AGENTS.md.\n");
    machine.write("AGENTS.md", lines(100));
    let added = machine.lint(&[])["startup"][0]["added_by_fixes"]
        .as_i64()
        .unwrap();
    assert!((1000..2500).contains(&added));
    assert!(
        machine
            .run(&["lint"])
            .stdout
            .contains("tokens to every session")
    );
    for own_lines in [0, 1000] {
        machine.write("AGENTS.md", lines(1000)).write(
            ".claude/rules/big.md",
            lines(own_lines).replace("Line", "Row"),
        );
        assert_eq!(machine.lint(&["--fix"])["fixed"], json!([]));
    }
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_links_and_modes() {
    use std::os::unix::fs::PermissionsExt;
    let machine = project("shared/a.md", FIXES[0].1);
    machine.link(RULE, "../../shared/a.md");
    fs::set_permissions(
        machine.path("shared/a.md"),
        fs::Permissions::from_mode(0o750),
    )
    .unwrap();
    assert_eq!(machine.lint(&["--fix"])["fixed"][0], "shared/a.md");
    assert!(machine.path(RULE).is_symlink());
    assert_eq!(
        fs::metadata(machine.path(RULE))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o750
    );
    assert_eq!(fs::read_dir(machine.path("shared")).unwrap().count(), 1);
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn fixing_twice_equals_once_and_loses_no_word(
        rule in r"\n?---\n((globs|paths|applyTo):( \./src/\*\*| app/\[id\]/\*|\n  - \*\.ts\n  - \./src)\r?\n){1,2}---\nA\.(\n@docs/a\.md)?",
        claude_md in r"(See AGENTS\.md|Hi|```|<!--|@gone\.md)(\n|\r\n|\n```)?",
    ) {
        let machine = project("CLAUDE.md", &claude_md);
        machine.write(RULE, &rule).lint(&["--fix"]);
        let once = [RULE, "CLAUDE.md"].map(|path| machine.text_of(path));
        prop_assert_eq!(machine.lint(&["--fix"])["fixed"].as_array().unwrap().len(), 0);
        for (before, after) in [rule, claude_md].iter().zip(once) {
            let mut kept = after.chars();
            prop_assert!(before.chars().filter(|it| it.is_alphanumeric()).all(|letter| kept.any(|it| it == letter)));
        }
    }
}
