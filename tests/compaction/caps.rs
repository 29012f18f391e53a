//! No session, however it goes, gives a forecast that breaks a cap or doesn't add up.

use std::collections::BTreeSet;

use ctxplan::internals::Spec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::records::*;
use crate::support::{Machine, lines};

const FILES: usize = 9;

#[derive(Clone, Debug)]
enum Move {
    Read(usize),
    Write(usize),
    Invoke { skill: usize, lines: usize },
    Prompt,
    Compact,
    Exit,
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        12 => (0..FILES).prop_map(Move::Read),
        4 => (0..FILES).prop_map(Move::Write),
        12 => (0..12_usize, 150..420_usize).prop_map(|(skill, lines)| Move::Invoke { skill, lines }),
        4 => Just(Move::Prompt),
        1 => Just(Move::Compact),
        1 => Just(Move::Exit),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_forecast_keeps_to_the_caps(
        version in prop::sample::select(&["2.1.30", UNRENDERED, REREADS, RELISTS, NAMES][..]),
        moves in prop::collection::vec(any_move(), 10..40),
    ) {
let machine = Machine::with(&[]);
let file = |number: usize| format!("{number}.txt");
        for number in 0..FILES {
            machine.write(&file(number), lines(1 + 5 * number * number));
        }
        let mut session = begun(&machine, version);
        for step in moves {
            match step {
                Move::Read(number) => session.read(&file(number)),
                Move::Write(number) => session.write(&file(number), "new"),
                Move::Invoke { skill, lines: count } => session.skill(&format!("s{skill}"), &lines(count)),
                Move::Prompt => session.reply("Done.").say("More."),
                Move::Compact => session.reply("Done.").compact("Summary.").say("More."),
                Move::Exit => session.reply("Done.").exit().say("Back."),
            };
        }
        // A window asserts that its rows add up as it is read.
        let next = next(&machine, session.reply("Done."));
        let rules = Spec::new(version.parse().unwrap(), Some(MODEL));
let files = &rules.survival.files;
let skills = rules.survival.skills;
        let of_kind = |kind: &'static str| next.items().filter(move |item| item["kind"] == kind);
        let text = |item: &serde_json::Value| item["text"].as_str().unwrap_or_default().to_owned();

        let paths: BTreeSet<_> = of_kind("file").map(|item| item["path"].as_str()).collect();
        prop_assert!(paths.len() <= files.slots && paths.len() == of_kind("file").count());
        for shown in of_kind("file").map(text) {
            let bare: Vec<_> = shown.lines().filter_map(|line| Some(line.split_once(['\t', '→'])?.1)).collect();
            prop_assert!(rules.count(&bare.join("\n")) <= files.large_tokens);
        }
        let sizes: Vec<_> = of_kind("skill").map(|item| text(item).len() / skills.chars_per_token).collect();
        prop_assert!(sizes.iter().all(|size| *size <= skills.each_tokens));
        prop_assert!(sizes.iter().sum::<usize>() <= skills.total_tokens);
        let range = |end: usize| next.0["range"][end].as_i64().unwrap();
        prop_assert!((range(0)..=range(1)).contains(&next.tokens()));
    }
}
