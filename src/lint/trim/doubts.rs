//! Whether a suggestion is sure, and so may be written unasked. It is if it rests on facts, and
//! nothing speaks against it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::orders::Verb;
use super::section::{Makeup, SectionTree};
use super::start_file::StartFile;
use super::{Home, Method, Move, StayReason, judge, orders, reach};
use crate::files::display_path;
use crate::lint::input::LintInput;
use crate::lint::mentions;
use crate::spec::placement::{PLACEMENT, Phrases};
use crate::text::markdown::{self, Block};
use crate::text::{lines, phrase};

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Doubt {
    #[error("its place is a guess")]
    Guess,
    #[error("line {0} may be an order")]
    Order(usize),
    #[error("it also names {0}")]
    Uncovered(String),
    #[error("its code may be needed where the rule doesn't load")]
    Code,
    #[error("its heading suggests everyday work")]
    Everyday,
    #[error("it is only the opening of its section")]
    Opening,
    #[error("someone has asked for its file to be always loaded")]
    Wanted,
    #[error("its file would hold only a link")]
    Emptied,
    #[error("it stands within `{0}`")]
    Within(String),
    #[error("other agents read it through {}", display_path(.0))]
    OtherAgents(PathBuf),
    #[error("git ignores its new place")]
    Ignored,
}

/// A suggestion, with the section that it moves.
pub(super) struct Suggestion<'s> {
    pub input: &'s LintInput<'s>,
    pub file: &'s StartFile<'s>,
    pub part: &'s SectionTree,
    pub found: &'s Move,
    /// Whether a rule's patterns come from the paths that the section names.
    pub is_by_paths: bool,
}

impl Suggestion<'_> {
    /// The gravest first.
    pub(super) fn doubts(&self) -> Vec<Doubt> {
        let Self { file, found, .. } = self;
        let steps = self.steps();
        let mut doubts = Vec::new();
        match &found.home {
            Home::Rule { .. } if !self.is_by_paths => doubts.push(Doubt::Guess),
            Home::Rule { paths } => {
                doubts.extend(self.uncovered(paths).map(Doubt::Uncovered));
                doubts.extend(self.has_code().then_some(Doubt::Code));
            }
            Home::Skill { .. } => doubts.extend(steps.is_empty().then_some(Doubt::Guess)),
        }

        let own = orders::find(file.document, found.range.clone(), &steps).next();
        // The search for its name reads the whole file, so it is made only where it would decide.
        let order = own.or_else(|| doubts.is_empty().then(|| self.binding_order())?);
        doubts.extend(order.map(|at| Doubt::Order(file.source.line_at(at))));
        doubts.extend(self.is_everyday().then_some(Doubt::Everyday));

        let mut around = file.whole.around(found.range.start);
        let is_section =
            found.method != Method::Cut || around.any(|it| it.range == self.part.range);
        doubts.extend((!is_section).then_some(Doubt::Opening));
        let is_imported = file.loaded.import.is_some() && !file.is_main();
        doubts.extend((is_imported || file.has_scope()).then_some(Doubt::Wanted));
        let is_emptied =
            found.method == Method::Cut && !file.is_main() && self.part.range == file.whole.range;
        doubts.extend(is_emptied.then_some(Doubt::Emptied));
        let mut pairs = file.pairs.iter();
        let pair = pairs.find(|pair| pair.range.contains(&found.range.start));
        doubts.extend(pair.map(|pair| Doubt::Within(pair.name.clone())));
        doubts
    }

    fn parents(&self) -> impl Iterator<Item = &SectionTree> {
        self.file.parents(self.part.range.start)
    }

    /// An order elsewhere that binds the section: one that heads it, as "Always do the following"
    /// does, or one that names it.
    fn binding_order(&self) -> Option<usize> {
        let Self { file, part, .. } = self;
        let raw = &file.document.raw;
        let mut around = file.whole.around(part.range.start);
        let heading =
            around.find_map(|it| file.order_in_lead(it).filter(|at| *at < part.range.start));
        heading.or_else(|| {
            let names = [
                part.title.clone(),
                format!("#{}", markdown::anchor(&part.title)),
            ];
            let mut named = names
                .iter()
                .flat_map(|name| memmem::find_iter(raw.as_bytes(), name));
            named.find_map(|at| {
                let line = lines::line_around(raw, raw.floor_char_boundary(at));
                let is_elsewhere = !part.range.contains(&at) && !raw[line.clone()].starts_with('#');
                is_elsewhere.then(|| orders::find(file.document, line, &[]).next())?
            })
        })
    }

    fn is_everyday(&self) -> bool {
        let names_an_occasion = |part| is_headed(part, &PLACEMENT.occasions);
        // The parts of an architecture may well be about one folder each.
        let is_on_work = |parent: &SectionTree| {
            judge::by_heading(&parent.title).is_some_and(|it| it != StayReason::Orientation)
        };
        let usually_stays =
            judge::by_heading(&self.part.title).is_some() || self.parents().any(is_on_work);
        self.parents().chain([self.part]).any(names_an_occasion)
            || (usually_stays && !is_headed(self.part, &PLACEMENT.rare_tasks))
    }

    /// The steps of the numbered procedure that a new skill would be. None if it is anything else,
    /// such as a numbered list of rules, or steps for no task that a description could name.
    fn steps(&self) -> Vec<Range<usize>> {
        let Self { file, found, .. } = self;
        if !found.home.is_skill() || found.method != Method::Cut {
            return Vec::new();
        }
        let outline = file.document.outline();
        let is_part = |block: &Block| block.is_step || outline.is_in_code_block(block.range.start);
        let blocks = outline.blocks_in(&found.range);
        let runs = blocks.chunk_by(|one, next| is_part(one) && is_part(next));
        let longest = runs.map(|run| run.iter().filter(|block| block.is_step).count());
        let bytes = blocks.iter().filter(|block| is_part(block));
        let bytes: usize = bytes.map(|block| block.range.len()).sum();

        let steps = blocks.iter().filter(|block| block.is_step);
        let steps: Vec<_> = steps.map(|block| block.range.clone()).collect();
        let acts = |step: &&Range<usize>| {
            let text = lines::unmarked(&file.document.raw[(*step).clone()]);
            orders::verb(text) == Some(Verb::Action)
        };
        let is_procedure = longest.max() >= Some(PLACEMENT.steps)
            && bytes as f64 >= found.sent().len() as f64 * PLACEMENT.shares.steps
            && steps.iter().filter(acts).count() * 2 > steps.len()
            && (is_headed(self.part, &PLACEMENT.tasks)
                || is_headed(self.part, &PLACEMENT.rare_tasks));
        if is_procedure { steps } else { Vec::new() }
    }

    /// Something that the section names, and for which the rule would not load.
    fn uncovered(&self, patterns: &[String]) -> Option<String> {
        let Self {
            input, file, found, ..
        } = self;
        let is_matched = reach::matcher(input, patterns);
        let is_covered = |path: &Path| {
            is_matched(path) || (input.reader().is_dir(path) && is_matched(&path.join("any")))
        };
        let named = mentions::named(input, file.document, file.dir(), &found.range);
        let path = named.iter().flatten().find(|path| !is_covered(path));
        path.map(|path| display_path(path)).or_else(|| {
            let mut codes = file.document.codes_in(&found.range);
            let is_other_files = |code: &&str| {
                (code.starts_with('*') || code.starts_with('.') && !code.contains('/'))
                    && !code.contains('(')
                    && !patterns.iter().any(|it| it.ends_with(code))
            };
            codes.find(is_other_files).map(|code| format!("`{code}`"))
        })
    }

    /// A command is run with no file read, and an example of a call is for the callers.
    fn has_code(&self) -> bool {
        let document = self.file.document;
        let is_code = |block: &Range<usize>| {
            let tag = markdown::code_tag(&document.raw[block.clone()]);
            !PLACEMENT.prose_tags.has(tag)
        };
        let blocks = document.outline().code_blocks_in(&self.found.range);
        let mut codes = document.codes_in(&self.found.range);
        blocks.iter().any(is_code)
            || codes.any(|code| code.contains('('))
            || Makeup::new(document, &self.found.range).commands > 0
    }
}

fn is_headed(part: &SectionTree, cues: &Phrases) -> bool {
    cues.occur_in(&phrase::spaced_words(&part.title))
}
