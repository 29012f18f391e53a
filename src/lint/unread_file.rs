//! `unread-file`

use std::path::{Path, PathBuf};

use super::table::TABLE;
use super::{About, Finding, Lint, Severity, Survey};
use crate::repository::shown;
use crate::rules::loading::NAMES;
use crate::words::figure;
use crate::workspace::{Document, Reason, Rejection};

pub static LINT: Lint = Lint {
    name: "unread-file",
    severity: Severity::Warning,
    summary: "instructions under a name, case, extension or folder that the client doesn't read",
    explanation: "\
Claude Code looks for exact names and says nothing about near misses: `claude.md`, a rule that ends in `.mdc`, \
`.claude/rule/`, `skill.md`, or a skill that is not exactly one folder below `.claude/skills`. A name in the wrong \
case may work on macOS and Windows, and fails on Linux.

Rename or move the file. Pages of documentation, other tools' folders and files that an import loads are not \
reported.",
    about: About::File,
    check,
};

/// Why a file is passed over, and where it would be read.
type Slip = (&'static str, PathBuf);

fn check(survey: &Survey) -> Vec<Finding> {
    let unread = |path: &&Path| {
        let (cause, right) = in_dot_claude(survey, path).or_else(|| misspelt(survey, path))?;
        let is_open = survey.reader().real(&right).is_none() && !survey.reaches(&survey.reader().real(path)?);
        let (real, document) = survey.open(path).filter(|(_, document)| is_open && !document.text.trim().is_empty())?;
        Some(never_loads(survey, &real, &document, cause, &format!("move it to {}", shown(&right))))
    };
    let linked = survey.rejections().filter_map(|rejection| linked_rule(survey, rejection));
    survey.markdown.iter().filter_map(unread).chain(linked).collect()
}

/// A rule may link only to a file that it could import, which another editor's `.mdc` is not.
fn linked_rule(survey: &Survey, rejection: &Rejection) -> Option<Finding> {
    let is_refused = rejection.import.is_none() && rejection.reason == Reason::Extension;
    let (real, document) = is_refused.then(|| survey.open(&rejection.path))??;
    let cause = format!("the rule {} can't link to this type of file", shown(&rejection.path));
    Some(never_loads(survey, &real, &document, &cause, "keep the text in that rule, and make this file the link"))
}

fn never_loads(survey: &Survey, real: &Path, document: &Document, cause: &str, next_step: &str) -> Finding {
    let tokens = survey.count(&document.text);
    let message = format!("this file of {} tokens never loads, because {cause}", figure(tokens));
    Finding::new(real, message, next_step).costing(tokens)
}

fn in_dot_claude(survey: &Survey, path: &Path) -> Option<Slip> {
    let home = path.ancestors().find(|step| step.ends_with(".claude"))?;
    let steps: Vec<_> = path.strip_prefix(home).ok()?.iter().map(|step| step.to_str()).collect::<Option<_>>()?;
    let is_skill = || survey.open(path).is_some_and(|(_, document)| document.frontmatter.get("description").is_some());
    let has_skill = |folder: &Path| survey.reader().real(&folder.join(&NAMES.skill)).is_some();
    let skill = |name: &str| home.join("skills").join(name).join(&NAMES.skill);
    let stem = path.file_stem()?.to_str().filter(|stem| !stem.eq_ignore_ascii_case("readme"))?;
    match steps[..] {
        [name] if name == NAMES.local => Some(("that name is not read in .claude", home.with_file_name(steps[0]))),
        ["rules" | "commands" | "agents", .., name] if !name.ends_with(".md") => {
            Some(("its name doesn't end in .md", path.with_extension("md")))
        }
        ["skills", _] if !stem.starts_with(['_', '.']) && stem.to_uppercase() != stem && is_skill() => {
            Some(("a skill needs a folder of its own", skill(stem)))
        }
        ["skills", folder, name] if stem.eq_ignore_ascii_case("skill") && name != NAMES.skill => {
            Some(("a skill's file must be named SKILL.md, in that case", skill(folder)))
        }
        ["skills", group, .., folder, name] if name == NAMES.skill && !group.starts_with(['_', '.']) => {
            let mut above = path.ancestors().skip(2).take_while(|step| *step != home);
            let is_plugin = survey.reader().is_folder(&home.join("skills").join(group).join(".claude-plugin"));
            (!above.any(has_skill) && !is_plugin).then(|| ("skills are looked for only one folder deep", skill(folder)))
        }
        [folder, _, ..] => {
            let right = TABLE.names.misspelt_folders.get(&folder.to_lowercase()).filter(|right| *right != folder)?;
            Some(("that folder is not read", home.join(right).join(steps[1..].join("/"))))
        }
        _ => None,
    }
}

fn misspelt(survey: &Survey, path: &Path) -> Option<Slip> {
    let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
    let right = TABLE.names.misspelt_files.get(&name.to_lowercase()).filter(|right| *right != name)?;
    let below = path.strip_prefix(survey.cwd()).ok()?;
    let is_at_top = folder == survey.cwd() || folder == survey.cwd().join(".claude");
    // Among other pages, or in another tool's folder, a file of this name is about Claude and not for it.
    let is_page = || {
        let is_plain_page = |other: &PathBuf| {
            let stem = other.file_stem().unwrap_or_default().to_string_lossy();
            other != path && TABLE.names.is_markdown(other) && stem.to_uppercase() != stem
        };
        TABLE.names.page_folders.lead_to(below)
            || TABLE.names.sample_folders.lead_to(below)
            || below.parent().is_some_and(|it| it.iter().any(|step| step.as_encoded_bytes().starts_with(b".")))
            || name == "agents.md"
            || survey.reader().children(folder).iter().any(is_plain_page)
            || survey.open(path).is_some_and(|(_, document)| !document.frontmatter.yaml.is_empty())
    };
    (is_at_top || !is_page()).then(|| ("names are matched exactly, and on Linux so is their case", folder.join(right)))
}
