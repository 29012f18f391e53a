//! A session as the client that runs it knows it. That is ahead of its transcript, which shows a
//! `/clear`, a new model or a rewind only at the next prompt.

use std::rc::Rc;

use serde::Deserialize;

use super::{Options, Session};
use crate::compact::Source;
use crate::files::{Disk, Reader};
use crate::spec::ClientVersion;
use crate::tokens::Tokens;
use crate::transcript::{Error, Transcript, TranscriptAt, hook};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Running {
    id: String,
    pub version: Option<ClientVersion>,
    model: Option<String>,
    /// The most tokens that the model accepts.
    window: Option<Tokens>,
    /// The id of the last message, after a turn or a rewind. It is empty if a rewind has left none.
    last_row: Option<String>,
}

impl Running {
    /// What `options` say outranks the client.
    pub(crate) fn open(&self, options: &Options) -> Result<Session, Error> {
        let mut options = options.clone();
        let overrides = &mut options.overrides;
        overrides.version = overrides.version.or(self.version);
        if overrides.model.is_none() {
            overrides.model = self.model.clone();
            overrides.model_window = self.window;
        }
        let reader = Rc::new(Reader::new(Disk));
        let path = options.with_store(&reader, |store| store.with_id(&self.id));
        let path = path.filter(|_| self.last_row.as_deref() != Some(""));
        let file = path.map(|path| Transcript::open(&path)).transpose()?;
        let Some(mut file) = file.filter(Transcript::has_messages) else {
            return Ok(Session::fresh(&options, reader));
        };
        let end = match &self.last_row {
            Some(last) => hook::end_at(&mut file, last)?,
            None => None,
        };
        let end = end.unwrap_or(file.end());
        let transcript = TranscriptAt::new(Rc::new(file), end);
        Ok(Session::at(&options, reader, transcript, Source::Disk))
    }
}
