//! `ignored-scope-key`

use crate::lint::finding::{Edit, Finding};
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::Kind;
use crate::text::format::figure;
use crate::text::lines;
use crate::workspace::instructions::{ForeignScope, scope};
use crate::workspace::{Document, Instructions};

pub(crate) static LINT: Lint = Lint {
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
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let rules = input.unscoped().filter(|file| file.is_rule());
    rules.filter_map(|rule| always_on(input, rule)).collect()
}

fn always_on(input: &LintInput, rule: &Instructions) -> Option<Finding> {
    let frontmatter = &rule.document.frontmatter;
    let ForeignScope { key, patterns } =
        ForeignScope::find(frontmatter, &input.workspace.spec.loading.frontmatter)?;
    let tokens = input.count(rule.text());
    let when = if rule.kind == Kind::Rule {
        "in every session"
    } else {
        "for every file in its folder"
    };
    let message = format!(
        "Claude Code ignores `{key}`, so this rule's {} tokens load {when}",
        figure(tokens)
    );
    let next_step = match patterns {
        Some(_) => "list the same patterns under `paths`",
        None => "give it `paths`, or make it a skill if it is for a kind of task",
    };
    let span = frontmatter
        .key_line(&rule.document.raw, key)
        .unwrap_or_default();
    let fix = patterns.and_then(|patterns| with_paths(input, rule, &patterns));
    Some(
        Finding::new(&rule.canonical, message, next_step)
            .at(span)
            .costing(tokens)
            .fixed_by(fix),
    )
}

fn with_paths(input: &LintInput, rule: &Instructions, patterns: &[String]) -> Option<Edit> {
    let Document {
        raw, frontmatter, ..
    } = &*rule.document;
    let patterns: Vec<_> = patterns.iter().map(|pattern| from_root(pattern)).collect();
    let at = frontmatter.yaml.end;
    let end = lines::line_end(raw);
    let items: String = patterns
        .iter()
        .map(|it| format!("  - {}{end}", serde_json::Value::from(&**it)))
        .collect();
    let edit = Edit::new(&rule.canonical, at..at, format!("paths:{end}{items}"));
    let fixed = Document::parse(edit.applied_to(raw), &input.workspace.spec.loading);
    (frontmatter.get("paths").is_none() && fixed.scope?.written() == patterns).then_some(edit)
}

/// Other tools take `./` for the root, and Claude Code matches nothing with it.
fn from_root(pattern: &str) -> String {
    if pattern.starts_with("./") {
        scope::respelt(pattern)
    } else {
        pattern.to_owned()
    }
}
