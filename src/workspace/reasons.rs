//! Why the client turns a file down and what mends that, in the words of both `why` and `lint`.

use std::path::Path;

use super::Reason;
use crate::spec::Spec;
use crate::text::format::counted;

impl Reason {
    /// The cause, to follow "it". `show` writes a path as the report does.
    pub(crate) fn cause(&self, spec: &Spec, show: impl Fn(&Path) -> String) -> String {
        match self {
            Self::Missing => "doesn't exist".to_owned(),
            Self::Unreadable => "can't be read".to_owned(),
            Self::Excluded { pattern, settings } => {
                let settings = show(settings);
                format!("is excluded by `{pattern}` in the claudeMdExcludes of {settings}")
            }
            Self::TooDeep => {
                let hops = counted(spec.loading.imports.hops, "import");
                format!("is more than {hops} away, which is as far as Claude Code goes")
            }
            Self::Outside => {
                "lies outside the working folder, and outside imports are not approved".to_owned()
            }
            Self::Extension => "is a type of file that Claude Code doesn't import".to_owned(),
            Self::TooLarge => {
                let max = spec.loading.max_file_bytes >> 20;
                format!("is over {max} MiB, so Claude Code skips it")
            }
            Self::Blank => "is blank once its frontmatter and comments are taken out".to_owned(),
            Self::LacksKey(key) => format!("lacks the valid `{key}` that an agent needs"),
            Self::Shadowed { by } => format!("is shadowed by {}", show(by)),
            Self::TooOld => format!("is not read by Claude Code {}", spec.version),
            Self::TurnedOff { by } => format!("is turned off by {by}"),
            Self::NotForAgent { agent } => {
                format!("loads at the start of a session, which agent {agent} goes without")
            }
            Self::GitIgnored => {
                "lies in a folder that git ignores, where Claude Code looks for no skills".into()
            }
            Self::AboveRepository => {
                "lies above this repository's root, where Claude Code stops looking".to_owned()
            }
            Self::PluginOff { id, settings } => match settings.as_deref().map(show) {
                Some(file) => format!("belongs to the plugin {id}, which {file} turns off"),
                None => format!("belongs to the plugin {id}, which is not enabled here"),
            },
            Self::PluginElsewhere { id } => {
                format!("belongs to the plugin {id}, which is installed for another project")
            }
            Self::Waiting { patterns, .. } => format!(
                "waits for a file that matches `{}`, and has not loaded in this window",
                patterns.join("`, `")
            ),
        }
    }

    /// What undoes it, as a clause. A caller that knows more of the file may know a better one.
    pub(crate) fn remedy(&self, show: impl Fn(&Path) -> String) -> String {
        let remedy = match self {
            Self::Missing => "correct the path, which counts from the importing file",
            Self::Unreadable => "make it a readable file",
            Self::Excluded { settings, .. } => {
                &format!("take that pattern out of {}", show(settings))
            }
            Self::TooDeep => "import it from a file nearer to the top",
            Self::Outside => {
                "make the importing CLAUDE.md a symlink to it, or move its text into a rule"
            }
            Self::Extension => "import it by a name that ends in .md, such as a symlink's",
            Self::TooLarge => "split it into several files",
            Self::Blank => "write its text outside comments and frontmatter",
            Self::LacksKey("name") => "give it a `name`, without `:`, and a `description`",
            Self::LacksKey(key) => &format!("give it a `{key}`"),
            Self::Shadowed { .. } => "give one of them another name",
            Self::TooOld => "update Claude Code",
            Self::TurnedOff { by } => &format!("remove {by}"),
            Self::NotForAgent { .. } => {
                "have Claude repeat it in the agent's task, or send an agent that gets it"
            }
            Self::GitIgnored => "move it to the project's own .claude/skills",
            Self::AboveRepository => {
                "copy or link it into this repository's .claude, or move it to ~/.claude"
            }
            Self::PluginOff { id, settings } => {
                let file = settings.as_deref().map_or("your settings".to_owned(), show);
                &format!("set `{id}` to true under `enabledPlugins` in {file}")
            }
            Self::PluginElsewhere { id } => {
                &format!("install it here too, with `/plugin install {id}`")
            }
            Self::Waiting { .. } => "remove `paths` from its frontmatter",
        };
        remedy.to_owned()
    }

    /// Its name in JSON.
    pub(crate) fn slug(&self) -> &'static str {
        self.into()
    }
}
