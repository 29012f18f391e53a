//! What was listed and never called, and what turns it off.

use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};
use crate::{audit, cached, commands, list};

const LOCAL: &str = "In .claude/settings.local.json: ";

/// A session that lists these skills, the agents `scout` and `Explore`, and two servers.
fn listing(machine: &Machine, number: usize, skills: &[&str]) -> Session {
    let about = lines(30).replace('\n', " ");
    let skills: String = skills
        .iter()
        .map(|name| format!("- {name}: {about}\n"))
        .collect();
    let agents = ["scout", "Explore"];
    let tools = "mcp__tracker__search\nmcp__ctxplan__recall\nmcp__claude_ai_Team_Wiki__find";
    let mut session = cached(machine, number);
    session.clock = number as i64 * 100;
    session
        .say("Hello.")
        .attach(json!({"type": "skill_listing", "content": skills}), &skills);
    let described = agents.map(|name| format!("- {name}: {about}"));
    session.attach(
        json!({"type": "agent_listing_delta", "addedTypes": agents, "addedLines": described}),
        &described.join("\n"),
    );
    session.attach(
        json!({"type": "deferred_tools_delta", "addedLines": Vec::from_iter(tools.lines())}),
        tools,
    );
    session.reply("Hello.");
    session
}

/// What turns off an unused entry. None if it is not among them.
fn switch<'r>(report: &'r Value, name: &str) -> Option<&'r Value> {
    list(report, "unused")
        .iter()
        .find(|entry| entry["name"] == name)
        .map(|entry| &entry["command"])
}

#[test]
fn each_source_has_its_own_switch() {
    let machine = Machine::with_kit(&[(".claude/commands/db/up.md", "Migrate.")]);
    listing(&machine, 1, &["own", "db:up", "kit:a", "dataviz"]).save();
    let report = audit(&machine, &[]);
    let rows = [
        (
            "own",
            format!(r#"{LOCAL}{{"skillOverrides":{{"own":"user-invocable-only"}}}}"#),
        ),
        (
            "db:up",
            format!(r#"{LOCAL}{{"skillOverrides":{{"db:up":"user-invocable-only"}}}}"#),
        ),
        (
            "kit:a",
            format!(r#"{LOCAL}{{"enabledPlugins":{{"kit@shop":false}}}}"#),
        ),
        (
            "scout",
            format!(r#"{LOCAL}{{"permissions":{{"deny":["Agent(scout)"]}}}}"#),
        ),
        ("tracker", "/mcp disable tracker".to_owned()),
        (
            "claude_ai_Team_Wiki",
            "/mcp disable claude.ai Team Wiki".to_owned(),
        ),
    ];
    for (name, command) in rows {
        assert_eq!(switch(&report, name).unwrap(), &command);
    }
    assert_eq!(switch(&report, "Explore"), Some(&Value::Null));
    assert_eq!(
        switch(&audit(&machine, &["--all"]), "kit:a").unwrap(),
        "/plugin disable kit"
    );
}

#[test]
fn a_call_by_the_model_or_the_user_in_any_session_is_a_use() {
    let machine = Machine::with_kit(&[]);
    listing(&machine, 1, &["called", "typed", "kit:short", "idle"]).save();
    let mut other = cached(&machine, 2);
    other
        .say("<command-name>/typed</command-name>")
        .skill("called", "Body.")
        .skill("short", "Body.");
    other.call(
        "Agent",
        json!({"subagent_type": "scout", "description": "look"}),
        "Seen.",
        json!({}),
    );
    other
        .call("mcp__tracker__search", json!({}), "None.", json!({}))
        .reply("Done.")
        .save();
    let report = audit(&machine, &[]);
    let mut names = Vec::from_iter(
        list(&report, "unused")
            .iter()
            .map(|entry| entry["name"].as_str().unwrap()),
    );
    names.sort_unstable();
    assert_eq!(names, ["Explore", "claude_ai_Team_Wiki", "idle"]);
}

#[test]
fn a_plugin_that_is_used_or_has_hooks_stays_on() {
    let machine = Machine::with_kit(&[]);
    listing(&machine, 1, &["kit:a", "kit:b"])
        .skill("kit:a", "Body.")
        .reply("Done.")
        .save();
    assert_eq!(switch(&audit(&machine, &[]), "kit:b"), Some(&Value::Null));

    let hooks =
        json!({"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "fmt"}]}]}});
    let machine = Machine::with_kit(&[("~/kit/hooks/hooks.json", &hooks.to_string())]);
    listing(&machine, 1, &["kit:a"]).save();
    assert_eq!(switch(&audit(&machine, &[]), "kit:a"), Some(&Value::Null));
}

#[test]
fn what_is_off_or_gone_already_is_no_advice() {
    let machine = Machine::with_kit(&[]);
    listing(&machine, 1, &["gone", "hidden", "kit:a"]).save();
    listing(&machine, 2, &["hidden", "kit:a"]).save();
    let advises = |name: &str| {
        commands(&audit(&machine, &[]))
            .iter()
            .any(|command| command.contains(name))
    };
    assert_eq!(["gone", "hidden", "kit"].map(advises), [false, true, true]);
    machine.write(
        ".claude/settings.local.json",
        r#"{"enabledPlugins": {"kit@shop": false}, "skillOverrides": {"hidden": "off"}}"#,
    );
    assert_eq!(["hidden", "kit"].map(advises), [false, false]);
}

#[test]
fn a_path_rule_that_had_its_chance_and_never_loaded_is_named() {
    let rule = "---\npaths: [db/**]\n---\nName each index.\n";
    let machine = Machine::with(&[
        (".claude/rules/idle.md", rule),
        (".claude/rules/busy.md", rule),
        (".claude/rules/new.md", rule),
    ]);
    machine.touch(".claude/rules/new.md", 900);
    cached(&machine, 1)
        .say("Work.")
        .load(".claude/rules/busy.md", "Name each index.")
        .reply("Done.")
        .save();
    assert_eq!(
        audit(&machine, &[])["unloaded_rules"],
        json!([machine.path(".claude/rules/idle.md")])
    );
}

#[test]
fn a_prompt_a_resource_an_opened_file_and_a_hook_are_uses_too() {
    let machine = Machine::with(&[(".claude/skills/read/SKILL.md", "Body.\n")]);
    let mut session = listing(&machine, 1, &["read", "terse:help"]);
    session
        .say("<command-name>/mcp__tracker__triage</command-name>")
        .read(".claude/skills/read/SKILL.md");
    session.call(
        "ReadMcpResourceTool",
        json!({"server": "claude.ai Team Wiki"}),
        "A page.",
        json!({}),
    );
    let hook = json!({"type": "hook_additional_context", "hookName": "SessionStart", "content": ["TERSE MODE"]});
    session.attach(hook, "TERSE MODE").reply("Done.").save();
    let report = audit(&machine, &[]);
    let switches =
        ["tracker", "claude_ai_Team_Wiki", "read", "terse:help"].map(|name| switch(&report, name));
    assert_eq!(
        switches,
        [None, None, Some(&Value::Null), Some(&Value::Null)]
    );
}

#[test]
fn the_plugins_own_tool_is_never_called_unused() {
    let machine = Machine::with(&[]);
    (0..5).for_each(|number| _ = listing(&machine, number, &[]).save());
    let report = audit(&machine, &[]);
    assert!(switch(&report, "tracker").is_some() && switch(&report, "ctxplan").is_none());
}

#[test]
fn an_agent_is_not_denied_for_a_small_saving_and_a_server_goes_in_one_project() {
    let machine = Machine::with(&[]);
    let mut session = listing(&machine, 1, &["own"]);
    let tools = Vec::from_iter((0..200).map(|n| format!("mcp__tracker__tool_{n}")));
    let listed = json!({"type": "deferred_tools_delta", "addedLines": tools});
    session.attach(listed, &tools.join("\n"));
    for _ in 0..200 {
        session.say("Go on.").reply("Done.");
    }
    session.save();
    let report = audit(&machine, &[]);
    let advice = list(&report, "advice");
    assert_eq!(advice[0]["command"], "/mcp disable tracker");
    assert_eq!(advice[0]["holds"], "in one project only");
    // The agent's entry is as large as the skill's.
    assert!(advice[1]["command"].as_str().unwrap().contains("own"));
    assert_eq!(advice.len(), 2);
}
