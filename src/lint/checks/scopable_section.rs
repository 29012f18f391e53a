//! `scopable-section`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::display_path;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::{Kind, LINT_TABLE};
use crate::text::format::figure;
use crate::text::markdown::Heading;
use crate::text::{lines, phrase};
use crate::workspace::Instructions;

pub(crate) static LINT: Lint = Lint {
    name: "scopable-section",
    severity: Severity::Note,
    summary: "a long root section about one folder, which a path rule would serve",
    explanation: "\
A section of the root instructions is sent in every session, even if it only matters in one \
folder. As a rule with `paths` it would load when a file there is read.

Move it to `.claude/rules/`, unless Claude needs it before it opens any such file. A section is \
reported if it is long, its heading names the folder, nearly all its paths lie there, and the \
folder is a small part of the repository.",
    granularity: Granularity::Line,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in input
        .at_start()
        .iter()
        .filter(|file| file.kind == Kind::Instructions)
    {
        let document = &file.document;
        let mut reported_to = 0;
        for (heading, section) in document.outline().sections(document.raw.len()) {
            if section.start >= reported_to
                && let Some(finding) =
                    scopable(input, file, heading, document.text_of(section.clone()))
            {
                findings.push(finding);
                reported_to = section.end;
            }
        }
    }
    findings
}

fn scopable(
    input: &LintInput,
    file: &Instructions,
    heading: &Heading,
    section: &str,
) -> Option<Finding> {
    let limits = &LINT_TABLE.section;
    // A token has at least one byte, which spares most sections the rest.
    let mentions = (section.len() as i64 >= limits.min_tokens).then(|| mentions(input, section))?;
    let title = phrase::spaced_words(&heading.title);
    let is_named = |dir: &&Path| {
        let name = phrase::spaced_words(&dir.file_name().unwrap_or_default().to_string_lossy());
        *dir != input.cwd() && dir.starts_with(input.cwd()) && title.contains(&name)
    };
    let named: BTreeSet<_> = mentions
        .iter()
        .flat_map(|path| path.ancestors())
        .filter(is_named)
        .collect();
    let dir = named
        .into_iter()
        .rev()
        .filter(|dir| input.reader().is_dir(dir))
        .find(|dir| {
            let inside = mentions.iter().filter(|path| path.starts_with(dir)).count();
            inside >= limits.min_mentions
                && inside as f64 >= limits.mention_share * mentions.len() as f64
        })?;
    let tokens = Some(input.count(section)).filter(|tokens| *tokens >= limits.min_tokens)?;
    let files_in = |dir: &Path| {
        input
            .repository
            .paths()
            .iter()
            .filter(|path| path.starts_with(dir))
            .count() as f64
    };
    if files_in(dir) > limits.max_share * files_in(input.cwd()) {
        return None;
    }
    let name = display_path(dir.strip_prefix(input.cwd()).ok()?);
    let message = format!(
        "this section is about {name}/, but its {} tokens load in every session",
        figure(tokens)
    );
    let next_step = format!("move it to a rule with `paths: \"{name}/**/*\"`");
    let span = lines::line_around(&file.document.raw, heading.offset);
    Some(
        Finding::new(&file.canonical, message, next_step)
            .at(span)
            .about(name)
            .costing(tokens),
    )
}

/// The paths that a section speaks of. A page to read or a command to run is not its subject.
fn mentions(input: &LintInput, section: &str) -> Vec<PathBuf> {
    let words = section.split(|ch: char| ch.is_whitespace() || "`()[],;:\"'*".contains(ch));
    let words = words.filter(|word| word.contains('/') && !word.starts_with(['.', '/']));
    let paths = words.map(|word| input.cwd().join(word.trim_end_matches(['.', '/'])));
    paths
        .filter(|path| {
            !LINT_TABLE.names.is_markdown(path) && input.reader().canonicalize(path).is_some()
        })
        .collect()
}
