//! The usage limit that a session stands at.

use jiff::tz::TimeZone;

use super::dollars;
use crate::plan::Plan;
use crate::plan::moves::Action;
use crate::plan::pause::{Pause, SETTING, Verdict};
use crate::report::page::{Page, Tone};
use crate::rules::planning::Planning;
use crate::scene::Scene;
use crate::session::pause::Sequel;
use crate::words;

pub fn print(page: &mut Page, scene: &Scene, plan: &Plan, pause: &Pause, zone: &TimeZone) {
    let limit = pause.refusal.limit.map_or("a usage".to_owned(), |limit| format!("the {}", limit.name));
    page.say(Tone::Strong, &format!("Paused at {limit} limit{}.", reset(scene, pause, zone)));
    let (reason, commands) = (reason(scene, pause), &Planning::latest().limits.commands_that_end_a_wait);
    let outlook = match (pause.verdict.continues(), pause.is_over) {
        (true, false) => format!(
            "Claude Code will continue by itself if left open: {reason}. These end the wait: Esc, a prompt, /{}.",
            commands.join(", /")
        ),
        (true, true) => "Claude Code was due to continue by itself. If the machine slept, press Enter.".to_owned(),
        (false, true) => format!("Claude Code does not continue by itself: {reason}."),
        (false, false) => {
            let can_wait = !matches!(pause.verdict, Verdict::OldClient | Verdict::Unattended | Verdict::NoResetTime);
            let hint = if can_wait { " To have it wait, choose so in /rate-limit-options." } else { "" };
            format!("Claude Code will not continue by itself: {reason}.{hint}")
        }
    };
    page.say(Tone::Plain, &outlook);
    let sentences: Vec<_> = [restart(plan), other_model(plan, pause)].into_iter().flatten().collect();
    page.say(Tone::Plain, &sentences.join(" "));
}

fn reset(scene: &Scene, pause: &Pause, zone: &TimeZone) -> String {
    let Some(reset) = pause.refusal.resets_at else { return String::new() };
    let (now, time) = (scene.workspace.machine.now, reset.to_zoned_datetime(zone.clone()));
    let time = time.strftime("%b %-d at %H:%M %Z");
    if pause.is_over {
        format!(", which reset on {time}, {}", words::ago(reset, now))
    } else {
        format!(", which resets on {time}, in {}", words::duration(reset.duration_since(now).as_mins().max(1)))
    }
}

/// Why the client will continue by itself, or will not.
pub fn reason(scene: &Scene, pause: &Pause) -> String {
    let limits = &Planning::latest().limits;
    let hours = limits.longest_wait_hours;
    match &pause.verdict {
        Verdict::OldClient => format!("version {} can't yet", scene.rules().version),
        Verdict::Unattended => "it never does in print mode or the SDK".to_owned(),
        Verdict::Ended(Sequel::Exited) => "it has exited since".to_owned(),
        Verdict::Ended(Sequel::Prompted) => "a later prompt ended the wait".to_owned(),
        Verdict::Ended(Sequel::Command(name)) => format!("/{name} ended the wait"),
        Verdict::Ended(_) => "the wait was cancelled".to_owned(),
        Verdict::WaitBegan => "its wait has begun".to_owned(),
        Verdict::TurnedOff(file) => format!("{SETTING} is false in {}", scene.short(file)),
        Verdict::SetInProject(file) => format!(
            "{} sets {SETTING}, which a project can only turn off; set it in your user settings",
            scene.short(file)
        ),
        Verdict::NoResetTime => "no time of reset is given".to_owned(),
        Verdict::TooFarOff => format!("it waits for {hours} hours at most"),
        Verdict::OtherFamily => "the limit is on another family of models".to_owned(),
        Verdict::TooOften => format!("it has done so {} times since your last prompt", limits.most_continuations),
        Verdict::Usual => format!("the reset is within {hours} hours and {SETTING} isn't off in your settings"),
    }
}

fn other_model(plan: &Plan, pause: &Pause) -> Option<String> {
    let limit = pause.refusal.limit.filter(|_| !pause.is_over)?;
    Some(match plan.get(Action::SwitchModel).and_then(|switch| switch.command()) {
        _ if pause.family().is_none() => "No other model helps.".to_owned(),
        Some(command) if !pause.is_on_other_family => format!("To go on now, on a cold cache, type {command}."),
        _ => format!("Any model outside {} can go on now.", limit.name),
    })
}

fn restart(plan: &Plan) -> Option<String> {
    let now = plan.get(Action::Continue)?;
    let cost = now.cost.map(|cost| format!(", about {}", dollars(cost.cold))).unwrap_or_default();
    Some(if plan.cache.is_warm {
        "The cache will still be warm.".to_owned()
    } else {
        format!("The cache will be cold, so the restart sends {} tokens anew{cost}.", words::rough(now.tokens))
    })
}
