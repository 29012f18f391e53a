use crate::support::{Machine, lines};
use crate::{Linting, NOTHING, rule, skill};

const SKILL: &str = ".claude/skills/ship/SKILL.md";

#[test]
fn a_long_skill_names_its_cut_and_the_headings_lost() {
    // Each line has 100 characters, and the line that names the skill's folder has fewer.
    let body = format!("{}\n", "a".repeat(99)).repeat(250) + "## Rollback\n";
    let machine = Machine::with(&[(SKILL, &skill("Ships.", &body))]);
    assert_eq!(
        machine.found(),
        [format!("warning truncated-skill {SKILL}:202")]
    );
    assert!(machine.first_message().ends_with("with \"Rollback\""));
    machine.write(SKILL, skill("Ships.\ncontext: fork", &body));
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_cut_in_the_small_window_alone_is_a_note_that_names_it() {
    let long = format!("{}\n", "a".repeat(99)).repeat(450);
    let machine = Machine::with(&[
        ("api/CLAUDE.md", &long),
        (".claude/rules/a.md", &rule(&["api"], &long)),
    ]);
    assert_eq!(
        machine.found(),
        [
            "note truncated-file .claude/rules/a.md:405",
            "note truncated-file api/CLAUDE.md:401"
        ]
    );
    assert!(
        machine
            .first_message()
            .starts_with("in a 200,000-token window")
    );
    machine.write(".ctxplan.yaml", "lint: {window: 200000}");
    assert_eq!(
        machine.found()[1],
        "warning truncated-file api/CLAUDE.md:401"
    );
    machine.write(
        ".ctxplan.yaml",
        "lint: {window: 200000, client_version: 2.1.296}",
    );
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn an_overflow_is_reported_once_at_the_longest_description() {
    let machine = Machine::with(&[(SKILL, &skill(&"a".repeat(1500), "Ship."))]);
    let add = |count| {
        (0..count).for_each(|n| {
            _ = machine.write(
                &format!(".claude/commands/{n}.md"),
                skill(&"b".repeat(1000), "Go."),
            )
        })
    };
    assert_eq!(machine.found(), NOTHING);
    machine.write(".ctxplan.yaml", "budgets: {startup: 100000}");
    add(8);
    assert_eq!(
        machine.found(),
        [format!("note skill-listing-overflow {SKILL}:2")]
    );
    add(30);
    assert_eq!(
        machine.found(),
        [format!("warning skill-listing-overflow {SKILL}:2")]
    );
}

#[test]
fn a_description_over_its_cap_is_cut() {
    let machine = Machine::with(&[(SKILL, &skill(&"a".repeat(1600), "Ship."))]);
    assert_eq!(
        machine.first_message(),
        "the listing keeps only 1,536 of this description's 1,600 characters"
    );
}

#[test]
fn a_budget_of_ones_own_replaces_the_default_and_is_an_error() {
    let machine = Machine::with(&[
        ("CLAUDE.md", &lines(800)),
        (".claude/rules/a.md", "Use tabs."),
    ]);
    assert_eq!(machine.found(), ["warning startup-over-budget CLAUDE.md:1"]);
    machine.write(".ctxplan.yaml", "budgets: {startup: 11000}");
    assert_eq!(machine.found(), ["error startup-over-budget CLAUDE.md:1"]);
    machine.write(".ctxplan.yaml", "budgets: {startup: 50000, rules: 5}");
    assert_eq!(
        machine.found(),
        ["error startup-over-budget .claude/rules/a.md:1"]
    );
}

#[test]
fn the_budget_comes_first_and_blames_the_largest_owner() {
    let text = format!("# App\n\n@gone.md\n\n## Habits\n\n{}", lines(60));
    let machine = Machine::with(&[
        ("CLAUDE.md", &text),
        (
            ".ctxplan.yaml",
            "budgets: {startup: 100}\nlint: {model: claude-sonnet-4-6}",
        ),
    ]);
    let message = machine.first_message();
    assert!(
        message.contains("on claude-sonnet-4-6") && message.contains("sections are \"Habits\""),
        "{message}"
    );

    let description = "Handles one case of the level design. ".repeat(9);
    for number in 0..40 {
        machine.write(
            &format!(".claude/agents/a{number}.md"),
            format!("---\nname: a{number}\ndescription: {description}\n---\nWork."),
        );
    }
    assert!(machine.found()[0].starts_with("error startup-over-budget .claude/agents/"));
    assert!(
        machine
            .first_message()
            .contains("the most are from the descriptions of 40 agents")
    );
}
