//! What a session proves about its client. Server-side flags can make a client differ from the tables.

use super::{Scene, Session, Sources};
use crate::compact::files;
use crate::piece::Cause;
use crate::rules::models::name_of;
use crate::rules::{Fate, Kind, Rules, SURVIVAL, Survival, TRANSCRIPT};
use crate::session::{FileCopy, Step, Stretch, Touch, Way};
use crate::tokens::Tokens;
use crate::workspace::Known;

/// The largest request that this model answered, and the size at which this client last compacted by itself.
pub fn known_sizes(session: &Session, stretch: &Stretch, rules: &Rules, window: Option<Tokens>) -> Known {
    let (transcript, model) = (&session.transcript, rules.model.name.as_str());
    let live = stretch.requests().filter(|(_, response, _)| response.model.as_deref().map(name_of) == Some(model));
    let compactions = transcript.compactions(session.end).into_iter();
    let earlier: Vec<_> =
        compactions.filter_map(|past| Some((transcript.last_request(past.position, model)?, past))).collect();
    let automatic =
        earlier.iter().map(|(_, past)| past).rfind(|past| past.automatic && past.version == Some(rules.version));
    let largest_live = live.map(|(_, _, usage)| usage.input).max().unwrap_or_default();
    Known {
        window,
        largest_request: earlier.iter().map(|(size, _)| *size).fold(largest_live, Tokens::max),
        compacted_at: automatic.and_then(|past| past.tokens_before).filter(|size| *size >= largest_live),
    }
}

impl Scene {
    /// Lets what the last compaction did outrank the survival table, if this same client made it.
    pub(super) fn follow_last_compaction(&mut self, session: &Session) {
        let (rules, stretch) = (self.rules(), &self.stretch);
        let Some(past) = stretch.compaction.as_ref().filter(|past| past.version == Some(rules.version)) else { return };
        let (mut table, mut seen) = (rules.survival.clone(), Vec::new());

        let shows_keeping = past.kept_messages || session.transcript.responses_in(past.position) > 1;
        if shows_keeping && past.kept_messages != table.keeps_last_response {
            table.keeps_last_response = past.kept_messages;
            seen.push(if past.kept_messages { "kept the last response" } else { "kept no message" });
        }
        if let Some(returned) =
            self.small_files_returned().filter(|returned| *returned != table.files.small_files_return)
        {
            let mut eras = SURVIVAL.versions().map(|version| SURVIVAL.resolve::<Survival>(version).files);
            table.files = eras.find(|files| files.small_files_return == returned).unwrap_or(table.files);
            seen.push(if returned { "read small files again" } else { "brought back only paths" });
        }
        if let Some(fate) = self.fate_of_listing().filter(|fate| *fate != table.fate(Kind::SkillEntry)) {
            table.fates.insert(Kind::SkillEntry, fate);
            seen.push(if fate == Fate::Reloaded {
                "sent the skill listing again"
            } else {
                "dropped the skill listing"
            });
        }
        if !seen.is_empty() {
            self.notes.push(format!(
                "Unlike the table, the last compaction here {}; the forecast follows it.",
                seen.join(" and ")
            ));
            self.workspace.rules.survival = table;
        }
    }

    fn small_files_returned(&self) -> Option<bool> {
        let touches = || {
            self.stretch
                .events
                .iter()
                .filter_map(|event| if let Step::Touched(touch) = &event.step { Some(touch) } else { None })
        };
        let is_small = |touch: &Touch| {
            let text = self.workspace.reader.text(&touch.path).filter(|_| self.sources == Sources::Disk);
            let is_unchanged =
                !touches().any(|later| later.path == touch.path && matches!(later.way, Way::Written | Way::Changed));
            is_unchanged
                && text.is_some_and(|text| !files::is_large(&touch.path, &FileCopy { text, share: 0.5 }, self.rules()))
        };
        let is_bare = |touch: &Touch| matches!(touch.way, Way::Named { any_size } if any_size || is_small(touch));
        if touches().any(|touch| touch.way == Way::Restored) {
            Some(true)
        } else {
            touches().any(is_bare).then_some(false)
        }
    }

    /// Whether the first request after the compaction held the skill listing, once there is such a request.
    fn fate_of_listing(&self) -> Option<Fate> {
        let events = &self.stretch.events;
        let first = events.iter().position(|event| !event.kept && matches!(event.step, Step::Response(_)))?;
        let pieces = || events[..first].iter().filter(|event| !event.kept).filter_map(|event| event.piece());
        if pieces().any(|piece| piece.kind == Kind::SkillEntry && piece.cause == Cause::BuiltIn) {
            return (!events[..first].iter().any(|event| matches!(event.step, Step::Restart)))
                .then_some(Fate::Reloaded);
        }
        let logs_listings = self.rules().version >= TRANSCRIPT.restored_logged_since
            && pieces().any(|piece| piece.kind == Kind::AgentEntry);
        (logs_listings && pieces().all(|piece| piece.kind != Kind::SkillEntry) && self.workspace.bundled_chars(&[]) > 0)
            .then_some(Fate::Dropped)
    }
}
