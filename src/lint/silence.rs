//! `<!-- ctxplan: allow LINT -->`, the comment that silences one place.

use std::collections::{HashMap, HashSet};

use super::place::Source;
use super::{About, Lint, UnknownLint};

/// What the comments of one file allow.
#[derive(Debug, Default)]
pub struct Silences {
    /// For each lint, the lines that its comments speak of.
    allowed: HashMap<&'static str, HashSet<usize>>,
    pub mistakes: Vec<UnknownLint>,
}

impl Silences {
    /// A comment speaks of the text before it on its line, or else of the next text.
    pub fn read(source: &Source) -> Self {
        let (raw, mut found) = (&source.raw, Self::default());
        let mut offset = 0;
        for through_end in raw.split_inclusive("-->") {
            offset += through_end.len();
            let Some((before, comment)) = through_end.strip_suffix("-->").and_then(|it| it.rsplit_once("<!--")) else {
                continue;
            };
            let Some(names) = allowed_names(comment) else { continue };
            let follows_text =
                !before.rsplit('\n').next().unwrap_or_default().trim_matches([' ', '\t', '\u{feff}']).is_empty();
            let line =
                source.line_at(if follows_text { offset - 1 } else { raw.len() - raw[offset..].trim_start().len() });
            for name in names {
                match Lint::named(name) {
                    Ok(lint) => _ = found.allowed.entry(lint.name).or_default().insert(line),
                    Err(mistake) => found.mistakes.push(mistake),
                }
            }
        }
        found
    }

    pub fn allow(&self, lint: &Lint, line: usize) -> bool {
        self.allowed.get(lint.name).is_some_and(|lines| lint.about != About::Line || lines.contains(&line))
    }
}

/// The names in a comment, which may end with a colon and a reason.
fn allowed_names(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let rest = comment.trim_start().strip_prefix("ctxplan:")?.trim_start().strip_prefix("allow")?;
    Some(rest.split(':').next()?.split(',').flat_map(str::split_whitespace))
}
