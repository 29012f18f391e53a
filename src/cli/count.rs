//! `ctxplan count`

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::host::{self, Host};
use crate::report::{count, json};
use crate::repository::unignored;
use crate::rules::{Model, Rules};
use crate::tokens::Tokens;
use crate::workspace::{Disk, LARGEST_FILE_BYTES, Project, Reader, Settings};

const STANDARD_INPUT: &str = "-";

/// Estimate the Claude tokens of files, folders or standard input
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan count CLAUDE.md .claude/rules
  git diff | ctxplan count --model claude-sonnet-4-6")]
pub struct Args {
    /// A text file, an image, or a folder less what git ignores [default: standard input]
    #[arg(value_name = "FILE", default_value = STANDARD_INPUT, hide_default_value = true)]
    files: Vec<PathBuf>,
    /// The model's id or alias, which decides the tokenizer [default: the one in your settings]
    #[arg(long, short, value_name = "MODEL")]
    model: Option<String>,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let reader = Reader::new(Disk);
    let chosen = || Settings::load(&reader, &host.machine, &Project::around(&reader, &host.cwd)).model();
    let model = Model::new(Rules::newest_client(), args.model.clone().or_else(chosen).as_deref());
    let (id, family) = (&model.id, model.family.to_string());
    host::warn((!model.known).then(|| format!("{id} is an unknown model: the {family} tokenizer is assumed")));

    let (mut files, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for given in &args.files {
        if host.cwd.join(given).is_dir() {
            files.extend(in_folder(given, host, &model));
            continue;
        }
        match tokens_of(given, host, &model).and_then(|tokens| tokens.context("it is neither text nor an image")) {
            Ok(tokens) => files.push(json::Counted { path: given.display().to_string(), tokens }),
            Err(fault) => {
                host::complain("error", &format!("{}: {fault}", given.display()));
                status = ExitCode::from(super::COULD_NOT_RUN);
            }
        }
    }
    let tokens = files.iter().map(|file| file.tokens).sum();
    let report = json::Count { schema: json::SCHEMA, model: model.id, family, tokens, files };
    if status == ExitCode::SUCCESS || !report.files.is_empty() {
        host.report(|| &report, || count::render(&report, host.view(true)))?;
    }
    Ok(status)
}

/// The text files and images below a folder, by name.
fn in_folder(given: &Path, host: &Host, model: &Model) -> Vec<json::Counted> {
    let folder = host.cwd.join(given);
    let entries =
        unignored(&folder).filter_map(|entry| entry.inspect_err(|fault| host::warn([fault.to_string()])).ok());
    let counted = entries.filter(|entry| entry.path().is_file()).filter_map(|entry| {
        let path = given.join(entry.path().strip_prefix(&folder).ok()?).display().to_string();
        let tokens = tokens_of(entry.path(), host, model).inspect_err(|fault| host::warn([format!("{path}: {fault}")]));
        Some(json::Counted { tokens: tokens.ok()??, path })
    });
    counted.collect()
}

/// The tokens of text or an image. Other binary data has none.
fn tokens_of(path: &Path, host: &Host, model: &Model) -> anyhow::Result<Option<Tokens>> {
    let source: Box<dyn Read> = if path == STANDARD_INPUT {
        Box::new(io::stdin())
    } else {
        ensure!(host.cwd.join(path).metadata()?.is_file(), "it is not a regular file; pipe it in instead");
        Box::new(File::open(host.cwd.join(path))?)
    };
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE_BYTES, "it is over {} MiB", LARGEST_FILE_BYTES >> 20);
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    Ok(if text.contains('\0') { model.count_image(&bytes) } else { Some(model.count(&text)) })
}
