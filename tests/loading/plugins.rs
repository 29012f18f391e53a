//! What an installed plugin adds.

use serde_json::{Value, json};

use crate::support::Machine;
use crate::{SETTINGS, agent, skill};

const MANIFEST: &str = "~/kit/.claude-plugin/plugin.json";

fn offer(machine: &Machine, entry: &Value) {
    let known = json!({"shop": {"installLocation": machine.path("~/shop")}});
    machine.write(
        "~/.claude/plugins/known_marketplaces.json",
        known.to_string(),
    );
    machine.write(
        "~/shop/.claude-plugin/marketplace.json",
        json!({"plugins": [entry]}).to_string(),
    );
}

#[test]
fn it_adds_described_skills_commands_agents_and_styles_while_it_is_enabled() {
    let machine = Machine::with_kit(&[
        ("~/kit/skills/a/SKILL.md", &skill("skill", "paths: never")),
        ("~/kit/skills/b/SKILL.md", "%undescribed"),
        ("~/kit/commands/c.md", &skill("command", "")),
        ("~/kit/agents/sub/d.md", &agent("d", "agent")),
        ("~/kit/output-styles/e.md", "%style"),
        (SETTINGS, r#"{"outputStyle": "kit:e"}"#),
    ]);
    assert_eq!(
        machine.sent(&["--invoke", "kit:a"]),
        "agent command skill skill_body style"
    );
    assert!(
        machine.window(&["--fresh"]).item("%agent")["text"]
            .as_str()
            .unwrap()
            .starts_with("- kit:sub:d:")
    );
    assert_eq!(
        machine
            .write(SETTINGS, r#"{"enabledPlugins": {"kit@shop": false}}"#)
            .sent(&[]),
        ""
    );
}

#[test]
fn a_manifest_adds_skills_and_replaces_commands_from_within_the_plugin() {
    let machine = Machine::with_kit(&[
        (
            MANIFEST,
            r#"{"name": "kit", "skills": ["./more", "./../far"], "commands": "./one.md"}"#,
        ),
        ("~/kit/skills/a/SKILL.md", &skill("usual", "")),
        ("~/kit/more/b/SKILL.md", &skill("more", "")),
        ("~/far/c/SKILL.md", &skill("far", "")),
        ("~/kit/commands/d.md", &skill("replaced", "")),
        ("~/kit/one.md", &skill("one", "")),
    ]);
    assert_eq!(machine.sent(&[]), "more one usual");
}

#[test]
fn a_manifest_can_spell_out_its_commands() {
    let commands =
        json!({"a": {"source": "./a.md"}, "b": {"content": "%text", "description": "%inline"}});
    let manifest = json!({"name": "kit", "commands": commands}).to_string();
    let machine = Machine::with_kit(&[(MANIFEST, &manifest), ("~/kit/a.md", &skill("file", ""))]);
    assert_eq!(machine.sent(&["--invoke", "kit:b"]), "file inline text");
}

#[test]
fn a_plugin_can_be_one_skill() {
    assert_eq!(
        Machine::with_kit(&[("~/kit/SKILL.md", &skill("whole", ""))]).sent(&[]),
        "whole"
    );
}

#[test]
fn a_faulty_manifest_loses_the_plugin() {
    let machine = Machine::with_kit(&[("~/kit/skills/a/SKILL.md", &skill("skill", ""))]);
    for (manifest, cause) in [
        ("{", "not JSON"),
        ("{}", "no `name`"),
        (r#"{"name": "kit", "skills": "x"}"#, "./"),
    ] {
        assert_eq!(machine.write(MANIFEST, manifest).sent(&[]), "");
        machine.assert_warns(&[], "plugin.json", cause);
    }
}

#[test]
fn its_marketplace_must_list_it_and_can_stand_in_for_its_manifest() {
    let machine = Machine::with_kit(&[
        ("~/kit/skills/a/SKILL.md", &skill("usual", "")),
        ("~/kit/b/SKILL.md", &skill("named", "")),
    ]);
    offer(&machine, &json!({"name": "another"}));
    assert_eq!(machine.sent(&[]), "");
    offer(&machine, &json!({"name": "kit", "skills": ["./b"]}));
    assert_eq!(machine.sent(&[]), "named usual");
}

#[test]
fn a_marketplace_entry_at_its_root_filters_the_skills_and_one_below_adds() {
    let machine = Machine::with_kit(&[
        ("~/kit/skills/a/SKILL.md", &skill("named", "")),
        ("~/kit/skills/b/SKILL.md", &skill("other", "")),
    ]);
    for (source, sent) in [("./", "named"), ("./kit", "named other")] {
        offer(
            &machine,
            &json!({"name": "kit", "source": source, "strict": false, "skills": ["./skills/a"]}),
        );
        assert_eq!(machine.sent(&[]), sent);
    }
}
