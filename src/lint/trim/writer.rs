//! Turns a move into edits.
//!
//! Text is put together with `\n`, and gets the line ends of its file at the last.

use std::path::{Path, PathBuf};

use super::{Home, Method, Move, links, section, skill};
use crate::files::{Reader, display_path};
use crate::lint::finding::Edit;
use crate::lint::input::LintInput;
use crate::spec::NAMES;
use crate::text::lines;
use crate::text::markdown::{self, Outline};
use crate::workspace::instructions::imports;

const POINTER_LEAD: &str = "Moved to [";
const MAX_NAME_WORDS: usize = 5;
/// The room in a skill for its path and its pointer to the rest.
const SKILL_SLACK_CHARS: usize = 1000;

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

fn text(found: &Move) -> String {
    found.document.raw[found.range.clone()].replace("\r\n", "\n")
}

pub(super) fn description(found: &Move) -> String {
    skill::description(&found.title, &text(found))
}

/// The start file that takes the prohibitions of a file that leaves whole.
pub(super) fn main_file(input: &LintInput) -> Option<PathBuf> {
    input
        .reader()
        .canonicalize(&input.workspace.main_instructions())
        .filter(|path| NAMES.is_instructions(path))
}

/// All of one move.
pub(super) fn edits(input: &LintInput, found: &Move) -> Vec<Edit> {
    let mut edits = match found.method {
        Method::Cut => cut(input, found),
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
    if found.method != Method::Cut && !found.kept.is_empty() {
        edits.extend(
            main_file(input).map(|main| appended(input.reader(), &main, &reminder(found, &main))),
        );
    }
    for edit in &mut edits {
        let raw = input.reader().text(&edit.path);
        edit.text = edit.text.replace(
            '\n',
            lines::line_end(raw.as_ref().unwrap_or(&found.document.raw)),
        );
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

fn cut(input: &LintInput, found: &Move) -> Vec<Edit> {
    let raw = &found.document.raw;
    let moved = text(found);
    let rest = [&raw[..found.range.start], &raw[found.range.end..]].concat();
    let mut body = promoted(&moved) + "\n";
    let mut more = String::new();
    if found.home == Home::Skill {
        (body, more) = skill::split(
            &body,
            input.workspace.spec.survival.skills.cut_chars - SKILL_SLACK_CHARS,
        );
    }

    let more_path = found.target.with_file_name(skill::REFERENCE_FILE);
    let homes = [(&body, &found.target), (&more, &more_path)]
        .map(|(text, path)| (links::anchors(text), path.as_path()));
    let relinked = |text: &str, to: &Path| {
        let needed = [
            links::definitions(&rest, text),
            links::definitions(&moved, text),
        ]
        .concat();
        let missing: Vec<_> = needed
            .into_iter()
            .filter(|line| !text.contains(line))
            .collect();
        let text = format!("{}\n\n{}", text.trim_end(), missing.join("\n"));
        let home_of = |anchor: &str| {
            homes
                .iter()
                .find(|(anchors, _)| anchors.iter().any(|own| own == anchor))
                .map_or(&*found.path, |(_, path)| *path)
        };
        links::moved(text.trim_end(), &found.path, to, home_of) + "\n"
    };
    let mut edits = Vec::new();
    let mut own = frontmatter(found);
    if !body.is_empty() {
        own += &relinked(&body, &found.target);
    }
    if !more.is_empty() {
        let lead = if body.is_empty() {
            "Read"
        } else {
            "\nThe rest is in"
        };
        own += &format!("{lead} [{0}]({0}).\n", skill::REFERENCE_FILE);
        edits.push(Edit::new(&more_path, 0..0, relinked(&more, &more_path)));
    }
    edits.push(Edit::new(&found.target, 0..0, own));

    let mut ends = linked_anchors(input, found, &rest);
    ends.extend(
        links::definitions(&moved, &(rest + &found.kept.concat()))
            .into_iter()
            .map(str::to_owned),
    );
    edits.push(Edit::new(
        &found.path,
        found.range.clone(),
        stub(found, &ends),
    ));
    edits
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

/// An anchor for each heading below the first that a link in some Markdown file leads to.
fn linked_anchors(input: &LintInput, found: &Move, rest: &str) -> Vec<String> {
    let mut anchors = links::anchors(&text(found));
    anchors.retain(|anchor| *anchor != markdown::anchor(&found.title));
    if anchors.is_empty() {
        return anchors;
    }
    let names = input
        .at_start()
        .iter()
        .filter(|file| file.canonical == found.path)
        .flat_map(|file| [&file.path, &file.canonical]);
    let leads: Vec<_> = names
        .filter_map(|path| Some(format!("{}#", path.file_name()?.display())))
        .collect();
    let others = input
        .markdown
        .iter()
        .filter_map(|path| input.reader().text(path));
    let linking: Vec<_> = others
        .filter(|text| leads.iter().any(|lead| text.contains(lead)))
        .collect();
    anchors.retain(|anchor| {
        let from_elsewhere = |lead: &String| {
            linking
                .iter()
                .any(|text| text.contains(&format!("{lead}{anchor}")))
        };
        rest.contains(&format!("(#{anchor})")) || leads.iter().any(from_elsewhere)
    });
    anchors
        .iter()
        .map(|anchor| format!("<a id=\"{anchor}\"></a>"))
        .collect()
}

/// What stays in the place of a section: its heading, a pointer for people and other tools, its
/// prohibitions, and then the `ends` of links that lead there.
pub(super) fn stub(found: &Move, ends: &[String]) -> String {
    let moved = text(found);
    let outline = Outline::parse(&moved, 0);
    let heading = outline
        .headings
        .first()
        .filter(|heading| heading.offset == 0)
        .map(|heading| match moved.lines().next() {
            Some(line) if line.starts_with('#') => line.to_owned(),
            _ => format!("{} {}", "#".repeat(heading.level), heading.title),
        });
    let pointer = format!(
        "{POINTER_LEAD}{}]({}). Read it {}.",
        slug(&found.title),
        links::way(&found.path, &found.target),
        when(found)
    );
    let parts = [
        heading.unwrap_or_default(),
        pointer,
        bullets(&found.kept),
        ends.join("\n\n"),
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn when(found: &Move) -> String {
    match &found.home {
        Home::Rule { paths } if paths.len() <= 2 => {
            format!("before you work on `{}`", paths.join("` or `"))
        }
        _ => "when you need it".to_owned(),
    }
}

fn bullets(sentences: &[String]) -> String {
    sentences
        .iter()
        .map(|sentence| format!("- {sentence}"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The prohibitions of a file that leaves whole, as the file `holder` has them.
pub(super) fn reminder(found: &Move, holder: &Path) -> String {
    if found.kept.is_empty() {
        return String::new();
    }
    let kept = bullets(&found.kept);
    let defined = links::definitions(&found.document.raw, &kept).join("\n");
    let kept = links::moved(
        format!("{kept}\n\n{defined}").trim_end(),
        &found.path,
        holder,
        |_| &found.path,
    );
    format!(
        "## {}\n\n{POINTER_LEAD}{}]({}). Read it {}. Within its subject, it says:\n\n{kept}",
        found.title,
        display_path(&found.path),
        links::way(holder, &found.path),
        when(found),
    )
}

fn frontmatter(found: &Move) -> String {
    match &found.home {
        Home::Rule { paths } => format!("---\n{}---\n\n", paths_key(paths)),
        Home::Skill => format!(
            "---\nname: {}\ndescription: {}\n---\n\n",
            found.skill_name(),
            quoted(&description(found))
        ),
    }
}

fn paths_key(paths: &[String]) -> String {
    paths.iter().fold("paths:\n".to_owned(), |key, path| {
        key + "  - " + &quoted(path) + "\n"
    })
}

/// A JSON string is one in YAML too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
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
    if found.home == Home::Skill {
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
