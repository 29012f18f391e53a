//! `--html FILE`, which `context` and `compact` share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::host::Host;
use crate::compact::Forecast;
use crate::report::html;
use crate::scene::Scene;

#[derive(Debug, clap::Args)]
pub struct HtmlFlag {
    /// Also write a self-contained page, with no conversation or file text unless --text is given
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl HtmlFlag {
    /// Writes the page, if one was asked for.
    pub fn write(&self, host: &Host, scene: &Scene, forecast: &Forecast, with_text: bool) -> anyhow::Result<()> {
        let Some(given) = &self.html else { return Ok(()) };
        let path = host.output(given, scene)?;
        ensure!(!holds_other_work(&path), "{} exists and is no .html file, so it is left alone", given.display());
        let page = html::render(scene, forecast, with_text)?;
        fs::write(path, page).with_context(|| format!("can't write {}", given.display()))
    }
}

/// `--html` before another argument is an easy slip, and must not cost that file.
fn holds_other_work(path: &Path) -> bool {
    let is_page = path.extension().is_some_and(|end| ["html", "htm"].iter().any(|own| end.eq_ignore_ascii_case(own)));
    !is_page && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}
