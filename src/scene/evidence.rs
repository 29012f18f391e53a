//! What a session proves about its client. Server-side flags can make a client differ from the tables.

use std::path::Path;

use super::{Scene, Session, Sources};
use crate::compact::files;
use crate::piece::Cause;
use crate::rules::models::name_of;
use crate::rules::{Fate, Kind, Rules, SURVIVAL, Survival, TRANSCRIPT};
use crate::session::{Compaction, Event, FileCopy, Step, Stretch, Touch, Way};
use crate::tokens::Tokens;
use crate::workspace::{Entry, Known};

/// Older compactions add little, and would make a replay of each window take quadratic time.
const TELLING_COMPACTIONS: usize = 10;

/// The largest request that this model answered, and the size at which this client last compacted by itself.
pub fn known_sizes(session: &Session, stretch: &Stretch, rules: &Rules, window: Option<Tokens>) -> Known {
    let (transcript, model) = (&session.transcript, rules.model.name.as_str());
    let live = stretch.requests().filter(|(_, response, _)| response.model.as_deref().map(name_of) == Some(model));
    let compactions = transcript.latest_compactions(session.end).take(TELLING_COMPACTIONS);
    let earlier: Vec<_> =
        compactions.filter_map(|past| Some((transcript.last_request(past.position, model)?, past))).collect();
    let automatic =
        earlier.iter().map(|(_, past)| past).find(|past| past.automatic && past.version == Some(rules.version));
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
            self.small_files_returned(past).filter(|returned| *returned != table.files.small_files_return)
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

    /// Whether the compaction read small files again, if it restored any file that shows this.
    fn small_files_returned(&self, past: &Compaction) -> Option<bool> {
        let touches = || self.stretch.events.iter().filter(|event| !event.kept).filter_map(Event::touch);
        if touches().any(|touch| touch.way == Way::Restored) {
            return Some(true);
        }
        let is_needlessly_bare = |touch: &Touch| match touch.way {
            Way::Named { any_size } => any_size || self.was_small(&touch.path, past),
            _ => false,
        };
        touches().any(is_needlessly_bare).then_some(false)
    }

    /// Whether a file was surely small at that compaction: it is unchanged since, and would be small at twice its size.
    fn was_small(&self, path: &Path, past: &Compaction) -> bool {
        let reader = &self.workspace.reader;
        let is_unchanged = self.sources == Sources::Disk
            && matches!(reader.entry(path), Some(Entry::File { modified: Some(modified), .. }) if Some(modified) <= past.at);
        let is_small = |text| !files::is_large(path, &FileCopy { text, share: 0.5 }, self.rules());
        is_unchanged && reader.text(path).is_some_and(is_small)
    }

    /// Whether the compaction sent the skill listing again, once a request shows that.
    fn fate_of_listing(&self) -> Option<Fate> {
        let events: Vec<_> = self.stretch.events.iter().filter(|event| !event.kept).collect();
        let request = &events[..events.iter().position(|event| matches!(event.step, Step::Response(_)))?];
        let pieces = || request.iter().filter_map(|event| event.piece());
        // A listing beside the next prompt may be due to a restart, or to a change in the skills.
        let mut restored = pieces().take_while(|piece| piece.kind != Kind::Prompt);
        if restored.any(|piece| piece.kind == Kind::SkillEntry && piece.cause == Cause::BuiltIn) {
            return Some(Fate::Reloaded);
        }
        let holds = |kind| pieces().any(|piece| piece.kind == kind);
        let logs_listings = self.rules().version >= TRANSCRIPT.restored_logged_since && holds(Kind::AgentEntry);
        let has_skills = self.workspace.bundled_chars(&[]) > 0;
        (logs_listings && has_skills && !holds(Kind::SkillEntry)).then_some(Fate::Dropped)
    }
}
