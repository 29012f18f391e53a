use crate::support::Machine;
use crate::{Linting, NOTHING, rule};

fn project(settings: &str) -> Machine {
    Machine::with(&[
        (".ctxplan.yaml", settings),
        ("demo/CLAUDE.md", "@gone.md\n"),
    ])
}

#[test]
fn the_exit_status_follows_the_gravest_finding() {
    for (level, statuses) in [
        ("error", [1, 1, 1, 0]),
        ("warning", [1, 1, 0, 0]),
        ("note", [1, 0, 0, 0]),
        ("off", [0; 4]),
    ] {
        let machine = project(&format!("lint: {{severity: {{broken-import: {level}}}}}"));
        let status = |fail_on| machine.run(&["lint", "--fail-on", fail_on]).status;
        assert_eq!(
            ["note", "warning", "error", "never"].map(status),
            statuses,
            "{level}"
        );
        assert_eq!(machine.run(&["lint"]).status, statuses[1]);
    }
}

#[test]
fn an_ignored_folder_is_linted_only_when_it_is_named() {
    let machine = project("lint: {ignore: [demo/]}");
    assert_eq!(machine.found(), NOTHING);
    assert_eq!(
        machine.found_with(&["demo"]),
        ["error broken-import demo/CLAUDE.md:1"]
    );
}

#[test]
fn a_mistake_in_the_settings_is_an_error_that_names_it() {
    for (settings, named) in [
        ("budget: {}", "`budget`"),
        ("lint: {ignored: []}", "`ignored`"),
        ("lint: {severity: {dead-globs: off}}", "`dead-globs`"),
        ("lint: {severity: {dead-glob: warn}}", "`warn`"),
        ("lint: {start_dirs: [../..]}", "`../..`"),
        ("lint: {window: 0}", "lint.window"),
    ] {
        let output = project(settings).run(&["lint"]);
        assert_eq!(output.status, 2, "{settings}");
        assert!(
            output.stderr.starts_with("error: .ctxplan.yaml: ") && output.stderr.contains(named),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_comment_silences_one_place_and_costs_nothing() {
    let machine = Machine::with(&[("CLAUDE.md", "@a.md\n\n@b.md\n")]);
    let tokens = machine.lint(&[])["startup"][0]["tokens"].clone();
    machine.write(
        "CLAUDE.md",
        "<!-- ctxplan: allow broken-import: it is generated -->\n@a.md\n\n@b.md\n",
    );
    assert_eq!(machine.found(), ["error broken-import CLAUDE.md:4"]);
    assert_eq!(machine.lint(&[])["startup"][0]["tokens"], tokens);
}

#[test]
fn a_comment_in_the_body_silences_frontmatter_and_a_typo_is_named() {
    let with = |name| {
        Machine::with(&[(
            ".claude/rules/a.md",
            &rule(&["lib"], &format!("A.\n\n<!-- ctxplan: allow {name} -->")),
        )])
    };
    assert_eq!(with("dead-glob").found(), NOTHING);
    assert!(
        with("dead-globs")
            .run(&["lint"])
            .stderr
            .contains("a.md: unknown lint `dead-globs`")
    );
}

#[test]
fn a_comment_covers_the_next_text_in_a_list_a_quotation_or_after_another_comment_and_never_from_code()
 {
    let allow = "<!-- ctxplan: allow broken-import -->";
    for text in [
        format!("- {allow}\n  @docs/gone.md"),
        format!("> {allow}\n> @docs/gone.md"),
        format!("{allow}\n<!-- why -->\n\n@docs/gone.md"),
    ] {
        assert_eq!(
            Machine::with(&[("CLAUDE.md", &text)]).found(),
            NOTHING,
            "{text}"
        );
    }
    let shown = format!("````\n```\n{allow}\n````\n@docs/gone.md");
    assert_eq!(
        Machine::with(&[("CLAUDE.md", &shown)]).found(),
        ["error broken-import CLAUDE.md:5"]
    );
}
