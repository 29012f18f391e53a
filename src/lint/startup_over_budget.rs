//! `startup-over-budget`

use std::cmp::Reverse;
use std::path::Path;

use super::table::TABLE;
use super::{About, Finding, Lint, Severity, Survey};
use crate::config::{self, Budgeted};
use crate::repository::{ROOT, shown};
use crate::tokens::Tokens;
use crate::window::Item;
use crate::words::figure;

pub static LINT: Lint = Lint {
    name: "startup-over-budget",
    severity: Severity::Warning,
    summary: "always-loaded text over 10,000 tokens, or over a budget that you set",
    explanation: "\
The start files, their imports, rules without `paths`, and the descriptions of skills and agents are sent with every \
request, and return whole after every compaction.

Move what concerns some files to rules with `paths`, and what concerns some tasks to skills. Or set your own limit as \
`budgets.startup` in `.ctxplan.yaml`. Passing a budget that you set, for `startup` or for a category, is an error. \
The finding stands at the largest file.",
    about: About::Session,
    check,
};

/// How many of the largest files a message names.
const NAMED: usize = 3;

fn check(survey: &Survey) -> Vec<Finding> {
    let set = survey.config.budgets.iter().filter_map(|(&budgeted, &budget)| over(survey, budgeted, budget.into()));
    let errors = set.map(|finding| Finding { severity: Some(Severity::Error), ..finding });
    let is_unset = survey.config.budget(Budgeted::Startup).is_none();
    errors.chain(is_unset.then(|| over(survey, Budgeted::Startup, TABLE.startup_tokens)).flatten()).collect()
}

fn over(survey: &Survey, budgeted: Budgeted, budget: Tokens) -> Option<Finding> {
    let spent = Some(survey.window.spent(budgeted)).filter(|spent| *spent > budget)?;
    let counts = |item: &&Item| budgeted == Budgeted::Startup || budgeted == Budgeted::Category(item.category());
    let sized = |item: &Item| Some((survey.reader().real(item.path.as_ref()?)?, item.tokens));
    let mut files: Vec<_> = survey.window.items.iter().filter(counts).filter_map(sized).collect();
    files.sort_by_key(|(_, tokens)| Reverse(*tokens));
    let largest = files.iter().take(NAMED).map(|(real, tokens)| format!("{} ({})", shown(real), figure(*tokens)));
    let largest = largest.collect::<Vec<_>>().join(", ");
    let message = format!(
        "every session starts with {} tokens{}, {} over the budget of {}{}",
        figure(spent),
        if budgeted == Budgeted::Startup { " from this repository".to_owned() } else { format!(" of {budgeted}") },
        figure(spent - budget),
        figure(budget),
        if largest.is_empty() { largest } else { format!("; the most are from {largest}") },
    );
    let path = files.into_iter().next().map_or_else(|| Path::new(ROOT).join(config::FILE_NAME), |(real, _)| real);
    let next_step =
        format!("move text to rules with `paths` or to skills, or set `budgets.{budgeted}` in {}", config::FILE_NAME);
    Some(
        Finding::new(&path, message, next_step)
            .about(format!("{budgeted} in {}", shown(survey.cwd())))
            .costing(spent - budget),
    )
}
