//! The lints on text that Claude Code cuts: as it loads a file, as it lists a skill, and as it puts
//! a skill back.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use crate::files::display_path;
use crate::lint::{Finding, Granularity, Lint, LintInput, Severity};
use crate::text::format::{counted, figure, listed};
use crate::text::{lines, utf16};
use crate::tokens::Tokens;
use crate::workspace::skills::listing;
use crate::workspace::{
    Document, Listed, Loss, Reason, Revealed, ScopedRule, Skill, Trigger, Visibility, Workspace,
    first_matches,
};

pub(crate) static TRUNCATED_SKILL: Lint = Lint {
    name: "truncated-skill",
    severity: Severity::Warning,
    summary: "a skill past the reinjection cap, with the line of the cut and the headings lost",
    explanation: "\
After a compaction Claude Code puts each invoked skill or command back, but only its start. A \
long task is the one that gets compacted, and it goes on without the skill's last steps.

Keep the steps and the constraints above the cut. Move examples and reference material to files \
beside the skill, and name them early. The skill's absolute path counts toward the cap, so in a \
real checkout the cut falls a few characters sooner. A skill with `context: fork` is never put \
back, and is not reported.",
    granularity: Granularity::File,
    check: truncated_skill,
};

pub(crate) static TRUNCATED_FILE: Lint = Lint {
    name: "truncated-file",
    severity: Severity::Warning,
    summary: "an instruction file that Claude Code cuts when loading it",
    explanation: "\
Files that load at the start are sent whole, unless they are so large that Claude Code skips \
them. A nested CLAUDE.md, a rule with `paths` and their imports are cut at a length that depends \
on the model's window. A very long nested AGENTS.md shrinks to a preview.

Split the file, since the limit holds for each file by itself. A cut that happens only in a \
200,000-token window is a note.",
    granularity: Granularity::File,
    check: truncated_file,
};

pub(crate) static SKILL_LISTING_OVERFLOW: Lint = Lint {
    name: "skill-listing-overflow",
    severity: Severity::Warning,
    summary: "descriptions that the listing cuts or drops",
    explanation: "\
Claude chooses a skill by its description in a listing. Each description has a cap, and the whole \
listing has a budget that grows with the window. Past the budget, skills appear as bare names and \
are seldom chosen.

Shorten the longest descriptions, and set `disable-model-invocation: true` on skills that only \
people start. An overflow is reported once, at the longest description. It is a note if it \
happens only in a 200,000-token window, and then only if the repository's own descriptions would \
fill that listing.",
    granularity: Granularity::Session,
    check: skill_listing_overflow,
};

/// The room that the lost headings, and the names of skills, may take in a message.
const HEADINGS_WIDTH: usize = 120;
const NAMES_WIDTH: usize = 60;

fn truncated_skill(input: &LintInput) -> Vec<Finding> {
    let findings = input.skills.iter().filter_map(|skill| {
        // A skill that is only hidden can still be invoked by hand.
        if let Visibility::Hidden { off: true, .. } = skill.visibility {
            return None;
        }
        let offset = skill.first_lost_offset(&input.workspace.spec.survival.skills)?;
        let (path, document) = input.open(&skill.canonical)?;
        let noun = if skill.is_command { "command" } else { "skill" };
        let lead = format!("a compaction cuts this {noun}");
        let next_step =
            "keep the steps above this line, and move reference material to files of its own";
        let finding = Finding::new(&path, lead, next_step);
        Some(cut_at(
            finding,
            &document,
            offset,
            input.count(&skill.raw[offset..]),
        ))
    });
    findings.collect()
}

/// Adds where a file is cut and what it loses to a finding that says who cuts it.
fn cut_at(mut finding: Finding, document: &Document, offset: usize, lost: Tokens) -> Finding {
    let line = lines::line_at(&document.raw, offset);
    finding.message += &format!(" at line {line}, and loses {} tokens", figure(lost));
    let headings = document.outline().headings_from(offset).iter();
    let titles: Vec<_> = headings.map(|it| format!("\"{}\"", it.title)).collect();
    if !titles.is_empty() {
        finding.message += &format!(", with {}", listed(&titles, HEADINGS_WIDTH));
    }
    let end = lines::line_around(&document.raw, offset).end;
    finding.at(offset..end).costing(lost)
}

fn truncated_file(input: &LintInput) -> Vec<Finding> {
    let mut findings = cut_files(input, input.workspace, "Claude Code");
    if let Some(small) = &input.small {
        let window = figure(small.limits.model_window);
        let mut there = cut_files(
            input,
            small,
            &format!("in a {window}-token window, Claude Code"),
        );
        // A file that is cut in both windows is reported once, for the larger.
        there.retain(|finding| findings.iter().all(|usual| usual.path != finding.path));
        findings.extend(there.into_iter().map(|finding| finding.note_if(true)));
    }
    // An import of a file that is skipped whole is a broken import.
    for rejection in input.rejections().filter(|it| it.import.is_none()) {
        let reason = &rejection.reason;
        if *reason == Reason::TooLarge
            && let Some(path) = input.reader().canonicalize(&rejection.path)
        {
            let cause = reason.cause(&input.workspace.spec, display_path);
            let next_step = reason.remedy(display_path);
            findings.push(Finding::new(&path, format!("this file {cause}"), next_step));
        }
    }
    findings
}

/// The findings for the files that a workspace cuts. `who` starts their messages.
fn cut_files(input: &LintInput, workspace: &Workspace, who: &str) -> Vec<Finding> {
    // Loading is slow, so it is done only for files with more bytes than the limit has characters.
    let loading = &workspace.spec.loading;
    let limit = loading.on_demand_chars(workspace.limits.model_window);
    let limit = loading
        .agents_preview
        .over_chars
        .min(limit.unwrap_or(usize::MAX));
    let mut files = Vec::new();
    for (dir, loaded) in &input.nested {
        if loaded.files.iter().any(|it| it.document.text.len() > limit) {
            files.extend(workspace.in_dir(dir).files);
        }
    }
    // A rule is cut as it loads, which takes a file that it matches.
    let rules = input
        .scoped
        .iter()
        .filter(|it| it.document.text.len() > limit);
    let matches = first_matches(
        input.repository.paths(),
        rules.flat_map(ScopedRule::patterns),
    );
    let touched: BTreeSet<&Path> = matches.into_iter().flatten().flatten().collect();
    for path in touched {
        files.extend(workspace.on_touch(path, Trigger::Read).files);
    }
    let findings = files.iter().filter_map(|file| {
        let lost = input.count(&file.document.text[file.cut?..]);
        let next_step = Reason::TooLarge.remedy(display_path);
        let finding = Finding::new(&file.canonical, format!("{who} cuts this file"), next_step);
        Some(cut_at(
            finding,
            &file.document,
            file.first_lost_offset()?,
            lost,
        ))
    });
    findings.collect()
}

fn skill_listing_overflow(input: &LintInput) -> Vec<Finding> {
    let workspace = input.workspace;
    let mut findings = Vec::new();
    for skill in &input.skills {
        // Each is listed alone, since a description that is dropped would not show its cut.
        let alone = listing::entries(workspace, std::slice::from_ref(skill), 0);
        if alone.iter().any(|entry| entry.loss == Some(Loss::Cut)) {
            let cap = figure(listing::description_cap(workspace) as Tokens);
            let length = counted(utf16::len(&skill.description), "character");
            let message = format!("the listing keeps only {cap} of this description's {length}");
            let next_step = "shorten it, and say first when to use the skill";
            let finding = at_description(skill, message, next_step);
            findings.push(finding.about(display_path(&skill.canonical)));
        }
    }
    let skills = workspace.skills_given(&Revealed::default());
    findings.extend(overflow(input, workspace, &skills).or_else(|| {
        // The bundled skills fill much of a small listing, and that is no fault of the repository.
        let small = input.small.as_ref()?;
        listing::entries(small, &skills, 0)
            .into_iter()
            .find(is_dropped)?;
        Some(overflow(input, small, &skills)?.note_if(true))
    }));
    findings
}

fn is_dropped(entry: &Listed) -> bool {
    entry.loss == Some(Loss::Dropped)
}

fn overflow(input: &LintInput, workspace: &Workspace, skills: &[Rc<Skill>]) -> Option<Finding> {
    let entries = listing::entries(workspace, skills, listing::bundled_chars(workspace, skills));
    let dropped = entries.iter().filter(|entry| is_dropped(entry));
    let names: Vec<_> = dropped.clone().map(|it| it.skill.name.clone()).collect();
    if names.is_empty() {
        return None;
    }
    // Of equally long ones, the first.
    let all = entries.iter().rev().map(|entry| &entry.skill);
    let described = all.filter(|skill| skill.visibility == Visibility::Described);
    let longest = described.max_by_key(|skill| utf16::len(&skill.description))?;
    let message = format!(
        "in a {}-token window, the listing has no room for {} of {} ({}); this one is \
         the longest, at {} characters",
        figure(workspace.limits.model_window),
        names.len(),
        counted(entries.len(), "description"),
        listed(&names, NAMES_WIDTH),
        figure(utf16::len(&longest.description) as Tokens),
    );
    let next_step = "shorten descriptions, or set `disable-model-invocation: true` on skills that \
        only people start";
    let lost = dropped.map(|it| input.count(&it.skill.description)).sum();
    Some(at_description(longest, message, next_step).costing(lost))
}

fn at_description(skill: &Skill, message: String, next_step: &str) -> Finding {
    let line = skill.frontmatter.key_line(&skill.raw, "description");
    Finding::new(&skill.canonical, message, next_step).at(line.unwrap_or_default())
}
