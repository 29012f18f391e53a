//! The form in which a file returns.

use std::fs;

use crate::records::*;
use crate::support::{Machine, Window, lines};

/// The next window, after a file was read and `meanwhile` happened.
fn after_reading(
    version: &str,
    (path, text): (&str, &str),
    meanwhile: impl Fn(&Machine),
) -> Window {
    let machine = Machine::with(&[(path, text)]);
    let mut session = begun(&machine, version);
    session.read(path).reply("Read.");
    meanwhile(&machine);
    next(&machine, &session)
}

#[test]
fn a_small_file_returns_as_it_is_now_or_as_a_path() {
    let edit = |machine: &Machine| _ = machine.write("a.rs", "%now\n");
    assert!(
        after_reading(REREADS, ("a.rs", "%then"), edit).item("%now")["text"]
            .as_str()
            .unwrap()
            .starts_with("1\t")
    );
    let named = after_reading(NAMES, ("a.rs", "%then"), edit);
    assert_eq!((named.marks(), named.references()), (vec![], vec!["a.rs"]));
}

#[test]
fn a_large_file_is_a_path() {
    assert_eq!(
        after_reading(REREADS, ("a.txt", &lines(600)), |_| {}).references(),
        ["a.txt"]
    );
    assert_eq!(
        after_reading(REREADS, ("a.txt", &lines(150)), |_| {}).references(),
        [""; 0]
    );
}

#[test]
fn a_short_file_is_never_large_and_json_is_short_for_half_as_long() {
    let dense: String = ('\u{3400}'..'\u{3480}').cycle().take(4800).collect();
    assert_eq!(
        after_reading(REREADS, ("a.txt", &dense), |_| {}).references(),
        [""; 0]
    );
    assert_eq!(
        after_reading(REREADS, ("a.json", &dense), |_| {}).references(),
        ["a.json"]
    );
}

#[test]
fn a_deleted_file_is_nothing_or_a_path() {
    let delete = |machine: &Machine| fs::remove_file(machine.path("a.rs")).unwrap();
    assert_eq!(
        after_reading(REREADS, ("a.rs", "%a"), delete).category("files"),
        0
    );
    assert_eq!(
        after_reading(NAMES, ("a.rs", "%a"), delete).references(),
        ["a.rs"]
    );
}

fn after_loading(version: &str, loaded: &str, is_touched_since: bool) -> Window {
    let machine = Machine::with(&[("src/CLAUDE.md", &format!("<!-- %comment -->\n{loaded}"))]);
    let mut session = begun(&machine, version);
    session.load("src/CLAUDE.md", loaded).reply("Loaded.");
    machine.touch("src/CLAUDE.md", if is_touched_since { 600 } else { -600 });
    next(&machine, &session)
}

#[test]
fn a_nested_file_returns_raw_or_as_it_was_loaded() {
    assert_eq!(
        after_loading(REREADS, "%rule", false).marks(),
        ["comment", "rule"]
    );
    assert_eq!(after_loading(NAMES, "%rule", false).marks(), ["rule"]);
}

#[test]
fn a_nested_file_that_is_long_or_was_touched_is_a_path() {
    assert_eq!(
        after_loading(NAMES, &lines(400), false).references(),
        ["CLAUDE.md"]
    );
    assert_eq!(
        after_loading(NAMES, "%rule", true).references(),
        ["CLAUDE.md"]
    );
}

#[test]
fn a_nested_file_that_was_named_for_its_length_is_not_carried_on() {
    let machine = Machine::with(&[("src/CLAUDE.md", &lines(400)), ("a.rs", "")]);
    let mut session = begun(&machine, NAMES);
    session
        .read("a.rs")
        .load("src/CLAUDE.md", &lines(400))
        .reply("Loaded.")
        .compact("Summary.");
    session
        .name_file("src/CLAUDE.md")
        .name_file("a.rs")
        .say("More.")
        .reply("Done.");
    assert_eq!(next(&machine, &session).references(), ["a.rs"]);
}
