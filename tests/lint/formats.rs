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
        json!({"startLine": 3, "startColumn": 6, "endLine": 3, "endColumn": 19})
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

#[test]
fn findings_with_one_cause_are_read_once() {
    let machine = Machine::with(&[]);
    for name in ["a", "b", "c", "d"] {
        machine.write(&format!(".claude/skills/{name}.md"), "Ship it.");
    }
    let count = |flags: &[&str]| machine.run(flags).stdout.matches("[unread-file]").count();
    assert_eq!(
        [
            count(&["lint"]),
            count(&["lint", "--all"]),
            machine.found().len()
        ],
        [1, 4, 4]
    );
    assert!(
        machine
            .run(&["lint"])
            .stdout
            .contains("3 more like it: .claude/skills/b.md:1")
    );
}

#[test]
fn github_gets_ten_annotations_of_a_kind_and_the_log_has_the_rest() {
    let imports: String = (0..14).map(|number| format!("@{number}.md\n")).collect();
    let machine = Machine::with(&[("CLAUDE.md", &imports)]);
    let log = machine.run(&["lint", "--format", "github", "--all"]).stdout;
    let count = |lead| log.lines().filter(|line| line.starts_with(lead)).count();
    assert_eq!(
        [count("::error "), count("error[broken-import] CLAUDE.md:")],
        [10, 5]
    );
    assert!(log.contains("::5 more errors in this step's log"), "{log}");
}

#[test]
fn a_fingerprint_stays_when_its_line_moves() {
    let fingerprints = |text: &str| {
        let log = Machine::with(&[("CLAUDE.md", text)])
            .run(&["lint", "--format", "sarif"])
            .stdout;
        let log: Value = serde_json::from_str(&log).unwrap();
        [0, 1].map(|index| {
            let all = &log["runs"][0]["results"][index]["partialFingerprints"];
            // GitHub warns of any value under this key but its own.
            assert_eq!(all.get("primaryLocationLineHash"), None);
            all["ctxplanFinding/v1"].as_str().unwrap().to_owned()
        })
    };
    let [first, second] = fingerprints("@a.md\n@b.md\n");
    assert_ne!(first, second);
    assert_eq!(fingerprints("# App\n\n@b.md\n@a.md\n"), [second, first]);
}

#[test]
fn no_format_shows_a_secret() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let config = format!("must_survive: [use {key} on staging]");
    let machine = Machine::with(&[("CLAUDE.md", "Use tabs."), (".ctxplan.yaml", &config)]);
    for format in ["text", "json", "github", "sarif"] {
        let printed = machine.run(&["lint", "--format", format]).stdout;
        assert!(printed.contains("on staging") && !printed.contains(&key));
    }
}
