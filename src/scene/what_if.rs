//! Made-up steps, played into the same events that a transcript yields.

mod invoke;
mod read;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::piece::{Cause, Piece};
use crate::rules::Kind;
use crate::session::{Event, Response, Step, Touch, Way};
use crate::workspace::{Revealed, Workspace};

/// Something that the model might do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WhatIf {
    Read(PathBuf),
    Invoke(String),
}

/// Adds a turn in which the model takes these steps and then answers.
pub fn play(workspace: &Workspace, revealed: Revealed, steps: &[WhatIf], events: &mut Vec<Event>) {
    if steps.is_empty() {
        return;
    }
    let prompt = events.last().map_or(0, |event| event.prompt) + 1;
    let mut history = History::default();
    events.iter().for_each(|event| history.add(&event.step));
    let mut turn = Turn { workspace, revealed, events, history, prompt };
    for step in steps {
        turn.push(Step::Response(Response::default()));
        match step {
            WhatIf::Read(path) => turn.read(path),
            WhatIf::Invoke(name) => turn.invoke(name.trim_start_matches('/')),
        }
    }
    turn.push(Step::Response(Response::default()));
}

struct Turn<'t> {
    workspace: &'t Workspace,
    revealed: Revealed,
    events: &'t mut Vec<Event>,
    history: History,
    prompt: usize,
}

/// The ways in which the window has touched each file, in order.
#[derive(Default)]
struct History(HashMap<PathBuf, Vec<Way>>);

impl History {
    fn add(&mut self, step: &Step) {
        let (path, way) = match step {
            Step::Touched(touch) => (Some(&touch.path), touch.way),
            // The client keeps a nested AGENTS.md out of its list of touched files, and still sends it only once.
            Step::Sent(piece) if piece.kind == Kind::NestedAgents => (piece.path.as_ref(), Way::Loaded(piece.kind)),
            _ => return,
        };
        if let Some(path) = path {
            self.0.entry(path.clone()).or_default().push(way);
        }
    }

    fn of(&self, path: &Path) -> &[Way] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }
}

impl Turn<'_> {
    fn call(&mut self, tool: &str, argument: &str) {
        let framing = self.workspace.rules.model.framing;
        let piece = Piece::new(Kind::ToolCall, "tool calls", Cause::Model).with_text(format!("{tool}\n{argument}"));
        self.push(piece.plus(framing.call + framing.parameter));
    }

    /// The client's short answer in place of content.
    fn note(&mut self) {
        let rules = &self.workspace.rules;
        let tokens = rules.wording(rules.loading.wording.note);
        self.push(Piece::new(Kind::ToolResult, "notes", Cause::Conversation).plus(tokens));
    }

    fn touch(&mut self, path: &Path, way: Way) {
        self.push(Step::Touched(Touch { path: path.to_owned(), way, record: None }));
    }

    fn push(&mut self, step: impl Into<Step>) {
        let step = step.into();
        self.history.add(&step);
        self.events.push(Event { step, at: None, prompt: self.prompt, kept: false });
    }
}
