//! `trim --plan`, and the facts that a plan is written from.

use serde_json::{Value, json};

use crate::Linting;
use crate::support::{Machine, Output};
use crate::trim_moves::project;

const TEXT: &str = "\
# App

## Manners

Never shout in `web/`.
It wakes the baby.

- Greet.
- Listen.
- Thank.

```sh
make
```

### Titles

Use none.

Not even Doctor.

## Notes

<details>

More.

</details>
";

fn skill(first: usize, last: usize) -> Value {
    json!({"path": "CLAUDE.md", "line": first, "end_line": last, "to": "skill", "name": "manners",
        "description": "Use in reviews."})
}

fn with(mut entry: Value, changes: Value) -> Value {
    for (key, value) in changes.as_object().unwrap() {
        entry[key] = value.clone();
    }
    entry
}

fn carry_out(machine: &Machine, moves: &[Value]) -> Output {
    let plan = format!("\u{feff}{}", json!({ "moves": moves }));
    machine.run_with_input(&["trim", "--write", "--plan", "-"], &plan)
}

#[test]
fn every_section_has_its_facts_and_can_be_planned() {
    let sections = project(TEXT).json(&["trim"])["sections"].clone();
    let brief = |it: &Value| {
        let keys = [
            "depth",
            "line",
            "end_line",
            "heading",
            "named_paths",
            "orders",
        ];
        keys.map(|key| it[key].to_string())
            .join(" ")
            .replace('"', "")
    };
    let sections = sections.as_array().unwrap();
    assert_eq!(
        sections.iter().map(brief).collect::<Vec<_>>(),
        [
            "0 1 28 App [web] 3",
            "1 3 20 Manners [web] 3",
            "2 16 20 Titles [] 2",
            "1 22 28 Notes [] 0"
        ]
    );
    for it in sections {
        let place =
            json!({"line": it["line"], "end_line": it["end_line"], "heading": it["heading"]});
        let output = carry_out(&project(TEXT), &[with(skill(0, 0), place)]);
        assert_eq!(output.status, 0, "{}", output.stderr);
    }
}

#[test]
fn a_plan_is_carried_out_as_written() {
    let machine = project(TEXT);
    let when = r#"Use when: a review says "too loud" ----- # or asks why"#;
    let rule = json!({"path": "CLAUDE.md", "line": 9, "end_line": 9, "to": "rule", "name": "listen",
        "paths": ["web/**"]});
    let described = with(skill(15, 21), json!({ "description": when }));
    assert_eq!(carry_out(&machine, &[rule, described]).status, 0);

    let left = machine.text_of("CLAUDE.md");
    let rule = machine.text_of(".claude/rules/listen.md");
    insta::assert_snapshot!(left + &rule + &machine.text_of(".claude/skills/manners/SKILL.md"));
    let window = machine.json(&["context", "--fresh", "--text"]).to_string();
    assert!(window.contains(json!(when).to_string().trim_matches('"')));
}

#[test]
fn a_file_without_lines_stays_whole() {
    let machine = project("@docs/tone.md\n\n@web/NOTES.md\n");
    for file in ["docs/tone.md", "web/NOTES.md", ".claude/rules/go.md"] {
        machine.write(file, "Be brief.\n");
    }
    let moves = [
        json!({"path": "docs/tone.md", "to": "skill", "name": "tone", "description": "For copy."}),
        json!({"path": "web/NOTES.md", "to": "rule"}),
        json!({"path": ".claude/rules/go.md", "to": "rule", "paths": ["*.go"]}),
    ];
    assert_eq!(carry_out(&machine, &moves).status, 0);
    assert_eq!(
        ["CLAUDE.md", "web/CLAUDE.md", ".claude/rules/go.md"].map(|file| machine.text_of(file)),
        [
            "`docs/tone.md`\n\n`web/NOTES.md`\n",
            "@NOTES.md\n",
            "---\npaths:\n  - \"*.go\"\n---\n\nBe brief.\n"
        ]
    );
    let skill = machine.text_of(".claude/skills/tone/SKILL.md");
    assert!(skill.ends_with("Read [docs/tone.md](../../../docs/tone.md).\n"));
}

#[test]
fn one_bad_move_refuses_the_whole_plan() {
    let rule = |paths| json!({"to": "rule", "description": null, "paths": paths});
    let machine = project(TEXT);
    machine
        .write(".ctxplan.yaml", "must_survive: [greet]")
        .write(".claude/skills/Taken/SKILL.md", "Mine.");
    for (changes, reason) in [
        (
            json!({"end_line": 5}),
            "cuts through the block in lines 5 to 6",
        ),
        (json!({"line": 13, "end_line": 14}), "lines 12 to 14"),
        (
            json!({"line": 12, "end_line": 18}),
            "takes the heading \"Titles\"",
        ),
        (json!({"line": 22, "end_line": 26}), "from its `<details>`"),
        (json!({"line": 8, "end_line": 8}), "`must_survive`"),
        (json!({"line": 10, "end_line": 10}), "overlaps move 1"),
        (json!({"line": 7, "end_line": 7}), "blank"),
        (json!({"line": 0}), "it has lines 1 to 28"),
        (json!({"end_line": 29}), "it has lines 1 to 28"),
        (json!({"end_line": null}), "both `line` and `end_line`"),
        (json!({"heading": "Titles"}), "has the file changed?"),
        (json!({"path": "../CLAUDE.md"}), "no session starts with"),
        (json!({"path": "web/App.vue"}), "no session starts with"),
        (json!({"name": "../out"}), "a `name` is"),
        (json!({"name": "Debug"}), "own /debug"),
        (json!({"name": "taken"}), "is taken"),
        (json!({"name": "thanks"}), "is taken"),
        (json!({"description": " "}), "needs a `description`"),
        (json!({"description": "a\nb"}), "is one line"),
        (
            json!({"description": "long ".repeat(400)}),
            "skill-listing-overflow",
        ),
        (json!({"globs": []}), "unknown field `globs`"),
        (
            rule(json!(["web/**", "gone/**"])),
            "`gone/**` matches no file",
        ),
        (rule(json!(["**"])), "load at the start all the same"),
        (rule(json!([])), "needs `paths`"),
    ] {
        let good = with(skill(10, 10), json!({"name": "thanks"}));
        let output = carry_out(&machine, &[good, with(skill(3, 6), changes)]);
        assert_eq!(output.status, 2, "{reason}");
        assert!(output.stderr.contains(reason), "{}", output.stderr);
        assert_eq!(machine.text_of("CLAUDE.md"), TEXT);
        assert!(!machine.path(".claude/skills/thanks").exists());
    }
}

#[test]
fn a_plan_parts_no_list_from_its_lead_and_shows_no_comment() {
    let machine = project("Never do this:\n\n- drop tables\n- reset\n\n@docs/a.md\n");
    machine.write("docs/a.md", "Open.\n\n<!-- Hidden. -->\n");
    let whole = json!({"path": "docs/a.md", "line": null, "end_line": null});
    for (entry, reason) in [
        (skill(1, 1), "leads in to text that would stay"),
        (skill(1, 3), "leads in to text that would stay"),
        (skill(3, 4), "the text that leads in to line 3 would stay"),
        (skill(4, 4), "the text that leads in to line 4 would stay"),
        (with(skill(1, 1), whole), "it has comments"),
    ] {
        let output = carry_out(&machine, &[entry]);
        assert!(output.status == 2 && output.stderr.contains(reason));
    }
}
