//! A run whose report the plugin draws inside Claude Code.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::report::slash::Offer;
use crate::session::Running;

#[derive(Debug)]
pub(crate) struct InClient {
    pub session: Running,
    pub columns: usize,
    shown: Mutex<Shown>,
}

/// What the command has for the user.
#[derive(Debug, Default)]
pub(crate) struct Shown {
    pub printed: String,
    pub offers: Vec<Offer>,
}

impl InClient {
    pub(crate) fn new(session: Running, columns: usize) -> Self {
        Self {
            session,
            columns,
            shown: Mutex::default(),
        }
    }

    pub(crate) fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
