//! Whether Claude Code will go on by itself after a usage limit, and why.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::rules::Rules;
use crate::rules::planning::Planning;
use crate::session::About;
use crate::session::pause::{Refusal, Sequel};
use crate::workspace::{Level, Settings};

pub const SETTING: &str = "autoContinueAtUsageLimit";

#[derive(Clone, Debug)]
pub struct Pause {
    pub refusal: Refusal,
    pub verdict: Verdict,
    /// Whether the reset has passed.
    pub is_over: bool,
    /// Whether the reset was further off, at the limit, than the client waits by itself.
    pub is_long: bool,
    /// Whether the limit is on a family of models that the session doesn't use.
    pub is_on_other_family: bool,
}

/// The first rule that fits, in the client's order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    OldClient,
    Unattended,
    Ended(Sequel),
    WaitBegan,
    /// The setting is false in this file.
    TurnedOff(PathBuf),
    /// This file of the project has the setting, which turns it off whatever its value.
    SetInProject(PathBuf),
    NoResetTime,
    TooFarOff,
    OtherFamily,
    TooOften,
    Usual,
}

impl Verdict {
    pub fn continues(&self) -> bool {
        matches!(self, Self::WaitBegan | Self::Usual)
    }
}

impl Pause {
    pub fn judge(refusal: Refusal, about: &About, rules: &Rules, settings: &Settings, now: Timestamp) -> Self {
        let limits = Planning::of(rules.version).limits;
        let wait = refusal.resets_at.map(|reset| reset.duration_since(refusal.at.unwrap_or(now)));
        let is_long = wait.is_some_and(|wait| wait > SignedDuration::from_hours(limits.longest_wait_hours));
        let family = refusal.limit.and_then(|limit| limit.family.as_ref());
        // A session whose very first request was refused has shown no model.
        let is_on_other_family = about.model.is_some() && family.is_some_and(|it| !rules.model.name.contains(it));
        let is_unattended = about.entrypoint.as_ref().is_some_and(|it| it.starts_with(&limits.unattended_entrypoint));
        let verdict = match (&refusal.sequel, turned_off(settings)) {
            _ if !limits.continues_by_itself => Verdict::OldClient,
            _ if is_unattended => Verdict::Unattended,
            (Some(Sequel::WaitBegan), _) => Verdict::WaitBegan,
            (Some(sequel), _) => Verdict::Ended(sequel.clone()),
            (_, Some(off)) => off,
            _ if wait.is_none() => Verdict::NoResetTime,
            _ if is_long => Verdict::TooFarOff,
            _ if is_on_other_family => Verdict::OtherFamily,
            _ if refusal.continuations >= limits.most_continuations => Verdict::TooOften,
            _ => Verdict::Usual,
        };
        let is_over = refusal.resets_at.is_some_and(|reset| reset <= now);
        Self { refusal, verdict, is_over, is_long, is_on_other_family }
    }

    /// The family of models that the limit is confined to, outside which work can go on.
    pub fn family(&self) -> Option<&'static str> {
        self.refusal.limit?.family.as_deref()
    }

    /// When the session's own model can next be asked.
    pub fn resumes_at(&self, now: Timestamp) -> Timestamp {
        self.refusal.resets_at.filter(|_| !self.is_on_other_family).map_or(now, |reset| reset.max(now))
    }
}

/// The user's and the managed settings decide. A project's can only turn it off.
fn turned_off(settings: &Settings) -> Option<Verdict> {
    let (deciding, of_project): (Vec<_>, Vec<_>) =
        settings.all(&[SETTING]).partition(|(layer, _)| matches!(layer.level, Level::Managed | Level::User));
    match deciding.first() {
        Some((layer, value)) => (**value == false).then(|| Verdict::TurnedOff(layer.path.clone())),
        None => of_project.first().map(|(layer, _)| Verdict::SetInProject(layer.path.clone())),
    }
}
