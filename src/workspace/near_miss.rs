//! Files that were meant to load and are a little off: in their name, in their folder, or in the
//! way that an import spells their path.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use path_clean::PathClean;

use super::{Document, Import, Workspace, plugins};
use crate::files::Reader;
use crate::spec::{ConfigDir, LINT_TABLE, NAMES};
use crate::text::lines;

/// The longest name that a file can have, which bounds the search for where a path was meant to
/// end.
const MAX_NAME_BYTES: usize = 255;

const FLAT_SKILL: &str = "a skill needs a folder of its own";

/// A path that loads nothing, and the one that was meant.
#[derive(Clone, Debug)]
pub(crate) struct NearMiss {
    /// What is off. It reads as the end of "It never loads, because".
    pub cause: String,
    pub right: PathBuf,
    /// False where the file may well be meant as something else, such as a page about Claude.
    pub is_likely: bool,
}

impl NearMiss {
    fn new(cause: &str, right: PathBuf) -> Self {
        Self {
            cause: cause.to_owned(),
            right,
            is_likely: true,
        }
    }

    fn likely_if(self, is_likely: bool) -> Self {
        Self { is_likely, ..self }
    }

    pub(crate) fn is_flat_skill(&self) -> bool {
        self.cause == FLAT_SKILL
    }

    /// How the Markdown file at `path` is off, if it is.
    pub(crate) fn of_file(workspace: &Workspace, path: &Path) -> Option<Self> {
        let find =
            |path: &Path| in_config_dir(workspace, path).or_else(|| misspelt(workspace, path));
        let mut miss = find(path)?;
        // A file can be off in its folder, its depth and its name at once. The first is named, and
        // `right` mends all three.
        for _ in 0..2 {
            miss.right = find(&miss.right).map_or(miss.right, |next| next.right);
        }
        Some(miss)
    }

    /// An import with punctuation after its path, as in `@a.md,`. `holder` is the real path of the
    /// file in which `written` follows an `@`.
    pub(crate) fn before_tail(reader: &Reader, holder: &Path, written: &str) -> Option<Self> {
        let marks = written.match_indices(|ch: char| !ch.is_ascii_alphanumeric());
        let ends = marks.filter(|(_, mark)| !"/-_".contains(mark));
        for (end, _) in ends.take_while(|(end, _)| *end <= MAX_NAME_BYTES) {
            let (start, tail) = written.split_at(end);
            // `@a.md` is not meant for a file `a`.
            let is_extension =
                tail.starts_with('.') && tail[1..].starts_with(char::is_alphanumeric);
            let path = holder.with_file_name(start).clean();
            if !is_extension && reader.is_file(&path) {
                let cause = format!("Claude Code takes `{tail}` for part of the path");
                return Some(Self::new(&cause, path));
            }
        }
        None
    }

    /// An import that was written from a folder above, most often the root.
    pub(crate) fn from_above(reader: &Reader, holder: &Path, written: &str) -> Option<Self> {
        // Without an extension it is more often a handle that happens to be a file's name too.
        Path::new(written).extension()?;
        let above = holder.ancestors().skip(2);
        // The nearest folder wins. A file is never meant to import itself.
        let mut paths = above.map(|dir| dir.join(written).clean());
        let path = paths.find(|path| reader.is_file(path) && path != holder)?;
        Some(Self::new("a path counts from the file that holds it", path))
    }

    /// An `@` at the offset `at` that names a file, and that the client reads as a shorter path or
    /// as none. It comes as the import that it was meant to be.
    pub(super) fn misread(
        reader: &Reader,
        holder: &Path,
        document: &Document,
        at: usize,
    ) -> Option<(Import, Self)> {
        let raw = &document.raw;
        let is_in_word = raw[..at].ends_with(|ch: char| !ch.is_whitespace() && ch != '\u{feff}');
        if is_in_word || at < document.frontmatter.end || document.outline().is_quoted(at) {
            return None;
        }
        let rest = &raw[at + 1..lines::line_around(raw, at).end];
        let rest = &rest[..rest.floor_char_boundary(MAX_NAME_BYTES)];
        // Nothing marks the end of a path with spaces, so each extension on the line is tried.
        let mut candidates = rest.match_indices('.').map(|(dot, _)| {
            let after = rest[dot + 1..].trim_start_matches(|ch: char| ch.is_ascii_alphanumeric());
            let written = &rest[..rest.len() - after.len()];
            (written, holder.with_file_name(written).clean())
        });
        let (written, right) = candidates.find(|(_, path)| reader.is_file(path))?;
        let cause = if written.starts_with(|ch: char| ch.is_alphabetic() && !ch.is_ascii()) {
            "a path must start with an ASCII letter, a digit or `./`"
        } else if written.contains(' ') {
            "the path ends at its first space"
        } else {
            return None;
        };
        let import = Import {
            target: written.to_owned(),
            span: at..at + 1 + written.len(),
        };
        Some((import, Self::new(cause, right)))
    }
}

fn in_config_dir(workspace: &Workspace, path: &Path) -> Option<NearMiss> {
    let users = workspace.machine.config();
    let plugins = plugins::enabled(workspace);
    let config = path.ancestors().find(|dir| {
        dir.ends_with(&NAMES.config_dir)
            || users.as_deref() == Some(dir)
            || plugins.iter().any(|plugin| plugin.dir == *dir)
    })?;
    let below = path.strip_prefix(config).ok()?.iter();
    let steps: Vec<_> = below.map(|step| step.to_str()).collect::<Option<_>>()?;
    // A README describes its folder, and is not meant to load.
    if path.file_stem()?.eq_ignore_ascii_case("readme") {
        return None;
    }
    let plain_dirs =
        [ConfigDir::Rules, ConfigDir::Commands, ConfigDir::Agents].map(ConfigDir::name);
    let (cause, right) = match steps[..] {
        [name] if name == NAMES.claude_local_md => (
            "that name is not read in .claude",
            config.with_file_name(name),
        ),
        [dir, .., name] if plain_dirs.contains(&dir) && !name.ends_with(".md") => {
            ("its name doesn't end in .md", path.with_extension("md"))
        }
        [dir, _, ..] if dir == ConfigDir::Skills.name() => {
            return in_skills_dir(workspace, &config.join(dir), &steps[1..], path);
        }
        [dir, _, ..] => {
            let right = LINT_TABLE.names.misspelt_dirs.get(&dir.to_lowercase());
            let right = config.join(right.filter(|right| *right != dir)?);
            ("that folder is not read", right.join(steps[1..].join("/")))
        }
        _ => return None,
    };
    Some(NearMiss::new(cause, right))
}

/// `steps` lead from the folder `skills` to `path`.
fn in_skills_dir(
    workspace: &Workspace,
    skills: &Path,
    steps: &[&str],
    path: &Path,
) -> Option<NearMiss> {
    let reader = &workspace.reader;
    let skill_named = |name: &str| skills.join(name).join(&NAMES.skill_md);
    let stem = path.file_stem()?.to_str()?;
    // A leading `_` or `.` is how people turn a skill off on purpose.
    let is_set_aside = steps[0].starts_with(['_', '.']);
    let frontmatter = |key| {
        Some(
            document_at(workspace, path)?
                .frontmatter
                .get(key)?
                .as_str()?
                .to_owned(),
        )
    };
    match *steps {
        [name]
            if name == NAMES.skill_md
                && let Some(own) = frontmatter("name") =>
        {
            Some(NearMiss::new(FLAT_SKILL, skill_named(&own)))
        }
        [dir, _] if stem == dir && !reader.is_file(&skill_named(dir)) => {
            let miss = NearMiss::new("a skill's file must be named SKILL.md", skill_named(dir));
            Some(miss.likely_if(!is_set_aside && frontmatter("description").is_some()))
        }
        [name] => {
            // A page that a skill refers to is that skill's, and one in capitals is about them all.
            let is_described = |it: Rc<Document>| it.frontmatter.get("description").is_some();
            let is_likely = !is_set_aside
                && stem.to_uppercase() != stem
                && (document_at(workspace, path).is_some_and(is_described)
                    || !workspace
                        .skills()
                        .all
                        .iter()
                        .any(|it| it.raw.contains(name)));
            Some(NearMiss::new(FLAT_SKILL, skill_named(stem)).likely_if(is_likely))
        }
        [dir, name] if stem.eq_ignore_ascii_case("skill") && name != NAMES.skill_md => {
            let cause = "a skill's file must be named SKILL.md, in that case";
            Some(NearMiss::new(cause, skill_named(dir)))
        }
        [group, .., dir, name] if name.eq_ignore_ascii_case(&NAMES.skill_md) => {
            // A skill may carry samples of others, and a plugin has skills of its own.
            let above = path.ancestors().skip(2);
            let mut above = above.take_while(|dir| dir.starts_with(skills));
            let is_part = above.any(|dir| reader.is_file(&dir.join(&NAMES.skill_md)))
                || reader.is_dir(&skills.join(group).join(&NAMES.plugin_dir));
            let miss = NearMiss::new(
                "skills are looked for only one folder deep",
                skill_named(dir),
            );
            Some(miss.likely_if(name == NAMES.skill_md && !is_set_aside && !is_part))
        }
        _ => None,
    }
}

fn misspelt(workspace: &Workspace, path: &Path) -> Option<NearMiss> {
    let dir = path.parent()?;
    let name = path.file_name()?.to_str()?;
    let right = LINT_TABLE.names.misspelt_files.get(&name.to_lowercase());
    let right = dir.join(right.filter(|right| *right != name)?);
    // Where instructions usually stand, a file of nearly their name is nothing else.
    let mut tops = workspace.project.up_to_git_root();
    let is_at_top = workspace.machine.config().is_some_and(|users| users == dir)
        || tops.any(|top| dir == top || dir == top.join(&NAMES.config_dir));
    let cause = "names are matched exactly, and on Linux so is their case";
    Some(NearMiss::new(cause, right).likely_if(is_at_top || !is_page(workspace, dir, path)))
}

/// Among other pages, or in another tool's folder, a `claude.md` is about Claude and not for it.
fn is_page(workspace: &Workspace, dir: &Path, path: &Path) -> bool {
    let names = &LINT_TABLE.names;
    let Ok(below) = path.strip_prefix(&workspace.project.cwd) else {
        return true;
    };
    // A README or a CHANGELOG stands beside code too.
    let is_other_page = |other: &PathBuf| {
        let stem = other.file_stem().unwrap_or_default().to_string_lossy();
        other != path && names.is_markdown(other) && stem.to_uppercase() != stem
    };
    let mut dirs = below.parent().into_iter().flatten();
    names.page_dirs.lead_to(below)
        || names.sample_dirs.lead_to(below)
        || dirs.any(|name| name.as_encoded_bytes().starts_with(b"."))
        || names.page_names.has(path.file_name().unwrap_or_default())
        || workspace.reader.children(dir).iter().any(is_other_page)
        // A site's generator wants frontmatter, and a CLAUDE.md has no use for it.
        || document_at(workspace, path).is_some_and(|it| !it.frontmatter.yaml.is_empty())
}

fn document_at(workspace: &Workspace, path: &Path) -> Option<Rc<Document>> {
    workspace.document(&workspace.reader.canonicalize(path)?)
}
