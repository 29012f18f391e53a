use std::fs;

use crate::support::Machine;
use crate::{Linting, NOTHING};

/// A repository whose last commit has a finding already.
fn committed() -> Machine {
    let machine = Machine::with(&[("CLAUDE.md", "@old.md\n@docs/a.md\n"), ("docs/a.md", "A.")]);
    machine.commit();
    machine
}

fn brought(machine: &Machine) -> Vec<String> {
    machine.found_with(&["--staged"])
}

#[test]
fn what_is_not_staged_fails_no_commit() {
    let machine = committed();
    machine
        .write("CLAUDE.md", "@old.md\n@new.md\n")
        .write("db/CLAUDE.md", "@untracked.md\n")
        .write("web/CLAUDE.md", "@intended.md\n")
        .git(&["add", "--intent-to-add", "web"]);
    assert_eq!(machine.found().len(), 4);
    assert_eq!(machine.run(&["lint", "--staged"]).status, 0);
}

#[test]
fn what_is_staged_fails_though_the_working_tree_mends_it() {
    let machine = committed();
    machine.git(&["rm", "-q", "--cached", "docs/a.md"]);
    assert_eq!(brought(&machine), ["error broken-import CLAUDE.md:2"]);
    assert_eq!(machine.run(&["lint", "--staged"]).status, 1);
}

#[test]
fn the_first_commit_brings_all_that_it_has() {
    let machine = Machine::with(&[("CLAUDE.md", "@old.md\n")]);
    machine.git(&["init", "-q", "--template="]);
    assert_eq!(brought(&machine), NOTHING);
    machine.git(&["add", "CLAUDE.md"]);
    assert_eq!(brought(&machine), ["error broken-import CLAUDE.md:1"]);
}

#[test]
fn the_index_is_the_one_that_git_names_to_a_hook() {
    let machine = committed();
    machine.git(&["rm", "-q", "--cached", "docs/a.md"]);
    fs::copy(machine.path(".git/index"), machine.path(".git/next.lock")).unwrap();
    machine.git(&["reset", "-q"]);
    assert_eq!(brought(&machine), NOTHING);
    assert_eq!(
        brought(&machine.set("GIT_INDEX_FILE", ".git/next.lock")),
        ["error broken-import CLAUDE.md:2"]
    );
}

#[test]
fn a_sparse_index_hides_no_file() {
    let machine = committed();
    machine.git(&["sparse-checkout", "set", "--sparse-index", "web"]);
    assert!(!machine.path("docs").exists());
    assert_eq!(brought(&machine), NOTHING);
}

#[test]
fn without_git_nothing_is_staged() {
    let output = Machine::with(&[]).run(&["lint", "--staged"]);
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("not part of a git repository"));
}
