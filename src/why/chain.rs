//! Follows an item back to its first cause.

use std::path::{Path, PathBuf};

use super::{Inquiry, Link, Remedy};
use crate::chars;
use crate::piece::Cause;
use crate::rules::{Fate, Kind};
use crate::scene::Sources;
use crate::session::{Step, Way};
use crate::window::Item;
use crate::workspace::{Instructions, Trigger};

impl Inquiry<'_> {
    pub(super) fn chain(&self, item: &Item) -> Vec<Link> {
        let prompt = item.prompt;
        let link = match (item.kind, &item.cause) {
            (Kind::Summary, _) => Link::Summary,
            (Kind::SkillEntry | Kind::AgentEntry, _) => Link::Listed,
            (_, Cause::Restored) => Link::Restored,
            (_, Cause::BuiltIn) => Link::BuiltIn,
            (kind, _) if kind.is_start_file() || kind.is_on_demand() => return self.chain_of_instructions(item),
            (_, Cause::Startup) => Link::Start,
            (Kind::File, _) => {
                let reads = self
                    .forecast
                    .window
                    .items
                    .iter()
                    .filter(|other| other.kind == Kind::File && other.path == item.path);
                Link::Read { times: reads.count(), prompt }
            }
            (Kind::Edit, _) => Link::Written { prompt },
            (Kind::Skill, _) => Link::Invoked { prompt },
            (Kind::Prompt, _) => Link::Typed { prompt },
            _ => Link::Said { by: item.owner().into_owned(), prompt },
        };
        vec![link]
    }

    /// The disk knows the lines and the patterns as written; without it, the transcript's account stands.
    fn chain_of_instructions(&self, item: &Item) -> Vec<Link> {
        let (workspace, Some(path)) = (&self.scene.workspace, &item.path) else { return vec![Link::Start] };
        let has_disk = self.scene.sources == Sources::Disk;
        if item.kind.is_start_file() {
            let files = if has_disk { workspace.at_start().files.as_slice() } else { &[] };
            return [imports(files, path).0, vec![Link::Start]].concat();
        }
        let touched = self.touched_before(item);
        let explained = touched.iter().filter(|_| has_disk).find_map(|touched| {
            let files = workspace.on_touch(touched, Trigger::Read).files;
            let own = files.iter().find(|file| file.path == *path || file.real == *path)?;
            let (links, first) = imports(&files, &own.path);
            let pattern = own.pattern.clone().or(first.and_then(|first| first.pattern.clone()));
            Some([links, vec![Link::Touch { pattern, touched: Some(touched.clone()), prompt: item.prompt }]].concat())
        });
        let touch = |pattern| Link::Touch {
            pattern,
            touched: touched.first().filter(|_| touched.len() == 1).cloned(),
            prompt: item.prompt,
        };
        explained.unwrap_or_else(|| match &item.cause {
            Cause::Import { by } => vec![Link::Import { by: by.clone(), line: None }, touch(None)],
            Cause::Touch { patterns } if !patterns.is_empty() => vec![touch(Some(patterns.join(", ")))],
            _ => vec![touch(None)],
        })
    }

    /// The files touched between the response before an item and the item, in order.
    fn touched_before(&self, item: &Item) -> Vec<PathBuf> {
        let events = self.scene.stretch.events[..item.event.unwrap_or_default()].iter().rev();
        let since_response = events.take_while(|event| !matches!(event.step, Step::Response(_)));
        let mut touched: Vec<_> = since_response
            .filter_map(|event| match &event.step {
                Step::Touched(touch) if !matches!(touch.way, Way::Loaded(_)) => Some(touch.path.clone()),
                _ => None,
            })
            .collect();
        touched.reverse();
        touched
    }

    /// What makes an item last that would not.
    pub(super) fn remedy(&self, item: &Item) -> Option<Remedy> {
        let is_certain = item.fate.is_some_and(Fate::lasts)
            && (item.event.is_none() || item.fate == Some(Fate::Reloaded) || item.cause == Cause::Startup);
        match item.kind {
            _ if is_certain => None,
            Kind::PathRule if matches!(&item.cause, Cause::Touch { patterns } if !patterns.is_empty()) => {
                Some(Remedy::Unscope)
            }
            Kind::Skill if item.fate == Some(Fate::Reinjected) => None,
            Kind::File | Kind::Edit => item.path.as_deref().and_then(|path| self.import_of(path)),
            _ => Some(Remedy::MoveToRoot),
        }
    }

    /// Importing is a remedy for a document in the project, and none for source code.
    pub(super) fn import_of(&self, path: &Path) -> Option<Remedy> {
        let is_document = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        (is_document && path.starts_with(&self.scene.workspace.project.cwd)).then(|| Remedy::Import(path.to_owned()))
    }
}

/// The imports that lead to `path`, nearest first, and the file that they start from.
pub fn imports<'f>(files: &'f [Instructions], path: &Path) -> (Vec<Link>, Option<&'f Instructions>) {
    let find = |path: &Path| files.iter().find(|file| file.path == path || file.real == path);
    let (mut links, mut file) = (Vec::new(), find(path));
    while let Some(site) = file.and_then(|file| file.import.as_ref()).filter(|_| links.len() < files.len()) {
        file = find(&site.file);
        let line = file.map(|file| chars::line_at(&file.document.raw, site.span.start));
        links.push(Link::Import { by: site.file.clone(), line });
    }
    (links, file)
}
