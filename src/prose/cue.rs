//! The roles that a word or phrase can play in a sentence. Each is one list in `rules/phrases.yaml`.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cue {
    /// Adds nothing at the start of a clause: "ok", "please".
    Filler,
    /// May join two clauses with no comma: "but".
    Conjunction,
    /// Shows that what follows is asked of the listener: "please".
    Appeal,
    /// Opens a request that is dressed as a question: "could you".
    Polite,
    /// Hands the next verb to the listener: "you should".
    Address,
    /// Reaches into the future: "from now on".
    Lasting,
    /// Confines a rule to the work at hand: "for this session".
    ThisSession,
    /// Concerns how the writer is spoken to, in any project: "replies".
    Personal,
    /// Makes a request apply more than once: "before committing".
    Recurring,
    /// Recurs, but may describe a feature to build: "whenever".
    Event,
    /// Is nearly always followed by a request: "whenever you".
    Trigger,
    /// Opens a clause that is not the main one: "if".
    Subordinator,
    /// Ties a request to the moment: "for now".
    OneOff,
    Always,
    Never,
    /// Negates an imperative: "don't".
    Prohibit,
    /// A pronoun that stands between a negation and its verb.
    Clitic,
    /// Ends a habit: "stop".
    Cease,
    /// Opens a clause that is a rule by itself: "avoid", "I prefer".
    Opener,
    /// A verb that picks a tool or a convention: "use".
    Adopt,
    /// A verb that sets a convention when its object is generic: "write".
    StyleVerb,
    /// The first half of "leave … alone".
    Leave,
    /// The second half of "leave … alone".
    Alone,
    /// Bans a noun: "no".
    NoneOf,
    /// Follows the subject of a rule: "must".
    Obligation,
    /// An obligation that holds whatever its subject: "must never".
    Strict,
    /// States a convention when its subject is a kind of thing: "go in".
    Custom,
    /// Makes a rule of any subject: "is off limits".
    Verdict,
    /// Announces rules before a colon or in a heading.
    Label,
    /// Looks like a rule and is none: "never mind".
    Idiom,
    /// Introduces someone else's words: "says".
    Report,
    /// Looks like a report, but the words are the writer's: "I said".
    OwnReport,
    /// Announces pasted text before a colon: "output".
    Pasted,
    /// Opens a question, with or without its mark.
    Question,
    /// Marks a musing: "maybe".
    Hedge,
    /// The subject of a clause that tells rather than asks: "I", "it".
    Narrator,
    /// The subject of a team's custom: "we".
    Group,
    /// The one addressed: "your".
    Listener,
    /// The one who asks: "me".
    Writer,
    /// Opens a clause about a noun or a fact: "which", "whether".
    Relative,
    /// Says what a thing is used for: "for".
    Purpose,
    /// Says what a step is meant to achieve: "to".
    Goal,
    /// Says how or where a thing is done: "with".
    Manner,
    /// What a report says there is none of: "errors".
    Outcome,
    /// Points at one particular thing: "the".
    Definite,
    /// An article that may also stand for a whole kind: "los".
    GenericArticle,
    /// Stands for something just mentioned: "it".
    Pointer,
    /// Covers a whole kind: "every".
    Universal,
    /// Rules out the rest: "only".
    Exclusive,
    /// Sets one choice against another: "instead of".
    Contrast,
    /// Turns the rest of its clause negative.
    Negation,
    /// A verb form that describes: "fails".
    Finite,
    /// What conventions are commonly about: "commit messages".
    Topic,
    /// An imperative.
    Verb,
    /// The form that an imperative takes after a negation, where that differs.
    NegatedVerb,
    /// A function word that no other list names.
    Stop,
    /// A word that a rewording drops freely: "use", "folder".
    Light,
    /// A helping verb, which a rewording drops too: "should", "is".
    Copula,
    /// A function word that changes what a rule asks: "before", "only".
    Order,
    /// Affirms what follows, even with a negation in it: "don't forget to".
    Reminder,
    /// Records a choice: "we decided".
    Decision,
    /// Records a choice when a reason comes with it: "I'll use".
    Intention,
    /// Gives a reason or the rejected choice: "because".
    Reason,
}

/// A set of cues.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cues(u128);

impl Cues {
    /// Verbs in the imperative, of any kind.
    pub const IMPERATIVE: Self = Self::of(&[Cue::Verb, Cue::StyleVerb, Cue::Adopt, Cue::Leave]);

    /// Words that carry grammar and no subject matter.
    pub const FUNCTION: Self = Self::of(&[
        Cue::Stop,
        Cue::Conjunction,
        Cue::Subordinator,
        Cue::Definite,
        Cue::Narrator,
        Cue::Listener,
        Cue::Clitic,
    ]);

    pub const fn of(cues: &[Cue]) -> Self {
        match cues {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub fn with(self, other: impl Into<Self>) -> Self {
        Self(self.0 | other.into().0)
    }

    pub fn meets(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }

    pub fn is_empty(self) -> bool {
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
