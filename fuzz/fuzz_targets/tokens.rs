//! Any text has an estimate, which is zero only for no text or a byte-order mark, and stays in
//! proportion to its bytes.
#![no_main]

use ctxplan::internals::tokens::{self, Family, Tokens};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|text: &str| {
    let min = Tokens::from(!text.trim_start_matches('\u{feff}').is_empty());
    for family in Family::ALL {
        let count = tokens::count(text, family);
        assert!((min..=4 * text.len() as Tokens).contains(&count), "{count}");
    }
});
