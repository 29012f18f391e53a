//! `--html FILE`, which `context` and `compact` share.

use std::path::PathBuf;

use super::host::Host;
use crate::compact::Forecast;
use crate::scene::Scene;

#[derive(Debug, clap::Args)]
pub struct HtmlFlag {
    /// Also write a self-contained page, with no conversation or file text unless --text is given
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl HtmlFlag {
    /// Writes the page, if one was asked for.
    pub fn write(&self, _: &Host, _: &Scene, _: &Forecast, _with_text: bool) -> anyhow::Result<()> {
        anyhow::ensure!(self.html.is_none(), "`--html` is not built yet");
        Ok(())
    }
}
