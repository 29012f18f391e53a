//! The flags that choose a session and describe its client, which most commands share.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::builder::{
    NonEmptyStringValueParser, PathBufValueParser, StringValueParser, TypedValueParser,
};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::host::Host;
use crate::session::{Options, Selector, Session, WhatIf};
use crate::spec::ClientVersion;
use crate::text::format;
use crate::tokens::Tokens;
use crate::workspace::Overrides;

const HEADING: &str = "Session";

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = HEADING)]
pub(crate) struct SessionFlags {
    /// A transcript's file, or a session's id, the start of one, or its name [default: the
    /// project's newest]
    #[arg(long, short, value_name = "SESSION")]
    session: Option<PathBuf>,
    /// Ignore sessions, and start from what is on disk
    #[arg(long, conflicts_with = "session")]
    fresh: bool,
    /// A subagent's window: that of a run, by its id, type or description, or with --fresh what a
    /// type starts with
    #[arg(long, value_name = "ID|NAME", value_parser = NonEmptyStringValueParser::new())]
    agent: Option<String>,
    #[command(flatten)]
    steps: Steps,
    /// The model's id or alias, in place of the session's
    #[arg(long, short, value_name = "MODEL")]
    model: Option<String>,
    /// The version of Claude Code, in place of the session's
    #[arg(long, value_name = "VERSION")]
    client_version: Option<ClientVersion>,
    /// The size of the window, such as 200000, 200k or 1m
    #[arg(long, value_name = "TOKENS", value_parser = window)]
    window: Option<Tokens>,
    /// As Claude Code's flag: text for the end of the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    append_system_prompt: Option<String>,
    /// As Claude Code's flag: another folder to work in
    #[arg(long, value_name = "DIR")]
    add_dir: Vec<PathBuf>,
}

pub(super) fn is_for_session(arg: &Arg) -> bool {
    arg.get_help_heading() == Some(HEADING)
}

impl SessionFlags {
    pub(crate) fn options(&self, host: &Host) -> Options {
        let steps = self.steps.0.iter().map(|step| match step {
            WhatIf::Read(path) => WhatIf::Read(host.path(path)),
            WhatIf::Invoke(_) => step.clone(),
        });
        Options {
            added: self.add_dir.iter().map(|dir| host.path(dir)).collect(),
            appended_prompt: self.append_system_prompt.clone(),
            agent: self.agent.clone(),
            overrides: Overrides {
                model: self.model.clone(),
                version: self.client_version,
                window: self.window,
                model_window: None,
            },
            steps: steps.collect(),
            ..host.options()
        }
    }

    pub(crate) fn selector(&self, host: &Host) -> Selector {
        if self.fresh {
            Selector::Fresh
        } else {
            selector(self.session.as_ref(), host)
        }
    }

    /// A command opens one session, and its exit frees that sooner than a drop would.
    pub(crate) fn open(&self, host: &Host) -> anyhow::Result<ManuallyDrop<Session>> {
        let options = self.options(host);
        Ok(ManuallyDrop::new(match &host.client {
            // The client knows more of the running session than its transcript shows yet.
            Some(client) if !self.names_another() => client.session.open(&options)?,
            _ => Session::open(&options, &self.selector(host))?,
        }))
    }

    fn names_another(&self) -> bool {
        self.session.is_some() || self.fresh || self.agent.is_some()
    }

    /// Whether no flag turns from the running session, or supposes a step or a model.
    pub(super) fn is_as_it_runs(&self) -> bool {
        !self.names_another() && self.steps.0.is_empty() && self.model.is_none()
    }
}

/// The session that `--session` names, or else the one that runs this command, or the newest.
pub(crate) fn selector(named: Option<&PathBuf>, host: &Host) -> Selector {
    // Claude Code sets it in its own shell, so a command that Claude runs means that session.
    let current = host.machine.variables.get("CLAUDE_CODE_SESSION_ID");
    match named {
        Some(name) => Selector::Named(name.clone()),
        None => Selector::Current(current.cloned()),
    }
}

/// A number of tokens, with an optional `k` or `m`.
pub(crate) fn tokens(text: &str) -> Result<Tokens, &'static str> {
    match format::parse_number(&text.replace([',', '_'], "")) {
        // The bound also turns away `inf` and `nan`, which parse as numbers.
        Some(figure) if (0.0..=f64::from(u32::MAX)).contains(&figure) => Ok(figure as Tokens),
        _ => Err("expected a number of tokens, such as 200000, 200k or 1m"),
    }
}

fn window(text: &str) -> Result<Tokens, &'static str> {
    match tokens(text)? {
        0 => Err("a window can't be empty"),
        size => Ok(size),
    }
}

/// `--read` and `--invoke` in the order given, which two derived lists would lose.
#[derive(Clone, Debug, Default)]
struct Steps(Vec<WhatIf>);

impl Args for Steps {
    fn augment_args(command: Command) -> Command {
        let read = Arg::new("read")
            .value_name("PATH")
            .value_parser(PathBufValueParser::new().map(WhatIf::Read))
            .help("What if Claude read this file? Repeat it for more");
        let invoke = Arg::new("invoke")
            .value_name("SKILL")
            .value_parser(StringValueParser::new().map(WhatIf::Invoke))
            .help("What if this skill ran? Steps happen in the order given");
        let steps = [read.long("read"), invoke.long("invoke")];
        command.args(steps.map(|step| step.action(ArgAction::Append)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Steps {
    fn from_arg_matches(given: &ArgMatches) -> Result<Self, clap::Error> {
        let mut steps = BTreeMap::new();
        for flag in ["read", "invoke"] {
            let places = given.indices_of(flag).into_iter().flatten();
            steps.extend(places.zip(given.get_many::<WhatIf>(flag).into_iter().flatten()));
        }
        Ok(Self(steps.into_values().cloned().collect()))
    }

    fn update_from_arg_matches(&mut self, given: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(given).map(|steps| *self = steps)
    }
}
