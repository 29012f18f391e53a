//! Any bytes are refused as a transcript, or give a window and a forecast that hold together.
#![no_main]

use std::fs;
use std::rc::Rc;

use ctxplan::compact::Ask;
use ctxplan::rules::Kind;
use ctxplan::scene::{Scene, Setup, Sources};
use ctxplan::session::Transcript;
use ctxplan::workspace::{Disk, Reader};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let path = scratch.path().join("session.jsonl");
    fs::write(&path, bytes).expect("a scratch file");
    let Ok(mut transcript) = Transcript::open(&path) else { return };
    let end = transcript.end();
    // Whatever folder the input names, its settings are looked for in the scratch one.
    if let Some(named) = transcript.about(end).cwd {
        transcript.relocate(named, scratch.path().to_owned());
    }
    let setup = Setup { cwd: scratch.path().to_owned(), ..Setup::default() };
    let scene = Scene::of(&setup, Rc::new(Reader::new(Disk)), Rc::new(transcript), end, Sources::Transcript)
        .expect("there is no configuration to be broken");
    assert!(scene.window.items.iter().all(|item| item.tokens >= 0 || item.kind == Kind::Unattributed));

    let forecast = scene.forecast(&Ask::default());
    assert!((forecast.range.0..=forecast.range.1).contains(&forecast.next.tokens()));
});
