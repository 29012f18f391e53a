//! `--html FILE`, which `context` and `compact` share.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::host::Host;
use crate::compact::Forecast;
use crate::files::{Disk, Reader, Replaces, Save, save};
use crate::query::context::Fill;
use crate::query::{Header, timeline};
use crate::report::html::{self, GrowthChart};
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub(crate) struct HtmlFlag {
    /// Also write a self-contained page, with no conversation or file text unless --text is given
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl HtmlFlag {
    /// Writes the page, if one was asked for.
    pub(crate) fn write(
        &self,
        host: &Host,
        session: &Session,
        forecast: &Forecast,
        with_text: bool,
    ) -> anyhow::Result<()> {
        let Some(given) = &self.html else {
            return Ok(());
        };
        let (header, fill) = (Header::new(session), Fill::new(session));
        let (requests, compactions) = timeline::requests(session);
        let growth = GrowthChart::new(&requests, &compactions, fill.limits.auto_compact_at);
        let page = html::render(&header, fill, forecast, growth, with_text)?;
        save_page(given, host.output(given, Some(session))?, &page)
    }
}

/// Writes a page to `path`, which the user spelt as `given`. Only another page is replaced.
pub(super) fn save_page(given: &Path, path: PathBuf, page: &str) -> anyhow::Result<()> {
    let before = Reader::new(Disk).text(&path);
    let before = before.filter(|text| text.is_empty() || html::is_ours(text));
    ensure!(
        before.is_some() || !path.exists(),
        "{} exists and is no page of ctxplan's, so it is left alone",
        given.display()
    );
    // The text is checked again at the write, in case the file has changed since.
    let replaces = before.as_deref().map_or(Replaces::Nothing, Replaces::Text);
    save(&[Save {
        path,
        text: page,
        replaces,
    }])
}
