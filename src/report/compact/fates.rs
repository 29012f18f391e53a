//! The table of fates: a few lines for each, which name what it puts in the next window or takes
//! out of this one.

use std::cell::LazyCell;
use std::collections::HashSet;

use strum::IntoEnumIterator;
use unicode_width::UnicodeWidthStr;

use crate::briefing::Contents;
use crate::compact::skills::Invoked;
use crate::compact::{Fated, Forecast};
use crate::piece::{Cause, Piece};
use crate::query::Header;
use crate::query::compact::Advice;
use crate::report::page::{Column, Page, Row, Tone};
use crate::report::{View, counts, file_name, owner};
use crate::spec::{Fate, Kind, NAMES};
use crate::text::format::{self, counted, figure};
use crate::tokens::Tokens;
use crate::window::{Group, grouped, total};

const COLUMNS: [(&str, Column); 3] = [
    ("", Column::Text),
    ("", Column::Text),
    ("Tokens", Column::Figure),
];
/// The columns beside the one that names the items.
const FIXED_WIDTH: usize = 28;
/// The lines that a reason may take below its item.
const REASON_LINES: usize = 2;

pub(crate) fn label(fate: Fate) -> &'static str {
    match fate {
        Fate::Stays => "Stays",
        Fate::Reloaded => "Reloaded",
        Fate::Reread => "Read again",
        Fate::Reference => "Path only",
        Fate::Reinjected => "Put back",
        Fate::Truncated => "Cut short",
        Fate::Briefed => "Briefing",
        Fate::Running => "Keeps running",
        Fate::OnDemand => "Gone until needed",
        Fate::Dropped => "Dropped",
        Fate::Summarized => "Summarized",
    }
}

/// A piece's owner, with what it is wherever the name alone doesn't say.
pub(crate) fn named(header: &Header, piece: &Piece) -> String {
    match piece.kind {
        Kind::Skill => format!("skill {}", piece.name),
        Kind::SkillEntry if piece.cause == Cause::BuiltIn => "bundled skills".to_owned(),
        Kind::SkillEntry => format!("description of {}", piece.name),
        Kind::AgentEntry => "agent listing".to_owned(),
        Kind::Tools => "built-in tools".to_owned(),
        Kind::McpListing | Kind::McpTools => format!("MCP server {}", piece.name),
        _ => owner(header, piece),
    }
}

/// The items of one fate, which are the same in every layout.
pub(super) struct FateGroup<'f> {
    fate: Fate,
    /// A loss is told by what goes, and any other fate by what comes.
    items: Vec<&'f Fated>,
    /// What it puts in the next window, if anything.
    tokens: Option<Tokens>,
    /// What the items are in a few words, for a fate that has too many to name.
    phrases: Option<Vec<String>>,
}

impl<'f> FateGroup<'f> {
    /// One for each fate that any item has.
    pub(super) fn all(header: &Header, forecast: &'f Forecast) -> Vec<Self> {
        let groups = Fate::iter().filter_map(|fate| Self::new(header, forecast, fate));
        groups.collect()
    }

    fn new(header: &Header, forecast: &'f Forecast, fate: Fate) -> Option<Self> {
        // What can't be explained is worth a word only where it stays.
        let has_fate = |item: &&Fated| {
            item.fate == fate && (item.kind != Kind::Unattributed || fate == Fate::Stays)
        };
        let now: Vec<_> = forecast.present.iter().filter(has_fate).collect();
        let next: Vec<_> = forecast.next.iter().filter(has_fate).collect();
        if now.is_empty() && next.is_empty() {
            return None;
        }
        let tokens = (!next.is_empty()).then(|| total(next.iter().copied()));
        let goes = is_loss(fate) || next.is_empty() || fate == Fate::Briefed;
        let items = if goes { now } else { next };
        let phrases = match (fate, &forecast.briefing) {
            (Fate::Summarized, _) => Some(tally(&items)),
            // With no summary, the whole conversation is dropped.
            (Fate::Dropped, _) if forecast.is_instant => Some(tally(&items)),
            (Fate::Briefed, Some(briefing)) => Some(in_briefing(header, &briefing.contents)),
            (Fate::Stays | Fate::Reloaded | Fate::Dropped, _) => {
                Some(by_kind(header, forecast, &items))
            }
            _ => None,
        };
        Some(Self {
            fate,
            items,
            tokens,
            phrases,
        })
    }
}

fn is_loss(fate: Fate) -> bool {
    matches!(fate, Fate::OnDemand | Fate::Dropped | Fate::Summarized)
}

/// The items that go by one name.
type Owner<'w> = Group<'w, String, Fated>;

pub(super) struct FateTable<'t> {
    pub header: &'t Header<'t>,
    pub forecast: &'t Forecast,
    pub advice: &'t Advice<'t>,
    pub view: View,
    /// The most lines for a list of kinds of item.
    pub list_lines: usize,
    /// The same for files or skills. As many of them are given with the reason for their fate.
    pub name_lines: usize,
}

impl FateTable<'_> {
    pub(super) fn print(&self, page: &mut Page, groups: &[FateGroup]) {
        page.headed_table(&COLUMNS, groups.iter().flat_map(|it| self.rows(it)));
    }

    fn width(&self) -> usize {
        self.view.width.saturating_sub(FIXED_WIDTH).max(20)
    }

    fn rows(&self, group: &FateGroup) -> Vec<Row> {
        let fate = group.fate;
        // One screen never names the many items that a summary replaces.
        let owners = LazyCell::new(|| {
            let mut owners = grouped(group.items.iter().copied(), |it| named(self.header, it));
            // Those that match the focus come first, since a list may be cut short.
            owners.sort_by_cached_key(|owner| self.mark(owner).is_empty());
            owners
        });
        let lines = match &group.phrases {
            Some(phrases) => self.list(phrases, self.list_lines),
            _ if self.view.all && owners.len() > 1 => vec![counted(owners.len(), "item")],
            _ => self.with_reasons(&owners),
        };
        let tokens = match group.tokens {
            None => String::new(),
            // The summary is not written yet, so its size is the roughest figure here.
            Some(tokens) if fate == Fate::Summarized => format!("~{}", format::rough(tokens)),
            Some(tokens) => figure(tokens),
        };
        let warns = matches!(fate, Fate::Truncated | Fate::OnDemand | Fate::Dropped);
        let tone = if warns { Tone::Warning } else { Tone::Plain };
        let mut rows = block(tone, label(fate), lines, tokens);
        // A lone owner's row would repeat the figure above it, unless that is the summary's.
        if self.view.all && (owners.len() != 1 || fate == Fate::Summarized) {
            for owner in &*owners {
                let tokens = figure(owner.tokens * if is_loss(fate) { -1 } else { 1 });
                rows.extend(block(Tone::Quiet, "", self.explained(owner, "  "), tokens));
            }
        }
        rows
    }

    /// The first owners that have a reason get a line each, and the others share the last.
    fn with_reasons(&self, owners: &[Owner]) -> Vec<String> {
        let max = self.name_lines;
        // A reason takes a line for itself, so with just one line it is given only for a lone
        // owner.
        let mut reasons_left = if max == 1 && owners.len() > 1 { 0 } else { max };
        let (mut lines, mut names) = (Vec::new(), Vec::new());
        for owner in owners {
            if reasons_left > 0 && !self.reason(owner.items[0]).is_empty() {
                reasons_left -= 1;
                lines.extend(self.explained(owner, ""));
            } else {
                names.push(owner.key.clone() + self.mark(owner));
            }
        }
        lines.extend(self.list(&names, if lines.is_empty() { max } else { 1 }));
        lines
    }

    /// An owner with its reason, which moves to a line of its own rather than be cut.
    fn explained(&self, owner: &Owner, indent: &str) -> Vec<String> {
        let (mark, reason) = (self.mark(owner), self.reason(owner.items[0]));
        let name = format::fitted(&owner.key, self.width() - indent.len() - mark.len());
        let name = format!("{indent}{name}{mark}");
        if name.width() + reason.width() <= self.width() {
            return vec![name + &reason];
        }
        let deeper = format!("{indent}  ");
        let options = textwrap::Options::new(self.width())
            .initial_indent(&deeper)
            .subsequent_indent(&deeper);
        let reason = textwrap::wrap(reason.trim_start_matches([',', ' ']), options);
        let reason = reason.into_iter().take(REASON_LINES).map(String::from);
        [name].into_iter().chain(reason).collect()
    }

    /// Names over at most `max` lines, the last of which counts those left over.
    fn list(&self, mut names: &[String], max: usize) -> Vec<String> {
        let mut lines = Vec::new();
        while lines.len() + 1 < max && names.len() > 1 && names.join(", ").width() > self.width() {
            // One column is left for the comma at the end.
            let fits = |count: &usize| names[..*count].join(", ").width() < self.width();
            let (line, rest) =
                names.split_at((1..names.len()).take_while(fits).last().unwrap_or(1));
            lines.push(format::fitted(&line.join(", "), self.width() - 1) + ",");
            names = rest;
        }
        if !names.is_empty() {
            lines.push(format::listed(names, self.width()));
        }
        lines
    }

    /// The sign on an owner that matches the focus.
    fn mark(&self, owner: &Owner) -> &'static str {
        let matches = self.advice.matches.iter().flatten();
        let mut close = matches.filter(|found| found.is_close);
        match &owner.items[0].path {
            Some(path) if close.any(|found| found.item.is_from(path)) => "*",
            _ => "",
        }
    }

    /// What follows an item's name to say why it has its fate, where there is something to say.
    fn reason(&self, item: &Fated) -> String {
        let restoration = &self.forecast.restoration;
        let mut too_large = restoration.files.iter().filter(|slot| slot.too_large);
        match (item.fate, &item.cause) {
            (Fate::Reference, _) if too_large.any(|slot| item.is_from(&slot.path)) => {
                let limit = self.header.spec.survival.files.large_tokens;
                format!(" is over {} tokens", figure(limit))
            }
            (Fate::Truncated, _) => {
                let own = restoration.skills.iter().filter(|it| it.name == item.name);
                own.map(loss).collect()
            }
            (Fate::OnDemand, Cause::Touch { patterns }) if !patterns.is_empty() => {
                let patterns = format::cut(&patterns.join(" or "), self.width());
                format!(", until {patterns} is touched")
            }
            (Fate::OnDemand, Cause::Touch { .. }) => ", until its folder is read".to_owned(),
            (Fate::OnDemand, Cause::Import { by }) => format!(", until {} loads", file_name(by)),
            _ => String::new(),
        }
    }
}

/// Lines under one label, with their figure on the first.
fn block(tone: Tone, label: &str, lines: Vec<String>, figure: String) -> Vec<Row> {
    let mut first = Some((label.to_owned(), figure));
    let rows = lines.into_iter().map(|line| {
        let (label, figure) = first.take().unwrap_or_default();
        (tone, vec![label, line, figure])
    });
    rows.collect()
}

/// Where a skill is cut, and the first heading that it loses.
fn loss(skill: &Invoked) -> String {
    let length = skill.text.len() as Tokens;
    let lost = length - skill.cut.unwrap_or_default() as Tokens;
    let place = match skill.cut_line {
        Some(line) => format!("line {line} on"),
        None => format!("its last {}", format::percent(lost, length)),
    };
    match skill.first_lost_heading() {
        Some(title) => format!(" loses {place} (\"{title}\")"),
        None => format!(" loses {place}"),
    }
}

/// A few words for each kind of item, the user's own first.
fn by_kind(header: &Header, forecast: &Forecast, items: &[&Fated]) -> Vec<String> {
    let has_prompt = items.iter().any(|item| item.kind == Kind::Prompt);
    let rules = items.iter().filter(|item| item.kind == Kind::Rule);
    let rules = HashSet::<_>::from_iter(rules.map(|rule| rule.owner())).len();
    let keeps_servers = forecast.next.iter().any(|it| it.kind == Kind::McpListing);
    // Each phrase with its rank in the list.
    let phrases = items.iter().map(|item| match item.kind {
        Kind::SystemPrompt => (1, "system prompt".to_owned()),
        _ if forecast.keeps(item) && has_prompt => (3, "kept messages".to_owned()),
        _ if forecast.keeps(item) => (3, "last response".to_owned()),
        Kind::Instructions | Kind::Skill => (0, named(header, item)),
        Kind::Rule => (1, counted(rules, "rule")),
        Kind::Memory => (1, NAMES.memory_md.clone()),
        Kind::Unattributed => (2, item.name.clone()),
        Kind::Plan => (1, "the plan".to_owned()),
        Kind::Tools | Kind::McpTools => (1, "tools".to_owned()),
        Kind::OutputStyle => (2, "output style".to_owned()),
        Kind::SkillEntry => (2, "skill listing".to_owned()),
        Kind::Hook => (2, "hook output".to_owned()),
        Kind::McpListing if item.fate == Fate::Dropped && keeps_servers => {
            (3, "some MCP listings".to_owned())
        }
        Kind::McpListing => (3, "MCP listings".to_owned()),
        Kind::Environment => (4, "environment".to_owned()),
        _ => (4, named(header, item)),
    });
    let mut phrases: Vec<_> = phrases.collect();
    phrases.sort_by_key(|(rank, _)| *rank);
    let mut seen = HashSet::new();
    phrases.retain(|(_, phrase)| seen.insert(phrase.clone()));
    phrases.into_iter().map(|(_, phrase)| phrase).collect()
}

/// What the summary replaces, in counts.
fn tally(items: &[&Fated]) -> Vec<String> {
    let of = |kind| items.iter().filter(move |item| item.kind == kind);
    // As in `timeline`, what was typed in mid-turn is no prompt of its own.
    let prompts: HashSet<_> = of(Kind::Prompt).map(|item| item.prompt).collect();
    let files = of(Kind::File).chain(of(Kind::Edit));
    let files: HashSet<_> = files.map(|item| &item.path).collect();
    let mut parts = counts(&[
        (prompts.len(), "prompt"),
        (files.len(), "file"),
        (of(Kind::ToolResult).count(), "tool result"),
        (of(Kind::Hook).count(), "hook output"),
    ]);
    parts.extend(of(Kind::Summary).next().map(|_| "the last summary".into()));
    if parts.is_empty() {
        parts.push("the conversation".to_owned());
    }
    parts
}

/// What a briefing holds, in counts.
pub(crate) fn contents(contents: &Contents) -> Vec<String> {
    let files = contents.files.len();
    let mut parts = whole_parts(contents);
    parts.extend((files > 0).then(|| format!("passages of {}", counted(files, "file"))));
    if parts.is_empty() {
        parts.push("the files that it worked on".to_owned());
    }
    parts
}

/// The same, with the name of each file.
fn in_briefing(header: &Header, contents: &Contents) -> Vec<String> {
    let files = contents.files.iter().map(|file| &file.path);
    let mut parts = whole_parts(contents);
    parts.extend(files.chain(&contents.rules).map(|path| header.short(path)));
    parts.extend(counts(&[(contents.others, "other source")]));
    parts
}

fn whole_parts(contents: &Contents) -> Vec<String> {
    let all = contents.prompts + contents.prompts_left_out;
    let mut prompts = counted(all, "prompt");
    if contents.prompts_left_out > 0 {
        prompts = format!("{} of {prompts}", contents.prompts);
    }
    if contents.prompts_shortened > 0 {
        prompts += &format!(" ({} shortened)", contents.prompts_shortened);
    }
    let mut parts = Vec::from_iter((all > 0).then_some(prompts));
    parts.extend(counts(&[(contents.steps, "step")]));
    parts.extend(contents.has_plan.then(|| "the plan".to_owned()));
    parts.extend(contents.skills.iter().map(|name| format!("skill {name}")));
    parts
}
