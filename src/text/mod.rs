//! Text as such: lengths, lines, Markdown, paths, and wording that is safe to show. Nothing here knows of sessions.

pub mod format;
pub mod json;
pub mod lines;
pub mod markdown;
pub mod paths;
pub mod phrase;
mod quote;
pub mod secrets;
pub mod utf16;

pub use json::{flattened, list};
pub use phrase::pattern;
pub use quote::{for_pasting, one_line};
