use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::busy::{Busy, RUNS};

/// All below a folder. A folder's own time shows a file that came and went.
fn tree(folder: &Path) -> BTreeMap<PathBuf, (SystemTime, Option<Vec<u8>>)> {
    let paths = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build()
        .map(|it| it.unwrap().into_path());
    let state = |path: &Path| {
        (
            path.symlink_metadata().unwrap().modified().unwrap(),
            fs::read(path).ok(),
        )
    };
    paths.map(|path| (path.clone(), state(&path))).collect()
}

/// The paths in the home folder that a run changes, with its temporary folder there too.
fn changed_by(busy: &Busy, run: impl FnOnce()) -> Vec<PathBuf> {
    let before = tree(&busy.machine.home);
    run();
    let after = tree(&busy.machine.home);
    let mut paths: Vec<_> = before.keys().chain(after.keys()).cloned().collect();
    paths.retain(|path| before.get(path) != after.get(path));
    paths.sort();
    paths.dedup();
    paths
}

fn busy() -> Busy {
    let Busy {
        machine,
        transcript,
    } = Busy::with("plain");
    machine
        .write("~/tmp/other", "")
        .write("~/managed/CLAUDE.md", "Be kind.");
    #[cfg(unix)]
    machine
        .link("link.html", transcript.to_str().unwrap())
        .link("own", "../.claude")
        .link("new.html", "../.claude/new.html");
    let temporary = machine.path("~/tmp");
    Busy {
        machine: machine.set("TMPDIR", temporary.to_str().unwrap()),
        transcript,
    }
}

#[test]
fn without_a_flag_nothing_is_written() {
    let busy = busy();
    for arguments in RUNS.iter().chain([&&["lint", "--diff"][..]]) {
        assert_eq!(
            changed_by(&busy, || _ = busy.run(arguments)),
            [] as [PathBuf; 0],
            "{arguments:?}"
        );
    }
}

#[test]
fn a_flag_writes_its_one_file() {
    let busy = busy();
    for arguments in [
        ["context", "--html", "a.html"],
        ["compact", "--html", "b.html"],
        ["handoff", "--out", "c.md"],
    ] {
        let changed = changed_by(&busy, || _ = busy.run(&arguments));
        assert_eq!(
            changed,
            [busy.machine.cwd.clone(), busy.machine.path(arguments[2])]
        );
    }
}

#[test]
fn no_flag_writes_over_the_transcript_or_into_claude_codes_folders() {
    let busy = busy();
    let transcript = busy.transcript.to_str().unwrap();
    let mut targets = vec![transcript, "../.claude/a.html", "../managed/a.html"];
    if cfg!(unix) {
        targets.extend(["link.html", "new.html", "own/a.html"]);
    }
    if busy.machine.ignores_case() {
        targets.push("../.CLAUDE/a.html");
    }
    for flag in [
        &["handoff", "--force", "--out"][..],
        &["context", "--html"],
        &["compact", "--html"],
    ] {
        for &target in &targets {
            let changed = changed_by(&busy, || {
                let output = busy.machine.run(&[flag, &[target]].concat());
                assert!(
                    output.status == 2 && output.stderr.contains("left alone"),
                    "{target}: {}",
                    output.stderr
                );
            });
            assert_eq!(changed, [] as [PathBuf; 0], "{flag:?} {target}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_page_replaces_only_a_page_of_ours() {
    let busy = busy();
    busy.machine
        .write("index.html", "<h1>Mine</h1>")
        .link("to-page.html", "page.html");
    let statuses = ["index.html", "page.html", "page.html", "to-page.html"]
        .map(|name| busy.machine.run(&["context", "--html", name]).status);
    assert_eq!(statuses, [2, 0, 0, 2]);
    assert_eq!(
        fs::read_to_string(busy.machine.path("index.html")).unwrap(),
        "<h1>Mine</h1>"
    );
}

/// Has `handoff` replace a note, under a program that makes it fail. Gives the note afterwards.
#[cfg(unix)]
fn note_after_failing_under(wrapper: &[&str]) -> String {
    let busy = busy();
    busy.machine.write("note.md", "Mine.");
    let inner = busy.machine.command();
    let variables = inner.get_envs();
    let mut command = std::process::Command::new(wrapper[0]);
    command
        .args(&wrapper[1..])
        .arg(inner.get_program())
        .args(["handoff", "--force", "--out", "note.md"])
        .current_dir(&busy.machine.cwd)
        .env_clear()
        .envs(variables.filter_map(|(name, value)| Some((name, value?))));
    let changed = changed_by(&busy, || {
        assert!(!command.output().unwrap().status.success())
    });
    assert!(
        changed
            .iter()
            .all(|path| *path == busy.machine.cwd || path.ends_with("note.md")),
        "{changed:?}"
    );
    fs::read_to_string(busy.machine.path("note.md")).unwrap()
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_nothing_behind() {
    // Under `ulimit -f 0` no byte can be written.
    let wrapper = ["sh", "-c", "ulimit -f 0; exec \"$@\"", "sh"];
    assert_eq!(note_after_failing_under(&wrapper), "Mine.");
}

#[cfg(unix)]
#[test]
#[ignore = "needs strace"]
fn a_write_that_is_interrupted_is_finished_first() {
    // strace sends Ctrl-C's signal while the draft is being synced.
    let wrapper = [
        "strace",
        "-f",
        "-o",
        "/dev/null",
        "-e",
        "inject=fsync:signal=INT",
    ];
    assert!(note_after_failing_under(&wrapper).starts_with("# Hand-off"));
}
