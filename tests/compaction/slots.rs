//! Which files are candidates, and which win a slot.

use serde_json::json;

use crate::records::*;

const SEVEN: [&str; 7] = ["a.rs", "b.rs", "c.rs", "d.rs", "e.rs", "f.rs", "g.rs"];

#[test]
fn the_five_newest_win_whatever_the_order_of_reading() {
    let machine = newest_first(&SEVEN);
    let mut session = begun(&machine, REREADS);
    session.read_all(&SEVEN).read("g.rs").reply("Read.");
    assert_eq!(next(&machine, &session).marks(), ["a", "b", "c", "d", "e"]);
}

#[test]
fn a_write_raises_a_file_and_a_change_from_outside_does_not_outrank_it() {
    let machine = newest_first(&SEVEN);
    let mut session = begun(&machine, NAMES);
    session.read_all(&SEVEN);
    for path in &SEVEN[2..] {
        session.write(path, "new");
        machine.touch(path, session.clock);
    }
    machine.touch("a.rs", 600);
    assert_eq!(
        next(&machine, session.reply("Written.")).references(),
        SEVEN[2..]
    );
}

#[test]
fn a_mention_and_a_plain_print_count_and_a_pipeline_does_not() {
    for version in [UNRENDERED, REREADS] {
        let machine = newest_first(&["piped.rs", "mentioned.rs", "printed.rs", "~/home.rs"]);
        let mut session = begun(&machine, version);
        session
            .say("Look.")
            .attach_file("mentioned.rs", "")
            .bash("head -1 printed.rs", "")
            .bash("cat ~/home.rs", "");
        session.bash("cat piped.rs | sort", "").reply("Seen.");
        assert_eq!(
            next(&machine, &session).marks(),
            ["home", "mentioned", "printed"],
            "{version}"
        );
    }
}

#[test]
fn a_search_counts_only_with_a_hit() {
    let machine = newest_first(&["miss.rs", "hit.rs"]);
    let mut session = begun(&machine, NAMES);
    session.call(
        "Bash",
        json!({"command": "grep x miss.rs"}),
        "",
        json!({"returnCodeInterpretation": "None found"}),
    );
    assert_eq!(
        next(&machine, session.bash("grep h hit.rs", "h").reply("One.")).references(),
        ["hit.rs"]
    );
}

#[test]
fn a_failed_call_and_an_image_are_no_candidates() {
    let machine = newest_first(&["failed.rs", "logo.png", "a.rs"]);
    let mut session = begun(&machine, NAMES);
    session.write("failed.rs", "new").last()["message"]["content"][0]["is_error"] = json!(true);
    session.read("logo.png").last()["message"]["content"][0]["content"] =
        json!([{"type": "image"}]);
    assert_eq!(
        next(&machine, session.read("a.rs").reply("Seen.")).references(),
        ["a.rs"]
    );
}

#[test]
fn only_the_usual_start_files_take_no_slot() {
    let slotless = [
        "CLAUDE.md",
        "CLAUDE.local.md",
        "~/.claude/CLAUDE.md",
        "~/managed/CLAUDE.md",
    ];
    let others = [
        ".claude/CLAUDE.md",
        "~/CLAUDE.md",
        ".claude/rules/style.md",
        "AGENTS.md",
    ];
    for (paths, slots) in [(slotless, 0), (others, 4)] {
        let machine = newest_first(&paths);
        let mut session = begun(&machine, NAMES);
        for path in paths {
            session.read(machine.path(path).to_str().unwrap());
        }
        assert_eq!(
            next(&machine, session.reply("Read.")).references().len(),
            slots,
            "{paths:?}"
        );
    }
}

#[test]
fn a_nested_file_competes_by_its_own_age() {
    let machine = newest_first(&[
        "src/CLAUDE.md",
        "a.rs",
        "b.rs",
        "c.rs",
        "d.rs",
        "src/old.rs",
    ]);
    let mut session = begun(&machine, REREADS);
    session
        .read("src/old.rs")
        .load("src/CLAUDE.md", "")
        .read_all(&SEVEN[..4])
        .reply("Read.");
    assert_eq!(
        next(&machine, &session).marks(),
        ["a", "b", "c", "d", "srcCLAUDE"]
    );
}

#[test]
fn a_denied_file_leaves_its_slot_empty() {
    let machine = newest_first(&SEVEN);
    machine.write(
        ".claude/settings.json",
        r#"{"permissions": {"deny": ["Read(./b.rs)"]}}"#,
    );
    let mut session = begun(&machine, REREADS);
    assert_eq!(
        next(&machine, session.read_all(&SEVEN).reply("Read.")).marks(),
        ["a", "c", "d", "e"]
    );
}

#[test]
fn what_was_restored_carries_on_and_what_lost_is_forgotten() {
    let machine = newest_first(&["lost.rs", "named.rs", "restored.rs", "later.rs"]);
    let mut session = begun(&machine, REREADS);
    session
        .read("lost.rs")
        .reply("Read.")
        .compact("Summary.")
        .attach_file("restored.rs", "")
        .name_file("named.rs");
    session.say("More.").read("later.rs").reply("Read.");
    assert_eq!(
        next(&machine, &session).marks(),
        ["later", "named", "restored"]
    );
}
