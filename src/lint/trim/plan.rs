//! Moves that a person or a model has written down. They are made exactly, or none is.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use path_clean::PathClean;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::start_file::{StartFile, StartFiles, overlap};
use super::targets::Targets;
use super::{Home, Method, Move, section};
use crate::files::{ROOT, display_path};
use crate::lint::input::LintInput;
use crate::spec::NAMES;
use crate::text::lines;

const MAX_MOVES: usize = 1000;
const MAX_NAME_CHARS: usize = 64;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Plan {
    moves: Vec<Entry>,
    // All of our JSON has this key, so a plan may have it too.
    #[serde(default, rename = "schema")]
    _schema: Option<u32>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// From the repository's root.
    path: String,
    /// Without lines, the file stays whole and loads in another way.
    line: Option<usize>,
    end_line: Option<usize>,
    /// The heading at `line`, by which a file that has changed since is noticed.
    heading: Option<String>,
    to: Destination,
    name: Option<String>,
    #[serde(default)]
    paths: Vec<String>,
    description: Option<String>,
}

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Destination {
    Rule,
    Skill,
}

impl Plan {
    /// The moves, in the plan's order.
    pub(super) fn moves(&self, input: &LintInput) -> Result<Vec<Move>> {
        let count = self.moves.len();
        ensure!(count <= MAX_MOVES, "it has over {MAX_MOVES} moves");
        let start = StartFiles::new(input);

        let mut targets = Targets::new(&start);
        let mut moves: Vec<Move> = Vec::new();
        for (number, entry) in (1..).zip(&self.moves) {
            let found = start.planned(entry).and_then(|mut found| {
                found.reason = "the plan says so".to_owned();
                let clashes =
                    |other: &Move| other.path == found.path && overlap(&other.range, &found.range);
                if let Some(place) = moves.iter().position(clashes) {
                    bail!("it overlaps move {}", place + 1);
                }
                targets.assign(&mut found, entry.name.as_deref().unwrap_or_default())?;
                Ok(found)
            });
            moves.push(found.with_context(|| format!("move {number}, of {}", entry.path))?);
        }
        Ok(moves)
    }
}

impl<'f> StartFiles<'f> {
    fn planned(&self, entry: &Entry) -> Result<Move> {
        let file = self.planned_file(&entry.path)?;
        let range = match (entry.line, entry.end_line) {
            (Some(first), Some(last)) => range(file, first, last)?,
            (None, None) => return self.planned_whole(file, entry),
            _ => bail!("it needs both `line` and `end_line`, or neither"),
        };
        let title = title(file, &range, entry)?;
        check_name(entry)?;
        file.cut(title, range, self.planned_home(entry)?)
    }

    fn planned_file(&self, written: &str) -> Result<&StartFile<'f>> {
        let path = Path::new(ROOT).join(written).clean();
        // A plan may name a link, as CLAUDE.md often is to AGENTS.md.
        let canonical = self.input.reader().canonicalize(&path).unwrap_or(path);
        let mut left_out = self.left_out.iter();
        if let Some(left_out) = left_out.find(|it| it.place == display_path(&canonical)) {
            bail!("{}", left_out.reason);
        }
        self.at(&canonical).context(
            "no session starts with that file; `ctxplan trim --json` names those that it does, from \
             the repository's root",
        )
    }

    fn planned_whole(&self, file: &StartFile, entry: &Entry) -> Result<Move> {
        let is_imported = file.loaded.import.is_some();
        match entry.to {
            Destination::Rule if file.is_rule() => {
                self.whole_move(file, Method::AddPaths, self.planned_home(entry)?)
            }
            Destination::Skill if is_imported && !file.is_rule() => {
                check_name(entry)?;
                self.whole_move(file, Method::Unimport, self.planned_home(entry)?)
            }
            Destination::Rule
                if is_imported && entry.paths.is_empty() && file.dir() != self.input.cwd() =>
            {
                let dir = file.dir();
                if self.input.reads_agents_md_in(dir) {
                    bail!("a CLAUDE.md in its folder would turn off the AGENTS.md there");
                }
                let paths = self.scopes.of_dirs(&[dir], String::new()).paths;
                let found = self.whole_move(file, Method::Unimport, Home::Rule { paths })?;
                let target = dir.join(&NAMES.claude_md);
                Ok(Move { target, ..found })
            }
            _ => bail!(
                "it needs `line` and `end_line`. Without them, a rule can get `paths`, and an \
                 imported file can go to a skill or, with no `paths`, load with its own folder"
            ),
        }
    }

    fn planned_home(&self, entry: &Entry) -> Result<Home> {
        let Entry { paths, .. } = entry;
        if matches!(entry.to, Destination::Skill) {
            ensure!(paths.is_empty(), "a skill takes no `paths`");
            let description = entry.description.as_deref().unwrap_or_default().trim();
            ensure!(!description.is_empty(), "a skill needs a `description`");
            ensure!(is_one_line(description), "a `description` is one line");
            let description = description.to_owned();
            return Ok(Home::Skill { description });
        }

        ensure!(entry.description.is_none(), "a rule takes no `description`");
        ensure!(!paths.is_empty(), "a rule needs `paths`");
        let is_text = |pattern: &String| is_one_line(pattern) && !pattern.trim().is_empty();
        ensure!(paths.iter().all(is_text), "a pattern is one line of text");
        let scope = self.input.scope_of(paths);
        let scope = scope.context("with those `paths` it would load at the start all the same")?;
        let live = self.scopes.live(&scope);
        // A pattern that matches nothing is most often a typo, and its text would never load.
        if let Some(dead) = scope.wanted().find(|it| !live.contains(&it.written)) {
            bail!("`{}` matches no file", dead.written);
        }
        ensure!(!live.is_empty(), "its `paths` only take files out");
        let paths = paths.clone();
        Ok(Home::Rule { paths })
    }
}

fn is_one_line(text: &str) -> bool {
    // YAML takes the last two for line ends.
    !text.contains(|ch: char| ch.is_control() || "\u{2028}\u{2029}".contains(ch))
}

fn check_name(entry: &Entry) -> Result<()> {
    let name = entry.name.as_deref().context("it needs a `name`")?;
    // It becomes the name of a file, and stands in frontmatter, which `---` would end.
    let is_plain = name.starts_with(char::is_alphanumeric)
        && !name.contains(|ch: char| !ch.is_alphanumeric() && !"-_".contains(ch))
        && !name.contains("--")
        && name.chars().count() <= MAX_NAME_CHARS;
    if !is_plain {
        bail!("a `name` is at most {MAX_NAME_CHARS} letters, digits and single hyphens");
    }
    Ok(())
}

/// The text of some lines, if what is left and what moves would both read as they do now.
fn range(file: &StartFile, first: usize, last: usize) -> Result<Range<usize>> {
    let raw = &file.document.raw;
    let count = raw.lines().count();
    ensure!(
        1 <= first && first <= last && last <= count,
        "it has lines 1 to {count}, and not {first} to {last}"
    );
    let wanted = file.source.start_of(first)..file.source.start_of(last + 1);
    // Blank lines at either end stay where they are.
    let mut written = lines::lines(raw, wanted).filter(|line| !line.text.is_empty());
    let opening = written.next().context("those lines are blank")?;
    let range = opening.start..written.last().unwrap_or(opening).span().end;
    let is_in_body = range.start >= file.whole.range.start;
    ensure!(is_in_body, "line {first} is in the frontmatter");

    for block in &file.document.outline().blocks {
        let [from, to] = file.lines(&block.range);
        if (from < first && first <= to) || (from <= last && last < to) {
            bail!("it cuts through the block in lines {from} to {to}");
        }
    }
    let is_parted = |at| is_led_in(&raw[file.whole.range.start..at], &raw[at..]);
    ensure!(
        !is_parted(range.end),
        "line {last} leads in to text that would stay"
    );
    ensure!(
        !is_parted(range.start),
        "the text that leads in to line {first} would stay"
    );
    // The first heading stays. Text that another one leaves behind would fall under the wrong one.
    for (_, part) in file.whole.all() {
        let whole = lines::span_in(raw, section::without_tail(&raw[part.range.clone()]));
        if range.start < whole.start && whole.start < range.end && range.end < whole.end {
            let (title, [from, to]) = (&part.title, file.lines(&part.range));
            bail!("it takes the heading \"{title}\" and not all of its lines, {from} to {to}");
        }
    }
    Ok(range)
}

/// Whether the text `after` a cut is, or goes on with, what a line `before` it announces.
fn is_led_in(before: &str, after: &str) -> bool {
    let mut above = before.lines().rev().filter(|line| !line.trim().is_empty());
    let Some(next) = after.lines().find(|line| !line.trim().is_empty()) else {
        return false;
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_in_list = |line: &str| lines::is_item(line) || indent(line) > 0;
    let is_sibling =
        |line: &str| is_in_list(next) && is_in_list(line) && indent(line) >= indent(next);
    let leads = [above.clone().next(), above.find(|line| !is_sibling(line))];
    // The colon may stand within bold text. A heading moves along with any text below it.
    let leads_in = |line: &str| {
        !line.starts_with('#') && line.trim_end_matches(['*', '_', ' ']).ends_with(':')
    };
    !next.starts_with('#') && leads.into_iter().flatten().any(leads_in)
}

/// The heading that a range starts with, or else the one that it stands under.
fn title<'f>(file: &'f StartFile, range: &Range<usize>, entry: &Entry) -> Result<&'f str> {
    let first = lines::skip_blank(&file.document.raw, range.start);
    let title = &file.whole.around(first).last().unwrap_or(&file.whole).title;
    if let Some(heading) = entry.heading.as_ref().filter(|it| *it != title) {
        bail!("its first line is under \"{title}\", and not \"{heading}\"; has the file changed?");
    }
    Ok(title)
}
