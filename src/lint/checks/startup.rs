//! The lints on what a repository puts into everyone's sessions.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::config::{self, Budgeted};
use crate::files::{ROOT, display_path};
use crate::lint::{Finding, Granularity, Lint, LintInput, Severity, trim};
use crate::spec::placement::PLACEMENT;
use crate::spec::{Kind, LINT_TABLE};
use crate::text::format::{counted, figure};
use crate::tokens::Tokens;
use crate::window::Budget;
use crate::workspace::Level;

pub(crate) static STARTUP_OVER_BUDGET: Lint = Lint {
    name: "startup-over-budget",
    severity: Severity::Warning,
    summary: "always-loaded text over 10,000 tokens, or over a budget that you set",
    explanation: "\
The start files, their imports, rules without `paths`, and the descriptions of skills and agents \
are sent with every request, and return whole after every compaction.

`ctxplan trim` moves what concerns some files to rules with `paths`, and what concerns some tasks \
to skills. Or set your own limit as `budgets.startup` in `.ctxplan.yaml`. Passing a budget that you \
set, for `startup` or for a category, is an error. With `--base`, passing the usual one is a note. \
All agents' descriptions count as one owner, as \
do all skills', and the finding stands at the largest owner's largest file.",
    granularity: Granularity::Session,
    check: startup_over_budget,
};

pub(crate) static COMMITTED_LOCAL_FILE: Lint = Lint {
    name: "committed-local-file",
    severity: Severity::Warning,
    summary: "a tracked CLAUDE.local.md",
    explanation: "\
CLAUDE.local.md is for one person's notes. Once git tracks it, it loads for everyone, and nobody \
can keep their own there.

Take it out of git with `git rm --cached` and add its name to `.gitignore`. Move what the team \
needs to CLAUDE.md.",
    granularity: Granularity::File,
    check: committed_local_file,
};

/// How many of the largest owners, and of the largest sections, a message names.
const NAMED: usize = 3;

fn startup_over_budget(input: &LintInput) -> Vec<Finding> {
    let over = budgets(input).into_iter().filter(|budget| budget.is_over());
    over.map(|budget| over_budget(input, budget)).collect()
}

/// Those that are set, and the usual one for the start if that has none.
pub(super) fn budgets(input: &LintInput) -> Vec<Budget> {
    let mut budgets = Budget::all(&input.window, &input.config.budgets);
    if !input.config.budgets.contains_key(&Budgeted::Startup) {
        let limit = LINT_TABLE.startup_tokens;
        budgets.push(Budget::new(&input.window, Budgeted::Startup, limit));
    }
    budgets
}

fn over_budget(input: &LintInput, budget: Budget) -> Finding {
    let (budgeted, excess) = (budget.budgeted, budget.spent - budget.limit);
    let whose = match budgeted {
        Budgeted::Startup => "from this repository".to_owned(),
        Budgeted::Category(_) => format!("of {budgeted}"),
    };
    let mut message = format!(
        "every session starts with {} tokens {whose} on {}, {} over the budget of {}",
        figure(budget.spent),
        input.workspace.spec.model.id,
        figure(excess),
        figure(budget.limit),
    );
    let mut path = Path::new(ROOT).join(config::FILE_NAME);
    let mut remedy = "shorten the descriptions, and remove what nobody uses";
    let owners = owners(input, budgeted);
    if let Some(first) = owners.first() {
        let named = owners.iter().map(|it| (it.name.clone(), it.tokens));
        message += &format!("; the most are from {}", largest(named));
        path = first.largest_file.clone();
        // Sections are of no help where most of the tokens are descriptions.
        if first.name == display_path(&path) {
            remedy = "`ctxplan trim` shows what can move to rules and skills";
            let sections = trim::largest_sections(input).into_iter();
            let movable = sections.filter(|(_, tokens)| *tokens >= PLACEMENT.tokens.rule);
            let named = largest(movable.map(|(title, tokens)| (format!("\"{title}\""), tokens)));
            if !named.is_empty() {
                message += &format!("; the largest sections are {named}");
            }
        }
    }
    let file = config::FILE_NAME;
    let next_step = format!("{remedy}; or set `budgets.{budgeted}` in {file}");
    let mut finding = Finding::new(&path, message, next_step).costing(excess);
    // A budget that somebody chose is meant to be kept.
    if input.config.budgets.contains_key(&budgeted) {
        finding.severity = Some(Severity::Error);
    }
    finding.about(format!("{budgeted} in {}", display_path(input.cwd())))
}

fn largest(sized: impl Iterator<Item = (String, Tokens)>) -> String {
    let named = sized.map(|(name, tokens)| format!("{name} ({})", figure(tokens)));
    named.take(NAMED).collect::<Vec<_>>().join(", ")
}

/// A file, or all the descriptions of one kind.
struct Owner {
    name: String,
    tokens: Tokens,
    largest_file: PathBuf,
}

/// What counts against a budget, the largest first.
fn owners(input: &LintInput, budgeted: Budgeted) -> Vec<Owner> {
    let [mut owners, mut agents, mut skills] = [Vec::new(), Vec::new(), Vec::new()];
    for (path, item) in input.start_items() {
        let group = match item.kind {
            Kind::AgentEntry => &mut agents,
            Kind::SkillEntry => &mut skills,
            _ => &mut owners,
        };
        if [Budgeted::Startup, Budgeted::Category(item.category())].contains(&budgeted) {
            group.push(Owner {
                name: display_path(&path),
                tokens: item.tokens,
                largest_file: path,
            });
        }
    }
    for (noun, entries) in [("agent", agents), ("skill", skills)] {
        let largest = entries.iter().max_by_key(|entry| entry.tokens);
        owners.extend(largest.map(|largest| Owner {
            name: format!("the descriptions of {}", counted(entries.len(), noun)),
            tokens: entries.iter().map(|entry| entry.tokens).sum(),
            largest_file: largest.largest_file.clone(),
        }));
    }
    owners.sort_by_key(|owner| Reverse(owner.tokens));
    owners
}

fn committed_local_file(input: &LintInput) -> Vec<Finding> {
    // A `Repository` hides an untracked CLAUDE.local.md, so any that loads here is tracked.
    let local = input.unscoped().filter(|file| file.level == Level::Local);
    let findings = local.filter(|file| file.import.is_none()).map(|file| {
        let tokens = input.count(file.text());
        let (name, size) = (display_path(&file.path), figure(tokens));
        let message = format!("git tracks {name}, so one person's {size} tokens load for everyone");
        let next_step = "untrack it with `git rm --cached`, and add it to .gitignore";
        Finding::new(&file.canonical, message, next_step).costing(tokens)
    });
    findings.collect()
}
