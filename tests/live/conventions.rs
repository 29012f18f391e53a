use std::process::Stdio;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::{Machine, lines};
use crate::{CLIENT, MODEL};

#[test]
fn the_manual_and_the_completions_cover_every_command() {
    let machine = Machine::with(&[]);
    let manual = machine.print(&["manual"]);
    let scripts =
        ["bash", "zsh", "fish", "powershell"].map(|shell| machine.print(&["completions", shell]));
    for command in machine.commands() {
        assert!(
            manual.contains(&format!(".SH \"CTXPLAN {}\"", command.to_uppercase())),
            "{command}"
        );
        assert!(
            scripts.iter().all(|script| script.contains(&command)),
            "{command}"
        );
    }
    assert!(manual.contains(r"\-\-watch") && manual.contains("NO_COLOR"));
}

#[test]
fn help_groups_the_commands_within_80_columns() {
    let machine = Machine::with(&[]).set("COLUMNS", "200");
    let help = machine.print(&["--help"]);
    assert!(help.lines().all(|line| line.width() <= 80), "{help}");
    insta::assert_snapshot!(help.replace("ctxplan.exe", "ctxplan"));

    // The manual has every command that is not hidden, so none can be missing from a group.
    let manual = machine.print(&["manual"]);
    let sections: Vec<_> = manual
        .lines()
        .filter_map(|line| line.strip_prefix(".SH \"CTXPLAN ")?.strip_suffix('"'))
        .map(str::to_lowercase)
        .collect();
    assert_eq!(machine.commands(), sections);
    assert!(!machine.print(&["completions", "zsh"]).contains("overview"));
}

#[test]
fn session_flags_need_no_command() {
    let machine = Machine::with(&[("a.ts", &lines(200))]);
    let mut session = machine.session(CLIENT, MODEL);
    machine.write("copied.jsonl", session.say("Look.").reply("Done.").text());
    let mut seen = vec![machine.print(&[])];
    for flags in [
        "--session copied.jsonl",
        "-s copied.jsonl --window 90k",
        "--fresh --read a.ts",
        "--model haiku --client-version 2.1.100",
    ] {
        let flags: Vec<_> = flags.split(' ').collect();
        let report = machine.print(&flags);
        assert_eq!(report, machine.print(&[&["overview"], &*flags].concat()));
        assert!(!seen.contains(&report), "{flags:?} changed nothing");
        seen.push(report);
    }
}

#[test]
fn only_a_global_flag_may_come_before_a_command() {
    let machine = Machine::with(&[]);
    for flags in ["--session 5e55", "--fresh", "--read a.ts", "--add-dir ."] {
        let flags: Vec<_> = flags.split(' ').collect();
        let output = machine.run(&[&*flags, &["context"]].concat());
        let error = output.stderr;
        assert_eq!(output.status, 2);
        assert!(
            error.contains(flags[0]) && error.contains("`ctxplan context --help`"),
            "{error}"
        );
    }
    assert_eq!(
        machine.print(&["-C", ".", "--json", "context"]),
        machine.print(&["context", "--json"])
    );
}

#[test]
fn every_command_has_examples() {
    let machine = Machine::with(&[]);
    for command in machine.commands() {
        assert!(
            machine.print(&[&command, "--help"]).contains("Examples:"),
            "{command}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let machine = Machine::with(&[]);
    let runs = [
        "context",
        "context --json",
        "context --watch",
        "manual",
        "completions zsh",
        "statusline",
    ];
    for run in runs {
        let closed = std::io::pipe().unwrap().1;
        let output = machine
            .command()
            .args(run.split(' '))
            .stdin(Stdio::null())
            .stdout(closed)
            .output()
            .unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("panic"),
            "{run}"
        );
    }
}

#[test]
fn no_color_wins_over_forced_colour() {
    let machine = Machine::with(&[]).set("CLICOLOR_FORCE", "1");
    assert!(machine.print(&["context"]).contains('\x1b'));
    assert!(
        !machine
            .set("NO_COLOR", "1")
            .print(&["context"])
            .contains('\x1b')
    );
}

#[test]
fn a_narrow_terminal_gets_narrow_lines() {
    let machine = Machine::with(&[("a/rather/long/path/to/the/one/file/that/is/read.ts", "a")])
        .set("COLUMNS", "40");
    machine
        .session(CLIENT, MODEL)
        .say("Look.")
        .read("a/rather/long/path/to/the/one/file/that/is/read.ts")
        .save();
    assert!(
        machine
            .print(&["context", "--all"])
            .lines()
            .all(|line| line.width() <= 40)
    );
}

#[test]
fn a_windows_transcript_reads_the_same_anywhere() {
    let machine = Machine::with(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    let file = json!({"file_path": r"D:\shop\src\cart.ts"});
    session
        .say("Look.")
        .call("Read", file, "%cart", json!({}))
        .reply(&lines(1));
    session
        .records
        .iter_mut()
        .for_each(|record| record["cwd"] = json!(r"D:\shop"));
    machine.write(
        "copied.jsonl",
        format!("\u{feff}{}", session.text().replace('\n', "\r\n")),
    );
    let window = machine.window(&["--session", "copied.jsonl"]);
    assert_eq!(
        (window.tokens(), &window.item("%cart")["path"]),
        (session.tokens, &json!(r"D:\shop\src\cart.ts"))
    );
    assert!(
        machine
            .print(&["context", "--all", "-s", "copied.jsonl"])
            .replace('\\', "/")
            .contains("  src/cart.ts")
    );
}

#[test]
fn the_settings_in_the_hooks_help_can_be_pasted_from_a_narrow_terminal() {
    let machine = Machine::with(&[]).set("COLUMNS", "80");
    let help = machine.print(&["hook", "--help"]);
    let settings = &help[help.find(r#"{"hooks""#).unwrap()..];
    let settings: serde_json::Value = serde_json::from_str(settings).unwrap();
    assert_eq!(settings["hooks"].as_object().unwrap().len(), 3);
}
