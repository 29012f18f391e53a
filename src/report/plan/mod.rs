//! `ctxplan plan` for a person: the recommendation, one row for each move, and what to type.

mod pause;
mod weight;

use jiff::tz::TimeZone;
pub use pause::reason;
pub use weight::describe;

use super::page::{Column, Page, Row, Tone};
use super::{View, compact};
use crate::compact::Span;
use crate::plan::Plan;
use crate::plan::choice::Reason;
use crate::plan::cost::Usd;
use crate::plan::moves::{Action, Move, Target};
use crate::rules::planning::Planning;
use crate::scene::Scene;
use crate::words;

/// More prompts than this can't be foreseen from the pace so far.
const MOST_PROMPTS: usize = 99;

pub fn render(scene: &Scene, plan: &Plan, zone: &TimeZone, view: View) -> Page {
    let mut page = Page::new(view.width);
    if let Some(paused) = &plan.pause {
        pause::print(&mut page, scene, plan, paused, zone);
        page.gap();
    }
    page.say(Tone::Strong, &recommendation(plan));
    page.say(Tone::Quiet, &super::session_line(scene));
    page.gap();
    let heading = ["", "Window", "Room", "Cost", "Payback", "Loses"].map(String::from);
    let rows: Vec<_> =
        [(Tone::Quiet, heading.into())].into_iter().chain(plan.moves.iter().map(|it| row(plan, it))).collect();
    page.table(&[Column::Text, Column::Figure, Column::Figure, Column::Figure, Column::Figure, Column::Text], &rows);
    page.say(Tone::Quiet, &legend(scene, plan));
    page.gap();
    weight::print(&mut page, scene, &plan.weight, view);
    page.gap();
    super::notes(&mut page, scene);
    next_step(&mut page, plan);
    page
}

/// The move to make and why, in a sentence.
pub fn recommendation(plan: &Plan) -> String {
    let (now, best) = (&plan.moves[0], plan.recommended());
    let freed = words::rough(now.tokens - best.tokens);
    let reason = match plan.choice.reason {
        Reason::Room => match now.prompts_left {
            Some(prompts @ 1..=MOST_PROMPTS) => {
                format!("there is room for about {}", words::counted(prompts, "prompt"))
            }
            _ => "there is room, and little to gain from a summary".to_owned(),
        },
        Reason::NoRelief => "the window is nearly full, but no move would free much of it".to_owned(),
        Reason::NearlyFull => "the window is nearly full, and now you can steer the summary".to_owned(),
        Reason::ColdCache => format!("the cache is cold anyway, and it frees {freed} tokens"),
        Reason::Burden => format!("it takes {freed} tokens off every request"),
        Reason::SummaryTooLarge => "compacting can't make enough room".to_owned(),
        Reason::ContinuesByItself => return "Wait: it loses nothing.".to_owned(),
        Reason::OtherModelIsFree => "the limit doesn't apply to it".to_owned(),
        Reason::LongWait => "the wait is long, and a note is cheap to restart from".to_owned(),
    };
    let name = name(best);
    let (initial, rest) = name.split_at(1);
    format!("{}{rest}{}: {reason}.", initial.to_uppercase(), if must_wait(plan) { " after the reset" } else { "" })
}

/// Whether the recommended move needs a model that the limit still holds back.
fn must_wait(plan: &Plan) -> bool {
    let is_held = plan.pause.as_ref().is_some_and(|pause| !pause.is_over && !pause.is_on_other_family);
    is_held && !matches!(plan.choice.action, Action::Clear | Action::SwitchModel)
}

fn name(open: &Move) -> String {
    match &open.target {
        Target::Window if open.action == Action::Clear => "hand off and clear".to_owned(),
        Target::Window => "carry on".to_owned(),
        Target::Summary { span: Span::All, .. } => "compact".to_owned(),
        Target::Summary { span: Span::From(prompt), .. } => format!("summarize from {prompt}"),
        Target::Summary { span: Span::UpTo(prompt), .. } => format!("summarize up to {prompt}"),
        Target::Prompt(prompt) => format!("rewind to {prompt}"),
        Target::Model { alias, .. } => format!("switch to {alias}"),
    }
}

/// What a move gives up, in a few words.
pub fn loss(open: &Move) -> String {
    let prompts = words::counted(open.lost_prompts, "prompt");
    let lost = match open.action {
        Action::Continue => return "nothing".to_owned(),
        Action::SwitchModel => return "the cache, thinking".to_owned(),
        Action::Clear => return "all but the note".to_owned(),
        Action::Rewind => format!("{prompts}, no summary"),
        Action::Compact | Action::SummarizePart if open.lost_prompts == 0 => "detail".to_owned(),
        Action::Compact | Action::SummarizePart => prompts,
    };
    match open.lost_instructions {
        1.. if open.action != Action::Rewind => {
            format!("{lost}, {}", words::counted(open.lost_instructions, "instruction"))
        }
        _ => lost,
    }
}

fn row(plan: &Plan, open: &Move) -> Row {
    let (tone, sign) = if open.action == plan.choice.action { (Tone::Good, "→") } else { (Tone::Plain, " ") };
    let prompts = |count: usize| if count > MOST_PROMPTS { format!("{MOST_PROMPTS}+") } else { count.to_string() };
    let payback = match open.payback {
        _ if open.action == Action::Continue || open.cost.and(plan.moves[0].cost).is_none() => String::new(),
        None => "never".to_owned(),
        Some(0) => "at once".to_owned(),
        Some(count) => format!("in {}", prompts(count)),
    };
    let cells = [
        format!("{sign} {}", name(open)),
        if open.action == Action::Continue { words::figure(open.tokens) } else { words::rough(open.tokens) },
        open.prompts_left.map_or("?".to_owned(), prompts),
        open.cost.map_or("?".to_owned(), |cost| dollars(cost.when(plan.cache.is_warm))),
        payback,
        loss(open),
    ];
    (tone, cells.into())
}

fn legend(scene: &Scene, plan: &Plan) -> String {
    let (cache, now) = (plan.cache, scene.workspace.machine.now);
    let Some(price) = Planning::latest().prices.get(&scene.rules().model.name) else {
        return "Room in prompts; no list price is known for this model.".to_owned();
    };
    let left = cache.expires_at.map(|expiry| expiry.duration_since(now).as_mins()).filter(|left| *left > 0);
    let state = match left {
        _ if !cache.is_warm => "cold cache".to_owned(),
        Some(minutes) => format!("cache warm for {}", words::duration(minutes)),
        None => "warm cache".to_owned(),
    };
    let idle = if cache.compacts_when_idle { " Left idle, the session may compact by itself before then." } else { "" };
    format!("Room and payback in prompts; list prices of {}; {state}.{idle}", price.dated)
}

fn next_step(page: &mut Page, plan: &Plan) {
    let best = plan.recommended();
    match (&best.target, best.command()) {
        (Target::Summary { span, command, guidance }, _) => compact::next_step(page, *span, command, guidance),
        (Target::Window, Some(command)) => page.say(
            Tone::Good,
            &format!("Run `ctxplan handoff --out HANDOFF.md`, type {command}, and start with @HANDOFF.md."),
        ),
        (_, Some(command)) => page.unbroken(Tone::Good, &command),
        (_, None) if plan.choice.reason == Reason::ContinuesByItself => {
            page.say(Tone::Good, "Keep the session open until the reset.")
        }
        (_, None) if must_wait(plan) => page.say(Tone::Good, "Send a prompt once the limit has reset."),
        (_, None) => page.say(Tone::Quiet, "Nothing to type. `ctxplan compact` shows what a summary would keep."),
    }
}

fn dollars(usd: Usd) -> String {
    if usd < 0.005 { "<$0.01".to_owned() } else { format!("${usd:.2}") }
}
