use crate::support::{Machine, lines};
use crate::{Linting, NOTHING};

fn committed() -> Machine {
    let machine = Machine::with(&[("CLAUDE.md", "@old.md\n")]);
    machine.commit();
    machine
}

#[test]
fn only_new_findings_fail_though_lines_move() {
    let machine = committed();
    machine.write("CLAUDE.md", "# App\n\n@old.md\n");
    assert_eq!(machine.run(&["lint", "--base", "main"]).status, 0);
    machine.write("CLAUDE.md", "@new.md\n@old.md\n");
    assert_eq!(
        machine.found_with(&["--base", "main"]),
        ["error broken-import CLAUDE.md:1"]
    );
    assert_eq!(
        machine.lint(&["--base", "main"])["base"]["known_findings"],
        1
    );
}

#[test]
fn what_a_change_adds_to_every_session_is_shown_by_file() {
    let machine = committed();
    let before = machine.lint(&[])["startup"][0]["tokens"].as_i64().unwrap();
    machine.write(".claude/rules/a.md", lines(10));
    let startup = &machine.lint(&["--base", "HEAD"])["startup"][0];
    let added = startup["tokens"].as_i64().unwrap() - before;
    assert_eq!(
        startup["added"],
        serde_json::json!({"tokens": added, "files": [{"path": ".claude/rules/a.md", "tokens": added}]})
    );
    assert!(
        machine
            .print(&["lint", "--base", "HEAD"])
            .ends_with(&format!("{added} more.\n"))
    );
}

#[test]
fn what_the_base_has_mended_since_the_branch_left_is_not_new() {
    let machine = committed();
    machine.git(&["branch", "topic"]);
    machine.write("CLAUDE.md", "Mended.").commit();
    machine.git(&["checkout", "-q", "topic"]);
    assert_eq!(machine.found_with(&["--base", "main"]), NOTHING);
}

#[cfg(unix)]
#[test]
fn a_revision_is_judged_like_its_checkout() {
    let machine = Machine::with(&[
        ("shared/a.md", "---\npaths: [lib, dist]\n---\nA."),
        (".gitignore", "dist"),
        ("AGENTS.md", "Hi."),
    ]);
    machine
        .link(".claude/rules", "../shared")
        .link("CLAUDE.md", "AGENTS.md")
        .commit();
    let report = machine.lint(&["--base", "HEAD"]);
    assert_eq!(
        [
            &report["base"]["known_findings"],
            &report["startup"][0]["added"]["tokens"]
        ],
        [1, 0]
    );
    assert_eq!(report["findings"], serde_json::json!([]));
}

#[test]
fn a_base_that_cannot_be_read_is_an_error() {
    for (machine, cause) in [
        (committed(), "revision `nope`"),
        (Machine::with(&[]), "not part of a git repository"),
    ] {
        let output = machine.run(&["lint", "--base", "nope"]);
        assert!(
            output.status == 2 && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_repository_over_its_budget_may_shrink_and_may_not_grow() {
    let machine = Machine::with(&[
        ("CLAUDE.md", &lines(300)),
        (".ctxplan.yaml", "budgets: {startup: 1000}"),
    ]);
    machine.commit();
    for (count, status) in [(300, 0), (250, 0), (301, 1)] {
        assert_eq!(
            machine
                .write("CLAUDE.md", lines(count))
                .run(&["lint", "--base", "main"])
                .status,
            status
        );
    }
}

#[test]
fn a_repository_with_sha_256_is_read() {
    let machine = Machine::with(&[("CLAUDE.md", "@old.md\n")]);
    machine.git(&[
        "init",
        "-q",
        "-b",
        "main",
        "--object-format=sha256",
        "--template=",
    ]);
    machine.commit();
    machine.write("CLAUDE.md", "@old.md\n@new.md\n");
    assert_eq!(
        machine.found_with(&["--base", "main"]),
        ["error broken-import CLAUDE.md:2"]
    );
}

#[test]
fn a_base_in_a_reftable_or_a_blobless_clone_is_refused_with_the_cause() {
    let blobless = committed();
    blobless.git(&["branch", "base"]);
    blobless.write("CLAUDE.md", "@old.md\n\nMore.\n").commit();
    blobless.git(&["config", "uploadpack.allowFilter", "true"]);
    blobless.git(&[
        "clone",
        "-q",
        "--no-local",
        "--filter=blob:none",
        ".",
        "copy",
    ]);
    let reftable = committed();
    // As git lays it out, which an older git can't.
    reftable
        .write(".git/reftable/tables.list", "")
        .write(".git/HEAD", "ref: refs/heads/.invalid\n");
    std::fs::remove_file(reftable.path(".git/refs/heads/main")).unwrap();

    for (machine, base, cause) in [
        (blobless.cd("copy"), "origin/base", "clone"),
        (reftable, "main", "reftable"),
    ] {
        let output = machine.run(&["lint", "--base", base]);
        assert!(
            output.status == 2 && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_budget_that_nobody_chose_fails_no_change() {
    let machine = committed();
    machine.write("CLAUDE.md", lines(2000));
    assert_eq!(machine.run(&["lint"]).status, 1);
    assert_eq!(machine.run(&["lint", "--base", "main"]).status, 0);
    machine.write(
        ".ctxplan.yaml",
        "lint: {severity: {startup-over-budget: warning}}",
    );
    assert_eq!(machine.run(&["lint", "--base", "main"]).status, 1);
}

#[test]
fn a_checkout_that_git_gave_crlf_brings_nothing() {
    let files = [
        ("CLAUDE.md", format!("@old.md\n\n{}", lines(20))),
        (".claude/rules/a.md", crate::rule(&["gone/**"], &lines(20))),
    ];
    let machine = Machine::with(&[]);
    for (path, text) in &files {
        machine.write(path, text);
    }
    machine.commit();
    let known = machine.found().len();
    assert!(known > 1);
    for (path, text) in &files {
        machine.write(path, text.replace('\n', "\r\n"));
    }
    let report = machine.lint(&["--base", "HEAD"]);
    assert_eq!(report["findings"], serde_json::json!([]));
    assert_eq!(report["base"]["known_findings"], known);
    assert_eq!(report["startup"][0]["added"]["tokens"], 0);
}
