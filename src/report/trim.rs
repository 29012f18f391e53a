//! `ctxplan trim` for a person: the saving, each move, and what stays.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::View;
use super::page::{Column, Page, Row, Tone};
use crate::files::display_path;
use crate::lint::trim;
use crate::lint::trim::{Home, Method, Move, StayReason, Trimmed};
use crate::text::format;
use crate::tokens::Tokens;

const MAX_ROWS: usize = 14;
const MAX_HOME_CHARS: usize = 28;
/// Less than this is not worth naming among what stays.
const MIN_STAYING: Tokens = 200;
const MIN_WORTH_HALVING: Tokens = 3000;

pub(crate) fn render(trimmed: &Trimmed, is_written: bool, view: View) -> Page {
    let mut page = Page::new(view.width);
    let [now, after] = [trimmed.now, trimmed.after].map(format::rough);
    page.say(
        Tone::Strong,
        &match (trimmed.moves.is_empty(), is_written) {
            (true, _) => format!(
                "Nothing to move. Your start-up text is {} tokens.",
                format::figure(trimmed.now)
            ),
            (false, true) => format!("Your start-up text fell from {now} to about {after} tokens."),
            (false, false) => {
                format!("Your start-up text could fall from {now} to about {after} tokens.")
            }
        },
    );
    page.gap();
    if view.all {
        trimmed
            .moves
            .iter()
            .for_each(|(number, found)| in_full(&mut page, *number, found));
    } else {
        table(&mut page, &trimmed.moves);
    }
    page.gap();
    staying(&mut page, trimmed);
    if trimmed
        .changes
        .iter()
        .any(|change| change.path == trim::ignore_file())
    {
        page.say(
            Tone::Plain,
            "Git ignores the place of the new files, so .gitignore gets an exception for each.",
        );
    }
    if is_written && !trimmed.moves.is_empty() {
        let files = format::counted(trimmed.changes.len(), "file");
        page.say(
            Tone::Good,
            &format!("Wrote {files}. Read them before you commit, above all the descriptions."),
        );
    } else if !trimmed.moves.is_empty() {
        let more = if view.all {
            ""
        } else {
            "--all gives the reasons, "
        };
        page.say(
            Tone::Quiet,
            &format!("{more}--diff shows the patch, and --write makes the moves."),
        );
    }
    page
}

fn table(page: &mut Page, moves: &[(usize, Move)]) {
    let (shown, rest) = moves.split_at(moves.len().min(MAX_ROWS));
    let row = |(number, found): &(usize, Move)| -> Row {
        (
            Tone::Plain,
            vec![
                number.to_string(),
                format::figure(-found.tokens),
                source(found, &name_of(found)),
                short_home(found),
            ],
        )
    };
    let mut rows: Vec<_> = shown.iter().map(row).collect();
    if !rest.is_empty() {
        let tokens: Tokens = rest.iter().map(|(_, found)| found.tokens).sum();
        rows.push((
            Tone::Quiet,
            vec![
                String::new(),
                format::figure(-tokens),
                format::counted(rest.len(), "smaller move"),
            ],
        ));
    }
    page.table(
        &[Column::Figure, Column::Figure, Column::Text, Column::Text],
        &rows,
    );
}

fn in_full(page: &mut Page, number: usize, found: &Move) {
    let lead = format!("{number:>2}  {:>7}  ", format::figure(-found.tokens));
    page.labelled(
        &lead,
        lead.len(),
        &source(found, &display_path(&found.path)),
    );
    page.labelled(
        "",
        lead.len(),
        &format!("{}: {}.", format::capitalized(&home(found)), found.reason),
    );
    if !found.kept.is_empty() {
        page.labelled(
            "",
            lead.len(),
            &format!(
                "Kept at the start: {}.",
                format::counted(found.kept.len(), "prohibition")
            ),
        );
    }
}

/// In a narrow table, a section's title matters more than its file's folder.
fn name_of(found: &Move) -> String {
    match found.path.file_name() {
        Some(name) if found.method == Method::Cut => name.display().to_string(),
        _ => display_path(&found.path),
    }
}

fn source(found: &Move, path: &str) -> String {
    match found.method {
        Method::Cut => format!("{path}:{} \"{}\"", found.lines[0], found.title),
        Method::AddPaths => path.to_owned(),
        Method::Unimport => format!("@{path}"),
    }
}

/// A rule's first pattern stands for all, which leaves the title room.
fn short_home(found: &Move) -> String {
    let whole = home(found).replace(" **/*.", " *.");
    match (&found.home, whole.split_once(", ")) {
        (Home::Rule { paths }, Some((first, _))) if whole.len() > MAX_HOME_CHARS => {
            format!("{first} +{}", paths.len() - 1)
        }
        _ => whole,
    }
}

fn home(found: &Move) -> String {
    match &found.home {
        Home::Rule { paths } if found.method == Method::AddPaths => {
            format!("add paths: {}", paths.join(", "))
        }
        Home::Rule { paths } => format!("rule for {}", paths.join(", ")),
        Home::Skill => format!("skill {}", found.skill_name()),
    }
}

fn staying(page: &mut Page, trimmed: &Trimmed) {
    let mut by_reason = BTreeMap::<_, Tokens>::new();
    for (reason, tokens) in &trimmed.staying {
        *by_reason.entry(name(*reason)).or_default() += tokens;
    }
    by_reason.extend(
        ["skills' descriptions", "agents' descriptions"]
            .into_iter()
            .zip(trimmed.listed),
    );
    let mut parts: Vec<_> = by_reason
        .into_iter()
        .filter(|(_, tokens)| *tokens >= MIN_STAYING)
        .collect();
    if parts.is_empty() {
        return;
    }
    parts.sort_by_key(|(_, tokens)| Reverse(*tokens));
    // Small groups, and what the moves leave behind: pointers, prohibitions and new descriptions.
    let rest = trimmed.after - parts.iter().map(|(_, tokens)| tokens).sum::<Tokens>();
    if rest >= MIN_STAYING {
        parts.push(("the rest", rest));
    }
    let parts: Vec<_> = parts
        .iter()
        .map(|(name, tokens)| format!("{name} {}", format::rough(*tokens)))
        .collect();
    let reach = if trimmed.after * 2 > trimmed.now && trimmed.after >= MIN_WORTH_HALVING {
        "Halving is out of reach. "
    } else {
        ""
    };
    page.say(
        Tone::Plain,
        &format!("{reach}Staying: {}.", parts.join(", ")),
    );
}

fn name(reason: StayReason) -> &'static str {
    match reason {
        StayReason::Orientation => "orientation",
        StayReason::Commands => "commands",
        StayReason::Git => "git",
        StayReason::Conduct => "ways of working",
        StayReason::Safety => "safety",
        StayReason::Pinned => "pinned or generated text",
        StayReason::ForPeople => "pages for people",
        StayReason::NoEvidence => "general text",
    }
}
