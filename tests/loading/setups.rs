//! The settings and variables that change a session's first request.

use serde_json::{Value, json};

use crate::support::Machine;
use crate::{MIDDLE, SETTINGS, USER_SETTINGS, agent, skill};

fn furnished() -> Machine {
    Machine::with(&[
        ("CLAUDE.md", "%root"),
        (".claude/skills/a/SKILL.md", &skill("skill", "")),
        (".claude/agents/b.md", &agent("b", "agent")),
    ])
}

fn with_settings(settings: &Value) -> Machine {
    let machine = furnished();
    machine.write(SETTINGS, settings.to_string());
    machine
}

fn start(machine: &Machine, flags: &[&str]) -> i64 {
    machine.window(&[&["--fresh"], flags].concat()).tokens()
}

#[test]
fn safe_and_bare_mode_load_nothing_of_the_users() {
    let [safe, bare] =
        ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"].map(|name| furnished().set(name, "1"));
    assert_eq!([safe.sent(&[]), bare.sent(&[])], ["", ""]);
    assert!(start(&safe, &[]) > 17_000 && start(&bare, &[]) < 1500);
}

#[test]
fn a_denied_tool_takes_its_listing_along() {
    let denying = |tool| with_settings(&json!({"permissions": {"deny": [tool]}})).sent(&[]);
    assert_eq!(
        ["Skill", "Agent", "Task", "Bash(rm *)"].map(denying),
        ["agent root", "root skill", "root skill", "agent root skill"]
    );
}

#[test]
fn the_tools_follow_the_settings() {
    let usual = start(&furnished(), &[]);
    let without_workflows = start(&with_settings(&json!({"disableWorkflows": true})), &[]);
    assert!((2000..2400).contains(&(usual - without_workflows)));
    let unsearched = start(
        &furnished().set("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "1"),
        &[],
    );
    assert!((13_000..16_000).contains(&(unsearched - usual)));

    let gateway = furnished().set("ANTHROPIC_BASE_URL", "https://gateway.example");
    assert!(start(&gateway, &MIDDLE) > 26_000);
    assert_eq!(start(&gateway, &[]) / 100, usual / 100);
}

#[test]
fn the_agent_setting_replaces_the_prompt_and_narrows_the_tools() {
    let machine = with_settings(&json!({"agent": "reader"}));
    machine.write(
        ".claude/agents/reader.md",
        "---\nname: reader\ndescription: Reads\ntools: Read\n---\n%reader\n",
    );
    assert_eq!(machine.sent(&[]), "reader root");
    assert!(start(&machine, &[]) < 2500);
}

#[test]
fn a_company_can_allow_only_the_skills_and_agents_of_plugins() {
    let machine = furnished();
    for (value, sent) in [(json!(true), "root"), (json!(["agents"]), "root skill")] {
        machine.write(
            "~/managed/managed-settings.json",
            json!({"strictPluginOnlyCustomization": value}).to_string(),
        );
        assert_eq!(machine.sent(&[]), sent);
    }
}

#[test]
fn a_workflow_is_listed_by_its_meta() {
    let machine = Machine::with(&[
        (
            ".claude/workflows/a.js",
            "export const meta = {\n  name: \"a\",\n  description: '%listed',\n}\nrun('%body')\n",
        ),
        (".claude/workflows/b.js", "run('%without')\n"),
    ]);
    assert_eq!(machine.sent(&[]), "listed");
    machine.write(SETTINGS, r#"{"permissions": {"deny": ["Workflow"]}}"#);
    assert_eq!(machine.sent(&[]), "listed");
    machine.write(SETTINGS, r#"{"disableWorkflows": true}"#);
    assert_eq!(machine.sent(&[]), "");
}

#[test]
fn a_skills_folder_with_a_manifest_is_a_plugin() {
    let machine = Machine::with(&[
        (
            "~/.claude/skills/kit/.claude-plugin/plugin.json",
            r#"{"name": "kit"}"#,
        ),
        (
            "~/.claude/skills/kit/skills/a/SKILL.md",
            &skill("skill", ""),
        ),
        ("~/.claude/skills/kit/agents/b.md", &agent("b", "agent")),
        (
            "~/.claude/skills/kit/output-styles/c.md",
            "---\nforce-for-plugin: true\n---\n%style\n",
        ),
    ]);
    assert_eq!(
        machine.sent(&["--invoke", "kit:a"]),
        "agent skill skill_body style"
    );
    machine.write(
        USER_SETTINGS,
        r#"{"enabledPlugins": {"kit@skills-dir": false}}"#,
    );
    assert_eq!(machine.sent(&[]), "");
}

#[test]
fn only_an_older_client_looks_in_node_modules() {
    let machine = Machine::with(&[(
        ".claude/commands/node_modules/x/README.md",
        &skill("stray", ""),
    )]);
    assert_eq!([machine.sent(&MIDDLE), machine.sent(&[])], ["stray", ""]);
}

#[test]
fn a_variable_can_name_the_projects_folder() {
    let machine = Machine::with(&[("~/config/projects/shop/memory/MEMORY.md", "%memory")]);
    let config = machine.path("~/config");
    let machine = machine
        .set("CLAUDE_CONFIG_DIR", config.to_str().unwrap())
        .set("CLAUDE_CODE_PROJECT_DIR_NAME", "shop");
    assert_eq!(machine.sent(&[]), "memory");
}

#[test]
fn settings_and_providers_choose_the_model() {
    let arn = "arn:aws:bedrock:eu-west-1:000000000000:application-inference-profile/x";
    let opus = "claude-opus-4-6";
    let rows = [
        (json!({"env": {"ANTHROPIC_DEFAULT_MODEL": opus}}), 200_000),
        (
            json!({"env": {"ANTHROPIC_DEFAULT_FABLE_MODEL": opus}, "model": "fable"}),
            200_000,
        ),
        (json!({"availableModels": [opus], "model": "opus"}), 200_000),
        (
            json!({"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": opus}}),
            1_000_000,
        ),
        (
            json!({"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": opus, "CLAUDE_CODE_USE_BEDROCK": "1"}}),
            200_000,
        ),
        (
            json!({"modelOverrides": {opus: arn}, "model": arn}),
            200_000,
        ),
    ];
    for (settings, limit) in rows {
        assert_eq!(
            with_settings(&settings).window(&["--fresh"]).0["limit"],
            limit,
            "{settings}"
        );
    }
    let foundry = furnished().set("CLAUDE_CODE_USE_FOUNDRY", "1");
    assert!(
        foundry
            .print(&["context", "--fresh"])
            .contains("sonnet-5-6")
    );
}
