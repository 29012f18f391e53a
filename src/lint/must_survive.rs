//! `must-survive`

use std::cell::LazyCell;
use std::path::Path;

use super::{About, Finding, Lint, Severity, Survey};
use crate::config;
use crate::repository::{ROOT, shown};

pub static LINT: Lint = Lint {
    name: "must-survive",
    severity: Severity::Error,
    summary: "a phrase from `must_survive` that isn't certain to be in the next window",
    explanation: "\
`must_survive` in `.ctxplan.yaml` lists phrases that Claude has to see at all times. Only what loads at the start is \
certain to return after a compaction. Nested files, rules with `paths` and skills may not, and comments and \
frontmatter are never sent.

Put the phrase in the root CLAUDE.md, in one of its imports or in a rule without `paths`. Case and line breaks don't \
count.",
    about: About::Line,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let survival = &survey.workspace.rules.survival;
    let lasting = LazyCell::new(|| {
        let items = survey.window.items.iter().filter(|item| survival.fate(item.kind).lasts());
        items.map(|item| folded(item.text())).collect::<Vec<_>>()
    });
    let elsewhere = LazyCell::new(|| {
        let on_demand =
            survey.on_demand().map(|(real, it)| (real, &*it.text, "which loads only after a matching read"));
        let skills = survey.skills.iter().map(|it| (&*it.real, it.body(), "which loads only when it is invoked"));
        let stripped = survey.documents().map(|(real, it)| (real, &*it.raw, "in a part that is never sent"));
        on_demand.chain(skills).chain(stripped).map(|(real, text, why)| (real, folded(text), why)).collect::<Vec<_>>()
    });
    let path = Path::new(ROOT).join(config::FILE_NAME);
    let settings = LazyCell::new(|| survey.reader().text(&path).unwrap_or_default());
    let lost = |phrase: &String| {
        let wanted = Some(folded(phrase)).filter(|wanted| !lasting.iter().any(|text| text.contains(wanted)))?;
        let holder = elsewhere.iter().find(|(_, text, _)| text.contains(&wanted));
        let found = holder.map_or("no file that loads has it".to_owned(), |(real, _, why)| {
            format!("it is in {}, {why}", shown(real))
        });
        let message = format!("\"{phrase}\" may be gone after a compaction: {found}");
        let span = settings.find(phrase).map(|at| at..at + phrase.len()).unwrap_or_default();
        Some(
            Finding::new(&path, message, "put it in the root CLAUDE.md, or in a rule without `paths`")
                .at(span)
                .about(phrase),
        )
    };
    survey.config.must_survive.iter().filter_map(lost).collect()
}

fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
