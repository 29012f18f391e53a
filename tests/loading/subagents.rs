//! What each type of subagent starts with.

use crate::skill;
use crate::support::Machine;

fn with_agents() -> Machine {
    let agent =
        |name, keys| format!("---\nname: {name}\ndescription: Helps\n{keys}\n---\n%prompt\n");
    Machine::with(&[
        ("~/managed/CLAUDE.md", "%managed"),
        ("CLAUDE.md", "%root"),
        ("src/CLAUDE.md", "%nested"),
        ("src/a.ts", "a\n"),
        (".claude/skills/audit/SKILL.md", &skill("audit", "")),
        (".claude/agents/plain.md", &agent("plain", "")),
        (
            ".claude/agents/scout.md",
            &agent("scout", "tools: Read, Bash\nskills: [audit]"),
        ),
        (
            ".claude/agents/bare.md",
            &agent("bare", "tools: Read\nomitClaudeMd: true\nmemory: project"),
        ),
        (".claude/agent-memory/bare/MEMORY.md", "%own"),
    ])
}

#[test]
fn each_type_has_its_own_start() {
    let machine = with_agents();
    let rows = [
        ("Explore", "audit"),
        ("Plan", "audit"),
        ("general-purpose", "audit managed root"),
        ("plain", "audit managed prompt root"),
        ("scout", "audit_body managed prompt root"),
        ("bare", "managed own prompt"),
    ];
    for (name, sent) in rows {
        assert_eq!(machine.sent(&["--agent", name]), sent, "{name}");
    }
}

#[test]
fn a_read_loads_nested_instructions_even_for_explore() {
    let sent = with_agents().sent(&["--agent", "Explore", "--read", "src/a.ts"]);
    assert_eq!(sent, "audit nested");
}

#[test]
fn why_names_the_agents_that_go_without() {
    let machine = with_agents();
    assert!(
        machine
            .print(&["why", "CLAUDE.md"])
            .contains("These start without it: Explore, Plan, bare.")
    );
    assert!(
        !machine
            .print(&["why", "src/CLAUDE.md"])
            .contains("Subagents")
    );
}
