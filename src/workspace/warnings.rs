//! Parses files, with a warning for each that Claude Code reads otherwise than its author meant, or
//! past a limit.

use std::path::Path;

use super::{Document, Frontmatter, Scope, Workspace};
use crate::files::{Reader, WarningKind};

pub(crate) fn read_document(workspace: &Workspace, path: &Path) -> Option<Document> {
    let document = Document::parse(workspace.reader.text(path)?, &workspace.spec.loading);
    warn_of_encoding(workspace, path, &document.raw);
    if document.loses_its_paths() {
        warn_of_frontmatter(workspace, path, &document.frontmatter);
    }
    warn_of_braces(workspace, path, document.scope.as_ref());
    Some(document)
}

/// The frontmatter of a skill, command, agent or output style.
pub(crate) fn read_frontmatter(workspace: &Workspace, path: &Path, raw: &str) -> Frontmatter {
    let frontmatter = Frontmatter::parse(raw, &workspace.spec.loading.frontmatter);
    warn_of_encoding(workspace, path, raw);
    warn_of_frontmatter(workspace, path, &frontmatter);
    frontmatter
}

pub(crate) fn warn_of_braces(workspace: &Workspace, path: &Path, scope: Option<&Scope>) {
    if scope.is_some_and(|scope| scope.patterns.iter().any(|pattern| pattern.over_budget)) {
        let patterns = workspace.spec.loading.frontmatter.brace_patterns;
        workspace
            .reader
            .warn(path, WarningKind::BracesOverLimit { patterns });
    }
}

/// What is wrong with the encoding of the file at `path`, which the client decodes as `raw`.
pub(crate) fn encoding_problem(reader: &Reader, path: &Path, raw: &str) -> Option<WarningKind> {
    if raw.contains('\0') {
        return Some(WarningKind::NulBytes);
    }
    // A file may hold the replacement character itself, in good UTF-8.
    let loses_letters =
        raw.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&reader.bytes(path)?).is_err();
    loses_letters.then_some(WarningKind::NotUtf8)
}

fn warn_of_encoding(workspace: &Workspace, path: &Path, raw: &str) {
    if let Some(problem) = encoding_problem(&workspace.reader, path, raw) {
        workspace.reader.warn(path, problem);
    }
}

fn warn_of_frontmatter(workspace: &Workspace, path: &Path, frontmatter: &Frontmatter) {
    if let Some(problem) = &frontmatter.problem {
        workspace
            .reader
            .warn(path, WarningKind::Frontmatter(problem.clone()));
    }
}
