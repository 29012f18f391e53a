//! Lines that say what the block below them is ("Rules:", "Here is the log:"), and how far that block reaches.

use crate::prose::authored::Kind;
use crate::prose::cue::{Cue, Cues};
use crate::prose::reading::Reading;
use crate::prose::sentence::LONGEST;
use crate::prose::words::words;

/// In a line of more words, "rules" is likelier the subject matter than a label.
const LONGEST_LABEL: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LeadIn {
    Rules,
    /// Ends in a negation that each item completes: "Never:".
    Bans,
    Pasted,
}

impl LeadIn {
    pub fn of(sentence: &str, kind: Kind) -> Option<Self> {
        let is_lead_in = kind == Kind::Heading || sentence.trim_end_matches(['*', '_']).ends_with(':');
        if !is_lead_in || sentence.len() > LONGEST {
            return None;
        }
        Reading::likeliest(&words(sentence)).iter().find_map(|reading| Self::read(reading, kind))
    }

    fn read(reading: &Reading, kind: Kind) -> Option<Self> {
        let ends_with = |cues: Cues| reading.all().any(|at| reading.after(at, cues) == Some(reading.words.len()));
        let is_label = |at| reading.is(at, Cue::Label) && !reading.is(at, [Cue::Always, Cue::Never]);
        let names_rules = reading.words.len() <= LONGEST_LABEL && reading.all().any(is_label)
            || ends_with([Cue::Lasting, Cue::Always, Cue::Recurring].into());
        let head = reading.skip(0, Cue::Filler);
        let is_task = reading.is(head, Cues::IMPERATIVE) && !reading.is(head, [Cue::Adopt, Cue::Label]);
        if reading.report().is_some() {
            Some(Self::Pasted)
        } else if ends_with([Cue::Never, Cue::Prohibit].into()) {
            Some(Self::Bans)
        } else if kind != Kind::Heading
            && reading.has(reading.all(), Cue::Pasted)
            && !reading.has(reading.all(), Cue::Lasting)
        {
            Some(Self::Pasted)
        } else {
            (names_rules && !is_task).then_some(Self::Rules)
        }
    }
}

/// Follows the block under a lead-in, line by line.
#[derive(Default)]
pub(super) struct Block {
    lead_in: Option<LeadIn>,
    /// The last line in the block that was not blank.
    last: Option<Kind>,
    after_gap: bool,
}

impl Block {
    pub fn under(lead_in: LeadIn) -> Self {
        Self { lead_in: Some(lead_in), ..Self::default() }
    }

    /// Moves on to a line of this kind, and gives the lead-in that it falls under.
    pub fn enter(&mut self, kind: Kind) -> Option<LeadIn> {
        let is_paste = self.lead_in == Some(LeadIn::Pasted);
        let goes_on = match (self.last, kind) {
            (_, Kind::Blank) => {
                self.after_gap = true;
                return self.lead_in;
            }
            // Such a line marks itself, so the plain line after it is the user's again.
            (_, Kind::Foreign) => false,
            (_, Kind::Heading) => is_paste,
            (None | Some(Kind::Heading), _) | (_, Kind::Item) => true,
            (Some(Kind::Item), _) => is_paste && !self.after_gap,
            _ => !self.after_gap,
        };
        *self = Self { lead_in: self.lead_in.filter(|_| goes_on), last: Some(kind), after_gap: false };
        self.lead_in
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_rules_from_pastes_and_tasks() {
        for (line, expected) in [
            ("**Ground rules:**", Some(LeadIn::Rules)),
            ("A partir de ahora:", Some(LeadIn::Rules)),
            ("Please do not:", Some(LeadIn::Bans)),
            ("Their guidelines page says:", Some(LeadIn::Pasted)),
            ("Add these lint rules:", None),
            ("Rules are hard", None),
        ] {
            assert_eq!(LeadIn::of(line, Kind::Text), expected, "{line}");
        }
    }
}
