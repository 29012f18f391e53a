//! What a transcript says of its session as a whole: name, folder, client and model.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use super::Transcript;
use super::attachments::{list, text};
use super::index::{Attached, Mark};
use super::messages::{SYNTHETIC, request_size};
use crate::paths;
use crate::rules::ClientVersion;
use crate::rules::models::name_of;
use crate::tokens::Tokens;
use rustc_hash::FxHashSet;

/// A session as it stood at some point.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub id: String,
    /// The name that the user gave it, or else its generated title.
    pub name: Option<String>,
    /// The folder that it started in.
    pub cwd: Option<PathBuf>,
    /// The folders added with `--add-dir`.
    pub added: Vec<PathBuf>,
    pub branch: Option<String>,
    pub version: Option<ClientVersion>,
    pub model: Option<String>,
    pub entrypoint: Option<String>,
    pub last_active: Option<Timestamp>,
}

impl Transcript {
    pub fn about(&self, end: usize) -> About {
        let title = |mark, key: &str| Some(self.value(self.index.marked(mark, end).next()?)?[key].as_str()?.to_owned());
        let environment = self.attachments(Attached::Environment, end).next().unwrap_or_default();
        let added = list(&environment["snapshot"]["additionalWorkingDirectories"]).iter();
        let latest = self.messages(end).rev().find_map(|position| {
            self.read(position, |record| About {
                id: record.session_id.unwrap_or_default().to_owned(),
                version: record.client(),
                last_active: record.at(),
                entrypoint: record.entrypoint.map(str::to_owned),
                branch: record.git_branch.filter(|branch| !branch.is_empty()),
                ..About::default()
            })
        });
        let latest = latest.unwrap_or_default();
        About {
            id: if latest.id.is_empty() {
                self.path.file_stem().unwrap_or_default().display().to_string()
            } else {
                latest.id
            },
            name: title(Mark::CustomTitle, "customTitle").or_else(|| title(Mark::GeneratedTitle, "aiTitle")),
            cwd: self.start_folder(end),
            added: added.map(|folder| self.path_of(text(folder), Path::new(""))).collect(),
            model: self.model(end),
            ..latest
        }
    }

    /// The folders below the working folder whose skills the session has found.
    pub fn skill_folders(&self, end: usize) -> Vec<PathBuf> {
        let folder = |found: Value| {
            Some(self.path_of(found["skillDir"].as_str()?, Path::new("")).ancestors().nth(2)?.to_owned())
        };
        let mut folders: Vec<_> = self.attachments(Attached::SkillFolder, end).filter_map(folder).collect();
        folders.reverse();
        folders
    }

    /// Whether an on-demand file of over this many bytes loaded before `end`.
    pub fn loaded_a_file_over(&self, bytes: usize, end: usize) -> bool {
        self.index
            .marked(Mark::Attachment(Attached::Nested), end)
            .any(|position| self.index.entries[position].bytes as usize > bytes)
    }

    /// Whether the compaction at `boundary` summarized only a part of the window, from the rewind menu.
    pub fn summarized_a_part(&self, boundary: usize) -> bool {
        let users = (boundary..self.end()).filter(|&position| self.index.entries[position].mark == Mark::User);
        users.take(1).filter_map(|summary| self.value(summary)).any(|summary| summary["summarizeMetadata"].is_object())
    }

    /// How many responses the window that ends at `end` holds.
    pub fn responses_in(&self, end: usize) -> usize {
        let chain = self.walk(end).chain;
        let ids = chain.iter().filter_map(|&position| self.index.entries[position].response);
        ids.collect::<FxHashSet<_>>().len()
    }

    /// The size of the last request before `end`, if it went to this model.
    pub fn last_request(&self, end: usize, model: &str) -> Option<Tokens> {
        let message =
            |position| self.read(position, |record| record.message.map(|message| (message.model, message.usage)))?;
        let mut requests = self.index.marked(Mark::Assistant, end).filter_map(message);
        let (id, size) =
            requests.find_map(|(id, usage)| Some((id?, request_size(&usage?).filter(|size| *size > 0)?)))?;
        (name_of(&id) == model).then_some(size)
    }

    fn messages(&self, end: usize) -> impl DoubleEndedIterator<Item = usize> {
        let is_message = |mark| matches!(mark, Mark::Prompt | Mark::User | Mark::Assistant | Mark::Boundary);
        (0..end).filter(move |&position| is_message(self.index.entries[position].mark))
    }

    /// A record names the shell's folder, which `cd` moves. The transcript's own folder is named after the first.
    fn start_folder(&self, end: usize) -> Option<PathBuf> {
        let written = self.messages(end).find_map(|position| self.read(position, |record| record.cwd)?)?;
        let cwd = self.path_of(&written, Path::new(""));
        let filed_under = self.path.parent().and_then(Path::file_name).unwrap_or_default();
        Some(cwd.ancestors().find(|folder| *filed_under == *paths::folder_name(folder)).unwrap_or(&cwd).to_owned())
    }

    /// The last reply's model. A reply's id has no `[1m]`, so the client's own note on the same model is better.
    fn model(&self, end: usize) -> Option<String> {
        let replied = self.index.marked(Mark::Assistant, end).find_map(|position| {
            let model = self.read(position, |record| record.message?.model)?;
            Some((position, model.filter(|model| model != SYNTHETIC)?))
        });
        let noted = self.index.marked(Mark::Attachment(Attached::Model), end).next().and_then(|position| {
            Some((position, self.value(position)?["attachment"]["identity"]["modelId"].as_str()?.to_owned()))
        });
        match (replied, noted) {
            (Some(replied), Some(noted)) if replied.0 > noted.0 && name_of(&replied.1) != name_of(&noted.1) => {
                Some(replied.1)
            }
            (replied, noted) => noted.or(replied).map(|(_, model)| model),
        }
    }
}
