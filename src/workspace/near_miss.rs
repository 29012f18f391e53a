//! Files that were meant to load and are a little off: in their name or in their folder.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Document, Workspace, plugins};
use crate::spec::{ConfigDir, LINT_TABLE, NAMES};

/// A file can be off in its folder, its depth and its name at once.
const MAX_SLIPS: usize = 3;

/// A file that the client passes over, and where it would be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NearMiss {
    pub slip: Slip,
    pub right: PathBuf,
    /// False where the file may well be meant as something else, such as a page about Claude.
    pub is_likely: bool,
}

/// What is off. Each reads as the end of "It never loads, because".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Slip {
    #[strum(to_string = "that name is not read in .claude")]
    LocalInConfigDir,
    #[strum(to_string = "its name doesn't end in .md")]
    Extension,
    #[strum(to_string = "a skill needs a folder of its own")]
    FlatSkill,
    #[strum(to_string = "a skill's file must be named SKILL.md, in that case")]
    SkillName,
    #[strum(to_string = "skills are looked for only one folder deep")]
    SkillTooDeep,
    #[strum(to_string = "that folder is not read")]
    DirName,
    #[strum(to_string = "names are matched exactly, and on Linux so is their case")]
    FileName,
}

impl NearMiss {
    /// How the Markdown file at `path` is off, if it is. The first slip is named, and `right` mends
    /// them all.
    pub(crate) fn find(workspace: &Workspace, path: &Path) -> Option<Self> {
        let first_slip =
            |path: &Path| in_config_dir(workspace, path).or_else(|| misspelt(workspace, path));
        let mut miss = first_slip(path)?;
        for _ in 1..MAX_SLIPS {
            let Some(next) = first_slip(&miss.right) else {
                break;
            };
            miss.right = next.right;
        }
        Some(miss)
    }

    fn likely(slip: Slip, right: PathBuf) -> Self {
        Self {
            slip,
            right,
            is_likely: true,
        }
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
    let steps: Vec<_> = path
        .strip_prefix(config)
        .ok()?
        .iter()
        .map(|step| step.to_str())
        .collect::<Option<_>>()?;
    if path.file_stem()?.eq_ignore_ascii_case("readme") {
        return None;
    }
    let holds_plain_markdown = |dir| {
        [ConfigDir::Rules, ConfigDir::Commands, ConfigDir::Agents]
            .map(ConfigDir::name)
            .contains(&dir)
    };
    match steps[..] {
        [name] if name == NAMES.claude_local_md => Some(NearMiss::likely(
            Slip::LocalInConfigDir,
            config.with_file_name(name),
        )),
        [dir, .., name] if holds_plain_markdown(dir) && !name.ends_with(".md") => {
            Some(NearMiss::likely(Slip::Extension, path.with_extension("md")))
        }
        [dir, _, ..] if dir == ConfigDir::Skills.name() => {
            in_skills_dir(workspace, &config.join(dir), &steps[1..], path)
        }
        [dir, _, ..] => {
            let right = LINT_TABLE
                .names
                .misspelt_dirs
                .get(&dir.to_lowercase())
                .filter(|right| *right != dir)?;
            Some(NearMiss::likely(
                Slip::DirName,
                config.join(right).join(steps[1..].join("/")),
            ))
        }
        _ => None,
    }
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
    let is_set_aside = steps[0].starts_with(['_', '.']);
    match *steps {
        [_] => {
            let is_described = || {
                document_at(workspace, path)
                    .is_some_and(|it| it.frontmatter.get("description").is_some())
            };
            // A page that several skills refer to is theirs, and no skill itself.
            let is_shared = || {
                workspace
                    .skills()
                    .all
                    .iter()
                    .any(|skill| skill.raw.contains(steps[0]))
            };
            let is_likely =
                !is_set_aside && stem.to_uppercase() != stem && (is_described() || !is_shared());
            Some(NearMiss {
                slip: Slip::FlatSkill,
                right: skill_named(stem),
                is_likely,
            })
        }
        [dir, name] if stem.eq_ignore_ascii_case("skill") && name != NAMES.skill_md => {
            Some(NearMiss::likely(Slip::SkillName, skill_named(dir)))
        }
        [group, .., dir, name] if name.eq_ignore_ascii_case(&NAMES.skill_md) => {
            // A skill may carry samples of others, and a plugin has skills of its own.
            let mut above = path
                .ancestors()
                .skip(2)
                .take_while(|step| step.starts_with(skills));
            let is_in_skill = above.any(|dir| reader.is_file(&dir.join(&NAMES.skill_md)));
            let is_in_plugin = reader.is_dir(&skills.join(group).join(&NAMES.plugin_dir));
            let is_likely =
                name == NAMES.skill_md && !is_set_aside && !is_in_skill && !is_in_plugin;
            Some(NearMiss {
                slip: Slip::SkillTooDeep,
                right: skill_named(dir),
                is_likely,
            })
        }
        _ => None,
    }
}

fn misspelt(workspace: &Workspace, path: &Path) -> Option<NearMiss> {
    let dir = path.parent()?;
    let name = path.file_name()?.to_str()?;
    let right = LINT_TABLE
        .names
        .misspelt_files
        .get(&name.to_lowercase())
        .filter(|right| *right != name)?;
    let is_at_top = workspace.machine.config().is_some_and(|users| users == dir)
        || workspace
            .project
            .up_to_git_root()
            .any(|top| dir == top || dir == top.join(&NAMES.config_dir));
    Some(NearMiss {
        slip: Slip::FileName,
        right: dir.join(right),
        is_likely: is_at_top || !is_page(workspace, path),
    })
}

/// Among other pages, or in another tool's folder, a `claude.md` is about Claude and not for it.
fn is_page(workspace: &Workspace, path: &Path) -> bool {
    let names = &LINT_TABLE.names;
    let (Ok(below), Some(dir)) = (path.strip_prefix(&workspace.project.cwd), path.parent()) else {
        return true;
    };
    let is_other_page = |other: &PathBuf| {
        let stem = other.file_stem().unwrap_or_default().to_string_lossy();
        other != path && names.is_markdown(other) && stem.to_uppercase() != stem
    };
    names.page_dirs.lead_to(below)
        || names.sample_dirs.lead_to(below)
        || below.parent().is_some_and(|dirs| {
            dirs.iter()
                .any(|step| step.as_encoded_bytes().starts_with(b"."))
        })
        || path
            .file_name()
            .is_some_and(|name| names.page_names.has(name))
        || workspace.reader.children(dir).iter().any(is_other_page)
        || document_at(workspace, path)
            .is_some_and(|document| !document.frontmatter.yaml.is_empty())
}

fn document_at(workspace: &Workspace, path: &Path) -> Option<Rc<Document>> {
    workspace.document(&workspace.reader.canonicalize(path)?)
}
