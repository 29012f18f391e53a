//! Turns a move into edits.
//!
//! Text is put together with `\n`, and gets the line ends of its file at the last.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::ties::{self, Ties};
use super::{Home, Method, Move, section, skill};
use crate::files::{Reader, display_path};
use crate::lint::finding::Edit;
use crate::lint::input::LintInput;
use crate::text::markdown::{Heading, Outline};
use crate::text::{lines, links};
use crate::workspace::instructions::imports;

const POINTER_LEAD: &str = "Moved to [";
const MAX_NAME_WORDS: usize = 5;

pub(super) fn is_pointer(line: &str) -> bool {
    line.starts_with(POINTER_LEAD)
}

/// A section without the blank lines and the rule that close it.
pub(super) fn without_tail(section: &str) -> &str {
    let text = section.trim_end();
    match text.strip_suffix("---") {
        Some(rest) if rest.replace('\r', "").ends_with("\n\n") => rest.trim_end(),
        _ => text,
    }
}

/// The first words of a title, up to any remark in brackets or after a dash.
pub(super) fn slug(title: &str) -> String {
    let parts = title
        .split(['(', '（', '—', ':', '：'])
        .filter(|part| part.contains(char::is_alphabetic));
    // In "Step 2: Sync the fork", the name comes second.
    let is_label = |part: &&str| part.trim_end().ends_with(|ch: char| ch.is_ascii_digit());
    let main = parts.min_by_key(is_label);
    let words = main
        .unwrap_or_default()
        .split(|ch: char| !ch.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let words = words
        .skip_while(|word| word.chars().all(char::is_numeric))
        .take(MAX_NAME_WORDS);
    words
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase()
        .chars()
        .take(50)
        .collect()
}

/// The edits of each move.
pub(super) fn edits(input: &LintInput, moves: &[Move]) -> Vec<Vec<Edit>> {
    let mut by_file = HashMap::new();
    let edits = moves.iter().map(|found| {
        let ties = by_file
            .entry(&found.path)
            .or_insert_with(|| Ties::new(input, &found.path, &found.document));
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
        edits.push(Edit::new(
            importer,
            span.start..span.start + written.len(),
            format!("`{}`", display_path(&found.path)),
        ));
    }
    for edit in &mut edits {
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
    let Move {
        document, range, ..
    } = found;
    let mut ends = ties.ends_in(range, &found.title);
    let mut text = &document.raw[range.clone()];
    // The client strips a comment from a rule, and not from a skill, so there it stays behind.
    if found.home.is_skill() {
        text = found.sent();
        let comments = lines::starting_in(document.comments(), range).iter();
        ends.extend(comments.map(|comment| unix(&document.raw[comment.clone()])));
    }
    // Text from the middle of a section takes its heading along.
    let text = match own_heading(found) {
        Some(_) => promoted(&unix(text)),
        None => format!(
            "# {}\n\n{}",
            found.title,
            unix(text).trim_start_matches('\n')
        ),
    };
    let text = format!(
        "{}\n\n{}",
        text.trim_end(),
        ties.needed_by(range).join("\n")
    );
    let text = ties::relinked(text.trim_end(), &found.path, &found.target) + "\n";

    let stub = as_paragraphs(&document.raw, range, stub(found, &ends));
    let mut edits = vec![Edit::new(&found.path, range.clone(), stub)];
    let mut body = text.clone();
    if found.home.is_skill() && skill::needs_reference(input, &text) {
        let reference = found.target.with_file_name(skill::REFERENCE_FILE);
        edits.push(Edit::new(&reference, 0..0, text));
        body = format!("Read [{0}]({0}).\n", skill::REFERENCE_FILE);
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
    let above = raw[..range.start]
        .trim_start_matches('\u{feff}')
        .lines()
        .next_back();
    let below = raw[range.end..].lines().nth(1);
    let gap = |is_apart| if is_apart { "" } else { "\n" };
    let opens_apart = text.starts_with('#') || is_blank(above);
    [gap(opens_apart), &text, gap(is_blank(below))].concat()
}

/// The text with its headings raised, so that the highest is a title.
fn promoted(text: &str) -> String {
    let mut headings = Outline::parse(text, 0).headings;
    headings.retain(|heading| section::opens_line(text, heading));
    let top = headings
        .iter()
        .map(|heading| heading.level)
        .min()
        .unwrap_or(1);
    let mut text = text.to_owned();
    for heading in headings.iter().rev() {
        if text[heading.offset..].starts_with('#') {
            text.replace_range(heading.offset..heading.offset + top - 1, "");
        }
    }
    text
}

/// What stays in the place of a section: its heading, a pointer for people and other tools, and
/// then the `ends`.
pub(super) fn stub(found: &Move, ends: &[String]) -> String {
    let heading = own_heading(found).map(|heading| {
        match found.document.raw[heading.offset..]
            .split(['\r', '\n'])
            .next()
        {
            Some(line) if line.starts_with('#') => line.to_owned(),
            _ => format!("{} {}", "#".repeat(heading.level), heading.title),
        }
    });
    let (name, when) = match &found.home {
        Home::Skill { .. } => (found.skill_name(), "when you need it".to_owned()),
        Home::Rule { paths } => {
            let name = found.target.file_stem().unwrap_or_default();
            (name.display().to_string(), occasion(paths))
        }
    };
    let way = links::way(&found.path, &found.target);
    let pointer = format!("{POINTER_LEAD}{name}]({way}). Read it {when}.");
    let parts: Vec<_> = heading
        .iter()
        .chain([&pointer])
        .chain(ends)
        .cloned()
        .collect();
    parts.join("\n\n")
}

/// The heading that the text opens with, after any comment.
fn own_heading(found: &Move) -> Option<&Heading> {
    let Move {
        document, range, ..
    } = found;
    let first = document.outline().headings_from(range.start).first();
    first.filter(|heading| {
        heading.offset < range.end
            && document
                .text_of(range.start..heading.offset)
                .trim()
                .is_empty()
    })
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
    paths.iter().fold("paths:\n".to_owned(), |key, path| {
        key + "  - " + &quoted(path) + "\n"
    })
}

/// A JSON string is one in YAML too. The client ends frontmatter at the first three dashes,
/// wherever they stand, so there one is escaped.
fn quoted(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted.replace("---", r"\u002d-\u002d")
}

fn added_paths(found: &Move) -> Edit {
    let yaml = &found.document.frontmatter.yaml;
    match &found.home {
        Home::Rule { paths } if found.document.frontmatter.end > 0 => {
            Edit::new(&found.path, yaml.end..yaml.end, paths_key(paths))
        }
        _ => Edit::new(
            &found.path,
            found.range.start..found.range.start,
            frontmatter(found),
        ),
    }
}

/// What loads a file once no start file imports it: its folder's CLAUDE.md, or a skill.
fn loader(input: &LintInput, found: &Move) -> Option<Edit> {
    let Move { path, target, .. } = found;
    if found.home.is_skill() {
        let way = links::way(target, path);
        return Some(Edit::new(
            target,
            0..0,
            format!(
                "{}Read [{}]({way}).\n",
                frontmatter(found),
                display_path(path)
            ),
        ));
    }
    let import = imports::spelling(target, path);
    let loads_it = path == target
        || input
            .reader()
            .text(target)
            .is_some_and(|text| text.lines().any(|line| line.trim() == import));
    (!loads_it).then(|| appended(input.reader(), target, &import))
}
