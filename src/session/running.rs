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
    /// After a rewind, the id of the last message that is left, or an empty text if none is.
    rewound_to: Option<String>,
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
        let Some(file) = self.transcript(&options, &reader)? else {
            return Ok(Session::fresh(&options, reader));
        };
        let rewound = self.rewound_to.as_ref();
        let end = rewound.and_then(|last| hook::end_at(&file, last));
        let end = end.unwrap_or(file.end());
        let transcript = TranscriptAt::new(Rc::new(file), end);
        Ok(Session::at(&options, reader, transcript, Source::Disk))
    }

    /// Whether there is a conversation.
    pub(crate) fn has_begun(&self, options: &Options) -> bool {
        let transcript = self.transcript(options, &Reader::new(Disk));
        transcript.is_ok_and(|file| file.is_some())
    }

    fn transcript(&self, options: &Options, reader: &Reader) -> Result<Option<Transcript>, Error> {
        let path = options.with_store(reader, |store| store.with_id(&self.id));
        let path = path.filter(|_| self.rewound_to.as_deref() != Some(""));
        let file = path.map(|path| Transcript::open(&path)).transpose()?;
        Ok(file.filter(Transcript::has_messages))
    }
}
