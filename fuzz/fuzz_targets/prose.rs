//! What is quoted from any prose is verbatim, and its secrets can be masked.
#![no_main]

use ctxplan::internals::{secrets, sentences};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|text: &str| {
    for quote in sentences(text) {
        assert!(!quote.is_empty() && text.contains(quote));
    }
    // The fuzzer learns this token, and inside a longer word it is not taken for one.
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    assert!(
        text.contains(&token) || !secrets::mask(&format!("{text} {token} {text}")).contains(&token)
    );
});
