//! Each piece of advice in words, with what to type or paste.

use serde_json::{Value, json};

use crate::query::audit::advice::{Saving, SettingPlace, Suggestion, WindowSetting};
use crate::query::audit::tally::Owned;
use crate::query::audit::unused::{Provenance, Switch, UnusedGroup};
use crate::report::page::{Page, Tone};
use crate::spec::{ESTIMATES, Kind, NAMES};
use crate::text::format;
use crate::workspace::{CACHE_TTL_KEY, SKILL_OVERRIDES_KEY, WINDOW_KEY, WINDOW_VARIABLE};

/// The first `max`, numbered. Unless they are all shown, a setting too long for a line is left out.
pub(crate) fn print(page: &mut Page, advice: &[Suggestion], max: usize, is_machine_wide: bool) {
    let amounts: Vec<_> = advice
        .iter()
        .take(max)
        .map(|advice| format::money(advice.saves))
        .collect();
    let width = amounts.iter().map(String::len).max().unwrap_or_default();
    for (number, (advice, amount)) in (1..).zip(advice.iter().zip(amounts)) {
        let lead = format!("{number:>2}  {amount:>width$}  ");
        page.labelled(&lead, lead.len(), &message(&advice.change));
        let line = " ".repeat(lead.len()) + &command(&advice.change, is_machine_wide);
        if max == usize::MAX || line.len() <= 2 * page.width {
            page.unbroken(Tone::Good, &line);
        } else {
            page.say(
                Tone::Quiet,
                &format!(
                    "{}`ctxplan audit --every` has the setting to paste.",
                    " ".repeat(lead.len())
                ),
            );
        }
    }
}

pub(crate) fn message(change: &Saving) -> String {
    match change {
        Saving::Threshold {
            at,
            now,
            compactions,
            ..
        } => {
            let now = now
                .map(|now| format!(", not {}", format::thousands(now)))
                .unwrap_or_default();
            format!(
                "Compact at {}{now}: {}.",
                format::thousands(*at),
                format::counted(*compactions, "more compaction")
            )
        }
        Saving::LongCache { misses } => format!(
            "Keep the cache for an hour: it expired in {}.",
            format::counted(*misses, "short pause")
        ),
        Saving::Breaks { count } => format!(
            "{} to a cold cache of over {}.",
            format::counted(*count, "return"),
            format::thousands(ESTIMATES.audit.break_over)
        ),
        Saving::Unused(group) => unused(group),
        Saving::NoisyCommand { name, output } => format!("`{name}` {}.", printed(output)),
        Saving::NoisyHook { name, output } => format!("The {name} hook {}.", printed(output)),
    }
}

fn printed(output: &Owned) -> String {
    format!(
        "printed {} tokens in {}",
        format::thousands(output.tokens),
        format::counted(output.items, "run")
    )
}

pub(crate) fn command(change: &Saving, is_machine_wide: bool) -> String {
    match change {
        Saving::Threshold { setting, .. } => window_command(*setting, is_machine_wide),
        Saving::LongCache { .. } => in_settings(&json!({CACHE_TTL_KEY: "1h"}), is_machine_wide),
        Saving::Breaks { .. } => "/compact before a break of an hour or more".to_owned(),
        Saving::Unused(group) => switch(group, is_machine_wide).unwrap_or_default(),
        Saving::NoisyCommand { name, .. } => format!(
            "In CLAUDE.md: Keep `{}` quiet, and show only what fails.",
            name.trim_start_matches('!')
        ),
        Saving::NoisyHook { .. } => "Find it in /hooks, and have it print a few lines.".to_owned(),
    }
}

fn window_command(setting: WindowSetting, is_machine_wide: bool) -> String {
    let command = match setting.place {
        SettingPlace::Command => format!("/autocompact {}", format::thousands(setting.window)),
        SettingPlace::Settings => {
            in_settings(&json!({WINDOW_KEY: setting.window}), is_machine_wide)
        }
        SettingPlace::LocalSettings => in_settings(&json!({WINDOW_KEY: setting.window}), false),
        SettingPlace::Variable => in_settings(
            &json!({"env": {WINDOW_VARIABLE: setting.window.to_string()}}),
            is_machine_wide,
        ),
    };
    if setting.is_off {
        format!("Turn auto-compact on, then: {command}")
    } else {
        command
    }
}

/// Such as "Plugin acme lists 59 skills (15k), and none ran."
pub(super) fn unused(group: &UnusedGroup) -> String {
    let size = format::thousands(group.tokens());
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
        .map(|(kind, noun)| format::counted(count(kind), noun));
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
