//! The usage limit that a session stands at.

use jiff::tz::TimeZone;

use crate::query::Header;
use crate::query::plan::pause::{AutoContinue, Pause};
use crate::query::plan::{Action, Plan};
use crate::report::page::{Page, Tone};
use crate::text::format;
use crate::text::format::dollars;
use crate::transcript::AfterLimit;
use crate::workspace::AUTO_CONTINUE_KEY;

pub(crate) fn print(page: &mut Page, header: &Header, plan: &Plan, pause: &Pause, zone: &TimeZone) {
    let limit = pause
        .hit
        .limit
        .as_ref()
        .map_or("a usage".to_owned(), |limit| format!("the {}", limit.name));
    page.say(
        Tone::Strong,
        &format!("Paused at {limit} limit{}.", reset(header, pause, zone)),
    );
    let reason = reason(header, pause);
    let commands = &header.spec.planning().limits.commands_that_end_a_wait;
    let outlook = match (pause.auto_continue.continues(), pause.is_over) {
        (true, false) => format!(
            "Claude Code will continue by itself if left open: {reason}. These end the \
             wait: Esc, a prompt, /{}.",
            commands.join(", /")
        ),
        (true, true) => {
            "Claude Code was due to continue by itself. If the machine slept, press Enter."
                .to_owned()
        }
        (false, true) => format!("Claude Code does not continue by itself: {reason}."),
        (false, false) => {
            let can_wait = !matches!(
                pause.auto_continue,
                AutoContinue::OldClient | AutoContinue::Unattended | AutoContinue::NoResetTime
            );
            let hint = if can_wait {
                " To have it wait, choose so in /rate-limit-options."
            } else {
                ""
            };
            format!("Claude Code will not continue by itself: {reason}.{hint}")
        }
    };
    page.say(Tone::Plain, &outlook);
    let sentences: Vec<_> = [restart(plan), other_model(plan, pause)]
        .into_iter()
        .flatten()
        .collect();
    page.say(Tone::Plain, &sentences.join(" "));
}

fn reset(header: &Header, pause: &Pause, zone: &TimeZone) -> String {
    let Some(reset) = pause.hit.resets_at else {
        return String::new();
    };
    let now = header.machine.now;
    let time = reset.to_zoned_datetime(zone.clone());
    let time = time.strftime("%b %-d at %H:%M %Z");
    if pause.is_over {
        format!(", which reset on {time}, {}", format::ago(reset, now))
    } else {
        format!(
            ", which resets on {time}, in {}",
            format::duration(reset.duration_since(now).as_mins().max(1))
        )
    }
}

/// Why the client will continue by itself, or will not.
pub(crate) fn reason(header: &Header, pause: &Pause) -> String {
    let limits = &header.spec.planning().limits;
    let hours = limits.longest_wait_hours;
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
        AutoContinue::TooOften => format!(
            "it has done so {} times since your last prompt",
            limits.max_continuations
        ),
        AutoContinue::Usual => {
            format!(
                "the reset is within {hours} hours and {AUTO_CONTINUE_KEY} isn't off in \
                 your settings"
            )
        }
    }
}

fn other_model(plan: &Plan, pause: &Pause) -> Option<String> {
    if pause.is_over {
        return None;
    }
    let limit = pause.hit.limit.as_ref()?;
    Some(
        match plan
            .get(Action::SwitchModel)
            .and_then(|switch| switch.command())
        {
            _ if pause.family().is_none() => "No other model helps.".to_owned(),
            Some(command) if !pause.is_on_other_family => {
                format!("To go on now, on a cold cache, type {command}.")
            }
            _ => format!("Any model outside {} can go on now.", limit.name),
        },
    )
}

fn restart(plan: &Plan) -> Option<String> {
    let now = plan.get(Action::Continue)?;
    let cost = now
        .cost
        .map(|cost| format!(", about {}", dollars(cost.cold)))
        .unwrap_or_default();
    Some(if plan.cache.is_warm {
        "The cache will still be warm.".to_owned()
    } else {
        format!(
            "The cache will be cold, so the restart sends {} tokens anew{cost}.",
            format::rough(now.tokens)
        )
    })
}
