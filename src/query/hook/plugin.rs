//! What the plugin's module asks just before a compaction: the briefing, and whether it is to stand
//! alone.

use std::path::PathBuf;
use std::rc::Rc;

use serde::Deserialize;

use crate::compact::{CompactRequest, Delivery, Forecast, Source};
use crate::files::{Disk, Reader};
use crate::query::bar::Bar;
use crate::session::{Options, Selector, Session};
use crate::spec::ClientVersion;
use crate::tokens::Tokens;
use crate::transcript::{Error, TranscriptAt, hook};

/// The name of the module's event, which no hook has.
pub(super) const EVENT: &str = "session.compact";

#[derive(Debug, Deserialize)]
pub(super) struct PluginInput {
    session_id: PathBuf,
    version: Option<ClientVersion>,
    /// What follows `/compact`.
    #[serde(default)]
    instructions: String,
    is_automatic: bool,
    /// The id of the last message, as the client has it in memory.
    last_row: String,
    budget: Option<f64>,
    #[serde(default)]
    instant: bool,
}

#[derive(Debug)]
pub(crate) struct PluginAnswer {
    pub forecast: Forecast,
    pub bar: Bar,
    /// What to tell the summary.
    pub focus: Option<String>,
    pub is_automatic: bool,
}

pub(super) fn run(input: &PluginInput, options: &Options) -> Result<Option<PluginAnswer>, Error> {
    let reader = Rc::new(Reader::new(Disk));
    let Some((mut file, _)) = options.find(&reader, &Selector::Named(input.session_id.clone()))?
    else {
        return Ok(None);
    };
    // A briefing that lacks the last steps would mislead, and the hook gives one later.
    let Some(end) = hook::end_at(&mut file, &input.last_row)? else {
        return Ok(None);
    };
    let transcript = TranscriptAt::new(Rc::new(file), end);

    let mut options = options.clone();
    options.overrides.version = input.version;
    let (is_instant, focus) = hook::split_instructions(&input.instructions);
    let usual = Delivery::default();
    let request = CompactRequest {
        focus,
        is_automatic: input.is_automatic,
        delivery: Some(Delivery {
            budget: input.budget.map_or(usual.budget, |budget| budget as Tokens),
            is_always_instant: is_instant || input.instant,
            ..usual
        }),
        ..CompactRequest::default()
    };
    let session = Session::at(&options, reader, transcript, Source::Disk);
    let forecast = session.forecast(&request);
    Ok(Some(PluginAnswer {
        bar: Bar::after(&session, &forecast),
        forecast,
        focus: request.focus,
        is_automatic: input.is_automatic,
    }))
}
