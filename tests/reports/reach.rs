//! `why` on what looks as if it should load and is out of Claude Code's reach.

use serde_json::json;

use crate::causes::{AGENT, CLIENT, MODEL, SKILL, lints, text};
use crate::support::Machine;
use crate::why::{SQL_RULE, place};

#[test]
fn a_write_through_the_shell_loads_no_rule() {
    let machine = Machine::with(&[SQL_RULE, ("db/1.sql", "select 1;")]);
    for (command, is_write) in [
        ("cat > db/1.sql <<'E'\nselect 1;\nE", true),
        ("cd db && echo x >> 1.sql", true),
        ("echo x | tee -a db/1.sql", true),
        ("sed -i s/a/b/ db/*.sql", true),
        ("cp a.sql db/1.sql", true),
        ("cp db/1.sql a.sql", false),
        ("sed s/a/b/ db/1.sql > a.sql", false),
    ] {
        let mut session = machine.session(CLIENT, MODEL);
        session
            .say("Make it.")
            .bash(command, "")
            .reply("Made.")
            .save();
        let found = place(&machine, &["sql"]);
        let blame = "At prompt 1 Claude wrote db/1.sql through the shell";
        assert_eq!(text(&found["why"]).contains(blame), is_write, "{command}");
    }
}

#[test]
fn the_write_tool_is_blamed_only_where_it_loads_nothing() {
    let machine = Machine::with(&[SQL_RULE, ("db/CLAUDE.md", "Be exact."), ("db/1.sql", "")]);
    for (version, is_blamed) in [("2.1.240", true), (CLIENT, false)] {
        let mut session = machine.session(version, MODEL);
        session
            .say("Make it.")
            .write("db/1.sql", "")
            .reply("Made.")
            .save();
        for asked in ["sql", "db/CLAUDE.md"] {
            let obstacle = &place(&machine, &[asked])["obstacles"][1];
            assert_eq!(obstacle == "tool-write", is_blamed, "{version} {asked}");
        }
    }
}

#[test]
fn what_a_hook_prints_around_a_compaction_does_not_last() {
    for event in ["PreCompact", "PostCompact"] {
        let hook = json!({"type": "command", "command": "cat \"$CLAUDE_PROJECT_DIR\"/notes.md"});
        let settings = json!({"hooks": {event: [{"hooks": [hook]}]}}).to_string();
        let machine = Machine::with(&[
            (".claude/settings.json", &settings),
            ("notes.md", "Sign each entry."),
        ]);
        for asked in ["sign each entry", "notes.md"] {
            let found = place(&machine, &[asked]);
            assert_eq!(found["obstacles"], json!(["compaction-hook"]), "{asked}");
            assert!(text(&found["remedy"]).contains("SessionStart"));
        }

        let result = format!("Compacted\n{event} [cat] completed successfully: Sign each entry.");
        let mut session = machine.session(CLIENT, MODEL);
        session.say("One.").reply("Done.").compact("A summary.");
        session.say(&format!(
            "<local-command-stdout>{result}</local-command-stdout>"
        ));
        session.say("Two.").reply("Done.").save();
        let said = machine.print(&["why", "sign each entry"]);
        assert!(
            said.contains("is in the window until an automatic compaction."),
            "{said}"
        );
    }
}

#[test]
fn the_search_for_skills_and_agents_ends_at_the_repositorys_root() {
    let machine = Machine::with(&[
        (".claude/skills/ship/SKILL.md", SKILL),
        (".claude/commands/tidy.md", "Tidy up."),
        (".claude/agents/helper.md", AGENT),
        ("inner/.git/HEAD", ""),
    ])
    .cd("inner/src");
    for asked in [
        "ship",
        "/tidy",
        "helper",
        "tag the",
        "../../.claude/skills/ship/SKILL.md",
    ] {
        let found = place(&machine, &[asked]);
        assert_eq!(found["obstacles"], json!(["above-repository"]), "{asked}");
    }
    let added = machine.json(&["why", "ship", "--add-dir", "../.."]);
    assert_eq!(added["places"][1]["in_window"], true);
}

#[test]
fn a_link_that_became_text_is_named_from_both_ends() {
    let skill = "shared/ship/SKILL.md";
    let cases: [(&str, &str, &str, &[&str]); 7] = [
        ("CLAUDE.md", "AGENTS.md", "AGENTS.md", &["CLAUDE.md"]),
        (
            ".claude/rules/go.md",
            "../../shared/a.md",
            "shared/a.md",
            &["go"],
        ),
        (
            ".claude/rules",
            "../shared",
            "shared/go.md",
            &["go", ".claude/rules/go.md"],
        ),
        (
            ".claude/skills/label",
            "../../shared/ship",
            skill,
            &["label"],
        ),
        (
            ".claude/skills/label/SKILL.md",
            "../../../shared/ship/SKILL.md",
            skill,
            &["label"],
        ),
        (".claude/skills", "../shared", skill, &["ship"]),
        (
            ".claude",
            "shared",
            "shared/skills/ship/SKILL.md",
            &["ship"],
        ),
    ];
    for (link, written, target, names) in cases {
        let machine = Machine::with(&[(link, written), (target, SKILL)]);
        for asked in [link, target, "tag the"].iter().chain(names) {
            let found = place(&machine, &[asked]);
            assert_eq!(found["obstacles"][0], "text-link", "{link}: {asked}");
        }
        assert!(
            lints(&machine).contains(&"unread-file".to_owned()),
            "{link}"
        );
    }
}

#[test]
fn a_short_file_is_no_link_unless_it_is_the_bare_path_of_another() {
    for written in ["AGENTS.md\n", "@AGENTS.md", "GONE.md", "src", "."] {
        let machine = Machine::with(&[("CLAUDE.md", written), ("AGENTS.md", "Hi."), ("src/a", "")]);
        assert_eq!(
            place(&machine, &["CLAUDE.md"])["obstacles"],
            json!([]),
            "{written}"
        );
    }
}
