//! The words for each remedy.

use std::path::Path;

use crate::query::Header;
use crate::query::why::{Obstacle, Occurrence, Remedy};
use crate::spec::NAMES;
use crate::text::format;
use crate::workspace::tools::{AGENT_TOOLS_KEY, DENY_KEY};
use crate::workspace::{Reason, SKILL_OVERRIDES_KEY};

pub(crate) fn render(header: &Header, occurrence: &Occurrence) -> Option<String> {
    Some(match occurrence.remedy.as_ref()? {
        Remedy::MoveWords { to } => {
            format!("Put what must always hold in {}.", file_name(header, to))
        }
        Remedy::Unscope => {
            "Remove `paths` from its frontmatter, if it should hold for every file.".to_owned()
        }
        Remedy::AddImport { to, import } => {
            format!("Add the line `{import}` to {}.", file_name(header, to))
        }
        Remedy::RespellImport { file, line, import } => {
            format!(
                "Write `{import}` at {}:{line}, with a space or a line end after it.",
                header.short(file)
            )
        }
        Remedy::Rename { to } => {
            let mut steps = vec![format!("Move it to {}.", header.short(to))];
            steps.extend(
                occurrence
                    .obstacles
                    .iter()
                    .filter_map(|obstacle| after_move(header, obstacle)),
            );
            steps.join(" ")
        }
        Remedy::Reencode { file } => format!(
            "First save {} as UTF-8, since Claude Code can't read it.",
            header.short(file)
        ),
        Remedy::Merge { into } => format!("Move its text into {}.", header.short(into)),
        Remedy::Link { name } => format!("Make {} a symlink to it.", header.short(name)),
        Remedy::MoveUp { line: Some(line) } => {
            format!("Move what matters above line {line}, and the rest to a file of its own.")
        }
        Remedy::MoveUp { line: None } => {
            "Move what matters to the top, and the rest to a file of its own.".to_owned()
        }
        Remedy::MoveInside { can_approve: true } => {
            "Move it into the working folder, or approve outside imports when Claude Code asks."
                .to_owned()
        }
        Remedy::MoveInside { can_approve: false } => "Move it into the working folder.".to_owned(),
        Remedy::Reload {
            compaction_helps: true,
        } => "Run /compact or /clear, or start a new session.".to_owned(),
        Remedy::Reload {
            compaction_helps: false,
        } => "Run /clear, or start a new session.".to_owned(),
        Remedy::RaiseBudget { by } => format!("Shorten the descriptions, or raise {by}."),
        Remedy::Lift => occurrence
            .obstacles
            .iter()
            .find_map(|obstacle| lift(header, obstacle))?,
    })
}

fn file_name(header: &Header, path: &Path) -> String {
    let short = header.short(path);
    if short == NAMES.claude_md {
        format!("the project's {short}")
    } else {
        short
    }
}

/// How to undo an obstacle, where that takes no more than the obstacle says.
fn lift(header: &Header, obstacle: &Obstacle) -> Option<String> {
    let words = match obstacle {
        Obstacle::Rejected { reason, import } => {
            return lift_rejection(header, reason, import.is_some());
        }
        Obstacle::InComment => "Take it out of the comment.",
        Obstacle::InFrontmatter => "Move it below the frontmatter.",
        Obstacle::BrokenFrontmatter { mistake, .. } => {
            return Some(format::capitalized(mistake.next_step()) + ".");
        }
        Obstacle::WrongEncoding => "Save it as UTF-8.",
        Obstacle::CompactionHook => "Print it from a SessionStart hook whose matcher is `compact`.",
        Obstacle::TextLink(link) => {
            return Some(format!(
                "Run `git config core.symlinks true`, delete {} and check it out again; on Windows \
                 that takes Developer Mode. Or put a copy in its place.",
                header.short(&link.path)
            ));
        }
        Obstacle::HookCut { .. } => "Have the hook print less, or split it into several hooks.",
        Obstacle::FolderUntouched { .. } => "Move it to the project's own .claude/skills.",
        Obstacle::Hidden { by: "description" } => "Give it a description.",
        Obstacle::Hidden {
            by: SKILL_OVERRIDES_KEY,
        } => "Take it out of `skillOverrides`, if Claude should invoke it by itself.",
        Obstacle::Hidden { by: DENY_KEY } => {
            "Take the tool that runs it out of `permissions.deny`."
        }
        Obstacle::Hidden {
            by: AGENT_TOOLS_KEY,
        } => "Add the tool that runs it to the agent's `tools`.",
        Obstacle::Hidden { by } => {
            return Some(format!(
                "Remove `{by}`, if Claude should invoke it by itself."
            ));
        }
        Obstacle::Squeezed { .. } => "Shorten the description.",
        Obstacle::Compacted { .. } => {
            "Invoke it by name, or update Claude Code, which now lists skills again."
        }
        _ => return None,
    };
    Some(words.to_owned())
}

fn lift_rejection(header: &Header, reason: &Reason, is_import: bool) -> Option<String> {
    Some(match reason {
        Reason::Missing => "Correct the path, which counts from the importing file.".to_owned(),
        Reason::Unreadable => "Make it a readable file.".to_owned(),
        Reason::Excluded { settings, .. } => {
            format!("Take that pattern out of {}.", header.short(settings))
        }
        Reason::Extension if is_import => {
            "Give it the extension .md, and import it by that name.".to_owned()
        }
        Reason::Extension => {
            "Keep the text in the rule itself, or link it to a .md file.".to_owned()
        }
        Reason::TooLarge => "Shorten it.".to_owned(),
        Reason::Blank => "Write its text outside comments and frontmatter.".to_owned(),
        Reason::LacksKey("name") => {
            "Give it a `name`, without `:`, and a `description`.".to_owned()
        }
        Reason::LacksKey(key) => format!("Give it a `{key}`."),
        Reason::Shadowed { .. } => "Give one of them another name.".to_owned(),
        Reason::TurnedOff { by } => format!("Remove {by}."),
        Reason::AboveRepository => {
            "Copy or link it into this repository's .claude, or move it to ~/.claude.".to_owned()
        }
        Reason::GitIgnored => "Move it to the project's own .claude/skills.".to_owned(),
        Reason::PluginOff {
            id,
            settings: Some(file),
        } => {
            format!(
                "Set `{id}` to true under `enabledPlugins` in {}.",
                header.short(file)
            )
        }
        Reason::PluginOff { id, settings: None } => {
            format!("Set `{id}` to true under `enabledPlugins` in your settings.")
        }
        Reason::PluginElsewhere { id } => {
            format!("Install it here too, with `/plugin install {id}`.")
        }
        Reason::Waiting { .. } => "Remove `paths` from its frontmatter.".to_owned(),
        Reason::NotForAgent { .. } => {
            "Have Claude repeat it in the agent's task, or send an agent that gets it.".to_owned()
        }
        Reason::TooDeep | Reason::Outside | Reason::TooOld => return None,
    })
}

/// What else a misnamed file needs before it can load.
fn after_move(header: &Header, obstacle: &Obstacle) -> Option<String> {
    match obstacle {
        Obstacle::NoMatch {
            is_all: true,
            respelt: Some(pattern),
            ..
        } => Some(format!("Write its pattern as `{pattern}`.")),
        Obstacle::NoMatch { is_all: true, .. } => {
            Some("Point its `paths` at files that exist.".to_owned())
        }
        Obstacle::WrongEncoding | Obstacle::BrokenFrontmatter { .. } => lift(header, obstacle),
        _ => None,
    }
}
