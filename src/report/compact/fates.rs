//! The table of fates: a few lines for each, with what it puts in the next window.

use std::cell::LazyCell;

use strum::IntoEnumIterator;
use unicode_width::UnicodeWidthStr;

use super::names::{by_kind, in_briefing, tally};
use super::{Layout, named};
use crate::compact::skills::Invoked;
use crate::compact::{Fated, Forecast};
use crate::piece::Cause;
use crate::query::Header;
use crate::query::compact::Advice;
use crate::report::View;
use crate::report::page::{Column, Page, Row, Tone};
use crate::spec::{Fate, Kind};
use crate::text::format;
use crate::tokens::Tokens;
use crate::window::{Group, grouped, total};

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

/// Where a skill is cut, and the first heading that it loses.
pub(crate) fn loss(skill: &Invoked) -> String {
    let cut = skill.cut.unwrap_or_default();
    let length = skill.text.len();
    let place = match skill.cut_line {
        Some(line) => format!("line {line} on"),
        None => format!(
            "its last {}",
            format::percent((length - cut) as Tokens, length as Tokens)
        ),
    };
    match skill.first_lost_heading() {
        Some(title) => format!("loses {place} (\"{title}\")"),
        None => format!("loses {place}"),
    }
}

pub(crate) struct FateTable<'t> {
    pub header: &'t Header<'t>,
    pub forecast: &'t Forecast,
    pub advice: &'t Advice<'t>,
    pub view: View,
    pub layout: Layout,
    pub groups: &'t [FateGroup<'t>],
}

/// The items of one fate, which are the same in every layout.
pub(crate) struct FateGroup<'f> {
    fate: Fate,
    now: Vec<&'f Fated>,
    next: Vec<&'f Fated>,
    /// What they are in a few words, for a fate whose items are too many to name.
    phrases: Option<Vec<String>>,
}

impl<'f> FateGroup<'f> {
    /// One for each fate that any item has.
    pub(crate) fn all(header: &Header, forecast: &'f Forecast) -> Vec<Self> {
        let groups = Fate::iter().map(|fate| Self::new(header, forecast, fate));
        groups
            .filter(|group| !(group.now.is_empty() && group.next.is_empty()))
            .collect()
    }

    fn new(header: &Header, forecast: &'f Forecast, fate: Fate) -> Self {
        let has_fate = |item: &&Fated| {
            item.fate == fate && (item.kind != Kind::Unattributed || fate == Fate::Stays)
        };
        let mut group = Self {
            fate,
            now: forecast.present.iter().filter(has_fate).collect(),
            next: forecast.next.iter().filter(has_fate).collect(),
            phrases: None,
        };
        group.phrases = match fate {
            Fate::Summarized => Some(tally(&group.now)),
            Fate::Dropped if forecast.is_instant => Some(tally(&group.now)),
            Fate::Briefed => forecast
                .briefing
                .as_ref()
                .map(|briefing| in_briefing(header, &briefing.contents)),
            Fate::Stays | Fate::Reloaded | Fate::Dropped => {
                Some(by_kind(header, forecast, group.items()))
            }
            _ => None,
        };
        group
    }

    fn is_loss(&self) -> bool {
        matches!(self.fate, Fate::OnDemand | Fate::Dropped | Fate::Summarized)
    }

    /// A loss is told by what goes, and any other fate by what comes.
    fn items(&self) -> &[&'f Fated] {
        if self.is_loss() || self.next.is_empty() || self.fate == Fate::Briefed {
            &self.now
        } else {
            &self.next
        }
    }
}

/// The items that go by one name.
type RowOwner<'w> = Group<'w, String, Fated>;

impl FateTable<'_> {
    pub(crate) fn print(&self, page: &mut Page) {
        let rows: Vec<_> = self
            .groups
            .iter()
            .flat_map(|group| self.rows(group))
            .collect();
        page.table(&[Column::Text, Column::Text, Column::Figure], &rows);
    }

    fn width(&self) -> usize {
        self.view.width.saturating_sub(FIXED_WIDTH).max(20)
    }

    fn rows(&self, group: &FateGroup) -> Vec<Row> {
        let FateGroup { fate, ref next, .. } = *group;
        // One screen never names the many items that a summary replaces.
        let owners = LazyCell::new(|| self.owners(group.items()));
        let lines = match &group.phrases {
            Some(phrases) => self.list(phrases, self.layout.list_lines),
            _ if self.view.all && owners.len() > 1 => vec![format::counted(owners.len(), "item")],
            _ => self.with_reasons(&owners),
        };
        let tokens = match fate {
            _ if next.is_empty() => String::new(),
            Fate::Summarized => format!("~{}", format::rough(total(next.iter().copied()))),
            _ => format::figure(total(next.iter().copied())),
        };
        let warns = matches!(fate, Fate::Truncated | Fate::OnDemand | Fate::Dropped);
        let mut rows = block(
            if warns { Tone::Warning } else { Tone::Plain },
            label(fate),
            lines,
            tokens,
        );
        if !self.view.all || (owners.len() == 1 && fate != Fate::Summarized) {
            return rows;
        }
        for owner in &*owners {
            let tokens = format::figure(if group.is_loss() {
                -owner.tokens
            } else {
                owner.tokens
            });
            rows.extend(block(Tone::Quiet, "", self.explained(owner, "  "), tokens));
        }
        rows
    }

    /// Those that match the focus come first.
    fn owners<'w>(&self, items: &[&'w Fated]) -> Vec<RowOwner<'w>> {
        let mut owners = grouped(items.iter().copied(), |item| named(self.header, item));
        owners.sort_by_cached_key(|owner| self.mark(owner).is_empty());
        owners
    }

    /// The first owners that have a reason get a line each, and the others share the last.
    fn with_reasons(&self, owners: &[RowOwner]) -> Vec<String> {
        let mut others: Vec<_> = owners.iter().collect();
        let max = self.layout.name_lines;
        let has_reason = |owner: &mut &RowOwner| !self.reason(owner.items[0]).is_empty();
        // A reason takes a line for itself, so with just one line it is given only for a lone
        // owner.
        let reasons = if max == 1 && owners.len() > 1 { 0 } else { max };
        let explained: Vec<_> = others.extract_if(.., has_reason).take(reasons).collect();
        let names: Vec<_> = others
            .iter()
            .map(|owner| owner.key.clone() + self.mark(owner))
            .collect();
        let listed = self.list(&names, if explained.is_empty() { max } else { 1 });
        explained
            .iter()
            .flat_map(|owner| self.explained(owner, ""))
            .chain(listed)
            .collect()
    }

    /// An owner with its reason, which moves to a line of its own rather than be cut.
    fn explained(&self, owner: &RowOwner, indent: &str) -> Vec<String> {
        let mark = self.mark(owner);
        let reason = self.reason(owner.items[0]);
        let name = format!(
            "{indent}{}{mark}",
            format::fitted(&owner.key, self.width() - indent.len() - mark.len())
        );
        if name.width() + reason.width() <= self.width() {
            return vec![name + &reason];
        }
        let deeper = format!("{indent}  ");
        let options = textwrap::Options::new(self.width())
            .initial_indent(&deeper)
            .subsequent_indent(&deeper);
        let reason = textwrap::wrap(reason.trim_start_matches([',', ' ']), options);
        std::iter::once(name)
            .chain(reason.into_iter().take(REASON_LINES).map(String::from))
            .collect()
    }

    /// Names over at most `max` lines, the last of which counts those left over.
    fn list(&self, mut names: &[String], max: usize) -> Vec<String> {
        let mut lines = Vec::new();
        while lines.len() + 1 < max && names.len() > 1 && names.join(", ").width() > self.width() {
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
    fn mark(&self, owner: &RowOwner) -> &'static str {
        let mut close = self
            .advice
            .matches
            .iter()
            .flatten()
            .filter(|found| found.is_close);
        let path = owner.items[0].path.as_deref();
        if path.is_some_and(|path| close.any(|found| found.item.is_from(path))) {
            "*"
        } else {
            ""
        }
    }

    /// What follows an item's name to say why it has its fate, where there is something to say.
    fn reason(&self, item: &Fated) -> String {
        let files = &self.forecast.restoration.files;
        let skills = &self.forecast.restoration.skills;
        match (item.fate, &item.cause) {
            (Fate::Reference, _)
                if files
                    .iter()
                    .any(|slot| item.is_from(&slot.path) && slot.too_large) =>
            {
                format!(
                    " is over {} tokens",
                    format::figure(self.header.spec.survival.files.large_tokens)
                )
            }
            (Fate::Truncated, _) => skills
                .iter()
                .filter(|skill| skill.name == item.name)
                .map(|skill| format!(" {}", loss(skill)))
                .collect(),
            (Fate::OnDemand, Cause::Touch { patterns }) if !patterns.is_empty() => {
                format!(
                    ", until {} is touched",
                    format::cut(&patterns.join(" or "), self.width())
                )
            }
            (Fate::OnDemand, Cause::Touch { .. }) => ", until its folder is read".to_owned(),
            (Fate::OnDemand, Cause::Import { by }) => {
                format!(
                    ", until {} loads",
                    by.file_name().unwrap_or_default().display()
                )
            }
            _ => String::new(),
        }
    }
}

/// Lines under one label, with their figure on the first.
fn block(tone: Tone, label: &str, lines: Vec<String>, figure: String) -> Vec<Row> {
    let sides =
        std::iter::once((label.to_owned(), figure)).chain(std::iter::repeat(Default::default()));
    lines
        .into_iter()
        .zip(sides)
        .map(|(line, (label, figure))| (tone, vec![label, line, figure]))
        .collect()
}
