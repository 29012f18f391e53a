//! Any bytes are refused as a transcript, or give a window and a forecast that hold together.
#![no_main]

use std::fs;
use std::rc::Rc;

use ctxplan::internals::Kind;
use ctxplan::internals::{CompactRequest, Delivery};
use ctxplan::internals::{Disk, Reader};
use ctxplan::internals::{Metadata, Transcript, TranscriptAt};
use ctxplan::internals::{Options, Session, Source};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let path = scratch.path().join("session.jsonl");
    fs::write(&path, bytes).expect("a scratch file");
    let Ok(mut transcript) = Transcript::open(&path) else {
        return;
    };
    let end = transcript.end();
    // Whatever folder the input names, its settings are looked for in the scratch one.
    if let Some(named) = Metadata::read(&transcript, end).cwd {
        transcript.relocate(named, scratch.path().to_owned());
    }
    let options = Options {
        cwd: scratch.path().to_owned(),
        ..Options::default()
    };
    let session = Session::at(
        &options,
        Rc::new(Reader::new(Disk)),
        TranscriptAt::whole(transcript),
        Source::Transcript,
    );
    assert!(
        session
            .window()
            .items
            .iter()
            .all(|item| item.tokens >= 0 || item.kind == Kind::Unattributed)
    );

    let forecast = session.forecast(&CompactRequest {
        is_instant: bytes.len().is_multiple_of(2),
        delivery: Some(Delivery::default()),
        ..CompactRequest::default()
    });
    assert!((forecast.range.0..=forecast.range.1).contains(&forecast.tokens_after()));
});
