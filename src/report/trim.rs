//! `ctxplan trim` for a person: the saving, each move, and what stays.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::View;
use super::page::{Column, Page, Tone};
use crate::lint::trim::{self, Choice, Home, LeftOut, Method, Move, Trimmed};
use crate::spec::placement::PLACEMENT;
use crate::text::format::{self, counted, figure, rough};
use crate::tokens::Tokens;

const MAX_ROWS: usize = 10;
const MAX_LEFT_OUT: usize = 2;
const MAX_HOME_CHARS: usize = 24;
const MIN_ROUNDED: Tokens = 1000;
/// Less than this is not worth naming among what stays.
const MIN_STAYING: Tokens = 200;

pub(crate) fn render(trimmed: &Trimmed, choice: Choice, is_written: bool, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, &headline(trimmed, is_written));
    page.gap();
    if view.all {
        for (number, found) in &trimmed.moves {
            in_full(&mut page, *number, found);
        }
    } else {
        table(&mut page, &trimmed.moves);
    }
    page.gap();
    // What stays adds up only if every suggestion is made.
    if matches!(choice, Choice::All | Choice::Sure) && trimmed.unchosen == 0 {
        staying(&mut page, trimmed);
        left_out(&mut page, &trimmed.left_out, view);
    }
    let mut changed = trimmed.changes.iter().map(|change| &change.path);
    if changed.any(|path| *path == trim::ignore_file()) {
        let note =
            "Git ignores the place of the new files, so .gitignore gets an exception for each.";
        page.say(Tone::Plain, note);
    }
    if is_written && !trimmed.changes.is_empty() {
        let files = counted(trimmed.changes.len(), "file");
        let note =
            format!("Wrote {files}. Read them before you commit, above all the descriptions.");
        page.say(Tone::Good, &note);
    }
    page.say(Tone::Quiet, &next_step(trimmed, choice, is_written, view));
    page
}

/// What to say beside a patch: what it saves, or why it is empty.
pub(crate) fn notes(trimmed: &Trimmed) -> Vec<String> {
    let moves = trimmed.moves.iter().map(|(_, found)| found);
    let mut notes = Vec::from_iter(moves.map(|it| format!("{} {}", it.place(), saving(it))));
    notes.push(headline(trimmed, false));
    if trimmed.moves.is_empty() {
        notes.extend(trimmed.left_out.iter().map(ToString::to_string));
        notes.push(match trimmed.unchosen {
            0 => "`ctxplan trim` says what stays, and why.".to_owned(),
            _ => suggestions(trimmed),
        });
    }
    notes
}

fn saving(found: &Move) -> String {
    let [saved, lasting] = [found.tokens, found.lasting].map(figure);
    format!("saves {saved} tokens, and {lasting} once a source file is read.")
}

fn headline(trimmed: &Trimmed, is_written: bool) -> String {
    if trimmed.moves.is_empty() {
        let why = match trimmed.unchosen {
            0 => "Nothing to move.",
            _ => "No move is sure, so nothing moves unasked.",
        };
        let now = figure(trimmed.now);
        return format!("{why} Your start-up text is {now} tokens.");
    }
    // A small saving would be rounded away.
    let saved = trimmed.now - trimmed.after;
    let is_small = saved.min(trimmed.after) < MIN_ROUNDED;
    let written = if is_small { figure } else { rough };
    let [now, after, all] = [trimmed.now, trimmed.after, saved].map(written);
    let fall = match (trimmed.after < trimmed.now, is_written) {
        (true, true) => "fell",
        (true, false) => "could fall",
        (false, true) => "went",
        (false, false) => "would go",
    };
    // A plan may make a rule that nearly every session loads, and so cost more than it saves.
    let lasting = match trimmed.lasting() {
        lost @ ..0 => format!("a session is {} larger than before", figure(-lost)),
        lasting if lasting == saved => "all of the saving is left".to_owned(),
        lasting => format!("{} of the {all} saved are left", written(lasting)),
    };
    format!(
        "Your start-up text {fall} from {now} to about {after} tokens. Once a source file is read, \
         {lasting}."
    )
}

fn table(page: &mut Page, moves: &[(usize, Move)]) {
    if moves.is_empty() {
        return;
    }
    let (shown, rest) = moves.split_at(moves.len().min(MAX_ROWS));
    let mut rows = Vec::new();
    for (number, found) in shown {
        let cells = vec![
            marked(*number, found),
            figure(found.tokens),
            figure(found.lasting),
            short_place(found),
            short_home(found),
        ];
        rows.push((Tone::Plain, cells));
    }
    if !rest.is_empty() {
        let saves = figure(rest.iter().map(|(_, found)| found.tokens).sum());
        let lasts = figure(rest.iter().map(|(_, found)| found.lasting).sum());
        let more = counted(rest.len(), "more move");
        rows.push((Tone::Quiet, vec![String::new(), saves, lasts, more]));
    }
    let columns = [
        ("", Column::Figure),
        (
            "Tokens
saved",
            Column::Figure,
        ),
        (
            "Tokens
lasting",
            Column::Figure,
        ),
        ("Section", Column::Text),
        ("Goes to", Column::Text),
    ];
    page.headed_table(&columns, rows);
}

fn marked(number: usize, found: &Move) -> String {
    let mark = if found.is_sure() { "*" } else { "" };
    format!("{mark}{number}")
}

fn in_full(page: &mut Page, number: usize, found: &Move) {
    let lead = format!("{:>3}  ", marked(number, found));
    page.labelled(&lead, lead.len(), &found.place());
    let home = format::capitalized(&home(found));
    let mut text = format!("{home}: {}. It {}", found.reason, saving(found));
    if !found.is_sure() {
        text += &format!(" Not sure: {}.", found.doubts.join("; "));
    }
    page.labelled("", lead.len(), &text);
}

/// In a narrow table, a section's title matters more than its file's folder.
fn short_place(found: &Move) -> String {
    match found.path.file_name() {
        Some(name) if found.method == Method::Cut => {
            format!("{}:{} {}", name.display(), found.lines[0], found.title)
        }
        _ => found.place(),
    }
}

/// A rule's first pattern stands for all, which leaves the title room.
fn short_home(found: &Move) -> String {
    let whole = home(found).replace(" **/", " ");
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
        Home::Skill { .. } => format!("skill {}", found.skill_name()),
    }
}

fn staying(page: &mut Page, trimmed: &Trimmed) {
    let mut by_reason = BTreeMap::<&str, Tokens>::new();
    for (reason, tokens) in &trimmed.staying {
        *by_reason.entry(reason.into()).or_default() += tokens;
    }
    let descriptions = ["skills' descriptions", "agents' descriptions"];
    by_reason.extend(descriptions.into_iter().zip(trimmed.listed));
    let mut parts = Vec::from_iter(by_reason);
    parts.retain(|(_, tokens)| *tokens >= MIN_STAYING);
    if parts.is_empty() {
        if trimmed.moves.is_empty() && trimmed.left_out.is_empty() {
            let least = PLACEMENT.tokens.rule;
            let why = format!("No section has the {least} tokens that would be worth a file.");
            page.say(Tone::Plain, &why);
        }
        return;
    }
    parts.sort_by_key(|(_, tokens)| Reverse(*tokens));
    // Small groups, what was left out, and what the moves leave behind: pointers and descriptions.
    let rest = trimmed.after - parts.iter().map(|(_, tokens)| tokens).sum::<Tokens>();
    if rest >= MIN_STAYING {
        parts.push(("the rest", rest));
    }
    let parts = parts.into_iter();
    let parts = Vec::from_iter(parts.map(|(name, tokens)| format!("{name} {}", rough(tokens))));
    page.say(
        Tone::Plain,
        &format!("Tokens that stay: {}.", parts.join(", ")),
    );
}

fn left_out(page: &mut Page, all: &[LeftOut], view: View) {
    let shown = if view.all { all.len() } else { MAX_LEFT_OUT };
    for one in all.iter().take(shown) {
        page.say(Tone::Plain, &one.to_string());
    }
    if all.len() > shown {
        let more = all.len() - shown;
        page.say(Tone::Quiet, &format!("--all names {more} more like that."));
    }
}

fn next_step(trimmed: &Trimmed, choice: Choice, is_written: bool, view: View) -> String {
    let by_claude = "/ctxplan:trim has Claude plan the moves.";
    match choice {
        Choice::Sure if trimmed.unchosen > 0 => suggestions(trimmed),
        // A small start is not worth a plan.
        _ if is_written || trimmed.now < PLACEMENT.tokens.long && trimmed.moves.is_empty() => {
            String::new()
        }
        Choice::All if trimmed.moves.is_empty() => by_claude.to_owned(),
        Choice::All => {
            let sure = trimmed.moves.iter().filter(|(_, found)| found.is_sure());
            let numbers: Vec<_> = sure.map(|(number, _)| *number).collect();
            let write = match numbers.len() {
                0 => "No move is sure".to_owned(),
                1 => format!("--write makes the sure move, *{}", numbers[0]),
                _ => format!("--write makes the sure moves, *{}", format::runs(&numbers)),
            };
            if numbers.len() == trimmed.moves.len() {
                return format!("{write}, and --diff shows the patch.");
            }
            let why = (!view.all).then_some(" (--all gives the doubts)");
            let why = why.unwrap_or_default();
            format!("{write}. --write --only N,M makes those that you choose{why}, and {by_claude}")
        }
        _ => "--diff shows the patch, and --write makes the moves.".to_owned(),
    }
}

fn suggestions(trimmed: &Trimmed) -> String {
    format!(
        "`ctxplan trim --all` shows {} for you to judge, numbered anew, and --only takes those that you choose.",
        counted(trimmed.unchosen, "suggestion")
    )
}
