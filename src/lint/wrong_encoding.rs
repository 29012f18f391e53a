//! `wrong-encoding`

use std::path::Path;

use super::{About, Finding, Lint, Severity, Survey};

pub static LINT: Lint = Lint {
    name: "wrong-encoding",
    severity: Severity::Error,
    summary: "an instruction file, skill or agent that is not UTF-8",
    explanation: "\
Claude Code reads every file as UTF-8. A file in UTF-16, which Windows PowerShell writes with `>`, reaches Claude as \
noise, and its imports and frontmatter are lost. One in an encoding such as Latin-1 loses each letter outside ASCII.

Save the file as UTF-8. A byte-order mark does no harm.",
    about: About::File,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    // The client leaves out an agent or an output style that it can't make sense of, so those are found by place.
    let config = survey.cwd().join(".claude");
    let is_listed = |path: &&Path| ["agents", "output-styles"].iter().any(|dir| path.starts_with(config.join(dir)));
    let listed = survey.markdown.iter().copied().filter(is_listed).filter_map(|path| survey.open(path));
    let listed: Vec<_> = listed.collect();
    let documents = survey.documents().chain(listed.iter().map(|(real, document)| (&**real, &**document)));
    let texts = documents.map(|(real, document)| (real, &document.raw));
    let texts = texts.chain(survey.skills.iter().map(|skill| (&*skill.real, &skill.raw)));
    texts.filter_map(|(real, raw)| misread(survey, real, raw)).collect()
}

fn misread(survey: &Survey, real: &Path, raw: &str) -> Option<Finding> {
    const NEXT_STEP: &str = "save it as UTF-8";
    if raw.contains('\0') {
        return Some(Finding::new(real, "this file has NUL bytes, like UTF-16, so Claude gets noise", NEXT_STEP));
    }
    let at = raw.find(char::REPLACEMENT_CHARACTER)?;
    // A file may hold the replacement character itself, in good UTF-8.
    str::from_utf8(&survey.reader().bytes(real)?).err()?;
    let finding = Finding::new(real, "this file is not UTF-8, so Claude loses its letters outside ASCII", NEXT_STEP);
    Some(finding.at(at..at + char::REPLACEMENT_CHARACTER.len_utf8()))
}
