//! The words for each link, obstacle, fate and remedy.

use crate::rules::Fate;
use crate::rules::loading::NAMES;
use crate::scene::Scene;
use crate::why::{Holder, Link, Obstacle, Place, Remedy};
use crate::words::{counted, figure};
use crate::workspace::{Loss, Reason};

/// How a place came into the window, and what keeps any of it out.
pub fn why(scene: &Scene, place: &Place) -> String {
    let it = match place.holder {
        Holder::Itself => "It",
        Holder::File => "Its file",
        Holder::Skill => "Its skill",
    };
    let links: Vec<_> = place.chain.iter().map(|step| link(scene, step)).collect();
    let chain = format!("{it} {} ({} tokens).", links.join(", which "), figure(place.tokens));
    let obstacles = place.obstacles.iter().map(|one| obstacle(scene, it, one));
    place.is_in_window().then_some(chain).into_iter().chain(obstacles).collect::<Vec<_>>().join(" ")
}

fn link(scene: &Scene, link: &Link) -> String {
    let at = |prompt: &usize| if *prompt == 0 { "at the start".to_owned() } else { format!("at prompt {prompt}") };
    match link {
        Link::Start => "loads at the start of every session".to_owned(),
        Link::BuiltIn => "is part of what Claude Code itself sends".to_owned(),
        Link::Import { by, line: Some(line) } => format!("is imported by {}:{line}", scene.short(by)),
        Link::Import { by, line: None } => format!("is imported by {}", scene.short(by)),
        Link::Touch { pattern, touched, prompt } => {
            let file = touched.as_ref().map_or_else(|| "a file".to_owned(), |path| scene.short(path));
            let cause = pattern
                .as_ref()
                .map_or_else(|| "was touched in its folder".to_owned(), |pattern| format!("matched `{pattern}`"));
            format!("loaded {}, when {file} {cause}", at(prompt))
        }
        Link::Read { times: 1, prompt } => format!("was read {}", at(prompt)),
        Link::Read { times, prompt } => format!("was read {times} times, last {}", at(prompt)),
        Link::Written { prompt } => format!("was changed {}", at(prompt)),
        Link::Listed => "is in the listing".to_owned(),
        Link::Invoked { prompt } => format!("was invoked {}", at(prompt)),
        Link::Restored => "was brought back by the last compaction".to_owned(),
        Link::Typed { prompt } => format!("is in prompt {prompt}"),
        Link::Summary => "is in the last compaction's summary".to_owned(),
        Link::Said { by, prompt } => format!("came in {}, with {by}", at(prompt)),
    }
}

/// `it` names what the client loads or turns down.
fn obstacle(scene: &Scene, it: &str, obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Rejected { reason, import: None } => format!("{it} {}.", rejection(scene, reason)),
        Obstacle::Rejected { reason, import: Some((by, line)) } => {
            format!("{}:{line} imports {}, but it {}.", scene.short(by), it.to_lowercase(), rejection(scene, reason))
        }
        Obstacle::FolderUntouched { folder } => {
            format!("{it} waits for a read in {}/, and has not loaded in this window.", scene.short(folder))
        }
        Obstacle::PastCut { line } => format!("Claude Code cuts the file at line {line}, and the rest is not sent."),
        Obstacle::InComment => "It stands in an HTML comment, which Claude Code takes out.".to_owned(),
        Obstacle::InFrontmatter => "It stands in the frontmatter, which Claude Code takes out.".to_owned(),
        Obstacle::BrokenFrontmatter { fault } => {
            format!("Its frontmatter is ignored, as it is not valid YAML: {fault}.")
        }
        Obstacle::Newer => "The file was added or changed after this session loaded its instructions.".to_owned(),
        Obstacle::Compacted { prompt } => {
            format!("It was there until the compaction at prompt {prompt} summarized it.")
        }
        Obstacle::OnlyNamed => "Only its path came back.".to_owned(),
        Obstacle::OutOfReach => {
            "Claude Code doesn't look for it there, in a session that starts in this folder.".to_owned()
        }
        Obstacle::Misnamed { should_be } => format!("Claude Code reads only the exact name {should_be}."),
        Obstacle::Unread => "Nothing has read or imported it.".to_owned(),
        Obstacle::Missing => "There is no such file.".to_owned(),
        Obstacle::Unlogged => "The transcript doesn't show that it was read or loaded.".to_owned(),
        Obstacle::NotInvoked => "A skill's text loads only when it is invoked, and it hasn't been.".to_owned(),
        Obstacle::Hidden { by: "description" } => "A plugin's skill is listed only if it has a description.".to_owned(),
        Obstacle::Hidden { by } => format!("`{by}` hides it from Claude."),
        Obstacle::Squeezed(Loss::Cut) => {
            format!("Its description is cut at {}.", counted(scene.workspace.description_cap(), "character"))
        }
        Obstacle::Squeezed(Loss::Dropped) => {
            format!(
                "Only its name is shown, as the listing is over its {}.",
                counted(scene.workspace.listing_budget(), "character")
            )
        }
        Obstacle::Forks => format!("{it} runs in a subagent, which returns only its result."),
    }
}

fn rejection(scene: &Scene, reason: &Reason) -> String {
    let rules = scene.rules();
    match reason {
        Reason::Missing => "doesn't exist".to_owned(),
        Reason::Unreadable => "can't be read".to_owned(),
        Reason::Excluded { pattern, settings } => {
            format!("is excluded by `{pattern}` in the claudeMdExcludes of {}", scene.short(settings))
        }
        Reason::TooDeep => format!(
            "is more than {} away, which is as far as Claude Code goes",
            counted(rules.loading.imports.hops, "import")
        ),
        Reason::Outside => "lies outside the working folder, and outside imports are not approved".to_owned(),
        Reason::Extension => "has an extension that Claude Code doesn't import".to_owned(),
        Reason::TooLarge => format!("is over {} MiB, so Claude Code skips it", rules.loading.largest_file_bytes >> 20),
        Reason::Blank => "is blank once its frontmatter and comments are taken out".to_owned(),
        Reason::Shadowed { by } => format!("is shadowed by {}", scene.short(by)),
        Reason::TooOld => format!("is not read by Claude Code {}", rules.version),
        Reason::TurnedOff { by } => format!("is turned off by {by}"),
        Reason::Waiting { patterns, .. } => {
            format!("waits for a file that matches `{}`, and has not loaded in this window", patterns.join("`, `"))
        }
    }
}

/// What the next compaction does, where there is something to lose or gain.
pub fn fate(scene: &Scene, place: &Place) -> Option<String> {
    let cut = place.cut_line.map_or_else(|| "loses its end".to_owned(), |line| format!("loses line {line} on"));
    let slots = scene.rules().survival.files.slots;
    let waits = |obstacle: &Obstacle| {
        matches!(obstacle, Obstacle::FolderUntouched { .. } | Obstacle::Rejected { reason: Reason::Waiting { .. }, .. })
    };
    Some(match place.fate {
        Some(Fate::Stays) => "It stays as it is.".to_owned(),
        Some(Fate::Reloaded) => "It is loaded again, with any changes.".to_owned(),
        Some(Fate::Reread) => format!("It comes back, as long as it is among the {slots} files changed last."),
        Some(Fate::Reference) => "Only its path comes back.".to_owned(),
        Some(Fate::Reinjected) if place.holder == Holder::Skill && place.cut_line.is_some() => {
            format!("This mention is put back, but the skill {cut}, which has another.")
        }
        Some(Fate::Reinjected) => "It is put back.".to_owned(),
        Some(Fate::Truncated) => format!("The skill is put back, but it {cut}."),
        Some(Fate::Running) => "The work goes on, and a note says so.".to_owned(),
        Some(Fate::OnDemand) => "It is gone until a matching file is touched again.".to_owned(),
        Some(Fate::Dropped) => "It does not come back.".to_owned(),
        Some(Fate::Summarized) => "It is summarized, and the summary may drop it.".to_owned(),
        None if place.cut_line.is_some() => format!("Once invoked, the skill is put back, but it {cut}."),
        None if place.obstacles.iter().any(waits) && place.remedy != Some(Remedy::Lift) => {
            format!("Once loaded it is gone again, unless it is among the {slots} files changed last.")
        }
        None => return None,
    })
}

pub fn remedy(scene: &Scene, place: &Place) -> Option<String> {
    Some(match place.remedy.as_ref()? {
        Remedy::MoveToRoot => "Put what must always hold in the project's CLAUDE.md.".to_owned(),
        Remedy::Unscope => "Remove `paths` from its frontmatter, if it should hold for every file.".to_owned(),
        Remedy::Import(path) => {
            format!("Add the line `@{}` to the project's CLAUDE.md.", scene.short(path).replace(' ', "\\ "))
        }
        Remedy::MoveUp { line: Some(line) } => {
            format!("Move what matters above line {line}, and the rest to a file of its own.")
        }
        Remedy::MoveUp { line: None } => "Move what matters to the top, and the rest to a file of its own.".to_owned(),
        Remedy::Lift => place.obstacles.iter().find_map(|obstacle| lift(scene, obstacle))?,
    })
}

fn lift(scene: &Scene, obstacle: &Obstacle) -> Option<String> {
    Some(match obstacle {
        Obstacle::Rejected { reason, .. } => match reason {
            Reason::Missing => "Correct the path, which counts from the importing file.".to_owned(),
            Reason::Unreadable => "Make it a readable file.".to_owned(),
            Reason::Excluded { settings, .. } => format!("Take that pattern out of {}.", scene.short(settings)),
            Reason::TooDeep => "Import it from the project's CLAUDE.md directly.".to_owned(),
            Reason::Outside => {
                "Move it into the working folder, or approve outside imports when Claude Code asks.".to_owned()
            }
            Reason::Extension => "Give it the extension .md.".to_owned(),
            Reason::TooLarge => "Shorten it.".to_owned(),
            Reason::Blank => "Write its text outside comments and frontmatter.".to_owned(),
            Reason::Shadowed { by } if !NAMES.of_instructions().any(|name| by.ends_with(name)) => {
                "Give one of them another name.".to_owned()
            }
            Reason::Shadowed { .. } | Reason::TooOld => {
                "Add the line `@AGENTS.md` to a CLAUDE.md beside it.".to_owned()
            }
            Reason::TurnedOff { by } => format!("Remove {by}."),
            Reason::Waiting { .. } => "Remove `paths` from its frontmatter.".to_owned(),
        },
        Obstacle::InComment => "Take it out of the comment.".to_owned(),
        Obstacle::InFrontmatter => "Move it below the frontmatter.".to_owned(),
        Obstacle::BrokenFrontmatter { .. } => "Mend the YAML; quoting the values usually does it.".to_owned(),
        Obstacle::Newer => "Run /compact or /clear, or start a new session.".to_owned(),
        Obstacle::Misnamed { should_be } => format!("Rename it to {should_be}."),
        Obstacle::FolderUntouched { .. } => "Move it to the project's own .claude/skills.".to_owned(),
        Obstacle::Hidden { by: "description" } => "Give it a description.".to_owned(),
        Obstacle::Hidden { by } => format!("Remove `{by}`, if Claude should invoke it by itself."),
        Obstacle::Squeezed(Loss::Cut) => "Shorten the description.".to_owned(),
        Obstacle::Squeezed(Loss::Dropped) => {
            "Shorten the descriptions, or raise skillListingBudgetFraction.".to_owned()
        }
        Obstacle::Compacted { .. } => {
            "Invoke it by name, or update Claude Code, which now lists skills again.".to_owned()
        }
        _ => return None,
    })
}
