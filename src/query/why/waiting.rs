//! Why something that waits for a file has not come: no file matches, or Claude touched it in a
//! way that loads nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::inquiry::Inquiry;
use super::{Obstacle, Slug};
use crate::text::paths;
use crate::transcript::{ToolAction, shell};
use crate::workspace::{Pattern, Reason, Scope, ScopedRule, Wildcard, first_matches};

/// Only the latest patterns of shell commands are expanded, since each goes through all the
/// project's files.
const MAX_EXPANDED: usize = 20;

/// The files whose read loads a rule, a nested CLAUDE.md or a skill.
pub(super) enum Awaited<'a> {
    In(&'a Path),
    /// With the folder that the patterns start from.
    Matching(Scope, &'a Path),
}

impl<'a> Awaited<'a> {
    /// What the instruction file at `path` waits for, if it waits.
    pub(super) fn by(inquiry: &'a Inquiry, path: &Path) -> Option<Self> {
        if let Some((_, dir)) = inquiry.instructions_at(path) {
            return dir.map(Self::In);
        }
        let Reason::Waiting { base, .. } = &inquiry.rejection_of(path)?.reason else {
            return None;
        };
        Some(Self::Matching(inquiry.document(path)?.scope.clone()?, base))
    }

    pub(super) fn obstacles(&self, inquiry: &Inquiry) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        if let Self::Matching(scope, base) = self {
            obstacles.extend(no_match(inquiry, scope, base));
        }
        obstacles.extend(self.missed_touch(inquiry, usize::MAX));
        obstacles
    }

    /// The latest call of this window, before the prompt `before`, that showed or wrote one of
    /// these files and is of a kind that loads nothing.
    pub(super) fn missed_touch(&self, inquiry: &Inquiry, before: usize) -> Option<Obstacle> {
        let (session, spec) = (inquiry.session, inquiry.session.spec());
        let pieces = session.replayed().pieces();
        let in_window: HashSet<_> = pieces.flat_map(|piece| &piece.call).collect();
        let mut expansions = 0..MAX_EXPANDED;
        let mut find = |words: Vec<String>, dir: &Path| {
            words.iter().find_map(|word| {
                let mut paths = Vec::from_iter(inquiry.workspace.machine.resolve(word, dir));
                if word.contains(['*', '?']) && expansions.next().is_some() {
                    paths = expanded(inquiry, paths.first()?);
                }
                let mut awaited = paths.iter().filter(|path| self.includes(path));
                let path = awaited.find(|path| inquiry.workspace.reader.is_file(path))?;
                Some(inquiry.short(path))
            })
        };
        // A call from before the last compaction says nothing about this window.
        let calls = session.calls().iter().filter(|call| call.prompt < before);
        let calls = calls.filter(|call| call.id.iter().any(|id| in_window.contains(id)));
        calls.rev().find_map(|call| {
            let (slug, deed) = match &call.action {
                ToolAction::Shell { command, dir, .. } => {
                    if let Some(path) = find(shell::written_files(command), dir) {
                        let deed = format!("wrote {path} through the shell, which loads nothing");
                        (Slug::ShellWrite, deed)
                    } else {
                        let path = find(shell::shown_files(command), dir)?;
                        let result = "which didn't load it as the Read tool does";
                        (
                            Slug::ShellRead,
                            format!("read {path} through the shell, {result}"),
                        )
                    }
                }
                ToolAction::Edit(path) if !spec.loading.writes_load && self.includes(path) => {
                    let result = format!("in Claude Code {} only a read loads it", spec.version);
                    (
                        Slug::ToolWrite,
                        format!("wrote {}, but {result}", inquiry.short(path)),
                    )
                }
                _ => return None,
            };
            let text = format!("At prompt {} Claude {deed}.", call.prompt);
            Some(Obstacle::new(slug, text))
        })
    }

    fn includes(&self, path: &Path) -> bool {
        match self {
            Self::In(dir) => path.starts_with(dir),
            Self::Matching(scope, base) => path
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
    // A wildcard takes in all below a folder that it matches, and a shell's pattern does not.
    let files = inquiry.files.iter();
    let files = files.filter(|file| file.iter().count() == pattern.iter().count());
    let meant = files.filter(|file| {
        file.strip_prefix(root)
            .is_ok_and(|it| wildcard.takes_in(it))
    });
    meant.cloned().collect()
}

/// The patterns of `scope` that match none of the files below the working folder.
pub(super) fn no_match(inquiry: &Inquiry, scope: &Scope, base: &Path) -> Option<Obstacle> {
    let mut dead: Vec<_> = scope.wanted().collect();
    dead.retain(|pattern| !matches_a_file(inquiry, pattern, base));
    // This also holds for a scope of negations alone.
    let is_all = dead.len() == scope.wanted().count();

    // A rule of a folder above may be about another part of the project.
    if !base.starts_with(inquiry.session.cwd()) {
        let count = dead.len();
        dead.retain(|pattern| !matches_among(inquiry.files_from_root(), &[(base, pattern)])[0]);
        if dead.len() < count && is_all {
            let text =
                "Only files outside the working folder match, and reading those loads no rule.";
            return Some(Obstacle::new(Slug::MatchesElsewhere, text));
        }
    }
    let written: Vec<_> = dead.iter().map(|it| format!("`{}`", it.written)).collect();
    let what = match is_all {
        true => "its `paths`".to_owned(),
        false if dead.is_empty() => return None,
        false => written.join(" or "),
    };
    let mut text = format!("No file matches {what}, unless git ignores it.");
    let mut remedy = "Point its `paths` at files that exist.".to_owned();
    let syntax = &inquiry.session.spec().loading.frontmatter;
    let mut respelt = dead.iter().filter_map(|pattern| pattern.respelt(syntax));
    if let Some(right) = respelt.find(|pattern| matches_a_file(inquiry, pattern, base)) {
        text += &format!(" Written as `{}`, it would match.", right.written);
        remedy = format!("Write its pattern as `{}`.", right.written);
    }
    Some(Obstacle::new(Slug::NoMatch, text).with_remedy(is_all.then_some(remedy)))
}

fn matches_a_file(inquiry: &Inquiry, pattern: &Pattern, base: &Path) -> bool {
    let key = |(base, it): &(&Path, &Pattern)| (base.to_path_buf(), it.written.clone());
    // One pass over the files answers for all the rules.
    let known = inquiry.rule_patterns.get_or_init(|| {
        let rules = inquiry.inventory.iter().flat_map(|it| &it.scoped);
        let patterns: Vec<_> = rules.flat_map(ScopedRule::patterns).collect();
        let matches = matches_among(&inquiry.files, &patterns);
        patterns.iter().map(key).zip(matches).collect()
    });
    let known = known.get(&key(&(base, pattern))).copied();
    known.unwrap_or_else(|| matches_among(&inquiry.files, &[(base, pattern)])[0])
}

/// Whether each pattern, from its base, matches one of `files`.
fn matches_among(files: &[PathBuf], patterns: &[(&Path, &Pattern)]) -> Vec<bool> {
    match first_matches(files, patterns.iter().copied()) {
        Ok(found) => found.iter().map(Option::is_some).collect(),
        // A search that is given up blames no pattern.
        Err(_) => vec![true; patterns.len()],
    }
}
