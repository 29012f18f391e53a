use crate::support::{Machine, lines};
use crate::{Linting, NOTHING, skill};

const SECRET: &str = "@secret-name.md\n";

#[test]
fn nothing_comes_from_home_a_parent_folder_or_the_environment() {
    let files = [(
        "AGENTS.md",
        "Use tabs.\n\n@../CLAUDE.md @~/.claude/CLAUDE.md\n",
    )];
    let crowded = Machine::with(&files)
        .set("ANTHROPIC_MODEL", "haiku")
        .set("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1");
    for path in [
        "~/CLAUDE.md",
        "~/.claude/CLAUDE.md",
        "~/.claude/rules/a.md",
        "~/managed/CLAUDE.md",
    ] {
        crowded.write(path, SECRET);
    }
    crowded
        .write("~/.claude/settings.json", r#"{"model": "haiku"}"#)
        .write("~/.gitignore", "*")
        .write("~/.config/git/ignore", "*");
    crowded.write(".claude/settings.local.json", r#"{"model": "haiku"}"#);
    assert_eq!(crowded.lint(&[]), Machine::with(&files).lint(&[]));
}

#[test]
fn an_absolute_import_is_not_followed() {
    let machine = Machine::with(&[("~/outside.md", SECRET)]);
    machine.write(
        "CLAUDE.md",
        format!("@{}\n", machine.path("~/outside.md").display()),
    );
    assert_eq!(machine.found(), NOTHING);
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_for_reading_or_for_writing() {
    let outside = format!("---\nglobs: src/**\n---\n{SECRET}");
    let machine = Machine::with(&[
        ("~/out/a.md", &outside),
        ("~/out/AGENTS.md", SECRET),
        (".claude/CLAUDE.md", "@../docs/a.md"),
    ]);
    machine
        .link("CLAUDE.md", "../out/a.md")
        .link(".claude/rules", machine.path("~/out").to_str().unwrap());
    machine
        .link("docs", "../out")
        .link("api/CLAUDE.md", "../../out/new.md")
        .write("api/AGENTS.md", "Hi.")
        .commit();
    assert_eq!(
        machine.found_with(&["--fix"]),
        ["warning unread-agents-md api/AGENTS.md:1"]
    );
    assert_eq!(
        machine.lint(&["--base", "HEAD"])["base"]["known_findings"],
        1
    );
    assert_eq!(
        (
            machine.text_of("~/out/a.md"),
            std::fs::read_dir(machine.path("~/out")).unwrap().count()
        ),
        (outside, 2)
    );

    machine.link(".ctxplan.yaml", "../out/AGENTS.md");
    let output = machine.run(&["lint"]);
    assert!(
        output.status == 2 && !output.stderr.contains("secret-name"),
        "{}",
        output.stderr
    );
}

#[test]
fn the_result_is_the_same_wherever_the_checkout_lies_and_without_git() {
    let machine = Machine::with(&[]);
    let far = format!("~/{}", "a-long-folder-name/".repeat(6));
    for root in ["", &far] {
        machine.write(&format!("{root}CLAUDE.md"), "Hi.").write(
            &format!("{root}.claude/skills/a/SKILL.md"),
            skill("A.", &lines(400)),
        );
    }
    machine.commit();
    assert_eq!(machine.found().len(), 1);
    assert_eq!(
        machine.lint(&[]),
        machine.lint(&[machine.path(&far).to_str().unwrap()])
    );
}

#[test]
fn what_git_ignores_is_no_part_of_the_repository() {
    let machine = Machine::with(&[(".gitignore", "out/"), ("out/CLAUDE.md", "@gone.md")]);
    assert_eq!(machine.found(), NOTHING);
    assert_eq!(
        machine.found_with(&["out"]),
        ["error broken-import CLAUDE.md:1"]
    );
}

#[cfg(unix)]
#[test]
fn nothing_that_a_repository_names_is_run() {
    let machine = Machine::with(&[(".gitattributes", "* filter=x diff=x\n")]);
    let command = format!("/usr/bin/touch {}", machine.path("~/ran").display());
    let hooks = serde_json::json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}});
    machine
        .write(".claude/settings.json", hooks.to_string())
        .write(".claude/commands/a.md", format!("!`{command}`"))
        .commit();
    for key in [
        "core.fsmonitor",
        "core.pager",
        "filter.x.clean",
        "filter.x.smudge",
        "filter.x.process",
        "diff.x.textconv",
    ] {
        machine.git(&["config", key, &command]);
    }
    assert_eq!(machine.found_with(&["--base", "HEAD", "--fix"]), NOTHING);
    assert!(!machine.path("~/ran").exists());
}

#[test]
fn claude_codes_own_folder_is_never_written_to() {
    let text = "---\nglobs: '*.ts'\n---\nA.\n";
    let machine = Machine::with(&[("~/.claude/rules/a.md", text), ("~/a.ts", "")]);
    let output = machine.run(&["lint", "--fix", ".."]);
    assert!(
        output.status == 2 && output.stderr.contains("own folder"),
        "{}",
        output.stderr
    );
    assert_eq!(machine.text_of("~/.claude/rules/a.md"), text);
}

#[cfg(unix)]
#[test]
fn text_and_names_stay_text_in_a_terminal_and_in_a_ci_log() {
    let pattern = format!("{} ::stop-commands::x ##[error]y %0A", "a".repeat(55));
    let machine = Machine::with(&[
        (
            ".claude/rules/a\n::error::b,c.md",
            &crate::rule(&[&pattern], "A."),
        ),
        ("CLAUDE.md", "\x1b]0;title\x07 \u{202e} @gone\x1b[2J.md\n"),
    ])
    .set("CLICOLOR_FORCE", "1");
    for (format, commands) in [("text", 0), ("github", 2)] {
        let out = machine.run(&["lint", "--format", format]).stdout;
        assert!(
            ["\x1b]", "\x1b[2J", "\x07", "\u{202e}", "##["]
                .iter()
                .all(|bad| !out.contains(bad)),
            "{out}"
        );
        assert_eq!(
            out.lines()
                .filter(|line| line.trim_start().starts_with("::"))
                .count(),
            commands,
            "{out}"
        );
    }
    let out = machine.run(&["lint", "--format", "github"]).stdout;
    assert!(
        out.contains("%3Ab%2Cc.md,line=3") && out.contains("%250A"),
        "{out}"
    );
}
