//! `ctxplan compact` for a person: the next window, each item's fate, what is at risk, and the line to paste.

mod advice;
mod fates;
mod names;

pub use advice::{next_step, quoted};
pub use fates::{label, loss};
pub use names::named;

use super::page::{Page, Tone};
use super::{View, words};
use crate::compact::Forecast;
use crate::plan::advice::Advice;
use crate::rules::{ClientVersion, SURVIVAL};
use crate::scene::Scene;

pub fn render(scene: &Scene, forecast: &Forecast, advice: &Advice, view: View) -> Page {
    let mut page = Page::new(view.width);
    let (before, after) = (words::figure(forecast.window.tokens()), words::rough(forecast.next.tokens()));
    let (low, high) = (words::rough(forecast.range.0), words::rough(forecast.range.1));
    page.say(Tone::Strong, &format!("{before} → about {after} tokens ({low} to {high}). Nothing was changed."));
    page.say(Tone::Quiet, &super::session_line(scene));
    page.gap();
    fates::Table { scene, forecast, advice, view }.print(&mut page);
    page.gap();
    advice::focus(&mut page, scene, advice, view);
    page.gap();
    advice::at_risk(&mut page, scene, &advice.at_risk, view);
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
