//! What a window holds on the subject of a focus: prompts, files, instructions and errors, best
//! first.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::compact::{Fated, Forecast};
use crate::prose::rank::{Searchable, rank};
use crate::spec::{Fate, Kind};
use crate::text::paths;
use crate::window::Item;

/// A close match has this share of the best score of its subject, and of the best of all. One
/// prompt can hold every word of the focus, which no file's path does, so each subject is chiefly
/// held to its own best.
const SHARE_OF_SUBJECT: f64 = 0.4;
const SHARE_OF_ALL: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Subject")]
pub(crate) enum MatchKind {
    Prompt,
    File,
    /// An instruction file or a rule.
    Instructions,
    Skill,
    Error,
}

#[derive(Clone, Debug)]
pub(crate) struct Match<'w> {
    pub subject: MatchKind,
    pub item: &'w Fated,
    pub fate: Fate,
    pub score: f64,
    /// Whether it scores near the best match.
    pub is_close: bool,
}

/// Ranks a forecast's present window. Paths count from `cwd`, or the project's own name would match
/// every file.
pub(crate) fn matches<'w>(focus: &str, forecast: &'w Forecast, cwd: &Path) -> Vec<Match<'w>> {
    let present = forecast.present.iter();
    let candidates = present.filter_map(|item| Some((subject(item)?, item, title(item, cwd))));
    let candidates: Vec<_> = candidates.collect();
    let documents = candidates.iter().map(|(_, item, title)| Searchable {
        title,
        body: item.text(),
    });
    let hits = rank(focus, &documents.collect::<Vec<_>>());
    let fates = fates_of_files(forecast);
    let mut seen = HashSet::new();
    let mut bests = HashMap::new();
    let found = hits.iter().filter_map(|hit| {
        let (subject, item, _) = candidates[hit.index];
        let fate = item.path.as_deref().and_then(|path| fates.get(path));
        let fate = fate.copied().unwrap_or(item.fate);
        // The hits come best first.
        let best: f64 = *bests.entry(subject).or_insert(hit.score);
        let is_close = hit.score >= (best * SHARE_OF_SUBJECT).max(hits[0].score * SHARE_OF_ALL);
        // A file is listed once, and so is a text that came twice.
        let is_new = seen.insert(item.path.as_deref().ok_or((subject, item.text())));
        is_new.then_some(Match {
            subject,
            item,
            fate,
            score: hit.score,
            is_close,
        })
    });
    found.collect()
}

fn subject(item: &Item) -> Option<MatchKind> {
    match item.kind {
        _ if item.failed => Some(MatchKind::Error),
        Kind::Prompt => Some(MatchKind::Prompt),
        Kind::File | Kind::Edit | Kind::Plan => Some(MatchKind::File),
        Kind::Skill => Some(MatchKind::Skill),
        kind => kind.is_instructions().then_some(MatchKind::Instructions),
    }
}

fn title(item: &Item, cwd: &Path) -> String {
    match &item.path {
        _ if item.kind == Kind::Skill => item.name.clone(),
        Some(path) => paths::short(path, cwd, None),
        None => String::new(),
    }
}

/// A file fares as its latest copy does, unless it reloads anyway. An edit that stays is no copy of
/// it.
fn fates_of_files(forecast: &Forecast) -> HashMap<&Path, Fate> {
    let mut fates = HashMap::new();
    for item in &forecast.present {
        if let Some(path) = item.path.as_deref()
            && item.kind != Kind::Edit
            && subject(item).is_some()
            && fates.get(path) != Some(&Fate::Reloaded)
        {
            fates.insert(path, item.fate);
        }
    }
    // A file that the briefing quotes fares as all that was seen of it does.
    for file in forecast.briefing.iter().flat_map(|it| &it.contents.files) {
        let fate = fates.entry(&file.path).or_insert(Fate::Summarized);
        let (quoted, all) = file.lines;
        match *fate {
            Fate::Briefed if quoted < all => *fate = Fate::Summarized,
            own if quoted == all && !own.lasts() => *fate = Fate::Briefed,
            _ => {}
        }
    }
    fates
}
