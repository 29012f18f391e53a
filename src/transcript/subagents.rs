//! The subagents that a session has run: which they were, what they returned, and where their
//! transcripts are.

use std::path::{Path, PathBuf};

use super::attachment_type::AttachmentType;
pub(crate) use super::file::AgentRun;
use super::file::{AgentRecords, Error, Subagent, Transcript};
use super::index::{RecordKind, Thread};
use super::tool_call::ToolAction;
use super::user_text::Notification;
use super::{calls, usage};
use crate::files::Reader;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;

/// A call lies within this many assistant records of its result.
const FARTHEST_CALL: usize = 50;

/// The runs in the order of their calls, and then those that another subagent or a skill started.
pub(crate) fn runs(transcript: &Transcript, reader: &Reader) -> Vec<AgentRun> {
    if transcript.index.thread != Thread::Main {
        return Vec::new();
    }
    let mut known = transcript.agent_records.borrow_mut();
    let mut runs: Vec<AgentRun> = Vec::new();
    for position in (0..transcript.end()).filter(|&it| transcript.index.entries[it].may_name_agent)
    {
        let launch = known.launches.entry(position);
        let Some(run) = launch
            .or_insert_with(|| launched_at(transcript, position))
            .clone()
        else {
            continue;
        };
        match runs.iter_mut().find(|it| it.agent.id == run.agent.id) {
            Some(first) => first.answers.extend(run.answers),
            None => runs.push(run),
        }
    }
    for run in &mut runs {
        // Older clients keep it beside the session's.
        let name = format!("agent-{}.jsonl", run.agent.id);
        let beside = transcript.path.with_file_name(name);
        run.path = reader.is_file(&beside).then_some(beside);
    }

    for path in files_of(&transcript.path, reader) {
        let Thread::Agent(id) = Thread::of_file(&path) else {
            continue;
        };
        match runs.iter_mut().find(|run| run.agent.id == id) {
            Some(run) => run.path = Some(path),
            None => runs.push(AgentRun {
                agent: described(id, &path, reader),
                path: Some(path),
                ..AgentRun::default()
            }),
        }
    }
    if runs.iter().any(|run| run.answers.is_empty()) {
        add_notifications(transcript, &mut known, &mut runs);
    }
    runs
}

/// The files in the folder that the session at `path` has for its subagents.
pub(crate) fn files_of(path: &Path, reader: &Reader) -> Vec<PathBuf> {
    let dir = path.with_extension("").join(&TRANSCRIPT.subagents_dir);
    reader.find_below(&dir, |path| {
        is_jsonl(path) && Thread::of_file(path) != Thread::Main
    })
}

pub(super) fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "jsonl")
}

/// The transcript of the latest run that has this id, type or description, or whose id starts so.
pub(crate) fn open(
    session: &Transcript,
    asked: &str,
    reader: &Reader,
) -> Result<Option<Transcript>, Error> {
    let runs = runs(session, reader);
    let id = asked.strip_prefix("agent-").unwrap_or(asked);
    let is_named = |run: &&AgentRun| {
        let mut names = run.agent.kind.iter().chain(&run.agent.description);
        run.agent.id == id || names.any(|name| name.eq_ignore_ascii_case(asked))
    };
    let by_start = Vec::from_iter(runs.iter().filter(|run| run.agent.id.starts_with(id)));
    let run = match (runs.iter().rfind(is_named), by_start.as_slice()) {
        (Some(run), _) | (None, &[run]) => run,
        (None, []) => return Ok(None),
        (None, several) => {
            return Err(Error::Ambiguous {
                asked: asked.to_owned(),
                ids: several.iter().map(|run| run.agent.id.clone()).collect(),
            });
        }
    };
    let path = run.path.as_ref().ok_or_else(|| Error::AgentNotLogged {
        id: run.agent.id.clone(),
    })?;
    let mut transcript = Transcript::open(path)?;
    transcript.subagent = Some(run.agent.clone());
    Ok(Some(transcript))
}

/// The transcript in a file that the user named, which may be a subagent's.
pub(crate) fn open_any(path: &Path, reader: &Reader) -> Result<Transcript, Error> {
    let mut transcript = Transcript::open(path)?.or_its_subagents()?;
    if let Thread::Agent(id) = &transcript.index.thread {
        transcript.subagent = Some(described(id.clone(), path, reader));
    }
    Ok(transcript)
}

/// A subagent as the file beside its transcript describes it.
fn described(id: String, path: &Path, reader: &Reader) -> Subagent {
    let meta = reader.json(&path.with_extension("meta.json"));
    let meta = meta.unwrap_or_default();
    Subagent {
        id,
        kind: json::owned(&meta["agentType"]),
        description: json::owned(&meta["description"]),
    }
}

/// The run that the result at `position` tells of.
fn launched_at(transcript: &Transcript, position: usize) -> Option<AgentRun> {
    let record = transcript.value(position)?;
    let result = &record["toolUseResult"];
    let blocks = json::list(&record["message"]["content"]);
    let block = blocks.iter().find(|block| block["type"] == "tool_result")?;
    let earlier = transcript.index.latest(RecordKind::Assistant, position);
    let call = earlier
        .take(FARTHEST_CALL)
        .filter_map(|call| transcript.read(call, |record| calls::made_in(transcript, record)))
        .flatten()
        .find(|call| call.id.as_deref() == block["tool_use_id"].as_str())?;
    let (kind, description) = match call.action {
        ToolAction::Delegate { description, kind } => (kind, description),
        // A skill that forks runs as a subagent.
        ToolAction::InvokeSkill { name } => (None, format!("/{name}")),
        _ => return None,
    };
    let kind = json::owned(&result["agentType"]).or(kind);
    let is_answer = result["status"] != "async_launched";
    Some(AgentRun {
        agent: Subagent {
            id: json::owned(&result["agentId"])?,
            kind: kind.or_else(|| Some(TRANSCRIPT.default_agent.clone())),
            description: Some(description),
        },
        path: None,
        answers: Vec::from_iter(is_answer.then(|| json::flattened(&block["content"]))),
        last_size: result["totalTokens"].as_f64().and_then(usage::plausible),
    })
}

/// An agent that runs in the background answers in a notification, between turns or in the middle
/// of one.
fn add_notifications(transcript: &Transcript, known: &mut AgentRecords, runs: &mut [AgentRun]) {
    for position in known.searched..transcript.end() {
        let entry = transcript.index.entries[position];
        let said = match entry.kind {
            RecordKind::User if !entry.is_result() => transcript.text(position),
            RecordKind::Attachment(AttachmentType::QueuedCommand) => transcript
                .attachment(position)
                .map(|it| json::flattened(&it["prompt"])),
            _ => continue,
        };
        known
            .notices
            .extend(said.filter(|it| Notification::all(it).next().is_some()));
    }
    known.searched = transcript.end();
    for notice in known.notices.iter().flat_map(|it| Notification::all(it)) {
        if let Some(run) = runs.iter_mut().find(|run| run.agent.id == notice.task) {
            run.answers.extend(notice.result().map(str::to_owned));
            run.last_size = notice.agent_tokens().or(run.last_size);
        }
    }
}
