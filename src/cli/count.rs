//! `ctxplan count`

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Context;

use super::STANDARD_INPUT;
use super::host;
use super::host::Host;
use crate::files::{Disk, Reader};
use crate::query::count;
use crate::report;
use crate::report::json;
use crate::session::{Options, fresh};
use crate::spec::models::Model;
use crate::workspace::Overrides;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan count CLAUDE.md .claude/rules
  git diff | ctxplan count --model claude-sonnet-4-6")]
pub(crate) struct Args {
    /// A text file, an image, or a folder less what git ignores [default: standard input]
    #[arg(value_name = "FILE", default_value = STANDARD_INPUT, hide_default_value = true)]
    files: Vec<PathBuf>,
    /// The model's id or alias, which decides the tokenizer [default: a new session's]
    #[arg(long, short, value_name = "MODEL")]
    model: Option<String>,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let overrides = Overrides {
        model: args.model.clone(),
        ..Overrides::default()
    };
    let workspace = fresh::workspace(
        &Options {
            overrides,
            ..host.options()
        },
        Rc::new(Reader::new(Disk)),
    );
    let model = &workspace.spec.model;
    let family = model.family.to_string();
    if !model.known {
        host::complain(
            "warning",
            &format!(
                "{} is an unknown model: the {family} tokenizer is assumed",
                model.id
            ),
        );
    }
    let mut files = Vec::new();
    let mut status = ExitCode::SUCCESS;
    for given in &args.files {
        let path = host.cwd.join(given);
        if path.is_dir() {
            files.extend(in_dir(given, &path, model));
            continue;
        }
        let tokens = if given == STANDARD_INPUT {
            count::of_stream(io::stdin(), model)
        } else {
            count::of_file(&path, model)
        };
        match tokens.and_then(|tokens| tokens.context("it is neither text nor an image")) {
            Ok(tokens) => files.push(json::Counted {
                path: given.display().to_string(),
                tokens,
            }),
            Err(err) => {
                host::complain("error", &format!("{}: {err}", given.display()));
                status = ExitCode::from(super::COULD_NOT_RUN);
            }
        }
    }
    let tokens = files.iter().map(|file| file.tokens).sum();
    let counts = json::Count {
        schema: json::SCHEMA,
        model: model.id.clone(),
        family,
        tokens,
        files,
    };
    if status == ExitCode::SUCCESS || !counts.files.is_empty() {
        host.report(
            || &counts,
            || report::count::render(&counts, host.view(true)),
        )?;
    }
    Ok(status)
}

/// The files below `dir`, each named from `given`, which is how the user wrote that folder.
fn in_dir(given: &Path, dir: &Path, model: &Model) -> Vec<json::Counted> {
    let reader = Reader::new(Disk);
    let mut counted = Vec::new();
    for (file, tokens) in count::in_dir(&reader, dir, model) {
        let path = given
            .join(file.strip_prefix(dir).unwrap_or(&file))
            .display()
            .to_string();
        match tokens {
            Ok(tokens) => counted.push(json::Counted { path, tokens }),
            Err(err) => host::complain("warning", &format!("{path}: {err}")),
        }
    }
    host::warn(&reader.warnings());
    counted
}
