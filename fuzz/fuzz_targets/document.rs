//! Any text parses as an instruction file, and each character that is sent maps back to its place
//! in the file.
#![no_main]

use std::sync::LazyLock;

use ctxplan::internals::Document;
use ctxplan::internals::{Loading, Spec};
use libfuzzer_sys::fuzz_target;

static RULES: LazyLock<Loading> = LazyLock::new(|| Spec::new(Spec::newest_client(), None).loading);

fuzz_target!(|text: &str| {
    let document = Document::parse(text.to_owned(), &RULES);
    for (offset, ch) in document.text.char_indices() {
        assert!(text[document.raw_offset(offset)..].starts_with(ch));
    }
    for import in &document.imports {
        assert!(text.get(import.span.clone()).is_some());
    }
});
