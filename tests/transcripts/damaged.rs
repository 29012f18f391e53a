use serde_json::{Value, json};

use crate::support::{Machine, Output};

/// A sound transcript of four lines, on a machine of its own.
fn sound() -> (Machine, String) {
    let machine = Machine::with(&[]);
    let text = machine
        .session("2.1.358", "claude-opus-5")
        .say("%a")
        .reply("%b")
        .say("%c")
        .reply("%d")
        .text();
    (machine, text)
}

fn run(machine: &Machine, bytes: impl AsRef<[u8]>) -> Output {
    machine
        .write("t.jsonl", bytes)
        .run(&["context", "--session", "t.jsonl", "--json"])
}

fn total(output: &Output) -> Value {
    assert_eq!(output.status, 0, "{}", output.stderr);
    serde_json::from_str::<Value>(&output.stdout)
        .map_or(Value::Null, |report| report["window"]["tokens"].clone())
}

#[test]
fn the_way_that_a_file_is_saved_changes_nothing() {
    let (machine, text) = sound();
    let clean = run(&machine, &text);
    for saved in [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace('\n', "\n \n\n"),
        text.trim_end().to_owned(),
    ] {
        let output = run(&machine, saved);
        assert_eq!(
            (output.stdout, output.stderr),
            (clean.stdout.clone(), String::new())
        );
    }
}

#[test]
fn a_bad_line_is_named_and_the_rest_is_reported() {
    let (machine, text) = sound();
    let clean = total(&run(&machine, &text));
    let damaged = run(
        &machine,
        text.replacen('\n', "\n{\"type\": \"user\", oops\n", 1),
    );
    assert!(
        damaged.stderr.contains("t.jsonl, line 2:"),
        "{}",
        damaged.stderr
    );
    let unfinished = run(&machine, text + r#"{"type":"user","mess"#);
    assert!(
        unfinished.stderr.contains("line 5: it is half-written"),
        "{}",
        unfinished.stderr
    );
    assert_eq!(
        [total(&damaged), total(&unfinished)],
        [clean.clone(), clean]
    );
}

#[test]
fn an_id_that_is_no_text_makes_a_bad_line() {
    let (machine, text) = sound();
    let warnings = run(
        &machine,
        text.replace(r#""uuid":"record-3""#, r#""uuid":7"#),
    )
    .stderr;
    assert!(warnings.contains("t.jsonl, line 4:"), "{warnings}");
}

#[test]
fn a_file_that_is_scanned_in_parts_keeps_its_chain_and_line_numbers() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    let first = session.say("%first").last().clone();
    for _ in 0..20 {
        session
            .add(json!({"type": "progress", "data": "FILLER"}))
            .raw(first.clone());
    }
    let mut lines = session.reply("%last").text();
    let filler = "x".repeat(1 << 20);
    lines.insert_str(lines.match_indices('\n').nth(24).unwrap().0, "\nnoise");
    let output = run(&machine, lines.replace("FILLER", &filler));
    assert!(
        output.stderr.lines().count() == 1 && output.stderr.contains("line 26:"),
        "{}",
        output.stderr
    );
    assert_eq!(
        machine.window(&["--session", "t.jsonl"]).marks(),
        ["first", "last"]
    );
}

#[test]
fn many_bad_lines_give_a_few_warnings() {
    let (machine, text) = sound();
    let warnings = run(&machine, text + &"noise\n".repeat(100)).stderr;
    assert!(
        warnings.lines().count() == 6 && warnings.contains("95 more lines"),
        "{warnings}"
    );
}

#[test]
fn what_is_no_transcript_is_refused_with_the_cause() {
    let (machine, text) = sound();
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str); 7] = [
        (b"", "it is empty"),
        (b"\n\r\n", "it is empty"),
        (b"\xfd7zXZ\0\0\x04", "binary"),
        (&utf16, "UTF-16"),
        (b"# Notes\n", "none of its lines"),
        (
            b"{\"name\": \"app\"}\n[1]\n[\"user\"]\n",
            "none of its lines",
        ),
        (b"{\"type\": \"module\"}\n", "none of its records"),
    ];
    for (bytes, cause) in cases {
        let output = run(&machine, bytes);
        assert_eq!((output.status, output.stdout.as_str()), (2, ""));
        assert!(
            output
                .stderr
                .contains("t.jsonl is not a Claude Code transcript")
                && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
    }
    assert!(
        machine
            .run(&["context", "--session", "./.git"])
            .stderr
            .contains("not a regular file")
    );
}

#[test]
fn lone_surrogates_and_stray_bytes_become_replacement_characters() {
    let (machine, text) = sound();
    let (before, after) = text.split_once("%c").unwrap();
    machine.write(
        "t.jsonl",
        [before.as_bytes(), br"%c \ud83d ", b"\xe9", after.as_bytes()].concat(),
    );
    assert_eq!(
        machine.window(&["--session", "t.jsonl"]).item("%c")["text"],
        "%c \u{fffd} \u{fffd}"
    );
}

#[test]
fn deep_nesting_in_a_call_or_its_result_loses_nothing() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    let text = session
        .say("Go.")
        .call(
            "mcp__db__query",
            json!({"query": "DEEP"}),
            "%result",
            json!({"rows": "DEEP"}),
        )
        .reply("%done")
        .text();
    machine.write(
        "t.jsonl",
        text.replace("\"DEEP\"", &("[".repeat(50_000) + &"]".repeat(50_000))),
    );
    assert_eq!(
        machine.window(&["--session", "t.jsonl"]).marks(),
        ["done", "result"]
    );
}

#[test]
fn usage_that_is_no_object_is_named() {
    let machine = Machine::with(&[]);
    let mut session = machine.session("2.1.358", "claude-opus-5");
    session.say("Go.").reply("Done.").last()["message"]["usage"] = json!(7);
    assert!(
        run(&machine, session.text())
            .stderr
            .contains("line 2: its usage figures")
    );
}

#[test]
fn absurd_usage_is_named_and_left_out() {
    for figure in [json!(-5), json!(1e30), json!(u64::MAX), json!("many")] {
        let machine = Machine::with(&[]);
        let mut session = machine.session("2.1.358", "claude-opus-5");
        session
            .say("Go.")
            .reply("Done.")
            .say("More.")
            .reply("Done.")
            .last()["message"]["usage"]["input_tokens"] = figure;
        let output = run(&machine, session.text());
        assert!((total(&output).as_i64().unwrap() - session.tokens).abs() < 20);
        assert!(
            output.stderr.contains("line 4: its usage figures"),
            "{}",
            output.stderr
        );
    }
}
