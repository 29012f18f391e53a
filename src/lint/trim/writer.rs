//! Turns a move into edits, and keeps the links of its text working in the new file.
//!
//! Text is put together with `\n`, and gets the line ends of its file at the last.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use path_clean::PathClean;
use pulldown_cmark::Parser;
use regex::regex;

use super::{Home, Method, Move, section};
use crate::files::repository::relative;
use crate::files::{ROOT, Reader, display_path};
use crate::lint::finding::Edit;
use crate::lint::input::LintInput;
use crate::lint::suppressions;
use crate::text::markdown::{self, Heading, Outline};
use crate::text::{lines, paths, utf16};
use crate::workspace::Document;
use crate::workspace::instructions::imports;
use crate::workspace::skills::invocation;

/// The room in a skill for the path that the client adds.
const SLACK_CHARS: usize = 1000;
const REFERENCE_FILE: &str = "reference.md";
const POINTER_LEAD: &str = "Moved to [";

pub(super) fn is_pointer(line: &str) -> bool {
    line.starts_with(POINTER_LEAD)
}

/// The edits of each move.
pub(super) fn edits(input: &LintInput, moves: &[Move]) -> Vec<Vec<Edit>> {
    // The ties take a pass over the file, which all of its moves share.
    let mut by_file = HashMap::new();
    let edits = moves.iter().map(|found| {
        let ties = by_file.entry(&found.path);
        let ties = ties.or_insert_with(|| Ties::new(input, &found.path, &found.document));
        edits_of(input, found, ties)
    });
    edits.collect()
}

fn edits_of(input: &LintInput, found: &Move, ties: &Ties) -> Vec<Edit> {
    let mut edits = match found.method {
        Method::Cut => cut(input, found, ties),
        Method::AddPaths => vec![added_paths(found)],
        Method::Unimport => loader(input, found).into_iter().collect(),
    };
    for (importer, span) in &found.imports {
        let raw = input.reader().text(importer).unwrap_or_default();
        let marks = &input.workspace.spec.loading.imports.trailing_punctuation;
        let written = raw[span.clone()].trim_end_matches(|ch| marks.contains(ch));
        // Punctuation after the import belongs to its sentence, and stays.
        let name = format!("`{}`", display_path(&found.path));
        edits.push(Edit::new(importer, lines::span_in(&raw, written), name));
    }
    for edit in &mut edits {
        // A new file gets the line ends of the one that its text comes from.
        let other = (edit.path != found.path).then(|| input.reader().text(&edit.path));
        let line_end = lines::line_end(other.flatten().as_deref().unwrap_or(&found.document.raw));
        edit.text = edit.text.replace('\n', line_end);
    }
    edits
}

/// `text` as a paragraph at the end of a file, which need not exist.
pub(super) fn appended(reader: &Reader, path: &Path, text: &str) -> Edit {
    let raw = reader.text(path).unwrap_or_default();
    let gap = match raw.chars().last() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    Edit::new(path, raw.len()..raw.len(), format!("{gap}{text}\n"))
}

fn cut(input: &LintInput, found: &Move, ties: &Ties) -> Vec<Edit> {
    let (document, range) = (&found.document, &found.range);
    let mut ends = ties.ends_in(range, &found.title);
    let mut text = &document.raw[range.clone()];
    // Comments stay behind, since Claude would see them in a skill, or as it follows the pointer to
    // a rule. Those that allow a finding hide nothing, and must stay with their line.
    let comments = lines::starting_in(document.comments(), range).iter();
    let comments = Vec::from_iter(comments.map(|comment| unix(&document.raw[comment.clone()])));
    if found.home.is_skill()
        || !comments
            .iter()
            .all(|it| suppressions::allowed_names(it.trim()).is_some())
    {
        text = found.sent();
        ends.extend(comments);
    }
    // Text from the middle of a section takes its heading along.
    let text = unix(text);
    let text = match own_heading(found) {
        Some(_) => promoted(&text),
        None => format!("# {}\n\n{}", found.title, text.trim_start_matches('\n')),
    };
    // The definitions that it uses and that stand outside it are copied.
    let definitions = ties.defined(|at| range.contains(&at)).join("\n");
    let text = format!("{}\n\n{definitions}", text.trim_end());
    let text = relinked(text.trim_end(), &found.path, &found.target) + "\n";

    let stub = as_paragraphs(&document.raw, range, stub(found, &ends));
    let mut edits = vec![Edit::new(&found.path, range.clone(), stub)];
    let mut body = text.clone();
    if found.home.is_skill() && needs_reference(input, &text) {
        let reference = found.target.with_file_name(REFERENCE_FILE);
        edits.push(Edit::new(&reference, 0..0, text));
        // The client only reads such a file, and neither runs nor fills in its text.
        body = format!("Read [{0}]({0}).\n", REFERENCE_FILE);
    }
    edits.push(Edit::new(&found.target, 0..0, frontmatter(found) + &body));
    edits
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// `text` in the place of a range, with the blank lines that keep it apart from its neighbours.
fn as_paragraphs(raw: &str, range: &Range<usize>, text: String) -> String {
    let is_blank = |line: Option<&str>| line.is_none_or(|line| line.trim().is_empty());
    let before = raw[..range.start].trim_start_matches('\u{feff}');
    let above = before.lines().next_back();
    // The first is the rest of the range's own last line.
    let below = raw[range.end..].lines().nth(1);
    let gap = |is_apart| if is_apart { "" } else { "\n" };
    // A heading needs no blank line above it.
    let opens_apart = text.starts_with('#') || is_blank(above);
    [gap(opens_apart), &text, gap(is_blank(below))].concat()
}

/// The text with its headings raised, so that the highest is a title.
fn promoted(text: &str) -> String {
    let mut headings = Outline::parse(text, 0).headings;
    headings.retain(|heading| section::opens_line(text, heading));
    let top = headings.iter().map(|it| it.level).min().unwrap_or(1);
    let mut text = text.to_owned();
    for heading in headings.iter().rev() {
        // An underlined heading has no marks to take away.
        if text[heading.offset..].starts_with('#') {
            text.replace_range(heading.offset..heading.offset + top - 1, "");
        }
    }
    text
}

/// What stays in the place of a section: its heading, a pointer for people and other tools, and
/// then the `ends`.
pub(super) fn stub(found: &Move, ends: &[String]) -> String {
    let mut parts = Vec::from_iter(own_heading(found).map(|heading| {
        let rest = &found.document.raw[heading.offset..];
        match rest.split(['\r', '\n']).next() {
            Some(line) if line.starts_with('#') => line.to_owned(),
            _ => format!("{} {}", "#".repeat(heading.level), heading.title),
        }
    }));
    let (name, when) = match &found.home {
        Home::Skill { .. } => (found.skill_name(), "when you need it".to_owned()),
        Home::Rule { paths } => {
            let name = found.target.file_stem().unwrap_or_default();
            (name.display().to_string(), occasion(paths))
        }
    };
    let way = markdown::way(&found.path, &found.target);
    parts.push(format!("{POINTER_LEAD}{name}]({way}). Read it {when}."));
    parts.extend_from_slice(ends);
    parts.join("\n\n")
}

/// The heading that the text opens with, after any comment.
fn own_heading(found: &Move) -> Option<&Heading> {
    let (document, range) = (&found.document, &found.range);
    let first = document.outline().headings_from(range.start).first()?;
    let above = document.text_of(range.start..first.offset);
    (first.offset < range.end && above.trim().is_empty()).then_some(first)
}

/// When to read a rule. It doesn't load for a file that is new.
fn occasion(paths: &[String]) -> String {
    // The pointer is sent in every session, so it stays short.
    if paths.len() > 2 || paths.iter().any(|path| path.starts_with('!')) {
        return "before you work on this".to_owned();
    }
    format!("before you work on `{}`", paths.join("` or `"))
}

fn frontmatter(found: &Move) -> String {
    match &found.home {
        Home::Rule { paths } => format!("---\n{}---\n\n", paths_key(paths)),
        Home::Skill { description } => {
            // A name such as `2024` or `null` is quoted.
            let name = serde_yaml::to_string(&found.skill_name()).unwrap_or_default();
            let description = quoted(description);
            format!("---\nname: {name}description: {description}\n---\n\n")
        }
    }
}

fn paths_key(paths: &[String]) -> String {
    let items = paths.iter().map(|path| format!("  - {}\n", quoted(path)));
    format!("paths:\n{}", String::from_iter(items))
}

/// A JSON string is one in YAML too. The client ends frontmatter at the first three dashes,
/// wherever they stand, so there one is escaped.
fn quoted(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted.replace("---", r"\u002d-\u002d")
}

fn added_paths(found: &Move) -> Edit {
    let present = &found.document.frontmatter;
    let (at, text) = match &found.home {
        Home::Rule { paths } if present.end > 0 => (present.yaml.end, paths_key(paths)),
        // The range starts after any byte-order mark, which must stay first.
        _ => (found.range.start, frontmatter(found)),
    };
    Edit::new(&found.path, at..at, text)
}

/// What loads a file once no start file imports it: its folder's CLAUDE.md, or a skill.
fn loader(input: &LintInput, found: &Move) -> Option<Edit> {
    let Move { path, target, .. } = found;
    if found.home.is_skill() {
        let link = format!("[{}]({})", display_path(path), markdown::way(target, path));
        let text = format!("{}Read {link}.\n", frontmatter(found));
        return Some(Edit::new(target, 0..0, text));
    }
    let import = imports::spelling(target, path);
    let present = input.reader().text(target).unwrap_or_default();
    let loads_it = path == target || present.lines().any(|line| line.trim() == import);
    (!loads_it).then(|| appended(input.reader(), target, &import))
}

/// Whether a text must lie beside the skill, to be read: the client would act on it, or a
/// compaction would cut it.
fn needs_reference(input: &LintInput, text: &str) -> bool {
    // What the client would run or fill in: `` !`ls` ``, a fence that opens with `!`, `$1`,
    // `$ARGUMENTS` and `${CLAUDE_SKILL_DIR}`.
    let active = regex!(r"(?:^|\s)!`|```!|\$[0-9]|\$ARGUMENTS|\$\{CLAUDE_");
    let attaches_a_file = || {
        let mentions = invocation::mentions(input.workspace, text);
        mentions.iter().any(|it| input.reader().is_file(&it.path))
    };
    utf16::len(text) + SLACK_CHARS > input.workspace.spec.survival.skills.cut_chars
        || active.is_match(text)
        || (text.contains('@') && attaches_a_file())
}

const ANCHOR_ENDS: &[char] = &[')', '"', '>', '`', '#', ' ', '\r', '\n'];

/// `text`, which was part of the file `from`, as the file `to` must have it.
fn relinked(text: &str, from: &Path, to: &Path) -> String {
    let own = anchors(text);
    let dir = to.parent().unwrap_or(to);
    let mut text = text.to_owned();
    // From the end, so that the offsets of the others hold.
    for span in markdown::destinations(&text).into_iter().rev() {
        let written = &text[span.clone()];
        let (path, anchor) = written.split_at(written.find('#').unwrap_or(written.len()));
        let (plain, escaped) = split_at_escape(path);
        let target = match anchor.strip_prefix('#') {
            // An absolute path or a URL holds from anywhere.
            _ if path.starts_with(['/', '~']) || path.contains(':') => continue,
            Some(anchor) if path.is_empty() && own.iter().any(|own| own == anchor) => continue,
            // Its heading stays behind.
            Some(_) if path.is_empty() => from.to_owned(),
            // Cleaned from the root, a way out of the repository would lose its first steps.
            _ => Path::new(ROOT).join(relative(from).with_file_name(plain).clean()),
        };
        let mut way = paths::relative(dir, &target);
        // A link to a folder keeps its slash.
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
struct Ties<'t> {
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
    fn new(input: &'t LintInput<'t>, path: &'t Path, document: &'t Document) -> Self {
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

    /// What must stay where a range stood for the links that lead into it: an anchor for each of
    /// its headings but the first, and its definitions.
    fn ends_in(&self, range: &Range<usize>, title: &str) -> Vec<String> {
        let is_outside = |offset: usize| !range.contains(&offset);
        let is_linked = |anchor: &String| {
            let mut inner = self.inner.get(anchor.as_str()).into_iter().flatten();
            inner.any(|at| is_outside(*at))
                || (self.linked.get_or_init(|| self.linked_anchors())).contains(anchor)
        };
        let mut anchors = anchors(&self.raw[range.clone()]);
        // The title stays as a heading, and so keeps its anchor.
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
        texts.map(unix).collect()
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
