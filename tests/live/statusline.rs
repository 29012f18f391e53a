use serde_json::{Value, json};

use crate::support::Machine;
use crate::{CLIENT, MODEL};

/// A session of 150,000 tokens with one standing instruction, and the client's message on it.
fn busy(files: &[(&str, &str)]) -> (Machine, Value) {
    let machine = Machine::with(files).set("NO_COLOR", "1");
    let mut session = machine.session(CLIENT, MODEL);
    session
        .say("Never edit files under vendor/.")
        .reply("Noted.")
        .say("Go on.")
        .tokens = 150_000;
    let message = json!({
        "transcript_path": session.reply("Done.").save(), "cwd": machine.cwd, "version": CLIENT, "model": {"id": MODEL},
        "context_window": {"context_window_size": 200_000, "current_usage": {"input_tokens": 150_000}},
    });
    (machine, message)
}

fn line(machine: &Machine, message: &impl ToString) -> String {
    let output = machine.run_with_input(&["statusline"], &message.to_string());
    assert_eq!((output.status, output.stdout.lines().count()), (0, 1));
    output.stdout.trim_end().to_owned()
}

#[test]
fn the_line_agrees_with_the_forecast() {
    let (machine, message) = busy(&[]);
    let after = (machine.forecast(&[]).1.tokens() + 500) / 1000;
    let expected = format!(
        "150k/200k tokens (75%) · compacts in 17k · ~{after}k after · cache cold: next $0.56 · 2 prompts at risk"
    );
    assert_eq!(line(&machine, &message), expected);
}

#[test]
fn colour_is_given_unless_it_is_refused() {
    let (machine, message) = busy(&[]);
    assert!(
        line(&machine.set("NO_COLOR", ""), &message).contains("\x1b[33mcompacts in 17k\x1b[0m")
    );
}

#[test]
fn the_clients_model_and_window_outrank_the_transcript() {
    let (machine, mut message) = busy(&[]);
    message["context_window"]["context_window_size"] = json!(1_000_000);
    assert!(line(&machine, &message).starts_with("150k/1M tokens (15%) · ~"));
    message["model"]["id"] = json!("claude-opus-5-6");
    assert!(line(&machine, &message).starts_with("150k/400k tokens (38%) · compacts in 217k"));
}

#[test]
fn a_chosen_threshold_holds_within_the_clients_window() {
    let (machine, mut message) =
        busy(&[(".claude/settings.json", r#"{"autoCompactWindow": 300000}"#)]);
    message["context_window"]["context_window_size"] = json!(1_000_000);
    assert!(line(&machine, &message).starts_with("150k/300k tokens (50%) · compacts in 117k"));
}

#[test]
fn the_clients_figure_stands_in_while_the_transcript_lags() {
    let (machine, mut message) = busy(&[]);
    message["context_window"]["current_usage"]["cache_read_input_tokens"] = json!(20_000);
    assert!(line(&machine, &message).starts_with("170k/200k tokens (85%) · compacts next"));
    message["context_window"]["current_usage"] = Value::Null;
    assert!(line(&machine, &message).starts_with("150k/200k"));
}

#[test]
fn a_session_without_a_transcript_shows_what_it_starts_with() {
    let (machine, mut message) = busy(&[]);
    message["transcript_path"] = json!(machine.path("not-yet.jsonl"));
    message["context_window"]["current_usage"] = Value::Null;
    let start = (machine.window(&["--fresh"]).tokens() + 500) / 1000;
    let line = line(&machine, &message);
    assert!(
        line.starts_with(&format!("{start}k/200k")) && !line.contains("after"),
        "{line}"
    );
}

#[test]
fn a_fault_leaves_what_is_known() {
    let (machine, mut message) = busy(&[("torn.jsonl", "no record\n")]);
    message["transcript_path"] = json!(machine.path("torn.jsonl"));
    assert_eq!(
        line(&machine, &message),
        "150k/200k tokens (75%) · no forecast: run `ctxplan context`"
    );
    for input in [
        "",
        "null",
        "{",
        r#"{"transcript_path": 3, "context_window": {"context_window_size": -1}}"#,
    ] {
        assert_eq!(line(&machine, &input), "no forecast: run `ctxplan context`");
    }
}

/// The line at noon UTC on a day on which the cache of [`busy`] has long gone cold.
fn line_at_noon(machine: Machine, message: &Value) -> String {
    let arguments = ["statusline", "--now", "2027-01-05T12:00:00Z"];
    let output = machine
        .set("TZ", "UTC")
        .run_with_input(&arguments, &message.to_string());
    output.stdout.trim_end().to_owned()
}

const NOON: i64 = 1_799_150_400;

#[test]
fn the_next_request_is_priced_by_the_clients_word_on_the_cache() {
    for (cache, wanted) in [
        (
            json!({"warm": true, "expires_at": NOON + 240}),
            "next $0.05, $0.56 after 12:04",
        ),
        (
            json!({"warm": false, "expires_at": NOON + 240}),
            "cache cold: next $0.56",
        ),
        (
            json!({"warm": true, "expires_at": NOON - 1}),
            "cache cold: next $0.56",
        ),
        (Value::Null, "cache cold: next $0.56"),
        (json!({"warm": true}), "next $0.05 ·"),
        (
            json!({"warm": false, "ttl": "1h"}),
            "cache cold: next $0.90",
        ),
    ] {
        let (machine, mut message) = busy(&[]);
        message["prompt_cache"] = cache;
        let line = line_at_noon(machine, &message);
        assert!(line.contains(wanted), "{line}");
    }
}

#[test]
fn a_reply_that_is_not_yet_logged_has_warmed_the_cache() {
    let (machine, mut message) = busy(&[]);
    message["context_window"]["current_usage"]["input_tokens"] = json!(160_000);
    assert!(line_at_noon(machine, &message).contains("$0.60 after 12:05"));
}

#[test]
fn a_high_quota_says_when_it_resets() {
    let (machine, mut message) = busy(&[]);
    message["rate_limits"] = json!({
        "five_hour": {"used_percentage": 41.6, "resets_at": NOON + 60},
        "seven_day": {"used_percentage": 85, "resets_at": NOON + 86_400},
    });
    assert!(line_at_noon(machine, &message).ends_with("5h 42% · week 85% until Wed 12:00"));
}

#[test]
fn a_rewind_shows_before_it_is_logged() {
    let (machine, mut message) = busy(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    session.say("Begin.").tokens = 40_000;
    session
        .reply("Begun.")
        .say("Never edit files under vendor/.")
        .tokens = 150_000;
    session.reply("Noted.").save();
    assert!(line(&machine, &message).contains("2 prompts at risk"));
    message["context_window"]["current_usage"] = json!({"input_tokens": 40_000});
    let line = line(&machine, &message);
    assert!(
        line.starts_with("40k/200k") && line.contains("1 prompt at risk"),
        "{line}"
    );
}

#[test]
fn a_named_session_needs_no_input() {
    let (machine, message) = busy(&[]);
    let named = machine.print(&[
        "statusline",
        "--session",
        message["transcript_path"].as_str().unwrap(),
    ]);
    assert_eq!(named.trim_end(), line(&machine, &message));
}

#[test]
fn the_bare_command_says_how_full_why_and_what_to_do() {
    let (machine, _) = busy(&[]);
    insta::assert_snapshot!(machine.print(&[]));
    assert!(
        Machine::with(&[])
            .print(&[])
            .contains("No session has run here yet")
    );
}

#[test]
fn a_larger_request_outranks_the_clients_window_until_the_model_is_changed() {
    let (machine, mut message) = busy(&[]);
    let mut session = machine.session(CLIENT, MODEL);
    session.say("Go on.").tokens = 250_000;
    session.reply("Done.").save();
    message["context_window"]["current_usage"]["input_tokens"] = json!(250_000);
    assert!(line(&machine, &message).starts_with("250k/1M tokens (25%)"));

    session
        .say("<local-command-stdout>Set model to Opus 5</local-command-stdout>")
        .save();
    assert!(line(&machine, &message).starts_with("250k/200k"));
}
