//! How far an instruction is meant to hold.

use crate::prose::cue::Cue;
use crate::prose::reading::Reading;
use crate::prose::words::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only for the work at hand, so a file would keep it too long.
    Session,
    Project,
    /// Wherever its writer works.
    Person,
}

impl Reach {
    pub fn of(instruction: &str) -> Self {
        let words = words(instruction);
        let readings = Reading::likeliest(&words);
        let has = |cue: Cue| readings.iter().any(|reading| reading.has(reading.all(), cue));
        if has(Cue::ThisSession) {
            Self::Session
        } else if has(Cue::Personal) {
            Self::Person
        } else {
            Self::Project
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_project_is_meant_unless_the_words_say_otherwise() {
        assert_eq!(Reach::of("Never touch vendor/."), Reach::Project);
        assert_eq!(Reach::of("For the rest of this session, don't commit."), Reach::Session);
        assert_eq!(Reach::of("Respóndeme siempre en español."), Reach::Person);
    }
}
