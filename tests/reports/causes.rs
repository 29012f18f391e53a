//! `why` gives each cause that `lint` knows, and some that only a session shows. Its remedies work.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Machine, lines};
use crate::why::{SQL_RULE, place};

pub(crate) const SKILL: &str = "---\ndescription: Ships a release.\n---\nTag the %release first.\n";
pub(crate) const AGENT: &str = "---\nname: helper\ndescription: Helps.\n---\nHelp.\n";
pub(crate) const CLIENT: &str = "2.1.358";
pub(crate) const MODEL: &str = "claude-opus-5";

pub(crate) fn lints(machine: &Machine) -> Vec<String> {
    let report = machine.json(&["lint", "--fail-on", "never"]);
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A project's files, the lint that finds its fault, what is asked of `why`, and the obstacle that
/// it names.
type Case<'c> = (&'c [(&'c str, &'c str)], &'c str, &'c [&'c str], &'c str);

#[test]
fn why_names_the_cause_of_each_lint_by_path_and_by_name() {
    let long = lines(900);
    let cases: &[Case] = &[
        (
            &[(".claude/command/ship.md", "Go.")],
            "unread-file",
            &["ship", "/ship"],
            "misnamed",
        ),
        (
            &[(".claude/agent/helper.md", AGENT)],
            "unread-file",
            &["helper"],
            "misnamed",
        ),
        (
            &[(
                ".claude/agents/helper.md",
                "---\nname: helper\ndescription: \"x\n---\n",
            )],
            "broken-frontmatter",
            &["helper", ".claude/agents/helper.md"],
            "broken-frontmatter",
        ),
        (
            &[(
                ".claude/skills/ship/SKILL.md",
                "---\ndescription: Fix issue #12 and ship it\n---\nGo.",
            )],
            "broken-frontmatter",
            &["and ship it"],
            "broken-frontmatter",
        ),
        (
            &[(".claude/rules/sql.md", "---\npaths: db/**\nBe exact.")],
            "broken-frontmatter",
            &["sql"],
            "broken-frontmatter",
        ),
        (
            &[("db/CLAUDE.md", "B\0e\0")],
            "wrong-encoding",
            &["db/CLAUDE.md"],
            "wrong-encoding",
        ),
        (
            &[
                (
                    ".claude/rules/sql.md",
                    "---\npaths: db/**, old/**\n---\nBe exact.",
                ),
                ("db/1.sql", ""),
            ],
            "dead-glob",
            &["sql"],
            "no-match",
        ),
        (
            &[(".claude/skills/ops/ship/SKILL.md", SKILL)],
            "unread-file",
            &["ship", ".claude/skills/ops/ship"],
            "misnamed",
        ),
        (
            &[(".claude/skills/ship.md", SKILL)],
            "unread-file",
            &["ship", "/ship"],
            "misnamed",
        ),
        (
            &[(".claude/rules/sql.mdc", "Be exact.")],
            "unread-file",
            &["sql", "sql.mdc", "be exact"],
            "misnamed",
        ),
        (
            &[(".claude/rule/sql.md", "Be exact.")],
            "unread-file",
            &["sql", ".claude/rule/sql.md"],
            "misnamed",
        ),
        (
            &[("CLAUDE.md", "Hello."), ("AGENTS.md", "Be exact.")],
            "unread-agents-md",
            &["AGENTS.md", "be exact"],
            "shadowed",
        ),
        (
            &[
                (".claude/CLAUDE.md", "@docs/a.md"),
                ("docs/a.md", "Be exact."),
            ],
            "broken-import",
            &["docs/a.md", "be exact"],
            "broken-import",
        ),
        (
            &[("CLAUDE.md", "@docs/gone.md")],
            "broken-import",
            &["docs/gone.md", "gone.md"],
            "missing",
        ),
        (
            &[
                (
                    ".claude/rules/sql.md",
                    "---\npaths: ./db/*.sql\n---\nBe exact.",
                ),
                ("db/1.sql", ""),
            ],
            "dead-glob",
            &["sql"],
            "no-match",
        ),
        (
            &[(
                ".claude/rules/sql.md",
                "\n---\npaths: db/**\n---\nBe exact.",
            )],
            "broken-frontmatter",
            &["sql"],
            "broken-frontmatter",
        ),
        (
            &[("CLAUDE.md", "B\0e\0")],
            "wrong-encoding",
            &["CLAUDE.md"],
            "wrong-encoding",
        ),
        (
            &[
                ("db/CLAUDE.md", &long),
                (".ctxplan.yaml", "lint: {window: 200000}"),
            ],
            "truncated-file",
            &["line 900 of", "db/CLAUDE.md"],
            "past-cut",
        ),
    ];
    for (files, lint, questions, obstacle) in cases.iter().copied() {
        let machine = Machine::with(files);
        assert_eq!(lints(&machine), [lint], "{}", files[0].0);
        for asked in questions {
            let found = place(&machine, &[asked, "--window", "200k"]);
            assert!(
                found["obstacles"]
                    .as_array()
                    .is_some_and(|all| all.contains(&json!(obstacle))),
                "{asked}: {found}"
            );
        }
    }
}

#[test]
fn the_case_of_a_name_matters_to_lint_everywhere_and_to_why_as_the_disk_has_it() {
    let path = ".claude/skills/ship/skill.md";
    let machine = Machine::with(&[(path, SKILL)]);
    assert_eq!(lints(&machine), ["unread-file"]);
    let loads = machine.ignores_case();
    let obstacle = if loads { "not-invoked" } else { "misnamed" };
    for asked in ["ship", path, "tag the"] {
        let found = place(&machine, &[asked]);
        assert_eq!(found["obstacles"], json!([obstacle]), "{asked}");
        let advises_move = found["remedy"] == "Move it to .claude/skills/ship/SKILL.md.";
        assert_eq!(advises_move, !loads, "{asked}: {found}");
    }
}

#[test]
fn a_move_that_why_advises_makes_the_file_load() {
    let misplaced = [".claude/skills/ops/ship/skill.md", ".claude/skill/ship.md"];
    for path in misplaced {
        let machine = Machine::with(&[(path, SKILL)]);
        assert_eq!(
            place(&machine, &[path])["remedy"],
            "Move it to .claude/skills/ship/SKILL.md.",
            "{path}"
        );
        fs::remove_file(machine.path(path)).unwrap();
        machine.write(".claude/skills/ship/SKILL.md", SKILL);
        assert_eq!(machine.window(&["--invoke", "ship"]).marks(), ["release"]);
    }
}

#[test]
fn a_failing_import_has_its_line_and_a_spelling_that_works() {
    let machine = Machine::with(&[
        (".claude/CLAUDE.md", "Hello.\n\n@docs/a.md\n"),
        ("docs/a.md", "%style"),
    ]);
    let found = place(&machine, &["docs/a.md"]);
    assert!(
        text(&found["why"])
            .starts_with("The import `@docs/a.md` at .claude/CLAUDE.md:3 finds nothing"),
        "{found}"
    );
    assert!(
        text(&found["remedy"]).starts_with("Write `@../docs/a.md` at .claude/CLAUDE.md:3"),
        "{found}"
    );
    assert_eq!(
        machine
            .write(".claude/CLAUDE.md", "@../docs/a.md")
            .window(&[])
            .marks(),
        ["style"]
    );
}

#[test]
fn no_change_is_advised_that_would_not_work() {
    let excluded = r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#;
    let machine = Machine::with(&[
        (".claude/settings.json", excluded),
        ("claude.md", "Be exact."),
        ("docs/a.md", "Hello."),
    ]);
    assert_eq!(place(&machine, &["docs/a.md"])["remedy"], Value::Null);
    if !machine.ignores_case() {
        assert_eq!(place(&machine, &["claude.md"])["remedy"], Value::Null);
    }

    // Without `paths`, a nested rule would still wait for its folder.
    let machine = Machine::with(&[
        ("api/.claude/rules/sql.md", SQL_RULE.1),
        ("api/db/1.sql", ""),
    ]);
    assert_eq!(
        place(&machine, &["sql"])["remedy"],
        "Put what must always hold in the project's CLAUDE.md."
    );

    // Beside a lone AGENTS.md, a new CLAUDE.md would turn that off.
    let machine = Machine::with(&[("AGENTS.md", "Hello."), ("docs/a.md", "Be exact.")]);
    assert_eq!(
        place(&machine, &["docs/a.md"])["remedy"],
        "Add the line `@docs/a.md` to AGENTS.md."
    );

    let machine = Machine::with(&[("CLAUDE.md", "Hello."), ("claude.md", "Be exact.")]);
    if !machine.ignores_case() {
        assert_eq!(
            place(&machine, &["claude.md"])["remedy"],
            "Move its text into CLAUDE.md."
        );
    }
}

#[test]
fn a_rule_that_loads_always_says_what_defeats_its_scope() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "@.claude/rules/sql.md"),
        SQL_RULE,
        ("db/1.sql", ""),
    ]);
    assert_eq!(lints(&machine), ["import-defeats-scope"]);
    assert!(
        text(&place(&machine, &["sql"])["why"])
            .ends_with("An import loads it always, whatever its `paths`.")
    );

    let machine = Machine::with(&[
        (".claude/rules/sql.md", "---\nglobs: db/**\n---\nBe exact."),
        ("db/1.sql", ""),
    ]);
    assert_eq!(lints(&machine), ["ignored-scope-key"]);
    assert!(text(&place(&machine, &["sql"])["why"]).contains("Claude Code ignores its `globs`"));
}

#[test]
fn a_plugin_can_be_off_here_or_installed_for_another_project() {
    let machine = Machine::with(&[
        ("~/kit/skills/ship/SKILL.md", SKILL),
        (
            "~/.claude/settings.json",
            r#"{"enabledPlugins": {"kit@shop": true}}"#,
        ),
        (
            ".claude/settings.json",
            r#"{"enabledPlugins": {"kit@shop": false}}"#,
        ),
    ]);
    let mut install = json!({"installPath": machine.path("~/kit")});
    let save = |install: &Value| {
        machine.write(
            "~/.claude/plugins/installed_plugins.json",
            json!({"plugins": {"kit@shop": [install]}}).to_string(),
        )
    };
    save(&install);
    for asked in ["ship", "kit:ship", "~/kit/skills/ship/SKILL.md", "tag the"] {
        assert_eq!(
            place(&machine, &[asked])["remedy"],
            "Set `kit@shop` to true under `enabledPlugins` in .claude/settings.json.",
            "{asked}"
        );
    }

    install["projectPath"] = json!(machine.path("~/other"));
    save(&install);
    assert!(
        text(&place(&machine, &["ship"])["why"])
            .ends_with("which is installed for another project.")
    );
}

#[test]
fn in_an_ignored_folder_instructions_load_and_skills_do_not() {
    let machine = Machine::with(&[
        (".gitignore", "out/\n"),
        ("out/CLAUDE.md", "Be exact."),
        ("out/.claude/skills/ship/SKILL.md", SKILL),
    ]);
    assert_eq!(
        place(&machine, &["out/CLAUDE.md"])["obstacles"],
        json!(["folder-untouched"])
    );
    assert_eq!(
        place(&machine, &["out/.claude/skills/ship/SKILL.md"])["obstacles"],
        json!(["git-ignored"])
    );
}

#[test]
fn a_read_through_the_shell_loads_no_rule() {
    let machine = Machine::with(&[SQL_RULE, ("db/1.sql", "select 1;"), ("a.txt", "")]);
    let mut session = machine.session(CLIENT, MODEL);
    session
        .say("Look.")
        .bash("cat a.txt; ls db/1.sql; git log -- db/1.sql", "")
        .reply("Seen.")
        .save();
    assert_eq!(place(&machine, &["sql"])["obstacles"], json!(["waiting"]));

    let reads = [
        "grep -n select db/1.sql | head",
        "cd db && cat 1.sql",
        "cat db/*.sql",
        "awk 1 < db/1.sql",
    ];
    for (command, prompt) in reads.into_iter().zip(2..) {
        session
            .say("Again.")
            .bash(command, "select 1;")
            .reply("Seen.")
            .save();
        let found = place(&machine, &["sql"]);
        let blame = format!("At prompt {prompt} Claude read db/1.sql through the shell");
        assert!(text(&found["why"]).contains(&blame), "{command}: {found}");
    }

    session
        .say("Read it.")
        .read("db/1.sql")
        .load(SQL_RULE.0, "Reverse each migration.\n")
        .reply("Seen.")
        .save();
    let found = place(&machine, &["sql"]);
    assert_eq!(found["absent_at"], json!([[1, 5]]));
    assert_eq!(found["obstacles"], json!(["shell-read"]));
}

#[test]
fn a_hook_that_prints_too_much_loses_its_end() {
    let printed = format!("{}Tag the release first.\n", lines(200));
    let machine = Machine::with(&[("NOTES.md", &printed), ("old/NOTES.md", "")]);
    let preview = format!("<persisted-output>\n{}", lines(30));
    let success = json!({"type": "hook_success", "hookEvent": "SessionStart", "hookName": "SessionStart:startup",
        "command": "cat NOTES.md", "stdout": printed, "content": preview});
    let mut session = machine.session(CLIENT, MODEL);
    session
        .attach(success, &preview)
        .say("Go.")
        .reply("Done.")
        .save();
    assert_eq!(place(&machine, &["line 3 of"])["in_window"], true);
    assert_eq!(
        place(&machine, &["old/NOTES.md"])["obstacles"],
        json!(["unread"])
    );
    assert_eq!(
        place(&machine, &["NOTES.md"])["obstacles"],
        json!(["hook-cut"])
    );
    session
        .compact("We talked.")
        .say("Go on.")
        .reply("Done.")
        .save();
    assert_eq!(
        place(&machine, &["tag the release first"])["obstacles"],
        json!(["hook-cut"])
    );
    assert_eq!(
        machine.json(&["why", "tag each release"])["nearest"][0]["text"],
        "Tag the release first."
    );
}

#[test]
fn a_phrase_that_stands_nowhere_gets_the_nearest_wording() {
    let machine = Machine::with(&[(
        "CLAUDE.md",
        "# Rules\n\n- Use tabs.\n- Never push directly to main.\n",
    )]);
    machine
        .session(CLIENT, MODEL)
        .say("Hello. The invoices are rounded down.")
        .reply("Noted.")
        .save();
    let nearest = |asked| machine.json(&["why", asked])["nearest"].take();
    assert_eq!(
        nearest("don't push to main"),
        json!([{"text": "Never push directly to main.", "path": machine.path("CLAUDE.md"), "line": 4, "prompt": null}])
    );
    assert_eq!(nearest("round invoice")[0]["prompt"], 1);
    assert_eq!(nearest("deploy on fridays"), json!([]));
}

#[test]
fn a_rule_that_loaded_late_says_where_it_was_absent() {
    let machine = Machine::with(&[SQL_RULE, ("db/1.sql", "select 1;")]);
    let body = "Reverse each migration.\n";
    let mut session = machine.session(CLIENT, MODEL);
    session.say("One.").reply("Yes.").say("Two.").reply("Yes.");
    session
        .say("Three.")
        .read("db/1.sql")
        .load(SQL_RULE.0, body)
        .reply("Seen.")
        .compact("We talked.");
    session
        .say("Four.")
        .reply("Yes.")
        .say("Five.")
        .read("db/1.sql")
        .load(SQL_RULE.0, body)
        .reply("Seen.")
        .save();
    for asked in ["sql", "reverse each migration"] {
        let found = place(&machine, &[asked]);
        assert_eq!(found["absent_at"], json!([[1, 2], [4, 4]]), "{asked}");
        assert!(
            text(&found["why"]).ends_with("It was absent at prompts 1 to 2, 4."),
            "{found}"
        );
    }
}

#[test]
fn the_turn_in_which_a_rule_loads_counts_as_present_although_a_compaction_splits_it() {
    let machine = Machine::with(&[SQL_RULE, ("db/1.sql", "select 1;")]);
    let mut session = machine.session(CLIENT, MODEL);
    session
        .say("One.")
        .reply("Yes.")
        .say("Two.")
        .bash("ls", "db")
        .reply("Hm.")
        .compact("We talked.");
    session
        .read("db/1.sql")
        .load(SQL_RULE.0, "Reverse each migration.\n")
        .reply("Seen.")
        .save();
    assert_eq!(place(&machine, &["sql"])["absent_at"], json!([[1, 1]]));
    session
        .compact("We talked again.")
        .say("Three.")
        .reply("Yes.")
        .save();
    assert_eq!(
        place(&machine, &["sql"])["absent_at"],
        json!([[1, 1], [3, 3]])
    );
}

#[test]
fn a_near_miss_is_found_above_the_working_folder_and_in_the_users_own() {
    let machine = Machine::with(&[
        (".claude/skills/rel/skill.md", SKILL),
        (".claude/rule/style.md", "Prefer named exports."),
        SQL_RULE,
        ("db/1.sql", ""),
        ("~/moved/rules/mine.mdc", "Be brief."),
        ("~/moved/claude.md", "Answer in Dutch."),
        ("~/moved/skills/own/skill.md", SKILL),
    ]);
    let moved = machine.path("~/moved").display().to_string();
    let machine = machine.cd("web").set("CLAUDE_CONFIG_DIR", &moved);
    let mut questions = vec!["style", "prefer named exports", "mine"];
    if !machine.ignores_case() {
        questions.extend(["rel", "answer in dutch", "own"]);
    }
    for asked in questions {
        assert_eq!(
            place(&machine, &[asked])["obstacles"],
            json!(["misnamed"]),
            "{asked}"
        );
    }
    assert_eq!(
        machine.json(&["why", "use named exports"])["nearest"][0]["line"],
        1
    );
    assert_eq!(
        place(&machine, &["sql"])["obstacles"],
        json!(["waiting", "matches-elsewhere"])
    );
}

#[cfg(unix)]
#[test]
fn a_near_miss_is_found_behind_a_link_and_a_link_is_not_moved() {
    let machine = Machine::with(&[
        (".agents/skills/rel/skill.md", SKILL),
        ("docs/one.md", SKILL),
    ]);
    machine
        .link(".claude/skills", "../.agents/skills")
        .link(".agents/skills/one.md", "../../docs/one.md");
    if !machine.ignores_case() {
        for asked in ["rel", ".agents/skills/rel/skill.md"] {
            assert_eq!(
                place(&machine, &[asked])["remedy"],
                "Move it to .claude/skills/rel/SKILL.md.",
                "{asked}"
            );
        }
    }
    assert_eq!(
        place(&machine, &["one"])["remedy"],
        "Make .claude/skills/one/SKILL.md a symlink to it."
    );
}

#[test]
fn an_agent_is_listed_or_has_its_reason() {
    let machine = Machine::with(&[
        (".claude/agents/helper.md", AGENT),
        ("~/.claude/agents/twin.md", AGENT),
        (".claude/agents/bare.md", "---\nname: bare\n---\n"),
        ("api/.claude/agents/far.md", &AGENT.replace("helper", "far")),
    ]);
    assert_eq!(place(&machine, &["helper"])["in_window"], true);
    assert_eq!(place(&machine, &["twin"])["obstacles"], json!(["shadowed"]));
    assert_eq!(
        place(&machine, &["bare"])["remedy"],
        "Give it a `description`."
    );
    assert_eq!(
        place(&machine, &["far"])["remedy"],
        "Move it to .claude/agents/far.md."
    );
}

#[test]
fn a_remedy_breaks_nothing_else_and_names_every_step() {
    let remedy =
        |files: &[(&str, &str)]| place(&Machine::with(files), &[files[0].0])["remedy"].take();
    // Under its right name it would turn off AGENTS.md.
    if !Machine::with(&[]).ignores_case() {
        assert_eq!(
            remedy(&[("claude.md", "Be exact."), ("AGENTS.md", "Hello.")]),
            "Add the line `@claude.md` to AGENTS.md."
        );
    }
    // In its right folder it would lose its own import.
    assert_eq!(
        remedy(&[
            (".claude/rule/deep/a.md", "@b.md"),
            (".claude/rule/deep/b.md", "Be exact.")
        ]),
        "Add the line `@.claude/rule/deep/a.md` to the project's CLAUDE.md."
    );
    assert_eq!(
        remedy(&[("docs/a.md", "Be exact."), ("CLAUDE.md", "@\0d\0")]),
        "First save CLAUDE.md as UTF-8, since Claude Code can't read it."
    );
    assert_eq!(
        remedy(&[
            (
                ".claude/rules/a.mdc",
                "---\npaths: ./db/*.sql\n---\nBe exact."
            ),
            ("db/1.sql", "")
        ]),
        "Move it to .claude/rules/a.md. Write its pattern as `db/*.sql`."
    );
}

#[test]
fn an_apostrophe_may_be_straight_or_curled() {
    let machine = Machine::with(&[("CLAUDE.md", "Don’t touch billing.")]);
    assert_eq!(place(&machine, &["don't touch billing"])["in_window"], true);
}
