//! Turns a move into edits.
//!
//! Text is put together with `\n`, and gets the line ends of its file at the last.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use regex::regex;

use super::ties::Ties;
use super::{Home, Method, Move, section, ties};
use crate::files::{Reader, display_path};
use crate::lint::finding::Edit;
use crate::lint::input::LintInput;
use crate::text::markdown::{Heading, Outline};
use crate::text::{lines, links, utf16};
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
    // The client strips a comment from a rule, and not from a skill, so there it stays behind.
    if found.home.is_skill() {
        text = found.sent();
        let comments = lines::starting_in(document.comments(), range).iter();
        ends.extend(comments.map(|comment| unix(&document.raw[comment.clone()])));
    }
    // Text from the middle of a section takes its heading along.
    let text = unix(text);
    let text = match own_heading(found) {
        Some(_) => promoted(&text),
        None => format!("# {}\n\n{}", found.title, text.trim_start_matches('\n')),
    };
    let definitions = ties.needed_by(range).join("\n");
    let text = format!("{}\n\n{definitions}", text.trim_end());
    let text = ties::relinked(text.trim_end(), &found.path, &found.target) + "\n";

    let stub = as_paragraphs(&document.raw, range, stub(found, &ends));
    let mut edits = vec![Edit::new(&found.path, range.clone(), stub)];
    let mut body = text.clone();
    if found.home.is_skill() && needs_reference(input, &text) {
        let reference = found.target.with_file_name(REFERENCE_FILE);
        edits.push(Edit::new(&reference, 0..0, text));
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
    let below = raw[range.end..].lines().nth(1);
    let gap = |is_apart| if is_apart { "" } else { "\n" };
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
    let way = links::way(&found.path, &found.target);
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
        let link = format!("[{}]({})", display_path(path), links::way(target, path));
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
