//! The section that names the files which were read or changed, and what was fetched from elsewhere.

use rustc_hash::FxHashSet;

use super::block::own_line;
use super::draft::Draft;
use super::files::File;
use super::sources;
use crate::text::format;
use crate::tokens::Tokens;
use crate::transcript::history::Origin;

pub(super) const HEADING: &str = "\n## Files and sources, latest first\n";
/// The share of the budget for each list, which is room for a name or two at least.
const CHANGED_SHARE: f32 = 0.025;
const READ_SHARE: f32 = 0.02;
const FETCHED_SHARE: f32 = 0.01;
const MIN_TOKENS: Tokens = 40;

pub(super) fn write(draft: &mut Draft) -> String {
    let material = draft.material;
    let mut files: Vec<&File> = material.files.iter().collect();
    files.sort_by_key(|file| file.age);
    let names = |is_changed: bool| {
        let files = files.iter().filter(|file| file.is_changed == is_changed);
        let names = files.map(|file| {
            material.short(&file.path) + if file.is_deleted { " (now gone)" } else { "" }
        });
        names.collect::<Vec<_>>()
    };
    let mut seen = FxHashSet::default();
    let fetched = material
        .entries
        .iter()
        .rev()
        .filter_map(|entry| match &entry.origin {
            Origin::Output { call, .. } if call.is_remote => {
                Some(sources::call_name(call, material.cwd()))
            }
            _ => None,
        });
    let fetched: Vec<_> = fetched.filter(|name| seen.insert(name.clone())).collect();

    let lists = [
        ("Changed with the edit tools", names(true), CHANGED_SHARE),
        ("Read", names(false), READ_SHARE),
        (
            "From the web or a server, and so not quoted",
            fetched,
            FETCHED_SHARE,
        ),
    ];
    let mut body = String::new();
    for (label, names, share) in lists.into_iter().filter(|(_, names, _)| !names.is_empty()) {
        let mut allowed = draft.share(share).max(MIN_TOKENS.min(draft.room / 4));
        let line = draft.fitted(allowed, |chars| list(label, &names, chars));
        draft.take(&line, &mut allowed);
        body += &line;
    }
    body
}

/// The names that fit in `max` bytes, and a count of the rest.
fn list(label: &str, names: &[String], max: usize) -> String {
    let mut bytes = label.len();
    let fitting = names.iter().take_while(|name| {
        bytes += name.len() + 2;
        bytes <= max
    });
    match fitting.count() {
        0 => String::new(),
        shown => own_line(&format!(
            "{label}: {}{}",
            names[..shown].join(", "),
            format::and_more(names.len() - shown)
        )),
    }
}
