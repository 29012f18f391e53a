//! A file's passage is what Claude saw, and what the file still holds.

use serde_json::json;

use crate::support::Machine;
use crate::{REFUND, briefing, edit, instant, long_session, module, start};

#[test]
fn an_edit_is_applied_and_what_it_replaced_is_quoted_nowhere() {
    let machine = Machine::with(&[("refund.ts", REFUND)]);
    let mut session = start(&machine);
    session.say("Fix refunds.").read("refund.ts");
    session.bash(
        "grep -rn credit .",
        "./refund.ts:3:  return creditCard(order.total);",
    );
    edit(
        &machine,
        &mut session,
        "refund.ts",
        "creditCard",
        "creditWallet",
    );
    session.bash(
        "git diff",
        "-  return creditCard(order.total);\n+  return creditWallet(order.total);",
    );
    let edited = REFUND.replace("creditCard", "creditWallet");
    machine.write("refund.ts", &edited);
    let text = instant(&machine, session.reply("Fixed."));
    let quoted: String = edited.lines().map(|line| format!("\t{line}\n")).collect();
    assert!(
        text.contains(&format!("[refund.ts:1, 2 steps ago]\n{quoted}")),
        "{text}"
    );
    assert!(!text.contains("creditCard"), "{text}");
}

#[test]
fn a_passage_follows_its_lines_on_disk_however_the_file_is_saved() {
    let machine = Machine::with(&[("refund.ts", REFUND)]);
    let mut session = start(&machine);
    session.say("Fix refunds.").read("refund.ts").reply("Read.");
    for (saved, line) in [
        (format!("// Added by the user.\n\n{REFUND}"), 3),
        (format!("\u{feff}{}", REFUND.replace('\n', "\r\n")), 1),
        (REFUND.trim_end().to_owned(), 1),
    ] {
        machine.write("refund.ts", &saved);
        let text = instant(&machine, &session);
        assert!(
            text.contains(&format!("[refund.ts:{line}, ")) && !text.contains("Added by"),
            "{text}"
        );
    }
}

#[test]
fn a_forbidden_file_is_not_quoted_from_a_command_or_a_search() {
    let settings = r#"{"permissions": {"deny": ["Read(./secret/**)"]}}"#;
    let machine = Machine::with(&[(".claude/settings.json", settings)]);
    let grep = serde_json::json!({"pattern": "key", "path": "secret/c.txt"});
    let mut session = start(&machine);
    session
        .say("Look.")
        .bash("cd secret && cat a.txt | head", "hidden_one")
        .bash("grep -r key .", "./secret/b.txt:hidden_two")
        .call("Grep", grep, "1:hidden_three", serde_json::json!({}))
        .bash("cat open.txt | head", "shown_four");
    let text = instant(&machine, &session);
    assert!(
        text.contains("shown_four") && !text.contains("hidden_"),
        "{text}"
    );
}

#[test]
fn a_file_that_changed_is_gone_or_is_now_forbidden_is_only_named() {
    let changes: [fn(&Machine); 3] = [
        |machine| _ = machine.write("refund.ts", REFUND.replace("total", "sum")),
        |machine| std::fs::remove_file(machine.path("refund.ts")).unwrap(),
        |machine| {
            _ = machine.write(
                ".claude/settings.json",
                r#"{"permissions": {"deny": ["Read(refund.ts)"]}}"#,
            )
        },
    ];
    for change in changes {
        let machine = Machine::with(&[("refund.ts", REFUND)]);
        let mut session = start(&machine);
        session
            .say("Fix refunds.")
            .read("refund.ts")
            .bash("cat refund.ts", REFUND)
            .reply("Read.");
        change(&machine);
        let text = instant(&machine, &session);
        assert!(
            text.contains("Read: refund.ts") && !text.contains("creditCard"),
            "{text}"
        );
    }
}

#[test]
fn an_edit_that_failed_changes_nothing() {
    let machine = Machine::with(&[("refund.ts", REFUND)]);
    let mut session = start(&machine);
    session.say("Fix refunds.").read("refund.ts");
    edit(
        &machine,
        &mut session,
        "refund.ts",
        "creditCard",
        "creditWallet",
    );
    session.last()["message"]["content"][0]["is_error"] = json!(true);
    let text = instant(&machine, &session);
    assert!(
        text.contains("creditCard") && text.contains("[Edit refund.ts, which failed]"),
        "{text}"
    );
    assert!(!text.contains("creditWallet"), "{text}");
}

#[test]
fn a_line_that_was_edited_away_is_not_quoted_from_a_search_without_numbers() {
    let machine = Machine::with(&[("a.ts", "export const retryLimit = 3;\n")]);
    let mut session = start(&machine);
    let found = "a.ts:export const retryLimit = 3;";
    session
        .say("Raise it.")
        .read("a.ts")
        .bash("grep -r retry .", found);
    edit(&machine, &mut session, "a.ts", "= 3", "= 9");
    machine.write("a.ts", "export const retryLimit = 9;\n");
    let text = instant(&machine, &session);
    assert!(text.contains("= 9") && !text.contains("= 3"), "{text}");
}

#[test]
fn what_the_client_restores_is_not_repeated() {
    let machine = Machine::with(&[("refund.ts", REFUND)]);
    let mut session = machine.session("2.1.240", "claude-opus-5");
    session
        .say("Fix refunds.")
        .read("refund.ts")
        .reply("The very last words.")
        .save();
    let text = briefing(&machine, &[]);
    assert!(
        !text.contains("creditCard") && !text.contains("very last words"),
        "{text}"
    );
    assert!(briefing(&machine, &["--instant"]).contains("creditCard"));
}

#[test]
fn a_focus_decides_which_file_stays() {
    let machine = Machine::with(&[]);
    long_session(&machine).save();
    for topic in ["refund", "login"] {
        let text = briefing(&machine, &["--budget", "3000", "--focus", topic]);
        assert!(
            module(topic).lines().all(|line| text.contains(line)),
            "{text}"
        );
    }
}

#[test]
fn a_passage_brings_the_rules_that_govern_it_and_no_others() {
    let rule = |pattern: &str, text: &str| format!("---\npaths: [\"{pattern}\"]\n---\n{text}\n");
    let machine = Machine::with(&[
        ("pay/refund.ts", REFUND),
        ("pay/CLAUDE.md", "Round down.\n"),
        ("mail/CLAUDE.md", "Sign each mail.\n"),
        (
            ".claude/rules/money.md",
            &rule("pay/**", "Amounts are in cents."),
        ),
        (".claude/rules/sql.md", &rule("*.sql", "Name each index.")),
    ]);
    let mut session = start(&machine);
    session.say("Fix refunds.").read("pay/refund.ts");
    session
        .load("pay/CLAUDE.md", "Round down.")
        .load("mail/CLAUDE.md", "Sign each mail.");
    for (name, glob, text) in [
        ("money", "pay", "Amounts are in cents."),
        ("sql", "*.sql", "Name each index."),
    ] {
        session
            .load(&format!(".claude/rules/{name}.md"), text)
            .last()["attachment"]["content"]["globs"] = json!([glob]);
    }
    let text = instant(&machine, session.reply("Read."));
    let has = |text: &str| {
        ["Round down", "in cents", "Sign each", "Name each"].map(|rule| text.contains(rule))
    };
    assert_eq!(has(&text), [true, true, false, false], "{text}");

    for now in [
        "Round up.",
        "Never do this: Round down.",
        "Round down.\nAsk first.",
    ] {
        machine.write("pay/CLAUDE.md", now);
        let text = instant(&machine, &session);
        assert!(
            text.contains("[pay/CLAUDE.md, which governs pay/refund.ts; not quoted"),
            "{text}"
        );
        assert!(!text.contains("Round"), "{text}");
    }
}

#[test]
fn the_last_result_stays_although_it_shows_a_line_that_is_gone() {
    let machine = Machine::with(&[("refund.ts", REFUND)]);
    let mut session = start(&machine);
    session
        .say("Fix refunds.")
        .read("refund.ts")
        .bash("cat old.log", "FAIL refundsAddUp\n");
    edit(
        &machine,
        &mut session,
        "refund.ts",
        "creditCard",
        "creditWallet",
    );
    machine.write("refund.ts", REFUND.replace("creditCard", "creditWallet"));
    session.bash(
        "npm test | tail",
        "FAIL refundsAddUp\n  -  return creditCard(order.total);\n1 failing",
    );
    let text = instant(&machine, &session);
    assert!(
        text.contains("\tFAIL refundsAddUp\n\t[…]\n\t1 failing\n"),
        "{text}"
    );
}

#[test]
fn a_printed_table_keeps_its_first_column() {
    let table = "1\tfirst_parcel\n2\tsecond_parcel\n";
    let machine = Machine::with(&[("a.tsv", table)]);
    let text = instant(
        &machine,
        start(&machine).say("Look.").bash("cat a.tsv", table),
    );
    assert!(text.contains("\t2\tsecond_parcel\n"), "{text}");
}
