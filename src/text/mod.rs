//! Text as such: lengths, lines, Markdown, paths, and wording that is safe to show. Nothing here
//! knows of sessions.

pub(crate) mod format;
pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod markdown;
pub(crate) mod passages;
pub(crate) mod paths;
pub(crate) mod phrase;
pub mod secrets;
pub(crate) mod utf16;

pub(crate) use self::format::{for_pasting, one_line};
pub(crate) use self::json::{flattened, list};
pub(crate) use self::phrase::pattern;
