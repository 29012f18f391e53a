//! The move worth making, for a person: in full for `ctxplan plan`, and in short for `ctxplan`
//! alone.

use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::context::{self, MAX_PROMPTS};
use super::page::{Column, Page, Row, Tone};
use super::{View, audit, bar, compact, notes, print_headline};
use crate::compact::PromptRange;
use crate::query::Header;
use crate::query::context::Context;
use crate::query::plan::pause::{AutoContinue, Pause};
use crate::query::plan::{Action, FEW_PROMPTS, Plan, PlanOption, Reason};
use crate::spec::Category;
use crate::spec::prices::PriceSource;
use crate::text::format::{self, counted, dollars, rough};
use crate::transcript::AfterLimit;
use crate::window::Group;
use crate::workspace::AUTO_CONTINUE_KEY;

const MAX_ADVICE: usize = 3;
/// What the short form shows of the window.
const MAX_CATEGORIES: usize = 5;
const MAX_OWNERS: usize = 2;
/// The columns that a category's name and figures take.
const FIGURES_WIDTH: usize = 30;

const COLUMNS: [(&str, Column); 6] = [
    ("", Column::Text),
    ("Window\ntokens", Column::Figure),
    ("Room in\nprompts", Column::Figure),
    ("Cost", Column::Figure),
    ("Payback\nprompts", Column::Figure),
    ("Loses", Column::Text),
];

pub(crate) fn render(header: &Header, plan: &Plan, zone: &TimeZone, view: View) -> Page {
    let mut page = Page::new(view.width);
    if let Some(pause) = &plan.pause {
        page.say(Tone::Strong, &paused(header, pause, zone));
        page.say(Tone::Plain, &outlook(header, pause));
        page.say(Tone::Plain, &(restart(plan) + &other_model(plan, pause)));
        page.gap();
    }
    print_headline(&mut page, header, &recommendation(plan));
    page.headed_table(&COLUMNS, plan.options.iter().map(|it| row(plan, it)));
    page.say(Tone::Quiet, &legend(header, plan));
    page.gap();
    compact::print_looping(&mut page, header, plan.looping.as_ref());
    if !plan.advice.is_empty() {
        let heading = "Avoidable in this session (`ctxplan audit` has all of them):";
        page.say(Tone::Strong, heading);
        let max = if view.all { usize::MAX } else { MAX_ADVICE };
        audit::advice::print(&mut page, &plan.advice, max, false);
    }
    page.gap();
    notes::print(&mut page, header);
    print_next_step(&mut page, plan);
    page
}

/// How full the window is, its largest owners, and one thing to do.
pub(crate) fn render_short(context: &Context, plan: &Plan, view: View) -> Page {
    let mut page = Page::new(view.width);
    print_headline(&mut page, &context.header, &context::headline(plan.fill));
    page.gap();
    let categories = context.window.categories();
    let rows = categories.iter().take(MAX_CATEGORIES).map(|it| {
        let owners = largest_owners(context, it, view);
        context::share_row(it.key.to_string(), it.tokens, plan.fill.tokens, owners)
    });
    let mut columns = context::COLUMNS;
    columns[3].0 = "Largest, in tokens";
    page.headed_table(&columns, rows);
    page.gap();

    // There is room for one thing to do, and a move that is due outranks a saving.
    if plan.best.action != Action::Continue || plan.pause.is_some() {
        page.say(Tone::Strong, &recommendation(plan));
        print_next_step(&mut page, plan);
    } else if !plan.advice.is_empty() {
        let heading = "Carry on. This would have saved the most so far:";
        page.say(Tone::Strong, heading);
        audit::advice::print(&mut page, &plan.advice[..1], 1, false);
    } else if context.header.session.is_none() {
        let hint = "No session has run here yet. `ctxplan trim` shows how to start smaller.";
        page.say(Tone::Strong, hint);
    } else {
        page.say(Tone::Strong, &recommendation(plan));
    }
    page.gap();
    notes::print(&mut page, &context.header);
    let more = "`ctxplan context` has every row, `ctxplan plan` every move, and --help the rest.";
    page.say(Tone::Quiet, more);
    page
}

/// Each with its size. Where they don't all fit whole, the first gets all the room.
fn largest_owners(context: &Context, category: &Group<Category>, view: View) -> String {
    let room = view.width.saturating_sub(FIGURES_WIDTH);
    let mut named = Vec::new();
    for owner in context::owners(context, category, view)
        .iter()
        .take(MAX_OWNERS)
    {
        let size = format::thousands(owner.tokens);
        let name = format::fitted(&owner.key, room.saturating_sub(size.len() + 1));
        named.push(format!("{name} {size}"));
    }
    if named.join(", ").width() > room {
        named.truncate(1);
    }
    named.join(", ")
}

/// The option to choose and why, in a sentence.
pub(super) fn recommendation(plan: &Plan) -> String {
    let freed = rough(plan.fill.tokens - plan.best.tokens);
    let reason = match plan.reason {
        Reason::Room => match context::room_in_work(plan.fill, "about ") {
            Some(work) => format!("there is room for {work}"),
            None => "there is room, and little to gain from a summary".to_owned(),
        },
        Reason::NoRelief => end_in_sight(plan) + ", but no move would free much",
        Reason::NearlyFull => end_in_sight(plan) + ", and now you set the focus",
        Reason::ColdCache => format!("the cache is cold anyway, and it frees {freed} tokens"),
        Reason::Burden => format!("it takes {freed} tokens off every request"),
        Reason::SummaryTooLarge => "compacting can't make enough room".to_owned(),
        Reason::ContinuesByItself => return "Wait: it loses nothing.".to_owned(),
        Reason::OtherModelIsFree => "the limit doesn't apply to it".to_owned(),
        Reason::LongWait => "the wait is long, and a note is cheap to restart from".to_owned(),
    };
    let mut advice = format::capitalized(&name(&plan.best, "prompt "));
    if plan.must_wait() {
        advice += " after the reset";
    }
    format!("{advice}: {reason}.")
}

/// The window may be far from full by its size, and still near its threshold or growing fast.
fn end_in_sight(plan: &Plan) -> String {
    let fill = plan.fill;
    let end = match fill.limits.auto_compact_at {
        Some(_) => "auto-compaction",
        None => "the window's end",
    };
    match (fill.limits.ceiling() - fill.tokens, fill.prompts_left) {
        (..=0, _) => format!("{end} comes with the next request"),
        (_, Some(left @ 1..=FEW_PROMPTS)) => {
            format!("{end} is about {} away", counted(left, "prompt"))
        }
        (room, _) => format!("{end} is {} tokens away", format::thousands(room)),
    }
}

/// `prompt` is what stands before the number of one, since the table has no room for the word.
fn name(option: &PlanOption, prompt: &str) -> String {
    match (option.action, option.range) {
        _ if let Some((alias, ..)) = &option.switch => format!("switch to {alias}"),
        (Action::Rewind, PromptRange::From(number)) => format!("rewind to {prompt}{number}"),
        (_, PromptRange::From(number)) => format!("summarize from {prompt}{number}"),
        (_, PromptRange::UpTo(number)) => format!("summarize up to {prompt}{number}"),
        (Action::Compact, _) => "compact".to_owned(),
        (Action::CompactInstantly, _) => "compact --instant".to_owned(),
        (Action::Clear, _) => "hand off and clear".to_owned(),
        _ => "carry on".to_owned(),
    }
}

/// What an option gives up, in a few words.
fn loss(option: &PlanOption) -> String {
    let prompts = counted(option.lost_prompts, "prompt");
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
    let is_best = option.action == plan.best.action;
    let is_now = option.action == Action::Continue;
    // Only the present size is measured.
    let size = if is_now { format::figure } else { rough };
    let cost = option.cost_when(plan.cache.is_warm);
    let payback = match option.payback {
        // Without both prices, "never" would claim too much.
        _ if is_now || cost.and(plan.options[0].cost).is_none() => String::new(),
        None => "never".to_owned(),
        Some(0) => "at once".to_owned(),
        Some(count) => format!("in {}", capped(count)),
    };
    let cells = vec![
        format!("{} {}", if is_best { "→" } else { " " }, name(option, "#")),
        size(option.tokens),
        option.prompts_left.map_or("?".to_owned(), capped),
        cost.map_or("?".to_owned(), dollars),
        payback,
        loss(option),
    ];
    (if is_best { Tone::Good } else { Tone::Plain }, cells)
}

/// A number of prompts, or "99+".
fn capped(count: usize) -> String {
    let more = if count > MAX_PROMPTS { "+" } else { "" };
    format!("{}{more}", count.min(MAX_PROMPTS))
}

fn legend(header: &Header, plan: &Plan) -> String {
    let prices = match plan.price_source {
        Some(PriceSource::List(dated)) => format!("list prices of {dated}"),
        Some(PriceSource::Own) => "your own prices".to_owned(),
        None => return "Costs are unknown: no list price is known for this model.".to_owned(),
    };
    let (cache, now) = (plan.cache, header.machine.now);
    let state = match cache.expires_at.map(|at| at.duration_since(now).as_mins()) {
        _ if !cache.is_warm => "cold cache".to_owned(),
        Some(minutes @ 1..) => format!("cache warm for {}", format::duration(minutes)),
        _ => "warm cache".to_owned(),
    };
    let mut legend = format!("Costs are at {prices}; {state}.");
    if cache.compacts_when_idle {
        legend += " Left idle, the session may compact by itself before then.";
    }
    legend
}

fn print_next_step(page: &mut Page, plan: &Plan) {
    let best = &plan.best;
    let step = match &best.command {
        Some(command) if best.action == Action::Clear => &format!(
            "Run `ctxplan handoff --out HANDOFF.md`, type {command}, and start with @HANDOFF.md."
        ),
        Some(command) => {
            let edge = best.edge_prompt.as_deref();
            return compact::next_step(page, best.range, edge, command, &best.guidance);
        }
        None if plan.reason == Reason::ContinuesByItself => {
            "Keep the session open until the reset."
        }
        None if plan.must_wait() => "Send a prompt once the limit has reset.",
        None => {
            let hint = "Nothing to type. `ctxplan compact` shows what a summary would keep.";
            return page.say(Tone::Quiet, hint);
        }
    };
    page.say(Tone::Good, step);
}

/// The usage limit that the session stands at, and when it resets.
fn paused(header: &Header, pause: &Pause, zone: &TimeZone) -> String {
    let paused = match &pause.hit.limit {
        Some(limit) => format!("Paused at the {} limit", limit.name),
        None => "Paused at a usage limit".to_owned(),
    };
    let Some(reset) = pause.hit.resets_at else {
        return paused + ".";
    };
    let now = header.machine.now;
    let time = bar::clock(reset, zone, "%b %-d at %H:%M %Z");
    if pause.is_over {
        let ago = format::ago(reset, now);
        return format!("{paused}, which reset on {time}, {ago}.");
    }
    // The last seconds would otherwise read "in 0 minutes".
    let wait = format::duration(reset.duration_since(now).as_mins().max(1));
    format!("{paused}, which resets on {time}, in {wait}.")
}

fn outlook(header: &Header, pause: &Pause) -> String {
    let reason = pause_reason(header, pause);
    let commands = &header.spec.planning().limits.commands_that_end_a_wait;
    // In these three cases the client's menu has no wait to offer.
    let can_wait = !matches!(
        pause.auto_continue,
        AutoContinue::OldClient | AutoContinue::Unattended | AutoContinue::NoResetTime
    );
    let outlook = match (pause.auto_continue.continues(), pause.is_over) {
        (true, false) => format!(
            "will continue by itself if left open: {reason}. These end the wait: Esc, a \
             prompt, /{}",
            commands.join(", /")
        ),
        (true, true) => "was due to continue by itself. If the machine slept, press Enter".into(),
        (false, true) => format!("does not continue by itself: {reason}"),
        (false, false) if can_wait => format!(
            "will not continue by itself: {reason}. To have it wait, choose so in \
             /rate-limit-options"
        ),
        (false, false) => format!("will not continue by itself: {reason}"),
    };
    format!("Claude Code {outlook}.")
}

/// Why the client will continue by itself, or will not.
pub(super) fn pause_reason(header: &Header, pause: &Pause) -> String {
    let limits = &header.spec.planning().limits;
    let (hours, times) = (limits.longest_wait_hours, limits.max_continuations);
    match &pause.auto_continue {
        AutoContinue::OldClient => format!("version {} can't yet", header.spec.version),
        AutoContinue::Unattended => "it never does in print mode or the SDK".to_owned(),
        AutoContinue::Ended(AfterLimit::Exited) => "it has exited since".to_owned(),
        AutoContinue::Ended(AfterLimit::Prompted) => "a later prompt ended the wait".to_owned(),
        AutoContinue::Ended(AfterLimit::Command(name)) => format!("/{name} ended the wait"),
        AutoContinue::Ended(_) => "the wait was cancelled".to_owned(),
        AutoContinue::WaitBegan => "its wait has begun".to_owned(),
        AutoContinue::TurnedOff(file) => {
            format!("{AUTO_CONTINUE_KEY} is false in {}", header.short(file))
        }
        AutoContinue::SetInProject(file) => format!(
            "{} sets {AUTO_CONTINUE_KEY}, which a project can only turn off; set it in \
             your user settings",
            header.short(file)
        ),
        AutoContinue::NoResetTime => "no time of reset is given".to_owned(),
        AutoContinue::TooFarOff => format!("it waits for {hours} hours at most"),
        AutoContinue::OtherFamily => "the limit is on another family of models".to_owned(),
        AutoContinue::TooOften => format!("it has done so {times} times since your last prompt"),
        AutoContinue::Usual => format!(
            "the reset is within {hours} hours and {AUTO_CONTINUE_KEY} isn't off in your settings"
        ),
    }
}

fn restart(plan: &Plan) -> String {
    if plan.cache.is_warm {
        return "The cache will still be warm.".to_owned();
    }
    let tokens = rough(plan.fill.tokens);
    let cost = plan.options[0].cost;
    let cost = cost.map_or(String::new(), |it| format!(", about {}", dollars(it.cold)));
    format!("The cache will be cold, so the restart sends {tokens} tokens anew{cost}.")
}

/// A sentence to follow another, or nothing.
fn other_model(plan: &Plan, pause: &Pause) -> String {
    let Some(limit) = pause.hit.limit.as_ref().filter(|_| !pause.is_over) else {
        return String::new();
    };
    let switch = Action::SwitchModel.among(&plan.options);
    match switch.and_then(|switch| switch.command.as_ref()) {
        _ if limit.family.is_none() => " No other model helps.".to_owned(),
        Some(command) if !pause.is_on_other_family => {
            format!(" To go on now, on a cold cache, type {command}.")
        }
        _ => format!(" Any model outside {} can go on now.", limit.name),
    }
}
