//! How `paths` is read, and what its patterns match.

use std::path::Path;

use ctxplan::internals::{Document, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Loads {
    Always,
    OnMatch,
    Never,
}

/// How a rule with this frontmatter loads for `file`.
fn loads(rules: &Spec, yaml: &str, file: &str) -> Loads {
    match Document::parse(format!("---\n{yaml}\n---\ntext"), &rules.loading).scope {
        None => Loads::Always,
        Some(scope) if scope.matching(Path::new(file)).is_some() => Loads::OnMatch,
        Some(_) => Loads::Never,
    }
}

fn client(version: &str) -> Spec {
    Spec::new(version.parse().unwrap(), None)
}

#[track_caller]
fn assert_all(expected: Loads, frontmatters: &[&str]) {
    let rules = client("2.1.358");
    for yaml in frontmatters {
        assert_eq!(loads(&rules, yaml, "lib/cart.rs"), expected, "{yaml:?}");
    }
}

#[test]
fn it_is_a_string_or_a_list_split_at_commas() {
    assert_all(
        Loads::OnMatch,
        &[
            "paths: x, lib/*.{go,rs}",
            "paths: [7, [lib]]",
            "paths:\n- x, lib",
        ],
    );
    assert_all(
        Loads::Never,
        &["paths: x lib", "paths: 'x}, lib'", "paths: [**/*.rs]"],
    );
    assert_all(
        Loads::Always,
        &[
            "globs: lib",
            "Paths: lib",
            "paths: 7",
            "paths: []",
            "paths: '**'",
            "paths: /**",
        ],
    );
}

#[test]
fn yaml_is_read_as_forgivingly_as_the_client_does() {
    assert_all(
        Loads::OnMatch,
        &[
            "paths:\n\t-\tlib",
            "paths: x\npaths: lib",
            "about:\n  a: 1\n  a: 2\npaths: lib",
            "base: &base\n  paths: lib\n<<: *base",
            "about: bell\u{7}\npaths: lib",
            "paths: !tag lib",
            "paths: [\n  lib,\n]",
        ],
    );
}

#[test]
fn a_value_that_looks_like_syntax_is_tried_again_as_text() {
    for value in [
        "a: b", "*a", "@a", "`a`", "%a", "> a", "| a", "'a' b#", "'a' &b", "'a' !b", "]a",
    ] {
        assert_all(Loads::OnMatch, &[&format!("about: {value}\npaths: lib")]);
    }
}

#[test]
fn yaml_that_still_fails_leaves_the_rule_unscoped() {
    assert_all(
        Loads::Always,
        &[
            "paths:\n  - **/*.rs",
            "paths: 'x', 'lib'",
            "paths: [x,\nlib]",
            "about: 'a\nb'\npaths: lib",
            "about: a: b\npaths: >-\n  lib",
        ],
    );
}

#[test]
fn older_clients_forgive_less() {
    let rules = client("2.1.296");
    assert_eq!(loads(&rules, "paths: [\n  lib,\n]", "lib/a"), Loads::Always);
    assert_eq!(loads(&rules, "paths: **/a\r", "lib/a"), Loads::Always);
    assert_eq!(loads(&rules, "paths: '{x,{y,lib}}'", "lib/a"), Loads::Never);
    assert_all(
        Loads::OnMatch,
        &["paths: **/*.rs\r", "paths: '{x,{y,lib}}'"],
    );
}

#[test]
fn patterns_are_lines_of_a_gitignore_that_ignores_case() {
    let rules = client("2.1.358");
    let rows = [
        ("*.rs", "a/b/.c.rs", true),
        ("lib/**", "a/lib/b", true),
        ("lib/", "lib", false),
        ("lib/**/*", "a/lib/b", false),
        ("lib/*", "lib/a/b", true),
        ("lib/**/b", "lib/b", true),
        ("lib/**/", "lib/b", true),
        ("/*.rs", "a/b.rs", false),
        ("./lib/**", "lib/a", false),
        ("l**/b", "lib/a/b", false),
        ("É?.rs", "éü.RS", true),
        ("[a-c].rs", "b.rs", true),
        ("[!a].rs", "b.rs", false),
        ("[!a].rs", "a.rs", true),
        ("[id]/**", "[id]/a", false),
        (r"\[id\]/**", "[id]/a", true),
        ("[a", "[a", false),
        ("a{}", "a", false),
        ("#a", "#a", false),
        ("*.rs, !b.rs", "b.rs", false),
        ("lib, !b.rs", "lib/b.rs", true),
        ("**/*.rs, !lib/**", "lib/b.rs", true),
    ];
    for (pattern, file, matches) in rows {
        let found = loads(&rules, &format!("paths: '{pattern}'"), file);
        assert_eq!(
            found,
            if matches {
                Loads::OnMatch
            } else {
                Loads::Never
            },
            "{pattern} on {file}"
        );
    }
}

#[test]
fn braces_past_the_budget_stay_literal_and_spare_the_other_patterns() {
    let rules = client("2.1.358");
    let digit = "{0,1,2,3,4,5,6,7,8,9}";
    assert_eq!(
        loads(&rules, &format!("paths: '{}'", digit.repeat(3)), "999"),
        Loads::OnMatch
    );
    let over = format!("paths: '{}, {{a,b}}'", digit.repeat(4));
    assert_eq!(loads(&rules, &over, "0000"), Loads::Never);
    assert_eq!(loads(&rules, &over, "b"), Loads::OnMatch);
}
