//! The wording that comes closest to a phrase that stands nowhere.

use std::collections::HashSet;
use std::path::Path;

use super::inquiry::Inquiry;
use super::{Nearest, SaidIn};
use crate::prose::rank::Searchable;
use crate::prose::standing::Gist;
use crate::prose::{rank, sentences};
use crate::text::lines;
use crate::text::lines::Line;

const MAX_OFFERED: usize = 3;
/// Grammar is slower than ranking, so only this many of the best matches are compared word by word.
const MAX_COMPARED: usize = 50;

/// A line or a sentence, and where it stands.
struct Passage<'p> {
    text: &'p str,
    holder: PassageHolder<'p>,
}

enum PassageHolder<'p> {
    File {
        path: &'p Path,
        raw: &'p str,
        offset: usize,
    },
    Prompt(usize),
    Hook(&'p str),
}

/// The lines of instructions and skills, and the sentences of prompts, that share at least half of
/// the phrase's subject.
pub(crate) fn find(inquiry: &Inquiry, phrase: &str) -> Vec<Nearest> {
    let documents: Vec<_> = inquiry
        .searchable()
        .into_iter()
        .filter_map(|path| Some((inquiry.document(&path)?, path)))
        .collect();
    let blocked = inquiry.blocked_skills();
    let prints = inquiry
        .session
        .transcript()
        .map(|transcript| transcript.cut_hook_outputs())
        .unwrap_or_default();
    let mut passages = Vec::new();
    for (document, path) in &documents {
        passages.extend(
            document
                .prose()
                .map(|line| in_file(path, &document.raw, line)),
        );
    }
    for skill in inquiry
        .skills()
        .chain(blocked.iter().map(|(skill, _)| skill))
    {
        let all = lines::lines(&skill.raw, 0..skill.raw.len());
        passages.extend(all.map(|line| in_file(&skill.path, &skill.raw, line)));
    }
    for print in &prints {
        passages.extend(print.context.lines().map(|line| Passage {
            text: lines::unmarked(line),
            holder: PassageHolder::Hook(&print.name),
        }));
    }
    for prompt in inquiry
        .session
        .prompts()
        .iter()
        .filter(|prompt| prompt.is_by_user() && !prompt.words.contains("ctxplan why"))
    {
        passages.extend(sentences(&prompt.words).map(|text| Passage {
            text,
            holder: PassageHolder::Prompt(prompt.number),
        }));
    }

    let searchable: Vec<_> = passages
        .iter()
        .map(|passage| Searchable {
            title: "",
            body: passage.text,
        })
        .collect();
    let ranked = rank::rank(phrase, &searchable)
        .into_iter()
        .take(MAX_COMPARED)
        .map(|hit| &passages[hit.index]);
    let gist = Gist::new(phrase);
    let wanted: HashSet<_> = gist.stems().collect();
    let mut seen = HashSet::new();
    ranked
        .filter(|passage| is_close(passage, &wanted))
        .filter(|passage| seen.insert(passage.text))
        .take(MAX_OFFERED)
        .map(Passage::offer)
        .collect()
}

fn in_file<'p>(path: &'p Path, raw: &'p str, line: Line<'p>) -> Passage<'p> {
    Passage {
        text: lines::unmarked(line.text),
        holder: PassageHolder::File {
            path,
            raw,
            offset: line.start,
        },
    }
}

impl Passage<'_> {
    fn offer(&self) -> Nearest {
        let said_in = match self.holder {
            PassageHolder::File { path, raw, offset } => SaidIn::File {
                path: path.to_owned(),
                line: lines::line_at(raw, offset),
            },
            PassageHolder::Prompt(number) => SaidIn::Prompt(number),
            PassageHolder::Hook(name) => SaidIn::Hook(name.to_owned()),
        };
        Nearest {
            text: self.text.to_owned(),
            said_in,
        }
    }
}

/// Whether a passage has at least half of the `wanted` stems.
fn is_close(passage: &Passage, wanted: &HashSet<&str>) -> bool {
    let own = Gist::new(passage.text);
    let shared = wanted
        .iter()
        .filter(|stem| own.stems().any(|own| own == **stem))
        .count();
    shared > 0 && shared * 2 >= wanted.len()
}
