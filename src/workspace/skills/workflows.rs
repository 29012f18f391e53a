//! Saved workflows: scripts that the skill listing names by their `meta`.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::skill::{self, Skill, SkillPlace};
use crate::spec::ConfigDir;
use crate::workspace::settings::WORKFLOWS_KEY;
use crate::workspace::{Workspace, dirs, plugins};

/// The user's, the project's and the plugins' workflows, by name.
pub(super) fn saved(workspace: &Workspace) -> Vec<Skill> {
    let own = [dirs::personal, dirs::project]
        .map(|find| find(workspace, ConfigDir::Workflows))
        .concat();
    let own = own
        .into_iter()
        .map(|(dir, level)| (dir, SkillPlace::Start(level)));
    let of_plugins = plugins::enabled(workspace).iter().map(|plugin| {
        (
            plugin.dir.join(ConfigDir::Workflows.name()),
            SkillPlace::Plugin(plugin),
        )
    });
    let mut found = Vec::new();
    for (dir, place) in own.chain(of_plugins) {
        let files = workspace.reader.children(&dir);
        let scripts = files
            .iter()
            .filter(|path| path.extension().is_some_and(|extension| extension == "js"));
        found.extend(scripts.filter_map(|path| read(workspace, path, place)));
    }
    found.sort_by_cached_key(|workflow| workflow.name.to_lowercase());
    found
}

fn read(workspace: &Workspace, path: &Path, place: SkillPlace) -> Option<Skill> {
    let script = workspace
        .reader
        .text_within(path, workspace.spec.loading.listing.command_bytes)?;
    let (_, meta) = script.split_once("export const meta")?;
    let parts = [
        Some(member(meta, "description")?),
        member(meta, "whenToUse"),
    ];
    let description = parts.into_iter().flatten().collect::<Vec<_>>().join(" - ");
    let turned_off_by = workspace.settings.all_turned_off_by().or(workspace
        .settings
        .workflows_disabled()
        .then_some(WORKFLOWS_KEY));
    Some(skill::workflow(
        workspace,
        path,
        &member(meta, "name")?,
        &description,
        place,
        turned_off_by,
    ))
}

/// The string under `key` in the object that `source` starts with. `meta` is a literal, so no
/// script has to run.
fn member(source: &str, key: &str) -> Option<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            r#"(?s)//[^\n]*|/\*.*?\*/|[{}]|(?:["']?(?<key>\w+)["']?\s*:\s*)?"#,
            r#"(?<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"#,
        );
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut depth = 0;
    for token in TOKEN.captures_iter(source) {
        match &token[0] {
            "{" => depth += 1,
            "}" if depth <= 1 => break,
            "}" => depth -= 1,
            _ if depth == 1 && token.name("key").is_some_and(|own| own.as_str() == key) => {
                let quoted = &token["text"];
                return Some(
                    quoted[1..quoted.len() - 1]
                        .replace("\\n", "\n")
                        .replace('\\', ""),
                );
            }
            _ => {}
        }
    }
    None
}
