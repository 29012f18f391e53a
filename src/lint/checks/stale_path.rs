//! `stale-path`

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::files::repository::relative;
use crate::files::{ROOT, display_path};
use crate::lint::mentions::{self, PathMention, Setting};
use crate::lint::{Finding, Granularity, Lint, LintInput, Severity};
use crate::spec::LINT_TABLE;
use crate::text::phrase::spaced_words;
use crate::text::{lines, markdown};
use crate::workspace::Document;

pub(crate) static LINT: Lint = Lint {
    name: "stale-path",
    severity: Severity::Warning,
    summary: "an instruction that names a path, a link or a package script which is gone",
    explanation: "\
Code moves, and the instructions go on naming the old place. Claude then looks for a file that is \
gone, or makes it anew.

Write the new path, which the finding gives if it is known, or take the line out. A path that git \
never had is not reported, since it may be an example or build output, but a link to one is a note. \
A script after `npm run` or `pnpm run` must be in some package.json. Nothing is reported in an \
archive, or where the words beside it, its column or its heading say that it has gone. The lint \
needs the history, so it finds less in a shallow clone.",
    granularity: Granularity::Line,
    check,
};

/// Each is looked for in a few dozen commits.
const MAX_SEARCHES: usize = 5000;
/// How far a list or a table is followed upwards.
const REACH_BYTES: usize = 10_000;
const MANIFEST: &str = "package.json";

fn check(input: &LintInput) -> Vec<Finding> {
    let mut scripts = Scripts::default();
    let mut searches = 0..MAX_SEARCHES;
    let mut findings = Vec::new();
    for (holder, document) in input.documents().filter(|(it, _)| !is_archive(input, it)) {
        let mut seen = HashSet::new();
        let named = mentions::find(document, document.frontmatter.end..document.raw.len());
        let named = named.filter(|mention| is_checked(document, mention));
        for mention in mentions::linked(document).chain(named) {
            // A path is reported once in a file, however often it is named.
            if seen.insert(mention.path)
                && let Some(places) = places(input, holder, document, &mention)
                && searches.next().is_some()
            {
                findings.extend(gone_path(input, holder, &mention, &places));
            }
        }
        let mut seen = HashSet::new();
        for (name, is_certain) in scripts_run_by(document).filter(|run| seen.insert(*run)) {
            let span = lines::span_in(&document.raw, name);
            if scripts.is_gone(input, holder, name, is_certain)
                && !is_said_to_be_gone(document, &span)
            {
                let message = format!("no {MANIFEST} has a script `{name}`");
                let next_step = "name the script that took its place, or take it out";
                findings.push(
                    Finding::new(holder, message, next_step)
                        .at(span)
                        .about(name),
                );
            }
        }
    }
    findings
}

/// Whether a file lies in an archive, or is one. Among source code, that is only a name.
fn is_archive(input: &LintInput, path: &Path) -> bool {
    let words = &LINT_TABLE.stale;
    let below = path.strip_prefix(input.cwd()).unwrap_or(Path::new(""));
    let below = below.with_extension("");
    let mut steps = below.iter().take_while(|step| !words.code_dirs.has(step));
    steps.any(|step| {
        let step = step.to_string_lossy();
        // Such as `_archive` or `2024-archive`.
        let name = step.trim_matches(|ch: char| !ch.is_alphabetic());
        words.archives.has(name) || words.archives.has(name.to_lowercase())
    })
}

/// A bare name is too often that of something else, and a block of code is an example. A link's
/// text is judged by where it leads.
fn is_checked(document: &Document, mention: &PathMention) -> bool {
    let after = document.raw[mention.span.end..].trim_start_matches('`');
    let has_dir = mention.path.trim_end_matches('/').contains('/');
    has_dir && mention.setting != Setting::Code && !mention.has_wildcard && !after.starts_with("](")
}

/// The places that a mention may mean, unless something is or may be at one of them, or the text
/// says itself that nothing is.
fn places(
    input: &LintInput,
    holder: &Path,
    document: &Document,
    mention: &PathMention,
) -> Option<Vec<PathBuf>> {
    let (reader, repository) = (input.reader(), input.repository);
    let written = mention.path.trim_start_matches('/').replace("%20", " ");
    let dirs = dirs_above(holder);
    let mut places: Vec<_> = dirs.map(|dir| dir.join(&written).clean()).collect();
    // From a higher folder, `../` may lead out of the repository, which says nothing.
    let own = places.first()?.clone();
    places.retain(|path| *path == own || path.starts_with(ROOT));

    // Prose is full of words such as "read/write", each of which would be looked for in vain.
    let mut parents = places.iter().filter_map(|path| path.parent());
    let is_a_word = mention.setting == Setting::Prose
        && !document.outline().is_quoted(mention.span.start)
        && !written.contains('.')
        && !written.ends_with('/')
        && !parents.any(|dir| reader.is_dir(dir));
    let is_accounted_for = is_a_word
        || places.iter().any(|path| reader.canonicalize(path).is_some())
        // A path may be written from a package's folder. A link may not.
        || (mention.setting != Setting::Link
            && input.paths.ending_in(Path::new(&written)).next().is_some())
        || is_said_to_be_gone(document, &mention.span)
        // Git may ignore a folder, or all that is in it.
        || places.iter().any(|it| repository.may_hide(it) || repository.may_hide(&it.join("x")));
    (!is_accounted_for).then_some(places)
}

/// The folders of the repository that a file lies in, the nearest first.
fn dirs_above(holder: &Path) -> impl Iterator<Item = &Path> {
    let dirs = holder.ancestors().skip(1);
    dirs.take_while(|dir| dir.starts_with(ROOT))
}

fn gone_path(
    input: &LintInput,
    holder: &Path,
    mention: &PathMention,
    places: &[PathBuf],
) -> Option<Finding> {
    let removal = input.repository.history().and_then(|history| {
        let mut places = places.iter();
        places.find_map(|path| Some((path, history.removal(relative(path))?)))
    });
    let new = removal.as_ref().and_then(|(old, removal)| {
        let namesakes = input.paths.ending_in(Path::new(old.file_name()?));
        let is_common = LINT_TABLE.stale.common_names.has(old.file_stem()?);
        // Another `index.ts` is no successor, unless its folder has the same name too.
        let is_alike = |new: &Path| !is_common || new.iter().nth_back(1) == old.iter().nth_back(1);
        let new = removal.successor(namesakes.map(relative), is_alike);
        let new = Path::new(ROOT).join(new.map(Path::to_owned).or_else(|| removal.renamed())?);
        input.reader().canonicalize(&new).map(|_| new)
    });
    let take_out = "name what took its place, or take it out".to_owned();
    let (fate, next_step) = match new {
        Some(new) => {
            // A link counts from its file, and a path in prose from the root.
            let written = if mention.setting == Setting::Link {
                markdown::way(holder, &new)
            } else {
                display_path(&new)
            };
            let fate = format!("has moved to {}", display_path(&new));
            (fate, format!("write `{written}`"))
        }
        None if removal.is_some() => ("is gone from the repository".to_owned(), take_out),
        // A link from `/` may be a page of a site.
        None if mention.setting == Setting::Link && !mention.path.starts_with('/') => {
            ("is linked to, and is not there".to_owned(), take_out)
        }
        None => return None,
    };
    let finding = Finding::new(holder, format!("`{}` {fate}", mention.path), next_step);
    let finding = finding.at(mention.span.clone()).about(mention.path);
    // What git never had may be made by a build.
    Some(finding.note_if(removal.is_none()))
}

/// What has been read of the package.json files. A large repository has thousands, and most
/// scripts are found in the nearest.
#[derive(Default)]
struct Scripts<'s> {
    manifests: Option<Vec<&'s PathBuf>>,
    /// The scripts of each. None if it is not JSON.
    present: HashMap<PathBuf, Option<HashSet<String>>>,
    /// All that each has ever had.
    former: HashMap<PathBuf, HashSet<String>>,
}

impl<'s> Scripts<'s> {
    fn is_gone(
        &mut self,
        input: &LintInput<'s>,
        holder: &Path,
        name: &str,
        is_certain: bool,
    ) -> bool {
        let repository = input.repository;
        let mut has = |manifest: &PathBuf| {
            let names = self.present.entry(manifest.clone()).or_insert_with(|| {
                let bytes = input.reader().bytes(manifest);
                bytes.map_or(Some(HashSet::new()), |bytes| scripts_in(&bytes))
            });
            // A file that can't be read as JSON may have any script.
            names.as_ref().is_none_or(|names| names.contains(name))
        };
        let had = |manifest: &PathBuf| {
            let names = self.former.entry(manifest.clone()).or_insert_with(|| {
                let history = repository.history().into_iter();
                let versions = history.flat_map(|history| history.versions(relative(manifest)));
                versions
                    .filter_map(|it| scripts_in(&it))
                    .flatten()
                    .collect()
            });
            names.contains(name)
        };
        let near: Vec<_> = dirs_above(holder).map(|dir| dir.join(MANIFEST)).collect();
        if near.iter().any(&mut has) {
            return false;
        }
        let all = self.manifests.get_or_insert_with(|| {
            let paths = repository.paths().iter();
            paths.filter(|path| path.ends_with(MANIFEST)).collect()
        });
        // Without a package of its own, a repository's instructions speak of some other.
        let sees_all = !all.is_empty() && !repository.has_unseen_parts();
        ((is_certain && sees_all) || near.iter().any(had)) && !all.iter().copied().any(has)
    }
}

fn scripts_in(manifest: &[u8]) -> Option<HashSet<String>> {
    #[derive(Deserialize)]
    struct Manifest {
        #[serde(default)]
        scripts: HashMap<String, IgnoredAny>,
    }
    let manifest: Manifest = serde_json::from_str(&encoding_rs::UTF_8.decode(manifest).0).ok()?;
    Some(manifest.scripts.into_keys().collect())
}

/// The scripts that a document's code runs, as `npm run NAME` or `yarn NAME`. Each comes with
/// whether it can be nothing but a script, since `yarn tsc` may run a program.
fn scripts_run_by(document: &Document) -> impl Iterator<Item = (&str, bool)> {
    let runners = &LINT_TABLE.stale.runners;
    let outline = document.outline();
    let blocks = outline.code_blocks_in(&(0..document.raw.len()));
    let code = outline.code_spans().iter().chain(blocks);
    let commands = code.flat_map(|range| {
        let commands = document.raw[range.clone()].split(['\n', '&', '|', ';']);
        commands.map(move |command| (range, command))
    });
    commands.filter_map(move |(range, command)| {
        let words = command.split(|ch: char| ch.is_whitespace() || ch == '`');
        let mut words = words.filter(|word| !word.is_empty() && *word != "$");
        // Variables may be set before the command.
        let runner = runners.get(words.find(|word| !word.contains('='))?)?;
        let mut next = || loop {
            match words.next()? {
                option if runner.valued.has(option) => _ = words.next(),
                option if option.starts_with('-') => {}
                word => return Some(word),
            }
        };
        let (name, is_certain) = match next()? {
            "run" | "run-script" => (next()?, runner.runs_only_scripts),
            // `yarn install` is the runner's own command, and no script.
            word if LINT_TABLE.stale.runner_commands.has(word) => return None,
            word => (word, false),
        };
        // Anything else is a placeholder, such as `<name>` or `test:*`.
        let mut marks = name.chars().filter(|ch| !ch.is_alphanumeric());
        let is_name = name.starts_with(char::is_alphanumeric)
            && name.ends_with(char::is_alphanumeric)
            && marks.all(|ch| ":-_.".contains(ch));
        // After `cd ..`, it may be a script of another repository.
        let before = &document.raw[range.start..lines::span_in(&document.raw, name).start];
        let is_ours = !before.contains("../") && !before.contains("~/");
        let is_forbidden = || {
            is_said_before(
                &document.raw[lines::line_around(&document.raw, range.start).start..range.start],
            )
        };
        (is_name && !command.contains("--if-present") && !is_forbidden())
            .then_some((name, is_certain && is_ours))
    })
}

/// Whether a text says itself that what stands at `span` is not there. Only words beside it, or
/// that head it, can be about it.
fn is_said_to_be_gone(document: &Document, span: &Range<usize>) -> bool {
    let raw = &document.raw;
    let around = lines::line_around(raw, span.start);
    let line = &raw[around.clone()];
    let before = &raw[around.start..span.start];
    let after = &raw[span.end.min(around.end)..around.end];
    let above =
        &raw[raw.floor_char_boundary(around.start.saturating_sub(REACH_BYTES))..around.start];
    // A sentence may be wrapped over two lines.
    let last = above.lines().next_back().filter(|_| goes_on(line));
    let next = raw[around.end..].lines().nth(1).filter(|it| goes_on(it));
    let rest = after.trim_start_matches(['`', ' ']);
    is_said_before(&without_paths(last.unwrap_or_default(), before))
        || is_said_after(&without_paths(after, next.unwrap_or_default()))
        || rest.starts_with("→ `")
        || rest.starts_with("-> `")
        || (is_row(line) && is_in_an_old_column(above, before))
        || (is_part(line) && lead(above).is_some_and(labels_the_past))
        || is_under_the_past(document, span.start)
}

fn is_said_before(text: &str) -> bool {
    let words = &LINT_TABLE.stale;
    let clause = spaced_words(text.rsplit(ends_clause).next().unwrap_or_default());
    let start = clause.rmatch_indices(' ').nth(words.near_words);
    let near = &clause[start.map_or(0, |(at, _)| at)..];
    words.before.occur_in(near) || words.just_before.end(near)
}

fn is_said_after(text: &str) -> bool {
    let words = &LINT_TABLE.stale;
    let clause = spaced_words(text.split(ends_clause).next().unwrap_or_default());
    let end = clause.match_indices(' ').nth(words.near_words);
    let near = &clause[..end.map_or(clause.len(), |(at, _)| at + 1)];
    words.after.occur_in(near) || words.just_after.open(near)
}

/// Whether the column that follows `before` is headed "Old", or a later one "Replacement".
fn is_in_an_old_column(above: &str, before: &str) -> bool {
    let words = &LINT_TABLE.stale;
    let header = above.lines().rev().take_while(|row| is_row(row)).last();
    let heads = header.into_iter().flat_map(|header| header.split('|'));
    let mut heads = heads.skip(before.matches('|').count()).map(spaced_words);
    heads.next().is_some_and(|own| words.old_columns.open(&own))
        || heads.any(|later| words.new_columns.open(&later))
}

/// The line that leads in the list or the table with which `above` ends.
fn lead(above: &str) -> Option<&str> {
    let lead = above.lines().rfind(|it| !it.is_empty() && !is_part(it));
    lead.filter(|lead| lead.trim_end().ends_with([':', '*']))
}

fn is_under_the_past(document: &Document, offset: usize) -> bool {
    let headings = &document.outline().headings;
    let earlier = &headings[..headings.partition_point(|it| it.offset < offset)];
    // Only the headings on the way down to it count, and not those of earlier sections.
    let mut level = usize::MAX;
    earlier.iter().rev().any(|heading| {
        let is_above = heading.level < level;
        level = level.min(heading.level);
        is_above && labels_the_past(&heading.title)
    })
}

/// "Removed" and "Retired paths" do, and "Deleted users" doesn't.
fn labels_the_past(label: &str) -> bool {
    let words = &LINT_TABLE.stale;
    let label = spaced_words(label);
    words.labels.end(&label) || (words.labels.occur_in(&label) && words.labelled.occur_in(&label))
}

fn is_row(line: &str) -> bool {
    line.trim_start().starts_with('|') || line.contains(" | ") || line.contains("-|-")
}

/// Whether a line belongs to a list or a table.
fn is_part(line: &str) -> bool {
    is_row(line) || lines::is_item(line) || line.starts_with([' ', '\t'])
}

/// Whether a line can be the rest of the one above.
fn goes_on(line: &str) -> bool {
    !lines::is_item(line) && !is_row(line) && !line.starts_with('#')
}

fn ends_clause(ch: char) -> bool {
    ".;!?。".contains(ch)
}

/// Two lines without the words that are paths, so that what is said of a list of them is near to
/// each. What is left has a full stop only where a sentence ends.
fn without_paths(first: &str, second: &str) -> String {
    let text = format!("{first} {second}").replace("e.g.", "for example");
    let kept = text.split_whitespace().map(|word| {
        let bare = word.trim_end_matches(|ch: char| !ch.is_alphanumeric());
        let is_path = bare.is_ascii() && bare.contains(['/', '.']);
        if is_path { &word[bare.len()..] } else { word }
    });
    kept.collect::<Vec<_>>().join(" ")
}
