use std::rc::Rc;

use ctxplan::internals::{
    CompactRequest, Disk, Options, Reader, Session as Opened, Source, Transcript, TranscriptAt,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::{Machine, Session, lines};

fn seeded() -> Config {
    Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A session of arbitrary steps, whose usage drifts from its text.
fn play(machine: &Machine, steps: &[(u8, usize, i64)]) -> Session {
    let mut session = machine.session("2.1.304", "claude-opus-5");
    session.say("Begin.");
    for &(step, size, drift) in steps {
        session.tokens += drift;
        match step {
            0 => session.say(&lines(size)),
            1 => session.bash("make", &lines(size)),
            2 => session.write(&format!("f{size}.ts"), &lines(size)),
            3 => session.respond(
                json!([{"type": "thinking", "thinking": lines(size % 3)}]),
                size as i64 * 30,
            ),
            4 => session.skill("tidy", &lines(size)),
            5 => session.compact(&lines(size)),
            _ => session.reply(&lines(size)),
        };
    }
    session
}

fn open(machine: &Machine, transcript: Transcript) -> Opened {
    let options = Options {
        cwd: machine.cwd.clone(),
        ..Options::default()
    };
    Opened::at(
        &options,
        Rc::new(Reader::new(Disk)),
        TranscriptAt::whole(transcript),
        Source::Transcript,
    )
}

/// The JSON pointer of every value below `at`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (format!("{at}/{key}"), field))
            .collect(),
        Value::Array(list) => list
            .iter()
            .enumerate()
            .map(|(index, entry)| (format!("{at}/{index}"), entry))
            .collect(),
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(at, child)| pointers(child, &at).into_iter().chain([at]))
        .collect()
}

fn odd_value() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        -1,
        0,
        1e300,
        u64::MAX,
        "",
        "é\u{0}",
        "9999-12-30T22:00:00Z",
        "0.0.0",
        [],
        [[7]],
        {}
    ]);
    prop::sample::select(odd.as_array().cloned().unwrap_or_default())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_items_add_up_to_the_last_request_and_its_reply(steps in prop::collection::vec((0..7_u8, 0..20_usize, -300..900_i64), 0..25)) {
        let machine = Machine::with(&[]);
        let mut session = play(&machine, &steps);
        let opened = open(&machine, Transcript::open(&session.reply(&lines(3)).save())?);
        prop_assert_eq!(opened.window().tokens(), session.tokens);
        prop_assert!(opened.window().items.iter().all(|item| item.tokens >= 0 || item.kind == ctxplan::internals::Kind::Unattributed));
    }

    #[test]
    fn odd_values_in_any_field_leave_a_sound_forecast(changes in prop::collection::vec((any::<prop::sample::Index>(), odd_value()), 1..20)) {
        let machine = Machine::with(&[]);
        let mut session = play(&machine, &[1, 2, 3, 4, 6, 5, 0, 1, 2, 3, 4, 6].map(|step| (step, 2, 0)));
        // The first record stays whole, so that the file is still a transcript.
        let mut records = Value::Array(session.records.split_off(1));
        for (place, odd) in changes {
            let pointer = place.get(&pointers(&records, "")).clone();
            records.pointer_mut(&pointer).into_iter().for_each(|field| *field = odd.clone());
        }
        session.records.extend(records.as_array().into_iter().flatten().cloned());
        let forecast = open(&machine, Transcript::open(&session.save())?).forecast(&CompactRequest { delivery: Some(Default::default()), ..CompactRequest::default() });
        prop_assert!(forecast.tokens_after() > 0 && (forecast.range.0..=forecast.range.1).contains(&forecast.tokens_after()));
    }

    #[test]
    fn any_prefix_can_be_read_and_then_extended(steps in prop::collection::vec((0..7_u8, 0..9_usize, 0..1_i64), 1..15), cut in 0.0..1.0) {
        let machine = Machine::with(&[]);
        let text = play(&machine, &steps).text();
        let first_line = text.find('\n').unwrap_or_default();
        machine.write("t.jsonl", &text.as_bytes()[..first_line + ((text.len() - first_line) as f64 * cut) as usize]);
        let read = || Transcript::open(&machine.path("t.jsonl"));
        let forecast = open(&machine, read()?).forecast(&CompactRequest::default());
        prop_assert!((forecast.range.0..=forecast.range.1).contains(&forecast.tokens_after()));

        let mut growing = read()?;
        machine.write("t.jsonl", &text);
        growing.refresh()?;
        prop_assert_eq!(growing.warnings(), []);
        prop_assert_eq!(open(&machine, growing).window().tokens(), open(&machine, read()?).window().tokens());
    }
}
