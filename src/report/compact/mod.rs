//! `ctxplan compact` for a person: the next window, each item's fate, what is at risk, and the line
//! to paste.

mod advice;
mod fates;
mod names;

pub(crate) use self::advice::{
    fallback, looping, next_step, prompt_numbers, quote_prompts, quoted,
};
pub(crate) use self::fates::label;
pub(crate) use self::names::{contents, named};
use super::page::{Page, Tone};
use super::{View, notes};
use crate::compact::Forecast;
use crate::query::Header;
use crate::query::compact::Advice;
use crate::spec::{ClientVersion, SURVIVAL};
use crate::text::format;
use crate::tokens::Tokens;

/// A smaller rebound is not worth a line.
const MIN_REBOUND: Tokens = 1000;

/// What the parts that can give way may take.
#[derive(Clone, Copy)]
struct Layout {
    /// For a list of kinds of item.
    list_lines: usize,
    /// For a list of files or skills. As many of them are given with the reason for their fate.
    name_lines: usize,
    /// For the matches.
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
    let groups = &fates::FateGroup::all(header, forecast);
    let page = |layout| {
        laid_out(&fates::FateTable {
            header,
            forecast,
            advice,
            view,
            layout,
            groups,
        })
    };
    if view.all {
        page(ALL)
    } else {
        Page::fitting(LAYOUTS, page)
    }
}

fn laid_out(table: &fates::FateTable) -> Page {
    let fates::FateTable {
        header,
        forecast,
        advice,
        view,
        layout,
        ..
    } = *table;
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
    table.print(&mut page);
    page.gap();
    if let Some(reason) = forecast.fallback.map(fallback) {
        page.say(Tone::Warning, &format!("It won't be instant: {reason}."));
    }
    if let Some(found) = &advice.looping {
        let (what, remedy) = looping(header, found);
        page.say(Tone::Warning, &format!("Beware: {what}; {remedy}."));
    }
    page.gap();
    advice::focus(&mut page, header, forecast, advice, view, layout);
    page.gap();
    advice::at_risk(&mut page, advice, view);
    page.gap();
    expectations(&mut page, forecast, view);
    notes::print(&mut page, header);
    let more = match (view.all, &forecast.briefing) {
        (true, None) => "",
        (true, Some(_)) => " --briefing prints the briefing.",
        (false, None) => " --all shows every item.",
        (false, Some(_)) => " See more with --all and --briefing.",
    };
    page.say(
        Tone::Quiet,
        &format!("Rules applied: {}.{more}", era(header.spec.version)),
    );
    // Nobody can type to a subagent.
    if header.session.is_some() && header.subagent.is_none() {
        next_step(
            &mut page,
            advice.range,
            advice.edge_prompt.as_deref(),
            &advice.command(),
            &advice.guidance,
        );
    }
    page
}

/// What the forecast takes from experience, beyond the rules.
fn expectations(page: &mut Page, forecast: &Forecast, view: View) {
    if forecast.rebound >= MIN_REBOUND {
        let rebound = format::rough(forecast.rebound);
        page.say(
            Tone::Plain,
            &format!("Files that are read again will likely add {rebound} within a few prompts."),
        );
    }
    if view.all
        && let Some((_, count)) = forecast.calibration.summary
    {
        let sessions = format::counted(count, "other session");
        page.say(
            Tone::Quiet,
            &format!("The summary's size follows that of {sessions} here."),
        );
    }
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
