//! Made-up steps, played into the same events that a transcript yields.

mod invoke;
mod read;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::transcript::{AccessKind, Event, FileAccess, Step};
use crate::workspace::{Revealed, Workspace};

/// Something that the model might do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WhatIf {
    Read(PathBuf),
    Invoke(String),
}

/// Adds a turn in which the model takes these steps and then answers.
pub(crate) fn play(
    workspace: &Workspace,
    revealed: Revealed,
    steps: &[WhatIf],
    events: &mut Vec<Event>,
) {
    if steps.is_empty() {
        return;
    }
    let prompt = events.last().map_or(0, |event| event.prompt) + 1;
    let mut accesses = AccessLog::default();
    events.iter().for_each(|event| accesses.add(&event.step));
    let mut turn = MadeUpTurn {
        workspace,
        revealed,
        events,
        accesses,
        prompt,
    };
    turn.push(Step::TurnBegan);
    for step in steps {
        turn.push(Step::Response(Box::default()));
        match step {
            WhatIf::Read(path) => turn.read(path),
            WhatIf::Invoke(name) => turn.invoke(name.trim_start_matches('/')),
        }
    }
    turn.push(Step::Response(Box::default()));
}

struct MadeUpTurn<'t> {
    workspace: &'t Workspace,
    revealed: Revealed,
    events: &'t mut Vec<Event>,
    accesses: AccessLog,
    prompt: usize,
}

/// The kinds in which the window has touched each file, in order.
#[derive(Default)]
struct AccessLog(HashMap<PathBuf, Vec<AccessKind>>);

impl AccessLog {
    fn add(&mut self, step: &Step) {
        let (path, kind) = match step {
            Step::Accessed(access) => (Some(&access.path), access.kind),
            // The client keeps a nested AGENTS.md out of its list of touched files, and still sends
            // it only once.
            Step::Sent(piece) if piece.kind == Kind::NestedAgents => {
                (piece.path.as_ref(), AccessKind::Loaded(piece.kind))
            }
            _ => return,
        };
        if let Some(path) = path {
            self.0.entry(path.clone()).or_default().push(kind);
        }
    }

    fn kinds(&self, path: &Path) -> &[AccessKind] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }
}

impl MadeUpTurn<'_> {
    fn call(&mut self, tool: &str, argument: &str) {
        let framing = self.workspace.spec.model.framing;
        let piece = Piece::new(Kind::ToolCall, "tool calls", Cause::Model)
            .with_text(format!("{tool}\n{argument}"));
        self.push(piece.add_overhead(framing.call + framing.parameter));
    }

    /// The client's short answer in place of content.
    fn note(&mut self) {
        let spec = &self.workspace.spec;
        let tokens = spec.wrapper_tokens(spec.loading.wrapper_tokens.note);
        self.push(Piece::new(Kind::ToolResult, "notes", Cause::Conversation).add_overhead(tokens));
    }

    fn note_access(&mut self, path: &Path, kind: AccessKind) {
        self.push(Step::Accessed(FileAccess {
            path: path.to_owned(),
            kind,
            record: None,
        }));
    }

    fn push(&mut self, step: impl Into<Step>) {
        let step = step.into();
        self.accesses.add(&step);
        self.events.push(Event {
            step,
            at: None,
            prompt: self.prompt,
            kept: false,
            record: None,
        });
    }
}
