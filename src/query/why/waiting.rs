//! Why something that waits for a file has not come: no file matches, or Claude touched it in a
//! way that loads nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::answer::Obstacle;
use super::inquiry::{Inquiry, PatternMatches};
use crate::text::paths;
use crate::transcript::{ToolAction, shell};
use crate::workspace::instructions::globs::{self, PatternQuery};
use crate::workspace::{Pattern, Reason, Scope, Wildcard};

/// Only the latest patterns of shell commands are expanded, since each goes through all the
/// project's files.
const MAX_EXPANDED: usize = 20;

/// The files whose read loads a rule, a nested CLAUDE.md or a skill.
pub(crate) enum Awaited<'a> {
    In(&'a Path),
    Matching { scope: Scope, base: &'a Path },
}

impl<'a> Awaited<'a> {
    /// What the instruction file at `path` waits for, if it waits.
    pub(crate) fn by(inquiry: &'a Inquiry, path: &Path) -> Option<Self> {
        if let Some((_, dir)) = inquiry.instructions_at(path) {
            return dir.map(Self::In);
        }
        let Reason::Waiting { base, .. } = &inquiry.rejection_of(path)?.reason else {
            return None;
        };
        Some(Self::Matching {
            scope: inquiry.document(path)?.scope.clone()?,
            base,
        })
    }

    pub(crate) fn obstacles(&self, inquiry: &Inquiry) -> Vec<Obstacle> {
        let unmatched = match self {
            Self::In(_) => None,
            Self::Matching { scope, base } => no_match(inquiry, scope, base),
        };
        unmatched
            .into_iter()
            .chain(self.missed_touch(inquiry, usize::MAX))
            .collect()
    }

    /// The latest call of this window, before the prompt `before`, that showed or wrote one of
    /// these files and is of a kind that loads nothing.
    pub(crate) fn missed_touch(&self, inquiry: &Inquiry, before: usize) -> Option<Obstacle> {
        let Inquiry {
            session, workspace, ..
        } = inquiry;
        let in_window: HashSet<_> = session
            .replayed()
            .pieces()
            .filter_map(|piece| piece.call.as_ref())
            .collect();
        let mut expansions_left = MAX_EXPANDED;
        for call in session
            .calls()
            .iter()
            .rev()
            .filter(|call| call.prompt < before)
        {
            if !call.id.as_ref().is_some_and(|id| in_window.contains(id)) {
                continue;
            }
            let prompt = call.prompt;
            let mut find = |words: Vec<String>, dir: &Path| {
                words.iter().find_map(|word| {
                    let mut paths = Vec::from_iter(workspace.machine.resolve(word, dir));
                    if word.contains(['*', '?']) && expansions_left > 0 {
                        expansions_left -= 1;
                        paths = expanded(inquiry, paths.first()?);
                    }
                    let mut paths = paths.into_iter();
                    paths.find(|path| self.includes(path) && workspace.reader.is_file(path))
                })
            };
            let found = match &call.action {
                ToolAction::Shell { command, dir, .. } => find(shell::written_files(command), dir)
                    .map(|path| Obstacle::ShellWrite { path, prompt })
                    .or_else(|| {
                        let path = find(shell::shown_files(command), dir)?;
                        Some(Obstacle::ShellRead { path, prompt })
                    }),
                ToolAction::Edit(path) if !session.spec().loading.writes_load => {
                    self.includes(path).then(|| Obstacle::ToolWrite {
                        path: path.clone(),
                        prompt,
                    })
                }
                _ => None,
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn includes(&self, path: &Path) -> bool {
        match self {
            Self::In(dir) => path.starts_with(dir),
            Self::Matching { scope, base } => path
                .strip_prefix(base)
                .is_ok_and(|relative| scope.matching(relative).is_some()),
        }
    }
}

/// The project's files that a shell's pattern stands for.
fn expanded(inquiry: &Inquiry, pattern: &Path) -> Vec<PathBuf> {
    // A wildcard knows nothing of drives, so both count from the root.
    let root = pattern.ancestors().last().unwrap_or(pattern);
    let Some(wildcard) = Wildcard::parse(&format!("/{}", paths::relative(root, pattern))) else {
        return Vec::new();
    };
    let is_meant = |file: &&PathBuf| {
        file.iter().count() == pattern.iter().count()
            && file
                .strip_prefix(root)
                .is_ok_and(|below| wildcard.takes_in(below))
    };
    inquiry.files.iter().filter(is_meant).cloned().collect()
}

/// The patterns of `scope` that match none of the files below the working folder.
pub(crate) fn no_match(inquiry: &Inquiry, scope: &Scope, base: &Path) -> Option<Obstacle> {
    let wanted: Vec<_> = scope.wanted().collect();
    let mut dead = wanted.clone();
    dead.retain(|pattern| !matches_a_file(inquiry, pattern, base));
    if dead.is_empty() && !wanted.is_empty() {
        return None;
    }
    let is_all = dead.len() == wanted.len();

    // A rule of a folder above may be about another part of the project.
    if !base.starts_with(inquiry.session.cwd()) {
        let count = dead.len();
        dead.retain(|pattern| !matches_among(inquiry.files_from_root(), &[(base, pattern)])[0]);
        if dead.len() < count && is_all {
            return Some(Obstacle::MatchesElsewhere);
        }
    }

    let syntax = &inquiry.session.spec().loading.frontmatter;
    let mut variants = dead.iter().filter_map(|pattern| pattern.respelt(syntax));
    let respelt = variants
        .find(|variant| matches_a_file(inquiry, variant, base))
        .map(|variant| variant.written);
    let patterns: Vec<_> = dead.iter().map(|pattern| pattern.written.clone()).collect();
    (is_all || !patterns.is_empty()).then_some(Obstacle::NoMatch {
        patterns,
        is_all,
        respelt,
    })
}

fn matches_a_file(inquiry: &Inquiry, pattern: &Pattern, base: &Path) -> bool {
    let known = inquiry
        .rule_patterns
        .get_or_init(|| match_all_rules(inquiry));
    match known.get(&(base.to_owned(), pattern.written.clone())) {
        Some(matches) => *matches,
        None => matches_among(&inquiry.files, &[(base, pattern)])[0],
    }
}

fn match_all_rules(inquiry: &Inquiry) -> PatternMatches {
    let mut patterns = Vec::new();
    for rule in inquiry
        .inventory
        .iter()
        .flat_map(|inventory| &inventory.scoped)
    {
        let wanted = rule.document.scope.iter().flat_map(Scope::wanted);
        patterns.extend(wanted.map(|pattern| (rule.base.as_path(), pattern)));
    }
    let keys = patterns
        .iter()
        .map(|(base, pattern)| (base.to_path_buf(), pattern.written.clone()));
    keys.zip(matches_among(&inquiry.files, &patterns)).collect()
}

/// Whether each pattern, from its base, matches one of `files`. A search that is given up blames no
/// pattern.
fn matches_among(files: &[PathBuf], patterns: &[(&Path, &Pattern)]) -> Vec<bool> {
    let queries: Vec<_> = patterns
        .iter()
        .map(|(base, pattern)| PatternQuery {
            base,
            lines: &pattern.lines,
        })
        .collect();
    match globs::first_matches(files, &queries) {
        Ok(found) => found.iter().map(Option::is_some).collect(),
        Err(_) => vec![true; patterns.len()],
    }
}
