//! What to tell a compaction: what is at risk, what bears on the focus, and one line that asks the summary for both.

use std::collections::HashSet;
use std::path::Path;

use super::focus::{self, Match, Subject};
use super::quote::for_pasting;
use super::standing::{self, Standing};
use crate::compact::{Ask, Forecast, Span};
use crate::paths;
use crate::rules::Kind;
use crate::session::Prompt;

/// What the line may add to the user's own focus, so that it is still read before it is pasted.
const MOST_QUOTED_CHARS: usize = 280;
const MOST_FILES: usize = 3;

#[derive(Clone, Debug)]
pub struct Advice<'f> {
    pub span: Span,
    pub at_risk: Vec<Standing>,
    /// Best first, if there is a focus.
    pub matches: Option<Vec<Match<'f>>>,
    /// What to tell the summary, on one line. Empty if there is nothing to ask for.
    pub guidance: String,
}

impl<'f> Advice<'f> {
    pub fn new(ask: &Ask, forecast: &'f Forecast, prompts: &[Prompt], cwd: &Path) -> Self {
        let at_risk = standing::at_risk(prompts, forecast);
        let matches = ask.focus.as_ref().map(|focus| focus::matches(focus, &forecast.window, cwd));
        let mut advice = Self { span: ask.span, at_risk, matches, guidance: String::new() };
        let files = if ask.focus.is_some() { advice.lost_files() } else { edited_files(forecast) };
        let files: Vec<_> = files.iter().take(MOST_FILES).map(|path| paths::short(path, cwd, None)).collect();
        advice.guidance = advice.guidance(ask.focus.as_deref(), &files);
        advice
    }

    /// The close matches that will not come back word for word.
    pub fn lost(&self) -> impl Iterator<Item = &Match<'f>> {
        self.matches.iter().flatten().filter(|found| found.is_close && !found.fate.lasts())
    }

    /// What to type in Claude Code. A partial summary is chosen from a menu, which then asks for the guidance.
    pub fn command(&self) -> String {
        match self.span {
            Span::All => format!("/compact {}", self.guidance).trim_end().to_owned(),
            Span::From(_) | Span::UpTo(_) => "/rewind".to_owned(),
        }
    }

    fn lost_files(&self) -> Vec<&'f Path> {
        self.lost()
            .filter(|found| found.subject == Subject::File)
            .filter_map(|found| found.item.path.as_deref())
            .collect()
    }

    /// Instructions get the room first, the latest before the rest. None is cut, since half of one can say the opposite.
    fn guidance(&self, focus: Option<&str>, files: &[String]) -> String {
        let mut room = MOST_QUOTED_CHARS;
        let mut fitting = |text: &str| {
            let text = for_pasting(text);
            room = room.checked_sub(text.chars().count())?;
            Some(text)
        };
        let quoted = |text: String| format!("\"{text}\"");
        let mut rules: Vec<_> = self.at_risk.iter().rev().filter_map(|rule| fitting(&rule.text)).map(quoted).collect();
        rules.reverse();
        let files: Vec<_> = files.iter().filter_map(|file| fitting(file)).collect();
        let decided = self.lost().filter(|found| found.subject == Subject::Decision);
        let decision = decided.take(1).find_map(|found| fitting(found.text)).map(quoted);

        let rules = match (rules.len(), rules.join(" ")) {
            _ if self.at_risk.is_empty() => None,
            (0, _) => Some("Keep all my standing instructions verbatim.".to_owned()),
            (count, rules) if count == self.at_risk.len() => Some(format!("Keep verbatim: {rules}")),
            (_, rules) => Some(format!("Keep all my standing instructions verbatim, such as: {rules}")),
        };
        let mut parts = Vec::from_iter(focus.map(for_pasting));
        parts.extend((!files.is_empty()).then(|| format!("Keep what matters in {}.", files.join(", "))));
        parts.extend(decision.map(|decision| format!("Keep the decision {decision}")));
        parts.extend(rules);
        if let [first, _, ..] = parts.as_mut_slice()
            && !first.ends_with(['.', '!', '?', '"'])
        {
            first.push('.');
        }
        parts.join(" ")
    }
}

/// The files that the session changed and that will not be read again, latest first.
fn edited_files(forecast: &Forecast) -> Vec<&Path> {
    let edits = forecast.window.items.iter().rev().filter(|item| item.kind == Kind::Edit);
    let lost = edits.filter(|item| item.fate.is_some_and(|fate| !fate.lasts()));
    let mut seen = HashSet::new();
    lost.filter_map(|item| item.path.as_deref()).filter(|path| seen.insert(*path)).collect()
}
