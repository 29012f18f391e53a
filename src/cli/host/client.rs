//! Claude Code as the caller: it sends JSON on standard input, and must never be held up or failed.

use std::io::{BufRead, IsTerminal, Read};
use std::panic::AssertUnwindSafe;
use std::{io, panic};

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;

/// Far above the largest message, which holds a compaction's summary.
const MAX_MESSAGE_BYTES: u64 = 8 << 20;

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
