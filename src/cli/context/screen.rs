//! Where a watch draws. No mode of the terminal is changed, so however the watch ends there is
//! nothing to put back.

use std::io;
use std::io::{IsTerminal, Write};

use crossterm::cursor::MoveTo;
use crossterm::queue;
use crossterm::terminal::{Clear, ClearType};

use crate::cli::host;
use crate::cli::host::Host;

pub(crate) struct Screen {
    /// Whether a frame takes the place of the last. In a pipe, and as JSON, it follows it.
    pub redraws: bool,
    shown: (String, Option<(u16, u16)>),
}

impl Screen {
    pub(crate) fn new(host: &Host) -> Self {
        Self {
            redraws: io::stdout().is_terminal() && !host.json,
            shown: Default::default(),
        }
    }

    /// Shows a frame, unless it is there already.
    pub(crate) fn show(&mut self, frame: String) -> io::Result<()> {
        let wanted = (
            frame,
            if self.redraws {
                host::terminal_size()
            } else {
                None
            },
        );
        if wanted == self.shown {
            return Ok(());
        }
        match &wanted {
            (frame, Some((_, rows))) => {
                queue!(io::stdout(), MoveTo(0, 0), Clear(ClearType::FromCursorDown))?;
                // The answer is at the top, so a short pane loses the end rather than scroll.
                let above_cursor = usize::from(*rows).max(2) - 1;
                host::print(
                    frame
                        .split_inclusive('\n')
                        .take(above_cursor)
                        .collect::<String>(),
                )?;
            }
            (frame, None) => host::print(frame)?,
        }
        self.shown = wanted;
        io::stdout().flush()
    }
}
