//! The wording that comes closest to a phrase that stands nowhere.

use std::collections::HashSet;
use std::path::Path;

use super::inquiry::Inquiry;
use super::{Nearest, SaidIn};
use crate::prose::rank::Searchable;
use crate::prose::{rank, sentences};
use crate::text::lines;
use crate::text::lines::Line;

const MAX_OFFERED: usize = 3;
/// The share of a phrase's terms that a close wording has.
const MIN_SHARE: f64 = 0.5;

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

/// The lines of instructions and skills, and the sentences of prompts, that come closest to the
/// phrase.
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
    let mut seen = HashSet::new();
    rank::rank(phrase, &searchable)
        .into_iter()
        .filter(|hit| hit.share >= MIN_SHARE)
        .map(|hit| &passages[hit.index])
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
