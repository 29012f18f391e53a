//! The words for each link, obstacle and fate.

use std::ops::RangeInclusive;

use crate::query::Header;
use crate::query::why::{Holder, Link, Obstacle, Occurrence, Remedy, ScopeSlip, Withheld};
use crate::spec::Fate;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::format;
use crate::text::format::{counted, figure};
use crate::tokens::Tokens;
use crate::workspace::tools::AGENT_TOOLS_KEY;
use crate::workspace::{DefeatedScope, Loss, Reason};

/// The room that the runs of prompts may take in a sentence.
const RUNS_WIDTH: usize = 60;

/// How an occurrence came into the window, and what keeps any of it out.
pub(crate) fn why(header: &Header, occurrence: &Occurrence) -> String {
    let it = match occurrence.holder {
        Holder::Itself => "It",
        Holder::File => "Its file",
        Holder::Skill => "Its skill",
    };
    let mut sentences = Vec::new();
    if occurrence.is_in_window() {
        let links: Vec<_> = occurrence
            .chain
            .iter()
            .map(|step| link(header, step))
            .collect();
        sentences.push(format!(
            "{it} {} ({} tokens).",
            links.join(", which "),
            figure(occurrence.tokens)
        ));
    }
    sentences.extend(occurrence.scope_slip.as_ref().map(scope_slip));
    sentences.extend(absence(&occurrence.absent_at));
    sentences.extend(
        occurrence
            .obstacles
            .iter()
            .map(|one| obstacle(header, it, one)),
    );
    sentences.join(" ")
}

pub(crate) fn withheld(withheld: &Withheld) -> String {
    match withheld {
        Withheld::FromAll => {
            "None is given the conversation, only the task that Claude writes.".to_owned()
        }
        Withheld::From(types) => format!("These start without it: {}.", types.join(", ")),
    }
}

fn scope_slip(slip: &ScopeSlip) -> String {
    match slip {
        ScopeSlip::Import(DefeatedScope::Own) => {
            "An import loads it always, whatever its `paths`.".to_owned()
        }
        ScopeSlip::Import(DefeatedScope::Importer) => {
            "It loads in every session, since a rule's `paths` don't hold for its imports."
                .to_owned()
        }
        ScopeSlip::ForeignKey(key) => {
            format!("Claude Code ignores its `{key}`, and scopes a rule by `paths` alone.")
        }
    }
}

fn absence(runs: &[RangeInclusive<usize>]) -> Option<String> {
    let words = runs.iter().map(|run| {
        if run.start() == run.end() {
            run.start().to_string()
        } else {
            format!("{} to {}", run.start(), run.end())
        }
    });
    let words: Vec<_> = words.collect();
    let is_one = matches!(runs, [run] if run.start() == run.end());
    let noun = if is_one { "prompt" } else { "prompts" };
    (!runs.is_empty()).then(|| {
        format!(
            "It was absent at {noun} {}.",
            format::listed(&words, RUNS_WIDTH)
        )
    })
}

fn link(header: &Header, link: &Link) -> String {
    match link {
        Link::Start => "loads at the start of every session".to_owned(),
        Link::BuiltIn => "is part of what Claude Code itself sends".to_owned(),
        Link::Import {
            by,
            line: Some(line),
        } => format!("is imported by {}:{line}", header.short(by)),
        Link::Import { by, line: None } => format!("is imported by {}", header.short(by)),
        Link::Touch {
            pattern,
            touched,
            prompt,
        } => {
            let file = touched
                .as_ref()
                .map_or_else(|| "a file".to_owned(), |path| header.short(path));
            let cause = pattern.as_ref().map_or_else(
                || "was touched in its folder".to_owned(),
                |pattern| format!("matched `{pattern}`"),
            );
            format!("loaded {}, when {file} {cause}", at(*prompt))
        }
        Link::Read { times: 1, prompt } => format!("was read {}", at(*prompt)),
        Link::Read { times, prompt } => format!("was read {times} times, last {}", at(*prompt)),
        Link::Written { prompt } => format!("was changed {}", at(*prompt)),
        Link::Listed => "is in the listing".to_owned(),
        Link::Invoked { prompt } => format!("was invoked {}", at(*prompt)),
        Link::Restored => "was brought back by the last compaction".to_owned(),
        Link::Typed { prompt } => format!("is in prompt {prompt}"),
        Link::Summary => "is in the last compaction's summary".to_owned(),
        Link::Said { by, prompt } => format!("came in {}, with {by}", at(*prompt)),
    }
}

/// `it` names what the client loads or turns down.
fn obstacle(header: &Header, it: &str, obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Rejected {
            reason,
            import: None,
        } => format!("{it} {}.", rejection(header, reason)),
        Obstacle::Rejected {
            reason,
            import: Some((by, line)),
        } => {
            format!(
                "{}:{line} imports {}, but it {}.",
                header.short(by),
                it.to_lowercase(),
                rejection(header, reason)
            )
        }
        Obstacle::FolderUntouched { dir } => {
            format!(
                "{it} waits for a read in {}/, and has not loaded in this window.",
                header.short(dir)
            )
        }
        Obstacle::PastCut { line } => {
            format!("Claude Code cuts the file at line {line}, and the rest is not sent.")
        }
        Obstacle::InComment => {
            "It stands in an HTML comment, which Claude Code takes out.".to_owned()
        }
        Obstacle::InFrontmatter => {
            "It stands in the frontmatter, which Claude Code takes out.".to_owned()
        }
        Obstacle::BrokenFrontmatter { mistake, line } => {
            format!("At line {line}, {}.", mistake.message())
        }
        Obstacle::WrongEncoding => {
            "The file is not UTF-8, so Claude doesn't get it as it was written.".to_owned()
        }
        Obstacle::Newer => {
            "The file was added or changed after this session loaded its instructions.".to_owned()
        }
        Obstacle::Compacted { prompt } => {
            format!("It was there until the compaction at prompt {prompt} summarized it.")
        }
        Obstacle::OnlyNamed => "Only its path came back.".to_owned(),
        Obstacle::OutOfReach => {
            "Claude Code doesn't look for it there, in a session that starts in this folder."
                .to_owned()
        }
        Obstacle::Misnamed(miss) => {
            format!(
                "{it} never loads, because {}. Claude Code looks for {}.",
                miss.slip,
                header.short(&miss.right)
            )
        }
        Obstacle::BrokenImport {
            by,
            line,
            written,
            meant,
        } => {
            let cause = &meant.slip;
            format!(
                "The import `@{written}` at {}:{line} finds nothing, because {cause}.",
                header.short(by)
            )
        }
        Obstacle::NoMatch {
            patterns,
            is_all,
            respelt,
        } => {
            let what = if *is_all {
                "its `paths`".to_owned()
            } else {
                format!("`{}`", patterns.join("` or `"))
            };
            let hint = respelt
                .as_ref()
                .map(|pattern| format!(" Written as `{pattern}`, it would match."))
                .unwrap_or_default();
            format!("No file matches {what}, unless git ignores it.{hint}")
        }
        Obstacle::MatchesElsewhere => {
            "Only files outside the working folder match, and reading those loads no rule."
                .to_owned()
        }
        Obstacle::ShellRead { path, prompt } => format!(
            "At prompt {prompt} Claude read {} through the shell, which didn't load it \
             as the Read tool does.",
            header.short(path)
        ),
        Obstacle::ShellWrite { path, prompt } => format!(
            "At prompt {prompt} Claude wrote {} through the shell, which loads nothing.",
            header.short(path)
        ),
        Obstacle::ToolWrite { path, prompt } => format!(
            "At prompt {prompt} Claude wrote {}, but in Claude Code {} only a read loads it.",
            header.short(path),
            header.spec.version
        ),
        Obstacle::CompactionHook => "A PreCompact or PostCompact hook prints it. Claude sees that \
             only in the result of /compact, so an automatic compaction loses it."
            .to_owned(),
        Obstacle::TextLink(link) => format!(
            "{} holds only the path of {}, like a symlink that git checked out as text, and \
             Claude Code doesn't follow it.",
            header.short(&link.path),
            header.short(&link.target)
        ),
        Obstacle::HookCut { hook, chars } => format!(
            "The hook {hook} printed it among {}. Past {}, Claude Code sends only a \
             preview of the start.",
            counted(*chars, "character"),
            figure(TRANSCRIPT.max_hook_chars as Tokens)
        ),
        Obstacle::Unread => "Nothing has read or imported it.".to_owned(),
        Obstacle::Missing => "There is no such file.".to_owned(),
        Obstacle::Unlogged => "The transcript doesn't show that it was read or loaded.".to_owned(),
        Obstacle::NotInvoked => {
            "A skill's text loads only when it is invoked, and it hasn't been.".to_owned()
        }
        Obstacle::Hidden { by: "description" } => {
            "A plugin's skill is listed only if it has a description.".to_owned()
        }
        Obstacle::Hidden {
            by: AGENT_TOOLS_KEY,
        } => "This agent lacks the tool that runs it.".to_owned(),
        Obstacle::Hidden { by } => format!("`{by}` hides it from Claude."),
        Obstacle::Squeezed {
            loss: Loss::Cut,
            chars,
        } => {
            format!(
                "Its description is cut at {}.",
                counted(*chars, "character")
            )
        }
        Obstacle::Squeezed {
            loss: Loss::Dropped,
            chars,
        } => {
            format!(
                "Only its name is shown, as the listing is over its {}.",
                counted(*chars, "character")
            )
        }
        Obstacle::Forks => format!("{it} runs in a subagent, which returns only its result."),
    }
}

fn rejection(header: &Header, reason: &Reason) -> String {
    let spec = header.spec;
    match reason {
        Reason::Missing => "doesn't exist".to_owned(),
        Reason::Unreadable => "can't be read".to_owned(),
        Reason::Excluded { pattern, settings } => {
            format!(
                "is excluded by `{pattern}` in the claudeMdExcludes of {}",
                header.short(settings)
            )
        }
        Reason::TooDeep => format!(
            "is more than {} away, which is as far as Claude Code goes",
            counted(spec.loading.imports.hops, "import")
        ),
        Reason::Outside => {
            "lies outside the working folder, and outside imports are not approved".to_owned()
        }
        Reason::Extension => "has an extension that Claude Code doesn't import".to_owned(),
        Reason::TooLarge => format!(
            "is over {} MiB, so Claude Code skips it",
            spec.loading.max_file_bytes >> 20
        ),
        Reason::Blank => "is blank once its frontmatter and comments are taken out".to_owned(),
        Reason::LacksKey(key) => format!("is no agent, as its frontmatter has no valid `{key}`"),
        Reason::Shadowed { by } => format!("is shadowed by {}", header.short(by)),
        Reason::TooOld => format!("is not read by Claude Code {}", spec.version),
        Reason::TurnedOff { by } => format!("is turned off by {by}"),
        Reason::NotForAgent { agent } => {
            format!("loads at the start of a session, which agent {agent} goes without")
        }
        Reason::GitIgnored => {
            "lies in a folder that git ignores, where Claude Code looks for no skills".to_owned()
        }
        Reason::AboveRepository => {
            "lies above this repository's root, where Claude Code stops looking".to_owned()
        }
        Reason::PluginOff {
            id,
            settings: Some(file),
        } => {
            format!(
                "belongs to the plugin {id}, which {} turns off",
                header.short(file)
            )
        }
        Reason::PluginOff { id, settings: None } => {
            format!("belongs to the plugin {id}, which is not enabled here")
        }
        Reason::PluginElsewhere { id } => {
            format!("belongs to the plugin {id}, which is installed for another project")
        }
        Reason::Waiting { patterns, .. } => {
            format!(
                "waits for a file that matches `{}`, and has not loaded in this window",
                patterns.join("`, `")
            )
        }
    }
}

/// What the next compaction does, where there is something to lose or gain.
pub(crate) fn fate(header: &Header, occurrence: &Occurrence) -> Option<String> {
    let cut = occurrence.cut_line.map_or_else(
        || "loses its end".to_owned(),
        |line| format!("loses line {line} on"),
    );
    let slots = header.spec.survival.files.slots;
    Some(match occurrence.fate {
        Some(Fate::Reloaded) if occurrence.needs_manual_compaction() => {
            "The hook runs again.".to_owned()
        }
        Some(Fate::Stays) => "It stays as it is.".to_owned(),
        Some(Fate::Reloaded) => "It is loaded again, with any changes.".to_owned(),
        Some(Fate::Reread) => {
            format!("It comes back, as long as it is among the {slots} files changed last.")
        }
        Some(Fate::Reference) => "Only its path comes back.".to_owned(),
        Some(Fate::Reinjected)
            if occurrence.holder == Holder::Skill && occurrence.cut_line.is_some() =>
        {
            format!("This mention is put back, but the skill {cut}, which has another.")
        }
        Some(Fate::Reinjected) => "It is put back.".to_owned(),
        Some(Fate::Truncated) => format!("The skill is put back, but it {cut}."),
        Some(Fate::Briefed) => "ctxplan's briefing quotes it.".to_owned(),
        Some(Fate::Running) => "The work goes on, and a note says so.".to_owned(),
        Some(Fate::OnDemand) => "It is gone until a matching file is touched again.".to_owned(),
        Some(Fate::Dropped) => "It does not come back.".to_owned(),
        Some(Fate::Summarized) => "It is summarized, and the summary may drop it.".to_owned(),
        None if occurrence.cut_line.is_some() => {
            format!("Once invoked, the skill is put back, but it {cut}.")
        }
        None if occurrence.obstacles.iter().any(waits)
            && occurrence.remedy != Some(Remedy::Lift) =>
        {
            format!(
                "Once loaded it is gone again, unless it is among the {slots} files changed last."
            )
        }
        None => return None,
    })
}

/// Whether an obstacle lasts only until the right file is touched.
fn waits(obstacle: &Obstacle) -> bool {
    matches!(
        obstacle,
        Obstacle::FolderUntouched { .. }
            | Obstacle::Rejected {
                reason: Reason::Waiting { .. },
                ..
            }
    )
}

fn at(prompt: usize) -> String {
    if prompt == 0 {
        "at the start".to_owned()
    } else {
        format!("at prompt {prompt}")
    }
}
