//! What `trim` moves, and what it leaves.

use crate::support::Machine;
use crate::{Linting, NOTHING};

/// Lines that differ in their number, which stands for `#`.
pub(crate) fn numbered(count: usize, line: &str) -> String {
    (1..=count)
        .map(|number| line.replace('#', &number.to_string()) + "\n")
        .collect()
}

pub(crate) fn project(instructions: &str) -> Machine {
    Machine::with(&[
        ("CLAUDE.md", instructions),
        ("src/parser/lexer.go", ""),
        ("src/main.go", ""),
        ("src/main_test.go", ""),
        ("web/App.vue", ""),
        ("web/api.go", ""),
    ])
}

/// Each as `line target patterns`.
pub(crate) fn moves(machine: &Machine) -> Vec<String> {
    let plan = machine.json(&["trim"]);
    let brief = |it: &serde_json::Value| {
        format!("{} {} {}", it["line"], it["target"], it["paths"]).replace('"', "")
    };
    plan["moves"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

fn moves_of_section(heading: &str, text: &str) -> Vec<String> {
    moves(&project(&format!("# App\n\n## {heading}\n\n{text}")))
}

#[test]
fn a_section_goes_where_its_evidence_points() {
    let plain = numbered(60, "- Case # has a name of its own.");
    let in_parser = format!(
        "`src/parser/` の決まりです。\n\n{}",
        numbered(60, "- 字句 # は積んでおく。")
    );
    let steps = numbered(70, "#. Nimm den nächsten Schritt und lies das Protokoll.");
    for (heading, text, wanted) in [
        (
            "Vue components",
            &plain,
            "rules/vue-components.md [**/*.vue]",
        ),
        ("Tests", &plain, "rules/tests.md [**/*_test.*]"),
        ("構文解析", &in_parser, "rules/構文解析.md [src/parser/**]"),
        ("Debug", &steps, "skills/debug-guide/SKILL.md []"),
        (
            "Step 2: Cutting a release",
            &plain,
            "skills/cutting-a-release/SKILL.md []",
        ),
        ("Auslieferung", &steps, "skills/auslieferung/SKILL.md []"),
    ] {
        assert_eq!(
            moves_of_section(heading, text),
            [format!("3 .claude/{wanted}")]
        );
    }
}

#[test]
fn orientation_commands_git_safety_and_general_text_stay() {
    let plain = numbered(60, "- Case # has a name of its own.");
    let commands = format!(
        "```sh\n{}```\n",
        numbered(40, "go test ./src/parser/ -run Case#")
    );
    let symbols = numbered(40, "- `openStore#()` returns the same handle twice.");
    let forbidding = numbered(60, "- Never call `open#()` from `src/parser/`.");
    for (heading, text) in [
        ("Overview", &plain),
        ("Commit messages", &plain),
        ("Release safety", &plain),
        ("Habits", &plain),
        ("Tests", &commands),
        ("Parser", &forbidding),
        // Nearly every session would load these.
        ("Error handling", &plain),
        ("Handles", &symbols),
    ] {
        assert_eq!(moves_of_section(heading, text), NOTHING, "{heading}");
    }
}

#[test]
fn a_phrase_a_comment_or_another_tool_holds_a_section() {
    let section = format!(
        "## Tests\n\n{}",
        numbered(60, "- Case # has a name of its own.")
    );
    for text in [
        format!("<!-- ctxplan: allow scopable-section -->\n{section}"),
        format!("<!-- BEGIN kit -->\n\n{section}\n<!-- END kit -->\n"),
        format!("<!-- ctxplan: allow scopable-section -->\n## All\n\n#{section}"),
        format!("<!-- kit -->\n\n{section}\n## End\n\n<!-- /kit -->\n"),
        format!("<rules if=\"you push\">\n\n{section}\n## End\n\n</rules>\n"),
        format!("<<<<<<< HEAD\n{section}=======\nOther.\n>>>>>>> topic\n"),
        format!("{section}\n<important if=\"you push\">\n\nSign.\n\n</important>\n"),
    ] {
        assert_eq!(moves(&project(&text)), NOTHING, "{text}");
    }
    let machine = project(&section);
    assert_eq!(moves(&machine).len(), 1);
    machine.write(".ctxplan.yaml", "must_survive: [case 7 has a name]");
    assert_eq!(moves(&machine), NOTHING);
}

#[test]
fn a_rule_gets_paths_and_a_note_loads_with_its_folder() {
    let machine = project("# App\n\n@src/parser/NOTES.md\n");
    machine.write(
        "src/parser/NOTES.md",
        numbered(80, "- Token # waits on the stack."),
    );
    machine.write(
        ".claude/rules/vue.md",
        numbered(50, "- Component # takes props."),
    );
    assert_eq!(
        moves(&machine),
        [
            "1 src/parser/CLAUDE.md [src/parser/**]",
            "1 .claude/rules/vue.md [**/*.vue]"
        ]
    );
    assert_eq!(machine.found().len(), 2);

    machine.print(&["trim", "--write", "--only", "1,2"]);
    assert_eq!(
        machine.text_of("CLAUDE.md"),
        "# App\n\n`src/parser/NOTES.md`\n"
    );
    assert_eq!(machine.text_of("src/parser/CLAUDE.md"), "@NOTES.md\n");
    assert!(
        machine
            .text_of(".claude/rules/vue.md")
            .starts_with("---\npaths:\n  - \"**/*.vue\"\n---\n")
    );
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn the_report_says_what_moves_and_what_stays() {
    let plain = numbered(70, "- Case # has a name of its own.");
    let pages = numbered(70, "- Page # shows a list.");
    let machine = project(&format!(
        "# App\n\n## Pages\n\nThey are in `web/`.\n\n{pages}\n## Releases\n\nNever tag twice.\n\n{plain}\n## Git\n\n{plain}"
    ));
    let runs = [
        &["trim"][..],
        &["trim", "--all"],
        &["trim", "--write"],
        &["trim", "--write"],
    ];
    insta::assert_snapshot!(runs.map(|run| machine.print(run)).join("\n"));
}
