//! Walks the start files from the top down, and suggests moving the largest sections that seem to
//! belong elsewhere.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::PathBuf;

use super::judge::{Belongs, Suggestion, judge};
use super::section::Section;
use super::start_file::{StartFile, StartFiles};
use super::targets::Targets;
use super::{Home, LeftOut, Method, Move, Placement, StayReason};
use crate::files::display_path;
use crate::lint::input::LintInput;
use crate::spec::placement::PLACEMENT;
use crate::spec::{LINT_TABLE, NAMES};
use crate::text::{format, lines, phrase};
use crate::tokens::Tokens;
use crate::workspace::Instructions;

/// No smaller file has a section to move, which spares a small project the tables.
const MIN_FILE_BYTES: usize = 500;
/// A shorter section on git goes along with the one around it.
const MIN_GIT_BYTES: usize = 300;

/// Every session pays for a description, so it is short.
const MAX_SUBJECTS_WIDTH: usize = 170;

pub(crate) fn find(input: &LintInput) -> Placement {
    let is_large = |file: &Instructions| file.text().len() >= MIN_FILE_BYTES;
    if !input.at_start().iter().any(is_large) {
        return Placement::default();
    }
    let start = StartFiles::new(input);
    let mut placement = Placement::default();
    placement.left_out.clone_from(&start.left_out);
    for file in &start.files {
        start.place_file(file, &mut placement);
    }

    // `Targets` reads every skill, which would be for nothing.
    if placement.moves.is_empty() {
        return placement;
    }

    // The sure moves, and then the large ones, have the first claim on names and on the listing.
    let mut wanted = std::mem::take(&mut placement.moves);
    wanted.sort_by_key(|found| (!found.is_sure(), Reverse(found.range.len())));
    let mut targets = Targets::new(&start);
    for mut found in wanted {
        match targets.suggest(&mut found) {
            Ok(true) => placement.moves.push(found),
            Ok(false) => {}
            Err(why) => placement.left_out.push(LeftOut::new(found.place(), why)),
        }
    }
    placement.moves.sort_by_key(|found| Reverse(found.tokens));
    placement
}

impl StartFiles<'_> {
    fn place_file(&self, file: &StartFile, placement: &mut Placement) {
        let whole = &file.whole;
        if let Some(found) = self.unimported(file) {
            placement.moves.push(found);
        } else if !file.is_for_agents() {
            let tokens = file.tokens(whole);
            placement.staying.push((StayReason::ForPeople, tokens));
        } else if file.is_main() {
            // A main file never moves whole, and its opening speaks of the whole project.
            let tokens = file.tokens(&whole.lead(file.document));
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
        part: &Section,
        inherited: Option<&Belongs>,
        placement: &mut Placement,
    ) {
        let tokens = file.tokens(part);
        let usual = part.usually_stays();
        if tokens < PLACEMENT.tokens.rule || usual == Some(StayReason::Safety) {
            let reason = usual.unwrap_or(StayReason::NoEvidence);
            return placement.staying.push((reason, tokens));
        }
        let belongs = match (judge(&self.scopes, file, part, tokens), inherited) {
            _ if file.is_mixed(&part.range) => Belongs::Start(StayReason::Pinned),
            (Belongs::Start(StayReason::NoEvidence), Some(inherited)) => inherited.guessed(),
            (own, _) => own,
        };
        let goes_its_own_way =
            |child| blocks(child, &belongs) || self.stands_apart(file, child, &belongs);
        let is_split = part.children.iter().any(goes_its_own_way);
        if !is_split {
            match self.cut(file, part, belongs.clone()) {
                Ok(found) => return placement.moves.push(found),
                Err(why) if part.children.is_empty() => {
                    return placement.staying.push((why, tokens));
                }
                // Its parts may still move, one by one.
                Err(_) => {}
            }
        }
        let inherited = Some(&belongs).filter(|it| is_split && !matches!(it, Belongs::Start(_)));
        let lead = part.lead(file.document);
        for member in [&lead].into_iter().chain(&part.children) {
            self.place(file, member, inherited, placement);
        }
    }

    fn cut(&self, file: &StartFile, part: &Section, belongs: Belongs) -> Result<Move, StayReason> {
        let belongs = match belongs {
            Belongs::Start(reason) => return Err(reason),
            // A skill costs its description in every session, so it must be larger than a rule.
            Belongs::Skill(_) if file.tokens(part) < PLACEMENT.tokens.skill => {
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

    /// Whether a long section has a subject of its own, which the skill around it would hide.
    fn stands_apart(&self, file: &StartFile, part: &Section, around: &Belongs) -> bool {
        let words = phrase::spaced_words(&part.title);
        let has_subject =
            || part.usually_stays().is_some() || self.scopes.by_heading(&words).is_some();
        matches!(around, Belongs::Skill(_))
            && file.tokens(part) >= PLACEMENT.tokens.everyday
            && has_subject()
    }

    /// A rule all of which is about some files gets their `paths`.
    fn with_paths(&self, file: &StartFile) -> Option<Move> {
        if !file.is_rule() {
            return None;
        }
        let whole = &file.whole;
        let belongs = judge(&self.scopes, file, whole, file.tokens(whole));
        let is_blocked = whole.children.iter().any(|child| blocks(child, &belongs));
        if !matches!(belongs, Belongs::Rule(_)) || is_blocked {
            return None;
        }
        self.suggest_whole(file, Method::AddPaths, belongs)
    }

    /// An imported note loads with its own folder, and a long page for people when it is needed.
    fn unimported(&self, file: &StartFile) -> Option<Move> {
        file.loaded.import.as_ref()?;
        let tokens = file.tokens(&file.whole);
        let is_note = self.is_note(file);
        let belongs = match judge(&self.scopes, file, &file.whole, tokens) {
            // What forbids something stays, wherever its file lies.
            Belongs::Start(StayReason::Safety) => return None,
            _ if is_note => {
                let reason = format!("it lies in {}/", display_path(file.dir()));
                let evidence = self.scopes.of_dirs(&[file.dir()], reason);
                Belongs::Rule(Some(evidence).filter(|it| self.scopes.is_narrow(it))?)
            }
            _ if file.is_for_agents() => return None,
            belongs => belongs,
        };

        // Where the main files say little themselves, the page is all that Claude knows of the
        // project.
        let of_agents = self.files.iter().filter(|other| other.is_main());
        let of_agents = of_agents.map(|other| other.tokens(&other.whole));
        let is_spare = of_agents.sum::<Tokens>() >= PLACEMENT.tokens.other_start;
        // A file about one folder can be imported by that folder's own CLAUDE.md.
        if let Belongs::Rule(evidence) = &belongs
            && let Some(dir) = &evidence.dir
            && file.fits_a_rule(&file.whole.range)
            && !self.input.reads_agents_md_in(dir)
        {
            let target = dir.join(&NAMES.claude_md);
            let found = self.suggest_whole(file, Method::Unimport, belongs)?;
            return Some(Move { target, ..found });
        }
        let reason = match belongs {
            Belongs::Rule(evidence) if is_spare || is_note => evidence.reason,
            Belongs::Skill(reason) if is_spare => reason,
            Belongs::Start(StayReason::NoEvidence | StayReason::Orientation)
                if is_spare && tokens >= PLACEMENT.tokens.document =>
            {
                "it is a long page for people, to look up".to_owned()
            }
            _ => return None,
        };
        self.suggest_whole(file, Method::Unimport, Belongs::Skill(reason))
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

    fn suggest_whole(&self, file: &StartFile, method: Method, belongs: Belongs) -> Option<Move> {
        let whole = &file.whole;
        if file.is_mixed(&whole.range) || file.tokens(whole) < PLACEMENT.tokens.rule {
            return None;
        }
        let home = home(file, whole, &belongs);
        let found = self.whole_move(file, method, home).ok()?;
        for (importer, span) in &found.imports {
            let importer = self.at(importer);
            if importer.is_some_and(|importer| self.holds_its_section(importer, span)) {
                return None;
            }
        }
        Some(self.explained(file, whole, found, belongs))
    }

    /// Whether the section around an import would move without it, at a second run.
    fn holds_its_section(&self, file: &StartFile, import: &Range<usize>) -> bool {
        let around = file.around(import.start);
        let mut parts = around.flat_map(|part| [part.clone(), part.lead(file.document)]);
        parts.any(|part| {
            let tokens = file.tokens(&part);
            part.range.contains(&import.start)
                && tokens >= PLACEMENT.tokens.rule
                && !matches!(judge(&self.scopes, file, &part, tokens), Belongs::Start(_))
        })
    }

    /// The move with what speaks for it and against it.
    fn explained(&self, file: &StartFile, part: &Section, mut found: Move, by: Belongs) -> Move {
        let (reason, is_by_paths) = match by {
            Belongs::Rule(evidence) => (evidence.reason, evidence.is_by_paths),
            Belongs::Skill(reason) => (reason, false),
            Belongs::Start(_) => return found,
        };
        let suggestion = Suggestion {
            file,
            part,
            found: &found,
            is_by_paths,
        };
        found.doubts = suggestion.doubts();
        let importers = found.imports.iter().filter_map(|(it, _)| self.at(it));
        if let Some(other) = importers.chain([file]).find_map(StartFile::other_reader) {
            let doubt = format!("other agents read it through {}", display_path(other));
            found.doubts.push(doubt);
        }
        Move { reason, ..found }
    }
}

fn home(file: &StartFile, part: &Section, belongs: &Belongs) -> Home {
    if let Belongs::Rule(evidence) = belongs {
        let paths = evidence.paths.clone();
        return Home::Rule { paths };
    }
    let description = description(part, file.parents(part.range.start).last());
    Home::Skill { description }
}

/// Whether a section can't go along with the one around it. Git is used with no file read, unless
/// it is a step of the task. A few lines on it are not worth cutting a rule in three.
fn blocks(part: &Section, around: &Belongs) -> bool {
    match part.usually_stays() {
        Some(StayReason::Safety) => true,
        Some(StayReason::Git) if matches!(around, Belongs::Rule(_)) => {
            part.range.len() >= MIN_GIT_BYTES
        }
        _ => part.children.iter().any(|child| blocks(child, around)),
    }
}

/// Says when to use the skill, by headings alone. A sentence that is taken out of its text may
/// mislead.
fn description(part: &Section, parent: Option<&Section>) -> String {
    let title = |part: &Section| {
        let title = lines::unmarked(&part.title).trim_end_matches(['.', ':']);
        format::cut(title, MAX_SUBJECTS_WIDTH)
    };
    let within = parent.map(|parent| format!(" ({})", title(parent)));
    let subjects: Vec<_> = part.children.iter().map(title).collect();
    let within = within.unwrap_or_default();
    let mut description = format!("Use when the task involves: {}{within}.", title(part));
    if subjects.len() > 1 {
        let subjects = format::listed(&subjects, MAX_SUBJECTS_WIDTH);
        description += &format!(" It covers {subjects}.");
    }
    description
}
