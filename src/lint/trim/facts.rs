//! Every section of the start with what is known of it, for whoever writes a plan.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use super::obstacle::Obstacle;
use super::orders;
use super::section::SectionTree;
use super::start_file::{StartFile, StartFiles};
use crate::files::repository::Repository;
use crate::lint::input::LintInput;
use crate::lint::{Linter, mentions};
use crate::tokens::Tokens;

/// A heading with all below it, or a whole file.
#[derive(Debug)]
pub(crate) struct SectionFacts {
    pub path: PathBuf,
    pub lines: [usize; 2],
    pub heading: String,
    /// How many sections lie around it. A whole file has none.
    pub depth: usize,
    pub tokens: Tokens,
    pub named_paths: BTreeSet<PathBuf>,
    /// How many of its lines may order or forbid something.
    pub orders: usize,
    pub obstacle: Option<Obstacle>,
    pub other_reader: Option<PathBuf>,
}

/// In the order of the files, with each section before its parts.
pub(crate) fn sections(linter: &Linter, repository: &Rc<Repository>) -> Vec<SectionFacts> {
    linter.with_input(repository, |input| {
        let files = StartFiles::new(input).files;
        files.iter().flat_map(|it| of_file(input, it)).collect()
    })
}

fn of_file(input: &LintInput, file: &StartFile) -> Vec<SectionFacts> {
    let orders = orders::find(file.document, file.whole.range.clone(), &[]);
    let orders: Vec<_> = orders.map(|at| file.source.line_at(at)).collect();
    let facts = |(depth, part): (usize, &SectionTree)| {
        let [first, last] = file.lines(&part.range);
        let [start, end] = [first, last + 1].map(|line| orders.partition_point(|at| *at < line));
        let named = mentions::named(input, file.document, file.dir(), &part.range);
        let certain = named.into_iter().filter(|meanings| meanings.len() == 1);
        SectionFacts {
            path: file.loaded.canonical.clone(),
            lines: [first, last],
            heading: part.title.clone(),
            depth,
            tokens: input.count(file.document.text_of(part.range.clone())),
            named_paths: certain.flatten().collect(),
            orders: end - start,
            obstacle: file.obstacle(&part.range),
            other_reader: file.other_reader().map(ToOwned::to_owned),
        }
    };
    file.whole.all().into_iter().map(facts).collect()
}
