use crate::support::Machine;
use crate::{Linting, NOTHING, rule};

const PASSAGE: &str = "Give every parcel a code that a courier can read aloud,\nand print it on both sides of the label.\n";

#[test]
fn a_rule_about_git_belongs_at_the_root() {
    let nested = "- Never edit generated files.\n- Never force-push.\n- Always run `git add` on the files in this folder.\n";
    let machine = Machine::with(&[("api/CLAUDE.md", nested)]);
    assert_eq!(machine.found(), ["note lost-on-compaction api/CLAUDE.md:2"]);
    machine.write("CLAUDE.md", "Do not force push.");
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_phrase_survives_only_in_what_loads_at_the_start() {
    let machine = Machine::with(&[
        (
            ".ctxplan.yaml",
            "must_survive:\n  - use tabs only\n  - sign each tag\n  - keep it short\n  - be kind\n",
        ),
        ("CLAUDE.md", "Use tabs\nonly.\n\n<!-- keep it short -->\n"),
        ("api/CLAUDE.md", "Sign each tag."),
    ]);
    assert_eq!(
        machine.found(),
        [3, 4, 5].map(|line| format!("error must-survive .ctxplan.yaml:{line}"))
    );
    assert!(machine.first_message().contains("it is in api/CLAUDE.md"));
}

#[test]
fn a_passage_is_a_duplicate_only_in_files_that_load_together() {
    let machine = Machine::with(&[("api/CLAUDE.md", PASSAGE), ("web/CLAUDE.md", PASSAGE)]);
    machine.write(".claude/rules/a.md", rule(&["web"], PASSAGE));
    assert_eq!(machine.found(), NOTHING);
    machine.write("api/v2/CLAUDE.md", format!("# V2\n\n{PASSAGE}"));
    assert_eq!(
        machine.found(),
        ["note duplicate-instruction api/v2/CLAUDE.md:3"]
    );
    machine.write("CLAUDE.md", PASSAGE);
    assert_eq!(machine.found().len(), 4);
}

#[test]
fn a_long_section_about_one_folder_could_be_a_rule() {
    let steps = "- Every file in `db/steps/` has a twin that takes its change back.\n".repeat(40);
    let machine = Machine::with(&[("db/steps/1.sql", ""), ("src/a.ts", ""), ("src/b.ts", "")]);
    machine.write("CLAUDE.md", format!("# App\n\n## Steps\n\n{steps}"));
    assert_eq!(machine.found(), ["note scopable-section CLAUDE.md:3"]);
    machine.write(
        "CLAUDE.md",
        format!(
            "# App\n\n## Steps\n\n{}",
            steps.replace("`db/steps/`", "it")
        ),
    );
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_phrase_survives_under_emphasis() {
    let config = "must_survive: [never push to main]";
    let machine = Machine::with(&[
        (".ctxplan.yaml", config),
        ("CLAUDE.md", "> **Never** push\r\n> to `main`."),
    ]);
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn a_phrase_that_must_survive_stands_as_whole_words() {
    for (text, phrase, status) in [
        ("Never push to maintenance.", "never push to main", 1),
        ("Never push to main-old.", "never push to main", 1),
        ("Never push to main/old.", "never push to main", 1),
        ("Never push to _main_.", "never push to main", 0),
        ("Whenever push to main.", "never push to main", 1),
        (
            "Never push to mainline. _Never push to main_.",
            "never push to main",
            0,
        ),
        ("絶対に変更しないでください", "変更しない", 0),
    ] {
        let machine = Machine::with(&[
            ("CLAUDE.md", text),
            (".ctxplan.yaml", &format!("must_survive: [{phrase}]")),
        ]);
        assert_eq!(machine.run(&["lint"]).status, status, "{text}");
    }
}

#[test]
fn text_after_a_comment_on_its_line_is_read() {
    let machine = Machine::with(&[("api/CLAUDE.md", "<!-- a --> Never force push.\n")]);
    assert_eq!(machine.found(), ["note lost-on-compaction api/CLAUDE.md:1"]);
}
