use crate::busy::{Busy, RUNS};

/// Sets the title, rings, clears the screen in two ways, blinks, reverses the text and overwrites
/// the line.
const ODD: &str = "odd\x1b]0;t\x07\x1b[2J\u{9b}2J\x1b[5m\u{202e}\x08\rx";

#[test]
fn no_report_or_warning_drives_the_terminal() {
    let Busy {
        machine,
        transcript,
    } = Busy::with(ODD);
    // Without forced colour, a pipe would be rid of escapes whatever a report did.
    let busy = Busy {
        machine: machine.set("CLICOLOR_FORCE", "1"),
        transcript,
    };
    let mut quoting = Vec::new();
    // The hook's JSON is for the client, and no terminal sees it.
    for arguments in RUNS.iter().filter(|run| run[0] != "hook") {
        let output = busy.run(arguments);
        let printed = output.stdout + &output.stderr;
        for sequence in [
            "\x1b]", "\x07", "\x1b[2J", "\u{9b}", "\x1b[5m", "\u{202e}", "\x08", "\r",
        ] {
            assert!(
                !printed.contains(sequence),
                "{arguments:?} prints {sequence:?}: {printed:?}"
            );
        }
        quoting.extend(printed.contains("odd\u{fffd}").then_some(arguments[0]));
    }
    for command in [
        "context", "compact", "why", "timeline", "handoff", "sessions", "count",
    ] {
        assert!(
            quoting.contains(&command),
            "{command} was not put to the test"
        );
    }
}

#[test]
fn no_error_drives_the_terminal() {
    let machine = Busy::with("plain").machine.set("CLICOLOR_FORCE", "1");
    machine.write(".ctxplan.yaml", r#""odd\e]0;t\a\x9b\u202e\r": 1"#);
    for arguments in [
        &["context"][..],
        &["lint"],
        &["context", "--session", ODD],
        &["count", ODD],
        &["lint", ODD],
    ] {
        let error = machine.run(arguments).stderr;
        assert!(
            error.contains("odd\u{fffd}") && !error.contains(['\x07', '\u{9b}', '\u{202e}', '\r']),
            "{error:?}"
        );
    }
}

#[test]
fn the_line_to_paste_is_one_line() {
    let busy = Busy::with("odd\n!make\r/clear");
    let report = busy
        .machine
        .json(&["compact", "--focus", "billing\n/clear"]);
    let line = report["focus"]["command"].as_str().unwrap();
    assert!(
        line.starts_with("/compact ") && !line.contains(char::is_control),
        "{line:?}"
    );
}
