//! Where auto memory is found, and where it is cut.

use ctxplan::internals;
use ctxplan::internals::dir_name;

use crate::support::Machine;
use crate::{OLD, SETTINGS, USER_SETTINGS};

fn remembering(text: &str) -> Machine {
    let machine = Machine::with(&[("topic.md", "%topic")]);
    machine.write(
        &format!(
            "~/.claude/projects/{}/memory/MEMORY.md",
            dir_name(&machine.cwd)
        ),
        text,
    );
    machine
}

#[test]
fn it_belongs_to_the_repository_and_imports_nothing() {
    assert_eq!(
        remembering("%index @~/app/topic.md").cd("sub").sent(&[]),
        "index"
    );
    assert_eq!(
        remembering("%index").in_worktree("~/tree").sent(&[]),
        "index"
    );
}

#[test]
fn two_hundred_lines_are_kept_after_stripping_and_newer_clients_quote_the_next() {
    let machine = remembering(&format!(
        "<!-- note -->\n\n{}%last\n%quoted\n%lost",
        "line\n".repeat(199)
    ));
    assert_eq!(machine.sent(&[]), "last quoted");
    assert_eq!(machine.sent(&OLD), "last");
}

#[test]
fn a_first_line_that_is_too_long_is_cut_within() {
    assert_eq!(
        remembering(&format!("%head {} %tail\n%next", "é".repeat(25_000))).sent(&[]),
        "head"
    );
}

#[test]
fn a_setting_turns_it_off_unless_the_variable_is_zero() {
    let machine = remembering("%index");
    machine
        .write(USER_SETTINGS, r#"{"autoMemoryEnabled": true}"#)
        .write(SETTINGS, r#"{"autoMemoryEnabled": false}"#);
    assert_eq!(machine.sent(&[]), "");
    assert_eq!(
        machine
            .set("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0")
            .sent(&[]),
        "index"
    );
}

#[test]
fn another_folder_can_be_set_but_not_a_relative_one() {
    let machine = remembering("%usual");
    machine.write("notes/MEMORY.md", "%moved");
    assert_eq!(
        machine
            .write(SETTINGS, r#"{"autoMemoryDirectory": "~/app/notes"}"#)
            .sent(&[]),
        "moved"
    );
    assert_eq!(
        machine
            .write(SETTINGS, r#"{"autoMemoryDirectory": "notes"}"#)
            .sent(&[]),
        "usual"
    );
}

#[test]
fn a_long_project_name_ends_in_the_hash_that_the_client_gives_it() {
    let machine = internals::Machine {
        home: Some("/home/dev".into()),
        ..Default::default()
    };
    let project = format!("/home/dev/{0}/{0}/{0}", "d".repeat(90));
    let folder = machine.project_dir(project.as_ref()).unwrap();
    assert_eq!(
        &folder.file_name().unwrap().to_str().unwrap()[199..],
        "d-t4k091"
    );
}
