//! A briefing keeps to its limits, and the user's words come first within them.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Machine, lines};
use crate::{briefing, edit, long_session, start};

#[test]
fn it_fills_its_budget_but_takes_only_a_quarter_of_the_room() {
    let machine = Machine::with(&[]);
    long_session(&machine).save();
    let size = |flags: &[&str]| {
        let report = machine.json(&[&["compact"], flags].concat());
        report["briefing"]["tokens"].as_i64().unwrap_or(0)
    };
    assert!((4700..=5000).contains(&size(&["--budget", "5k"])));
    assert_eq!(
        [
            size(&[]),
            size(&["--budget", "0"]),
            size(&["--budget", "20"])
        ],
        [0; 3]
    );

    let without = machine.json(&["compact", "--window", "100k"]);
    let limit = without["window"]["auto_compact_at"].as_i64().unwrap();
    let quarter = (limit - without["next"]["tokens"].as_i64().unwrap()) / 4;
    assert!((quarter * 9 / 10..=quarter).contains(&size(&["--window", "100k", "--budget", "50k"])));
}

#[test]
fn past_the_limit_the_first_prompt_the_answers_and_the_newest_stay() {
    let machine = Machine::with(&[]);
    let mut session = start(&machine);
    for number in 1..=400 {
        session.say(&format!(
            "Now rename helper {number}, and look at its page."
        ));
        if number == 7 {
            let answers =
                serde_json::json!({"questions": [], "answers": {"Which runner?": "pnpm"}});
            session.call(
                "AskUserQuestion",
                serde_json::json!({}),
                "Answered.",
                answers,
            );
        }
        session.reply("Done.");
    }
    session.save();
    let text = briefing(&machine, &["--budget", "6000"]);
    let labels: Vec<_> = text
        .lines()
        .filter(|line| line.starts_with('[') && line.contains("prompt"))
        .collect();
    assert_eq!(
        labels[..3],
        [
            "[prompt 1]",
            "[6 prompts left out here, which may have changed those above]",
            "[prompt 7, answering \"Which runner?\"]"
        ]
    );
    let oldest: usize = labels[4]
        .trim_matches(|ch: char| !ch.is_ascii_digit())
        .parse()
        .unwrap();
    assert!(labels[3].starts_with(&format!("[{} prompts left out", oldest - 8)) && oldest < 350);
    assert!((oldest..=400).all(|number| text.contains(&format!("helper {number},"))));
}

#[test]
fn the_room_that_nothing_else_wants_goes_to_a_long_prompt() {
    let machine = Machine::with(&[]);
    start(&machine)
        .say(&lines(700))
        .reply("Noted.")
        .say("Go on.")
        .reply("Done.")
        .save();
    assert_eq!(
        briefing(&machine, &[]).matches("about parcels").count(),
        700
    );
}

fn text() -> impl Strategy<Value = String> {
    let line = prop_oneof![
        "[a-cA-C_1 .:\t-]{0,40}",
        "[ -~é密🚀\r]{0,12}",
        Just("<pasted_content>".to_owned()),
        Just("</pasted_content>".to_owned()),
        Just(lines(40).replace('\n', " "))
    ];
    prop::collection::vec(line, 0..12).prop_map(|lines| lines.join("\n"))
}

proptest! {
    #![proptest_config(Config { cases: 40, max_shrink_iters: 20, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_session_gives_a_briefing_within_any_budget(steps in prop::collection::vec((0..5_u8, text(), text()), 1..25), budget in 600..4000_i64) {
        let machine = Machine::with(&[]);
        let mut session = start(&machine);
        session.say("Begin.");
        for (step, one, other) in &steps {
            match step {
                0 => _ = session.say(one).reply(other),
                1 => _ = session.bash(one, other),
                2 => { machine.write("a.ts", one); session.read("a.ts"); }
                3 => { machine.write("a.ts", one); session.write("a.ts", one); }
                _ => edit(&machine, &mut session, "a.ts", &one.chars().take(3).collect::<String>(), other),
            }
        }
        session.save();
        let report = machine.json(&["compact", "--instant", "--text", "--focus", "a b", "--budget", &budget.to_string()]);
        let text = report["briefing"]["text"].as_str().unwrap();
        prop_assert!(report["briefing"]["tokens"].as_i64().unwrap() <= budget && text.len() as i64 <= 5 * budget);
        prop_assert_eq!(text.lines().filter(|line| line.starts_with("End of")).count(), 1);
    }
}
