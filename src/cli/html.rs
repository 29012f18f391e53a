//! `--html FILE`, which `context` and `compact` share.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::host::Host;
use crate::compact::Forecast;
use crate::files::{Disk, Reader, Replaces, Save, save};
use crate::query;
use crate::query::Header;
use crate::query::context::Fill;
use crate::report::html;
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
        let page = html::render(
            &Header::new(session),
            Fill::new(session),
            forecast,
            &query::growth::run(session),
            with_text,
        )?;
        save_page(given, host.output(given, Some(session))?, &page)
    }
}

/// Writes a page to `path`, which the user spelt as `given`. Only another page is replaced.
pub(super) fn save_page(given: &Path, path: PathBuf, page: &str) -> anyhow::Result<()> {
    let before = if path.exists() {
        let text = Reader::new(Disk)
            .text(&path)
            .filter(|text| text.is_empty() || html::is_ours(text));
        Some(text.with_context(|| {
            format!(
                "{} exists and is no page of ctxplan's, so it is left alone",
                given.display()
            )
        })?)
    } else {
        None
    };
    let replaces = before.as_deref().map_or(Replaces::Nothing, Replaces::Text);
    save(&[Save {
        path,
        text: page,
        replaces,
    }])
}
