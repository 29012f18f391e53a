//! Projects that are broken or built to do harm: each gets the right answer, or a warning with the
//! file and the cause.

use crate::support::Machine;
use crate::{SETTINGS, rule, skill};

const RULE: &str = ".claude/rules/r.md";

#[test]
fn a_cycle_of_imports_loads_each_file_once() {
    let machine = Machine::with(&[
        ("CLAUDE.md", "%root @a.md @CLAUDE.md"),
        ("a.md", "%a @CLAUDE.md @a.md"),
    ]);
    assert_eq!(machine.sent(&[]), "a root");
}

#[test]
fn a_huge_file_is_skipped_unread() {
    let machine = Machine::with(&[(RULE, "%rule")]);
    for path in ["CLAUDE.md", ".claude/skills/s/SKILL.md", SETTINGS] {
        machine.write(path, "%big");
        std::fs::File::options()
            .write(true)
            .open(machine.path(path))
            .unwrap()
            .set_len(65 << 20)
            .unwrap();
    }
    assert_eq!(machine.sent(&[]), "rule");
    machine.assert_warns(&[], "CLAUDE.md", "over 4 MiB");
    machine.assert_warns(&[], "SKILL.md", "over 1000000 bytes");
    machine.assert_warns(&[], "settings.json", "over 64 MiB");
}

#[test]
fn broken_settings_are_named_and_hide_nothing() {
    let machine = Machine::with(&[("CLAUDE.md", "%root")]);
    let deep = "[".repeat(100_000);
    let glob = r#"{"claudeMdExcludes": ["**/{a"]}"#;
    for (settings, cause) in [
        ("{", "not JSON"),
        (&deep, "not JSON"),
        ("[]", "not a JSON object"),
        (glob, "**/{a"),
    ] {
        assert_eq!(machine.write(SETTINGS, settings).sent(&[]), "root");
        machine.assert_warns(&[], "settings.json", cause);
    }
}

#[test]
fn absurd_figures_in_variables_do_not_overflow() {
    let machine = Machine::with(&[(".claude/skills/s/SKILL.md", &skill("skill", ""))]);
    let machine = machine
        .set("SLASH_COMMAND_TOOL_CHAR_BUDGET", "1e300")
        .set("CLAUDE_CODE_MAX_CONTEXT_TOKENS", "1e300");
    assert_eq!(machine.sent(&["--model", "other"]), "skill");
}

#[test]
fn yaml_bombs_are_refused() {
    let wide = format!(
        "x\na: &a [{}]\nb: [{}]",
        "1,".repeat(5000),
        "*a,".repeat(5000)
    );
    let large = format!("x\nabout: {}", "x".repeat(70_000));
    let deep = format!("\n  - {}", "[".repeat(5000));
    for (yaml, cause) in [
        (wide, "aliases"),
        (large, "over 64 KiB"),
        (deep, "brackets"),
    ] {
        let machine = Machine::with(&[(RULE, &rule(&yaml, "%rule"))]);
        assert_eq!(machine.sent(&[]), "rule");
        machine.assert_warns(&[], "r.md", cause);
    }
}

#[test]
fn brace_bombs_stay_literal() {
    for pattern in ["{a,b}".repeat(60), "{a}long-name-".repeat(900)] {
        let machine = Machine::with(&[(RULE, &rule(&format!("'{pattern}, x'"), "%rule"))]);
        assert_eq!(machine.sent_after_reading("x"), "rule");
        machine.assert_warns(&[], "r.md", "braces expand past the limit");
    }
}

#[test]
fn patterns_of_many_stars_are_matched_without_a_search() {
    let machine = Machine::with(&[(
        RULE,
        &rule(
            &format!("'{}b, {}b'", "*a".repeat(50), "**/a/".repeat(20)),
            "%rule",
        ),
    )]);
    assert_eq!(machine.sent_after_reading(&"a".repeat(200)), "");
    assert_eq!(
        machine.sent_after_reading(&format!("{}c", "a/".repeat(60))),
        ""
    );
    assert_eq!(
        machine.sent_after_reading(&format!("{}b", "a/".repeat(60))),
        "rule"
    );
}

#[test]
fn a_flood_of_markup_is_only_text() {
    for unit in ["@", "@a ", "@a\\ ", "<!--", "x <!--", "- "] {
        let flood = format!("%root @t.md\n\n{}", unit.repeat(200_000 / unit.len()));
        assert_eq!(
            Machine::with(&[("CLAUDE.md", &flood), ("t.md", "%target")]).sent(&[]),
            "root target",
            "{unit}"
        );
    }
}

#[test]
fn a_thousand_rules_imports_and_skills_all_load() {
    let machine = Machine::with(&[]);
    for number in 0..1000 {
        machine.write(
            &format!(".claude/rules/{number}.md"),
            rule("x", &format!("%rule @../{number}.md")),
        );
        machine.write(&format!(".claude/{number}.md"), "%import");
        machine.write(&format!(".claude/skills/{number}/SKILL.md"), "%skill");
    }
    let sent = machine.sent_after_reading("x");
    assert_eq!(
        ["rule", "import", "skill"].map(|mark| sent.matches(mark).count()),
        [1000; 3]
    );
}

#[cfg(unix)]
mod special_files {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_loop_of_links_is_named_and_hides_no_other_file() {
        let machine = Machine::with(&[(RULE, "%rule @self.md")]);
        machine
            .link("CLAUDE.md", "CLAUDE.md")
            .link(".claude/rules/self.md", "self.md")
            .link(".claude/rules/up", ".");
        assert_eq!(machine.link(".claude/skills", "skills").sent(&[]), "rule");
        machine.assert_warns(&[], "CLAUDE.md", "symbolic links");
    }

    #[test]
    fn a_pipe_or_a_device_is_never_opened() {
        let machine = Machine::with(&[(RULE, "%rule")]);
        assert!(
            Command::new("mkfifo")
                .args([machine.path("CLAUDE.md"), machine.path(SETTINGS)])
                .status()
                .unwrap()
                .success()
        );
        machine.link(".claude/skills/s/SKILL.md", "/dev/zero");
        assert_eq!(machine.sent_after_reading("CLAUDE.md"), "rule");
        for file in ["CLAUDE.md", "settings.json", "SKILL.md"] {
            machine.assert_warns(&[], file, "not a regular file");
        }
    }

    #[test]
    fn a_pipe_among_gits_own_files_is_never_opened() {
        for name in ["HEAD", "config", "index"] {
            let machine = Machine::with(&[
                (".git/HEAD", "ref: refs/heads/main\n"),
                (".git/config", ""),
                (".git/index", ""),
            ]);
            let path = machine.path(".git").join(name);
            fs::remove_file(&path).unwrap();
            assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
            let warning = machine.run(&["lint"]).stderr;
            assert!(
                warning.contains(&format!(".git/{name} is not a regular file")),
                "{warning}"
            );
        }
    }

    #[test]
    fn an_ignore_file_that_is_a_pipe_is_never_opened() {
        let machine = Machine::with(&[
            ("a/b/CLAUDE.md", "Use tabs."),
            ("a/out/CLAUDE.md", "Hi."),
            (".gitignore", "out/"),
        ]);
        assert!(
            Command::new("mkfifo")
                .arg(machine.path("a/.gitignore"))
                .status()
                .unwrap()
                .success()
        );
        assert!(
            machine
                .print(&["why", "use tabs"])
                .contains("a/b/CLAUDE.md")
        );
        let counted = machine.print(&["count", "a"]);
        assert!(
            counted.contains("a/b/CLAUDE.md") && !counted.contains("a/out"),
            "{counted}"
        );
    }

    #[test]
    fn an_unreadable_file_is_named() {
        let machine = Machine::with(&[("CLAUDE.md", "%locked"), (RULE, "%rule")]);
        fs::set_permissions(machine.path("CLAUDE.md"), Permissions::from_mode(0o000)).unwrap();
        // No file is unreadable to the superuser.
        if fs::read(machine.path("CLAUDE.md")).is_ok() {
            return assert_eq!(machine.sent(&[]), "locked rule");
        }
        assert_eq!(machine.sent(&[]), "rule");
        machine.assert_warns(&[], "CLAUDE.md", "denied");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_name_that_is_not_utf_8_hides_no_other_file() {
        use std::os::unix::ffi::OsStrExt;

        let machine = Machine::with(&[(RULE, "%rule")]);
        fs::write(
            machine
                .path(".claude/rules")
                .join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")),
            "%odd",
        )
        .unwrap();
        assert_eq!(machine.sent(&[]), "rule");
        machine.assert_warns(&[], "caf", "name isn't UTF-8");
    }
}
