//! Made-up steps, played into the same events that a transcript yields.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::piece::{Cause, Form, Piece};
use crate::rules::Kind;
use crate::session::{Event, Response, Run, SkillRun, Step, Touch, Way};
use crate::workspace::{Entry, Listed, Revealed, Shown, Trigger, Workspace};

/// Something that the model might do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WhatIf {
    Read(PathBuf),
    Invoke(String),
}

/// Adds a turn in which the model takes these steps and then answers.
pub fn play(workspace: &Workspace, revealed: Revealed, steps: &[WhatIf], events: &mut Vec<Event>) {
    let prompt = events.last().map_or(0, |event| event.prompt) + 1;
    let mut turn = Turn { workspace, revealed, events, prompt };
    for step in steps {
        turn.push(Step::Response(Response::default()));
        match step {
            WhatIf::Read(path) => turn.read(path, Way::Read),
            WhatIf::Invoke(name) => turn.invoke(name.trim_start_matches('/')),
        }
    }
    if !steps.is_empty() {
        turn.push(Step::Response(Response::default()));
    }
}

struct Turn<'t> {
    workspace: &'t Workspace,
    revealed: Revealed,
    events: &'t mut Vec<Event>,
    prompt: usize,
}

impl Turn<'_> {
    fn read(&mut self, path: &Path, way: Way) {
        let workspace = self.workspace;
        let (rules, reader) = (&workspace.rules, &workspace.reader);
        if way == Way::Read {
            self.call("Read", &path.to_string_lossy());
        }
        let entry = reader.entry(path);
        let refusal = match entry {
            _ if workspace.read_is_denied(path) => return self.refuse(path, "the settings deny reading it"),
            Some(Entry::Folder) => return self.refuse(path, "it is a folder"),
            None => Some("it doesn't exist".to_owned()),
            Some(Entry::File { bytes, .. }) if bytes > rules.loading.read.largest_bytes && !self.is_image(path) => {
                Some(format!("it is over {} KB", rules.loading.read.largest_bytes >> 10))
            }
            _ => None,
        };
        match refusal {
            Some(reason) => self.refuse(path, &reason),
            None => self.show(path, way),
        }
        self.load_for(path);
    }

    fn is_image(&self, path: &Path) -> bool {
        self.workspace.reader.bytes(path).is_some_and(|bytes| self.workspace.rules.count_image(&bytes).is_some())
    }

    fn show(&mut self, path: &Path, way: Way) {
        let (rules, reader) = (&self.workspace.rules, &self.workspace.reader);
        let (caps, piece) = (&rules.loading.read, Piece::file(Kind::File, path, Cause::Conversation));
        if let Some(tokens) = reader.bytes(path).and_then(|bytes| rules.count_image(&bytes)) {
            return self.push(piece.plus(tokens));
        }
        let is_shown = self.ways(path).any(|earlier| earlier == Way::Read || earlier == Way::Mentioned);
        let is_repeat = if way == Way::Read {
            caps.repeat_is_a_note && self.ways(path).last() == Some(Way::Read)
        } else {
            is_shown
        };
        let Some(text) = reader.text(path).filter(|_| !is_repeat) else { return self.note() };
        let (tokens, numbered) = (rules.count(&text), caps.numbered(&text));
        let piece = if tokens > caps.page_tokens {
            let lines =
                (numbered.lines().count() as f64 * caps.page_share * caps.page_tokens as f64 / tokens as f64) as usize;
            let page: String = numbered.split_inclusive('\n').take(lines.max(1)).collect();
            piece.with_text(page).with_form(Form::Truncated).plus(rules.wording(rules.loading.wording.cut))
        } else {
            piece.with_text(numbered)
        };
        self.push(piece.plus(rules.model.framing.result));
        self.touch(path, way);
    }

    /// The instructions and skills that arrive after a file.
    fn load_for(&mut self, path: &Path) {
        let workspace = self.workspace;
        let path_reloads = workspace.rules.survival.files.nested_path_loads_again;
        for file in workspace.on_touch(path, Trigger::Read).files {
            let is_known = self.ways(&file.path).any(|way| !(path_reloads && matches!(way, Way::Named { .. })));
            let is_sent = || self.pieces().any(|piece| piece.kind == Kind::NestedAgents && piece.is_from(&file.path));
            if is_known || is_sent() {
                continue;
            }
            if file.kind != Kind::NestedAgents {
                self.touch(&file.path, Way::Loaded(file.kind));
            }
            self.push(file.piece(&workspace.rules));
        }
        let before = workspace.skills_given(&self.revealed);
        workspace.reveal(path, &mut self.revealed);
        let mut new = workspace.skills_given(&self.revealed);
        new.retain(|skill| before.iter().all(|known| known.real != skill.real));
        for entry in workspace.listing(&new, 0).iter().map(Listed::piece) {
            self.push(Piece { cause: Cause::Touch { patterns: Vec::new() }, ..entry });
        }
    }

    fn invoke(&mut self, name: &str) {
        let workspace = self.workspace;
        self.call("Skill", name);
        let skills = workspace.skills_given(&self.revealed);
        let found = skills
            .iter()
            .find(|skill| skill.name == name)
            .or_else(|| skills.iter().find(|skill| skill.answers_to(name)));
        let Some(skill) = found.filter(|skill| !matches!(skill.shown, Shown::Hidden { off: true, .. })) else {
            workspace
                .reader
                .note(format!("no skill `{name}` can be invoked at this point; `ctxplan why {name}` tells more"));
            return self.note();
        };
        if skill.forks() {
            return self.note();
        }
        let (name, path, text) = (skill.name.clone(), Some(skill.path.clone()), skill.text());
        let is_repeat =
            self.pieces().any(|piece| piece.kind == Kind::Skill && piece.text() == text && piece.name == name);
        self.push(Step::Skill(SkillRun {
            name: name.clone(),
            path: path.clone(),
            text: Some(text.clone()),
            how: Run::Invoked,
        }));
        if is_repeat {
            return self.note();
        }
        let launch = workspace.rules.wording(workspace.rules.loading.wording.skill_launch);
        self.push(Piece::new(Kind::Skill, name, Cause::Conversation).at(path).with_text(text).plus(launch));
        let mentions = skill.body().split_whitespace().filter_map(|word| word.strip_prefix('@'));
        let mentions =
            mentions.map(|mention| mention.trim_end_matches(|last: char| !last.is_alphanumeric() && last != '_'));
        for path in mentions.filter_map(|mention| workspace.machine.resolve(mention, &workspace.project.cwd)) {
            if matches!(workspace.reader.entry(&path), Some(Entry::File { .. })) {
                self.read(&path, Way::Mentioned);
            }
        }
    }

    fn call(&mut self, tool: &str, argument: &str) {
        let framing = self.workspace.rules.model.framing;
        let piece = Piece::new(Kind::ToolCall, "tool calls", Cause::Model).with_text(format!("{tool}\n{argument}"));
        self.push(piece.plus(framing.call + framing.parameter));
    }

    fn refuse(&mut self, path: &Path, reason: &str) {
        self.workspace.reader.warn(path, format_args!("Read gives an error and no content, as {reason}"));
        self.note();
    }

    /// The client's short answer in place of content.
    fn note(&mut self) {
        let rules = &self.workspace.rules;
        self.push(
            Piece::new(Kind::ToolResult, "notes", Cause::Conversation).plus(rules.wording(rules.loading.wording.note)),
        );
    }

    /// The ways in which the window has touched a file so far.
    fn ways(&self, path: &Path) -> impl Iterator<Item = Way> {
        self.events.iter().filter_map(move |event| match &event.step {
            Step::Touched(touch) if touch.path == path => Some(touch.way),
            _ => None,
        })
    }

    fn pieces(&self) -> impl Iterator<Item = &Rc<Piece>> {
        self.events.iter().filter_map(Event::piece)
    }

    fn touch(&mut self, path: &Path, way: Way) {
        self.push(Step::Touched(Touch { path: path.to_owned(), way, record: None }));
    }

    fn push(&mut self, step: impl Into<Step>) {
        self.events.push(Event { step: step.into(), at: None, prompt: self.prompt, kept: false });
    }
}
