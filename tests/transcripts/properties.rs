use std::rc::Rc;

use ctxplan::compact::Ask;
use ctxplan::scene::{Scene, Setup, Sources};
use ctxplan::session::Transcript;
use ctxplan::workspace::{Disk, Reader};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::support::{Machine, Session, lines};

fn seeded() -> Config {
    Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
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
            3 => session.respond(json!([{"type": "thinking", "thinking": lines(size % 3)}]), size as i64 * 30),
            4 => session.skill("tidy", &lines(size)),
            5 => session.compact(&lines(size)),
            _ => session.reply(&lines(size)),
        };
    }
    session
}

fn scene(machine: &Machine, transcript: Transcript) -> Result<Scene, ctxplan::scene::Error> {
    let (setup, end) = (Setup { cwd: machine.cwd.clone(), ..Setup::default() }, transcript.end());
    Scene::of(&setup, Rc::new(Reader::new(Disk)), Rc::new(transcript), end, Sources::Transcript)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_items_add_up_to_the_last_request_and_its_reply(steps in prop::collection::vec((0..7_u8, 0..20_usize, -300..900_i64), 0..25)) {
        let machine = Machine::with(&[]);
        let mut session = play(&machine, &steps);
        let scene = scene(&machine, Transcript::open(&session.reply(&lines(3)).save())?)?;
        prop_assert_eq!(scene.window.tokens(), session.tokens);
        prop_assert!(scene.window.items.iter().all(|item| item.tokens >= 0 || item.kind == ctxplan::rules::Kind::Unattributed));
    }

    #[test]
    fn any_prefix_can_be_read_and_then_extended(steps in prop::collection::vec((0..7_u8, 0..9_usize, 0..1_i64), 1..15), cut in 0.0..1.0) {
        let machine = Machine::with(&[]);
        let text = play(&machine, &steps).text();
        let first_line = text.find('\n').unwrap_or_default();
        machine.write("t.jsonl", &text.as_bytes()[..first_line + ((text.len() - first_line) as f64 * cut) as usize]);
        let open = || Transcript::open(&machine.path("t.jsonl"));
        let forecast = scene(&machine, open()?)?.forecast(&Ask::default());
        prop_assert!((forecast.range.0..=forecast.range.1).contains(&forecast.next.tokens()));

        let mut growing = open()?;
        machine.write("t.jsonl", &text);
        growing.refresh()?;
        prop_assert_eq!(growing.warnings(), Vec::<String>::new());
        prop_assert_eq!(scene(&machine, growing)?.window.tokens(), scene(&machine, open()?)?.window.tokens());
    }
}
