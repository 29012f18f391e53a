//! Parses files, with a warning for each that the client reads otherwise than its author meant, or past a limit.

use std::path::Path;

use super::limits::{WINDOW_KEY, set_window};
use super::{Document, Frontmatter, Scope, Workspace};

impl Workspace {
    pub(super) fn parse_document(&self, path: &Path) -> Option<Document> {
        let document = Document::parse(self.reader.text(path)?, &self.rules.loading);
        self.warn_of_encoding(path, &document.raw);
        // Only `paths` counts here, so no other key is missed.
        if document.raw.contains("paths:") {
            self.warn_of_frontmatter(path, &document.raw, &document.frontmatter);
        }
        self.warn_of_braces(path, document.scope.as_ref());
        Some(document)
    }

    /// The frontmatter of a skill, command, agent or output style.
    pub(super) fn frontmatter(&self, path: &Path, raw: &str) -> Frontmatter {
        let frontmatter = Frontmatter::parse(raw, &self.rules.loading.frontmatter);
        self.warn_of_encoding(path, raw);
        self.warn_of_frontmatter(path, raw, &frontmatter);
        frontmatter
    }

    pub(super) fn warn_of_ignored_windows(&self) {
        let least = self.rules.model.threshold.least_window;
        for (layer, value) in self.settings.all(&[WINDOW_KEY]) {
            if set_window(value, &self.rules.model).is_none() {
                let cause = format!("it is not a number from {least} up");
                self.reader.warn(&layer.path, format_args!("Claude Code ignores `{WINDOW_KEY}`, as {cause}"));
            }
        }
    }

    pub(super) fn warn_of_braces(&self, path: &Path, scope: Option<&Scope>) {
        if scope.is_some_and(|scope| scope.patterns.iter().any(|pattern| pattern.over_budget)) {
            let most = self.rules.loading.frontmatter.brace_patterns;
            let cause = format!("its braces expand past the limit of {most} patterns or their size");
            self.reader.warn(path, format_args!("a pattern of `paths` is taken literally, as {cause}"));
        }
    }

    fn warn_of_encoding(&self, path: &Path, raw: &str) {
        if raw.contains('\0') {
            self.reader.warn(path, "it has NUL bytes, like UTF-16, which Claude Code loads as noise; save it as UTF-8");
        } else if raw.contains(char::REPLACEMENT_CHARACTER) {
            self.reader.warn(path, "it has letters that aren't UTF-8, which Claude Code loses; save it as UTF-8");
        }
    }

    fn warn_of_frontmatter(&self, path: &Path, raw: &str, frontmatter: &Frontmatter) {
        let warning = match &frontmatter.fault {
            Some(fault) if frontmatter.over_limit => format!("its frontmatter is skipped, as {fault}"),
            Some(fault) => format!("Claude Code loses every key of its frontmatter: {fault}"),
            None if Frontmatter::is_displaced(raw) => {
                "Claude Code takes its frontmatter for text, as `---` doesn't start the file".to_owned()
            }
            None if raw.starts_with("---\r") && !raw.contains('\n') => {
                "Claude Code takes its frontmatter for text, as its lines end in CR alone".to_owned()
            }
            None => return,
        };
        self.reader.warn(path, warning);
    }
}
