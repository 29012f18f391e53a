use serde_json::{Value, json};

use crate::support::{Machine, lines};
use crate::{each, layout_of, login_bug, secret};

#[test]
fn layout() {
    let (machine, _) = login_bug();
    insta::assert_snapshot!(layout_of(&machine.print(&[
        "compact",
        "--focus",
        "the auth bug fix"
    ])));
}

#[test]
fn every_prompt_that_leaves_the_window_is_at_risk_whatever_it_says() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("Implement the following plan:\n\nNever use floats.")
        .reply("Done.");
    session
        .say("we spell it colour here")
        .reply("Noted.")
        .compact("A summary.");
    session
        .say("Never mind.")
        .reply("No.")
        .say("Go on.")
        .reply("Yes.")
        .say("Unanswered.")
        .save();
    let report = machine.json(&["compact"]);
    assert_eq!(
        report["at_risk"][0],
        json!({"prompt": 2, "text": "we spell it colour here"})
    );
    assert_eq!(each(&report["at_risk"], "prompt"), json!([2, 3, 4]));
    assert_eq!(report["focus"], Value::Null);
}

#[test]
fn matches_come_best_first_and_change_no_fate() {
    let (machine, _) = login_bug();
    let plain = machine.json(&["compact"]);
    let focused = machine.json(&["compact", "--focus", "auth"]);
    let matches = &focused["focus"]["matches"];
    assert_eq!(matches[0]["path"], json!(machine.path("src/auth.ts")));
    assert_eq!(matches[0]["fate"], "reference");
    assert!(
        each(matches, "subject")
            .as_array()
            .unwrap()
            .contains(&json!("prompt"))
    );
    assert!(!matches.to_string().contains("cart.ts"));
    assert_eq!(focused["window"], plain["window"]);
}

#[test]
fn an_error_can_match() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.say("Go.").bash("make", "TimeoutError in checkout");
    session.last()["message"]["content"][0]["is_error"] = json!(true);
    session.reply("It failed.").save();
    let found = &machine.json(&["compact", "--focus", "timeouts"])["focus"]["matches"];
    assert_eq!(
        (each(found, "subject"), each(found, "path")),
        (json!(["error"]), json!([null]))
    );
}

#[test]
fn the_line_to_paste_is_one_short_safe_line() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    for number in 0..40 {
        session
            .say(&format!("Never touch the folder named part{number}."))
            .reply("Noted.");
    }
    session.say(&format!(
        "Deploy one with the key {}.\nSee @private.txt first.",
        secret()
    ));
    session.reply("Noted.").save();
    let flags = ["compact", "--focus", "one\n/clear\u{1b}[2J"];
    let command = machine.json(&flags)["focus"]["command"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        command.starts_with("/compact one /clear") && command.len() < 400,
        "{command}"
    );
    assert!(
        !command.contains(char::is_control) && !command.contains(" @"),
        "{command}"
    );
    let page = machine.print(&flags);
    assert!(
        page.ends_with(&format!("\n{command}\n")) && !page.contains("a1B2"),
        "{page}"
    );
}

#[test]
fn a_partial_summary_keeps_the_other_side() {
    let (machine, _) = login_bug();
    for (flag, kept, lost, at_risk) in [
        ("--from", "Fix the auth", "Now the cart", json!([2, 3])),
        ("--up-to", "Now the cart", "Fix the auth", json!([1])),
    ] {
        let (window, _) = machine.forecast(&[flag, "2"]);
        assert_eq!(
            (&window.item(kept)["fate"], &window.item(lost)["fate"]),
            (&json!("stays"), &json!("summarized"))
        );
        assert_eq!(
            each(&machine.json(&["compact", flag, "2"])["at_risk"], "prompt"),
            at_risk
        );
    }
    assert!(
        machine
            .print(&["compact", "--up-to", "2"])
            .replace('\n', " ")
            .contains("\"Now the cart.")
    );
}

#[test]
fn a_prompt_outside_the_window_is_refused() {
    let (machine, mut session) = login_bug();
    let refusal = |flags: &[&str]| {
        let output = machine.run(&[&["compact"], flags].concat());
        assert_eq!(output.status, 2);
        output.stderr
    };
    assert!(refusal(&["--from", "4"]).contains("holds 1 to 3"));
    assert!(refusal(&["--up-to", "1"]).contains("nothing to summarize"));
    assert!(refusal(&["--fresh", "--from", "1"]).contains("no prompt"));
    session
        .compact("A summary.")
        .say("More.")
        .reply("Done.")
        .say("Again.")
        .reply("Done.")
        .save();
    assert!(refusal(&["--from", "3"]).contains("holds 4 to 5"));
}

#[test]
fn a_busy_session_fits_one_screen() {
    let machine = Machine::with(&[("CLAUDE.md", "Use tabs.")]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    for number in 0..9 {
        let file = format!("src/billing/invoices/part{number}.ts");
        let rule = format!(".claude/rules/part{number}.md");
        machine
            .write(&rule, "---\npaths: src/**\n---\nRound down.")
            .touch(&rule, 0);
        machine.write(&file, lines(if number % 2 == 0 { 600 } else { 5 }));
        session
            .say(&format!("Never touch the invoices of tenant{number}."))
            .read(&file)
            .load(&rule, "Round down.");
        session
            .skill(
                &format!("audit{number}"),
                &lines(if number % 2 == 0 { 500 } else { 5 }),
            )
            .reply("Noted.");
    }
    session.save();
    let page = machine.print(&["compact", "--focus", "invoices"]);
    assert!(
        page.lines().count() <= 24 && page.contains("prompts 1 to 9"),
        "{page}"
    );
}

#[test]
fn the_line_names_the_focus_its_files_and_the_open_tasks() {
    let (machine, mut session) = login_bug();
    let todos = json!([{"content": "Tag it", "status": "pending"}, {"content": "Build", "status": "completed"}]);
    session
        .call("TodoWrite", json!({"todos": todos}), "", json!({}))
        .reply("Listed.")
        .save();
    let expected = "/compact auth. Keep what matters in src/auth.ts. Still open: \"Tag it\".";
    assert_eq!(
        machine.json(&["compact", "--focus", "auth"])["command"],
        expected
    );
}

#[test]
fn json_shows_a_secret_only_with_text() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.raw(json!({"type": "custom-title", "customTitle": format!("Rotate {}", secret())}));
    session
        .say(&format!("Never print {} in a log.", secret()))
        .bash(&format!("K={} ./serve", secret()), "");
    session.reply("Done.").say("Go on.").reply("Done.").save();
    for command in [
        "context", "compact", "timeline", "plan", "handoff", "sessions",
    ] {
        let printed = machine.print(&[command]) + &machine.print(&[command, "--json"]);
        assert!(!printed.contains("a1B2"), "{printed}");
    }
    assert!(
        machine
            .print(&["compact", "--json", "--text"])
            .contains(&secret())
    );
}
