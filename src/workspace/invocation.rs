//! What invoking a skill sends: its body with the placeholders filled, and the files that it mentions.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Skill, Workspace};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$ARGUMENTS\[?|\$\{CLAUDE_[A-Z_]+\}").expect("the pattern is valid"));
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|\s)@(?:"([^"\n]+)"|(\S*[0-9A-Za-z_]))"#).expect("the pattern is valid"));

/// An `@path` or `@path#L2-3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    pub path: PathBuf,
    /// The first and the last line.
    pub lines: Option<(usize, usize)>,
}

impl Workspace {
    /// What invoking a skill without arguments adds.
    pub fn invoked_text(&self, skill: &Skill) -> String {
        let filling = |found: &Captures| {
            let folder = match &found[0] {
                "$ARGUMENTS" => Some(Path::new("")),
                "${CLAUDE_SKILL_DIR}" => skill.folder(),
                "${CLAUDE_PROJECT_DIR}" => Some(self.project.cwd.as_path()),
                "${CLAUDE_PLUGIN_ROOT}" => skill.plugin_folder.as_deref(),
                _ => None,
            };
            folder.map_or_else(|| found[0].to_owned(), |folder| folder.display().to_string())
        };
        PLACEHOLDER.replace_all(&skill.text(), filling).into_owned()
    }

    /// The files that a text mentions, each once. Unlike an import, a mention counts in code too.
    pub fn mentions(&self, text: &str) -> Vec<Mention> {
        let mention = |found: Captures| {
            let written = found.get(1).or(found.get(2))?.as_str();
            let (path, fragment) = written.split_once('#').unwrap_or((written, ""));
            Some(Mention { path: self.machine.resolve(path, &self.project.cwd)?, lines: lines(fragment) })
        };
        let mut seen = HashSet::new();
        MENTION.captures_iter(text).filter_map(mention).filter(|mention| seen.insert(mention.clone())).collect()
    }

    /// Whether `permissions.deny` keeps the model from invoking a skill, which stays in the listing.
    pub fn skill_is_denied(&self, skill: &Skill) -> bool {
        let mut denied = self.settings.denied("Skill");
        denied.any(|(_, name)| skill.answers_to(name.trim_end_matches('*').trim_end_matches([' ', ':'])))
    }
}

fn lines(fragment: &str) -> Option<(usize, usize)> {
    let range = fragment.strip_prefix('L')?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    first.parse().ok().zip(last.parse().ok())
}
