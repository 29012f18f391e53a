//! Scores the search for plainly worded rules on the model-labelled prompts in
//! `testdata/standing/`. It is meant to be precise, and to miss the many instructions that have no
//! cue word.

use ctxplan::internals::{instructions, rank, secrets, sentences};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TUNING_STANDING: &str = include_str!("../testdata/standing/tuning/standing.txt");
const TUNING_LOOKALIKES: &str = include_str!("../testdata/standing/tuning/lookalikes.txt");
const HELD_OUT_STANDING: &str = include_str!("../testdata/standing/held-out/standing.txt");
const HELD_OUT_LOOKALIKES: &str = include_str!("../testdata/standing/held-out/lookalikes.txt");

/// One prompt a line, with its line breaks escaped.
fn prompts(set: &str) -> impl Iterator<Item = String> {
    set.lines()
        .map(|line| line.replace("\\r", "\r").replace("\\n", "\n"))
}

/// The share of `set` whose verdict is not `is_standing`. Prints each such prompt, and the count.
fn error_rate(set: &str, is_standing: bool) -> f64 {
    let wrong: Vec<_> = prompts(set)
        .filter(|prompt| instructions(prompt).is_empty() == is_standing)
        .collect();
    let total = prompts(set).count();
    println!(
        "{} of {total} {}: {wrong:#?}",
        wrong.len(),
        if is_standing { "missed" } else { "flagged" }
    );
    wrong.len() as f64 / total as f64
}

#[test]
fn tuning_set() {
    let missed = error_rate(TUNING_STANDING, true);
    let flagged = error_rate(TUNING_LOOKALIKES, false);
    assert!(missed <= 0.70 && flagged <= 0.03);
}

#[test]
fn held_out_set() {
    let missed = error_rate(HELD_OUT_STANDING, true);
    let flagged = error_rate(HELD_OUT_LOOKALIKES, false);
    assert!(missed <= 0.70 && flagged <= 0.05);
}

#[test]
fn letter_case_line_ends_and_a_bom_change_nothing() {
    for prompt in prompts(TUNING_STANDING) {
        let untidy = format!(
            "\u{feff}\r\n{}\r\n\r\n",
            prompt
                .to_uppercase()
                .replace('\n', "\r\n")
                .replace('\'', "’")
        );
        assert_eq!(
            instructions(&untidy).len(),
            instructions(&prompt).len(),
            "{prompt}"
        );
    }
}

#[test]
fn nothing_counts_inside_a_fence_a_quote_or_a_tag() {
    for prompt in prompts(TUNING_STANDING) {
        let quoted = format!("> {}", prompt.replace('\n', "\n> "));
        for pasted in [
            format!("````\n{prompt}\n````"),
            format!("<pasted>{prompt}</pasted>"),
            quoted,
        ] {
            assert!(instructions(&pasted).is_empty(), "{pasted}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_slices_of_itself(
        text in r#"(never |Never:\n|use |no |Rules:|token=|<a>|</a>|```|- |[ \n\r.,:?"'`“”«’<#é1AZ]|\PC){0,40}"#
    ) {
        for slice in sentences(&text).chain(instructions(&text)) {
            prop_assert!(!slice.is_empty() && text.as_bytes().as_ptr_range().contains(&slice.as_ptr()));
        }
        let hits = rank::rank(&text, &[rank::Searchable { title: &text, body: &text }]);
        prop_assert!(hits.iter().all(|hit| hit.score.is_finite() && hit.score > 0.0));
        let masked = secrets::mask(&text);
        prop_assert!(masked == text || masked.contains(secrets::MASK));
    }
}
