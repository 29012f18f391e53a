use crate::support::Machine;
use crate::{Linting, NOTHING};

/// A repository in which one file was renamed, one folder moved, and one file deleted.
fn after_changes() -> Machine {
    let machine = Machine::with(&[
        ("src/old.go", "package old"),
        ("src/gone.go", "package gone"),
        ("pkg/sync/a.go", "package sync"),
        ("internal/b.go", "package internal"),
    ]);
    machine.commit();
    machine.git(&["mv", "src/old.go", "src/new.go"]);
    machine.git(&["mv", "pkg/sync", "internal/sync"]);
    machine.git(&["rm", "-q", "src/gone.go"]);
    machine.commit();
    machine
}

#[test]
fn a_path_that_git_once_had_is_stale() {
    let machine = after_changes();
    for (text, message) in [
        (
            "Start at `src/old.go`.",
            "`src/old.go` has moved to src/new.go",
        ),
        (
            "Locks live in pkg/sync/.",
            "`pkg/sync/` has moved to internal/sync",
        ),
        (
            "```sh\ngo run ./src/gone.go\n```",
            "`src/gone.go` is gone from the repository",
        ),
    ] {
        assert_eq!(machine.write("CLAUDE.md", text).first_message(), message);
    }
}

#[test]
fn an_example_a_build_product_and_a_word_on_the_past_are_not() {
    let machine = after_changes();
    for text in [
        "Name it like `src/thing.go`. Output goes to `dist/app`.",
        "`src/gone.go` was removed.",
        "```go\n// src/old.go\n```",
        "<!-- src/old.go -->",
    ] {
        assert_eq!(machine.write("CLAUDE.md", text).found(), NOTHING, "{text}");
    }
    machine
        .write(".gitignore", "gone.go")
        .write("CLAUDE.md", "The build writes `src/gone.go`.");
    assert_eq!(machine.found(), NOTHING);
}
