//! The large parts of a bill that come of one choice: a model, fast mode, scripts, a scheduled
//! task, or a command that switches the model.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::{ModelSwap, Saving, Suggestion};
use super::tally::Tally;
use crate::query::bill::{self, Bill, BillLine};
use crate::spec::ESTIMATES;
use crate::spec::models::{family_of, wrapper_scale};
use crate::spec::prices::Usd;
use crate::transcript::requests::Billed;
use crate::workspace::Workspace;

/// Each with what it would save by itself.
pub(super) fn find(bill: &Bill, tally: &Tally, present: &Workspace) -> Vec<Suggestion> {
    let mut habits = scheduled(bill);
    habits.extend(switching(tally));
    habits.extend(fast_mode(bill));

    let mut by_model = BTreeMap::<_, (Vec<_>, BTreeSet<_>)>::new();
    for (payer, line) in bill.lines().filter(|(_, line)| line.request().is_some()) {
        let (lines, sessions) = by_model
            .entry((&line.model, payer.is_scripted))
            .or_default();
        lines.push(line);
        sessions.insert(&payer.metadata.id);
    }
    let planning = present.spec.planning();
    let chosen = present.settings.model().map(|_| &present.spec.model.name);
    for ((model, is_scripted), (lines, sessions)) in by_model {
        let alias = if is_scripted {
            planning.other_model(model)
        } else {
            // An older model of the same family is a choice only while a setting pins it.
            let usual = planning.usual_model(model);
            usual.filter(|alias| chosen == Some(model) || !model.contains(alias))
        };
        let Some(swap) = alias.and_then(|alias| swap(bill, &lines, alias, present)) else {
            continue;
        };
        let saves = swap.cost - swap.other_cost;
        if is_scripted {
            let sessions = sessions.len();
            habits.push(Suggestion::new(saves, Saving::Scripted { sessions, swap }));
        } else if chosen != Some(&swap.other) {
            let overridden_by = present.settings.model_overridden_by();
            let advice = Suggestion::new(
                saves,
                Saving::Model {
                    swap,
                    overridden_by,
                },
            );
            habits.extend(advice.set_at(present.settings.level_of(&["model"])));
        }
    }
    habits
}

/// The requests of `lines`, which are all of one model, on the model that `alias` stands for. None
/// if that has no price, or no room for them.
fn swap(bill: &Bill, lines: &[&BillLine], alias: &str, present: &Workspace) -> Option<ModelSwap> {
    let model = &lines.first()?.model;
    let (other, limits) = present.other_model(alias);
    let scale = wrapper_scale(other.family) / wrapper_scale(family_of(model)?);
    let (mut cost, mut other_cost) = (0.0, 0.0);
    for request in lines.iter().filter_map(|line| line.request()) {
        if request.usage.request() as f64 * scale > limits.model_window as f64 {
            return None;
        }
        let usage = request.usage.at_usual_speed();
        other_cost += usage.cost_on(&other.name, &bill.prices)? * scale;
        // What fast mode adds is advice of its own.
        cost += usage.cost_on(model, &bill.prices)?;
    }
    Some(ModelSwap {
        model: model.clone(),
        cost,
        alias: alias.to_owned(),
        other: other.name,
        other_cost,
    })
}

fn fast_mode(bill: &Bill) -> Option<Suggestion> {
    let fast = || bill.requests().filter(|it| it.usage.premiums.is_fast);
    let requests = fast().count();
    let extra = fast().map(|request| fast_extra(bill, request)).sum();
    (requests > 0).then_some(Suggestion::new(extra, Saving::FastMode { requests, extra }))
}

fn fast_extra(bill: &Bill, request: &Billed) -> Usd {
    let [fast, usual] = [request.usage, request.usage.at_usual_speed()].map(|usage| {
        usage
            .cost_on(&request.model, &bill.prices)
            .unwrap_or_default()
    });
    fast - usual
}

/// A task that sets its own next time has a new id at each run, so a session's tasks count as one.
fn scheduled(bill: &Bill) -> Vec<Suggestion> {
    let tasks = bill.threads.iter().filter_map(|thread| {
        let fired = |line: &BillLine| line.request()?.task_fired;
        let runs: BTreeSet<_> = thread.lines.iter().filter_map(fired).collect();
        let cost = bill::total(thread.lines.iter().filter(|line| fired(line).is_some()));
        (runs.len() >= ESTIMATES.audit.min_runs).then(|| {
            Suggestion::new(
                cost,
                Saving::Scheduled {
                    session: thread.session.clone(),
                    runs: runs.len(),
                    cost,
                },
            )
        })
    });
    tasks.collect()
}

fn switching(tally: &Tally) -> impl Iterator<Item = Suggestion> {
    let habits = tally.switches.iter();
    let habits = habits.filter(|(_, switches)| switches.count >= ESTIMATES.audit.min_runs);
    habits.map(|(command, &switches)| {
        Suggestion::new(
            switches.cost,
            Saving::Switching {
                command: command.clone(),
                switches,
            },
        )
    })
}
