use crate::support::{Machine, lines};
use crate::{Linting, NOTHING, rule};

fn project(claude_md: &str) -> Machine {
    Machine::with(&[
        ("CLAUDE.md", claude_md),
        ("docs/a.md", "A."),
        ("db/schema.prisma", "x"),
        (".gitignore", "mine.md"),
    ])
}

#[test]
fn an_import_that_loads_nothing_says_why() {
    for (text, cause) in [
        ("See @docs/gone.md first.", "docs/gone.md doesn't exist"),
        ("@db/schema.prisma", "is a type of file that"),
        ("See @docs/a.md。", "takes `。` for part of the path"),
    ] {
        assert_eq!(
            project(text).found(),
            ["error broken-import CLAUDE.md:1"],
            "{text}"
        );
        assert!(project(text).first_message().contains(cause), "{text}");
    }
}

#[test]
fn other_at_signs_are_no_imports() {
    let text = "- Ask @team or @example.org about @types/node, @acme/kit.js and @/lib/x.ts.\n\
        - Write `see @docs/yours.md here`, as in **see @docs/a.md**.\n\n@mine.md @~/me.md @docs/ @docs/*.md\n";
    assert_eq!(project(text).found(), NOTHING);
}

#[test]
fn the_fifth_hop_is_too_deep() {
    let machine = Machine::with(&[("CLAUDE.md", "@1.md"), ("5.md", "End.")]);
    (1..5).for_each(|hop| _ = machine.write(&format!("{hop}.md"), format!("@{}.md", hop + 1)));
    assert_eq!(machine.found(), ["error broken-import 4.md:1"]);
}

#[test]
fn an_import_from_above_vanishes_in_a_package() {
    let machine = project("@docs/a.md");
    machine.write("web/a.ts", "");
    assert_eq!(machine.found(), NOTHING);
    assert_eq!(
        machine.found_with(&["web"]),
        ["error broken-import CLAUDE.md:1"]
    );
    machine.write(".ctxplan.yaml", "lint: {start_dirs: [., web]}");
    assert!(
        machine
            .first_message()
            .ends_with("(in a session started in web)")
    );
    assert_eq!(machine.lint(&[])["startup"].as_array().unwrap().len(), 2);
}

#[test]
fn an_import_defeats_a_scope_in_both_directions() {
    let machine = project("@.claude/rules/a.md");
    machine
        .write(".claude/rules/a.md", rule(&["db"], "A."))
        .write(".claude/rules/b.md", rule(&["db"], "@../../docs/a.md"));
    assert_eq!(
        machine.found(),
        [
            "warning import-defeats-scope .claude/rules/b.md:5",
            "warning import-defeats-scope CLAUDE.md:1"
        ]
    );
}

#[test]
fn a_heavy_import_is_reported_unless_it_is_the_main_text() {
    let machine = project("@docs/a.md");
    machine.write("docs/a.md", lines(350));
    assert_eq!(machine.found(), ["warning heavy-import CLAUDE.md:1"]);
    machine
        .write("CLAUDE.md", "@AGENTS.md")
        .write("AGENTS.md", lines(350));
    assert_eq!(machine.found(), NOTHING);
}

#[test]
fn an_import_with_a_space_or_a_first_letter_outside_ascii_is_respelt() {
    let machine = Machine::with(&[
        (
            "CLAUDE.md",
            "@docs/Style Guide.md\n\nSee @規約/style.md too, and ask @émile about a.md.\n",
        ),
        ("docs/Style Guide.md", "A."),
        ("規約/style.md", "B."),
    ]);
    assert_eq!(
        machine.found(),
        [1, 3].map(|line| format!("error broken-import CLAUDE.md:{line}"))
    );
    assert!(
        machine
            .run(&["why", "--fresh", "docs/Style Guide.md"])
            .stdout
            .contains("first space")
    );
    assert_eq!(machine.found_with(&["--fix"]), NOTHING);
    assert!(
        machine
            .text_of("CLAUDE.md")
            .starts_with("@docs/Style\\ Guide.md\n\nSee @./規約/style.md too")
    );
}
