//! One page to share: the window now and next, by category and owner, and its growth. It has no
//! script and makes no request.

pub(crate) mod audit;
mod growth;
mod redactor;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

pub(crate) use self::growth::GrowthChart;
use self::redactor::Redactor;
use super::{compact, context};
use crate::compact::{Fated, Forecast};
use crate::query::Header;
use crate::query::context::Fill;
use crate::spec::{Category, Fate};
use crate::text::format;
use crate::tokens::Tokens;
use crate::window::{Item, total};

/// A category with more owners than this starts folded.
const MAX_OWNERS_UNFOLDED: usize = 12;

#[derive(Template)]
#[template(path = "page.html")]
struct HtmlPage {
    now: String,
    next: String,
    range: String,
    headline: String,
    session: String,
    sections: Vec<Section>,
    growth: Option<GrowthChart>,
    notes: Vec<String>,
    with_text: bool,
}

struct Section {
    category: Category,
    sizes: [Bar; 2],
    is_open: bool,
    owners: Vec<OwnerRow>,
}

struct OwnerRow {
    name: String,
    sizes: [Bar; 2],
    fate: String,
    texts: Vec<String>,
}

/// A figure and its bar. All bars share one scale.
struct Bar {
    figure: String,
    width: String,
}

pub(crate) fn render(
    header: &Header,
    fill: Fill,
    forecast: &Forecast,
    growth: Option<GrowthChart>,
    with_text: bool,
) -> askama::Result<String> {
    let redactor = &Redactor {
        header,
        plan: forecast.restoration.plan.path.as_deref(),
        with_text,
    };
    let all = Sides([&forecast.present, &forecast.next].map(|items| items.iter().collect()));
    let categories = all.split(Item::category);
    let scale = categories.first().map_or(0, |(_, sides)| sides.larger());
    let sections = categories.iter().map(|(category, sides)| {
        let owners = sides.owners(scale, redactor);
        Section {
            category: *category,
            sizes: sides.sizes(scale),
            is_open: owners.len() <= MAX_OWNERS_UNFOLDED,
            owners,
        }
    });
    let page = HtmlPage {
        now: format::figure(forecast.tokens_before()),
        next: format::rough(forecast.tokens_after()),
        range: compact::range(forecast),
        headline: context::headline(fill),
        session: redactor.session(),
        sections: sections.collect(),
        growth,
        notes: header.notes.iter().map(|it| redactor.note(it)).collect(),
        with_text,
    };
    page.render()
}

/// The items of one category or one owner, now and next.
#[derive(Default)]
struct Sides<'f>([Vec<&'f Fated>; 2]);

impl Sides<'_> {
    /// Groups both sides by a key, largest first.
    fn split<K: Ord>(&self, key: impl Fn(&Item) -> K) -> Vec<(K, Self)> {
        let mut groups = BTreeMap::<K, Self>::new();
        for (side, items) in self.0.iter().enumerate() {
            for item in items {
                groups.entry(key(item)).or_default().0[side].push(item);
            }
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(_, sides)| Reverse(sides.larger()));
        groups
    }

    fn tokens(&self) -> [Tokens; 2] {
        self.0.each_ref().map(|items| total(items.iter().copied()))
    }

    fn larger(&self) -> Tokens {
        let [now, next] = self.tokens();
        now.max(next)
    }

    fn sizes(&self, scale: Tokens) -> [Bar; 2] {
        self.tokens().map(|tokens| Bar {
            figure: match tokens {
                0 => "–".to_owned(),
                _ => format::figure(tokens),
            },
            width: percent(tokens as f64, scale as f64),
        })
    }

    fn owners(&self, scale: Tokens, redactor: &Redactor) -> Vec<OwnerRow> {
        // Two files can share a shortened name, and stay apart all the same.
        let owners = self.split(|item| {
            let file = item.path.clone().filter(|_| item.name.is_empty());
            (redactor.name(item), file)
        });
        let rows = owners.into_iter().map(|((name, _), sides)| {
            let [now, next] = &sides.0;
            let items = if now.is_empty() { next } else { now };
            let fates: BTreeSet<_> = items.iter().map(|item| item.fate).collect();
            let labels = fates.into_iter().map(|fate| match fate {
                // The summary itself is yet to come.
                Fate::Summarized if now.is_empty() => "New",
                _ => compact::label(fate),
            });
            let texts = items.iter().filter_map(|item| redactor.text(item.text()));
            OwnerRow {
                name,
                sizes: sides.sizes(scale),
                fate: labels.collect::<Vec<_>>().join(" / "),
                texts: texts.collect(),
            }
        });
        rows.collect()
    }
}

/// Whether `text` is a page that this module wrote. Text from a session is escaped, so it can't
/// supply these parts.
pub(crate) fn is_ours(text: &str) -> bool {
    let titles = ["<title>Context window: ", "<title>Context audit: "];
    titles.iter().any(|title| text.contains(title)) && text.contains("<p>Made by ctxplan.")
}

/// `part` of `whole` as a CSS or SVG length.
fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", (100.0 * part / whole.max(1.0)).clamp(0.0, 100.0))
}
