//! `ctxplan compact` for a person: the next window, each item's fate, what is at risk, and the line
//! to paste.

mod advice;
mod fates;
mod names;

pub(crate) use self::advice::{next_step, quoted};
pub(crate) use self::fates::label;
pub(crate) use self::names::named;
use super::page::{Page, Tone};
use super::{View, notes};
use crate::compact::Forecast;
use crate::query::Header;
use crate::query::compact::Advice;
use crate::spec::{ClientVersion, SURVIVAL};
use crate::text::format;

/// What the parts that can give way may take.
#[derive(Clone, Copy)]
struct Layout {
    /// For a list of kinds of item.
    list_lines: usize,
    /// For a list of files or skills. As many of them are given with the reason for their fate.
    name_lines: usize,
    /// For the matches, and for the instructions at risk.
    rows: usize,
}

/// From the roomiest to the tightest. Names of files and the reasons for a loss are the last to
/// give way.
const LAYOUTS: [Layout; 6] = [
    Layout {
        list_lines: 2,
        name_lines: 2,
        rows: 5,
    },
    Layout {
        list_lines: 2,
        name_lines: 2,
        rows: 3,
    },
    Layout {
        list_lines: 1,
        name_lines: 2,
        rows: 3,
    },
    Layout {
        list_lines: 1,
        name_lines: 1,
        rows: 3,
    },
    Layout {
        list_lines: 1,
        name_lines: 1,
        rows: 2,
    },
    Layout {
        list_lines: 1,
        name_lines: 1,
        rows: 1,
    },
];
const ALL: Layout = Layout {
    list_lines: usize::MAX,
    name_lines: 2,
    rows: usize::MAX,
};

pub(crate) fn render(header: &Header, forecast: &Forecast, advice: &Advice, view: View) -> Page {
    let page = |layout| laid_out(header, forecast, advice, view, layout);
    if view.all {
        page(ALL)
    } else {
        Page::fitting(LAYOUTS, page)
    }
}

fn laid_out(
    header: &Header,
    forecast: &Forecast,
    advice: &Advice,
    view: View,
    layout: Layout,
) -> Page {
    let mut page = Page::new(view.width);
    let before = format::figure(forecast.tokens_before());
    let after = format::rough(forecast.tokens_after());
    let low = format::rough(forecast.range.0);
    let high = format::rough(forecast.range.1);
    page.say(
        Tone::Strong,
        &format!("{before} → about {after} tokens ({low} to {high}). Nothing was changed."),
    );
    page.say(Tone::Quiet, &super::session_line(header));
    page.gap();
    fates::FateTable {
        header,
        forecast,
        advice,
        view,
        layout,
    }
    .print(&mut page);
    page.gap();
    advice::focus(&mut page, header, advice, view, layout);
    page.gap();
    advice::at_risk(&mut page, header, advice, view, layout);
    page.gap();
    notes::print(&mut page, header);
    let more = if view.all {
        ""
    } else {
        " --all shows every item."
    };
    page.say(
        Tone::Quiet,
        &format!("Rules applied: {}.{more}", era(header.spec.version)),
    );
    if header.session.is_some() {
        next_step(&mut page, advice.range, &advice.command(), &advice.guidance);
    }
    page
}

/// The client versions that share a row of the survival table.
fn era(version: ClientVersion) -> String {
    let since = SURVIVAL
        .versions()
        .filter(|since| *since <= version && *since != ClientVersion::default())
        .last();
    match (since, SURVIVAL.versions().find(|next| *next > version)) {
        (Some(since), Some(next)) => format!("{since} up to {next}"),
        (None, Some(next)) => format!("before {next}"),
        (since, None) => format!("{} and later", since.unwrap_or_default()),
    }
}
