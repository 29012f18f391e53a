//! Any text parses as an instruction file, and each character that is sent maps back to its place in the file.
#![no_main]

use std::sync::LazyLock;

use ctxplan::rules::{Loading, Rules};
use ctxplan::workspace::Document;
use libfuzzer_sys::fuzz_target;

static RULES: LazyLock<Loading> = LazyLock::new(|| Rules::new(Rules::newest_client(), None).loading);

fuzz_target!(|text: &str| {
    let document = Document::parse(text.to_owned(), &RULES);
    for (offset, letter) in document.text.char_indices() {
        assert!(text[document.raw_offset(offset)..].starts_with(letter));
    }
    for import in &document.imports {
        assert!(text.get(import.span.clone()).is_some());
    }
});
