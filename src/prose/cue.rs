//! The roles that a word or phrase can play in a sentence. Each is one list in
//! `rules/phrases.yaml`.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cue {
    /// Adds nothing at the start of a clause: "ok", "please", "you should".
    Filler,
    /// May join two clauses with no comma: "but".
    Conjunction,
    /// Reaches into the future: "from now on".
    Lasting,
    /// Confines a rule to the work at hand: "this session".
    ThisSession,
    /// Concerns how the writer is spoken to, in any project: "replies".
    Personal,
    /// Makes a request apply more than once: "before every".
    Recurring,
    /// Ties a request to the moment: "for now".
    OneOff,
    /// Opens a rule if a verb follows: "always", "never".
    Absolute,
    /// Opens a rule if a verb follows, and its object is not one particular thing: "don't".
    Prohibit,
    /// Opens a rule by itself: "avoid".
    Opener,
    /// Announces rules before a colon: "conventions".
    Label,
    /// Is common in instructions, and in much else: "must", "use". It only ranks.
    Norm,
    /// Takes back something that was said: "I take that back".
    Withdrawal,
    /// Withdraws if a word of `Said` stands in the sentence too: "drop the push rule".
    Discard,
    Said,
    /// Widens a withdrawal to all that was said: "everything".
    Everything,
    /// May change what was said on the same subject: "you can", "instead".
    Change,
    /// Looks like a rule and is none: "never mind".
    Idiom,
    /// Introduces someone else's words: "says".
    Report,
    /// Announces pasted text before a colon: "output".
    Pasted,
    /// Opens a question, with or without its mark.
    Question,
    /// Opens a request that is dressed as a question: "can you".
    Polite,
    /// Asks for words and not for work: "can you explain".
    Explain,
    /// Marks a musing: "maybe", "if it".
    Hedge,
    /// Shows that a clause tells rather than asks: "I", "is".
    Narrative,
    /// Points at one particular thing: "it", "a".
    Pointer,
    /// Turns the rest of its clause negative.
    Negation,
    /// Carries no subject matter.
    Stop,
    /// A noun or a verb that a rewording drops freely: "use", "folder".
    Light,
    /// Records a choice: "we decided".
    Decision,
}

/// A set of cues.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cues(u32);

impl Cues {
    pub(crate) fn with(self, other: impl Into<Self>) -> Self {
        Self(self.0 | other.into().0)
    }

    pub(crate) fn meets(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl From<Cue> for Cues {
    fn from(cue: Cue) -> Self {
        Self(1 << cue as u8)
    }
}

impl<const N: usize> From<[Cue; N]> for Cues {
    fn from(cues: [Cue; N]) -> Self {
        cues.into_iter().fold(Self::default(), Self::with)
    }
}
