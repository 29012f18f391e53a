//! A run whose report the plugin draws inside Claude Code.

use std::sync::{Mutex, PoisonError};

use crate::session::Running;

#[derive(Debug)]
pub(crate) struct InClient {
    pub session: Running,
    pub columns: usize,
    printed: Mutex<String>,
}

impl InClient {
    pub(crate) fn new(session: Running, columns: usize) -> Self {
        Self {
            session,
            columns,
            printed: Mutex::default(),
        }
    }

    pub(super) fn print(&self, text: &str) {
        *self.printed.lock().unwrap_or_else(PoisonError::into_inner) += text;
    }

    pub(crate) fn printed(&self) -> String {
        let printed = self.printed.lock();
        printed.unwrap_or_else(PoisonError::into_inner).clone()
    }
}
