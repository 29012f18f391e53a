//! `ignored-scope-key`

use std::collections::BTreeMap;

use super::finding::Edit;
use super::table::{TABLE, Words};
use super::{About, Finding, Lint, Severity, Survey, dead_glob, text};
use crate::rules::Kind;
use crate::words::figure;
use crate::workspace::{Document, Frontmatter, Instructions, Scope};

pub static LINT: Lint = Lint {
    name: "ignored-scope-key",
    severity: Severity::Warning,
    summary: "`globs:`, `alwaysApply:` and the like, which leave a rule always on",
    explanation: "\
Claude Code scopes a rule by `paths` and by nothing else. A rule that has only another tool's key, such as `globs`, \
`applyTo` or `alwaysApply: false`, loads whatever the task.

Give the rule `paths`. `--fix` copies the patterns there if each matches a file, and leaves the other key for the tool that reads it. A rule \
that is meant for a kind of task, and not for a kind of file, is better made a skill.",
    about: About::File,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let rules =
        survey.unscoped().filter(|file| matches!(file.kind, Kind::Rule | Kind::PathRule) && file.import.is_none());
    rules.filter_map(|rule| always_on(survey, rule)).collect()
}

fn always_on(survey: &Survey, rule: &Instructions) -> Option<Finding> {
    let (frontmatter, words) = (&rule.document.frontmatter, &TABLE.scope_keys);
    let switch = |switches: &BTreeMap<String, Words>| {
        frontmatter.keys().find(|key| {
            let value = frontmatter.text(key).unwrap_or_default();
            switches.get(&folded(key)).is_some_and(|values| values.has(folded(&value)))
        })
    };
    let scope = |key| Scope::new(frontmatter.strings(key), &survey.workspace.rules.loading.frontmatter);
    let keys = || frontmatter.keys().filter(|key| words.patterns.has(folded(key)));
    if switch(&words.always).is_some() || keys().any(|key| takes_everything(frontmatter, key)) {
        return None;
    }
    let patterns = keys().find_map(|key| Some((key, scope(key)?.written())));
    let key = patterns.as_ref().map(|(key, _)| *key).or_else(|| switch(&words.sometimes))?;
    let tokens = survey.count(rule.text());
    let when = if rule.kind == Kind::Rule { "in every session" } else { "for every file in its folder" };
    let message = format!("Claude Code ignores `{key}`, so this rule's {} tokens load {when}", figure(tokens));
    let next_step = match patterns {
        Some(_) => "list the same patterns under `paths`",
        None => "give it `paths`, or make it a skill if it is for a kind of task",
    };
    let span = text::key_line(&rule.document.raw, frontmatter, key).unwrap_or_default();
    let fix = patterns.and_then(|(_, patterns)| with_paths(survey, rule, &patterns));
    Some(Finding::new(&rule.real, message, next_step).at(span).costing(tokens).fixed_by(fix))
}

fn folded(word: &str) -> String {
    word.to_lowercase().replace(['-', '_'], "")
}

fn takes_everything(frontmatter: &Frontmatter, key: &str) -> bool {
    let mut patterns = frontmatter.strings(key).into_iter().flat_map(|value| value.split(','));
    patterns.any(|pattern| TABLE.scope_keys.everything.has(pattern.trim()))
}

fn with_paths(survey: &Survey, rule: &Instructions, patterns: &[String]) -> Option<Edit> {
    let Document { raw, frontmatter, .. } = &*rule.document;
    // Other tools take `./` for the root, and Claude Code matches nothing with it.
    let respelt =
        |pattern: &String| if pattern.starts_with("./") { dead_glob::respelt(pattern) } else { pattern.clone() };
    let patterns: Vec<_> = patterns.iter().map(respelt).collect();
    let (at, end) = (frontmatter.yaml.end, text::line_end(raw));
    let items: String = patterns.iter().map(|it| format!("  - {}{end}", serde_json::Value::from(&**it))).collect();
    let edit = Edit::new(&rule.real, at..at, format!("paths:{end}{items}"));
    let fixed = Document::parse(edit.applied_to(raw), &survey.workspace.rules.loading);
    (frontmatter.get("paths").is_none() && fixed.scope?.written() == patterns).then_some(edit)
}
