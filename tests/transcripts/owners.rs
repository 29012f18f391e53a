//! The largest rows name something that a person can act on.

use serde_json::json;

use crate::support::{Machine, lines};
use crate::{NEWEST, OPUS};

/// The row of `context` that holds `name`.
#[track_caller]
fn row(machine: &Machine, name: &str) -> String {
    let page = machine.print(&["context"]);
    let row = page
        .lines()
        .find(|line| line.starts_with(&format!("  {name} ")));
    row.unwrap_or_else(|| panic!("no row of {name} in\n{page}"))
        .to_owned()
}

#[test]
fn the_runs_of_one_command_are_one_row() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NEWEST, OPUS);
    session
        .say("Test it.")
        .bash("cd web && npm test", &lines(200))
        .bash("CI=1 npm test -- cart", &lines(200));
    session
        .bash(&format!("python3 - <<'END'\n{}END", lines(300)), "")
        .reply("Done.")
        .save();
    assert!(row(&machine, "npm test").ends_with("called 2 times"));
    assert!(row(&machine, "calls of python3").contains(','));
}

#[test]
fn a_selection_is_not_part_of_the_prompt() {
    let machine = Machine::with(&[]);
    let selection = format!(
        "<ide_selection>Lines 1 to 300 from {}:\n%code {}</ide_selection>",
        machine.path("cart.ts").display(),
        lines(300)
    );
    machine
        .session(NEWEST, OPUS)
        .say(&format!("{selection}\n%prompt"))
        .reply("Done.")
        .save();
    let window = machine.window(&[]);
    assert_eq!(window.item("%code")["label"], "selection in cart.ts");
    assert!(window.item("%prompt")["tokens"].as_i64() < Some(20));
}

#[test]
fn a_plugin_owns_its_entries() {
    let machine = Machine::with(&[]);
    let listing: String = (1..=59)
        .map(|n| format!("- acme:job{n}: {}", lines(2).replace(".\n", ". ") + "\n"))
        .collect();
    let mut session = machine.session(NEWEST, OPUS);
    session
        .attach(
            json!({"type": "skill_listing", "content": listing}),
            &listing,
        )
        .say("Hello.")
        .reply("Hello.")
        .save();
    assert!(row(&machine, "plugin acme").ends_with("lists 59 skills"));
}

#[test]
fn a_long_turn_is_counted_in_requests_and_opens_in_the_timeline() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NEWEST, OPUS);
    session.say("Port it all.");
    for step in 0..30 {
        session.clock += 58;
        match step {
            12 => session.bash("cargo build", &lines(900)),
            _ => session.bash("ls", &lines(100)),
        };
    }
    session.save();

    let report = machine.json(&["context"]);
    let room = &report["room"];
    assert!(
        (80..110).contains(&room["requests"].as_i64().unwrap()),
        "{room}"
    );
    assert_eq!(room["minutes"], room["requests"]);
    assert!(
        machine
            .print(&["context"])
            .replace('\n', " ")
            .contains(" requests or ")
    );

    let timeline = machine.json(&["timeline", "--steps", "1"]);
    let steps = timeline["prompts"][0]["steps"].as_array().unwrap();
    let largest = steps
        .iter()
        .enumerate()
        .max_by_key(|(_, step)| step["growth"].as_i64());
    assert_eq!((steps.len(), largest.unwrap().0), (30, 12));
    assert!(
        machine
            .print(&["timeline", "--steps", "1"])
            .contains("cargo build")
    );
}
