//! Whether Claude Code will go on by itself after a usage limit, and why.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::session::Session;
use crate::transcript::{AfterLimit, LimitHit};
use crate::workspace::{Level, Settings};

#[derive(Clone, Debug)]
pub(crate) struct Pause {
    pub hit: LimitHit,
    pub auto_continue: AutoContinue,
    /// Whether the reset has passed.
    pub is_over: bool,
    /// Whether the reset was further off, at the limit, than the client waits by itself.
    pub is_long: bool,
    /// Whether the limit is on a family of models that the session doesn't use.
    pub is_on_other_family: bool,
}

/// The first rule that fits, in the client's order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AutoContinue {
    OldClient,
    Unattended,
    Ended(AfterLimit),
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

impl AutoContinue {
    pub(crate) fn continues(&self) -> bool {
        matches!(self, Self::WaitBegan | Self::Usual)
    }
}

impl Pause {
    /// None unless the session stands at a usage limit.
    pub(crate) fn new(session: &Session) -> Option<Self> {
        let (workspace, spec) = (session.workspace(), session.spec());
        let transcript = session.transcript()?;
        let hit = transcript.limit_hit(spec)?;
        let metadata = &transcript.metadata;
        let limits = &spec.planning().limits;
        let now = workspace.machine.now;
        // The client decides when it hits the limit, however near the reset has come since.
        let hit_at = hit.at.unwrap_or(now);
        let wait = hit.resets_at.map(|reset| reset.duration_since(hit_at));
        let is_long = wait > Some(SignedDuration::from_hours(limits.longest_wait_hours));
        let family = hit.limit.as_ref().and_then(|limit| limit.family.as_ref());
        // A session whose very first request was refused has shown no model.
        let is_on_other_family =
            metadata.model.is_some() && family.is_some_and(|it| !spec.model.name.contains(it));
        let is_unattended = limits.is_unattended(metadata.entrypoint.as_deref());
        let auto_continue = match (&hit.afterwards, turned_off(&workspace.settings)) {
            _ if !limits.continues_by_itself => AutoContinue::OldClient,
            _ if is_unattended => AutoContinue::Unattended,
            (Some(AfterLimit::WaitBegan), _) => AutoContinue::WaitBegan,
            (Some(afterwards), _) => AutoContinue::Ended(afterwards.clone()),
            (_, Some(off)) => off,
            _ if wait.is_none() => AutoContinue::NoResetTime,
            _ if is_long => AutoContinue::TooFarOff,
            _ if is_on_other_family => AutoContinue::OtherFamily,
            _ if hit.continuations >= limits.max_continuations => AutoContinue::TooOften,
            _ => AutoContinue::Usual,
        };
        Some(Self {
            is_over: hit.resets_at.is_some_and(|reset| reset <= now),
            hit,
            auto_continue,
            is_long,
            is_on_other_family,
        })
    }

    /// The family of models that the limit is confined to, outside which work can go on.
    pub(crate) fn family(&self) -> Option<&str> {
        self.hit.limit.as_ref()?.family.as_deref()
    }

    /// When the session's own model can next be asked.
    pub(crate) fn resumes_at(&self, now: Timestamp) -> Timestamp {
        match self.hit.resets_at {
            Some(reset) if !self.is_on_other_family => reset.max(now),
            _ => now,
        }
    }
}

/// The user's and the managed settings decide. A project's can only turn it off.
fn turned_off(settings: &Settings) -> Option<AutoContinue> {
    let (deciding, of_project): (Vec<_>, Vec<_>) = settings
        .auto_continue()
        .partition(|(layer, _)| matches!(layer.level, Level::Managed | Level::User));
    match deciding.first() {
        Some((layer, is_off)) => is_off.then(|| AutoContinue::TurnedOff(layer.path.clone())),
        None => Some(AutoContinue::SetInProject(
            of_project.first()?.0.path.clone(),
        )),
    }
}
