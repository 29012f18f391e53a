//! Commands that answer the same question give the same answer.

use serde_json::json;

use crate::support::{Machine, lines};

const CLIENT: &str = "2.1.358";
const MODEL: &str = "claude-opus-5";

#[test]
fn the_newest_session_is_the_last_spoken_in_for_every_command() {
    let machine = Machine::with(&[]);
    // The client appends a title to the old session long after the other one has ended.
    for (id, model, spoken, changed) in [
        ("old", "claude-sonnet-4-6", 0, 900),
        ("new", MODEL, 300, 310),
    ] {
        let mut session = machine.session(CLIENT, model);
        id.clone_into(&mut session.id);
        session.clock = spoken;
        session
            .say("Hello.")
            .reply("Hello.")
            .raw(json!({"type": "ai-title", "aiTitle": id}));
        machine.touch(&session.save().to_string_lossy(), changed);
    }
    let context = machine.json(&["context"]);
    let listed = &machine.json(&["sessions"])["sessions"][0];
    assert_eq!(context["session"]["id"], "new");
    assert_eq!(listed["id"], "new");
    assert_eq!(listed["tokens"], context["window"]["tokens"]);
    assert_eq!(machine.json(&["context", "--fresh"])["model"], MODEL);
    assert_eq!(machine.json(&["count", "-"])["model"], MODEL);

    // Restored from an archive, both files are older than their messages.
    for session in machine.json(&["sessions"])["sessions"].as_array().unwrap() {
        machine.touch(
            session["path"].as_str().unwrap(),
            if session["id"] == "old" { -100 } else { -200 },
        );
    }
    assert_eq!(machine.json(&["context"])["session"]["id"], "new");
}

#[test]
fn a_pinned_alias_is_one_model_for_every_command() {
    let settings = r#"{"model": "sonnet", "env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-sonnet-4-6[1m]"}}"#;
    let machine = Machine::with(&[(".claude/settings.json", settings), ("CLAUDE.md", "Hello.")]);
    machine
        .session(CLIENT, "claude-sonnet-4-6")
        .say("Hello.")
        .reply("Hello.")
        .save();
    for flags in [&[][..], &["--fresh"], &["--model", "sonnet"]] {
        let report = machine.json(&[&["context"], flags].concat());
        assert_eq!(report["model"], "claude-sonnet-4-6", "{flags:?}");
        assert_eq!(report["window"]["limit"], 1_000_000, "{flags:?}");
    }
    assert_eq!(
        machine.json(&["count", "CLAUDE.md", "--model", "sonnet"])["model"],
        "claude-sonnet-4-6"
    );
    let startup = &machine.json(&["lint"])["startup"][0];
    assert_eq!(startup["model"], "claude-sonnet-4-6");
    assert_eq!(startup["window"], 1_000_000);
}

#[test]
fn a_skill_is_cut_at_one_line_for_why_and_compact_and_lint_is_near_it() {
    let body = lines(400);
    let machine = Machine::with(&[(
        ".claude/skills/ship/SKILL.md",
        &format!("---\ndescription: Ships.\n---\n{body}"),
    )]);
    let line_in = |report: String| -> i64 {
        report
            .split("loses line ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    let before_it_ran = line_in(machine.print(&["why", "ship"]));
    machine
        .session(CLIENT, MODEL)
        .say("Ship.")
        .skill("ship", &body)
        .reply("Done.")
        .say("So?")
        .reply("Done.")
        .save();
    assert_eq!(line_in(machine.print(&["why", "ship"])), before_it_ran);
    assert_eq!(line_in(machine.print(&["compact"])), before_it_ran);
    // The skill's path counts toward the cap, and `lint` assumes a short one.
    let linted = machine.json(&["lint", "--fail-on", "never"])["findings"][0]["line"]
        .as_i64()
        .unwrap();
    assert!(
        (before_it_ran..before_it_ran + 3).contains(&linted),
        "{linted} and {before_it_ran}"
    );
}

#[test]
fn a_mistake_under_lint_stops_only_lint() {
    let machine = Machine::with(&[
        (
            ".ctxplan.yaml",
            "budgets: {startup: 1}\nlint: {severty: {}}\n",
        ),
        ("CLAUDE.md", "Hello."),
    ]);
    assert_eq!(machine.json(&["context"])["budgets"][0]["over"], true);
    assert_eq!(machine.run(&["compact"]).status, 0);
    assert_eq!(machine.run(&["lint"]).status, 2);
}

#[test]
fn context_names_what_lint_finds_pushed_out() {
    let machine = Machine::with(&[("CLAUDE.md", "Hello."), ("AGENTS.md", "Be exact.")]);
    assert!(
        machine
            .print(&["context"])
            .contains("AGENTS.md doesn't load, since CLAUDE.md does.")
    );
    machine.write("CLAUDE.md", "@AGENTS.md");
    assert_eq!(machine.json(&["context"])["notes"], json!([]));

    machine.write(
        ".claude/skills/ship/SKILL.md",
        "---\ndescription: Ships a release.\n---\nShip.",
    );
    let machine = machine.set("SLASH_COMMAND_TOOL_CHAR_BUDGET", "10");
    assert!(
        machine
            .print(&["context"])
            .contains("Listed without a description, so seldom chosen: ship.")
    );
}

#[test]
fn a_rewind_leaves_what_the_user_ran_and_not_what_only_read() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    session
        .say("Look.")
        .bash("grep -n 'a > b; rm' a.txt", "")
        .bash("sed -n -i 1p a.txt", "")
        .reply("Seen.");
    session
        .say("<bash-input>rm -r out</bash-input>")
        .say("<bash-input>git status</bash-input>")
        .save();
    let left = machine.json(&["timeline"])["not_undone"].take();
    let commands: Vec<_> = left
        .as_array()
        .unwrap()
        .iter()
        .map(|change| &change["what"])
        .collect();
    assert_eq!(commands, ["sed -n -i 1p a.txt", "rm -r out"]);
}

#[test]
fn a_subagents_file_is_read_as_its_own_thread_and_is_no_session() {
    let machine = Machine::with(&[]);
    let mut agent = machine.session(CLIENT, MODEL);
    "agent-a1".clone_into(&mut agent.id);
    agent.say("Find the %parser.").reply("Found.");
    for record in &mut agent.records {
        record["isSidechain"] = json!(true);
        record["agentId"] = json!("a1");
    }
    let path = agent.save();
    assert_eq!(
        machine
            .window(&["--session", &path.to_string_lossy()])
            .marks(),
        ["parser"]
    );
    assert_eq!(machine.json(&["sessions"])["sessions"], json!([]));
}
