//! Parses files, with a warning for each that Claude Code reads otherwise than its author meant, or
//! past a limit.

use std::path::Path;

use super::{Document, Frontmatter, Mistake, Scope, Workspace};
use crate::files::WarningKind;

pub(crate) fn read_document(workspace: &Workspace, path: &Path) -> Option<Document> {
    let document = Document::parse(workspace.reader.text(path)?, &workspace.spec.loading);
    warn_of_encoding(workspace, path, &document.raw);
    // Of such a file the client reads no other key, so no other loss is worth a warning.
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
        let kind = WarningKind::BracesOverLimit { patterns };
        workspace.reader.warn(path, kind);
    }
}

fn warn_of_encoding(workspace: &Workspace, path: &Path, raw: &str) {
    if raw.contains('\0') {
        workspace.reader.warn(path, WarningKind::NulBytes);
    } else if Mistake::in_encoding(&workspace.reader, path, raw).is_some() {
        workspace.reader.warn(path, WarningKind::NotUtf8);
    }
}

fn warn_of_frontmatter(workspace: &Workspace, path: &Path, frontmatter: &Frontmatter) {
    if let Some(kind) = frontmatter.problem.clone().map(WarningKind::Frontmatter) {
        workspace.reader.warn(path, kind);
    }
}
