//! Where `@path` counts, and what it may reach.

use serde_json::json;

use crate::support::Machine;
use crate::{MIDDLE, rule};

fn imports(text: &str) -> bool {
    Machine::with(&[("CLAUDE.md", text), ("t.md", "%target")]).sent(&[]) == "target"
}

#[test]
fn it_counts_after_white_space_or_at_the_start_of_a_run_of_text() {
    let texts = [
        "See @t.md now",
        "\u{feff}@t.md",
        "**@t.md**",
        "[@t.md](x)",
        "# @t.md",
        "| @t.md |",
        "@t.md#part",
        "@t.md).",
        "\\*@t.md",
        "<!-- why --> @t.md",
        "- `see @t.md now`",
        "- `see @t.md now`\n\n- loose",
    ];
    for text in texts {
        assert!(imports(text), "{text:?}");
    }
}

/// As recorded on 2.1.358. CommonMark would allow the tab too.
#[test]
fn a_fence_closes_before_a_space_and_not_before_a_tab() {
    assert!(imports("```\nx\n``` \n\n@t.md"));
    assert!(!imports("```\nx\n```\t\n\n@t.md"));
}

#[test]
fn it_does_not_count_elsewhere() {
    let texts = [
        "me@t.md",
        "(@t.md)",
        "\\@t.md",
        "@t.md:3",
        "|@t.md|",
        "~~@t.md~~",
        "![@t.md](x)",
        "`see @t.md now`",
        "```\n@t.md\n```",
        "x\n\n<!-- @t.md -->",
        "<div>\n@t.md\n</div>",
        "---\nsee: @t.md\n---\nx",
        "- > `see @t.md now`",
    ];
    for text in texts {
        assert!(!imports(text), "{text:?}");
    }
}

#[test]
fn trailing_punctuation_is_forgiven_only_after_md_and_only_by_newer_clients() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "@a.md, @b.txt,"),
        ("a.md", "%a"),
        ("b.txt", "%b"),
    ]);
    assert_eq!(machine.sent(&[]), "a");
    assert_eq!(machine.sent(&MIDDLE), "");
}

#[test]
fn a_target_has_a_listed_extension_or_none() {
    let machine = Machine::with(&[
        (
            "CLAUDE.md",
            "@NOTES @a.SCALA @b.tf @c.mdx @two\\ words.md @é.md",
        ),
        ("NOTES", "%none"),
        ("a.SCALA", "%scala"),
        ("b.tf", "%tf"),
        ("c.mdx", "%mdx"),
        ("two words.md", "%spaced"),
        ("é.md", "%accent"),
    ]);
    assert_eq!(machine.sent(&[]), "none scala spaced");
}

#[test]
fn four_hops_are_followed_each_from_its_own_file() {
    let machine = Machine::with(&[("CLAUDE.md", "@d/1.md")]);
    for hop in 1..=5 {
        machine.write(&format!("d/{hop}.md"), format!("%hop{hop} @{}.md", hop + 1));
    }
    assert_eq!(machine.sent(&[]), "hop1 hop2 hop3 hop4");
}

#[test]
fn leaving_the_working_folder_takes_a_user_file_or_approval_at_the_start() {
    let machine = Machine::with(&[
        ("~/.claude/CLAUDE.md", "@~/u.md"),
        ("CLAUDE.md", "@~/s.md"),
        ("a/CLAUDE.md", "@~/n.md"),
        ("~/u.md", "%user"),
        ("~/s.md", "%start"),
        ("~/n.md", "%nested"),
    ]);
    assert_eq!(machine.sent_after_reading("a/x"), "user");
    let state = json!({"projects": {machine.cwd.to_str().unwrap(): {"hasClaudeMdExternalIncludesApproved": true}}});
    assert_eq!(
        machine
            .write("~/.claude.json", state.to_string())
            .sent_after_reading("a/x"),
        "start user"
    );
}

#[test]
fn paths_count_for_each_file_by_itself_and_only_among_rules() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "@.claude/rules/always.md"),
        (".claude/rules/always.md", &rule("never", "%always")),
        (
            ".claude/rules/scoped.md",
            &rule("x", "%scoped @../plain.md @../other.md"),
        ),
        (".claude/plain.md", "%plain"),
        (".claude/other.md", &rule("y", "%other")),
    ]);
    assert_eq!(machine.sent(&[]), "always plain");
    assert_eq!(machine.sent_after_reading("y"), "always other plain");
}

#[test]
fn a_waiting_rule_is_not_loaded_by_a_later_import() {
    let machine = Machine::with(&[
        (".claude/rules/r.md", &rule("x", "%rule")),
        ("CLAUDE.local.md", "@.claude/rules/r.md"),
    ]);
    assert_eq!(machine.sent(&[]), "");
}
