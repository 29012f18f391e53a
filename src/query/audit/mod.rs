//! Who owned the tokens of a bill, and what would have saved the most.
//!
//! `reading` opens each transcript, and `carry` prices its windows' items into a [`Tally`].
//! `replay` runs the same requests under other policies. `policies`, `habits` and `unused` find
//! what could change, and this file ranks it.

pub(crate) mod advice;
mod carry;
mod habits;
mod policies;
mod reading;
pub(crate) mod replay;
pub(crate) mod tally;
pub(crate) mod unused;

use std::path::PathBuf;
use std::rc::Rc;

use self::advice::{Saving, SettingPlace, Suggestion};
use self::tally::{OwnerKind, Tally};
use self::unused::{Provenance, Switch, Unused, UnusedGroup};
use super::bill::{ALL_TIME, Bill};
use crate::files::{Disk, Reader};
use crate::session::{Options, Session, fresh};
use crate::spec::prices::Usd;
use crate::spec::{ESTIMATES, Kind};
use crate::transcript::{hook, spending, subagents};
use crate::window::Counting;
use crate::workspace::{Observed, Workspace};

/// In more transcript than this, the errors of samples cancel out.
const MAX_COUNTED_BYTES: u64 = 16 << 20;
const MIN_SAVING: Usd = 0.01;

pub(crate) struct Audit {
    pub bill: Bill,
    pub tally: Tally,
    /// Whether the sessions are those of every project.
    pub is_machine_wide: bool,
    pub unused: Unused,
    /// The largest saving first.
    pub advice: Vec<Suggestion>,
}

/// Replays the bill's transcripts on every core. `on_done` is called as each thread is finished.
pub(crate) fn run(
    options: &Options,
    bill: Bill,
    is_machine_wide: bool,
    on_done: impl Fn() + Sync,
) -> Audit {
    let bytes: u64 = bill.threads.iter().map(|thread| thread.bytes).sum();
    let counting = if bytes > MAX_COUNTED_BYTES {
        Counting::Sampled
    } else {
        Counting::Whole
    };
    let options = &Options {
        counting,
        ..options.clone()
    };
    let tally = reading::all(options, &bill, None, on_done);
    let reader = Rc::new(Reader::new(Disk));
    let open = |dir| options.workspace(Rc::clone(&reader), dir, &[], &Observed::default());
    let dirs: Vec<_> = tally.projects.keys().cloned().collect();
    let workspaces: Vec<_> = dirs.iter().map(|dir| open(dir)).collect();
    let projects = dirs.iter().map(PathBuf::as_path).zip(&workspaces).collect();
    let present = fresh::workspace(options, Rc::clone(&reader));
    Audit::new(bill, tally, is_machine_wide, &present, &projects)
}

/// The advice on one session, which is open already.
pub(crate) fn of_session(session: &Session) -> Vec<Suggestion> {
    let Some(transcript) = session.transcript() else {
        return Vec::new();
    };
    let workspace = session.workspace();
    let mut threads = spending::read(&transcript.file, false);
    for path in subagents::files_of(&transcript.file.path, &workspace.reader) {
        let opened = subagents::open_any(&path, &workspace.reader);
        threads.extend(opened.iter().flat_map(|own| spending::read(own, true)));
    }
    let bill = Bill::new(threads, session.prices().clone(), ALL_TIME);
    let tally = reading::all(session.options(), &bill, Some(session), || {});
    let dirs: Vec<_> = tally.projects.keys().cloned().collect();
    let projects = dirs.iter().map(|dir| (dir.as_path(), workspace)).collect();
    Audit::new(bill, tally, false, workspace, &projects).advice
}

impl Audit {
    /// `present` is what the next session would run with, and `projects` are those of the tally.
    fn new(
        bill: Bill,
        tally: Tally,
        is_machine_wide: bool,
        present: &Workspace,
        projects: &unused::Projects,
    ) -> Self {
        let unused = unused::find(&tally, projects, is_machine_wide);
        Self {
            advice: advise(&bill, &tally, &unused, present),
            is_machine_wide,
            unused,
            tally,
            bill,
        }
    }

    /// What all the advice together would have saved.
    pub(crate) fn avoidable(&self) -> Usd {
        self.advice.iter().map(|advice| advice.saves).sum()
    }
}

/// The largest saving first. Each is priced as if those before it had been made, so that no dollar
/// is saved twice. `present` is what the next session would run with.
fn advise(bill: &Bill, tally: &Tally, unused: &Unused, present: &Workspace) -> Vec<Suggestion> {
    let limits = &ESTIMATES.audit;
    let min = (bill.cost * limits.min_gain).max(MIN_SAVING);
    let min_large = (bill.cost * limits.large_gain).max(limits.min_large_change);
    let (mut advice, policy) = policies::find(bill, tally, present, min);
    let replayed = tally.replayed(policy).cost;

    // A habit's saving shrinks with the bill that the policy leaves. Habits are about different
    // dollars, except that the misses after a switch are spread over all of them.
    let mut left = replayed;
    let mut scale = replayed / bill.cost;
    for mut habit in habits::find(bill, tally, present, min_large) {
        habit.saves *= scale;
        left -= habit.saves;
        if matches!(habit.change, Saving::Switching { .. }) {
            scale -= habit.saves / bill.cost;
        }
        advice.push(habit);
    }

    let listings = unused.groups.iter();
    let listings = listings.filter_map(|group| of_unused(tally, group, min_large));
    advice.extend(
        listings
            .chain(of_hooks(bill, tally, replayed))
            .map(|own| Suggestion {
                saves: own.saves * left / replayed,
                ..own
            }),
    );

    advice.retain(|advice| advice.saves >= min);
    // A window that is set for one model would be left behind with that model.
    let changes_model = advice
        .iter()
        .any(|it| matches!(it.change, Saving::Model { .. }));
    for own in advice.iter_mut().filter(|_| changes_model) {
        if let Saving::Threshold { setting, .. } = &mut own.change
            && setting.place == (SettingPlace::Command { is_per_model: true })
        {
            setting.place = SettingPlace::Settings;
        }
    }
    advice.sort_by(|one, other| other.saves.total_cmp(&one.saves));
    advice
}

/// A listing is in every request, whatever the policy. Where the skills' one is full, other
/// descriptions take the room that is freed.
fn of_unused(tally: &Tally, group: &UnusedGroup, min_large: Usd) -> Option<Suggestion> {
    let refills = tally.listed.iter().any(|(entry, listing)| {
        listing.is_bare
            && !listing.is_built_in
            && tally
                .projects
                .values()
                .any(|it| it.latest.1.contains(entry))
            && group.entries.iter().all(|(own, _)| own != entry)
    });
    let freed = group
        .entries
        .iter()
        .filter(|((kind, _), _)| !(refills && *kind == Kind::SkillEntry));
    let saves: Usd = freed.map(|(_, listing)| listing.share.cost).sum();
    // Claude would no longer reach for these by itself, which a small saving doesn't make up for.
    let is_a_loss = group.source == Provenance::BuiltIn || group.switch == Switch::DenyAgent;
    let can_go = !matches!(group.switch, Switch::Done | Switch::Missing);
    (can_go && (!is_a_loss || saves >= min_large))
        .then(|| Suggestion::new(saves, Saving::Unused(group.clone())))
}

/// The hooks that printed much. In a bill that is `replayed` with earlier compactions their output
/// leaves the window sooner, so it costs as much less as all the conversation does.
///
/// A command's output is never advised away: Claude asked for it, and may have needed it.
fn of_hooks(bill: &Bill, tally: &Tally, replayed: Usd) -> Vec<Suggestion> {
    let start = tally
        .sections()
        .into_iter()
        .filter(|(section, _)| section.is_start());
    let fixed = tally.output_cost + start.map(|(_, owned)| owned.share.cost).sum::<Usd>();
    let left = ((replayed - fixed) / (bill.cost - fixed)).clamp(0.0, 1.0);

    let hooks = tally.grouped(|owner| {
        (owner.kind == OwnerKind::Hook && owner.name != hook::OWNER).then(|| owner.name.clone())
    });
    let habits = hooks
        .into_iter()
        .filter(|(_, output)| output.items >= ESTIMATES.audit.min_runs);
    let advice = habits.map(|(name, output)| {
        Suggestion::new(output.excess * left, Saving::NoisyHook { name, output })
    });
    advice.collect()
}
