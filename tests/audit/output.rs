//! The report for a person, and the page.

use std::fs;

use crate::grown;
use crate::support::Machine;

#[test]
fn the_report_fits_one_screen() {
    let machine = Machine::with(&[]);
    grown(&machine, 1, 150).save();
    insta::assert_snapshot!(machine.print(&["audit"]));
}

#[test]
fn an_empty_period_says_where_else_to_look() {
    assert!(
        Machine::with(&[])
            .print(&["audit"])
            .contains("--all takes every project")
    );
}

#[test]
fn the_page_has_the_advice_and_no_path_and_replaces_only_a_page() {
    let machine = Machine::with(&[("notes.html", "Mine."), ("private.ts", "a\n")]);
    let mut session = grown(&machine, 1, 150);
    session.read("private.ts").reply("Seen.").save();
    for _ in 0..2 {
        machine.print(&["audit", "--html", "audit.html"]);
    }
    let page = fs::read_to_string(machine.path("audit.html")).unwrap();
    for part in [
        "/autocompact",
        "Cost by day",
        "Cost by category",
        "as they ran",
        "The dearest sessions",
        ">app<",
        ">$15</text>",
        "</i>opus-5",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("private.ts") && !page.contains(machine.home.to_str().unwrap()));
    assert_eq!(machine.run(&["audit", "--html", "notes.html"]).status, 2);
}

#[test]
fn the_page_has_no_path_of_another_system() {
    let machine = Machine::with(&[]);
    let mut session = grown(&machine, 1, 1);
    for record in &mut session.records {
        record["cwd"] = r"C:\Users\private\shop".into();
    }
    session.save();
    machine.print(&["audit", "--all", "--html", "audit.html"]);
    let page = fs::read_to_string(machine.path("audit.html")).unwrap();
    assert!(
        page.contains(">shop<") && !page.contains("private"),
        "{page}"
    );
}
