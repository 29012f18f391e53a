use serde_json::{Value, json};

use crate::support::{Machine, lines};

pub(crate) const SQL_RULE: (&str, &str) = (
    ".claude/rules/sql.md",
    "---\npaths: db/**\n---\nReverse each migration.\n",
);

pub(crate) fn place(machine: &Machine, arguments: &[&str]) -> Value {
    machine.json(&[&["why"], arguments].concat())["places"][0].take()
}

#[test]
fn a_loaded_file_has_its_chain() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "Hello.\n\n@docs/a.md"),
        ("docs/a.md", "@b.md"),
        ("docs/b.md", "Be brief."),
    ]);
    let found = place(&machine, &["docs/b.md"]);
    let chain =
        "It is imported by docs/a.md:1, which is imported by CLAUDE.md:3, which loads at the start";
    assert!(found["why"].as_str().unwrap().starts_with(chain), "{found}");
    assert_eq!(
        (&found["fate"], &found["remedy"]),
        (&json!("reloaded"), &Value::Null)
    );
}

#[test]
fn a_rule_names_its_glob_and_the_read_that_matched() {
    let machine = Machine::with(&[SQL_RULE, ("db/1.sql", "select 1;")]);
    assert_eq!(
        place(&machine, &[SQL_RULE.0])["obstacles"],
        json!(["waiting"])
    );
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session
        .say("One.")
        .reply("Yes.")
        .say("Two.")
        .read("db/1.sql")
        .load(SQL_RULE.0, "Reverse each migration.\n");
    session.reply("Seen.").save();
    let found = place(&machine, &[SQL_RULE.0]);
    assert!(
        found["why"]
            .as_str()
            .unwrap()
            .starts_with("It loaded at prompt 2, when db/1.sql matched `db/**`"),
        "{found}"
    );
}

#[test]
fn each_absent_file_has_its_exact_reason() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "@notes.mdx @~/far.md"),
        ("notes.mdx", "x"),
        ("~/far.md", "x"),
        ("AGENTS.md", "x"),
        ("api/CLAUDE.md", "@more.md"),
        ("api/more.md", "x"),
        ("web/claude.md", "x"),
        ("~/other/CLAUDE.md", "x"),
        (".claude/rules/old.md", "x"),
        (".claude/rules/cursor.mdc", "x"),
        (".claude/rules/blank.md", "<!-- x -->"),
        (
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["**/old.md"]}"#,
        ),
        ("README.md", "x"),
    ]);
    let in_lower_case = if machine.ignores_case() {
        "folder-untouched"
    } else {
        "misnamed"
    };
    let reasons = [
        ("notes.mdx", "extension"),
        ("~/far.md", "outside"),
        ("AGENTS.md", "shadowed"),
        ("api/more.md", "folder-untouched"),
        ("web/claude.md", in_lower_case),
        ("../other/CLAUDE.md", "out-of-reach"),
        (".claude/rules/old.md", "excluded"),
        (".claude/rules/cursor.mdc", "misnamed"),
        (".claude/rules/blank.md", "blank"),
        ("README.md", "unread"),
        ("src/new.ts", "missing"),
    ];
    for (path, reason) in reasons {
        let found = place(&machine, &[path]);
        assert_eq!(
            (&found["in_window"], &found["obstacles"]),
            (&json!(false), &json!([reason])),
            "{path}"
        );
    }
}

#[test]
fn a_source_file_lists_what_touching_it_loads() {
    let machine = Machine::with(&[
        SQL_RULE,
        ("db/CLAUDE.md", &lines(10)),
        ("db/1.sql", "select 1;"),
    ]);
    let loads = machine.json(&["why", "db/1.sql"])["loads"].take();
    let paths: Vec<_> = loads
        .as_array()
        .unwrap()
        .iter()
        .map(|load| load["path"].clone())
        .collect();
    assert_eq!(
        paths,
        [
            json!(machine.path("db/CLAUDE.md")),
            json!(machine.path(SQL_RULE.0))
        ]
    );
    assert!(loads[0]["tokens"].as_i64() > Some(150));
}

#[test]
fn a_phrase_can_be_in_a_comment_or_past_a_cut() {
    let memory = format!("{}Staging is slow.\n", lines(210));
    let machine = Machine::with(&[
        (
            "CLAUDE.md",
            "Always **run** the\r\ntests.\n\n<!-- Ship on Fridays. -->\n",
        ),
        (
            "~/.claude/settings.json",
            r#"{"autoMemoryDirectory": "~/memory"}"#,
        ),
        ("~/memory/MEMORY.md", &memory),
    ]);
    assert_eq!(
        place(&machine, &["always run the tests"])["fate"],
        "reloaded"
    );
    assert_eq!(
        place(&machine, &["ship on fridays"])["obstacles"],
        json!(["in-comment"])
    );
    let cut = place(&machine, &["staging is slow"]);
    assert_eq!(cut["line"], 211);
    assert!(
        cut["why"]
            .as_str()
            .unwrap()
            .contains("cuts the file at line 201"),
        "{cut}"
    );
}

#[test]
fn a_chat_instruction_is_summarized_and_then_gone() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session
        .say("Never touch billing.")
        .reply("Noted.")
        .say("Next.")
        .reply("Done.")
        .save();
    assert_eq!(
        place(&machine, &["never touch billing"])["fate"],
        "summarized"
    );
    session
        .compact("We talked.")
        .say("Go on.")
        .reply("Done.")
        .save();
    let found = place(&machine, &["never touch billing"]);
    assert_eq!(
        found["why"],
        "It was there until the compaction at prompt 2 summarized it."
    );
}

#[test]
fn a_long_skill_names_the_line_that_a_compaction_cuts() {
    let skill = format!(
        "---\ndescription: Ships.\n---\n{}Tag the release.\n",
        lines(400)
    );
    let machine = Machine::with(&[(".claude/skills/ship/SKILL.md", &skill)]);
    let report = machine.print(&["why", "/ship"]);
    assert!(
        report.starts_with("Skill ship is listed, but its text is not")
            && report.contains("it loses line 3"),
        "{report}"
    );
    assert_eq!(
        place(&machine, &["tag the release", "--invoke", "ship"])["fate"],
        "truncated"
    );
    assert_eq!(
        place(&machine, &["line 5 of this", "--invoke", "ship"])["fate"],
        "reinjected"
    );
}

#[test]
fn a_hidden_skill_names_the_key() {
    let machine = Machine::with(&[(
        ".claude/skills/ship/SKILL.md",
        "---\ndisable-model-invocation: true\n---\nShip.",
    )]);
    assert!(
        machine
            .print(&["why", "ship"])
            .contains("`disable-model-invocation` hides it")
    );
}

#[test]
fn a_phrase_comes_with_its_skill_and_can_stand_on_both_sides_of_the_cut() {
    let skill = format!(
        "---\ndescription: Ships.\n---\nSee the rollback.\n{}# Rollback\n",
        lines(400)
    );
    let machine = Machine::with(&[(".claude/skills/ship/SKILL.md", &skill)]);
    let report = machine.print(&["why", "rollback", "--invoke", "ship"]);
    assert!(
        report.contains("Its skill was invoked") && report.contains("This mention is put back"),
        "{report}"
    );
    assert!(
        machine
            .print(&["why", "see the rollback", "--invoke", "ship"])
            .contains("It is put back.")
    );
}

#[test]
fn a_kept_reply_lasts_only_once() {
    let machine = Machine::with(&[]);
    machine
        .session("2.1.358", "claude-opus-5")
        .say("Go.")
        .reply("Hm.")
        .say("Well?")
        .reply("Use tabs.")
        .save();
    assert!(
        machine
            .print(&["why", "use tabs"])
            .contains("outlasts the next compaction")
    );
}

#[test]
fn a_file_of_a_project_that_is_not_here_is_not_called_missing() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session.say("Go.").reply("Done.");
    machine.write(
        "far.jsonl",
        session.text().replace(r#""cwd":""#, r#""cwd":"/elsewhere"#),
    );
    assert_eq!(
        place(&machine, &["src/a.ts", "--session", "far.jsonl"])["obstacles"],
        json!(["unlogged"])
    );
}

#[test]
fn a_pattern_that_is_misspelt_is_to_be_mended_and_not_removed() {
    let rule = (
        ".claude/rules/sql.md",
        "---\npaths: ./db/*.sql\n---\nBe exact.",
    );
    let answer = Machine::with(&[rule, ("db/1.sql", "")]).print(&["why", "sql"]);
    assert!(
        answer.contains("Write its pattern as `db/*.sql`"),
        "{answer}"
    );
}
