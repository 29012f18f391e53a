use crate::support::Machine;
use crate::{Linting, NOTHING};

const RULE: &str = ".claude/rules/a.md";
const SKILL: &str = ".claude/skills/a/SKILL.md";

fn found(path: &str, text: &str) -> Vec<String> {
    Machine::with(&[(path, text), ("src/a.ts", "")]).found()
}

#[test]
fn what_the_client_drops_or_misreads_is_an_error_at_its_line() {
    for (path, text, line) in [
        (RULE, "---\npaths:\n  - **/*.ts\n---\nText.", 3),
        (RULE, "\n---\npaths: src\n---\nText.", 2),
        (RULE, "<!-- generated -->\n---\npaths: src\n---\nText.", 2),
        (RULE, "---\npaths: src\n\nText.", 1),
        (RULE, "---\rpaths: src\r---\rText.", 1),
        (RULE, "---\npaths:\n  include: src\n---\nText.", 2),
        (RULE, "---\ndescription: a --- b\npaths: src\n---\nText.", 2),
        (
            SKILL,
            "---\nname: a\ndescription: \"a\" or \"b\"\n---\nText.",
            3,
        ),
        (
            SKILL,
            "---\ndescription: Closes issue #12 and others\n---\nText.",
            2,
        ),
        (
            ".claude/agents/a.md",
            "---\nname: a\ndescription: \"a\" or \"b\"\n---\nText.",
            3,
        ),
        ("CLAUDE.md", "---\n# Rules\nUse tabs.\n---\nMore.", 3),
    ] {
        assert_eq!(
            found(path, text),
            [format!("error broken-frontmatter {path}:{line}")],
            "{text}"
        );
    }
}

#[test]
fn what_the_client_forgives_or_never_needs_is_not_reported() {
    for (path, text) in [
        (RULE, "\u{feff}---\r\npaths:\r\n\t- src\r\n---\r\nText."),
        (RULE, "---\npaths: **/*.ts\n---\nText."),
        (RULE, "---\ndescription: \"a\" or \"b\"\n---\nText."),
        (RULE, "Write a rule so:\n\n---\npaths: src\n---\n"),
        (
            SKILL,
            "---\ndescription: Use when: asked # a real comment\n---\nText.",
        ),
    ] {
        assert_eq!(found(path, text), NOTHING, "{text}");
    }
}

#[test]
fn another_tools_key_is_reported_if_it_was_meant_to_narrow_the_rule() {
    for keys in [
        "globs: src/**",
        "applyTo: '*.ts'",
        "alwaysApply: false\nglobs:",
        "Paths: src",
        "inclusion: manual",
    ] {
        assert_eq!(
            found(RULE, &format!("---\n{keys}\n---\nText.")),
            [format!("warning ignored-scope-key {RULE}:2")]
        );
    }
    for keys in [
        "globs: src/**\npaths: src",
        "globs: src/**\nalwaysApply: true",
        "globs: '**/*'",
        "globs:",
    ] {
        assert_eq!(
            found(RULE, &format!("---\n{keys}\n---\nText.")),
            NOTHING,
            "{keys}"
        );
    }
}

#[test]
fn a_fault_is_told_once() {
    for text in [
        "---\npaths:\n  - **/*.ts\n---\nText.",
        "\n---\npaths: src\n---\nText.",
    ] {
        let output = Machine::with(&[(RULE, text)]).run(&["lint"]);
        assert!(
            output.stdout.contains("broken-frontmatter"),
            "{}",
            output.stdout
        );
        assert_eq!(output.stderr, "");
    }
}
