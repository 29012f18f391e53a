//! Keeps the links of a text working in another file.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;

use path_clean::PathClean;
use pulldown_cmark::Parser;

use crate::lint::input::LintInput;
use crate::text::markdown::Outline;
use crate::text::{lines, links, markdown, paths};
use crate::workspace::Document;

const ANCHOR_ENDS: &[char] = &[')', '"', '>', '`', '#', ' ', '\r', '\n'];

/// `text`, which was part of the file `from`, as the file `to` must have it.
pub(super) fn relinked(text: &str, from: &Path, to: &Path) -> String {
    let own = anchors(text);
    let dir = to.parent().unwrap_or(to);
    let mut text = text.to_owned();
    // From the end, so that the offsets of the others hold.
    for span in links::destinations(&text).into_iter().rev() {
        let written = &text[span.clone()];
        let (path, anchor) = written.split_at(written.find('#').unwrap_or(written.len()));
        let (plain, escaped) = split_at_escape(path);
        let target = match anchor.strip_prefix('#') {
            _ if path.starts_with(['/', '~']) || path.contains(':') => continue,
            Some(anchor) if path.is_empty() && own.iter().any(|own| own == anchor) => continue,
            Some(_) if path.is_empty() => from.to_owned(),
            _ => from.with_file_name(plain).clean(),
        };
        let mut way = paths::relative(dir, &target);
        if plain.ends_with('/') && !way.ends_with('/') {
            way += if way.is_empty() { "./" } else { "/" };
        }
        text.replace_range(span, &(way + escaped + anchor));
    }
    text
}

/// Cuts a link's path before its first name with a backslash, which Windows would take for a
/// separator.
fn split_at_escape(path: &str) -> (&str, &str) {
    let Some(escape) = path.find('\\') else {
        return (path, "");
    };
    match path[..escape].rfind('/') {
        Some(slash) => path.split_at(slash + 1),
        None => ("./", path),
    }
}

/// What ties the parts of one file together, and other files to it.
pub(super) struct Ties<'t> {
    input: &'t LintInput<'t>,
    path: &'t Path,
    raw: &'t str,
    /// The definitions of links and footnotes, in order, each with the offsets of its uses.
    definitions: Vec<(Range<usize>, Vec<usize>)>,
    /// The anchors that a link in another file leads to.
    linked: OnceCell<HashSet<String>>,
    /// The offsets of the file's links to its own anchors.
    inner: BTreeMap<&'t str, Vec<usize>>,
}

impl<'t> Ties<'t> {
    pub(super) fn new(input: &'t LintInput<'t>, path: &'t Path, document: &'t Document) -> Self {
        let raw = &document.raw;
        let parser = Parser::new(raw);
        let links = parser.reference_definitions().iter();
        let links = links.map(|(label, link)| (label, link.span.clone()));
        // The parser knows no footnotes.
        let notes = lines::lines(raw, 0..raw.len()).filter_map(|line| {
            let (label, _) = line.text.strip_prefix('[')?.split_once("]:")?;
            let is_note = label.starts_with('^') && !document.outline().is_quoted(line.start);
            // It goes on in the lines below that are indented.
            let below = lines::lines(raw, line.start..raw.len()).skip(1);
            let below = below.take_while(|next| next.text.starts_with([' ', '\t']));
            is_note.then(|| (label, line.start..below.last().unwrap_or(line).span().end))
        });
        // Labels ignore case.
        let labelled = links.chain(notes);
        let labelled = labelled.map(|(label, span)| (label.to_lowercase(), (span, Vec::new())));
        let mut by_label: BTreeMap<_, _> = labelled.collect();
        for (label, at) in enclosed(raw, "[", &['[', ']']) {
            if let Some((span, uses)) = by_label.get_mut(&label.to_lowercase())
                && !span.contains(&at)
            {
                uses.push(at);
            }
        }
        let mut definitions: Vec<_> = by_label.into_values().collect();
        definitions.sort_by_key(|(span, _)| span.start);

        let mut inner = BTreeMap::<_, Vec<_>>::new();
        for (anchor, at) in enclosed(raw, "(#", ANCHOR_ENDS) {
            inner.entry(anchor).or_default().push(at);
        }
        Self {
            input,
            path,
            raw,
            definitions,
            linked: OnceCell::new(),
            inner,
        }
    }

    /// The definitions that a range uses and that stand outside it.
    pub(super) fn needed_by(&self, range: &Range<usize>) -> Vec<String> {
        self.defined(|offset| range.contains(&offset))
    }

    /// What must stay where a range stood for the links that lead into it: an anchor for each of
    /// its headings but the first, and its definitions.
    pub(super) fn ends_in(&self, range: &Range<usize>, title: &str) -> Vec<String> {
        let is_outside = |offset: usize| !range.contains(&offset);
        let is_linked = |anchor: &String| {
            let mut inner = self.inner.get(anchor.as_str()).into_iter().flatten();
            inner.any(|at| is_outside(*at))
                || (self.linked.get_or_init(|| self.linked_anchors())).contains(anchor)
        };
        let mut anchors = anchors(&self.raw[range.clone()]);
        anchors.retain(|anchor| *anchor != markdown::anchor(title) && is_linked(anchor));
        let anchors = anchors.iter().map(|it| format!("<a id=\"{it}\"></a>"));
        anchors.chain(self.defined(is_outside)).collect()
    }

    /// The definitions that one side of a cut uses, and that stand on the other.
    fn defined(&self, is_on_side: impl Fn(usize) -> bool) -> Vec<String> {
        let missed = self.definitions.iter().filter(|(span, uses)| {
            !is_on_side(span.start) && uses.iter().any(|at| is_on_side(*at))
        });
        let texts = missed.map(|(span, _)| self.raw[span.clone()].trim_end());
        texts.map(|text| text.replace("\r\n", "\n")).collect()
    }

    fn linked_anchors(&self) -> HashSet<String> {
        let input = self.input;
        let files = input.at_start().iter();
        let own = files.filter(|it| it.canonical == self.path);
        // A link may lead to the file, or to a symbolic link to it.
        let paths = own.flat_map(|file| [&file.path, &file.canonical]);
        let names = paths.filter_map(|path| path.file_name());
        let leads: HashSet<_> = names.map(|name| format!("{}#", name.display())).collect();
        let mut anchors = HashSet::new();
        for path in &input.markdown {
            let text = input.reader().text(path).unwrap_or_default();
            let found = leads.iter().flat_map(|it| enclosed(&text, it, ANCHOR_ENDS));
            anchors.extend(found.map(|(anchor, _)| anchor.to_owned()));
        }
        anchors
    }
}

/// What follows each `opening` in a text, up to one of `ends`, with its offset.
fn enclosed<'t>(
    text: &'t str,
    opening: &str,
    ends: &[char],
) -> impl Iterator<Item = (&'t str, usize)> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), opening).map(|at| at + opening.len());
    starts.filter_map(move |at| Some((text[at..].split(ends).next()?, at)))
}

/// The anchors of a text's headings.
fn anchors(text: &str) -> Vec<String> {
    let headings = Outline::parse(text, 0).headings.into_iter();
    headings.map(|it| markdown::anchor(&it.title)).collect()
}
