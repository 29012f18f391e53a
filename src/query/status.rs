//! The figures of the status line.

use std::path::PathBuf;

use serde_json::Value;

use super::chat_instructions;
use crate::compact::CompactRequest;
use crate::session::Session;
use crate::spec::ClientVersion;
use crate::tokens::Tokens;
use crate::transcript::{Usage, usage};
use crate::workspace::Overrides;

/// The figures of the status line. One that isn't known is left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub tokens: Option<Tokens>,
    pub window: Option<Tokens>,
    pub auto_compact_at: Option<Tokens>,
    pub after_compaction: Option<Tokens>,
    /// How many rules that live only in the chat a compaction may lose, and how many the hook will
    /// restore.
    pub at_risk: usize,
    pub restored: usize,
    /// Whether a fault kept some figures from being known.
    pub is_partial: bool,
}

/// What the client says of its session. Each field is read by itself, so that an odd one costs only
/// its own figure.
#[derive(Debug)]
pub(crate) struct StatusInput {
    pub transcript: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub version: Option<ClientVersion>,
    pub model: Option<String>,
    pub model_window: Option<Tokens>,
    /// The last request and its reply. There is none at the start, or just after a compaction.
    pub usage: Option<Usage>,
}

impl StatusInput {
    pub(crate) fn new(message: &Value) -> Self {
        let window = &message["context_window"];
        Self {
            transcript: message["transcript_path"].as_str().map(PathBuf::from),
            cwd: message["cwd"].as_str().map(PathBuf::from),
            version: message["version"]
                .as_str()
                .and_then(|version| version.parse().ok()),
            model: message["model"]["id"].as_str().map(str::to_owned),
            model_window: window["context_window_size"]
                .as_f64()
                .and_then(usage::plausible)
                .filter(|size| *size > 0),
            usage: Usage::parse(&window["current_usage"]).filter(|usage| usage.request() > 0),
        }
    }

    pub(crate) fn overrides(&self) -> Overrides {
        Overrides {
            model: self.model.clone(),
            version: self.version,
            model_window: self.model_window,
            ..Overrides::default()
        }
    }

    /// What the client's own figures give, for when the session can't be read.
    pub(crate) fn own_status(&self) -> Status {
        Status {
            tokens: self.tokens(),
            window: self.model_window,
            is_partial: true,
            ..Status::default()
        }
    }

    fn tokens(&self) -> Option<Tokens> {
        self.usage.map(Usage::window)
    }
}

pub(crate) fn run(session: &Session, input: &StatusInput) -> Status {
    let window = session.window();
    let limits = session.workspace().limits;
    // The client's figure is the better one only while the transcript lags behind it.
    let is_logged =
        window.requests.last().map(|last| last.tokens) == input.usage.map(Usage::request);
    let tokens = if is_logged { None } else { input.tokens() };
    let forecast = session.forecast(&CompactRequest::default());
    let instructions = chat_instructions::at_risk(session.prompts(), &forecast);
    let restored = instructions
        .iter()
        .filter(|instruction| instruction.is_restored)
        .count();
    Status {
        tokens: tokens.or(Some(window.tokens())),
        window: Some(limits.window),
        auto_compact_at: limits.auto_compact_at,
        after_compaction: (!window.requests.is_empty()).then(|| forecast.tokens_after()),
        at_risk: instructions.len() - restored,
        restored,
        is_partial: false,
    }
}
