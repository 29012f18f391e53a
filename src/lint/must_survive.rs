//! `must-survive`

use std::cell::LazyCell;
use std::path::Path;

use regex::Regex;

use super::{About, Finding, Lint, Severity, Survey};
use crate::repository::{ROOT, shown};
use crate::{config, markdown};

pub static LINT: Lint = Lint {
    name: "must-survive",
    severity: Severity::Error,
    summary: "a phrase from `must_survive` that isn't certain to be in the next window",
    explanation: "\
`must_survive` in `.ctxplan.yaml` lists phrases that Claude has to see at all times. Only what loads at the start is \
certain to return after a compaction. Nested files, rules with `paths` and skills may not, and comments and \
frontmatter are never sent.

Put the phrase in the root CLAUDE.md, in one of its imports or in a rule without `paths`. Case, line breaks and \
emphasis don't count, and the phrase has to stand as whole words.",
    about: About::Line,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let path = Path::new(ROOT).join(config::FILE_NAME);
    let settings = LazyCell::new(|| survey.reader().text(&path).unwrap_or_default());
    let lost = |phrase: &String| {
        let wanted = markdown::phrase(phrase).filter(|wanted| !lasts(survey, wanted))?;
        let message = format!("\"{phrase}\" may be gone after a compaction: {}", whereabouts(survey, &wanted));
        let span = settings.find(phrase).map(|at| at..at + phrase.len()).unwrap_or_default();
        let finding = Finding::new(&path, message, "put it in the root CLAUDE.md, or in a rule without `paths`");
        Some(finding.at(span).about(phrase))
    };
    survey.config.must_survive.iter().filter_map(lost).collect()
}

fn lasts(survey: &Survey, phrase: &Regex) -> bool {
    let survival = &survey.workspace.rules.survival;
    survey.window.items.iter().any(|item| survival.fate(item.kind).lasts() && markdown::has_whole(item.text(), phrase))
}

/// Where a phrase stands that no lasting file has.
fn whereabouts(survey: &Survey, phrase: &Regex) -> String {
    let on_demand = survey.on_demand().map(|(real, it)| (real, &*it.text, "which loads only after a matching read"));
    let skills = survey.skills.iter().map(|it| (&*it.real, it.body(), "which loads only when it is invoked"));
    let stripped = survey.documents().map(|(real, it)| (real, &*it.raw, "in a part that is never sent"));
    match on_demand.chain(skills).chain(stripped).find(|(_, text, _)| markdown::has_whole(text, phrase)) {
        Some((real, _, why)) => format!("it is in {}, {why}", shown(real)),
        None => "no file that loads has it".to_owned(),
    }
}
