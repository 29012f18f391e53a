use crate::support::Machine;
use crate::{Linting, NOTHING, rule};

const RULE: &str = ".claude/rules/a.md";

#[test]
fn an_import_cycle_ends_and_broken_settings_hide_nothing() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "@a.md"),
        ("a.md", "@CLAUDE.md @gone.md"),
        (".claude/settings.json", "{"),
    ]);
    assert_eq!(
        machine.found(),
        [
            "error broken-settings .claude/settings.json:1",
            "error broken-import a.md:1"
        ]
    );
    assert_eq!(machine.run(&["lint"]).stderr, "");
}

#[test]
fn a_file_that_claude_code_misreads_is_an_error() {
    let utf16: Vec<_> = "\u{feff}Use tabs.\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (path, bytes, lint, line) in [
        ("CLAUDE.md", &utf16[..], "wrong-encoding", 1),
        (".claude/agents/a.md", &utf16, "wrong-encoding", 1),
        (".claude/skills/a/SKILL.md", &utf16, "wrong-encoding", 1),
        ("api/CLAUDE.md", b"Hi.\nCaf\xe9.\n", "wrong-encoding", 2),
        (
            ".claude/settings.json",
            b"{\n\"model\": \"opus\",}",
            "broken-settings",
            2,
        ),
        (
            ".claude/settings.json",
            b"{\"model\": 4}",
            "broken-settings",
            1,
        ),
        (".mcp.json", &utf16, "broken-settings", 1),
    ] {
        assert_eq!(
            Machine::with(&[]).write(path, bytes).found(),
            [format!("error {lint} {path}:{line}")]
        );
    }
    let clean = Machine::with(&[
        ("CLAUDE.md", "\u{feff}Strip \u{fffd}.\r\n"),
        (".claude/settings.json", "\u{feff}{}\r\n"),
    ]);
    assert_eq!(clean.found(), NOTHING);
}

#[cfg(unix)]
#[test]
fn loops_and_pipes_are_passed_over() {
    let machine = Machine::with(&[("api/CLAUDE.md", "@gone.md")]);
    machine
        .link(".claude/rules/loop", "..")
        .link("a", "b")
        .link("b", "a")
        .link("web/CLAUDE.md", "/dev/zero");
    for pipe in ["CLAUDE.md", ".gitignore"] {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(machine.path(pipe))
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(machine.found(), ["error broken-import api/CLAUDE.md:1"]);
    assert!(
        machine
            .run(&["lint"])
            .stderr
            .contains("CLAUDE.md: skipped, as it is not a regular file")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_linted() {
    use std::os::unix::ffi::OsStrExt;
    let machine = Machine::with(&[("api/CLAUDE.md", "@gone.md")]);
    std::fs::rename(
        machine.path("api"),
        machine.cwd.join(std::ffi::OsStr::from_bytes(b"caf\xe9")),
    )
    .unwrap();
    machine.commit();
    assert_eq!(
        machine.found(),
        ["error broken-import caf\u{fffd}/CLAUDE.md:1"]
    );
    assert_eq!(machine.found_with(&["--base", "HEAD"]), NOTHING);
}

#[test]
fn bombs_of_aliases_and_braces_get_a_finding() {
    let level = |n: usize| format!("a{n}: &a{n}\n{}", format!("  - *a{}\n", n - 1).repeat(9));
    let aliases = format!(
        "---\na0: &a0 x\n{}paths: src\n---\nA.",
        (1..12).map(level).collect::<String>()
    );
    assert!(Machine::with(&[(RULE, &aliases)]).found()[0].starts_with("error broken-frontmatter"));
    let braces = rule(&[&"{a,b}".repeat(40)], "A.");
    assert_eq!(
        Machine::with(&[(RULE, &braces)]).found(),
        [format!("warning dead-glob {RULE}:3")]
    );
}

#[test]
fn input_past_a_limit_is_named() {
    let machine = Machine::with(&[
        ("CLAUDE.md", &"a".repeat(5 << 20)),
        ("api/CLAUDE.md", &"@gone.md\n".repeat(300)),
    ]);
    machine.write(&format!("{}a.ts", "d/".repeat(101)), "");
    let found = machine.found();
    let warnings = machine.run(&["lint"]).stderr;
    assert_eq!(
        (found.len(), found[200].as_str()),
        (201, "warning truncated-file CLAUDE.md:1")
    );
    assert!(
        warnings.contains("only its first 200 broken-import")
            && warnings.contains("over 100 folders deep"),
        "{warnings}"
    );
    machine.write(".ctxplan.yaml", "[".repeat(100_000));
    assert_eq!(
        machine.run(&["lint"]).stderr,
        "error: .ctxplan.yaml: it is over 32 KiB\n"
    );
}

#[test]
fn a_damaged_index_gives_a_warning_and_the_run_goes_on() {
    let machine = Machine::with(&[("CLAUDE.md", "@gone.md")]);
    machine.commit();
    let output = machine.write(".git/index", "not an index").run(&["lint"]);
    assert!(
        output.status == 1 && output.stderr.contains("git's index is left out"),
        "{}",
        output.stderr
    );
}
