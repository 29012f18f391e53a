//! `startup-over-budget`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::config;
use crate::config::Budgeted;
use crate::files::{ROOT, display_path};
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity, trim};
use crate::spec::placement::PLACEMENT;
use crate::spec::{Kind, LINT_TABLE};
use crate::text::format::{counted, figure};
use crate::tokens::Tokens;
use crate::window::{Budget, Item};

pub(crate) static LINT: Lint = Lint {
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
    check,
};

/// How many of the largest owners, and of the largest sections, a message names.
const NAMED: usize = 3;

fn check(input: &LintInput) -> Vec<Finding> {
    let over = budgets(input).into_iter().filter(|budget| budget.is_over());
    let findings = over.map(|budget| Finding {
        severity: (input.config.budgets.contains_key(&budget.budgeted)).then_some(Severity::Error),
        ..finding(input, budget)
    });
    findings.collect()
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

/// A file, or all the descriptions of one kind.
struct Spender {
    name: String,
    tokens: Tokens,
    largest_file: PathBuf,
}

fn finding(
    input: &LintInput,
    Budget {
        budgeted,
        limit,
        spent,
    }: Budget,
) -> Finding {
    let spenders = spenders(input, budgeted);
    let whose = match budgeted {
        Budgeted::Startup => "from this repository".to_owned(),
        Budgeted::Category(_) => format!("of {budgeted}"),
    };
    let mut message = format!(
        "every session starts with {} tokens {whose} on {}, {} over the budget of {}",
        figure(spent),
        input.workspace.spec.model.id,
        figure(spent - limit),
        figure(limit),
    );
    if !spenders.is_empty() {
        let named = spenders
            .iter()
            .map(|spender| (spender.name.clone(), spender.tokens));
        message += &format!("; the most are from {}", largest(named));
    }

    let mut sections = trim::largest_sections(input);
    sections.retain(|(_, tokens)| *tokens >= PLACEMENT.tokens.rule);
    let is_about_files = spenders
        .first()
        .is_some_and(|first| first.name == display_path(&first.largest_file));
    if is_about_files && !sections.is_empty() {
        let named = sections
            .into_iter()
            .map(|(title, tokens)| (format!("\"{title}\""), tokens));
        message += &format!("; the largest sections are {}", largest(named));
    }
    let remedy = if is_about_files {
        "`ctxplan trim` shows what can move to rules and skills"
    } else {
        "shorten the descriptions, and remove what nobody uses"
    };
    let next_step = format!(
        "{remedy}; or set `budgets.{budgeted}` in {}",
        config::FILE_NAME
    );
    let path = spenders.into_iter().next().map_or_else(
        || Path::new(ROOT).join(config::FILE_NAME),
        |spender| spender.largest_file,
    );
    Finding::new(&path, message, next_step)
        .about(format!("{budgeted} in {}", display_path(input.cwd())))
        .costing(spent - limit)
}

fn largest(sized: impl Iterator<Item = (String, Tokens)>) -> String {
    let named = sized
        .take(NAMED)
        .map(|(name, tokens)| format!("{name} ({})", figure(tokens)));
    named.collect::<Vec<_>>().join(", ")
}

/// The largest first.
fn spenders(input: &LintInput, budgeted: Budgeted) -> Vec<Spender> {
    let counts = |item: &&Item| {
        budgeted == Budgeted::Startup || budgeted == Budgeted::Category(item.category())
    };
    let mut spenders = Vec::new();
    let mut described = BTreeMap::<_, Vec<_>>::new();
    for item in input.window.items.iter().filter(counts) {
        let Some(path) = item
            .path
            .as_ref()
            .and_then(|path| input.reader().canonicalize(path))
        else {
            continue;
        };
        let spender = Spender {
            name: display_path(&path),
            tokens: item.tokens,
            largest_file: path,
        };
        match item.kind {
            Kind::AgentEntry => described.entry("agent").or_default().push(spender),
            Kind::SkillEntry => described.entry("skill").or_default().push(spender),
            _ => spenders.push(spender),
        }
    }
    spenders.extend(described.into_iter().filter_map(|(noun, entries)| {
        Some(Spender {
            name: format!("the descriptions of {}", counted(entries.len(), noun)),
            tokens: entries.iter().map(|entry| entry.tokens).sum(),
            largest_file: entries
                .into_iter()
                .max_by_key(|entry| entry.tokens)?
                .largest_file,
        })
    }));
    spenders.sort_by_key(|spender| Reverse(spender.tokens));
    spenders
}
