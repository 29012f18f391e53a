//! Reads `rules/phrases.yaml` as slices of the embedded text.
//!
//! A YAML parser would triple the set-up that the status line pays on every prompt. The file keeps to two levels of
//! plain keys, and a test holds this reading to a real parser's.

const FILE: &str = include_str!("../../rules/phrases.yaml");

/// A key, and the text from there to the next key that is indented no deeper.
pub(super) type Entry = (&'static str, &'static str);

/// Each language's name and its lists.
pub(super) fn languages() -> impl Iterator<Item = (&'static str, Vec<Entry>)> {
    entries(FILE, 0).into_iter().map(|(name, lists)| (name, entries(lists, 2)))
}

/// The comma-separated items of a list.
pub(super) fn items(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.trim_ascii_start().trim_start_matches(">-").split(',').map(str::trim_ascii).filter(|item| !item.is_empty())
}

fn entries(text: &'static str, indent: usize) -> Vec<Entry> {
    let is_key = |&at: &usize| text.as_bytes().get(at + indent).is_some_and(u8::is_ascii_alphabetic);
    let line_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let starts: Vec<_> = line_starts.filter(is_key).chain([text.len()]).collect();
    starts.windows(2).filter_map(|span| text[span[0] + indent..span[1]].split_once(':')).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn agrees_with_a_yaml_parser() {
        type Lists = BTreeMap<String, BTreeMap<String, String>>;
        let joined = |(key, list): Entry| (key.to_owned(), items(list).collect::<Vec<_>>().join(", "));
        let read: Lists =
            languages().map(|(name, lists)| (name.to_owned(), lists.into_iter().map(joined).collect())).collect();
        assert_eq!(read, serde_yaml::from_str::<Lists>(FILE).unwrap());
    }
}
