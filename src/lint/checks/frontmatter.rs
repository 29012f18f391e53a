//! The lints on frontmatter that doesn't do what it was written for.

use std::path::Path;

use crate::lint::{Edit, Finding, Granularity, Lint, LintInput, Severity};
use crate::spec::{ConfigDir, Kind};
use crate::text::format::figure;
use crate::text::lines;
use crate::workspace::instructions::{ForeignScope, scope};
use crate::workspace::{Document, FileRole, Frontmatter, Instructions, Mistake};

pub(crate) static BROKEN_FRONTMATTER: Lint = Lint {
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
    check: broken_frontmatter,
};

pub(crate) static IGNORED_SCOPE_KEY: Lint = Lint {
    name: "ignored-scope-key",
    severity: Severity::Warning,
    summary: "`globs:`, `alwaysApply:` and the like, which leave a rule always on",
    explanation: "\
Claude Code scopes a rule by `paths` and by nothing else. A rule that has only another tool's \
key, such as `globs`, `applyTo` or `alwaysApply: false`, loads whatever the task.

Give the rule `paths`. `--fix` copies the patterns there if each matches a file, and leaves the \
other key for the tool that reads it. A rule that is meant for a kind of task, and not for a kind \
of file, is better made a skill.",
    granularity: Granularity::File,
    check: ignored_scope_key,
};

fn broken_frontmatter(input: &LintInput) -> Vec<Finding> {
    let syntax = &input.workspace.spec.loading.frontmatter;
    let mut findings = Vec::new();
    let mut check = |path: &Path, raw: &str, frontmatter: &Frontmatter, role: FileRole| {
        let Some(mistake) = Mistake::in_frontmatter(raw, frontmatter, role) else {
            return;
        };
        let repair = mistake
            .repair
            .map(|(span, text)| Edit::new(path, span, text));
        // A repair counts only if the client then finds keys.
        let fix = repair.filter(|it| {
            Frontmatter::parse(&it.applied_to(raw), syntax)
                .keys()
                .count()
                > 0
        });
        let finding = Finding::new(path, mistake.cause, mistake.remedy);
        findings.push(finding.at(mistake.span).fixed_by(fix));
    };
    // A rule that loses its frontmatter loses its `paths`, so it is among the unscoped files.
    for file in input.unscoped() {
        let document = &file.document;
        check(
            &file.canonical,
            &document.raw,
            &document.frontmatter,
            file.role(),
        );
    }
    for (path, agent) in input.placed_in(ConfigDir::Agents) {
        check(&path, &agent.raw, &agent.frontmatter, FileRole::Agent);
    }
    for skill in &input.skills {
        let path = &skill.canonical;
        check(path, &skill.raw, &skill.frontmatter, FileRole::Skill);
    }
    findings
}

fn ignored_scope_key(input: &LintInput) -> Vec<Finding> {
    let rules = input.unscoped().filter(|file| file.is_rule());
    rules.filter_map(|rule| always_on(input, rule)).collect()
}

fn always_on(input: &LintInput, rule: &Instructions) -> Option<Finding> {
    let frontmatter = &rule.document.frontmatter;
    let syntax = &input.workspace.spec.loading.frontmatter;
    let ForeignScope { key, patterns } = ForeignScope::find(frontmatter, syntax)?;
    let tokens = input.count(rule.text());
    let size = figure(tokens);
    let when = match rule.kind {
        Kind::Rule => "in every session",
        _ => "for every file in its folder",
    };
    let message = format!("Claude Code ignores `{key}`, so this rule's {size} tokens load {when}");
    let next_step = match patterns {
        Some(_) => "list the same patterns under `paths`",
        None => "give it `paths`, or make it a skill if it is for a kind of task",
    };
    let line = frontmatter.key_line(&rule.document.raw, key);
    let fix = patterns.and_then(|patterns| with_paths(input, rule, patterns));
    let finding = Finding::new(&rule.canonical, message, next_step).costing(tokens);
    Some(finding.at(line.unwrap_or_default()).fixed_by(fix))
}

fn with_paths(input: &LintInput, rule: &Instructions, mut patterns: Vec<String>) -> Option<Edit> {
    let (raw, frontmatter) = (&rule.document.raw, &rule.document.frontmatter);
    let end = lines::line_end(raw);
    let mut text = format!("paths:{end}");
    for pattern in &mut patterns {
        // Other tools take `./` for the root, and Claude Code matches nothing with it.
        if pattern.starts_with("./") {
            *pattern = scope::respelt(pattern);
        }
        // A string of JSON is a quoted string of YAML.
        text += &format!("  - {}{end}", serde_json::Value::from(pattern.as_str()));
    }
    let at = frontmatter.yaml.end;
    let edit = Edit::new(&rule.canonical, at..at, text);
    let fixed = Document::parse(edit.applied_to(raw), &input.workspace.spec.loading);
    // A second `paths` would break the YAML, and the client must read the new one as it is meant.
    (frontmatter.get("paths").is_none() && fixed.scope?.written() == patterns).then_some(edit)
}
