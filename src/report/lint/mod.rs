//! The report of `ctxplan lint`: for a person, for GitHub, as SARIF and as a patch. And the lints'
//! own manual.

pub(crate) mod diff;
pub(crate) mod github;
mod groups;
pub(crate) mod manual;
pub(crate) mod sarif;
pub(crate) mod summary;
pub(crate) mod text;

use crate::text::format;

/// Other people's text, which can neither drive a terminal nor give a CI runner a command through
/// its log.
///
/// A runner obeys `##[` anywhere, and `::` at the start of a line, to which wrapping could bring
/// it.
fn escape_for_ci(text: &str) -> String {
    format::sanitize(text)
        .replace("##[", "#\u{fffd}[")
        .replace(" ::", " \u{fffd}:")
}
