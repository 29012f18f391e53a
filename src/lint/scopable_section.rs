//! `scopable-section`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::table::TABLE;
use super::{About, Finding, Lint, Severity, Survey, text};
use crate::markdown::{self, Heading};
use crate::repository::shown;
use crate::rules::Kind;
use crate::words::figure;
use crate::workspace::Instructions;

pub static LINT: Lint = Lint {
    name: "scopable-section",
    severity: Severity::Note,
    summary: "a long root section about one folder, which a path rule would serve",
    explanation: "\
A section of the root instructions is sent in every session, even if it only matters in one folder. As a rule with \
`paths` it would load when a file there is read.

Move it to `.claude/rules/`, unless Claude needs it before it opens any such file. A section is reported if it is \
long, its heading names the folder, nearly all its paths lie there, and the folder is a small part of the repository.",
    about: About::Line,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in survey.at_start().iter().filter(|file| file.kind == Kind::Instructions) {
        let (text, mut reported_to) = (file.text(), 0);
        let headings = markdown::headings(text);
        for (index, heading) in headings.iter().enumerate() {
            let next = headings[index + 1..].iter().find(|next| next.level <= heading.level);
            let end = next.map_or(text.len(), |next| next.offset);
            if heading.offset >= reported_to
                && let Some(finding) = scopable(survey, file, heading, &text[heading.offset..end])
            {
                findings.push(finding);
                reported_to = end;
            }
        }
    }
    findings
}

fn scopable(survey: &Survey, file: &Instructions, heading: &Heading, section: &str) -> Option<Finding> {
    let limits = &TABLE.section;
    // A token has at least one byte, which spares most sections the rest.
    let mentions = (section.len() as i64 >= limits.least_tokens).then(|| mentions(survey, section))?;
    let title = text::spaced_words(&heading.title);
    let is_named = |folder: &&Path| {
        let name = text::spaced_words(&folder.file_name().unwrap_or_default().to_string_lossy());
        *folder != survey.cwd() && folder.starts_with(survey.cwd()) && title.contains(&name)
    };
    let named: BTreeSet<_> = mentions.iter().flat_map(|path| path.ancestors()).filter(is_named).collect();
    let folder = named.into_iter().rev().filter(|folder| survey.reader().is_folder(folder)).find(|folder| {
        let inside = mentions.iter().filter(|path| path.starts_with(folder)).count();
        inside >= limits.least_mentions && inside as f64 >= limits.mention_share * mentions.len() as f64
    })?;
    let tokens = Some(survey.count(section)).filter(|tokens| *tokens >= limits.least_tokens)?;
    let files_in =
        |folder: &Path| survey.repository.paths().iter().filter(|path| path.starts_with(folder)).count() as f64;
    if files_in(folder) > limits.largest_share * files_in(survey.cwd()) {
        return None;
    }
    let name = shown(folder.strip_prefix(survey.cwd()).ok()?);
    let message = format!("this section is about {name}/, but its {} tokens load in every session", figure(tokens));
    let next_step = format!("move it to a rule with `paths: \"{name}/**/*\"`");
    let span = text::line_around(&file.document.raw, file.document.raw_offset(heading.offset));
    Some(Finding::new(&file.real, message, next_step).at(span).about(name).costing(tokens))
}

/// The paths that a section speaks of. A page to read or a command to run is not its subject.
fn mentions(survey: &Survey, section: &str) -> Vec<PathBuf> {
    let words = section.split(|letter: char| letter.is_whitespace() || "`()[],;:\"'*".contains(letter));
    let words = words.filter(|word| word.contains('/') && !word.starts_with(['.', '/']));
    let paths = words.map(|word| survey.cwd().join(word.trim_end_matches(['.', '/'])));
    paths.filter(|path| !TABLE.names.is_markdown(path) && survey.reader().real(path).is_some()).collect()
}
