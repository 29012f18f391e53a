//! What only the terminal interface does: rewinds, partial summaries, `!` commands and worktrees.

use serde_json::json;

use crate::support::{Machine, Session, lines};
use crate::{NEWEST, OPUS};

fn three_prompts(machine: &Machine) -> Session {
    let mut session = machine.session(NEWEST, OPUS);
    for prompt in ["%one", "%two", "%three"] {
        session.say(prompt).reply("Done.");
    }
    session
}

#[test]
fn a_partial_summary_keeps_the_prompts_on_its_other_side() {
    for (direction, held) in [
        ("from", vec!["four", "one", "summary"]),
        ("up_to", vec!["four", "summary", "three", "two"]),
    ] {
        let machine = Machine::with(&[]);
        let mut session = three_prompts(&machine);
        session
            .summarize(direction, "%two", "%summary")
            .say("%four")
            .reply("Done.")
            .save();
        assert_eq!(machine.window(&[]).marks(), held, "{direction}");
    }
}

#[test]
fn a_kept_prompt_can_be_summarized_in_its_turn_and_a_summarized_one_cannot() {
    let machine = Machine::with(&[]);
    let mut session = three_prompts(&machine);
    session
        .summarize("up_to", "%two", "%summary")
        .say("%four")
        .reply("Done.")
        .save();
    let (_, next) = machine.forecast(&["--from", "3"]);
    assert_eq!(next.marks(), ["summary", "two"]);
    assert_eq!(machine.run(&["compact", "--from", "1"]).status, 2);
}

#[test]
fn a_rewind_into_the_kept_part_leaves_the_summary_and_what_came_before() {
    let machine = Machine::with(&[]);
    let mut session = three_prompts(&machine);
    session
        .summarize("up_to", "%two", "%summary")
        .rewind("%three");
    session.say("%again").reply("Done.").save();
    assert_eq!(machine.window(&[]).marks(), ["again", "summary", "two"]);
}

#[test]
fn a_skill_of_a_dead_branch_returns_and_its_files_do_not() {
    let machine = Machine::with(&[("dead.ts", "%file\n")]);
    let mut session = three_prompts(&machine);
    session
        .say("%four")
        .read("dead.ts")
        .skill("deploy", "%skill")
        .reply("Done.");
    session.rewind("%four").say("%five").reply("Done.").save();
    let (window, next) = machine.forecast(&[]);
    assert_eq!(window.marks(), ["five", "one", "three", "two"]);
    assert_eq!((next.marks(), next.references()), (vec!["skill"], vec![]));
}

#[test]
fn a_file_that_the_user_prints_competes_for_a_slot() {
    let machine = Machine::with(&[("notes.txt", "Notes\n")]);
    let mut session = three_prompts(&machine);
    session.say("<bash-input>cat notes.txt</bash-input>");
    session
        .say("<bash-stdout>Notes</bash-stdout><bash-stderr></bash-stderr>")
        .reply("I see.");
    session.say("Go on.").reply("Done.").save();
    assert_eq!(machine.forecast(&[]).1.references(), ["notes.txt"]);
}

#[test]
fn the_grid_of_slash_context_is_not_sent_by_the_newest_client() {
    let grid = "<local-command-stdout> \u{1b}[1mContext Usage %grid</local-command-stdout>";
    for (version, sent) in [("2.1.296", vec!["grid"]), (NEWEST, vec![])] {
        let machine = Machine::with(&[]);
        let mut session = machine.session(version, OPUS);
        session.say("Hello.").reply("Hello.");
        session
            .add(json!({"type": "system", "subtype": "local_command", "content": grid}))
            .save();
        assert_eq!(machine.window(&[]).marks(), sent, "{version}");
    }
}

#[test]
fn a_plan_is_sent_once() {
    let machine = Machine::with(&[]);
    let input = json!({"plan": "%plan", "planFilePath": machine.path("~/.claude/plans/p.md")});
    let mut session = machine.session(NEWEST, OPUS);
    session
        .say("Plan it.")
        .call("ExitPlanMode", input, "Approved: %plan", json!({}))
        .reply("Done.")
        .save();
    assert_eq!(machine.window(&[]).marks(), ["plan"]);
}

#[test]
fn an_idle_compaction_says_nothing_of_the_threshold() {
    for (tag, threshold) in [("compacted_while_away", 367_000), ("other", 220_000)] {
        let machine = Machine::with(&[]);
        let mut session = three_prompts(&machine);
        session.tokens = 220_000;
        session.compact(&lines(20));
        let boundary = session.records.len() - 2;
        session.records[boundary]["compactMetadata"]["trigger"] = json!("auto");
        session.add(json!({"type": "system", "subtype": "informational", "tag": tag}));
        session.say("I am back.").reply("Hello.").save();
        assert_eq!(machine.window(&[]).0["auto_compact_at"], threshold, "{tag}");
    }
}

#[test]
fn a_session_in_a_worktree_is_found_from_the_checkout_and_reloads_its_own_instructions() {
    let tree = ".claude/worktrees/fix";
    let machine = Machine::with(&[
        ("CLAUDE.md", "%checkout"),
        (&format!("{tree}/CLAUDE.md"), "%worktree"),
    ]);
    let (link, admin) = (
        machine.path(&format!("{tree}/.git")),
        machine.path(".git/worktrees/fix"),
    );
    machine.write(
        &format!("{tree}/.git"),
        format!("gitdir: {}\n", admin.display()),
    );
    machine.write(".git/worktrees/fix/gitdir", format!("{}\n", link.display()));
    let checkout = machine.cwd.clone();

    let machine = machine.cd(tree);
    let mut session = machine.session(NEWEST, OPUS);
    session
        .say("%prompt")
        .reply("Done.")
        .say("Enter a worktree.")
        .reply("Done.");
    for record in &mut session.records {
        record["cwd"] = json!(checkout);
    }
    session
        .raw(json!({"type": "relocated", "relocatedCwd": machine.cwd}))
        .save();

    let machine = machine.cd("~/app");
    let (window, next) = machine.forecast(&[]);
    assert!(window.marks().contains(&"prompt"));
    assert_eq!(next.marks(), ["worktree"]);
    assert!(
        machine
            .print(&["context"])
            .contains("It works in the worktree fix.")
    );
}

#[test]
fn a_partial_summary_sends_a_changed_claude_md_beside_the_kept_one() {
    let machine = Machine::with(&[("CLAUDE.md", "%old\n")]);
    let mut session = machine.session(NEWEST, OPUS);
    let files = json!([{"path": machine.path("CLAUDE.md"), "type": "Project", "content": "%old"}]);
    session
        .say("One.")
        .attach(json!({"type": "instructions", "files": files}), "%old");
    session.reply("Done.").say("Two.").reply("Done.").save();
    assert_eq!(machine.forecast(&["--from", "2"]).1.marks(), ["old"]);
    machine.write("CLAUDE.md", "%new\n");
    assert_eq!(machine.forecast(&["--from", "2"]).1.marks(), ["new", "old"]);
    session.summarize("from", "Two.", "Summary.").save();
    assert_eq!(machine.window(&[]).marks(), ["new", "old"]);
}

#[test]
fn a_skill_that_is_kept_as_restored_returns_once_and_is_remembered() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(NEWEST, OPUS);
    session
        .say("One.")
        .reply("Done.")
        .say("Two.")
        .reply("Done.")
        .compact("Summary.");
    let skills = json!([{"name": "deploy", "content": "%skill"}]);
    session.attach(
        json!({"type": "invoked_skills", "skills": skills}),
        "%skill",
    );
    session
        .say("Three.")
        .reply("Done.")
        .say("Four.")
        .reply("Done.")
        .save();
    assert_eq!(machine.forecast(&["--from", "4"]).1.marks(), ["skill"]);
    session
        .summarize("from", "Four.", "Summary.")
        .say("Five.")
        .reply("Done.")
        .save();
    assert_eq!(machine.forecast(&[]).1.marks(), ["skill"]);
}

#[test]
fn a_rewind_does_not_bring_back_the_files_that_a_summary_forgot() {
    let machine = Machine::with(&[("early.ts", "a\n"), ("late.ts", "b\n")]);
    let mut session = machine.session(NEWEST, OPUS);
    session
        .say("One.")
        .read("early.ts")
        .reply("Done.")
        .say("Two.")
        .reply("Done.");
    session
        .say("Three.")
        .read("late.ts")
        .reply("Done.")
        .summarize("from", "Three.", "Summary.");
    session.attach(
        json!({"type": "compact_file_reference", "filename": machine.path("late.ts")}),
        "A path.",
    );
    session
        .say("Four.")
        .reply("Done.")
        .rewind("Two.")
        .say("Five.")
        .reply("Done.")
        .save();
    assert_eq!(machine.forecast(&[]).1.references(), ["late.ts"]);
}

#[test]
fn a_branch_knows_the_reads_of_the_kept_part_again() {
    let machine = Machine::with(&[("early.ts", "a\n")]);
    let mut session = machine.session(NEWEST, OPUS);
    session
        .say("One.")
        .read("early.ts")
        .reply("Done.")
        .say("Two.")
        .reply("Done.");
    let copied = session.summarize("from", "Two.", "Summary.").records.len();
    session.say("Three.").reply("Done.").save();
    assert!(machine.forecast(&[]).1.references().is_empty());
    for record in &mut session.records[..copied] {
        record["forkedFrom"] = json!({"sessionId": "other"});
    }
    session.save();
    assert_eq!(machine.forecast(&[]).1.references(), ["early.ts"]);
}

#[test]
fn a_session_that_left_with_slash_cd_is_found_where_it_began() {
    let machine = Machine::with(&[]).cd("~/other");
    let session = three_prompts(&machine);
    session.save();
    let machine = machine.cd("~/app");
    let typed = json!({"display": "/cd ../other", "project": machine.cwd, "sessionId": session.id});
    machine.write("~/.claude/history.jsonl", format!("{typed}\n"));
    assert!(
        machine
            .print(&["context"])
            .contains("It has moved to other.")
    );
}
