//! The files of the start that `trim` may change, and the moves that their text allows.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use path_clean::PathClean;
use schemars::JsonSchema;
use serde::Serialize;

use super::pins::{Pair, Pin};
use super::scope::Scopes;
use super::section::Section;
use super::{Home, LeftOut, Method, Move, pins, section, writer};
use crate::files::repository::Repository;
use crate::files::{ROOT, Reader, display_path, gitignore};
use crate::lint::input::{LintInput, ignored_by};
use crate::lint::location::SourceFile;
use crate::lint::mentions;
use crate::spec::placement::PLACEMENT;
use crate::spec::{Kind, NAMES};
use crate::text::{lines, phrase};
use crate::tokens::Tokens;
use crate::workspace::instructions::scope::ForeignScope;
use crate::workspace::{Document, Instructions, Level};

const IMPORT_STAYS: &str = "its import can't be taken out";

/// The start, as `finder` and `plan` both work on it.
pub(super) struct StartFiles<'f> {
    pub input: &'f LintInput<'f>,
    pub scopes: Scopes<'f>,
    pub files: Vec<StartFile<'f>>,
    /// Those that may not be changed.
    pub left_out: Vec<LeftOut>,
}

pub(super) struct StartFile<'f> {
    pub input: &'f LintInput<'f>,
    pub loaded: &'f Instructions,
    pub document: &'f Document,
    pub source: SourceFile,
    pub whole: Section,
    pub pairs: Vec<Pair>,
    pins: Vec<Pin>,
    /// Its imports that load a start file, each with that file.
    imports: Vec<(Range<usize>, PathBuf)>,
    prohibitions: OnceCell<Vec<Range<usize>>>,
    /// By the start and the end of a section, which all of its parts ask about.
    lead_orders: RefCell<HashMap<Range<usize>, Option<usize>>>,
    other_reader: OnceCell<Option<PathBuf>>,
}

/// A heading with all below it, or a whole file.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Section")]
pub(crate) struct SectionFacts {
    pub path: String,
    /// Both lines are included.
    pub line: usize,
    pub end_line: usize,
    pub heading: String,
    /// How many sections lie around it. A whole file has 0.
    pub depth: usize,
    pub tokens: Tokens,
    /// The files and folders of the repository that it names.
    pub named_paths: Vec<String>,
    /// How many of its lines have words that may order or forbid something.
    pub orders: usize,
    /// Why no plan can move it whole.
    pub pinned: Option<String>,
    /// The file by which another coding agent reads it.
    pub shared_with: Option<String>,
}

impl<'f> StartFiles<'f> {
    pub(super) fn new(input: &'f LintInput<'f>) -> Self {
        let is_unlinted = ignored_by(input.config);
        // A local file is personal, and its text must not move to a shared one.
        let is_own = |file: &&Instructions| file.level == Level::Project;
        let mut files = Vec::new();
        let mut left_out = Vec::new();
        for file in input.at_start().iter().filter(is_own) {
            let path = &file.canonical;
            let raw = &file.document.raw;
            // An edit of text that was decoded with a loss would not write the rest back as it was.
            let is_utf8 = input.reader().bytes(path).as_deref() == Some(raw.as_bytes());
            let obstacle = if !path.starts_with(input.cwd()) {
                "it lies outside the folder that is trimmed"
            } else if is_unlinted(path) {
                "`lint.ignore` names it"
            } else if !is_utf8 || raw.contains('\0') {
                "it is not saved as UTF-8"
            } else if is_filtered(input.reader(), input.repository, path) {
                "git stores it through a filter, which may encrypt it, and would not a new file"
            } else {
                files.push(StartFile::new(input, file));
                continue;
            };
            left_out.push(LeftOut::new(display_path(path), obstacle));
        }
        Self {
            input,
            scopes: Scopes::new(input),
            files,
            left_out,
        }
    }

    /// The move of a file that stays whole. Every import of it must go.
    pub(super) fn whole_move(&self, file: &StartFile, method: Method, home: Home) -> Result<Move> {
        let whole = &file.whole;
        if method == Method::AddPaths && file.has_scope() {
            bail!("its frontmatter says already when it loads");
        }
        // A skill has Claude read the file, comments and all.
        if home.is_skill() && !file.document.comments().is_empty() {
            bail!(
                "it has comments, which are hidden now, and which Claude would see as it read the file"
            );
        }
        let mut found = file.new_move(&whole.title, whole.range.clone(), method, home)?;
        for importer in &self.files {
            let imports = importer.imports.iter();
            for (span, _) in imports.filter(|(_, target)| *target == found.path) {
                let is_pinned = importer.pins.iter().any(|(pin, _)| overlap(pin, span));
                let is_quoted = importer.document.outline().is_quoted(span.start);
                ensure!(!is_pinned && !is_quoted, IMPORT_STAYS);
                let importer = importer.loaded.canonical.clone();
                found.imports.push((importer, span.clone()));
            }
        }
        // Without any, a file that may not be changed imports it.
        ensure!(
            file.loaded.import.is_none() || !found.imports.is_empty(),
            IMPORT_STAYS
        );
        Ok(found)
    }

    pub(super) fn at(&self, canonical: &Path) -> Option<&StartFile<'f>> {
        let mut files = self.files.iter();
        files.find(|file| file.loaded.canonical == canonical)
    }
}

impl<'f> StartFile<'f> {
    fn new(input: &'f LintInput<'f>, loaded: &'f Instructions) -> Self {
        let path = &loaded.canonical;
        let document = &*loaded.document;
        let imports = document.imports.iter().filter_map(|import| {
            let written = path.with_file_name(&import.target).clean();
            let target = input.reader().canonicalize(&written)?;
            let loads = input.at_start().iter().any(|file| file.canonical == target);
            loads.then(|| (import.span.clone(), target))
        });
        let mut imports: Vec<_> = imports.collect();
        // In a list item one import may be found twice, with two ends.
        imports.dedup_by_key(|(span, _)| span.start);
        // A file without a title is called after its name.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let whole = Section::of_file(document, &stem.replace(['-', '_'], " "));
        let source = SourceFile::new(document.raw.clone());
        Self {
            input,
            loaded,
            document,
            pins: pins::find(input, path, document, &source, &whole),
            pairs: pins::pairs(document),
            source,
            whole,
            imports,
            prohibitions: OnceCell::new(),
            lead_orders: RefCell::default(),
            other_reader: OnceCell::new(),
        }
    }

    /// The move of some text to a new file. The blank lines and the rule that close it stay.
    pub(super) fn cut(&self, title: &str, range: Range<usize>, home: Home) -> Result<Move> {
        let raw = &self.document.raw;
        let range = lines::span_in(raw, section::without_tail(&raw[range]));
        self.new_move(title, range, Method::Cut, home)
    }

    fn new_move(
        &self,
        title: &str,
        range: Range<usize>,
        method: Method,
        home: Home,
    ) -> Result<Move> {
        if let Some(obstacle) = self.obstacle(&range) {
            bail!(obstacle);
        }
        let fits = home.is_skill() || self.fits_a_rule(&range);
        ensure!(fits, "it is longer than a path rule may be");
        Ok(Move {
            path: self.loaded.canonical.clone(),
            document: Rc::clone(&self.loaded.document),
            lines: self.lines(&range),
            title: title.to_owned(),
            target: PathBuf::new(),
            reason: String::new(),
            doubts: Vec::new(),
            tokens: 0,
            lasting: 0,
            imports: Vec::new(),
            range,
            method,
            home,
        })
    }

    /// What keeps a range from moving anywhere.
    pub(super) fn obstacle(&self, range: &Range<usize>) -> Option<String> {
        if let Some((_, pin)) = self.pins.iter().find(|(at, _)| overlap(at, range)) {
            return Some(pin.to_string());
        }
        if self.imports.iter().any(|(at, _)| overlap(at, range)) {
            return Some(pins::HAS_IMPORT.to_owned());
        }
        let pair = self.pairs.iter().find(|pair| pair.is_cut_by(range))?;
        Some(format!("it would part text from its `{}`", pair.name))
    }

    pub(super) fn tokens(&self, part: &Section) -> Tokens {
        self.input.count(self.document.text_of(part.range.clone()))
    }

    /// The whole file and each section, in order, with each before its parts.
    pub(super) fn sections(&self) -> Vec<SectionFacts> {
        let orders = section::orders(self.document, self.whole.range.clone(), &[]);
        let orders: Vec<_> = orders.map(|at| self.source.line_at(at)).collect();
        let orders_before = |line| orders.partition_point(|at| *at < line);
        let facts = self.whole.all().into_iter().map(|(depth, part)| {
            let [line, end_line] = self.lines(&part.range);
            let named = mentions::named(&self.input.paths, self.document, self.dir(), &part.range);
            // A name that several files have is no fact.
            let certain = named.into_iter().filter(|meanings| meanings.len() == 1);
            let certain: BTreeSet<_> = certain.flatten().collect();
            SectionFacts {
                path: display_path(&self.loaded.canonical),
                line,
                end_line,
                heading: part.title.clone(),
                depth,
                tokens: self.tokens(part),
                named_paths: certain.iter().map(|it| display_path(it)).collect(),
                orders: orders_before(end_line + 1) - orders_before(line),
                pinned: self.obstacle(&part.range),
                shared_with: self.other_reader().map(display_path),
            }
        });
        facts.collect()
    }

    /// Whether a range is left to a plan: it has been trimmed, which is why a second run finds
    /// nothing, or it has a block under a tag, which may have nothing to do with its heading.
    pub(super) fn is_mixed(&self, range: &Range<usize>) -> bool {
        let is_tagged = |pair: &Pair| !pair.is_layout && range.contains(&pair.range.start);
        self.pairs.iter().any(is_tagged)
            || lines::lines(&self.document.raw, range.clone()).any(|it| writer::is_pointer(it.text))
    }

    /// Whether the client would send all of a range on demand.
    pub(super) fn fits_a_rule(&self, range: &Range<usize>) -> bool {
        // Someone on the team may have the smaller window, in which the client cuts sooner.
        let workspace = self.input.small.as_ref().unwrap_or(self.input.workspace);
        let text = self.document.text_of(range.clone());
        workspace.on_demand_cut(Kind::PathRule, text).is_none()
    }

    /// The first and the last line that have text.
    pub(super) fn lines(&self, range: &Range<usize>) -> [usize; 2] {
        let text = self.document.raw[range.clone()].trim_end();
        [range.start, range.start + text.len()].map(|at| self.source.line_at(at))
    }

    /// The bytes of a range that forbid something.
    pub(super) fn forbidding(&self, range: &Range<usize>) -> usize {
        let all = (self.prohibitions).get_or_init(|| section::prohibitions(self.document));
        lines::starting_in(all, range).iter().map(Range::len).sum()
    }

    /// The first order in a section's opening. A main file opens with orders on anything, so there
    /// only one that points at the rest counts.
    pub(super) fn order_in_lead(&self, part: &Section) -> Option<usize> {
        let raw = &self.document.raw;
        let is_top = self.is_main() && part.range == self.whole.range;
        let binds = |at: &usize| {
            let words = phrase::spaced_words(&raw[lines::line_around(raw, *at)]);
            !is_top || PLACEMENT.orders.pointing.occur_in(&words)
        };
        let find =
            || section::orders(self.document, part.lead(self.document).range, &[]).find(binds);
        let mut known = self.lead_orders.borrow_mut();
        *known.entry(part.range.clone()).or_insert_with(find)
    }

    /// The file by which another coding agent reads this one, if there is one.
    pub(super) fn other_reader(&self) -> Option<&Path> {
        let find = || other_reader(self.input, self.loaded);
        self.other_reader.get_or_init(find).as_deref()
    }

    /// The sections that hold a byte, outermost first. A main file's title and opening speak of the
    /// whole project, so it is none.
    pub(super) fn around(&self, offset: usize) -> impl Iterator<Item = &Section> {
        self.whole.around(offset).skip(usize::from(self.is_main()))
    }

    /// The sections above the one that starts at an offset.
    pub(super) fn parents(&self, start: usize) -> impl Iterator<Item = &Section> {
        self.around(start).filter(move |it| it.range.start < start)
    }

    pub(super) fn dir(&self) -> &Path {
        self.loaded.canonical.parent().unwrap_or(self.input.cwd())
    }

    pub(super) fn is_main(&self) -> bool {
        NAMES.is_instructions(&self.loaded.canonical)
            || (self.loaded.import.is_none() && !self.loaded.is_rule())
    }

    pub(super) fn is_rule(&self) -> bool {
        NAMES.is_rule(&self.loaded.canonical) || self.loaded.is_rule()
    }

    /// Whether its frontmatter says when it loads, to any tool.
    pub(super) fn has_scope(&self) -> bool {
        let frontmatter = &self.document.frontmatter;
        let syntax = &self.input.workspace.spec.loading.frontmatter;
        // Frontmatter that can't be read may have been meant to.
        frontmatter.problem.is_some()
            || frontmatter.get("paths").is_some()
            || frontmatter.is_true("alwaysApply")
            || ForeignScope::find(frontmatter, syntax).is_some()
    }

    /// Whether it is written for agents. No section is cut out of a README or another page for
    /// people, unless a plan says so.
    pub(super) fn is_for_agents(&self) -> bool {
        let path = &self.loaded.canonical;
        let path = path.strip_prefix(self.input.cwd()).unwrap_or(path);
        let path = path.to_string_lossy().to_lowercase();
        self.loaded.is_rule()
            // A hidden folder is some tool's, but `.github` also holds pages for people.
            || (path.starts_with('.') && !path.contains("contributing"))
            || ["claude", "agent"].iter().any(|word| path.contains(word))
    }
}

pub(super) fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Whether git's attributes give a file a filter, as git-crypt does.
pub(super) fn is_filtered(reader: &Reader, repository: &Repository, path: &Path) -> bool {
    let dirs = path.ancestors().skip(1);
    let shared = dirs.filter_map(|dir| Some((dir, reader.text(&dir.join(".gitattributes"))?)));
    let own = repository
        .own_attributes()
        .map(|text| (Path::new(ROOT), text));
    let files = Vec::from_iter(shared.chain(own));
    let lines = files.iter().flat_map(|(dir, text)| {
        let lines = text.trim_start_matches('\u{feff}').lines();
        lines.filter_map(move |line| Some((dir, line.trim().split_once(char::is_whitespace)?)))
    });
    // A line such as `[attr]secret filter=git-crypt` gives the filter another name.
    let macros = lines
        .clone()
        .filter(|(_, (_, set))| set.contains("filter="));
    let macros = Vec::from_iter(macros.filter_map(|(_, (name, _))| name.strip_prefix("[attr]")));
    let is_filter = |word: &str| word.starts_with("filter=") || macros.contains(&word);
    let mut filtered = lines.filter(|(_, (_, set))| set.split_whitespace().any(is_filter));
    filtered.any(|(dir, (pattern, _))| {
        // The patterns are those of `.gitignore`, near enough.
        let below = path.strip_prefix(dir).unwrap_or(path);
        gitignore::ignoring(&gitignore::compile([pattern.trim_matches('"')]), below).is_some()
    })
}

/// Another agent's own file, if that is this file, a link to it or a copy of it, or names it. Such
/// an agent loads no rule or skill of Claude Code's.
fn other_reader(input: &LintInput, file: &Instructions) -> Option<PathBuf> {
    let name = file.canonical.file_name()?.to_string_lossy();

    let dirs = file.canonical.ancestors().skip(1);
    let named = dirs.flat_map(|dir| PLACEMENT.other_agents.iter().map(|name| dir.join(name)));
    let mut others = named.flat_map(|path| input.reader().find_below(&path, |_| true));
    others.find(|other| {
        let text = input.reader().text(other);
        text.is_some_and(|text| text == file.document.raw || text.contains(&*name))
    })
}
