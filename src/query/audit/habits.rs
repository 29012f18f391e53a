//! The large parts of a bill that come of one choice: a model, fast mode, scripts, a scheduled
//! task, or a command that switches the model.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::{ModelSwap, Saving, Suggestion};
use super::tally::Tally;
use crate::query::bill::{self, Bill, BillLine, ThreadBill};
use crate::spec::ESTIMATES;
use crate::spec::models::{family_of, wrapper_scale};
use crate::spec::prices::{Premiums, Usd};
use crate::transcript::requests::Billed;
use crate::workspace::Workspace;

/// Those that would save `min` or more, each with its saving.
pub(super) fn find(bill: &Bill, tally: &Tally, present: &Workspace, min: Usd) -> Vec<Suggestion> {
    let mut habits = Vec::new();
    // The requests of a task that is cancelled can't be made cheaper too.
    let mut staying = Vec::new();
    for thread in &bill.threads {
        let task = scheduled(thread).filter(|task| task.saves >= min);
        let stays = |line: &&BillLine| {
            line.request()
                .is_some_and(|it| task.is_none() || it.task_fired.is_none())
        };
        staying.extend(thread.lines.iter().filter(stays).map(|line| (thread, line)));
        habits.extend(task);
    }
    habits.extend(switching(tally));
    habits.extend(fast_mode(bill, &staying));

    let mut by_model = BTreeMap::<_, (Vec<_>, BTreeSet<_>)>::new();
    for (thread, line) in staying {
        let payer = &bill.sessions[&thread.session];
        let (lines, sessions) = by_model
            .entry((&line.model, payer.is_scripted))
            .or_default();
        lines.push(line);
        sessions.insert(&payer.metadata.id);
    }
    let planning = present.spec.planning();
    let chosen = present.settings.model().map(|_| &present.spec.model.name);
    let rate = |model: &str| {
        bill.prices
            .get(model, Premiums::default())
            .map(|price| price.input)
    };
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
        } else if chosen.is_none_or(|chosen| rate(chosen) > rate(&swap.other)) {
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
    habits.retain(|habit| habit.saves >= min);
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

/// None once it has been turned off, as the last request to a model that ran fast shows.
fn fast_mode(bill: &Bill, lines: &[(&ThreadBill, &BillLine)]) -> Option<Suggestion> {
    let all = lines
        .iter()
        .filter_map(|(thread, line)| Some((thread, line.request()?)));
    let fast = || {
        all.clone()
            .map(|(_, it)| it)
            .filter(|it| it.usage.premiums.is_fast)
    };
    let latest = fast().max_by_key(|request| request.at)?;
    let mut later = all
        .clone()
        .filter(|(thread, it)| thread.is_main() && it.at > latest.at);
    let is_off = later.any(|(_, request)| request.model == latest.model);
    let requests = fast().count();
    let extra = fast().map(|request| fast_extra(bill, request)).sum();
    (!is_off).then_some(Suggestion::new(extra, Saving::FastMode { requests, extra }))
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
fn scheduled(thread: &ThreadBill) -> Option<Suggestion> {
    let fired = |line: &BillLine| line.request()?.task_fired;
    let runs = BTreeSet::from_iter(thread.lines.iter().filter_map(fired)).len();
    let cost = bill::total(thread.lines.iter().filter(|line| fired(line).is_some()));
    let session = thread.session.clone();
    let task = Saving::Scheduled {
        session,
        runs,
        cost,
    };
    (runs >= ESTIMATES.audit.min_runs).then(|| Suggestion::new(cost, task))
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
