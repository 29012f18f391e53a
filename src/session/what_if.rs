//! Made-up steps, played into the same events that a transcript yields: a call of a skill, or a
//! Read with the instructions and skills that arrive after it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::compact::unlogged;
use crate::files::{Entry, ReadFailure, Warning, WarningKind, extension};
use crate::piece::{Cause, Form, Piece};
use crate::spec::{Kind, Spec};
use crate::text::json;
use crate::tokens::Tokens;
use crate::transcript::{AccessKind, Event, FileAccess, SkillOrigin, SkillRun, Step};
use crate::workspace::instructions::exclusions;
use crate::workspace::skills::{invocation, listing};
use crate::workspace::tools::SKILL_TOOL;
use crate::workspace::{Instructions, Mention, Revealed, Skill, Trigger, Visibility, Workspace};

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
    let mut turn = MadeUpTurn {
        workspace,
        revealed,
        prompt: events.last().map_or(0, |event| event.prompt) + 1,
        events: Vec::new(),
        accesses: HashMap::new(),
    };
    for event in std::mem::take(events) {
        turn.add(event);
    }
    // Each step is a response of its own, and so is the closing answer. A compaction keeps only
    // that.
    turn.push(Step::TurnBegan);
    for step in steps {
        turn.push(Step::Response(Box::default()));
        match step {
            WhatIf::Read(path) => turn.read(path),
            WhatIf::Invoke(name) => turn.invoke(name.trim_start_matches('/')),
        }
    }
    turn.push(Step::Response(Box::default()));
    *events = turn.events;
}

struct MadeUpTurn<'t> {
    workspace: &'t Workspace,
    revealed: Revealed,
    /// Those of the window, and then the turn's own.
    events: Vec<Event>,
    /// The ways in which they touch each file, in order.
    accesses: HashMap<PathBuf, Vec<AccessKind>>,
    prompt: usize,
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
        let (path, record) = (path.to_owned(), None);
        self.push(Step::Accessed(FileAccess { path, kind, record }));
    }

    fn accesses_of(&self, path: &Path) -> &[AccessKind] {
        self.accesses.get(path).map_or(&[], Vec::as_slice)
    }

    fn push(&mut self, step: impl Into<Step>) {
        self.add(unlogged::event(step.into(), self.prompt));
    }

    fn add(&mut self, event: Event) {
        let access = match &event.step {
            Step::Accessed(access) => Some((access.path.clone(), access.kind)),
            // The client keeps a nested AGENTS.md out of its list of touched files, and still sends
            // it only once.
            Step::Sent(piece) if piece.kind == Kind::NestedAgents => {
                piece.path.clone().zip(Some(AccessKind::Loaded(piece.kind)))
            }
            _ => None,
        };
        if let Some((path, kind)) = access {
            self.accesses.entry(path).or_default().push(kind);
        }
        self.events.push(event);
    }

    /// A call of a skill, without arguments.
    fn invoke(&mut self, name: &str) {
        let workspace = self.workspace;
        self.call(SKILL_TOOL, name);
        let skills = workspace.skills_given(&self.revealed);
        // One skill's second name may be another's own, which then wins.
        let by_own_name = skills.iter().find(|skill| skill.name == name);
        let found = by_own_name.or_else(|| skills.iter().find(|skill| skill.answers_to(name)));
        let is_off =
            |skill: &Skill| matches!(skill.visibility, Visibility::Hidden { off: true, .. });
        let Some(skill) = found.filter(|skill| !is_off(skill)) else {
            let name = name.to_owned();
            let warning = Warning::without_path(WarningKind::NoSuchSkill { name });
            workspace.reader.add_warning(warning);
            return self.note();
        };
        if invocation::skill_is_denied(workspace, skill) {
            workspace.reader.warn(&skill.path, WarningKind::SkillDenied);
            self.note();
        } else if skill.forks() {
            // It runs in a subagent, so its text never enters this window.
            self.note();
        } else {
            self.run(skill);
        }
    }

    fn run(&mut self, skill: &Skill) {
        let Workspace { spec, reader, .. } = self.workspace;
        let name = &skill.name;
        let path = Some(skill.path.clone());
        let text = invocation::invoked_text(self.workspace, skill);
        let mut pieces = self.events.iter().filter_map(Event::piece);
        let is_repeat = pieces
            .any(|piece| piece.kind == Kind::Skill && piece.name == *name && piece.text() == text);
        self.push(Step::Skill(SkillRun {
            name: name.clone(),
            path: path.clone(),
            text: Some(text.clone()),
            origin: SkillOrigin::Invoked,
        }));
        // A repeat still counts as the latest run, although its text is not sent again.
        if is_repeat {
            return self.note();
        }
        if skill.runs_commands() {
            reader.warn(&skill.path, WarningKind::CommandsNotRun);
        }
        let launch = spec.wrapper_tokens(spec.loading.wrapper_tokens.skill_launch);
        let piece = Piece::new(Kind::Skill, name, Cause::Conversation).with_path(path);
        self.push(piece.with_text(&text).add_overhead(launch));
        for mention in invocation::mentions(self.workspace, &text) {
            self.attach(&mention);
        }
    }

    /// A Read: what is shown of the file, and the instructions and skills that arrive after it.
    fn read(&mut self, path: &Path) {
        let caps = &self.workspace.spec.loading.read;
        self.call("Read", &path.to_string_lossy());
        // These two are refused before the tool runs, so that nothing loads.
        if exclusions::read_is_denied(self.workspace, path) {
            return self.refuse(path, ReadFailure::Denied);
        }
        if extension(path).is_some_and(|extension| caps.binary_extensions.contains(&extension)) {
            return self.refuse(path, ReadFailure::Binary);
        }
        // A Read that fails only when it runs still counts as a touch.
        if let Some(reason) = self.failure(path) {
            self.refuse(path, reason);
            return self.load_for(path, Trigger::Other);
        }
        if caps.repeat_is_a_note && self.accesses_of(path).last() == Some(&AccessKind::Read) {
            self.note();
        } else {
            self.show(path, AccessKind::Read, None);
        }
        self.load_for(path, Trigger::Read);
    }

    /// An `@file` in a skill's text. One that can't be read is passed over in silence.
    fn attach(&mut self, Mention { path, lines }: &Mention) {
        if exclusions::read_is_denied(self.workspace, path) || self.failure(path).is_some() {
            return;
        }
        let kinds = self.accesses_of(path);
        if !kinds.contains(&AccessKind::Read) && !kinds.contains(&AccessKind::Mentioned) {
            self.show(path, AccessKind::Mentioned, *lines);
        }
        self.load_for(path, Trigger::Read);
    }

    /// Why the tool gives no content.
    fn failure(&self, path: &Path) -> Option<ReadFailure> {
        let max_bytes = self.workspace.spec.loading.read.max_bytes;
        match self.workspace.reader.entry(path) {
            None => Some(ReadFailure::Missing),
            Some(Entry::Dir) => Some(ReadFailure::Dir),
            Some(Entry::Special) => Some(ReadFailure::NotRegular),
            Some(Entry::File { bytes, .. }) if bytes <= max_bytes => None,
            // The limit holds only for text.
            _ if is_pdf(path) || self.image_tokens(path).is_some() => None,
            _ => Some(ReadFailure::TooLarge { max_bytes }),
        }
    }

    fn image_tokens(&self, path: &Path) -> Option<Tokens> {
        let bytes = self.workspace.reader.bytes(path)?;
        self.workspace.spec.model.count_image(&bytes)
    }

    fn refuse(&mut self, path: &Path, failure: ReadFailure) {
        let warning = WarningKind::ReadFails(failure);
        self.workspace.reader.warn(path, warning);
        self.note();
    }

    fn show(&mut self, path: &Path, kind: AccessKind, lines: Option<(usize, usize)>) {
        let Workspace { spec, reader, .. } = self.workspace;
        let mut piece = Piece::file(Kind::File, path, Cause::Conversation);
        if is_pdf(path) {
            reader.warn(path, WarningKind::PdfNotCounted);
            return self.note();
        }
        if let Some(tokens) = self.image_tokens(path) {
            return self.push(piece.add_overhead(tokens));
        }
        let Some(text) = reader.text(path) else {
            return self.note();
        };
        if let Some(cells) = cells(path, &text) {
            piece = piece.with_text(cells);
        } else if let Some((first, last)) = lines.or_else(|| first_page(&text, kind, spec)) {
            let numbered = spec.loading.read.numbered(&text);
            let page = numbered.split_inclusive('\n').take(last.max(first));
            let page = String::from_iter(page.skip(first.saturating_sub(1)));
            piece = piece.with_text(page).with_form(Form::Truncated);
            // The client says so where the cut is its own.
            if lines.is_none() {
                piece.overhead += spec.wrapper_tokens(spec.loading.wrapper_tokens.cut);
            }
        } else {
            piece = piece.with_text(spec.loading.read.numbered(&text));
        }
        self.push(piece.add_overhead(spec.model.framing.result));
        self.note_access(path, kind);
    }

    fn load_for(&mut self, path: &Path, trigger: Trigger) {
        let workspace = self.workspace;
        let path_reloads = workspace.spec.survival.files.nested_path_loads_again;
        for file in workspace.on_touch(path, trigger).files {
            // A file loads once, unless a compaction has only named it.
            let is_forgotten = |kind: &_| path_reloads && matches!(kind, AccessKind::Named { .. });
            if !self.accesses_of(file.sent_as()).iter().all(is_forgotten) {
                continue;
            }
            let has_twin = self.has_twin(&file);
            if file.kind != Kind::NestedAgents {
                self.note_access(file.sent_as(), AccessKind::Loaded(file.kind));
            }
            if has_twin {
                self.note();
            } else {
                self.push(file.piece(&workspace.spec));
            }
        }
        self.list_skills_for(path);
    }

    /// Whether the window has this CLAUDE.md under another name of its folder.
    fn has_twin(&self, file: &Instructions) -> bool {
        let Workspace { spec, reader, .. } = self.workspace;
        let canonical_dir = |path: &Path| reader.canonicalize(path.parent()?);
        let is_twin = |(path, kinds): (&PathBuf, &Vec<_>)| {
            kinds.contains(&AccessKind::Loaded(file.kind))
                && *path != file.path
                && path.file_name() == file.path.file_name()
                && canonical_dir(path) == canonical_dir(&file.path)
        };
        let is_own_file = file.kind == Kind::NestedInstructions && file.import.is_none();
        spec.loading.linked_dir_loads_once && is_own_file && self.accesses.iter().any(is_twin)
    }

    fn list_skills_for(&mut self, path: &Path) {
        let workspace = self.workspace;
        let before = self.revealed.clone();
        workspace.reveal(path, &mut self.revealed);
        if self.revealed == before {
            return;
        }
        let listed = workspace.skills_given(&before);
        let listed: HashSet<_> = listed.iter().map(|skill| &skill.name).collect();
        let mut new = workspace.skills_given(&self.revealed);
        new.retain(|skill| !listed.contains(&skill.name));
        for entry in listing::entries(workspace, &new, 0) {
            let mut piece = entry.piece();
            let patterns = Vec::new();
            piece.cause = Cause::Touch { patterns };
            self.push(piece);
        }
    }
}

/// The lines that the client shows of a text that is too long to be shown at once.
fn first_page(text: &str, kind: AccessKind, spec: &Spec) -> Option<(usize, usize)> {
    let caps = &spec.loading.read;
    let tokens = Some(spec.count(text)).filter(|tokens| *tokens > caps.page_tokens)?;
    if kind == AccessKind::Mentioned {
        return Some((1, caps.mention_lines));
    }
    let share = caps.page_share * caps.page_tokens as f64 / tokens as f64;
    let lines = caps.numbered(text).lines().count();
    Some((1, (lines as f64 * share) as usize))
}

fn is_pdf(path: &Path) -> bool {
    extension(path).as_deref() == Some("pdf")
}

/// Of a notebook, Read shows each cell's source and printed output.
fn cells(path: &Path, text: &str) -> Option<String> {
    extension(path).filter(|extension| extension == "ipynb")?;
    let notebook: Value = serde_json::from_str(text).ok()?;
    let mut texts = Vec::new();
    for cell in notebook["cells"].as_array()? {
        texts.push(&cell["source"]);
        for output in json::list(&cell["outputs"]) {
            texts.extend([&output["text"], &output["data"]["text/plain"]]);
        }
    }
    // A text is a string, or a list of its lines.
    texts.retain(|text| text.is_array() || text.is_string());
    let texts = texts
        .into_iter()
        .map(|text| String::from_iter(json::strings(text)));
    Some(texts.collect::<Vec<_>>().join("\n"))
}
