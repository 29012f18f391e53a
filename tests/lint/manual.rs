use std::fs;

use ctxplan::internals::LINTS;

use crate::support::Machine;

const MARK: &str = "<!-- The rest is generated from src/lint/checks/. UPDATE_DOCS=1 cargo test --test lint writes it again. -->\n\n";

#[test]
fn the_manual_lists_each_lint() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/lint.md");
    let page = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let mut table = "| lint | default | it finds |\n|---|---|---|\n".to_owned();
    for lint in LINTS {
        table += &format!(
            "| `{}` | {} | {} |\n",
            lint.name, lint.severity, lint.summary
        );
    }
    let current = [page.split_once(MARK).unwrap().0, MARK, &table].concat();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &current).unwrap();
    }
    assert!(
        page == current,
        "docs/lint.md was out of date; UPDATE_DOCS=1 writes it again"
    );
}

#[test]
fn every_lint_can_be_explained() {
    let machine = Machine::with(&[]);
    for lint in LINTS {
        assert!(
            machine
                .print(&["lint", "--explain", lint.name])
                .starts_with(&format!("{} ({})", lint.name, lint.severity))
        );
    }
    assert!(
        machine
            .run(&["lint", "--explain", "dead"])
            .stderr
            .contains("dead-glob")
    );
}
