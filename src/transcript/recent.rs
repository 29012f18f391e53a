//! The earlier windows that were last replayed. A forecast asks for the same one several times, and
//! with an old client the forecasts of successive windows ask for the same few.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::event::WindowEvents;
use crate::spec::{ClientVersion, ESTIMATES, Spec};

#[derive(Debug, Default)]
pub(super) struct RecentWindows(RefCell<VecDeque<RecentWindow>>);

#[derive(Debug)]
struct RecentWindow {
    end: usize,
    /// The client and the model for which it was replayed.
    spec: (ClientVersion, String),
    events: Rc<WindowEvents>,
}

impl RecentWindows {
    pub(super) fn get_or_replay(
        &self,
        end: usize,
        spec: &Spec,
        replay: impl FnOnce() -> WindowEvents,
    ) -> Rc<WindowEvents> {
        let spec = (spec.version, spec.model.name.clone());
        let mut windows = self.0.borrow_mut();
        if let Some(known) = windows
            .iter()
            .find(|known| known.end == end && known.spec == spec)
        {
            return Rc::clone(&known.events);
        }
        // One forecast goes back this far, and then one window more.
        windows.truncate(ESTIMATES.unlogged_windows + 1);
        let events = Rc::new(replay());
        windows.push_front(RecentWindow {
            end,
            spec,
            events: Rc::clone(&events),
        });
        events
    }

    /// The window that ends at `end`, for whichever client and model.
    pub(super) fn get(&self, end: usize) -> Option<Rc<WindowEvents>> {
        let windows = self.0.borrow();
        Some(Rc::clone(
            &windows.iter().find(|known| known.end == end)?.events,
        ))
    }
}
