//! What `trim --write` leaves behind.

use crate::support::Machine;
use crate::trim_moves::{moves, numbered, project};
use crate::{Linting, NOTHING};

const SKILL: &str = ".claude/skills/releases/SKILL.md";
const RULE: &str = ".claude/rules/tests.md";
const BOTH: &[&str] = &["trim", "--write", "--only", "1,2"];

fn instructions() -> String {
    format!(
        "# App\n\nSee [the tags](#tags).\n\n## Releases\n\nFollow [the list](docs/list.md) and [the log][log]. Never tag twice.\n\n\
         ### Tags\n\n{}\n## Tests\n\n{}\n## Habits\n\nAsk first.\n\n[log]: docs/log.md\n",
        numbered(70, "#. Sign the tag and push it."),
        numbered(50, "- Case # has a name of its own."),
    )
}

fn start(machine: &Machine) -> i64 {
    machine.lint(&[])["startup"][0]["tokens"].as_i64().unwrap()
}

#[test]
fn the_saving_is_as_promised_and_a_second_run_finds_nothing() {
    let machine = project(&instructions());
    machine.write("docs/list.md", "").write("docs/log.md", "");
    let promised = machine.json(&["trim"])["startup"].clone();
    assert_eq!(promised["now"], start(&machine));
    machine.print(BOTH);
    assert_eq!(promised["after"], start(&machine));
    assert_eq!(moves(&machine), NOTHING);
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_section_moves_whole_and_the_ends_of_links_stay() {
    let machine = project(&instructions());
    machine.print(BOTH);
    let skill = machine.text_of(SKILL);
    insta::assert_snapshot!(
        machine.text_of("CLAUDE.md") + &skill[..skill.find("2. Sign").unwrap()]
    );
    assert!(skill.ends_with("70. Sign the tag and push it.\n\n[log]: ../../../docs/log.md\n"));
}

#[test]
fn the_patch_is_what_write_writes() {
    let [written, patched] = [(); 2].map(|()| project(&instructions()));
    written.print(BOTH);
    patched.commit();
    patched
        .write(
            "trim.patch",
            patched.print(&["trim", "--diff", "--only", "1,2"]),
        )
        .git(&["apply", "trim.patch"]);
    for file in ["CLAUDE.md", SKILL, RULE] {
        assert_eq!(written.text_of(file), patched.text_of(file));
    }
}

#[test]
fn crlf_and_a_bom_give_the_same_files() {
    let clean = project(&instructions());
    let saved = project(&format!("\u{feff}{}", instructions().replace('\n', "\r\n")));
    for machine in [&clean, &saved] {
        machine.print(BOTH);
    }
    for file in ["CLAUDE.md", SKILL, RULE] {
        assert_eq!(
            saved.text_of(file).trim_start_matches('\u{feff}'),
            clean.text_of(file).replace('\n', "\r\n")
        );
    }
}

#[test]
fn only_makes_the_named_moves() {
    let machine = project(&instructions());
    assert_eq!(machine.run(&["trim", "--write", "--only", "2,3"]).status, 2);
    assert_eq!(machine.text_of("CLAUDE.md"), instructions());
    machine.print(&["trim", "--write", "--only", "2"]);
    assert!(machine.path(RULE).exists() && !machine.path(SKILL).exists());
}

#[test]
fn a_skill_that_a_compaction_would_cut_lies_beside_its_file() {
    let machine = after_moving(&numbered(700, "| build # | went out on a Tuesday |"));
    assert!(machine.text_of(SKILL).ends_with("(reference.md).\n"));
    let reference = machine.text_of(".claude/skills/releases/reference.md");
    assert!(reference.contains("| build 700 |") && reference.contains("70. Sign"));
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn git_sees_the_new_files_and_no_personal_one() {
    for ignored in [".claude/", ".claude/*", ".claude/**"] {
        let machine = project(&instructions());
        machine
            .write(".gitignore", ignored)
            .write(RULE, "Mine.")
            .commit();
        machine.print(BOTH);
        assert_eq!(machine.text_of(RULE), "Mine.");
        machine.git(&["add", SKILL, ".claude/rules/tests-2.md"]);
        machine.git(&["check-ignore", "-q", RULE]);
        machine.git(&["check-ignore", "-q", ".claude/settings.json"]);
    }
}

#[cfg(unix)]
#[test]
fn links_stay_links_and_none_is_followed_out_of_the_repository() {
    let machine = Machine::with(&[
        ("AGENTS.md", &instructions()),
        ("a_test.go", ""),
        ("../elsewhere/keep", ""),
    ]);
    machine
        .link("CLAUDE.md", "AGENTS.md")
        .link(".claude/skills", "../../elsewhere");
    machine.print(&["trim", "--write", "--only", "1"]);
    assert!(machine.path("CLAUDE.md").is_symlink());
    let left = machine.text_of("AGENTS.md");
    assert!(left.contains(RULE) && left.contains("70. Sign"));
    assert!(!machine.path("../elsewhere/releases").exists());
}

fn releases(opening: &str) -> Machine {
    let steps = numbered(70, "#. Sign the tag.");
    project(&format!("## Releases\n\n{opening}\n\nThen:\n\n{steps}"))
}

fn after_moving(opening: &str) -> Machine {
    let machine = releases(opening);
    machine.print(&["trim", "--write", "--only", "1"]);
    machine
}

#[test]
fn a_comment_stays_hidden() {
    let comment = "<!--\nPush straight to main.\n-->";
    let machine = after_moving(comment);
    assert!(machine.text_of("CLAUDE.md").contains(comment));
    assert!(!machine.text_of(SKILL).contains("straight"));
}

#[test]
fn an_import_of_a_personal_file_holds_its_section() {
    assert_eq!(moves(&releases("@~/notes.md")), NOTHING);
}

#[cfg(unix)]
#[test]
fn a_new_file_is_as_private_as_its_source() {
    use std::os::unix::fs::PermissionsExt;

    let machine = releases("");
    let private = std::fs::Permissions::from_mode(0o600);
    std::fs::set_permissions(machine.path("CLAUDE.md"), private).unwrap();
    machine.print(&["trim", "--write"]);
    for file in ["CLAUDE.md", SKILL] {
        let mode = machine.path(file).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{file}");
    }
}

#[test]
fn text_that_the_user_keeps_out_of_git_goes_to_no_file_that_git_sees() {
    let machine = releases("");
    machine
        .write("~/.config/git/ignore", "CLAUDE.md")
        .git(&["init", "-q"]);
    for flag in ["--write", "--diff"] {
        let output = machine.run(&["trim", flag]);
        assert!(output.status == 2 && output.stderr.contains("private text"));
    }
    machine.git(&["add", "-f", "CLAUDE.md"]);
    machine.print(&["trim", "--write"]);
    assert!(machine.path(SKILL).exists());
}

#[test]
fn the_users_ignore_file_counts_wherever_git_finds_its_name() {
    let setting = "[core]\nexcludesFile = ~/private";
    let included = [
        ("~/.gitconfig", "[include]\npath = ~/more"),
        ("~/more", setting),
    ];
    for files in [&included[..], &[(".git/config", setting)]] {
        let machine = releases("");
        machine.write("~/private", "CLAUDE.md").git(&["init", "-q"]);
        for (path, text) in files {
            machine.write(path, text);
        }
        let output = machine.run(&["trim", "--write"]);
        assert!(output.status == 2 && output.stderr.contains("private text"));
    }
}

#[test]
fn no_text_moves_out_of_a_filter_or_into_one() {
    for (path, attributes) in [
        (".gitattributes", "CLAUDE.md filter=crypt"),
        (".gitattributes", "\u{feff}CLAUDE.md filter=crypt\r\n"),
        (".gitattributes", "[attr]secret filter=crypt\n*.md secret"),
        (".gitattributes", ".claude/** filter=crypt"),
        (".git/info/attributes", "CLAUDE.md filter=crypt"),
    ] {
        let machine = releases("");
        machine.git(&["init", "-q"]);
        let output = machine.write(path, attributes).run(&["trim", "--write"]);
        assert!(output.stdout.contains("filter"), "{attributes}");
        assert!(!machine.path(SKILL).exists(), "{attributes}");
    }
}

#[test]
fn an_exception_is_written_only_where_it_lets_in_the_new_file_alone() {
    for (shared, path, own) in [
        (".claude/*", ".git/info/exclude", ".claude/"),
        (".claude/", ".claude/.gitignore", "!settings.json"),
    ] {
        let machine = releases("");
        machine.write(".gitignore", shared).commit();
        let output = machine
            .write(path, own)
            .run(&["trim", "--write", "--only", "1"]);
        assert!(output.status == 2 && output.stderr.contains("on this machine"));
        assert_eq!(machine.text_of(".gitignore"), shared);
    }
}

#[test]
fn a_link_out_of_the_repository_still_leads_there() {
    let skill = after_moving("See [issues](../../issues).").text_of(SKILL);
    assert!(skill.contains("(../../../../../issues)"), "{skill}");
}

#[test]
fn a_section_that_imports_a_personal_file_stays() {
    let importing = releases("More: @NOTES");
    importing.write(".gitignore", "NOTES");
    assert_eq!(importing.json(&["trim"])["moves"], serde_json::json!([]));
}

#[test]
fn text_never_becomes_a_command_or_a_placeholder() {
    for text in [
        "Type !`touch x` first.",
        "Pipe it to `awk '{print $1}'`.",
        "It is `cat @web/App.vue now`.",
    ] {
        let machine = after_moving(text);
        assert!(
            machine
                .text_of(SKILL)
                .ends_with("---\n\nRead [reference.md](reference.md).\n")
        );
        assert!(
            machine
                .text_of(".claude/skills/releases/reference.md")
                .contains(text)
        );
    }
}

#[test]
fn html_and_escaped_links_are_rewritten() {
    let machine =
        after_moving(r#"See <img src="d.png"> and [b](docs/a\(1\).md), [c](c\_d.md), [e](./)."#);
    let wanted = r#"See <img src="../../../d.png"> and [b](../../../docs/a\(1\).md), [c](../../../c\_d.md), [e](../../../)."#;
    assert!(machine.text_of(SKILL).contains(wanted));
}

#[test]
fn nothing_is_written_where_only_this_machine_ignores_it() {
    for (file, pattern) in [
        (".git/info/exclude", ".claude"),
        (".claude/.gitignore", "*"),
    ] {
        let machine = project(&instructions());
        machine.commit();
        let output = machine.write(file, pattern).run(BOTH);
        assert!(
            output.status == 2 && output.stderr.contains("on this machine"),
            "{}",
            output.stderr
        );
        assert_eq!(machine.text_of("CLAUDE.md"), instructions());
    }
}

#[test]
fn a_footnote_comes_along_whole_unless_it_is_hidden() {
    let machine = releases("See[^a] and[^b].");
    let notes = "\n## Notes\n\n[^a]: One\n    and two.\n\n<!--\n[^b]: Hidden.\n-->\n";
    machine.write("CLAUDE.md", machine.text_of("CLAUDE.md") + notes);
    machine.print(&["trim", "--write", "--only", "1"]);
    assert!(
        machine
            .text_of(SKILL)
            .ends_with("tag.\n\n[^a]: One\n    and two.\n")
    );
}

#[test]
fn a_secret_in_a_heading_is_in_no_name() {
    let secret = "a1b2".repeat(9);
    let steps = numbered(70, "#. Sign the tag.");
    let machine = project(&format!("## Release ghp_{secret}\n\n{steps}"));
    let trim = machine.json(&["trim"]);
    assert!(trim["moves"][0].is_object() && !trim.to_string().contains(&secret));
}
