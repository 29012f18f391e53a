//! Walks the start files from the top down, and moves the largest parts that belong elsewhere.
//!
//! A part that holds a pointer has been trimmed, and is never moved whole. That is why a second run
//! finds nothing.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::judge::{self, Belongs, Case};
use super::scope::{Evidence, Scopes};
use super::section::SectionTree;
use super::start_file::StartFile;
use super::targets::Targets;
use super::{Home, Method, Move, Placement, StayReason, writer};
use crate::files::display_path;
use crate::lint::input::{LintInput, ignored_by};
use crate::spec::placement::PLACEMENT;
use crate::spec::{Kind, LINT_TABLE, NAMES};
use crate::text::{lines, phrase};
use crate::tokens::Tokens;
use crate::workspace::Instructions;
use crate::workspace::instructions::scope::ForeignScope;

/// No smaller file has a section to move, which spares a small project the tables.
const MIN_FILE_BYTES: usize = 500;
/// A shorter section on git goes along with the one around it.
const MIN_GIT_BYTES: usize = 300;

struct Finder<'f> {
    input: &'f LintInput<'f>,
    scopes: Scopes<'f>,
    files: Vec<StartFile<'f>>,
}

pub(crate) fn find(input: &LintInput) -> Placement {
    let is_large = |file: &Instructions| file.text().len() >= MIN_FILE_BYTES;
    if !input.at_start().iter().any(is_large) {
        return Placement::default();
    }
    let is_ignored = ignored_by(input.config);
    let files = input
        .at_start()
        .iter()
        .filter(|file| !is_ignored(&file.canonical))
        .filter_map(|file| StartFile::new(input, file))
        .collect();
    let finder = Finder {
        input,
        scopes: Scopes::new(input),
        files,
    };
    let mut placement = Placement::default();
    for file in &finder.files {
        finder.place_file(file, &mut placement);
    }

    placement
        .moves
        .sort_by_key(|found| Reverse(found.range.len()));
    let mut targets = Targets::new(input);
    placement.moves.retain_mut(|found| targets.assign(found));
    placement.moves.sort_by_key(|found| Reverse(found.tokens));
    placement
}

impl Finder<'_> {
    fn place_file(&self, file: &StartFile, placement: &mut Placement) {
        let whole = &file.whole;
        if let Some(found) = self.unimported(file) {
            return placement.moves.push(found);
        }
        if !file.is_for_agents(self.input.cwd()) {
            return placement
                .staying
                .push((StayReason::ForPeople, self.tokens(file, &whole.range)));
        }
        if file.is_main() {
            placement.staying.push((
                StayReason::Orientation,
                self.tokens(file, &whole.lead(file.document).range),
            ));
            return whole
                .children
                .iter()
                .for_each(|child| self.place(file, child, placement));
        }
        match self.with_paths(file) {
            Some(found) => placement.moves.push(found),
            None => self.place(file, whole, placement),
        }
    }

    fn place(&self, file: &StartFile, part: &SectionTree, placement: &mut Placement) {
        let tokens = self.tokens(file, &part.range);
        if tokens < PLACEMENT.tokens.rule {
            let reason = judge::by_heading(&part.title).unwrap_or(StayReason::NoEvidence);
            return placement.staying.push((reason, tokens));
        }
        let is_held = |range| file.is_pinned(range) || file.imports_in(range);
        let belongs = match self.judge_sized(file, part, tokens) {
            Belongs::Rule(_) | Belongs::Skill(_) if is_held(&part.range) => {
                Belongs::Start(StayReason::Pinned)
            }
            belongs => belongs,
        };
        if let Belongs::Start(reason) = belongs {
            if part.children.is_empty()
                || judge::by_heading(&part.title) == Some(StayReason::Safety)
            {
                return placement.staying.push((reason, tokens));
            }
            self.place(file, &part.lead(file.document), placement);
            return part
                .children
                .iter()
                .for_each(|child| self.place(file, child, placement));
        }

        // It moves in runs, around the sections within it that must stay or go their own way.
        let lead = part.lead(file.document);
        let members: Vec<_> = [&lead].into_iter().chain(&part.children).collect();
        let stays = |member: &SectionTree| {
            member.range.start > part.range.start
                && (blocks(member, &belongs) || self.stands_apart(file, member, &belongs))
        };
        for run in members.chunk_by(|one, next| !stays(one) && !stays(next)) {
            let first = run[0];
            let last = run[run.len() - 1];
            let range = first.range.start..last.range.end;
            // What follows a gap in a skill is no longer under the heading that made it one.
            let is_cut_off = matches!(belongs, Belongs::Skill(_)) && range.start > part.range.start;
            if stays(first) || is_cut_off {
                run.iter()
                    .for_each(|member| self.place(file, member, placement));
            } else {
                match self.cut(file, &first.title, range.clone(), &belongs) {
                    Some(found) => placement.moves.push(found),
                    None => placement
                        .staying
                        .push((StayReason::NoEvidence, self.tokens(file, &range))),
                }
            }
        }
    }

    fn judge(&self, file: &StartFile, part: &SectionTree) -> Belongs {
        self.judge_sized(file, part, self.tokens(file, &part.range))
    }

    fn judge_sized(&self, file: &StartFile, part: &SectionTree, tokens: Tokens) -> Belongs {
        let case = Case {
            document: file.document,
            dir: file.loaded.canonical.parent().unwrap_or(self.input.cwd()),
            part,
            tokens,
            forbidding: file.prohibitions_in(&part.range).map(String::len).sum(),
        };
        case.judge(&self.scopes)
    }

    /// Whether a long section has a subject of its own, which the skill around it would hide.
    fn stands_apart(&self, file: &StartFile, part: &SectionTree, around: &Belongs) -> bool {
        let words = phrase::spaced_words(&part.title);
        let has_subject =
            || judge::by_heading(&part.title).is_some() || self.scopes.by_heading(&words).is_some();
        matches!(around, Belongs::Skill(_))
            && self.tokens(file, &part.range) >= PLACEMENT.tokens.everyday
            && has_subject()
    }

    fn tokens(&self, file: &StartFile, range: &Range<usize>) -> Tokens {
        self.input.count(file.document.text_of(range.clone()))
    }

    /// Whether the client would send all of this much text on demand.
    fn fits_a_rule(&self, text: &str) -> bool {
        let workspace = self.input.small.as_ref().unwrap_or(self.input.workspace);
        workspace.on_demand_cut(Kind::PathRule, text).is_none()
    }

    fn cut(
        &self,
        file: &StartFile,
        title: &str,
        range: Range<usize>,
        belongs: &Belongs,
    ) -> Option<Move> {
        let (home, reason, min) = match belongs {
            Belongs::Rule(Evidence { paths, reason, .. })
                if self.fits_a_rule(&file.document.raw[range.clone()]) =>
            {
                (
                    Home::Rule {
                        paths: paths.clone(),
                    },
                    reason.clone(),
                    PLACEMENT.tokens.rule,
                )
            }
            Belongs::Rule(_) => (
                Home::Skill,
                "it is longer than a path rule may be".to_owned(),
                PLACEMENT.tokens.skill,
            ),
            Belongs::Skill(reason) => (Home::Skill, reason.clone(), PLACEMENT.tokens.skill),
            Belongs::Start(_) => return None,
        };
        let range =
            range.start..range.start + writer::without_tail(&file.document.raw[range]).len();
        (self.tokens(file, &range) >= min)
            .then(|| self.new_move(file, title, range, Method::Cut, home, reason))
    }

    /// A rule all of which is about some files gets their `paths`.
    fn with_paths(&self, file: &StartFile) -> Option<Move> {
        let frontmatter = &file.document.frontmatter;
        let syntax = &self.input.workspace.spec.loading.frontmatter;
        let has_own_say = frontmatter.problem.is_some()
            || frontmatter.get("paths").is_some()
            || frontmatter.is_true("alwaysApply")
            || ForeignScope::find(frontmatter, syntax).is_some();
        let is_rule = NAMES.is_rule(&file.loaded.canonical) || file.loaded.is_rule();
        if !is_rule || has_own_say {
            return None;
        }
        let belongs = self.judge(file, &file.whole);
        let Belongs::Rule(evidence) = &belongs else {
            return None;
        };
        if file
            .whole
            .children
            .iter()
            .any(|child| blocks(child, &belongs))
        {
            return None;
        }
        self.whole_move(
            file,
            Method::AddPaths,
            Home::Rule {
                paths: evidence.paths.clone(),
            },
            evidence.reason.clone(),
        )
    }

    /// An imported note loads with its own folder, and a long page for people when it is needed.
    fn unimported(&self, file: &StartFile) -> Option<Move> {
        file.loaded.import.as_ref()?;
        let cwd = self.input.cwd();
        let dir = file.loaded.canonical.parent()?;
        let holds_documents = |name: &OsStr| {
            name.as_encoded_bytes().starts_with(b".")
                || PLACEMENT.document_dirs.has(name.to_ascii_lowercase())
        };
        let holds_code = || {
            self.input
                .repository
                .paths()
                .iter()
                .any(|path| path.starts_with(dir) && !LINT_TABLE.names.is_markdown(path))
        };
        let is_note =
            dir != cwd && !dir.strip_prefix(cwd).ok()?.iter().any(holds_documents) && holds_code();
        let belongs = match self.judge(file, &file.whole) {
            Belongs::Start(StayReason::Safety) => return None,
            _ if is_note => Belongs::Rule(
                self.scopes
                    .of_dirs(&[dir], format!("it lies in {}/", display_path(dir))),
            ),
            _ if file.is_for_agents(cwd) => return None,
            belongs => belongs,
        };

        let tokens = self.tokens(file, &file.whole.range);
        let of_agents = self.files.iter().filter(|other| other.is_main());
        let is_spare = of_agents
            .map(|other| self.tokens(other, &other.whole.range))
            .sum::<Tokens>()
            >= PLACEMENT.tokens.other_start;
        let (home, reason, target) = match belongs {
            Belongs::Rule(Evidence {
                paths,
                reason,
                dir: Some(dir),
            }) if self.fits_a_rule(&file.document.text) && self.can_take_claude_md(&dir) => {
                (Home::Rule { paths }, reason, dir.join(&NAMES.claude_md))
            }
            Belongs::Rule(Evidence { reason, .. }) | Belongs::Skill(reason)
                if is_spare || is_note =>
            {
                (Home::Skill, reason, PathBuf::new())
            }
            Belongs::Start(StayReason::NoEvidence | StayReason::Orientation)
                if is_spare && tokens >= PLACEMENT.tokens.document =>
            {
                (
                    Home::Skill,
                    "it is a long page for people, to look up".to_owned(),
                    PathBuf::new(),
                )
            }
            _ => return None,
        };
        Some(Move {
            target,
            ..self.whole_move(file, Method::Unimport, home, reason)?
        })
    }

    /// Where the client reads AGENTS.md, a new CLAUDE.md would take its place.
    fn can_take_claude_md(&self, dir: &Path) -> bool {
        let has = |name| self.input.reader().is_file(&dir.join(name));
        has(&NAMES.claude_md) || !NAMES.agents_md.iter().any(has)
    }

    /// None unless every import of the file can go.
    fn whole_move(
        &self,
        file: &StartFile,
        method: Method,
        home: Home,
        reason: String,
    ) -> Option<Move> {
        let range = &file.whole.range;
        let is_too_long = home != Home::Skill && !self.fits_a_rule(&file.document.text);
        if file.is_pinned(range)
            || file.imports_in(range)
            || is_too_long
            || self.tokens(file, range) < PLACEMENT.tokens.rule
        {
            return None;
        }
        let mut found = self.new_move(file, &file.whole.title, range.clone(), method, home, reason);
        for importer in &self.files {
            for (span, _) in importer
                .imports
                .iter()
                .filter(|(_, target)| *target == found.path)
            {
                if importer.document.outline().is_quoted(span.start)
                    || self.holds_its_section(importer, span)
                {
                    return None;
                }
                found
                    .imports
                    .push((importer.loaded.canonical.clone(), span.clone()));
            }
        }
        (file.loaded.import.is_none() || !found.imports.is_empty()).then_some(found)
    }

    /// Whether an import has to stay: because a comment says so, or because its section would move
    /// without it, at a second run.
    fn holds_its_section(&self, file: &StartFile, import: &Range<usize>) -> bool {
        let around = std::iter::successors(Some(&file.whole), |part| {
            part.children
                .iter()
                .find(|child| child.range.contains(&import.start))
        });
        let mut parts = around
            .skip(usize::from(file.is_main()))
            .flat_map(|part| [part.clone(), part.lead(file.document)]);
        let would_move = |part: SectionTree| {
            part.range.contains(&import.start)
                && self.tokens(file, &part.range) >= PLACEMENT.tokens.rule
                && !matches!(self.judge(file, &part), Belongs::Start(_))
        };
        file.is_pinned(import) || parts.any(would_move)
    }

    fn new_move(
        &self,
        file: &StartFile,
        title: &str,
        range: Range<usize>,
        method: Method,
        home: Home,
        reason: String,
    ) -> Move {
        let raw = &file.document.raw;
        let mut kept: Vec<_> = file.prohibitions_in(&range).cloned().collect();
        kept.dedup();
        Move {
            path: file.loaded.canonical.clone(),
            document: Rc::clone(&file.loaded.document),
            lines: [range.start, raw[..range.end].trim_end().len()]
                .map(|at| lines::line_at(raw, at)),
            title: title.to_owned(),
            target: PathBuf::new(),
            tokens: self.tokens(file, &range),
            imports: Vec::new(),
            range,
            method,
            home,
            reason,
            kept,
        }
    }
}

/// Whether a section can't go along with the one around it. Git is used with no file read, unless
/// it is a step of the task. A few lines on it are not worth cutting a rule in three.
fn blocks(part: &SectionTree, around: &Belongs) -> bool {
    match judge::by_heading(&part.title) {
        Some(StayReason::Safety) => true,
        Some(StayReason::Git) if matches!(around, Belongs::Rule(_)) => {
            part.range.len() >= MIN_GIT_BYTES
        }
        _ => part.children.iter().any(|child| blocks(child, around)),
    }
}
