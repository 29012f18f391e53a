use serde_json::{Value, json};

use crate::support::Machine;
use crate::{Linting, rule};

fn project() -> Machine {
    Machine::with(&[
        ("CLAUDE.md", "# App\n\nRead @docs/gone.md first.\n"),
        ("my api/AGENTS.md", "Return errors.\n"),
        (
            ".claude/rules/a.md",
            &rule(&["*.md", "*.jsx"], "Keep lines short."),
        ),
    ])
}

#[test]
fn text_shows_each_place_and_ends_with_the_cost() {
    insta::assert_snapshot!(project().run(&["lint"]).stdout);
}

#[test]
fn github_gets_one_annotation_for_each_finding() {
    insta::assert_snapshot!(project().run(&["lint", "--format", "github"]).stdout);
}

#[test]
fn sarif_names_its_rules_and_places() {
    let log: Value =
        serde_json::from_str(&project().run(&["lint", "--format", "sarif"]).stdout).unwrap();
    let run = &log["runs"][0];
    let place = |index: usize| &run["results"][index]["locations"][0]["physicalLocation"];
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(
        place(0)["region"],
        json!({"startLine": 3, "startColumn": 6, "endColumn": 19})
    );
    assert_eq!(place(1)["artifactLocation"]["uri"], "my%20api/AGENTS.md");
    for result in run["results"].as_array().unwrap() {
        assert!(
            run["tool"]["driver"]["rules"]
                .as_array()
                .unwrap()
                .iter()
                .any(|rule| rule["id"] == result["ruleId"])
        );
    }
}

#[test]
fn a_byte_order_mark_and_crlf_move_no_finding() {
    let clean = project();
    let saved = project();
    for path in ["CLAUDE.md", ".claude/rules/a.md"] {
        saved.write(
            path,
            format!("\u{feff}{}", clean.text_of(path).replace('\n', "\r\n")),
        );
    }
    assert_eq!(saved.lint(&[])["findings"], clean.lint(&[])["findings"]);
}
