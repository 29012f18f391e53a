//! `wrong-encoding`

use std::path::Path;

use crate::files::WarningKind;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::ConfigDir;
use crate::workspace::encoding_problem;

pub(crate) static LINT: Lint = Lint {
    name: "wrong-encoding",
    severity: Severity::Error,
    summary: "an instruction file, skill or agent that is not UTF-8",
    explanation: "\
Claude Code reads every file as UTF-8. A file in UTF-16, which Windows PowerShell writes with \
`>`, reaches Claude as noise, and its imports and frontmatter are lost. One in an encoding such \
as Latin-1 loses each letter outside ASCII.

Save the file as UTF-8. A byte-order mark does no harm.",
    granularity: Granularity::File,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let listed = input
        .placed_in(ConfigDir::Agents)
        .chain(input.placed_in(ConfigDir::OutputStyles))
        .filter_map(|path| input.open(path));
    let listed: Vec<_> = listed.collect();
    let documents = input.documents().chain(
        listed
            .iter()
            .map(|(canonical, document)| (&**canonical, &**document)),
    );
    let texts = documents.map(|(canonical, document)| (canonical, &document.raw));
    let texts = texts.chain(
        input
            .skills
            .iter()
            .map(|skill| (&*skill.canonical, &skill.raw)),
    );
    texts
        .filter_map(|(canonical, raw)| misread(input, canonical, raw))
        .collect()
}

fn misread(input: &LintInput, canonical: &Path, raw: &str) -> Option<Finding> {
    const NEXT_STEP: &str = "save it as UTF-8";
    if encoding_problem(input.reader(), canonical, raw)? == WarningKind::NulBytes {
        return Some(Finding::new(
            canonical,
            "this file has NUL bytes, like UTF-16, so Claude gets noise",
            NEXT_STEP,
        ));
    }
    let at = raw.find(char::REPLACEMENT_CHARACTER)?;
    let finding = Finding::new(
        canonical,
        "this file is not UTF-8, so Claude loses its letters outside ASCII",
        NEXT_STEP,
    );
    Some(finding.at(at..at + char::REPLACEMENT_CHARACTER.len_utf8()))
}
