//! `ctxplan count`

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Context;

use super::host::{self, Host};
use super::{COULD_NOT_RUN, STANDARD_INPUT};
use crate::files::{Disk, Reader, gitignore};
use crate::query::count;
use crate::report;
use crate::report::json::{self, Counted};
use crate::session::fresh;
use crate::spec::models::Model;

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
    let mut options = host.options();
    options.overrides.model = args.model.clone();
    // The settings and the environment choose the model, as they would for a new session.
    let workspace = fresh::workspace(&options, Rc::new(Reader::new(Disk)));
    let model = &workspace.spec.model;
    let (id, family) = (&model.id, model.family);
    if !model.known {
        let warning = format!("{id} is an unknown model: the {family} tokenizer is assumed");
        host::complain("warning", &warning);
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
        let path = given.display().to_string();
        match tokens.and_then(|tokens| tokens.context("it is neither text nor an image")) {
            Ok(tokens) => files.push(Counted { path, tokens }),
            Err(err) => {
                host::complain("error", &format!("{path}: {err}"));
                status = ExitCode::from(COULD_NOT_RUN);
            }
        }
    }
    let counts = json::Count {
        schema: json::SCHEMA,
        model: id.clone(),
        family: family.to_string(),
        tokens: files.iter().map(|file| file.tokens).sum(),
        files,
    };
    // A total of 0 after nothing but errors would read as an answer.
    if status == ExitCode::SUCCESS || !counts.files.is_empty() {
        host.report(|| &counts, || report::count::render(&counts))?;
    }
    Ok(status)
}

/// The text files and images below `dir`, less what git ignores. Each is named from `given`, which
/// is how the user wrote that folder.
fn in_dir(given: &Path, dir: &Path, model: &Model) -> Vec<Counted> {
    let reader = Reader::new(Disk);
    let files = gitignore::files_below(&reader, dir, usize::MAX, |_| false);
    let mut counted = Vec::new();
    for file in files.iter().filter(|file| reader.is_file(file)) {
        let path = given.join(file.strip_prefix(dir).unwrap_or(file));
        let path = path.display().to_string();
        match count::of_file(file, model) {
            // A binary file is passed over in a folder, and an error only where it was named.
            Ok(tokens) => counted.extend(tokens.map(|tokens| Counted { path, tokens })),
            Err(err) => host::complain("warning", &format!("{path}: {err}")),
        }
    }
    host::warn(&reader.warnings());
    counted
}
