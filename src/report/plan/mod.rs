//! `ctxplan plan` for a person: the recommendation, one row for each option, and what to type.

mod pause;

use jiff::tz::TimeZone;

pub(crate) use self::pause::reason;
use super::page::{Column, Page, Row, Tone};
use super::{View, audit, compact, notes};
use crate::compact::PromptRange;
use crate::query::Header;
use crate::query::plan::choice::{FEW_PROMPTS, Rationale};
use crate::query::plan::{Action, Plan, PlanOption, Target};
use crate::spec::prices::PriceSource;
use crate::text::format;

/// More prompts than this can't be foreseen from the pace so far.
const MAX_PROMPTS: usize = 99;
const MAX_ADVICE: usize = 3;

pub(crate) fn render(header: &Header, plan: &Plan, zone: &TimeZone, view: View) -> Page {
    let mut page = Page::new(view.width);
    if let Some(paused) = &plan.pause {
        pause::print(&mut page, header, plan, paused, zone);
        page.gap();
    }
    page.say(Tone::Strong, &recommendation(plan));
    page.say(Tone::Quiet, &super::session_line(header));
    page.gap();
    let heading = ["", "Window", "Room", "Cost", "Payback", "Loses"].map(String::from);
    let rows: Vec<_> = [(Tone::Quiet, heading.into())]
        .into_iter()
        .chain(plan.options.iter().map(|it| row(plan, it)))
        .collect();
    page.table(
        &[
            Column::Text,
            Column::Figure,
            Column::Figure,
            Column::Figure,
            Column::Figure,
            Column::Text,
        ],
        &rows,
    );
    page.say(Tone::Quiet, &legend(header, plan));
    page.gap();
    if let Some(found) = &plan.looping {
        let (what, remedy) = compact::looping(header, found);
        page.say(Tone::Warning, &format!("Beware: {what}; {remedy}."));
    }
    if !plan.advice.is_empty() {
        page.say(
            Tone::Strong,
            "Avoidable in this session (`ctxplan audit` has all of them):",
        );
        audit::advice::print(
            &mut page,
            &plan.advice,
            if view.all { usize::MAX } else { MAX_ADVICE },
            false,
        );
    }
    page.gap();
    notes::print(&mut page, header);
    next_step(&mut page, plan);
    page
}

/// The option to choose and why, in a sentence.
pub(crate) fn recommendation(plan: &Plan) -> String {
    let now = &plan.options[0];
    let best = plan.recommended();
    let freed = format::rough(now.tokens - best.tokens);
    let reason = match plan.choice.reason {
        Rationale::Room => match now.prompts_left {
            _ if let Some(steps) = plan.steps_left => {
                format!("there is room for {}", super::context::in_steps(steps))
            }
            Some(prompts @ 1..=MAX_PROMPTS) => {
                format!(
                    "there is room for about {}",
                    format::counted(prompts, "prompt")
                )
            }
            _ => "there is room, and little to gain from a summary".to_owned(),
        },
        Rationale::NoRelief => format!("{}, but no move would free much", end_in_sight(plan)),
        Rationale::NearlyFull => {
            format!("{}, and now you set the focus", end_in_sight(plan))
        }
        Rationale::ColdCache => format!("the cache is cold anyway, and it frees {freed} tokens"),
        Rationale::Burden => format!("it takes {freed} tokens off every request"),
        Rationale::SummaryTooLarge => "compacting can't make enough room".to_owned(),
        Rationale::ContinuesByItself => return "Wait: it loses nothing.".to_owned(),
        Rationale::OtherModelIsFree => "the limit doesn't apply to it".to_owned(),
        Rationale::LongWait => "the wait is long, and a note is cheap to restart from".to_owned(),
    };
    let when = if plan.must_wait() {
        " after the reset"
    } else {
        ""
    };
    format!("{}{when}: {reason}.", format::capitalized(&name(best)))
}

/// The window may be far from full by its size, and still near its threshold or growing fast.
fn end_in_sight(plan: &Plan) -> String {
    let now = &plan.options[0];
    let end = match plan.limits.auto_compact_at {
        Some(_) => "auto-compaction",
        None => "the window's end",
    };
    match (plan.limits.ceiling() - now.tokens, now.prompts_left) {
        (..=0, _) => format!("{end} comes with the next request"),
        (_, Some(left @ 1..=FEW_PROMPTS)) => {
            format!("{end} is about {} away", format::counted(left, "prompt"))
        }
        (room, _) => format!("{end} is {} tokens away", format::thousands(room)),
    }
}

fn name(option: &PlanOption) -> String {
    match &option.target {
        Target::Window if option.action == Action::Clear => "hand off and clear".to_owned(),
        Target::Window => "carry on".to_owned(),
        Target::Summary { .. } if option.action == Action::CompactInstantly => {
            "compact --instant".to_owned()
        }
        Target::Summary {
            range: PromptRange::All,
            ..
        } => "compact".to_owned(),
        Target::Summary {
            range: PromptRange::From(prompt),
            ..
        } => format!("summarize from {prompt}"),
        Target::Summary {
            range: PromptRange::UpTo(prompt),
            ..
        } => format!("summarize up to {prompt}"),
        Target::Prompt(prompt) => format!("rewind to {prompt}"),
        Target::Model { alias, .. } => format!("switch to {alias}"),
    }
}

/// What an option gives up, in a few words.
pub(crate) fn loss(option: &PlanOption) -> String {
    let prompts = format::counted(option.lost_prompts, "prompt");
    match option.action {
        Action::Continue => "nothing".to_owned(),
        Action::SwitchModel => "the cache, thinking".to_owned(),
        Action::Clear => "all but the note".to_owned(),
        Action::CompactInstantly => "all but the briefing".to_owned(),
        Action::Rewind => format!("{prompts}, no summary"),
        Action::Compact | Action::SummarizePart if option.lost_prompts == 0 => "detail".to_owned(),
        Action::Compact | Action::SummarizePart => prompts,
    }
}

fn row(plan: &Plan, option: &PlanOption) -> Row {
    let (tone, sign) = if option.action == plan.choice.action {
        (Tone::Good, "→")
    } else {
        (Tone::Plain, " ")
    };
    let payback = match option.payback {
        _ if option.action == Action::Continue
            || option.cost.and(plan.options[0].cost).is_none() =>
        {
            String::new()
        }
        None => "never".to_owned(),
        Some(0) => "at once".to_owned(),
        Some(count) => format!("in {}", capped(count)),
    };
    let cells = [
        format!("{sign} {}", name(option)),
        if option.action == Action::Continue {
            format::figure(option.tokens)
        } else {
            format::rough(option.tokens)
        },
        option.prompts_left.map_or("?".to_owned(), capped),
        option.cost.map_or("?".to_owned(), |cost| {
            format::dollars(cost.when(plan.cache.is_warm))
        }),
        payback,
        loss(option),
    ];
    (tone, cells.into())
}

fn legend(header: &Header, plan: &Plan) -> String {
    let cache = plan.cache;
    let now = header.machine.now;
    let prices = match plan.price_source {
        Some(PriceSource::List(dated)) => format!("list prices of {dated}"),
        Some(PriceSource::Own) => "your own prices".to_owned(),
        None => return "Room in prompts; no list price is known for this model.".to_owned(),
    };
    let left = cache
        .expires_at
        .map(|expiry| expiry.duration_since(now).as_mins())
        .filter(|left| *left > 0);
    let state = match left {
        _ if !cache.is_warm => "cold cache".to_owned(),
        Some(minutes) => format!("cache warm for {}", format::duration(minutes)),
        None => "warm cache".to_owned(),
    };
    let idle = if cache.compacts_when_idle {
        " Left idle, the session may compact by itself before then."
    } else {
        ""
    };
    format!("Room and payback in prompts; {prices}; {state}.{idle}")
}

pub(super) fn next_step(page: &mut Page, plan: &Plan) {
    let best = plan.recommended();
    match (&best.target, best.command()) {
        (
            Target::Summary {
                range,
                edge_prompt,
                command,
                guidance,
            },
            _,
        ) => compact::next_step(page, *range, edge_prompt.as_deref(), command, guidance),
        (Target::Window, Some(command)) => page.say(
            Tone::Good,
            &format!(
                "Run `ctxplan handoff --out HANDOFF.md`, type {command}, and start with \
                @HANDOFF.md."
            ),
        ),
        (_, Some(command)) => page.unbroken(Tone::Good, &command),
        (_, None) if plan.choice.reason == Rationale::ContinuesByItself => {
            page.say(Tone::Good, "Keep the session open until the reset.")
        }
        (_, None) if plan.must_wait() => {
            page.say(Tone::Good, "Send a prompt once the limit has reset.")
        }
        (_, None) => page.say(
            Tone::Quiet,
            "Nothing to type. `ctxplan compact` shows what a summary would keep.",
        ),
    }
}

/// A number of prompts, or "99+".
fn capped(count: usize) -> String {
    if count > MAX_PROMPTS {
        format!("{MAX_PROMPTS}+")
    } else {
        count.to_string()
    }
}
