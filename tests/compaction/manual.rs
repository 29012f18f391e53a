//! The tables of docs/compaction.md are made from rules/. With `UPDATE_DOCS=1`, this test rewrites
//! them.

use std::{env, fs};

use ctxplan::internals::{ClientVersion, ESTIMATES, Fate, Kind, SURVIVAL, Survival};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/compaction.md");

fn survival_rows(rules: &Survival) -> Vec<(&'static str, String)> {
    let fate = |kind| match rules.fate(kind) {
        Fate::Stays => "stay",
        Fate::Reloaded => "sent again",
        Fate::Reinjected => "put back, capped",
        Fate::OnDemand => "lost until a match",
        Fate::Dropped => "lost",
        _ => "summarized",
    };
    let files = &rules.files;
    let newest = if files.small_files_return {
        "read again; a path if large"
    } else {
        "a path"
    };
    let nested = if files.nested_as_instructions_chars.is_some() {
        "as instructions"
    } else {
        "like any file"
    };
    let rows = [
        ("System prompt, built-in tools", fate(Kind::SystemPrompt)),
        ("Start-up CLAUDE.md, imports", fate(Kind::Instructions)),
        ("Rules without `paths`", fate(Kind::Rule)),
        ("MEMORY.md", fate(Kind::Memory)),
        ("The newest files", newest),
        ("A nested CLAUDE.md or path rule among them", nested),
        ("Any other nested CLAUDE.md", fate(Kind::NestedInstructions)),
        ("Any other path rule", fate(Kind::PathRule)),
        ("Nested AGENTS.md", fate(Kind::NestedAgents)),
        ("Invoked skills", fate(Kind::Skill)),
        ("Skill listing", fate(Kind::SkillEntry)),
        ("Agent listing", fate(Kind::AgentEntry)),
        ("MCP tool names and instructions", fate(Kind::McpListing)),
        (
            "Tool definitions that a search loaded",
            fate(Kind::LoadedSchema),
        ),
        ("Plan file", fate(Kind::Plan)),
        ("What hooks added", fate(Kind::Hook)),
        (
            "The last response and all after it",
            if rules.keeps_last_response {
                "stay"
            } else {
                "summarized"
            },
        ),
        ("Other messages and files", fate(Kind::Prompt)),
    ];
    rows.map(|(what, cell)| (what, cell.to_owned())).into()
}

fn figure_rows(rules: &Survival) -> Vec<(&'static str, String)> {
    let files = &rules.files;
    let skills = rules.skills;
    let summary = &ESTIMATES.summary;
    let margin = &ESTIMATES.margin;
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    vec![
        ("Files that return", files.slots.to_string()),
        (
            "A file is large over",
            format!("{} tokens", files.large_tokens),
        ),
        (
            "One skill",
            format!(
                "{} tokens, or else its first {} characters",
                skills.each_tokens, skills.cut_chars
            ),
        ),
        (
            "All skills",
            format!(
                "{} tokens, at {} characters each",
                skills.total_tokens, skills.chars_per_token
            ),
        ),
        (
            "Summary, at most",
            format!("{} of what it replaces", percent(summary.max_share)),
        ),
        (
            "Range of the summary",
            format!(
                "{} to {} of its forecast",
                percent(summary.low),
                percent(summary.high)
            ),
        ),
        (
            "Range of the rest, with the project at hand",
            format!("±{}", percent(margin.from_disk)),
        ),
        (
            "Range of the rest, from the transcript alone",
            format!("±{}", percent(margin.from_transcript)),
        ),
    ]
}

/// A table with one column for each run of versions that agree.
fn table(rows: fn(&Survival) -> Vec<(&'static str, String)>) -> String {
    let mut eras: Vec<(ClientVersion, _)> = SURVIVAL
        .versions()
        .map(|version| (version, rows(&SURVIVAL.resolve(version))))
        .collect();
    eras.dedup_by(|later, earlier| later.1 == earlier.1);
    let heading = |index: usize| match (index, eras.get(1)) {
        (0, None) => "every version".to_owned(),
        (0, Some((next, _))) => format!("before {next}"),
        _ => format!("from {}", eras[index].0),
    };
    let line = |first: &str, cell: &dyn Fn(usize) -> String| {
        format!(
            "| {first} | {} |\n",
            (0..eras.len()).map(cell).collect::<Vec<_>>().join(" | ")
        )
    };
    let body = eras[0]
        .1
        .iter()
        .enumerate()
        .map(|(row, (what, _))| line(what, &|era| eras[era].1[row].1.clone()));
    [line("what", &heading), line("---", &|_| "---".to_owned())]
        .into_iter()
        .chain(body)
        .collect()
}

/// Puts `table` between the page's comments of this name.
fn with_table(page: &str, name: &str, table: &str) -> String {
    let open = format!("<!-- {name}: generated from rules/survival.yaml -->\n");
    let close = "<!-- end -->";
    let (before, rest) = page.split_once(&open).unwrap();
    format!(
        "{before}{open}\n{table}\n{close}{}",
        rest.split_once(close).unwrap().1
    )
}

#[test]
fn the_page_shows_the_rules() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let current = with_table(
        &with_table(&page, "survival", &table(survival_rows)),
        "figures",
        &table(figure_rows),
    );
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(PAGE, current).unwrap();
    }
    assert!(
        page == current,
        "docs/compaction.md is out of date: run this test with UPDATE_DOCS=1"
    );
}
