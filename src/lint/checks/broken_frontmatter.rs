//! `broken-frontmatter`

use std::path::Path;

use crate::lint::finding::{Edit, Finding};
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::ConfigDir;
use crate::text::lines;
use crate::workspace::{Document, FileRole, Frontmatter, Mistake, MistakeKind};

pub(crate) static LINT: Lint = Lint {
    name: "broken-frontmatter",
    severity: Severity::Error,
    summary: "frontmatter that Claude Code drops or misreads",
    explanation: "\
Frontmatter runs from a `---` on the very first line to the next `---`, even one in mid-line. If \
it starts later, never ends or is not YAML, Claude Code loses every key without a word: a rule \
loads always, a skill has no description, an agent is left out. In a description without quotes, \
` #` starts a comment.

Mend the YAML, most often by quoting a value. `--fix` quotes patterns that start with `*`, and \
removes blank lines above the first `---`. Slips that Claude Code repairs, and faults that cost a \
rule nothing, are not reported.",
    granularity: Granularity::File,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in input.unscoped() {
        let Document {
            raw, frontmatter, ..
        } = &*file.document;
        findings.extend(finding(
            input,
            &file.canonical,
            raw,
            frontmatter,
            file.role(),
        ));
    }
    for (canonical, document) in input
        .placed_in(ConfigDir::Agents)
        .filter_map(|path| input.open(path))
    {
        let Document {
            raw, frontmatter, ..
        } = &*document;
        findings.extend(finding(
            input,
            &canonical,
            raw,
            frontmatter,
            FileRole::Agent,
        ));
    }
    for skill in &input.skills {
        findings.extend(finding(
            input,
            &skill.canonical,
            &skill.raw,
            &skill.frontmatter,
            FileRole::Skill,
        ));
    }
    findings
}

fn finding(
    input: &LintInput,
    canonical: &Path,
    raw: &str,
    frontmatter: &Frontmatter,
    role: FileRole,
) -> Option<Finding> {
    let mistake = Mistake::find(raw, frontmatter, role)?;
    let edit = match mistake.kind {
        MistakeKind::Displaced => {
            without_blank_start(canonical, raw, mistake.span.end - "---".len())
        }
        MistakeKind::NotYaml { .. } => Some(with_quoted_stars(canonical, raw, frontmatter)),
        _ => None,
    };
    let syntax = &input.workspace.spec.loading.frontmatter;
    let fix = edit.filter(|edit| {
        Frontmatter::parse(&edit.applied_to(raw), syntax)
            .keys()
            .next()
            .is_some()
    });
    let finding = Finding::new(canonical, mistake.message(), mistake.next_step());
    Some(finding.at(mistake.span).fixed_by(fix))
}

/// Takes out what precedes the `---` at `opening`, if that is only white space.
fn without_blank_start(canonical: &Path, raw: &str, opening: usize) -> Option<Edit> {
    let blank = raw.len() - raw.trim_start_matches('\u{feff}').len()..opening;
    raw[blank.clone()]
        .trim()
        .is_empty()
        .then(|| Edit::new(canonical, blank, ""))
}

/// In YAML a bare `*` starts an alias, so `- *.ts` becomes `- '*.ts'`.
fn with_quoted_stars(canonical: &Path, raw: &str, frontmatter: &Frontmatter) -> Edit {
    let mut quoted = String::new();
    for line in raw[frontmatter.yaml.clone()].split_inclusive('\n') {
        let item = lines::unmarked(line).trim_end();
        if item.starts_with('*') && !item.contains([' ', '\'']) {
            quoted += &line.replacen(item, &format!("'{item}'"), 1);
        } else {
            quoted += line;
        }
    }
    Edit::new(canonical, frontmatter.yaml.clone(), quoted)
}
