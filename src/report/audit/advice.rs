//! Each piece of advice in words, with what to type or paste.

use serde_json::{Value, json};

use crate::query::audit::advice::{ModelSwap, Saving, SettingPlace, Suggestion, WindowSetting};
use crate::query::audit::unused::{Provenance, Switch, UnusedGroup};
use crate::report::page::{Page, Tone};
use crate::spec::{ESTIMATES, Kind, NAMES};
use crate::text::format::{self, counted, money, thousands};
use crate::workspace::{CacheSetting, SKILL_OVERRIDES_KEY, WINDOW_KEY, WINDOW_VARIABLE};

const EVERY_PROJECT: &str = "in every project";

/// One piece of advice.
pub(crate) struct AdviceText {
    pub message: String,
    /// What to type or paste.
    pub command: String,
    /// What the saving assumes, as it goes on from "Assumes".
    pub assumes: String,
    /// Where the change holds, as it goes on from "Holds". A settings file shows that by itself.
    pub holds: Option<&'static str>,
}

/// The first `max`, numbered. Unless they are all shown, a setting too long for a line is left out.
pub(crate) fn print(page: &mut Page, advice: &[Suggestion], max: usize, is_machine_wide: bool) {
    let amounts: Vec<_> = advice.iter().take(max).map(|it| money(it.saves)).collect();
    let width = amounts.iter().map(String::len).max().unwrap_or_default();
    for (number, (advice, amount)) in (1..).zip(advice.iter().zip(amounts)) {
        let words = AdviceText::new(&advice.change, is_machine_wide);
        let lead = format!("{number:>2}  {amount:>width$}  ");
        let indented = |text: &str| " ".repeat(lead.len()) + text;
        page.labelled(&lead, lead.len(), &words.message);
        let line = indented(&words.command);
        if max == usize::MAX || line.len() <= 2 * page.width {
            page.unbroken(Tone::Good, &line);
        } else {
            let elsewhere = "`ctxplan audit --every` has the setting to paste.";
            page.say(Tone::Quiet, &indented(elsewhere));
        }
        page.say(Tone::Quiet, &indented(&words.small_print()));
    }
}

impl AdviceText {
    pub(crate) fn new(change: &Saving, is_machine_wide: bool) -> Self {
        Self {
            message: message(change),
            command: command(change, is_machine_wide),
            assumes: assumes(change),
            holds: holds(change),
        }
    }

    pub(crate) fn small_print(&self) -> String {
        let holds = self.holds.map(|place| format!(" Holds {place}."));
        format!("Assumes {}.{}", self.assumes, holds.unwrap_or_default())
    }
}

fn message(change: &Saving) -> String {
    match change {
        Saving::Threshold {
            at,
            now,
            compactions,
            ..
        } => {
            let now = now.map(|now| format!(", not {}", thousands(now)));
            let more = counted(*compactions, "more compaction");
            format!(
                "Compact at {}{}: {more}.",
                thousands(*at),
                now.unwrap_or_default()
            )
        }
        Saving::LongCache {
            setting, misses, ..
        } => {
            let whose = match setting {
                CacheSetting::Main => "the cache",
                CacheSetting::Subagents => "the cache of subagents",
            };
            let pauses = counted(*misses, "short pause");
            format!("Keep {whose} for an hour: it expired in {pauses}.")
        }
        Saving::Breaks { count } => format!(
            "{} to a cold cache of over {}.",
            counted(*count, "return"),
            thousands(ESTIMATES.audit.break_over)
        ),
        Saving::Model { swap, .. } => format!("The work {}.", swapped(swap)),
        Saving::Scripted { sessions, swap } => {
            format!(
                "{} {}.",
                counted(*sessions, "scripted session"),
                swapped(swap)
            )
        }
        Saving::FastMode { requests, extra } => {
            format!(
                "Fast mode added {} to {}.",
                money(*extra),
                counted(*requests, "request")
            )
        }
        Saving::Scheduled {
            session,
            runs,
            cost,
        } => format!(
            "A scheduled task ran {runs} times in session {}, for {}.",
            format::short_id(session),
            money(*cost)
        ),
        Saving::Switching { command, switches } => {
            let switched = command
                .as_ref()
                .map_or("The model changed".to_owned(), |name| {
                    format!("/{name} switched the model")
                });
            let cost = money(switches.cost);
            format!(
                "{switched} {} times, and the lost cache cost {cost}.",
                switches.count
            )
        }
        Saving::Unused(group) => unused(group),
        Saving::NoisyHook { name, output } => format!(
            "The {name} hook printed {} tokens in {}.",
            thousands(output.tokens),
            counted(output.items, "run")
        ),
    }
}

fn swapped(swap: &ModelSwap) -> String {
    let [cost, other_cost] = [swap.cost, swap.other_cost].map(money);
    format!(
        "cost {cost} on {}, and would cost {other_cost} on {}",
        swap.model, swap.other
    )
}

fn command(change: &Saving, is_machine_wide: bool) -> String {
    match change {
        Saving::Threshold { setting, .. } => window_command(*setting, is_machine_wide),
        Saving::LongCache {
            setting,
            overridden_by,
            ..
        } => match *overridden_by {
            None => in_settings(&json!({setting.key(): "1h"}), is_machine_wide),
            Some(variable) if variable == setting.variable() => format!("Set {variable}=1h"),
            Some(variable) => format!("Unset {variable}, and set {}=1h", setting.variable()),
        },
        Saving::Breaks { .. } => "/compact before a break of an hour or more".to_owned(),
        Saving::Model {
            swap,
            overridden_by,
        } => match overridden_by {
            Some(variable) => format!("Set {variable}={}", swap.alias),
            None => format!("/model {}", swap.alias),
        },
        Saving::Scripted { swap, .. } => format!("In the script: claude -p --model {}", swap.alias),
        Saving::FastMode { .. } => "/fast off".to_owned(),
        Saving::Scheduled { .. } => {
            "Ask Claude to cancel it: each run sends the whole window.".to_owned()
        }
        Saving::Switching {
            command: Some(_), ..
        } => "In its frontmatter, beside `model`: context: fork".to_owned(),
        Saving::Switching { .. } => {
            "Switch only after /clear or /compact, or use a subagent.".to_owned()
        }
        Saving::Unused(group) => switch(group, is_machine_wide).unwrap_or_default(),
        Saving::NoisyHook { .. } => "Find it in /hooks, and have it print a few lines.".to_owned(),
    }
}

fn assumes(change: &Saving) -> String {
    let words = match change {
        Saving::Model { swap, .. } | Saving::Scripted { swap, .. } => {
            return format!("that {} needs no more steps", swap.other);
        }
        Saving::Threshold { .. } | Saving::Breaks { .. } => "the same work after each summary",
        Saving::LongCache { .. } => "the same pauses, and counts the dearer writes",
        Saving::FastMode { .. } => "that you can wait",
        Saving::Scheduled { .. } => "that a script or an event can do its check",
        Saving::Switching {
            command: Some(_), ..
        } => "that it doesn't need the conversation",
        Saving::Switching { .. } => "the same work on each model",
        Saving::Unused(_) => "that the work won't need it",
        Saving::NoisyHook { .. } => "that Claude needs little of what it prints",
    };
    words.to_owned()
}

fn holds(change: &Saving) -> Option<&'static str> {
    match change {
        Saving::Threshold { setting, .. } => match setting.place {
            SettingPlace::Command { is_per_model: true } => Some("for this model only"),
            SettingPlace::Command { .. } => Some(EVERY_PROJECT),
            _ => None,
        },
        Saving::Model {
            overridden_by: None,
            ..
        } => Some(EVERY_PROJECT),
        Saving::Unused(group) => match group.switch {
            Switch::Server(_) => Some("in one project only"),
            Switch::Plugin { id: None } => Some("wherever it is installed"),
            _ => None,
        },
        _ => None,
    }
}

fn window_command(setting: WindowSetting, is_machine_wide: bool) -> String {
    let command = match setting.place {
        SettingPlace::Command { .. } => format!("/autocompact {}", thousands(setting.window)),
        SettingPlace::Settings => {
            in_settings(&json!({WINDOW_KEY: setting.window}), is_machine_wide)
        }
        SettingPlace::LocalSettings => in_settings(&json!({WINDOW_KEY: setting.window}), false),
        SettingPlace::Variable => in_settings(
            &json!({"env": {WINDOW_VARIABLE: setting.window.to_string()}}),
            is_machine_wide,
        ),
    };
    match setting.overridden_by {
        Some(name) => format!("Unset {name}, then: {command}"),
        None => command,
    }
}

/// Such as "Plugin acme lists 59 skills (15k), and none ran."
pub(super) fn unused(group: &UnusedGroup) -> String {
    let size = thousands(group.tokens());
    let count = |kind| {
        group
            .entries
            .iter()
            .filter(|((own, _), _)| *own == kind)
            .count()
    };
    let kinds = [
        (Kind::SkillEntry, "skill"),
        (Kind::AgentEntry, "agent"),
        (Kind::McpListing, "MCP server"),
    ];
    let counts = kinds
        .into_iter()
        .filter(|(kind, _)| count(*kind) > 0)
        .map(|(kind, noun)| counted(count(kind), noun));
    let what = counts.collect::<Vec<_>>().join(", ");
    match (&group.switch, &group.source) {
        (Switch::Server(name), _) => format!("MCP server {name} ({size}) was never called."),
        (Switch::Plugin { .. }, Provenance::Plugin(name)) => {
            format!("Plugin {name} never ran: {what} ({size}).")
        }
        (_, Provenance::Plugin(name)) => format!("{what} of plugin {name} ({size}) never ran."),
        (_, Provenance::BuiltIn) => format!("{what} of Claude Code's own ({size}) never ran."),
        (_, Provenance::Account) => format!("{what} of your account ({size}) never ran."),
        (_, Provenance::Own) => format!("{what} of yours ({size}) never ran."),
    }
}

/// What turns a group off, if anything has to and can.
pub(crate) fn switch(group: &UnusedGroup, is_machine_wide: bool) -> Option<String> {
    let names = group.entries.iter().map(|((_, name), _)| name);
    let setting = match (&group.switch, &group.source) {
        (Switch::Plugin { id: Some(id) }, _) => json!({"enabledPlugins": {id: false}}),
        (Switch::Plugin { .. }, Provenance::Plugin(name)) => {
            return Some(format!("/plugin disable {name}"));
        }
        (Switch::Server(name), _) => return Some(format!("/mcp disable {name}")),
        (Switch::SkillOverride, _) => {
            json!({SKILL_OVERRIDES_KEY: Value::from_iter(names.map(|name| (name, "user-invocable-only")))})
        }
        (Switch::DenyAgent, _) => {
            json!({"permissions": {"deny": Value::from_iter(names.map(|name| format!("Agent({name})")))}})
        }
        _ => return None,
    };
    Some(in_settings(&setting, is_machine_wide))
}

/// What one project's sessions show is set for that project alone.
fn in_settings(setting: &Value, is_machine_wide: bool) -> String {
    let (home, file) = if is_machine_wide {
        ("~/", &NAMES.settings)
    } else {
        ("", &NAMES.local_settings)
    };
    format!("In {home}{}/{file}: {setting}", NAMES.config_dir)
}
