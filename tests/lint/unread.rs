use crate::support::{Machine, lines};
use crate::{Linting, NOTHING, skill};

#[test]
fn one_claude_md_turns_off_every_agents_md() {
    let machine = Machine::with(&[
        ("AGENTS.md", "Use tabs."),
        ("api/AGENTS.md", "Return errors."),
    ]);
    assert_eq!(machine.found(), NOTHING);
    machine.write("CLAUDE.md", "See [the guide](AGENTS.md).");
    assert_eq!(
        machine.found(),
        [
            "warning unread-agents-md AGENTS.md:1",
            "warning unread-agents-md api/AGENTS.md:1"
        ]
    );
    machine
        .write("CLAUDE.md", "@AGENTS.md")
        .write("api/CLAUDE.md", "@AGENTS.md");
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn an_agents_md_that_would_add_nothing_is_left_alone() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "# For Claude\n\nUse tabs.\n"),
        ("AGENTS.md", "# For others\n\nUse tabs.\n"),
        ("api/AGENTS.md", "Read CLAUDE.md first."),
        ("web/AGENTS.md", "\n"),
        ("vendor/lib/AGENTS.md", "Theirs."),
        (".agents/skills/react/SKILL.md", "A skill."),
        (
            ".agents/skills/react/AGENTS.md",
            "The same skill for others.",
        ),
        ("templates/app/AGENTS.md", "For the generated project."),
    ]);
    assert_eq!(
        machine.found(),
        ["note unread-agents-md templates/app/AGENTS.md:1"]
    );
}

#[test]
fn near_misses_are_told_where_to_go() {
    let described = skill("Ships.", "Ship it.");
    for (path, right) in [
        ("Claude.md", "CLAUDE.md"),
        ("web/claude.md", "web/CLAUDE.md"),
        (".claude/rules/a.mdc", ".claude/rules/a.md"),
        (".claude/rule/a.md", ".claude/rules/a.md"),
        (".claude/skills/ship.md", ".claude/skills/ship/SKILL.md"),
        (
            ".claude/skills/ship/skill.md",
            ".claude/skills/ship/SKILL.md",
        ),
        (
            ".claude/skills/ops/ship/SKILL.md",
            ".claude/skills/ship/SKILL.md",
        ),
    ] {
        let machine = Machine::with(&[(
            path,
            if path.contains("skills") {
                &described
            } else {
                "Use tabs."
            },
        )]);
        let finding = &machine.lint(&[])["findings"][0];
        assert_eq!([&finding["rule"], &finding["path"]], ["unread-file", path]);
        assert_eq!(finding["next_step"], format!("move it to {right}"));
    }
}

#[cfg(unix)]
#[test]
fn a_rule_cannot_link_to_another_editors_file() {
    let machine = Machine::with(&[(".cursor/rules/a.mdc", "Use tabs.")]);
    machine.link(".claude/rules/a.md", "../../.cursor/rules/a.mdc");
    assert_eq!(
        machine.found(),
        ["warning unread-file .cursor/rules/a.mdc:1"]
    );
}

#[test]
fn pages_and_supporting_files_are_not_instructions() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "@notes/claude.md"),
        ("notes/claude.md", "Imported."),
        ("docs/claude.md", "About Claude."),
        ("providers/claude.md", "One page."),
        ("providers/gemini.md", "Another."),
        (".claude/commands/agents.md", "Lists agents."),
        (".claude/skills/README.md", "One folder each."),
        (".claude/skills/ship/SKILL.md", "Ship it."),
        (".claude/skills/ship/parts/tag/SKILL.md", "A part of it."),
    ]);
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_local_file_counts_only_once_git_tracks_it() {
    let machine = Machine::with(&[("AGENTS.md", "Use tabs.")]);
    machine.commit();
    machine
        .write("CLAUDE.local.md", "My port is 5544. @AGENTS.md")
        .write(".gitignore", "CLAUDE.local.md");
    assert_eq!(machine.found(), NOTHING);
    machine.git(&["add", "-f", "CLAUDE.local.md"]);
    assert_eq!(
        machine.found(),
        ["warning committed-local-file CLAUDE.local.md:1"]
    );
}

#[test]
fn an_excluded_agents_md_is_meant_not_to_load() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "Use tabs."),
        ("api/AGENTS.md", "Return errors."),
        (
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["**/api/AGENTS.md"]}"#,
        ),
    ]);
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn an_agent_needs_a_name_and_a_skill_a_folder() {
    let machine = Machine::with(&[
        (
            ".claude/agents/tidy.md",
            "---\ndescription: Tidies.\n---\nWork.",
        ),
        (".claude/agents/README.md", "Our agents."),
        (".claude/agents/notes/style.md", "A page that they read."),
        (".claude/skills/ship.md", "1. Tag."),
        (".claude/skills/terms.md", "A page that a skill reads."),
        (
            ".claude/skills/sell/SKILL.md",
            &skill("Sells.", "Read ../terms.md."),
        ),
    ]);
    assert_eq!(
        machine.found(),
        ["agents/tidy", "skills/ship"]
            .map(|name| format!("warning unread-file .claude/{name}.md:1"))
    );
}

#[test]
fn no_import_is_advised_that_would_break_the_budget() {
    let machine = Machine::with(&[("CLAUDE.md", "Use tabs."), ("AGENTS.md", &lines(200))]);
    let next_step = || machine.lint(&[])["findings"][0]["next_step"].to_string();
    assert!(next_step().contains("@AGENTS.md"));
    machine.write(".ctxplan.yaml", "budgets: {startup: 500}");
    assert!(next_step().ends_with("over its budget of 500\""));
}

#[cfg(unix)]
#[test]
fn a_link_that_this_checkout_has_as_text_is_a_warning_and_no_finding() {
    let machine = Machine::with(&[("AGENTS.md", "Use tabs.\n")]);
    machine.link("CLAUDE.md", "AGENTS.md").commit();
    std::fs::remove_file(machine.path("CLAUDE.md")).unwrap();
    machine.git(&["-c", "core.symlinks=false", "checkout", "CLAUDE.md"]);
    assert_eq!(machine.found(), NOTHING);
    let warned = machine.run(&["lint"]).stderr;
    assert!(
        warned.contains("CLAUDE.md: git checked this symlink out as text"),
        "{warned}"
    );
}

#[test]
fn a_short_agents_md_that_names_claude_md_in_passing_is_no_pointer() {
    let orders = "Use pnpm.\n\nNever edit dist; keep CLAUDE.md short.\n";
    let machine = Machine::with(&[("CLAUDE.md", "Hi."), ("AGENTS.md", orders)]);
    assert_eq!(machine.found(), ["warning unread-agents-md AGENTS.md:1"]);
}

#[test]
fn a_skill_with_no_folder_or_with_its_folders_name_is_told_its_place() {
    for path in [".claude/skills/SKILL.md", ".claude/skills/ship/ship.md"] {
        let text = "---\nname: ship\ndescription: Ships it.\n---\nTag it.";
        let findings = Machine::with(&[(path, text)]).lint(&[]).to_string();
        assert!(
            findings.contains("move it to .claude/skills/ship/SKILL.md"),
            "{findings}"
        );
    }
}

#[test]
fn the_line_of_a_broken_list_of_servers_is_named_and_not_shown() {
    let machine = Machine::with(&[(".mcp.json", "{\"a\": [\"--token\",\n\"kept_back\" 1]}")]);
    assert_eq!(machine.found(), ["error broken-settings .mcp.json:2"]);
    assert!(!machine.run(&["lint"]).stdout.contains("kept_back"));
}
