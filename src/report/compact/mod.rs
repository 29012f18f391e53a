//! `ctxplan compact` for a person: the next window, each item's fate, what is at risk, and the line to paste.

mod advice;
mod fates;
mod names;

pub use advice::{next_step, quoted};
pub use fates::{label, loss};
pub use names::named;

use super::View;
use super::page::{Page, Tone};
use crate::compact::Forecast;
use crate::plan::advice::Advice;
use crate::rules::{ClientVersion, SURVIVAL};
use crate::scene::Scene;
use crate::words;

const SCREEN_LINES: usize = 24;

/// What the parts that can give way may take. Names of files and the reasons for a loss never do.
#[derive(Clone, Copy)]
struct Room {
    /// For a list of kinds of item.
    list_lines: usize,
    /// For the matches, and for the instructions at risk.
    rows: usize,
}

pub fn render(scene: &Scene, forecast: &Forecast, advice: &Advice, view: View) -> Page {
    let page = |list_lines, rows| laid_out(scene, forecast, advice, view, Room { list_lines, rows });
    if view.all {
        return page(usize::MAX, usize::MAX);
    }
    let fits = |page: &Page| page.to_string().lines().count() <= SCREEN_LINES;
    [(2, 5), (2, 3)].into_iter().map(|(lines, rows)| page(lines, rows)).find(fits).unwrap_or_else(|| page(1, 3))
}

fn laid_out(scene: &Scene, forecast: &Forecast, advice: &Advice, view: View, room: Room) -> Page {
    let mut page = Page::new(view.width);
    let (before, after) = (words::figure(forecast.window.tokens()), words::rough(forecast.next.tokens()));
    let (low, high) = (words::rough(forecast.range.0), words::rough(forecast.range.1));
    page.say(Tone::Strong, &format!("{before} → about {after} tokens ({low} to {high}). Nothing was changed."));
    page.say(Tone::Quiet, &super::session_line(scene));
    page.gap();
    fates::Table { scene, forecast, advice, view, room }.print(&mut page);
    page.gap();
    advice::focus(&mut page, scene, advice, view, room);
    page.gap();
    advice::at_risk(&mut page, scene, &advice.at_risk, view, room);
    page.gap();
    super::notes(&mut page, scene);
    let more = if view.all { "" } else { " --all shows every item." };
    page.say(Tone::Quiet, &format!("Rules applied: {}.{more}", era(scene.rules().version)));
    if scene.session.is_some() {
        next_step(&mut page, advice.span, &advice.command(), &advice.guidance);
    }
    page
}

/// The client versions that share a row of the survival table.
pub fn era(version: ClientVersion) -> String {
    let since = SURVIVAL.versions().filter(|since| *since <= version && *since != ClientVersion::default()).last();
    match (since, SURVIVAL.versions().find(|next| *next > version)) {
        (Some(since), Some(next)) => format!("{since} up to {next}"),
        (None, Some(next)) => format!("before {next}"),
        (since, None) => format!("{} and later", since.unwrap_or_default()),
    }
}
