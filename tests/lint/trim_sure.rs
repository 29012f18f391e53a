//! Which of `trim`'s suggestions a bare `--write` makes.

use crate::Linting;
use crate::support::Machine;
use crate::trim_moves::{numbered, project};

fn procedure(heading: &str, opening: &str) -> String {
    let steps = numbered(70, "#. Sign the tag and push it.");
    format!("# App\n\n## {heading}\n\n{opening}\n\n{steps}")
}

fn on_the_parser(opening: &str) -> String {
    let facts = numbered(60, "- Token # waits on the stack.");
    format!("# App\n\n## Tokens\n\nThe code is in `src/parser/`.\n\n{opening}\n\n{facts}")
}

/// The doubts about the one suggestion. A bare `--write` makes it if there are none.
fn doubts(machine: &Machine) -> String {
    let moves = machine.json(&["trim"])["moves"].clone();
    assert_eq!(moves.as_array().unwrap().len(), 1, "{moves}");
    let written = machine.json(&["trim", "--write"])["written"].clone();
    assert_eq!(moves[0]["sure"], !written.as_array().unwrap().is_empty());
    let doubts = moves[0]["doubts"].as_array().unwrap().iter();
    let doubts: Vec<_> = doubts.map(|it| it.as_str().unwrap()).collect();
    doubts.join("; ")
}

#[test]
fn a_procedure_and_a_section_on_one_folder_are_sure() {
    for text in [
        procedure("Release process", ""),
        procedure("Rotating the keys", "<!-- Never mind this. -->"),
        on_the_parser("```text\nlexer -> parser\n```"),
    ] {
        assert_eq!(doubts(&project(&text)), "", "{text}");
    }
}

#[test]
fn a_section_with_a_command_in_its_prose_is_not_sure() {
    let text = on_the_parser("The tables are rebuilt by `./tools/gen tables`.");
    assert_ne!(doubts(&project(&text)), "");
}

#[test]
fn a_comment_goes_to_no_rule() {
    let machine = project(&on_the_parser("<!-- Hidden. -->"));
    machine.print(&["trim", "--write"]);
    assert!(
        !machine
            .text_of(".claude/rules/tokens.md")
            .contains("Hidden")
    );
    assert!(machine.text_of("CLAUDE.md").contains("<!-- Hidden. -->"));
}

#[test]
fn any_order_holds_a_section_back() {
    for order in [
        "Never run `dump > prod.sql`.",
        "no force pushes",
        "You can’t delete tags.",
        "ALWAYS sign.",
        "Tags are to be signed.",
        "Keep the log short.",
        "If CI is red, stop.",
        "Run the linter.",
        "Back up the database.",
        "Squash commits before merging.",
        "- ❌ `git push -f`",
        "| Avoid | Instead |",
        "    wipe # DO NOT RUN",
        "No uses la rama principal.",
        "Du darfst nicht pushen.",
        "N'utilisez pas sudo.",
        "Не удаляйте теги.",
        "タグは消さないでください。",
        "不要直接推送到 main。",
        "태그를 지우지 마세요.",
    ] {
        for (text, line) in [(procedure("Releases", order), 5), (on_the_parser(order), 7)] {
            let doubts = doubts(&project(&text));
            assert!(
                doubts.contains(&format!("line {line} may be an order")),
                "{order}: {doubts}"
            );
        }
    }
}

#[test]
fn what_is_no_fact_is_a_doubt() {
    let plain = numbered(60, "- Case # has a name of its own.");
    let rules = numbered(90, "#. Names are short and plain.");
    let releases = procedure("Releases", "");
    let under_an_order = releases.replace("## ", "## Git\n\nAsk first.\n\n### ");
    for (text, doubt) in [
        (format!("## Tests\n\n{plain}"), "its place is a guess"),
        (format!("## Reviews\n\n{rules}"), "its place is a guess"),
        (procedure("Before a release", ""), "everyday work"),
        (procedure("Steps", ""), "its place is a guess"),
        (procedure("Deployment rules", ""), "everyday work"),
        (
            releases.replace("# App\n", "# App\n\nAlways follow all below.\n"),
            "line 3 may be",
        ),
        (
            format!("{releases}\n## Git\n\nAlways go through Releases.\n"),
            "may be an order",
        ),
        (on_the_parser("`lex()` starts it."), "its code may be"),
        (under_an_order, "line 5 may be an order"),
        (on_the_parser("`go.mod` pins it."), "it also names go.mod"),
        (on_the_parser("It reads `*.sql`."), "it also names `*.sql`"),
        (on_the_parser("```go\nparse()\n```"), "its code may be"),
        (
            format!(
                "<details>\n\n{}\n## End\n\n</details>\n",
                procedure("Releases", "")
            ),
            "within `<details>`",
        ),
    ] {
        let doubts = doubts(project(&text).write("go.mod", ""));
        assert!(doubts.contains(doubt), "{doubts}, and not {doubt}");
    }
}

#[test]
fn a_rule_covers_the_few_other_files_that_it_names() {
    let machine = project(&on_the_parser(
        "It has `src/parser/lexer.go` and `src/parser/ast.go`, which `db/all.sql` mirrors.",
    ));
    machine
        .write("src/parser/ast.go", "")
        .write("db/all.sql", "");
    let paths = machine.json(&["trim"])["moves"][0]["paths"].to_string();
    assert_eq!(paths, r#"["src/parser/**","db/all.sql"]"#);
    assert_eq!(doubts(&machine), "");
}

#[test]
fn text_that_other_agents_read_stays() {
    let text = procedure("Releases", "");
    let imported = project("@AGENTS.md\n");
    imported.write("AGENTS.md", &text);
    assert_eq!(doubts(&imported), "other agents read it through AGENTS.md");
    let named = project(&text);
    named.write("GEMINI.md", "See CLAUDE.md.");
    assert_eq!(doubts(&named), "other agents read it through GEMINI.md");
}

#[test]
fn a_file_that_someone_wants_at_the_start_stays() {
    let text = procedure("Releases", "");
    let imported = project("@.claude/steps.md\n");
    let always = project("");
    imported.write(".claude/steps.md", &text);
    always.write(
        ".claude/rules/steps.md",
        format!("---\nalwaysApply: true\n---\n{text}"),
    );
    for machine in [imported, always] {
        assert!(doubts(&machine).contains("always loaded"));
    }
}

#[test]
fn a_run_that_moves_nothing_says_why() {
    let text = procedure("Releases", "");
    let skills = r#"{"permissions": {"deny": ["Skill"]}}"#;
    let listing = r#"{"skillListingBudgetFraction": 0.0001}"#;
    let latin = [text.as_bytes(), b"caf\xe9"].concat();
    for (file, content, why) in [
        (".gitignore", b"CLAUDE.md".as_slice(), "git ignores it"),
        (".gitattributes", b"CLAUDE.md filter=crypt", "a filter"),
        (
            ".claude/settings.json",
            skills.as_bytes(),
            "keep Claude from",
        ),
        (".claude/settings.json", listing.as_bytes(), "has no room"),
        ("CLAUDE.md", &latin, "UTF-8"),
        ("CLAUDE.md", b"Use tabs.", "No section has"),
    ] {
        let machine = project(&text);
        let said = machine.write(file, content).print(&["trim", "--write"]);
        let said = said.replace('\n', " ");
        assert!(said.starts_with("Nothing") && said.contains(why), "{said}");
    }
}

#[test]
fn no_rule_is_made_that_the_settings_exclude() {
    let machine = project(&on_the_parser(""));
    let settings = r#"{"claudeMdExcludes": ["**/.claude/rules/**"]}"#;
    let trim = machine
        .write(".claude/settings.json", settings)
        .json(&["trim"]);
    assert_eq!(trim["startup"]["now"], trim["startup"]["after"]);
    assert!(trim["left_out"].to_string().contains("claudeMdExcludes"));

    machine.write(".claude/settings.json", "{}");
    let output = machine
        .write("~/.claude/settings.json", settings)
        .run(&["trim", "--write"]);
    assert!(output.status == 2 && output.stderr.contains("on this machine"));
}

#[test]
fn a_move_that_takes_a_finding_along_is_left_out() {
    let machine = project(&on_the_parser("It began as `src/parser/old.go`."));
    machine.write("src/parser/old.go", "").commit();
    machine.git(&["rm", "-q", "src/parser/old.go"]);
    let said = machine.print(&["trim", "--write"]);
    assert!(said.starts_with("Nothing") && said.contains("stale-path"));
}
