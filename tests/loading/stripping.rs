//! What is taken out of a file, and files as people really save them.

use crate::rule;
use crate::support::Machine;

fn left_of(text: &str) -> String {
    Machine::with(&[("CLAUDE.md", text)]).sent(&[])
}

#[test]
fn frontmatter_goes_only_if_it_starts_the_file_and_is_closed() {
    assert_eq!(left_of("---\n[ %broken\n---\n%body"), "body");
    assert_eq!(left_of("---\nkey: %key --- %rest\n---"), "rest");
    assert_eq!(left_of("\n---\nkey: %key\n---\n"), "key");
    assert_eq!(left_of("---\nkey: %key\n"), "key");
}

#[test]
fn only_comments_that_start_a_top_level_block_go() {
    assert_eq!(
        left_of("<!-- %one\n\n%two --> %beside <!-- %three -->"),
        "beside"
    );
    for text in [
        "x <!-- %kept -->",
        "- <!-- %kept -->",
        "> <!-- %kept -->",
        "```\n<!-- %kept -->\n```",
        "<!-- %kept",
    ] {
        assert_eq!(left_of(text), "kept", "{text:?}");
    }
}

#[test]
fn a_rule_saved_on_windows_is_the_same_rule() {
    let saved = format!(
        "\u{feff}{}",
        rule("**/*.rs", "%rule").replace('\n', " \r\n")
    );
    let machine = Machine::with(&[(".claude/rules/r.md", &saved)]);
    assert_eq!(machine.sent(&[]), "");
    assert_eq!(machine.sent_after_reading("a.rs"), "rule");
}

#[test]
fn a_file_that_the_client_misreads_is_named_with_the_cause() {
    let machine = Machine::with(&[]);
    let path = ".claude/rules/r.md";
    let utf_16: Vec<u8> = rule("x", "text")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    machine
        .write(path, utf_16)
        .assert_warns(&[], "r.md", "UTF-16");
    machine
        .write(path, rule("x", "text").replace('\n', "\r"))
        .assert_warns(&[], "r.md", "CR alone");
    machine
        .write(path, b"caf\xe9")
        .assert_warns(&[], "r.md", "aren't UTF-8");
    machine
        .write(path, format!("\n{}", rule("x", "text")))
        .assert_warns(&[], "r.md", "doesn't start the file");
    machine
        .write(path, rule("\n  - **/*.rs", "text"))
        .assert_warns(&[], "r.md", "loses every key");
}
