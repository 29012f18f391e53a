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

/// What the parts that can give way may take.
#[derive(Clone, Copy)]
struct Room {
    /// For a list of kinds of item.
    list_lines: usize,
    /// For a list of files or skills. As many of them are given with the reason for their fate.
    name_lines: usize,
    /// For the matches, and for the instructions at risk.
    rows: usize,
}

/// From the roomiest to the tightest. Names of files and the reasons for a loss are the last to give way.
const ROOMS: [Room; 6] = [
    Room { list_lines: 2, name_lines: 2, rows: 5 },
    Room { list_lines: 2, name_lines: 2, rows: 3 },
    Room { list_lines: 1, name_lines: 2, rows: 3 },
    Room { list_lines: 1, name_lines: 1, rows: 3 },
    Room { list_lines: 1, name_lines: 1, rows: 2 },
    Room { list_lines: 1, name_lines: 1, rows: 1 },
];
const ALL: Room = Room { list_lines: usize::MAX, name_lines: 2, rows: usize::MAX };

pub fn render(scene: &Scene, forecast: &Forecast, advice: &Advice, view: View) -> Page {
    let page = |room| laid_out(scene, forecast, advice, view, room);
    if view.all { page(ALL) } else { Page::fitting(ROOMS, page) }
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
fn era(version: ClientVersion) -> String {
    let since = SURVIVAL.versions().filter(|since| *since <= version && *since != ClientVersion::default()).last();
    match (since, SURVIVAL.versions().find(|next| *next > version)) {
        (Some(since), Some(next)) => format!("{since} up to {next}"),
        (None, Some(next)) => format!("before {next}"),
        (since, None) => format!("{} and later", since.unwrap_or_default()),
    }
}
