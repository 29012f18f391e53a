//! Walks the start files from the top down, and suggests moving the largest sections that seem to
//! belong elsewhere.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::PathBuf;

use super::doubts::{Doubt, Suggestion};
use super::judge::{self, Belongs, Case};
use super::obstacle::LeftOut;
use super::reach::Reach;
use super::scope::{Evidence, Scopes};
use super::section::SectionTree;
use super::start_file::{StartFile, StartFiles};
use super::targets::Targets;
use super::{Home, Method, Move, Placement, StayReason, skill};
use crate::files::display_path;
use crate::lint::input::LintInput;
use crate::spec::placement::PLACEMENT;
use crate::spec::{LINT_TABLE, NAMES};
use crate::text::phrase;
use crate::tokens::Tokens;
use crate::workspace::Instructions;

/// No smaller file has a section to move, which spares a small project the tables.
const MIN_FILE_BYTES: usize = 500;
/// A shorter section on git goes along with the one around it.
const MIN_GIT_BYTES: usize = 300;

struct Finder<'f> {
    input: &'f LintInput<'f>,
    scopes: Scopes<'f>,
    reach: Reach<'f>,
    start: StartFiles<'f>,
}

pub(crate) fn find(input: &LintInput) -> Placement {
    let is_large = |file: &Instructions| file.text().len() >= MIN_FILE_BYTES;
    if !input.at_start().iter().any(is_large) {
        return Placement::default();
    }
    let finder = Finder {
        input,
        scopes: Scopes::new(input),
        reach: Reach::new(input),
        start: StartFiles::new(input),
    };
    let mut placement = Placement {
        left_out: finder.start.left_out.clone(),
        ..Placement::default()
    };
    for file in &finder.start.files {
        finder.place_file(file, &mut placement);
    }

    if placement.moves.is_empty() {
        return placement;
    }

    // The sure moves, and then the large ones, have the first claim on names and on the listing.
    let mut wanted = std::mem::take(&mut placement.moves);
    wanted.sort_by_key(|found| (!found.is_sure(), Reverse(found.range.len())));
    let mut targets = Targets::new(input, &finder.reach);
    for mut found in wanted {
        match targets.suggest(&mut found) {
            Ok(true) => placement.moves.push(found),
            Ok(false) => {}
            Err(obstacle) => placement.left_out.push(LeftOut {
                place: found.place(),
                obstacle,
            }),
        }
    }
    placement.moves.sort_by_key(|found| Reverse(found.tokens));
    placement
}

impl Finder<'_> {
    fn place_file(&self, file: &StartFile, placement: &mut Placement) {
        let whole = &file.whole;
        if let Some(found) = self.unimported(file) {
            placement.moves.push(found);
        } else if !file.is_for_agents() {
            let tokens = self.tokens(file, &whole.range);
            placement.staying.push((StayReason::ForPeople, tokens));
        } else if file.is_main() {
            let tokens = self.tokens(file, &whole.lead(file.document).range);
            placement.staying.push((StayReason::Orientation, tokens));
            for child in &whole.children {
                self.place(file, child, None, placement);
            }
        } else if let Some(found) = self.with_paths(file) {
            placement.moves.push(found);
        } else {
            self.place(file, whole, None, placement);
        }
    }

    /// Moves a section whole, or else tries its opening and its parts one by one. `inherited` is
    /// where the section around it would have gone, but for one of its other parts.
    fn place(
        &self,
        file: &StartFile,
        part: &SectionTree,
        inherited: Option<&Belongs>,
        placement: &mut Placement,
    ) {
        let tokens = self.tokens(file, &part.range);
        let usual = judge::by_heading(&part.title);
        if tokens < PLACEMENT.tokens.rule || usual == Some(StayReason::Safety) {
            let reason = usual.unwrap_or(StayReason::NoEvidence);
            return placement.staying.push((reason, tokens));
        }
        let belongs = match (self.judge(file, part, tokens), inherited) {
            _ if file.is_mixed(&part.range) => Belongs::Start(StayReason::Pinned),
            (Belongs::Start(StayReason::NoEvidence), Some(inherited)) => inherited.guessed(),
            (own, _) => own,
        };
        let goes_its_own_way =
            |child| blocks(child, &belongs) || self.stands_apart(file, child, &belongs);
        let is_split = part.children.iter().any(goes_its_own_way);
        if !is_split {
            match self.cut(file, part, tokens, belongs.clone()) {
                Ok(found) => return placement.moves.push(found),
                Err(why) if part.children.is_empty() => {
                    return placement.staying.push((why, tokens));
                }
                Err(_) => {}
            }
        }
        let inherited = Some(&belongs).filter(|it| is_split && !matches!(it, Belongs::Start(_)));
        let lead = part.lead(file.document);
        for member in [&lead].into_iter().chain(&part.children) {
            self.place(file, member, inherited, placement);
        }
    }

    fn cut(
        &self,
        file: &StartFile,
        part: &SectionTree,
        tokens: Tokens,
        belongs: Belongs,
    ) -> Result<Move, StayReason> {
        let belongs = match belongs {
            Belongs::Start(reason) => return Err(reason),
            Belongs::Skill(_) if tokens < PLACEMENT.tokens.skill => {
                return Err(StayReason::NoEvidence);
            }
            Belongs::Rule(_) if !file.fits_a_rule(&part.range) => {
                Belongs::Skill("it is longer than a path rule may be".to_owned())
            }
            belongs => belongs,
        };
        let found = file.cut(&part.title, part.range.clone(), home(file, part, &belongs));
        let found = found.map_err(|_| StayReason::Pinned)?;
        Ok(self.explained(file, part, found, belongs))
    }

    fn judge(&self, file: &StartFile, part: &SectionTree, tokens: Tokens) -> Belongs {
        Case { file, part, tokens }.judge(&self.scopes, &self.reach)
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

    /// A rule all of which is about some files gets their `paths`.
    fn with_paths(&self, file: &StartFile) -> Option<Move> {
        if !file.is_rule() {
            return None;
        }
        let whole = &file.whole;
        let belongs = self.judge(file, whole, self.tokens(file, &whole.range));
        let is_blocked = whole.children.iter().any(|child| blocks(child, &belongs));
        if !matches!(belongs, Belongs::Rule(_)) || is_blocked {
            return None;
        }
        self.whole_move(file, Method::AddPaths, belongs)
    }

    /// An imported note loads with its own folder, and a long page for people when it is needed.
    fn unimported(&self, file: &StartFile) -> Option<Move> {
        file.loaded.import.as_ref()?;
        let tokens = self.tokens(file, &file.whole.range);
        let is_note = self.is_note(file);
        let belongs = match self.judge(file, &file.whole, tokens) {
            Belongs::Start(StayReason::Safety) => return None,
            _ if is_note => {
                let reason = format!("it lies in {}/", display_path(file.dir()));
                let evidence = self.scopes.of_dirs(&[file.dir()], reason);
                if self.reach.is_nearly_all(&evidence.paths) {
                    return None;
                }
                Belongs::Rule(evidence)
            }
            _ if file.is_for_agents() => return None,
            belongs => belongs,
        };

        let of_agents = self.start.files.iter().filter(|other| other.is_main());
        let of_agents = of_agents.map(|other| self.tokens(other, &other.whole.range));
        let is_spare = of_agents.sum::<Tokens>() >= PLACEMENT.tokens.other_start;
        let mut target = PathBuf::new();
        let belongs = match belongs {
            Belongs::Rule(Evidence {
                dir: Some(ref dir), ..
            }) if file.fits_a_rule(&file.whole.range) && !self.input.reads_agents_md_in(dir) => {
                target = dir.join(&NAMES.claude_md);
                belongs
            }
            Belongs::Rule(Evidence { reason, .. }) | Belongs::Skill(reason)
                if is_spare || is_note =>
            {
                Belongs::Skill(reason)
            }
            Belongs::Start(StayReason::NoEvidence | StayReason::Orientation)
                if is_spare && tokens >= PLACEMENT.tokens.document =>
            {
                Belongs::Skill("it is a long page for people, to look up".to_owned())
            }
            _ => return None,
        };
        let found = self.whole_move(file, Method::Unimport, belongs)?;
        Some(Move { target, ..found })
    }

    /// Whether a file lies among the code of some folder, and so is likely to be about that.
    fn is_note(&self, file: &StartFile) -> bool {
        let holds_documents = |name: &OsStr| {
            name.as_encoded_bytes().starts_with(b".")
                || PLACEMENT.document_dirs.has(name.to_ascii_lowercase())
        };
        let is_code =
            |path: &PathBuf| path.starts_with(file.dir()) && !LINT_TABLE.names.is_markdown(path);
        let below = file.dir().strip_prefix(self.input.cwd());
        below.is_ok_and(|below| below.file_name().is_some() && !below.iter().any(holds_documents))
            && self.input.repository.paths().iter().any(is_code)
    }

    fn whole_move(&self, file: &StartFile, method: Method, belongs: Belongs) -> Option<Move> {
        let whole = &file.whole;
        if file.is_mixed(&whole.range) || self.tokens(file, &whole.range) < PLACEMENT.tokens.rule {
            return None;
        }
        let home = home(file, whole, &belongs);
        let found = self.start.whole_move(file, method, home).ok()?;
        let frees_a_section = |(importer, span): &(PathBuf, Range<usize>)| {
            let importer = self.start.at(importer);
            importer.is_some_and(|importer| self.holds_its_section(importer, span))
        };
        (!found.imports.iter().any(frees_a_section))
            .then(|| self.explained(file, whole, found, belongs))
    }

    /// Whether the section around an import would move without it, at a second run.
    fn holds_its_section(&self, file: &StartFile, import: &Range<usize>) -> bool {
        let around = file.whole.around(import.start);
        let mut parts = around
            .skip(usize::from(file.is_main()))
            .flat_map(|part| [part.clone(), part.lead(file.document)]);
        parts.any(|part| {
            let tokens = self.tokens(file, &part.range);
            part.range.contains(&import.start)
                && tokens >= PLACEMENT.tokens.rule
                && !matches!(self.judge(file, &part, tokens), Belongs::Start(_))
        })
    }

    /// The move with what speaks for it and against it.
    fn explained(
        &self,
        file: &StartFile,
        part: &SectionTree,
        found: Move,
        belongs: Belongs,
    ) -> Move {
        let (reason, is_by_paths) = match belongs {
            Belongs::Rule(evidence) => (evidence.reason, evidence.is_by_paths),
            Belongs::Skill(reason) => (reason, false),
            Belongs::Start(_) => return found,
        };
        let suggestion = Suggestion {
            input: self.input,
            file,
            part,
            found: &found,
            is_by_paths,
        };
        let mut doubts = suggestion.doubts();
        let importers = found.imports.iter().filter_map(|(it, _)| self.start.at(it));
        let other = importers.chain([file]).find_map(StartFile::other_reader);
        doubts.extend(other.map(|other| Doubt::OtherAgents(other.to_owned())));
        Move {
            reason,
            doubts,
            ..found
        }
    }
}

fn home(file: &StartFile, part: &SectionTree, belongs: &Belongs) -> Home {
    if let Belongs::Rule(evidence) = belongs {
        return Home::Rule {
            paths: evidence.paths.clone(),
        };
    }
    let parent = file.parents(part.range.start).last();
    Home::Skill {
        description: skill::description(part, parent),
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
