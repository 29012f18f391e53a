//! What `--read` shows of a file, and what loads when it fails.

use crate::support::{Machine, lines};
use crate::{MIDDLE, SETTINGS};

#[test]
fn lines_are_numbered_and_a_repeat_is_a_note_only_in_older_clients() {
    let machine = Machine::with(&[("x", "%one\r\ntwo\n")]);
    assert_eq!(
        machine.window(&["--fresh", "--read", "x"]).item("%one")["text"],
        "1\t%one\n2\ttwo\n3\t"
    );
    let twice = ["--read", "x", "--read", "x"];
    assert_eq!(machine.sent(&twice), "one one");
    assert_eq!(machine.sent(&[&twice[..], &MIDDLE].concat()), "one");
}

#[test]
fn a_long_file_gives_its_first_page() {
    let machine = Machine::with(&[("x", &format!("%head\n{}%tail", lines(3000)))]);
    assert_eq!(machine.sent_after_reading("x"), "head");
}

#[test]
fn a_read_that_fails_still_loads_the_folders_above_its_path() {
    let big = format!("%big {}", lines(5000));
    let machine = Machine::with(&[
        ("a/CLAUDE.md", "%a"),
        ("a/big", &big),
        ("a/folder/CLAUDE.md", "%folder"),
    ]);
    for (path, cause) in [
        ("a/missing", "doesn't exist"),
        ("a/big", "over 256 KB"),
        ("a/folder", "is a folder"),
    ] {
        assert_eq!(machine.sent_after_reading(path), "a");
        machine.assert_warns(&["--read", path], &path[2..], cause);
    }
}

#[test]
fn a_read_that_is_refused_loads_nothing() {
    let denial = r#"{"permissions": {"deny": ["Read(./a/key)"]}}"#;
    let machine = Machine::with(&[
        ("a/CLAUDE.md", "%a"),
        ("a/x.ZIP", "%zip"),
        ("a/key", "%key"),
        (SETTINGS, denial),
    ]);
    assert_eq!(machine.sent(&["--read", "a/x.ZIP", "--read", "a/key"]), "");
}

#[test]
fn a_file_that_the_model_has_read_is_not_loaded_beside_itself() {
    assert_eq!(
        Machine::with(&[("a/CLAUDE.md", "%a")]).sent_after_reading("a/CLAUDE.md"),
        "a"
    );
}

#[test]
fn a_notebook_gives_its_cells_and_not_its_metadata() {
    let notebook = r#"{"cells": [{"source": ["%code"], "outputs": [{"text": "%output"}]}], "metadata": "%about"}"#;
    assert_eq!(
        Machine::with(&[("x.ipynb", notebook)]).sent_after_reading("x.ipynb"),
        "code output"
    );
}
