//! Claude Code as the caller: it sends JSON on standard input, and must never be held up or failed.

use std::io::{BufRead, IsTerminal, Read};
use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, panic};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::report::slash::Offer;
use crate::session::Running;

/// Far above the largest message, which holds a compaction's summary.
const MAX_MESSAGE_BYTES: u64 = 8 << 20;

/// A run whose report the plugin draws inside Claude Code.
#[derive(Debug)]
pub(crate) struct InClient {
    pub session: Running,
    pub columns: usize,
    pub shown: Mutex<Shown>,
}

/// What the command has for the user, as the plugin's module is sent it.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Shown {
    /// With a terminal's codes for colour and weight.
    pub styled: String,
    /// The same without them, for the transcript. None where the model would be sent it.
    pub text: Option<String>,
    pub offers: Vec<Offer>,
}

impl InClient {
    pub(crate) fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The client's message. It is complete at its closing brace, so a pipe that stays open holds
/// nothing up.
pub(crate) fn message<M: DeserializeOwned>() -> anyhow::Result<M> {
    ensure!(
        !io::stdin().is_terminal(),
        "Claude Code runs this command and sends it JSON; --help shows how"
    );
    let mut bytes = io::stdin().lock().take(MAX_MESSAGE_BYTES);
    // PowerShell starts what it pipes with a byte-order mark.
    bytes.skip_until(b'{')?;
    let mut json = serde_json::Deserializer::from_reader(b"{".chain(bytes));
    M::deserialize(&mut json).context("the input is not Claude Code's JSON")
}

/// Runs `work`, and turns a fault or a panic into a warning, which the client keeps in its debug
/// log.
pub(crate) fn harmlessly<T>(work: impl FnOnce() -> anyhow::Result<T>) -> Option<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(work)).ok()?;
    outcome
        .inspect_err(|err| super::complain("warning", &format!("{err:#}")))
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_goes_no_further() {
        assert_eq!(harmlessly::<u8>(|| panic!("a bug")), None);
        assert_eq!(harmlessly(|| Ok(1)), Some(1));
    }
}
