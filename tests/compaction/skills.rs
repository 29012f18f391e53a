//! Which invoked skills return, and how much of each.

use serde_json::json;

use crate::records::*;
use crate::support::{Machine, Session};

/// A body of about this many characters that starts with its name as a mark.
fn body(name: &str, chars: usize) -> String {
    format!("%{name} {}", "word ".repeat(chars / 5))
}

impl Session {
    /// The two records with which a compaction restores some skills and notes those that it left
    /// out.
    pub fn restore_skills(&mut self, restored: &[&str], left_out: &[&str]) -> &mut Self {
        let skills = |names: &[&str]| -> Vec<_> {
            names
                .iter()
                .map(|name| json!({"name": name, "content": format!("%{name}")}))
                .collect()
        };
        self.attach(
            json!({"type": "invoked_skills", "skills": skills(restored)}),
            "Skills.",
        );
        self.attach(
            json!({"type": "invoked_skills", "skills": [], "reloadTexts": skills(left_out)}),
            "Some were lost.",
        )
    }

    /// An invocation that the client answers with a note in place of the body.
    pub fn repeat_skill(&mut self, name: &str) -> &mut Self {
        self.skill(name, "").last()["message"]["content"] = json!("It is loaded already.");
        self
    }
}

#[test]
fn a_skill_returns_once_with_its_latest_text() {
    let machine = Machine::with(&[(".claude/skills/ship/SKILL.md", "Ships.\n%disk")]);
    let mut session = begun(&machine, NAMES);
    session
        .skill("ship", "%first")
        .skill("ship", "%second")
        .repeat_skill("ship")
        .reply("Done.");
    assert_eq!(next(&machine, &session).marks(), ["second"]);
}

#[test]
fn a_skill_that_ran_under_two_names_returns_once() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    let text = session.skill("ship", "%ship").last()["message"].clone();
    session.skill("release", "").last()["message"] = text;
    assert_eq!(next(&machine, session.reply("Done.")).marks(), ["ship"]);
}

#[test]
fn a_slash_command_returns_and_a_forked_skill_does_not() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    session
        .call(
            "Skill",
            json!({"skill": "survey"}),
            "%forked",
            json!({"status": "forked"}),
        )
        .reply("Surveyed.");
    session.say("<command-message>ship</command-message>\n<command-name>/ship</command-name>");
    session.add(json!({"type": "user", "isMeta": true, "message": {"content": [{"type": "text", "text": "%ship"}]}}));
    assert_eq!(next(&machine, session.reply("Shipped.")).marks(), ["ship"]);
}

#[test]
fn a_skill_is_cut_from_20_002_characters() {
    for (chars, form, kept) in [(20_001, "full", 20_001), (20_002, "truncated", 19_900)] {
        let machine = Machine::with(&[]);
        let mut session = begun(&machine, NAMES);
        let text = format!("%long {}", "é ".repeat(chars))
            .chars()
            .take(chars)
            .collect::<String>();
        session.skill("long", "").last()["message"]["content"][0]["text"] = json!(text);
        let next = next(&machine, session.reply("Done."));
        let skill = next.item("%long");
        assert_eq!(
            (
                skill["form"].as_str().unwrap(),
                skill["text"].as_str().unwrap().chars().count()
            ),
            (form, kept)
        );
        assert_eq!(
            tokens_of(&next, "note on lost skills") > 0,
            form == "truncated"
        );
    }
}

#[test]
fn a_skill_that_does_not_fit_is_passed_over_for_an_older_one() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, REREADS);
    session
        .skill("small", "%small")
        .skill("over", &body("over", 19_000));
    for name in ["a", "b", "c", "d", "e"] {
        session.skill(name, &body(name, 18_000));
    }
    session.reply("Done.").save();
    let (window, next) = machine.forecast(&[]);
    assert_eq!(window.item("%over")["fate"], "dropped");
    assert_eq!(next.marks(), ["a", "b", "c", "d", "e", "small"]);
}

#[test]
fn a_skill_that_was_left_out_stays_out_until_it_is_invoked_again() {
    let machine = Machine::with(&[]);
    let mut session = begun(&machine, NAMES);
    session
        .compact("Summary.")
        .restore_skills(&["kept"], &["out", "back"])
        .say("More.")
        .reply("Done.")
        .save();
    assert_eq!(machine.window(&[]).marks(), ["kept"]);
    assert_eq!(next(&machine, &session).marks(), ["kept"]);
    assert_eq!(
        next(
            &machine,
            session
                .exit()
                .say("Again.")
                .repeat_skill("back")
                .reply("Done.")
        )
        .marks(),
        ["back", "kept"]
    );
}
