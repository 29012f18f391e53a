//! Each piece of advice in words, with what to type or paste.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::query::audit::advice::{ModelSwap, Saving, SettingPlace, Suggestion, WindowSetting};
use crate::query::audit::unused::{Provenance, Switch, UnusedGroup};
use crate::report::page::{Page, Tone};
use crate::spec::{ESTIMATES, Kind, NAMES};
use crate::text::format::{self, counted, money, thousands};
use crate::workspace::{CacheSetting, SKILL_OVERRIDES_KEY, WINDOW_KEY, WINDOW_VARIABLE};

const SAME_WORK: &str = "the same work after each summary";
const EVERY_PROJECT: &str = "in every project";

/// One piece of advice.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct AdviceText {
    pub message: String,
    /// What to type or paste.
    pub command: String,
    /// What the saving assumes, in a sentence.
    pub assumes: String,
    /// Where the change holds, unless `command` shows that by naming a settings file.
    pub holds: Option<&'static str>,
}

/// The first `max`, numbered. Unless they are all shown, a setting too long for a line is left out.
pub(crate) fn print(page: &mut Page, advice: &[Suggestion], max: usize, is_machine_wide: bool) {
    let amounts: Vec<_> = advice.iter().take(max).map(|it| money(it.saves)).collect();
    let width = amounts.iter().map(String::len).max().unwrap_or_default();
    for (number, (advice, amount)) in (1..).zip(advice.iter().zip(amounts)) {
        let words = AdviceText::new(advice, is_machine_wide);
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
    pub(crate) fn new(advice: &Suggestion, is_machine_wide: bool) -> Self {
        let is_machine_wide = is_machine_wide && !advice.is_local;
        match &advice.change {
            Saving::Threshold {
                at,
                now,
                compactions,
                setting,
            } => {
                let at = thousands(*at);
                let now = now.map_or(String::new(), |now| format!(", not {}", thousands(now)));
                let more = counted(*compactions, "more compaction");
                let message = format!("Compact at {at} tokens{now}: {more}.");
                let text = Self::of(
                    message,
                    window_command(*setting, is_machine_wide),
                    SAME_WORK,
                );
                match setting.place {
                    SettingPlace::Command { is_per_model: true } => {
                        text.holding("for this model only")
                    }
                    SettingPlace::Command { .. } => text.holding(EVERY_PROJECT),
                    _ => text,
                }
            }
            Saving::LongCache {
                setting,
                misses,
                overridden_by,
            } => {
                let whose = match setting {
                    CacheSetting::Main => "the cache",
                    CacheSetting::Subagents => "the cache of subagents",
                };
                let pauses = counted(*misses, "short pause");
                let command = match *overridden_by {
                    None => in_settings(&json!({setting.key(): "1h"}), is_machine_wide),
                    Some(variable) if variable == setting.variable() => {
                        format!("Set {variable}=1h")
                    }
                    Some(variable) => {
                        format!("Unset {variable}, and set {}=1h", setting.variable())
                    }
                };
                let message = format!("Keep {whose} for an hour: it expired in {pauses}.");
                Self::of(
                    message,
                    command,
                    "the same pauses, and counts the dearer writes",
                )
            }
            Saving::Breaks { count } => {
                let returns = counted(*count, "return");
                let size = thousands(ESTIMATES.audit.break_over);
                let message = format!("{returns} to a cold cache of over {size} tokens.");
                Self::of(
                    message,
                    "/compact before a break of an hour or more",
                    SAME_WORK,
                )
            }
            Saving::Model {
                swap,
                overridden_by,
            } => match overridden_by {
                Some(variable) => Self::of_swap("The work", swap, &format!("Set {variable}=")),
                None if advice.is_local => Self {
                    command: in_settings(&json!({"model": swap.alias}), false),
                    ..Self::of_swap("The work", swap, "")
                },
                None => Self::of_swap("The work", swap, "/model ").holding(EVERY_PROJECT),
            },
            Saving::Scripted { sessions, swap } => {
                let sessions = counted(*sessions, "scripted session");
                Self::of_swap(&sessions, swap, "In the script: claude -p --model ")
            }
            Saving::FastMode { requests, extra } => {
                let requests = counted(*requests, "request");
                let message = format!("Fast mode added {} to {requests}.", money(*extra));
                Self::of(message, "/fast off", "that you can wait")
            }
            Saving::Scheduled {
                session,
                runs,
                cost,
            } => {
                let (id, cost) = (format::short_id(session), money(*cost));
                Self::of(
                    format!("A scheduled task ran {runs} times in session {id}, for {cost}."),
                    "If it still runs, ask Claude to cancel it.",
                    "that a script or an event can do its check",
                )
            }
            Saving::Switching { command, switches } => {
                let cost = money(switches.cost);
                let times = format!("{} times, and the lost cache cost {cost}", switches.count);
                match command {
                    Some(name) => Self::of(
                        format!("/{name} switched the model {times}."),
                        "In its frontmatter, beside `model`: context: fork",
                        "that it doesn't need the conversation",
                    ),
                    None => Self::of(
                        format!("The model changed {times}."),
                        "Switch only after /clear or /compact, or use a subagent.",
                        "the same work on each model",
                    ),
                }
            }
            Saving::Unused(group) => {
                let command = switch(group, is_machine_wide).unwrap_or_default();
                let text = Self::of(unused(group), command, "that the work won't need it");
                match group.switch {
                    Switch::Server(_) => text.holding("in one project only"),
                    Switch::Plugin { id: None } => text.holding("wherever it is installed"),
                    _ => text,
                }
            }
            Saving::NoisyHook { name, output } => {
                let (size, runs) = (thousands(output.tokens), counted(output.items, "run"));
                Self::of(
                    format!("The {name} hook printed {size} tokens in {runs}."),
                    "Find it in /hooks, and have it print a few lines.",
                    "that Claude needs little of what it prints",
                )
            }
        }
    }

    fn of(message: String, command: impl Into<String>, assumes: &str) -> Self {
        Self {
            message,
            command: command.into(),
            assumes: format!("Assumes {assumes}."),
            holds: None,
        }
    }

    /// The other model's alias goes after `command`.
    fn of_swap(work: &str, swap: &ModelSwap, command: &str) -> Self {
        let ModelSwap { model, other, .. } = swap;
        let [cost, other_cost] = [swap.cost, swap.other_cost].map(money);
        Self::of(
            format!("{work} cost {cost} on {model}, and would cost {other_cost} on {other}."),
            command.to_owned() + &swap.alias,
            &format!("that {other} needs no more steps"),
        )
    }

    fn holding(mut self, place: &'static str) -> Self {
        self.holds = Some(place);
        self
    }

    pub(crate) fn small_print(&self) -> String {
        let holds = self.holds.map(|place| format!(" Holds {place}."));
        self.assumes.clone() + &holds.unwrap_or_default()
    }
}

fn window_command(setting: WindowSetting, is_machine_wide: bool) -> String {
    let command = match setting.place {
        SettingPlace::Command { .. } => format!("/autocompact {}", thousands(setting.window)),
        SettingPlace::Settings => {
            in_settings(&json!({WINDOW_KEY: setting.window}), is_machine_wide)
        }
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
    let size = thousands(group.tokens()) + " tokens";
    let kinds = [
        (Kind::SkillEntry, "skill"),
        (Kind::AgentEntry, "agent"),
        (Kind::McpListing, "MCP server"),
    ];
    let counts = kinds.into_iter().filter_map(|(kind, noun)| {
        let count = group.entries.iter().filter(|(it, _)| it.0 == kind).count();
        (count > 0).then(|| counted(count, noun))
    });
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
