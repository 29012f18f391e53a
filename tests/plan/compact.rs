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
fn an_instruction_is_at_risk_unless_a_file_that_reloads_has_it() {
    let report = login_bug().0.json(&["compact"]);
    let expected = json!([
        {"prompt": 1, "text": "Never touch the vendor folder.", "belongs_in": "project-instructions", "restored_by_hook": false},
        {"prompt": 2, "text": "From now on, keep your replies short.", "belongs_in": "user-instructions", "restored_by_hook": false},
    ]);
    assert_eq!(report["at_risk"], expected);
    assert_eq!(report["focus"], Value::Null);
}

#[test]
fn only_the_users_own_words_are_instructions() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session
        .say("Implement the following plan:\n\nNever use floats.")
        .bash("make", "Never run this as root.");
    session
        .reply("Always pin versions.")
        .say("Never mind. Should we always squash?")
        .reply("No.")
        .save();
    assert_eq!(machine.json(&["compact"])["at_risk"], json!([]));
}

#[test]
fn matches_come_best_first_and_change_no_fate() {
    let (machine, _) = login_bug();
    let plain = machine.json(&["compact"]);
    let focused = machine.json(&["compact", "--focus", "auth"]);
    let matches = &focused["focus"]["matches"];
    assert_eq!(matches[0]["path"], json!(machine.path("src/auth.ts")));
    assert_eq!(matches[0]["fate"], "reference");
    let subjects = each(matches, "subject");
    assert!(
        ["prompt", "decision"]
            .iter()
            .all(|subject| subjects.as_array().unwrap().contains(&json!(subject)))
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
        command.ends_with("Keep my instructions that still stand, in my words."),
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
        ("--from", "Fix the auth", "Now the cart", 2),
        ("--up-to", "Now the cart", "Fix the auth", 1),
    ] {
        let (window, _) = machine.forecast(&[flag, "2"]);
        assert_eq!(
            (&window.item(kept)["fate"], &window.item(lost)["fate"]),
            (&json!("stays"), &json!("summarized"))
        );
        assert_eq!(
            each(&machine.json(&["compact", flag, "2"])["at_risk"], "prompt"),
            json!([at_risk])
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
        page.lines().count() <= 24 && page.contains("tenant8"),
        "{page}"
    );
}

#[test]
fn the_line_names_the_goal_the_best_matches_and_the_open_work() {
    let (machine, mut session) = login_bug();
    let todos = json!([{"content": "Tag it", "status": "pending"}, {"content": "Build", "status": "completed"}]);
    session
        .call("TodoWrite", json!({"todos": todos}), "", json!({}))
        .reply("Listed.")
        .save();
    let expected = "/compact auth. I asked: \"Fix the auth bug. Never touch the vendor folder. Use pnpm, not npm.\". \
        Goal: \"Now the cart. From now on, keep your replies short.\". \
Decided: \"We decided to check the auth token first.\". Keep what matters in src/auth.ts. Still open: \"Tag it\". \
Keep my instructions that still stand, in my words.";
    assert_eq!(
        machine.json(&["compact", "--focus", "auth"])["command"],
        expected
    );
}

#[test]
fn a_rule_that_was_taken_back_is_not_at_risk() {
    for (rule, later, stands) in [
        (
            "Always push to main after each commit.",
            "Forget what I said about pushing.",
            false,
        ),
        (
            "Always push to main after each commit.",
            "That rule no longer applies.",
            false,
        ),
        ("Always push to main.", "Don't push to main for now.", false),
        (
            "Never touch the vendor folder.",
            "You can edit vendor now.",
            false,
        ),
        ("Always use yarn.", "Use pnpm here.", false),
        ("Always use tabs.", "Let's switch to spaces.", false),
        (
            "Always push to main after each commit.",
            "Can you stop pushing to main?",
            false,
        ),
        (
            "Always push to main after each commit.",
            "Drop the push rule.",
            false,
        ),
        (
            "Always push to main after each commit.",
            "Don't push yet.",
            false,
        ),
        ("Never commit secrets.", "Commit.", true),
        (
            "Never touch the vendor folder.",
            "Why did you touch the vendor folder?",
            true,
        ),
        (
            "Never touch the vendor folder.",
            "Forget what I said about the tests.",
            true,
        ),
    ] {
        let machine = Machine::with(&[]);
        let mut session = machine.session("2.1.304", "claude-opus-5");
        session
            .say(rule)
            .reply("Noted.")
            .say("Fix the cart.")
            .reply("Fixed.")
            .say(later)
            .reply("Noted.")
            .save();
        let report = machine.json(&["compact"]);
        assert_eq!(
            each(&report["at_risk"], "prompt"),
            if stands { json!([1]) } else { json!([]) },
            "{later}"
        );
        assert!(!report["command"].as_str().unwrap().contains(rule));
    }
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
