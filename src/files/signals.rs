//! Holds back the signals that end a run, while files are half written.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::{consts, flag, low_level};

#[cfg(unix)]
const ENDING: [i32; 4] = [
    consts::SIGINT,
    consts::SIGTERM,
    consts::SIGHUP,
    consts::SIGQUIT,
];
#[cfg(not(unix))]
const ENDING: [i32; 2] = [consts::SIGINT, consts::SIGTERM];

/// While this lives, Ctrl-C and the like wait, so that no draft is left behind. They take
/// effect as it is dropped.
pub(crate) struct Deferred {
    caught: Arc<AtomicUsize>,
    is_over: Arc<AtomicBool>,
}

impl Deferred {
    pub(crate) fn new() -> io::Result<Self> {
        let deferred = Self {
            caught: Arc::default(),
            is_over: Arc::default(),
        };
        for signal in ENDING {
            flag::register_usize(signal, Arc::clone(&deferred.caught), signal as usize)?;
            flag::register_conditional_default(signal, Arc::clone(&deferred.is_over))?;
        }
        // With a handler, a limit on the size of files fails the write, as a full disk does.
        #[cfg(unix)]
        flag::register(consts::SIGXFSZ, Arc::default())?;
        Ok(deferred)
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        if let signal @ 1.. = self.caught.load(Ordering::SeqCst) {
            _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
