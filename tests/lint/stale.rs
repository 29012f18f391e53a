use crate::support::Machine;
use crate::{Linting, NOTHING};

/// A repository in which one file was renamed, one folder moved, and one file deleted.
fn after_changes() -> Machine {
    let machine = Machine::with(&[
        ("src/old.go", "package old"),
        ("src/gone.go", "package gone"),
        ("pkg/sync/a.go", "package sync"),
        ("GUIDE.md", "A guide."),
        ("internal/locks/c.go", "package locks"),
        ("internal/b.go", "package internal"),
    ]);
    machine.commit();
    machine.git(&["mv", "src/old.go", "src/new.go"]);
    machine.git(&["mv", "pkg/sync", "internal/sync"]);
    machine.git(&["mv", "GUIDE.md", "internal/"]);
    machine.git(&["rm", "-q", "src/gone.go", "internal/locks/c.go"]);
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
            "It is in internal/locks.",
            "`internal/locks` is gone from the repository",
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
        "Use `src/new.go`, not `src/old.go`.",
        "It replaces `src/old.go`, `pkg/sync/` and\n`src/gone.go`.",
        "`src/old.go` and `src/gone.go` no\nlonger exist.",
        "Create `src/gone.go` for that.",
        "Any file will do, e.g. `src/gone.go`.",
        "| Old path | New path |\n|---|---|\n| `src/old.go` | `src/new.go` |",
        "| File | State |\n|---|---|\n| `src/gone.go` | Removed in v2 |",
        "These were removed:\n\n- `src/old.go`\n- `src/gone.go`",
        "These paths were retired:\n\n| Path |\n|---|\n| `src/old.go` |",
        "Path | Use instead\n---|---\n`src/old.go` | `src/new.go`",
        "**Retired paths**\n\n- a long\n  item\n- `src/old.go`",
        "We removed the file `src/gone.go`, and `src/old.go` → `src/new.go`.",
        "## Retired paths\n\n### Go\n\n`src/gone.go`",
        "`[a](GUIDE.md)` is a link, as are [b](https://example.com/b.md) and [c](#c).",
    ] {
        assert_eq!(machine.write("CLAUDE.md", text).found(), NOTHING, "{text}");
    }
    machine.write("docs/_archive/CLAUDE.md", "See `src/gone.go`.");
    machine
        .write(".gitignore", "gone.go")
        .write("CLAUDE.md", "The build writes `src/gone.go`.");
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_word_that_is_about_something_else_hides_nothing() {
    let machine = after_changes();
    for text in [
        r#"Benchmarks: `gotest src/old.go -m "not slow"`"#,
        "If you need an icon, use `src/old.go`.",
        "Create orders with `src/old.go`.",
        "Don't edit `src/old.go` by hand.",
        "Follow the example in `src/old.go`.",
        "`src/old.go` is now the entry point.",
        "| `src/old.go` | Cleans up deleted accounts |",
        "# Internet Archive client\n\n## Deleted users\n\n`src/old.go`",
        "The cache was removed. It all moved to `src/old.go`.",
        "| Old path | New path |\n|---|---|\n| `a/b.go` | `src/old.go` |",
        "## Retired paths\n\nNone.\n\n## Code\n\n`src/old.go`",
    ] {
        let message = machine.write("CLAUDE.md", text).first_message();
        assert!(message.starts_with("`src/old.go` has moved"), "{text}");
    }
}

#[test]
fn a_dead_link_is_stale() {
    let machine = after_changes();
    for (text, found) in [
        ("See [it](./GUIDE.md#top).", "warning"),
        ("See [`src/gone.go`](src/../src/gone.go).", "warning"),
        ("[it]: GUIDE.md", "warning"),
        ("[It](</GUIDE.md?plain=1> 'Title')", "warning"),
        ("See [it](docs/never.md).", "note"),
    ] {
        let found = format!("{found} stale-path CLAUDE.md:1");
        assert_eq!(machine.write("CLAUDE.md", text).found(), [found], "{text}");
    }
    machine
        .write("CLAUDE.md", "")
        .write("src/CLAUDE.md", "[It](../GUIDE.md)");
    let next_step = &machine.lint(&[])["findings"][0]["next_step"];
    assert_eq!(next_step, "write `../internal/GUIDE.md`");
}

#[test]
fn a_script_that_no_package_has_is_stale() {
    let machine = Machine::with(&[
        ("package.json", r#"{"scripts": {"test": "x", "docs": "x"}}"#),
        (
            "web/package.json",
            "\u{feff}{\"scripts\": {\"dev\": \"x\"}}",
        ),
    ]);
    machine.commit();
    machine.write("package.json", r#"{"scripts": {"test": "x"}}"#);
    for (text, count) in [
        ("`npm run types`", 1),
        ("```sh\ncd web && CI=1 pnpm run test:all -- -u\n```", 1),
        ("`yarn docs`", 1),
        ("`pnpm -w run -s types`, `npm run -w web dev`", 1),
        (
            "`npm run test`, `npm run dev`, `yarn tsc`, `bun run a.ts`",
            0,
        ),
        ("`npm run <name>`, `npm run test:*`, npm run scripts", 0),
        ("`npm run docs` was removed.", 0),
        ("`cd ../api && npm run seed`, `pnpm -C ../api run reset`", 0),
        ("Never run `npm run serve`. Do not use `npm run pack`.", 0),
    ] {
        let found = machine.write("CLAUDE.md", text).found();
        assert_eq!(found.len(), count, "{text}");
    }
}

#[test]
fn a_file_that_only_shares_a_common_name_or_no_content_is_no_successor() {
    let machine = Machine::with(&[("app/[id]/index.ts", "old"), ("src/empty.go", "")]);
    machine.commit();
    machine.git(&["rm", "-qr", "app", "src"]);
    machine
        .write("chat/index.ts", "new")
        .write("docs/.gitkeep", "")
        .commit();
    for path in ["app/[id]/index.ts", "src/empty.go"] {
        let findings = machine
            .write("CLAUDE.md", format!("`{path}`"))
            .lint(&[])
            .to_string();
        assert!(
            findings.contains(&format!("`{path}` is gone")),
            "{findings}"
        );
    }
}
