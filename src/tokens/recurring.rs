//! Counts a text once that stands in every window, such as a CLAUDE.md.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Family, Tokens};

/// With more text than this, a thread forgets all and starts again.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
struct Counted {
    by_text: FxHashMap<String, (Family, Tokens)>,
    bytes: usize,
}

thread_local! {
    static COUNTED: RefCell<Counted> = RefCell::default();
}

/// The same as [`super::count`].
pub(crate) fn count_recurring(text: &str, family: Family) -> Tokens {
    COUNTED.with_borrow_mut(|counted| match counted.by_text.get(text) {
        Some(&(known, tokens)) if known == family => tokens,
        _ => {
            if counted.bytes > MAX_BYTES {
                *counted = Counted::default();
            }
            let tokens = super::count(text, family);
            counted.by_text.insert(text.to_owned(), (family, tokens));
            counted.bytes += text.len();
            tokens
        }
    })
}
