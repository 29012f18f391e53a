//! `startup-over-budget`

use std::cmp::Reverse;
use std::path::Path;

use crate::config;
use crate::config::Budgeted;
use crate::files::{ROOT, display_path};
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::LINT_TABLE;
use crate::text::format::figure;
use crate::window::{Budget, Item};

pub(crate) static LINT: Lint = Lint {
    name: "startup-over-budget",
    severity: Severity::Warning,
    summary: "always-loaded text over 10,000 tokens, or over a budget that you set",
    explanation: "\
The start files, their imports, rules without `paths`, and the descriptions of skills and agents \
are sent with every request, and return whole after every compaction.

Move what concerns some files to rules with `paths`, and what concerns some tasks to skills. Or \
set your own limit as `budgets.startup` in `.ctxplan.yaml`. Passing a budget that you set, for \
`startup` or for a category, is an error. The finding stands at the largest file.",
    granularity: Granularity::Session,
    check,
};

/// How many of the largest files a message names.
const NAMED: usize = 3;

fn check(input: &LintInput) -> Vec<Finding> {
    let mut findings = Vec::new();
    for budget in Budget::all(&input.window, &input.config.budgets)
        .into_iter()
        .filter(|budget| budget.is_over())
    {
        findings.push(Finding {
            severity: Some(Severity::Error),
            ..finding(input, budget)
        });
    }
    let usual = Budget::new(&input.window, Budgeted::Startup, LINT_TABLE.startup_tokens);
    if usual.is_over() && !input.config.budgets.contains_key(&Budgeted::Startup) {
        findings.push(finding(input, usual));
    }
    findings
}

fn finding(
    input: &LintInput,
    Budget {
        budgeted,
        limit,
        spent,
    }: Budget,
) -> Finding {
    let counts = |item: &&Item| {
        budgeted == Budgeted::Startup || budgeted == Budgeted::Category(item.category())
    };
    let sized = |item: &Item| {
        Some((
            input.reader().canonicalize(item.path.as_ref()?)?,
            item.tokens,
        ))
    };
    let mut files: Vec<_> = input
        .window
        .items
        .iter()
        .filter(counts)
        .filter_map(sized)
        .collect();
    files.sort_by_key(|(_, tokens)| Reverse(*tokens));
    let largest = files
        .iter()
        .take(NAMED)
        .map(|(canonical, tokens)| format!("{} ({})", display_path(canonical), figure(*tokens)));
    let largest = largest.collect::<Vec<_>>().join(", ");
    let message = format!(
        "every session starts with {} tokens{}, {} over the budget of {}{}",
        figure(spent),
        if budgeted == Budgeted::Startup {
            " from this repository".to_owned()
        } else {
            format!(" of {budgeted}")
        },
        figure(spent - limit),
        figure(limit),
        if largest.is_empty() {
            largest
        } else {
            format!("; the most are from {largest}")
        },
    );
    let path = files.into_iter().next().map_or_else(
        || Path::new(ROOT).join(config::FILE_NAME),
        |(canonical, _)| canonical,
    );
    let next_step = format!(
        "move text to rules with `paths` or to skills, or set `budgets.{budgeted}` in {}",
        config::FILE_NAME
    );
    Finding::new(&path, message, next_step)
        .about(format!("{budgeted} in {}", display_path(input.cwd())))
        .costing(spent - limit)
}
